import assert from "node:assert/strict";
import { Agent, RunContext, Runner, RunState, setTracingDisabled, tool, Usage } from "@openai/agents-core";
import { z } from "zod";
import { guardTools } from "../../runtime/src/index.ts";
import { useFreshRuntime } from "../runtime/support/helpers.ts";
import { useProvider } from "../runtime/support/provider.ts";
import { keepsTheContract, reused, turn } from "./adapters/contract.ts";
import { asText, inputSchema, nextStep, order, reworded } from "./adapters/script.ts";

const model = {
  async getResponse({ input }) {
    const results = input.filter(({ type }) => type === "function_call_result");
    const { calls, text } = nextStep(
      input[0].content,
      results.map(({ output }) => asText(output.text ?? output)),
    );
    const output = calls.map(({ id, input }) => ({
      type: "function_call",
      callId: id,
      name: "refund",
      arguments: asText(input),
    }));
    const message = {
      type: "message",
      role: "assistant",
      status: "completed",
      content: [{ type: "output_text", text }],
    };
    return { usage: new Usage(), output: calls.length > 0 ? output : [message] };
  },
  async *getStreamedResponse(request) {
    yield { type: "response_done", response: { id: crypto.randomUUID(), ...(await model.getResponse(request)) } };
  },
};

describe("guardTools on OpenAI's Agents SDK", () => {
  setTracingDisabled(true);
  useFreshRuntime();
  const api = useProvider();
  const runner = new Runner({ modelProvider: { getModel: () => model } });
  const toolOf = (given) => tool({ name: "refund", description: "Refunds", parameters: inputSchema, ...given });
  const agentOf = (given, options?) => new Agent({ name: "support", tools: guardTools([toolOf(given)], options) });
  const saying = (...script) => JSON.stringify(script);

  for (const stream of [false, true]) {
    describe(stream ? "streaming" : "not streaming", () =>
      keepsTheContract(api, (execute) => {
        const [agent, items] = [agentOf({ execute }), reused((content) => [{ role: "user", content }])];
        const context = new RunContext({});
        return async (script) => {
          const result = await runner.run(agent, items(script), { context, stream });
          await result.completed;
          return result.finalOutput;
        };
      }),
    );
  }

  async function approve(agent, saved) {
    const state = await RunState.fromString(agent, saved);
    for (const interruption of state.getInterruptions()) state.approve(interruption);
    return turn("m1", () => runner.run(agent, state));
  }

  it("acts once for a saved run that is resumed twice, and for a second approved call in other words", async () => {
    const agent = agentOf({ execute: api.keyed, needsApproval: true });
    let result = await turn("m1", () => runner.run(agent, saying([order], [reworded])));
    for (const acts of [1, 2]) {
      const saved = result.state.toString();
      [result] = await Promise.all([approve(agent, saved), approve(agent, saved)]);
      assert.equal(api.acts.length, acts);
    }
    assert.deepEqual(JSON.parse(result.finalOutput), ['{"id":1}', '{"id":2}']);
  });

  it("still asks for approval by the input", async () => {
    const agent = agentOf({ needsApproval: async (_, { reason }) => reason !== order.reason, execute: api.keyed });
    const { interruptions } = await runner.run(agent, saying([order], [reworded]));
    assert.deepEqual([interruptions.length, api.acts], [1, [order]]);
  });

  it("goes on after an unknown outcome in a tool with an output schema", async () => {
    api.faults.push("lost");
    const agent = agentOf({ execute: api.keyed, outputSchema: z.object({ id: z.number() }) });
    const [first, second] = JSON.parse((await runner.run(agent, saying([order], [order]))).finalOutput);
    assert.match(first, /Call again with the same input/);
    assert.equal(second, '{"id":1}');
  });

  it("lets the model mend an invalid input of a tool that is said to act", async () => {
    const agent = agentOf({ execute: (input) => api.send(input) }, { acts: true });
    await runner.run(agent, saying([{ orderId: "o1" }], [order], [order]));
    assert.deepEqual(api.acts, [order]);
    api.faults.push("lost");
    await runner.run(agent, saying([order], [order]));
    assert.equal(api.acts.length, 2);
  });

  it("leaves an agent that is a tool as it is", () => {
    const helper = agentOf({ execute: api.keyed }).asTool({ toolName: "helper" });
    assert.equal(guardTools([helper])[0], helper);
  });
});
