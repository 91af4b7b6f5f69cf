// A Worker with a chat agent. Its tool refunds at the test's provider, and it runs the store's conformance suite on request.
import { AIChatAgent } from "@cloudflare/ai-chat";
import { routeAgentRequest } from "agents";
import { convertToModelMessages, stepCountIs, streamText, tool } from "ai";
import { durableObjectStore } from "../../../runtime/src/cloudflare.ts";
import { storeConformance } from "../../../runtime/src/conformance.ts";
import { guardStep, guardTools, withTurn } from "../../../runtime/src/index.ts";
import { inputSchema, languageModel } from "./script.ts";

export class Support extends AIChatAgent {
  async onChatMessage() {
    const refund = tool({
      inputSchema,
      needsApproval: ({ orderId }) => orderId === "large",
      execute: (params) =>
        guardStep({ action: "refund", params, keyed: true }, async (key) => {
          const response = await this.env.PROVIDER.fetch("http://localhost/", { method: "POST", body: JSON.stringify([params, key]) });
          if (!response.ok) throw new Error(`HTTP ${response.status}`);
          return response.json();
        }),
    });
    const messages = await convertToModelMessages(this.messages);
    const store = durableObjectStore(this.ctx.storage);
    return withTurn({ owner: this.name, turn: this.messages, store }, () =>
      streamText({ model: languageModel(), tools: guardTools({ refund }), messages, stopWhen: stepCountIs(9) }),
    ).toUIMessageStreamResponse();
  }

  async onRequest(request) {
    const { run } = storeConformance[Number(new URL(request.url).searchParams.get("check"))];
    return new Response(await run(durableObjectStore(this.ctx.storage)).then(() => "passed", (error) => error.stack));
  }
}

export default { fetch: (request, env) => routeAgentRequest(request, env) };
