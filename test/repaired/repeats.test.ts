import assert from "node:assert/strict";
import { once } from "node:events";
import { symlinkSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { Command } from "@langchain/langgraph";
import { configure, memoryStore } from "surefoot-runtime";
import { checkout } from "../cli/command.ts";
import { folderWith } from "../project/folder.ts";
import { fixed } from "../rules/samples.ts";
import { startShop } from "./shop.ts";

/** Loads a faulty program and its repair. */
function beforeAndAfter(sample, rule) {
  const { original, text } = fixed(sample, { rule });
  const folder = folderWith({ "before.mts": original, "after.mts": text });
  symlinkSync(join(checkout, "node_modules"), join(folder, "node_modules"), "junction");
  return Promise.all(["before.mts", "after.mts"].map((name) => import(pathToFileURL(join(folder, name)).href)));
}

describe("a repeated effect, before and after its repair", () => {
  let shop;
  before(async () => (shop = await startShop()));
  after(() => shop.stop());
  beforeEach(() => configure({ store: memoryStore() }));
  afterEach(() => configure({ store: undefined }));

  async function chargesOf(programs, run) {
    const counts = [];
    for (const program of programs) {
      shop.reset();
      await run(program);
      counts.push(shop.charges.length);
    }
    return counts;
  }

  it("a job that is run again charges once, and the next job charges too", async () => {
    const programs = await beforeAndAfter(
      `
      import type { Job } from "bullmq";
      import Stripe from "stripe";
      const stripe = new Stripe("sk_test_1", { host: "127.0.0.1", port: ${shop.port}, protocol: "http" });
      const pay = async (amount: number) => stripe.charges.create({ amount });
      export const work = async (job: Job) => pay(job.data.amount);`,
      "require-idempotency-key",
    );
    const counts = await chargesOf(programs, async ({ work }) => {
      for (const id of ["1", "1", "2"]) await work({ id, data: { amount: 5 } });
    });
    assert.deepEqual(counts, [3, 2]);
  });

  it("two partial refunds are both made, and a retry of one is not", async () => {
    const programs = await beforeAndAfter(
      `
      export const refund = (orderId: string, cents: number) =>
        fetch("${shop.url}/credits", { method: "POST", body: JSON.stringify({ orderId, cents }), headers: { "Idempotency-Key": orderId } });`,
      "no-incomplete-idempotency-key",
    );
    const counts = await chargesOf(programs, async ({ refund }) => {
      for (const cents of [1, 2, 2]) await refund("o1", cents);
    });
    assert.deepEqual(counts, [1, 2]);
  });

  it("a node that is resumed notifies once in each thread", async () => {
    const programs = await beforeAndAfter(
      `
      import { Annotation, MemorySaver, START, StateGraph, interrupt } from "@langchain/langgraph";
      async function ask({ text }: { text: string }) {
        const response = await fetch("${shop.url}/notices", { method: "POST", body: JSON.stringify({ text }) });
        const { id } = await response.json();
        return { text: id + interrupt(text) };
      }
      export const graph = new StateGraph(Annotation.Root({ text: Annotation<string> }))
        .addNode("ask", ask).addEdge(START, "ask").compile({ checkpointer: new MemorySaver() });`,
      "no-effect-before-interrupt",
    );
    const counts = await chargesOf(programs, async ({ graph }) => {
      for (const thread_id of ["a", "b"]) {
        await graph.invoke({ text: "ok?" }, { configurable: { thread_id } });
        const { text } = await graph.invoke(new Command({ resume: "!" }), { configurable: { thread_id } });
        assert.equal(text, `notices_${shop.charges.length}!`);
      }
    });
    assert.deepEqual(counts, [4, 2]);
  });

  it("a message whose reply is lost is not sent again", async () => {
    let received = 0;
    const server = createServer((request) => (received++, request.socket.destroy())).listen(0, "127.0.0.1");
    await once(server, "listening");
    try {
      const programs = await beforeAndAfter(
        `
        import pRetry from "p-retry";
        export const send = () => pRetry(() => fetch("http://127.0.0.1:${server.address().port}/messages", { method: "POST" }), { retries: 2, minTimeout: 1 });`,
        "no-unsafe-retry",
      );
      const counts = [];
      for (const { send } of programs) {
        received = 0;
        await assert.rejects(send());
        counts.push(received);
      }
      assert.deepEqual(counts, [3, 1]);
    } finally {
      server.close();
    }
  });
});
