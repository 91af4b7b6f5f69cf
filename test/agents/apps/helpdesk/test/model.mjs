// Loaded before the worker, to make a scripted model the default provider.
import { customProvider } from "ai";
import { MockLanguageModelV4 } from "ai/test";

const { isFailure } = await import(process.env.JUDGE_URL);

const usage = {
  inputTokens: { total: 1, noCache: 1, cacheRead: 0, cacheWrite: 0 },
  outputTokens: { total: 1, text: 1, reasoning: 0 },
};
const step = (part, unified) => ({ content: [part], finishReason: { unified }, usage, warnings: [] });
const started = new Map();

// The ticket's text is the script: { runs }, one for each time that the agent is started on it. The last one repeats.
// A run is a list of steps: { tool, input, ifFailed? }, or "outage". The answer lists the results that the model saw.
const scripted = new MockLanguageModelV4({
  async doGenerate({ prompt }) {
    const ticket = prompt.find(({ role }) => role === "user").content[0].text;
    const results = prompt
      .flatMap(({ content }) => content)
      .filter(({ type }) => type === "tool-result")
      .map(({ output: { type, value } }) => ({ ok: !type.startsWith("error") && !isFailure(value), value }));
    if (results.length === 0) started.set(ticket, (started.get(ticket) ?? 0) + 1);

    const { runs } = JSON.parse(ticket);
    const next = (runs[started.get(ticket) - 1] ?? runs.at(-1))[results.length];
    if (next === "outage") throw new Error("The model is overloaded");
    if (!next || (next.ifFailed && results.at(-1).ok)) {
      return step({ type: "text", text: JSON.stringify(results) }, "stop");
    }
    const call = { toolCallId: crypto.randomUUID(), toolName: next.tool, input: JSON.stringify(next.input) };
    return step({ type: "tool-call", ...call }, "tool-calls");
  },
});
globalThis.AI_SDK_DEFAULT_PROVIDER = customProvider({ languageModels: { scripted } });
