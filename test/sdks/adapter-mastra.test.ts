import assert from "node:assert/strict";
import { Mastra } from "@mastra/core";
import { Agent } from "@mastra/core/agent";
import { MockMemory } from "@mastra/core/memory";
import { RequestContext } from "@mastra/core/request-context";
import { InMemoryStore } from "@mastra/core/storage";
import { createTool } from "@mastra/core/tools";
import { z } from "zod";
import { guardTools } from "../../runtime/src/index.ts";
import { useFreshRuntime } from "../runtime/support/helpers.ts";
import { useProvider } from "../runtime/support/provider.ts";
import { keepsTheContract, reused } from "./adapters/contract.ts";
import { inputSchema, languageModel, order, reworded } from "./adapters/script.ts";

process.env.MASTRA_TELEMETRY_DISABLED = "1";

describe("guardTools on Mastra", () => {
  useFreshRuntime();
  const api = useProvider();
  function agentOf(tool, more?) {
    const tools = guardTools({ refund: createTool({ id: "refund", description: "Refunds", inputSchema, ...tool }) });
    const agent = new Agent({ id: "a", name: "a", instructions: "Help", model: languageModel(), tools, ...more });
    return new Mastra({ agents: { agent }, storage: new InMemoryStore(), logger: false }).getAgent("agent");
  }
  const saying = (...script) => JSON.stringify(script);

  for (const way of ["generate", "stream"]) {
    describe(way, () =>
      keepsTheContract(api, (execute) => {
        const [agent, messages] = [agentOf({ execute }), reused((content) => [{ id: "1", role: "user", content }])];
        const requestContext = new RequestContext();
        return async (script) => (await agent[way](messages(script), { requestContext })).text;
      }),
    );
  }

  it("takes its turn from the thread, its user and the message", async () => {
    const agent = agentOf({ execute: api.keyed }, { memory: new MockMemory() });
    const ask = async (thread, id) => {
      const memory = { thread, resource: "alice", options: { lastMessages: false } };
      return (await agent.generate([{ id, role: "user", content: saying([order]) }], { memory })).text;
    };
    api.faults.push("lost");
    const answers = [
      await ask("t1", "m1"),
      await ask("t2", "m1"),
      await ask("t1", "m2"),
      await ask("t1", "m2"),
      await ask("t1", "m3"),
    ];
    assert.deepEqual(
      answers.map((text) => /id\W+(\d)/.exec(text)?.[1]),
      [undefined, "2", "1", "1", "3"],
    );
  });

  it("acts once across a suspension", async () => {
    async function execute(input, { agent }) {
      const made = await api.keyed(input);
      return agent.resumeData ? { ...made, ...agent.resumeData } : await agent.suspend({});
    }
    const agent = agentOf({ execute, suspendSchema: z.object({}), resumeSchema: z.object({ tell: z.boolean() }) });
    const first = await agent.stream(saying([order]));
    await first.consumeStream();
    const resumed = await agent.resumeStream({ tell: true }, { runId: first.runId });
    assert.deepEqual(JSON.parse(await resumed.text), ['{"id":1,"tell":true}']);
  });

  it("acts once for each approved call", async () => {
    const agent = agentOf({ execute: api.keyed, requireApproval: true });
    let result = await agent.generate(saying([order], [order], [reworded]));
    assert.equal(api.acts.length, 0);
    while (result.finishReason === "suspended")
      result = await agent.approveToolCallGenerate({
        runId: result.runId,
        toolCallId: result.suspendPayload.toolCallId,
      });
    assert.deepEqual(JSON.parse(result.text), ['{"id":1}', '{"id":1}', '{"id":2}']);
  });

  it("transforms the input once, and tells of an unknown outcome beside an output schema", async () => {
    api.faults.push("lost");
    const agent = agentOf({
      inputSchema: z.object({ cents: z.number().transform((dollars) => dollars * 100) }),
      outputSchema: z.object({ id: z.number() }),
      execute: api.keyed,
    });
    const [first, second] = JSON.parse((await agent.generate(saying([{ cents: 5 }], [{ cents: 5 }]))).text);
    assert.match(first, /Call again with the same input/);
    assert.deepEqual([second, api.acts], ['{"id":1}', [{ cents: 500 }]]);
  });
});
