// One refund tool, in the ways in which people write an agent's loop by hand.
const REFUND = "await stripe.refunds.create({ charge: input.orderId, amount: input.cents })";
const HEAD = `import Stripe from "stripe";\nconst stripe = new Stripe("k", { httpClient: Stripe.createFetchHttpClient(), maxNetworkRetries: 0 });\n`;

const SCHEMA = `{ type: "object" as const, properties: { orderId: { type: "string" }, cents: { type: "number" } } }`;
const INPUT = "{ orderId: string; cents: number }";

const BY_SWITCH = `${HEAD}
export const tools = [{ name: "refund", description: "Refunds an order.", input_schema: ${SCHEMA} }];

export async function executeTool(name: string, input: ${INPUT}): Promise<string> {
  try {
    switch (name) {
      case "refund": {
        const { id } = ${REFUND};
        return JSON.stringify({ ok: true, id });
      }
      default:
        return JSON.stringify({ ok: false, error: "No such tool" });
    }
  } catch (error) {
    return JSON.stringify({ ok: false, error: String(error) });
  }
}
`;

const BY_TABLE = `${HEAD}
async function refund(input: ${INPUT}) {
  const { id } = ${REFUND};
  return { id };
}
export const handlers: Record<string, (input: ${INPUT}) => Promise<object>> = { refund };
`;

const ASKS = "{ userId, messageId, text }: { userId: string; messageId: string; text: string }";

export const openAi = (run, imports = `import { executeTool } from "./tools.ts";`) => `import OpenAI from "openai";
${imports}
const client = new OpenAI({ apiKey: "k", maxRetries: 0 });

export async function answer(${ASKS}) {
  const messages: OpenAI.ChatCompletionMessageParam[] = [{ role: "user", content: text }];
  for (let round = 0; round < 5; round++) {
    const { message } = (await client.chat.completions.create({ model: "m", messages, user: userId })).choices[0]!;
    if (!message.tool_calls?.length) return { messageId, reply: message.content };
    messages.push(message);
    for (const call of message.tool_calls) {
      if (call.type !== "function") continue;
      ${run}
      messages.push({ role: "tool", tool_call_id: call.id, content });
    }
  }
  throw new Error("Too many rounds");
}
`;

export const LOOPS = {
  "OpenAI, with a switch": {
    "tools.ts": BY_SWITCH,
    "agent.ts": openAi(`const args = JSON.parse(call.function.arguments);
      const content = await executeTool(call.function.name, args);`),
  },
  "OpenAI, with a table": {
    "tools.ts": BY_TABLE,
    "agent.ts": openAi(
      `const content = await handlers[call.function.name]!(JSON.parse(call.function.arguments)).then(JSON.stringify, String);`,
      `import { handlers } from "./tools.ts";`,
    ),
  },
  "OpenAI, with a branch for each tool": {
    "agent.ts": openAi(
      `let content = "No such tool";
      if (call.function.name === "refund") {
        const { orderId, cents } = JSON.parse(call.function.arguments);
        try {
          content = JSON.stringify(await refund(orderId, cents));
        } catch (error) {
          content = JSON.stringify({ error: String(error) });
        }
      }`,
      `${HEAD}const refund = async (orderId: string, cents: number) => await stripe.refunds.create({ charge: orderId, amount: cents });`,
    ),
  },
  "Anthropic, with all calls at once": {
    "tools.ts": BY_SWITCH,
    "agent.ts": `import Anthropic from "@anthropic-ai/sdk";
import { executeTool, tools } from "./tools.ts";
const client = new Anthropic({ apiKey: "k", maxRetries: 0 });

export async function answer(${ASKS}) {
  const messages: Anthropic.MessageParam[] = [{ role: "user", content: text }];
  const ask = () => client.messages.create({ model: "m", max_tokens: 99, messages, tools, metadata: { user_id: userId } });
  let response = await ask();
  while (response.stop_reason === "tool_use") {
    const content = await Promise.all(
      response.content
        .filter((block) => block.type === "tool_use")
        .map(async ({ id, name, input }) => ({
          type: "tool_result" as const,
          tool_use_id: id,
          content: await executeTool(name, input as ${INPUT}),
        })),
    );
    messages.push({ role: "assistant", content: response.content }, { role: "user", content });
    response = await ask();
  }
  return { messageId, reply: response.content };
}
`,
  },
  "Gemini, with a chat": {
    "tools.ts": BY_SWITCH,
    "agent.ts": `import { GoogleGenAI, type GenerateContentResponse, type PartListUnion } from "@google/genai";
import { executeTool } from "./tools.ts";
const client = new GoogleGenAI({ apiKey: "k" });

export async function answer(${ASKS}) {
  const chat = client.chats.create({ model: "m" });
  let message: PartListUnion = text;
  while (true) {
    const { functionCalls = [], text: reply }: GenerateContentResponse = await chat.sendMessage({ message });
    if (functionCalls.length === 0) return { userId, messageId, reply };
    const parts = [];
    for (const call of functionCalls) {
      if (!call.name) continue;
      const output = await executeTool(call.name, call.args as ${INPUT});
      parts.push({ functionResponse: { name: call.name, response: { output } } });
    }
    message = parts;
  }
}
`,
  },
};
