import type { Sdk } from "../types.ts";

const aws = { isQueue: true, retriesItself: true, countsTries: true } as const;

/** Brokers and event sources. Each delivers at least once. */
export const QUEUES: readonly Sdk[] = [
  { name: "KafkaJS", packages: ["kafkajs"], handlers: [{ kind: "job", call: /consumer\.run$/, at: "0.eachMessage" }] },
  {
    name: "sqs-consumer",
    packages: ["sqs-consumer"],
    handlers: [{ kind: "job", call: /^Consumer(\.create)?$/, at: "0.handleMessage", scope: ["0.MessageId"] }],
  },
  {
    name: "pg-boss",
    isQueue: true,
    packages: ["pg-boss"],
    calls: [
      {
        match: /^(default|PgBoss)\.send$/,
        does: "send",
        payload: ["0", "1"],
        key: { at: ["2.id", "2.singletonKey"], put: null, namesWork: true, wanted: "strict" },
      },
    ],
    // Since version 10 the handler is given a list of jobs. An id is a UUID, so no other queue has it.
    handlers: [{ kind: "job", call: /^(default|PgBoss)\.work$/, at: "-1", name: ["0"], batch: { at: "0", id: "id" } }],
  },
  {
    name: "QStash",
    isQueue: true,
    packages: ["@upstash/qstash"],
    clientNames: /^qstash$/i,
    retriesItself: true,
    calls: [
      {
        match: /\.(publish|enqueue)(JSON)?$/,
        does: "send",
        key: {
          at: ["0.deduplicationId", "0.contentBasedDeduplication"],
          ignoredAt: ["0.idempotencyKey"],
          refuses: { match: /:/, what: "a colon" },
          startsWork: true,
          wanted: "strict",
        },
      },
    ],
  },
  {
    name: "cron",
    packages: ["node-cron", "cron", "croner", "node-schedule"],
    handlers: [
      {
        kind: "route",
        call: /(^|\.)(schedule|scheduleJob|CronJob|Cron)$/,
        at: "1",
        neverRepeats: true,
        outlivesRun: true,
      },
    ],
  },
  {
    name: "Pub/Sub",
    packages: ["@google-cloud/pubsub"],
    isQueue: true,
    retriesItself: true,
    calls: [{ match: /\.publishMessage$/, does: "send" }],
    handlers: [
      {
        kind: "job",
        call: /[sS]ubscription\.on$/,
        at: "1",
        name: ["0"],
        onlyNamed: /^message$/,
        changing: { "0.deliveryAttempt": "attempt", "0.ackId": "attempt" },
      },
    ],
  },
  {
    name: "amqplib",
    packages: ["amqplib", "amqp-connection-manager"],
    handlers: [
      { kind: "job", call: /\.consume$/, at: "1", name: ["0"], changing: { "0.fields.deliveryTag": "attempt" } },
    ],
  },
  {
    name: "Firebase Functions",
    packages: ["firebase-functions"],
    handlers: [
      {
        kind: "job",
        call: /(^|\.)on((Document|Value)(Created|Updated|Written|Deleted)(WithAuthContext)?|MessagePublished|ObjectFinalized|TaskDispatched|Schedule)$/,
        at: "-1",
      },
      { kind: "job", call: /\.(onCreate|onUpdate|onWrite|onDelete|onPublish|onFinalize|onDispatch|onRun)$/, at: "0" },
    ],
  },
  {
    ...aws,
    name: "Lambda, Step Functions and EventBridge",
    packages: ["@aws-sdk/client-lambda", "@aws-sdk/client-sfn", "@aws-sdk/client-eventbridge"],
    calls: [
      { match: /(^|\.)[iI]nvoke(Command)?$/, when: ["0.InvocationType", /^Event$/], does: "send" },
      { match: /(^|\.)[iI]nvoke(Command)?$/, does: "work", failsIn: ["FunctionError"] },
      {
        match: /(^|\.)[sS]tartExecution(Command)?$/,
        does: "send",
        key: { at: ["0.name"], put: null, namesWork: true, wanted: "strict" },
      },
      { match: /(^|\.)[pP]utEvents(Command)?$/, does: "send", failsIn: ["FailedEntryCount", "Entries"] },
    ],
  },
  {
    name: "Svix",
    packages: ["svix"],
    retriesItself: true,
    calls: [
      {
        match: /\.message\.create$/,
        does: "send",
        key: { at: ["2.idempotencyKey", "1.eventId"], put: null, wanted: "strict" },
      },
    ],
  },
];
