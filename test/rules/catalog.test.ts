import assert from "node:assert/strict";
import { CHARGE, MAIL, RESEND, STRIPE, inJob } from "./effects.ts";
import { assertHolds, assertReports, findings, fixed } from "./samples.ts";

// Facts of single SDKs that no table of a rule's own tests holds.

const RULE = "require-idempotency-key";

describe("the catalog", () => {
  describe("knows a job", () => {
    const pay = `await ${CHARGE}; // <- missing\n`;
    const jobs = {
      "by the type of a Lambda function": `import type { SQSHandler } from "aws-lambda";
        export const handler: SQSHandler = async () => { ${pay} };`,
      "by an event from S3": `import type { S3Event } from "aws-lambda"; export async function handler(event: S3Event) { ${pay} }`,
      "by the name that a Cloudflare agent schedules": `import { Agent } from "agents";
        export class Shop extends Agent { later() { return this.queue("pay", {}); } async pay({ id, cents }) { ${pay} } }`,
      "of NestJS": `import { WorkerHost } from "@nestjs/bullmq"; export class Pay extends WorkerHost { async process(job) { ${pay} } }`,
      "of KafkaJS": `import { Kafka } from "kafkajs"; new Kafka({}).consumer({}).run({ eachMessage: async () => { ${pay} } });`,
    };
    for (const [name, code] of Object.entries(jobs)) it(name, () => assertReports(RULE, `${STRIPE} ${code}`));

    it("but not another library's `Task`", () =>
      assertReports(
        RULE,
        `${RESEND} import type { Task } from "./tasks"; export const pay: Task = async () => ${MAIL};`,
      ));
  });

  describe("knows what changes on a retry", () => {
    const keyed = (key) =>
      `await stripe.charges.create({ customer: input.id }, { idempotencyKey: \`\${input.id}-\${${key}}\` });`;
    const jobs = {
      Hatchet: `import { hatchet } from "./client"; hatchet.task({ name: "pay", fn: async (input, ctx) => { ${keyed("ctx.retryCount()")} } });`,
      "Graphile Worker": `import type { JobHelpers } from "graphile-worker"; export default async (input, { job }: JobHelpers) => { ${keyed("job.attempts")} };`,
      Lambda: `import type { SQSEvent } from "aws-lambda"; export async function handler(input: SQSEvent, context) { ${keyed("context.awsRequestId")} }`,
    };
    for (const [name, code] of Object.entries(jobs))
      it(name, () => assert.equal(findings("no-random-idempotency-key", `${STRIPE} ${code}`).length, 1));
  });

  it("takes no method of Hatchet's context from its object", () => {
    const task = (context) =>
      fixed(
        `${STRIPE} import { hatchet } from "./client"; hatchet.task({ name: "pay", fn: async ({ id, cents }, ${context}) => { await ${CHARGE}; } });`,
      ).text;
    assertHolds(task("ctx"), "scope: ctx.workflowRunId()");
    assert.doesNotMatch(task("{ logger }"), /workflowRunId/);
  });

  describe("knows a send", () => {
    const sends = {
      "SES, in bulk": [
        `import { SESClient, SendBulkTemplatedEmailCommand } from "@aws-sdk/client-ses";`,
        "new SESClient().send(new SendBulkTemplatedEmailCommand({ id }))",
      ],
      "Postmark, in bulk": [`import { ServerClient } from "postmark";`, `new ServerClient("k").sendBulkEmail({ id })`],
      "a conversation on X": [
        `import { TwitterApi } from "twitter-api-v2";`,
        `new TwitterApi().v2.createDmConversation({ id })`,
      ],
      "issues in Jira": [
        `import { Version3Client } from "jira.js";`,
        `new Version3Client({}).issues.createIssues({ id })`,
      ],
      "a data source in Notion": [
        `import { Client } from "@notionhq/client";`,
        `new Client().dataSources.create({ id })`,
      ],
      "a project's update in Linear": [
        `import { LinearClient } from "@linear/sdk";`,
        `new LinearClient({}).createProjectUpdate({ body: id })`,
      ],
    };
    for (const [name, [head, call]] of Object.entries(sends))
      it(name, () => assert.equal(findings(RULE, inJob(head, `await ${call};`), "strict").length, 1));
  });

  it("knows that a Git object may be made twice", () => {
    const making = (call) =>
      findings(
        RULE,
        inJob(`import { Octokit } from "octokit";`, `await new Octokit().rest.${call}({ id });`),
        "strict",
      );
    assert.deepEqual([making("git.createTree").length, making("issues.createComment").length], [0, 1]);
  });

  it("takes no data that a file handle writes for a path", () => {
    const writing = (call) =>
      findings(
        "no-dropped-action",
        inJob(`import fs from "node:fs/promises";`, `const file = await fs.open(id, "w"); ${call};`),
      );
    assert.deepEqual([writing("file.writeFile(id)").length, writing("fs.writeFile(id, id)").length], [0, 1]);
  });

  it("knows Convex's mutations from outside", () => {
    const head = `import { fetchMutation } from "convex/nextjs"; import { ConvexHttpClient } from "convex/browser";
      const convex = new ConvexHttpClient(url);`;
    for (const call of ["fetchMutation", "convex.mutation"])
      assert.equal(findings("no-dropped-action", inJob(head, `${call}(api.pay, { cents });`)).length, 1, call);
  });

  it("finds the value of a Redis JSON command after its path, in a sum of another file", () =>
    assertReports("no-unversioned-decision", {
      "main.ts": inJob(`import { add } from "./cart";`, `await add(id, cents); // <- readModifyWrite`),
      "cart.ts": `import { createClient } from "redis"; const redis = createClient();
        const put = (id, total) => redis.json.set(id, "$.total", total);
        export async function add(id, cents) { const cart = await redis.json.get(id); await put(id, cart.total + cents); }`,
    }));

  it("knows Convex's writes, with or without the table's name", () => {
    for (const call of ["patch(id, { cents })", `patch("orders", id, { cents })`])
      assert.equal(findings("no-dropped-action", inJob("", `ctx.db.${call};`)).length, 1, call);
  });
});
