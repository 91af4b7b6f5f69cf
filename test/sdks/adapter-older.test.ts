import assert from "node:assert/strict";
import { guardTools } from "../../runtime/src/index.ts";
import { useFreshRuntime } from "../runtime/support/helpers.ts";
import { useProvider } from "../runtime/support/provider.ts";
import { keepsTheContract, reused, turn } from "./adapters/contract.ts";
import { asText, nextStep, order } from "./adapters/script.ts";
import { Agent, ai4, ai5, createTool, z } from "./older/sdks.ts";

const schema = z.object({ orderId: z.string(), reason: z.string() });

/** The scripted model, in version 1 or 2 of the providers' interface. */
function languageModel(version) {
  function answer({ prompt }) {
    const user = prompt.findLastIndex(({ role }) => role === "user");
    const parts = prompt.slice(user).flatMap(({ role, content }) => (role === "tool" ? content : []));
    const results = parts.map(({ result, output }) => asText(output ? output.value : result) ?? "");
    const { calls, text } = nextStep(prompt[user].content[0].text, results);
    const common = { type: "tool-call", toolCallType: "function", toolName: "refund" };
    return {
      text: calls.length > 0 ? undefined : text,
      toolCalls: calls.map(({ id, input }) => ({
        ...common,
        toolCallId: id,
        [version === "v1" ? "args" : "input"]: asText(input),
      })),
      finishReason: calls.length > 0 ? "tool-calls" : "stop",
      usage: { promptTokens: 1, completionTokens: 1, inputTokens: 1, outputTokens: 1 },
      rawCall: { rawPrompt: null, rawSettings: {} },
      warnings: [],
    };
  }
  const words = (text) =>
    version === "v1"
      ? [{ type: "text-delta", textDelta: text }]
      : [{ type: "text-start" }, { type: "text-delta", delta: text }, { type: "text-end" }].map((part) => ({
          ...part,
          id: "t",
        }));
  return {
    specificationVersion: version,
    provider: "script",
    modelId: "script",
    supportedUrls: {},
    async doGenerate(request) {
      const given = answer(request);
      return { ...given, content: given.text ? [{ type: "text", text: given.text }] : given.toolCalls };
    },
    async doStream(request) {
      const { text, toolCalls, ...end } = answer(request);
      const chunks = [...(text ? words(text) : toolCalls), { type: "finish", ...end }];
      return { ...end, stream: ai5.simulateReadableStream({ chunks, chunkDelayInMs: 1 }) };
    },
  };
}

/** Before version 5 of the AI SDK a throw ends the run, so tools catch their own errors. */
const catching = (execute) => (input) =>
  execute(input).then(
    (made) => made ?? {},
    ({ message }) => ({ error: message }),
  );

async function textOf(result) {
  await result.consumeStream?.();
  return result.text;
}

describe("guardTools on older SDKs", () => {
  useFreshRuntime();
  const api = useProvider();
  const user = (content) => [{ role: "user", content }];
  const onVersion4 = (execute) => ({
    model: languageModel("v1"),
    tools: guardTools({ refund: ai4.tool({ parameters: schema, execute }) }),
    maxSteps: 9,
  });

  for (const way of ["generateText", "streamText"]) {
    describe(`${way} of the AI SDK 4`, () =>
      keepsTheContract(api, (execute) => {
        const [given, messages] = [onVersion4(catching(execute)), reused(user)];
        return async (script) => textOf(await ai4[way]({ ...given, messages: messages(script) }));
      }));

    describe(`${way} of the AI SDK 5`, () =>
      keepsTheContract(api, (execute) => {
        const tools = guardTools({ refund: ai5.tool({ inputSchema: schema, execute }) });
        const [given, messages] = [{ model: languageModel("v2"), tools, stopWhen: ai5.stepCountIs(9) }, reused(user)];
        return async (script) => textOf(await ai5[way]({ ...given, messages: messages(script) }));
      }));
  }

  it("does not end a run of the AI SDK 4 to tell of an unknown outcome", async () => {
    api.faults.push("lost");
    const prompt = JSON.stringify([[order], [order]]);
    const { text } = await turn("m1", () => ai4.generateText({ ...onVersion4(api.unkeyed), prompt }));
    for (const told of JSON.parse(text)) assert.match(told, /unknown.*Do not call again/);
    assert.equal(api.keys.length, 1);
  });

  for (const [way, version] of Object.entries({ generate: "v2", stream: "v2", generateLegacy: "v1" })) {
    describe(`${way} of Mastra 0`, () =>
      keepsTheContract(api, (execute) => {
        const run = catching(execute);
        const refund = createTool({
          id: "refund",
          description: "Refunds",
          inputSchema: schema,
          outputSchema: z.object({ id: z.number() }),
          execute: ({ context }) => run(context),
        });
        const tools = guardTools({ refund });
        const agent = new Agent({ name: "a", instructions: "Help", model: languageModel(version), tools });
        return async (script) => textOf(await agent[way](script, { maxSteps: 9 }));
      }));
  }
});
