import type { Sdk } from "../types.ts";

const job = {
  kind: "job",
  input: ["0.data"],
  rerunBy: /^(updateData|moveToDelayed|moveToWait|moveToWaitingChildren)$/,
  changing: {
    "0.attemptsMade": "attempt",
    "0.attemptsStarted": "attempt",
    "0.processedOn": "clock",
    "0.token": "attempt",
  },
} as const;

// Ids count from 1 in each queue, and a custom one comes back once its job has been removed. Tenants may have queues of
// one name, under different prefixes.
const ownJob = { ...job, inputInPayload: [], scope: ["0.queueQualifiedName", "0.id", "0.timestamp"] } as const;
const bullJob = { ...job, scope: ["0.queue.name", "0.id", "0.timestamp"] } as const;

const key = {
  at: ["2.jobId", "2.deduplication.id"],
  ignoredAt: ["2.idempotencyKey"],
  namesWork: true,
  wanted: "strict",
} as const;

export const bullmq: Sdk = {
  name: "BullMQ",
  isQueue: true,
  packages: ["bullmq", "@nestjs/bullmq"],
  signals: /^(Delayed|WaitingChildren)Error$/,
  calls: [
    {
      match: /Queue\.add$/,
      does: "send",
      payload: ["0", "1"],
      key: {
        ...key,
        // Exactly two colons are let through, for the ids of older versions.
        refuses: { match: /^(?!([^:]*:){2}[^:]*$).*:|^0:|^[1-9]\d*$/, what: "a colon, or digits alone" },
      },
    },
  ],
  handlers: [
    { ...ownJob, call: /(^|\.)Worker$/, at: "1", name: ["0"] },
    { ...ownJob, subclass: { of: /^WorkerHost$/, method: "process" } },
    { ...ownJob, parameterType: /^(Sandboxed)?Job$/ },
  ],
};

export const bull: Sdk = {
  name: "Bull",
  isQueue: true,
  packages: ["bull"],
  calls: [
    {
      match: /(Queue|^default)\.add$/,
      does: "send",
      payload: ["0", "1"],
      // The job's name may be left out.
      key: { at: ["2.jobId", "1.jobId"], put: null, namesWork: true, wanted: "strict" },
    },
  ],
  handlers: [
    { ...bullJob, call: /(Queue|^default)\.process$/, at: "-1" },
    { ...bullJob, parameterType: /^Job$/ },
  ],
};
