import assert from "node:assert/strict";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { Command } from "@langchain/langgraph";
import { checkout } from "../cli/command.ts";
import { folderWith } from "../project/folder.ts";
import { fixed } from "../rules/samples.ts";
import { startShop } from "./shop.ts";

describe("a repaired LangGraph node", () => {
  it("keeps its key across a retry and a resume, and takes a new one on the next turn", async () => {
    const shop = await startShop();
    shop.reset();
    const { text } = fixed(`
      import { Annotation, MemorySaver, START, StateGraph, interrupt } from "@langchain/langgraph";
      export let runs = 0;
      export const graph = new StateGraph(Annotation.Root({ amount: Annotation<number> }))
        .addNode("pay", async ({ amount }) => {
          await fetch("${shop.url}/charges", { method: "POST", body: JSON.stringify({ amount }), headers: { "Idempotency-Key": crypto.randomUUID() } });
          if (++runs === 1) throw new Error("the reply was lost");
          interrupt("Receipt?");
          return {};
        }, { retryPolicy: { initialInterval: 1, jitter: false, logWarning: false } })
        .addEdge(START, "pay")
        .compile({ checkpointer: new MemorySaver() });`);
    const folder = folderWith({ "graph.mts": text });
    symlinkSync(join(checkout, "node_modules"), join(folder, "node_modules"), "junction");
    try {
      const program = await import(pathToFileURL(join(folder, "graph.mts")).href);
      const thread = { configurable: { thread_id: "t" } };
      await program.graph.invoke({ amount: 5 }, thread);
      await program.graph.invoke(new Command({ resume: "yes" }), thread);
      assert.deepEqual([program.runs, shop.charges.length], [3, 1]);
      await program.graph.invoke({ amount: 5 }, thread);
      assert.equal(shop.charges.length, 2);
    } finally {
      shop.stop();
    }
  });
});
