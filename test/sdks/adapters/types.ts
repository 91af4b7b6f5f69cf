/// <reference types="@cloudflare/workers-types" />
// Compiled, not run: guarded tools, turns, jobs and steps keep their types.
import * as claude from "@anthropic-ai/claude-agent-sdk";
import { AIChatAgent } from "@cloudflare/ai-chat";
import { ToolNode } from "@langchain/langgraph/prebuilt";
import { Agent as MastraAgent } from "@mastra/core/agent";
import { createTool } from "@mastra/core/tools";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { McpServer as McpServer2 } from "@modelcontextprotocol/server";
import * as openai from "@openai/agents-core";
import * as ai6 from "ai";
import * as ai7 from "ai-7";
import { Worker } from "bullmq";
import * as langchain from "langchain";
import { ObjectId } from "mongodb";
import { guardJob, guardStep, guardTools, withTurn } from "surefoot-runtime";
import { durableObjectStore } from "surefoot-runtime/cloudflare";
import { z } from "zod";

type Same<A, B> = (<T>() => T extends A ? 1 : 2) extends <T>() => T extends B ? 1 : 2 ? true : false;
declare function same<A, B>(a: A, b: B): Same<A, B>;
declare const user: { id: string }, chatId: string | undefined, messages: ai7.UIMessage[];
declare const insert: PromiseLike<{ id: number }[]>;

const schema = z.object({ cents: z.number() });
const about = { name: "refund", description: "Refunds" };
const execute = async ({ cents }: { cents: number }) => ({ cents, status: "made" as const });
const owner = [user.id, chatId];

const tools6 = { refund: ai6.tool({ inputSchema: schema, execute }) };
same(guardTools(tools6, { owner, turn: messages }), tools6) satisfies true;
const { staticToolResults } = await ai6.generateText({ model: "m", prompt: "", tools: guardTools(tools6) });
staticToolResults.map(({ output }) => output.status) satisfies "made"[];

// Inline, where the call gives the tools their context.
const agent = new ai7.ToolLoopAgent({
  model: "m",
  tools: guardTools({ refund: ai7.tool({ inputSchema: schema, execute: ({ cents }) => execute({ cents }) }) }),
  toolApproval: { refund: ({ cents }) => (cents > 5000 ? "user-approval" : undefined) },
  // @ts-expect-error There is no such tool.
  activeTools: ["credit"],
});
const streamed = await withTurn({ owner, turn: messages }, () => agent.stream({ prompt: "" }));
(await streamed.staticToolResults).map(({ output }) => output.status) satisfies "made"[];
await ai7.generateText({
  model: "m",
  prompt: "",
  tools: guardTools({ plain: { inputSchema: schema, execute }, dynamic: ai7.dynamicTool({ inputSchema: schema }) }),
});
declare const maybe: ai7.ToolSet | undefined;
same(guardTools(maybe), maybe) satisfies true;

const server = guardTools(new McpServer({ name: "n", version: "1" }), { only: ["refund"], owner: [user.id] });
server.registerTool("refund", { inputSchema: schema }, ({ cents }) =>
  guardStep({ action: "a" }, async () => ({ content: [{ type: "text", text: cents.toFixed() }] })),
);
guardTools(new McpServer2({ name: "n", version: "1" }), { owner: new ObjectId() }) satisfies McpServer2;

const chainTools = [langchain.tool(execute, { ...about, schema })];
same(guardTools(chainTools), chainTools) satisfies true;
new ToolNode(guardTools(chainTools));
const [first] = guardTools([langchain.tool(execute, { name: "refund", schema }), langchain.tool(() => 1, { name: "list" })]);
first.name satisfies "refund";
langchain.createAgent({ model: "m", tools: guardTools([first]) });

const mastraTools = { refund: createTool({ id: "refund", description: "Refunds", inputSchema: schema, execute }) };
same(guardTools(mastraTools), mastraTools) satisfies true;
new MastraAgent({ id: "a", name: "a", instructions: "", model: "a/b", tools: guardTools(mastraTools) });

new openai.Agent({ name: "a", tools: guardTools([openai.tool({ ...about, parameters: schema, execute })]) });

const claudeTool = claude.tool("refund", "Refunds", schema.shape, async () => ({ content: [] }));
const shop = claude.createSdkMcpServer({ name: "shop", tools: guardTools([claudeTool]) });
withTurn({}, () => claude.query({ prompt: "", options: { mcpServers: { shop } } })) satisfies claude.Query;

export class Support extends AIChatAgent {
  override async onChatMessage() {
    const turn = { owner: this.name, turn: this.messages, store: durableObjectStore(this.ctx.storage) };
    return withTurn(turn, () => ai6.streamText({ model: "m", prompt: "" })).toUIMessageStreamResponse();
  }
}

new Worker<{ cents: number }, { status: "paid" | "skipped" }>("payouts", (job) =>
  guardJob([job.queueName, job.id, job.timestamp], async () => {
    if (job.data.cents === 0) return { status: "skipped" };
    const made = await guardStep({ action: "a", params: job.data, keyed: true }, (key) => execute({ cents: key.length }));
    made.status satisfies "made";
    const [row] = await guardStep({ action: "b", params: made, ifUnknown: "retry" }, () => insert);
    row?.id satisfies number | undefined;
    return { status: "paid" };
  }),
);
