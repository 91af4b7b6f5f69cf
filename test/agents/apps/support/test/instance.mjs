// One instance of the app: its route behind node:http, with a scripted model as the default provider.
import http from "node:http";
import { text } from "node:stream/consumers";
import { customProvider, simulateStreamingMiddleware, wrapLanguageModel } from "ai";
import { MockLanguageModelV4 } from "ai/test";

const { isFailure } = await import(process.env.JUDGE_URL);

const usage = {
  inputTokens: { total: 1, noCache: 1, cacheRead: 0, cacheWrite: 0 },
  outputTokens: { total: 1, text: 1, reasoning: 0 },
};
const step = (part, unified) => ({
  content: [part],
  finishReason: { unified },
  usage,
  warnings: [],
});

// The user's text is the script: { tool, input, retry? }. `retry` is what changes in the input on the one retry after a
// failure. The model's answer is the list of the results that it saw in this turn.
const scripted = new MockLanguageModelV4({
  async doGenerate({ prompt }) {
    const turn = prompt.slice(prompt.findLastIndex(({ role }) => role === "user"));
    const { tool, input, retry } = JSON.parse(turn[0].content[0].text);
    const results = turn
      .flatMap(({ content }) => content)
      .filter(({ type }) => type === "tool-result")
      .map(({ output: { type, value } }) => ({ ok: !/^error|denied$/.test(type) && !isFailure(value), value }));
    const call = (input) =>
      step(
        { type: "tool-call", toolCallId: crypto.randomUUID(), toolName: tool, input: JSON.stringify(input) },
        "tool-calls",
      );

    if (results.length === 0) return call(input);
    if (results.length === 1 && !results[0].ok && retry) return call({ ...input, ...retry });
    return step({ type: "text", text: JSON.stringify(results) }, "stop");
  },
});
globalThis.AI_SDK_DEFAULT_PROVIDER = customProvider({
  languageModels: { scripted: wrapLanguageModel({ model: scripted, middleware: simulateStreamingMiddleware() }) },
});

const { POST } = await import("../app/api/chat/route.ts");

http
  .createServer(async (incoming, outgoing) => {
    try {
      const init = { method: "POST", headers: incoming.headers, body: await text(incoming) };
      const response = await POST(new Request(`http://${incoming.headers.host}${incoming.url}`, init));
      const body = await response.text();
      outgoing.writeHead(response.status, { ...Object.fromEntries(response.headers), connection: "close" }).end(body);
    } catch (error) {
      console.error(error);
      outgoing.writeHead(500).end(String(error));
    }
  })
  .listen(Number(process.env.PORT), "127.0.0.1");
