// A scripted model. The user's message is its script: a list of steps, each a list of inputs for the tool "refund".
import { simulateReadableStream } from "ai";
import { MockLanguageModelV3 } from "ai/test";
import { z } from "zod";

export const inputSchema = z.object({ orderId: z.string(), reason: z.string() });
export const order = { orderId: "o1", reason: "damaged" };
export const reworded = { orderId: "o1", reason: "it arrived broken" };

/** The inputs of the next step. After the last it has none, and says what its calls gave, as a JSON list of texts. */
export function nextStep(script: string, results: string[]) {
  let made = 0;
  const inputs = JSON.parse(script).find((step) => (made += step.length) > results.length) ?? [];
  return {
    calls: inputs.map((input) => ({ id: `call_${crypto.randomUUID()}`, input })),
    text: JSON.stringify(results),
  };
}

export const asText = (value) => (typeof value === "string" ? value : JSON.stringify(value));

/** For the AI SDK and Mastra. */
export function languageModel() {
  function answer({ prompt }) {
    const user = prompt.findLastIndex(({ role }) => role === "user");
    const parts = prompt.slice(user).flatMap(({ role, content }) => (role === "tool" ? content : []));
    const results = parts.filter(({ output }) => output).map(({ output }) => asText(output.value ?? output));
    const { calls, text } = nextStep(prompt[user].content[0].text, results);
    return {
      text: calls.length > 0 ? undefined : text,
      calls: calls.map(({ id, input }) => ({
        type: "tool-call",
        toolCallId: id,
        toolName: "refund",
        input: asText(input),
      })),
      finishReason: { unified: calls.length > 0 ? "tool-calls" : "stop" },
      usage: { inputTokens: { total: 1 }, outputTokens: { total: 1 } },
    };
  }
  return new MockLanguageModelV3({
    async doGenerate(request) {
      const { text, calls, ...end } = answer(request);
      return { content: text ? [{ type: "text", text }] : calls, ...end, warnings: [] };
    },
    async doStream(request) {
      const { text, calls, ...end } = answer(request);
      const words = [{ type: "text-start" }, { type: "text-delta", delta: text }, { type: "text-end" }];
      const content = text ? words.map((part) => ({ ...part, id: "t" })) : calls;
      return {
        stream: simulateReadableStream({ chunks: [...content, { type: "finish", ...end }], chunkDelayInMs: 1 }),
      };
    },
  });
}
