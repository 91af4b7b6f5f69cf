import { AI, PG, aiTool, job } from "./outcome-samples.ts";
import { itReports } from "./samples.ts";

const CLIENT = `import { Client } from "@modelcontextprotocol/sdk/client/index.js"; const client = new Client({});`;
const RETRY = `import pRetry from "p-retry";`;
const STRIPE = `import Stripe from "stripe"; const stripe = new Stripe("k");`;
const RESEND = `import { Resend } from "resend"; const resend = new Resend("k");`;
const SUPABASE = `import { createClient } from "@supabase/supabase-js"; const db = createClient("u", "k");`;
const REFUND = `async ({ id }) => (await stripe.refunds.create({ charge: id })).id`;

describe("a turn that is retried", () => {
  const generate = (tools, mark = "") => `${AI} ${RETRY} ${STRIPE} import { generateText } from "ai";
    const refund = tool({ inputSchema: z.object({}), execute: ${REFUND} });
    const keyed = tool({ inputSchema: z.object({}), execute: ({ id }) => stripe.refunds.create({ charge: id }, { idempotencyKey: id }) });
    const look = tool({ inputSchema: z.object({}), execute: ({ id }) => stripe.charges.retrieve(id) });
    export const answer = (prompt, given) => pRetry(() => generateText({ prompt, ${tools} }));${mark}`;
  itReports("no-unsafe-retry", {
    "with a tool that acts": generate("tools: { look, refund }", " // <- turn"),
    "with tools out of sight": generate("tools: given", " // <- turn"),
    "with no tools": generate(""),
    "with a tool that reads": generate("tools: { look }"),
    "with a tool that has a key": generate("tools: { keyed }"),
    "with guarded tools": `import { guardTools } from "surefoot-runtime"; ${generate("tools: guardTools(given, { acts: true, owner, turn })")}`,
    "OpenAI Agents, in a loop": `import { Agent, run, tool } from "@openai/agents"; ${STRIPE}
      const agent = new Agent({ name: "a", tools: [tool({ name: "refund", execute: ${REFUND} })] });
      export async function answer(text) {
        for (let attempt = 0; attempt < 3; attempt++) {
          try {
            return await run(agent, text); // <- turn
          } catch (error) { console.warn(error); }
        }
      }`,
    "an agent with no tools": `import { Agent, run } from "@openai/agents"; ${RETRY}
      export const answer = (text) => pRetry(() => run(new Agent({ name: "a" }), text));`,
    "LangGraph, through a helper": `import { createReactAgent } from "@langchain/langgraph/prebuilt"; import { tool } from "@langchain/core/tools"; ${STRIPE} ${RETRY}
      const agent = createReactAgent({ llm, tools: [tool(${REFUND}, { name: "refund" })] });
      async function ask(messages) { return await agent.invoke({ messages }); } // <- turn
      export const answer = (messages) => pRetry(() => ask(messages));`,
    "a graph with a node of tools": `import { StateGraph } from "@langchain/langgraph"; import { ToolNode } from "@langchain/langgraph/prebuilt"; import { tool } from "@langchain/core/tools"; ${STRIPE} ${RETRY}
      const graph = new StateGraph(State).addNode("tools", new ToolNode([tool(${REFUND}, { name: "refund" })])).compile();
      export const answer = (messages) => pRetry(() => graph.invoke({ messages })); // <- turn`,
    Mastra: `import { Agent } from "@mastra/core/agent"; import { createTool } from "@mastra/core/tools"; ${STRIPE} ${RETRY}
      const agent = new Agent({ tools: { refund: createTool({ id: "refund", execute: ${REFUND} }) } });
      export const answer = (text) => pRetry(() => agent.generate(text)); // <- turn`,
    "Anthropic's runner": `import Anthropic from "@anthropic-ai/sdk"; ${RETRY} const claude = new Anthropic();
      export const answer = (tools) => pRetry(() => claude.beta.messages.toolRunner({ tools })); // <- turn`,
    "Gemini, which runs only an MCP client's tools": `import { GoogleGenAI, mcpToTool } from "@google/genai"; ${RETRY} ${CLIENT} const ai = new GoogleGenAI({});
      export const one = (tools) => pRetry(() => ai.models.generateContent({ config: { tools } }));
      export const two = () => pRetry(() => ai.models.generateContent({ config: { tools: [mcpToTool(client)] } })); // <- turn`,
    "a hand-written loop": `import OpenAI from "openai"; ${RETRY} ${CLIENT} const openai = new OpenAI();
      export const ask = (tools) => pRetry(() => openai.chat.completions.create({ tools }));
      async function turn(tools) {
        const reply = await openai.chat.completions.create({ tools }); // <- turn
        for (const call of reply.choices[0].message.tool_calls) await client.callTool(call.function);
      }
      export const answer = (tools) => pRetry(() => turn(tools));`,
  });
});

describe("a batch of tool calls", () => {
  itReports("no-abandoned-write", {
    "from a table": `export async function answer(message, tools) {
      const blocks = message.content.filter((block) => block.type === "tool_use");
      const pending = blocks.map(async (block) => ({ id: block.id, content: await tools[block.name](block.input) }));
      return await Promise.all(pending); // <- batch
    }`,
    "by a named function": `${CLIENT} const run = (call) => client.callTool({ name: call.name, arguments: call.args });
      export const answer = (response) => Promise.all(response.functionCalls.map(run)); // <- batch`,
    "with a catch for each": `${CLIENT} async function run(call) { try { return await client.callTool(call); } catch (error) { return { error }; } }
      export const answer = (response) => Promise.all(response.functionCalls.map((call) => run(call)));`,
    "of reads": `${PG} export const answer = (toolCalls) => Promise.all(toolCalls.map((call) => pool.query("SELECT 1")));`,
    "of other things": `${CLIENT} export const answer = (names) => Promise.all(names.map((name) => client.callTool({ name })));`,
    "one after another": `${STRIPE} export async function answer(reply, messages) {
      const results = [];
      for (const call of reply.tool_calls) { // <- batch
        results.push(await stripe.refunds.create(call.args));
      }
      messages.push(...results);
    }`,
    "promises in a list": `export async function answer(reply, tools) {
      const pending = [];
      for (const call of reply.tool_calls) pending.push(tools.get(call.name).invoke(call));
      return await Promise.all(pending); // <- batch
    }`,
    "each result handed on at once": `${STRIPE} export async function answer(reply, messages) {
      for (const call of reply.tool_calls) messages.push(await stripe.refunds.create(call.args));
    }`,
  });
});

describe("a dispatcher", () => {
  const server = (body) => `import { Server } from "@modelcontextprotocol/sdk/server/index.js";
    import { CallToolRequestSchema } from "@modelcontextprotocol/sdk/types.js"; import { tools } from "tools";
    new Server({}).setRequestHandler(CallToolRequestSchema, async ({ params }) => {
      const tool = tools.find(({ name }) => name === params.name);
      ${body}
    });`;
  const loop = (body) =>
    `export async function answer(calls, messages, run) { for (const call of calls) {\n${body}\n} }`;
  const RESULT = `messages.push({ role: "tool", tool_call_id: call.id, content: result.text });`;
  itReports("no-swallowed-failure", {
    "that drops the flag": server(
      `const result = await tool.handler(params);\n return { content: result.content }; // <- relayed`,
    ),
    "that overwrites it": server(
      `const result = await tool.handler(params);\n return { ...result, isError: false }; // <- relayed`,
    ),
    "that takes the result apart": server(
      `const { content } = await tool.handler(params);\n return { content }; // <- relayed`,
    ),
    "that tests it": server(
      `const result = await tool.handler(params); if (result.isError) return result; return { content: result.content, isError: false };`,
    ),
    "that answers a throw as a success": server(
      `try { return await tool.handler(params); } catch (error) {\n return { content: [{ type: "text", text: String(error) }] }; // <- caught\n }`,
    ),
    "a client that keeps only the text": `${CLIENT} export async function call(name) {
      const result = await client.callTool({ name }); // <- unread
      return result.content.map(({ text }) => text).join("");
    }`,
    "a client that keeps the data": `${CLIENT} export async function call(name) {
      const { content, structuredContent } = await client.callTool({ name }); // <- unread
      return { content, structuredContent };
    }`,
    "a client that hands all on": `${CLIENT} export async function call(name) { return JSON.stringify(await client.callTool({ name })); }`,
    "a client that reads": `${CLIENT} export async function call() { return (await client.callTool({ name: "search" })).content; }`,
    "no result after a test": loop(
      `const result = await run(call); if (result.error) continue;\n ${RESULT} // <- missing`,
    ),
    "no result after a throw": loop(
      `try { const result = await run(call);\n ${RESULT} // <- missing\n } catch (error) { console.error(error); }`,
    ),
    "a result after a throw": loop(`try { const result = await run(call); ${RESULT} } catch (result) { ${RESULT} }`),
    "only what was fulfilled": `export const answer = (settled) => settled.filter((one) => one.status === "fulfilled")
      .map(({ value }) => ({ type: "function_call_output", call_id: value.id, output: value.text })); // <- missing`,
  });
});

describe("a killed command", () => {
  const listening = (body) => `import { spawn } from "node:child_process";
    export const run = (name) => new Promise((resolve, reject) => spawn(name).on("close", (code, signal) => {\n${body}\n}));`;
  itReports("no-swallowed-failure", {
    "a fallback": listening("resolve(code || 0); // <- killed"),
    "a choice": listening("resolve(code === null ? 0 : code); // <- killed"),
    "a test of truth": listening("if (code) reject(new Error(name)); else resolve(); // <- killed"),
    "null beside 0": listening(
      "if (code !== 0 && code !== null) reject(new Error(name)); else resolve(); // <- killed",
    ),
    "a strict test": listening("if (code !== 0) reject(new Error(name)); else resolve();"),
    "a fallback that fails": listening("resolve(code ?? 1);"),
    "the signal is read": listening("resolve({ code: code ?? 0, signal });"),
    "a launcher": listening("process.exit(code ?? 0);"),
    "a result": `import { spawnSync } from "child_process";
      export function run(name) { const result = spawnSync(name); return result.status ?? 0; } // <- killed`,
    "a socket": `import "child_process"; export const run = (socket, done) => socket.on("close", (code) => done(code ?? 0));`,
  });
});

describe("arguments that do not parse", () => {
  const loop = (body, head = "") =>
    `${head}\nexport async function answer(reply, tools) { for (const call of reply.tool_calls) {\n${body}\n} }`;
  const RUN = "await tools[call.function.name](args);";
  itReports("no-swallowed-failure", {
    "a first value that stays": loop(
      `let args = {}; try { args = JSON.parse(call.function.arguments || "{}"); } catch {} ${RUN} // <- emptied`,
    ),
    "a value from the catch": loop(
      `let args; try { args = JSON.parse(call.function.arguments); } catch { args = {}; } ${RUN} // <- emptied`,
    ),
    "a helper": loop(
      `const args = read(call.function.arguments); ${RUN}`,
      "function read(text) { try { return JSON.parse(text); } catch { return {}; } } // <- emptied",
    ),
    "a fallback after a helper": loop(
      `const args = tryJson(call.function.arguments) ?? {}; ${RUN}`,
      "function tryJson(text) { try { return JSON.parse(text); } catch { return null; } } // <- emptied",
    ),
    "the call is skipped": loop(
      `let args = {}; try { args = JSON.parse(call.function.arguments); } catch (error) { tell(error); continue; } ${RUN}`,
    ),
    "only shown": loop(
      `let args = {}; try { args = JSON.parse(call.function.arguments); } catch {} console.log(args);`,
    ),
  });
});

describe("a pause that is caught", () => {
  const GRAPH = `import { interrupt, NodeInterrupt, StateGraph } from "@langchain/langgraph";`;
  const node = (body, head = "") =>
    `${GRAPH} ${head}\nnew StateGraph(State).addNode("ask", async (state) => {\n${body}\n});`;
  itReports("no-dropped-action", {
    "from a helper": node(
      "try { await approve(); } catch (error) { return { error }; } // <- signal",
      "async function approve() { return interrupt(1); }",
    ),
    "and wrapped": node(
      `try { throw new NodeInterrupt(1); } catch (cause) { throw new Error("no", { cause }); } // <- signal`,
    ),
    "and thrown again": node("try { interrupt(1); } catch (error) { console.log(error); throw error; }"),
    "before the try": node("interrupt(1); try { await go(); } catch (error) { return { error }; }"),
    "by a wrapper": `${GRAPH} import { tool } from "@langchain/core/tools";
      const safely = (run) => async (input) => { try { return await run(input); } catch (error) { return { ok: false }; } }; // <- signal
      export const ask = tool(safely(async (input) => interrupt(input)), { name: "ask" });`,
    "by the loop that runs the tool": `${GRAPH} import { tool } from "@langchain/core/tools";
      const tools = { ask: tool(async (input) => interrupt(input), { name: "ask" }) };
      export async function act({ tool_calls }) {
        for (const call of tool_calls) try { await tools[call.name].invoke(call); } catch (error) { tell(error); } // <- signal
      }`,
    "Genkit's": `import { genkit } from "genkit";
      genkit({}).defineTool({ name: "ask" }, async (input, { interrupt }) => { try { interrupt(input); } catch { return "no"; } }); // <- signal`,
    "MCP's": `import { UrlElicitationRequiredError } from "@modelcontextprotocol/sdk/types.js";
      export async function pay() { try { throw new UrlElicitationRequiredError([]); } catch { return { isError: true }; } } // <- signal`,
    "Mastra's, which does not throw": `import { createTool } from "@mastra/core/tools";
      createTool({ id: "ask", execute: async (input, { suspend }) => { try { return await suspend({}); } catch { return {}; } } });`,
  });
});

describe("an event that is marked before its work", () => {
  const route = (
    body,
  ) => `import Redis from "ioredis"; import { handleEvent } from "app"; const redis = new Redis(); const seen = new Set();
    export async function POST(request) { const event = await request.json();\n${body}\n return new Response(); }`;
  const CLAIM = 'if (!(await redis.set(`event:${event.id}`, "1", "NX"))) return new Response();';
  const ADD = "if (seen.has(event.id)) return new Response(); seen.add(event.id);";
  itReports("no-dropped-action", {
    "in a set": route(`${ADD} // <- seen\n await handleEvent(event);`),
    "by a claim": route(
      `${CLAIM} // <- seen\n try { await handleEvent(event); } catch { return new Response("", { status: 500 }); }`,
    ),
    "in a table": `${PG} ${route(`const { rowCount } = await pool.query("INSERT INTO processed_events (id) VALUES ($1) ON CONFLICT DO NOTHING", [event.id]); // <- seen
      if (rowCount === 0) return new Response(); await handleEvent(event);`)}`,
    "by a helper that also tests": `function isDuplicate(id) { const was = seen.has(id); seen.add(id); return was; }
      ${route("if (isDuplicate(event.id)) return new Response(); // <- seen\n await handleEvent(event);")}`,
    "and released": route(
      `${CLAIM} try { await handleEvent(event); } catch (error) { await redis.del("event:" + event.id); throw error; }`,
    ),
    "after it": route("if (seen.has(event.id)) return new Response(); await handleEvent(event); seen.add(event.id);"),
    "where no failure is answered": route(
      `${ADD} try { await handleEvent(event); } catch (error) { console.error(error); }`,
    ),
    acknowledged: `import { processOrder } from "app"; export const listen = (channel) => channel.consume("q", async (message) => {
      channel.ack(message); // <- acknowledged
      await processOrder(message);
    });`,
    "a chat's command, which must be answered at once": `import { processOrder } from "app"; export const listen = (app) => app.command("/order", async (args) => {
      await args.ack(); await processOrder(args);
    });`,
    "acknowledged after it": `import { processOrder } from "app"; export const listen = (channel) => channel.consume("q", async (message) => {
      await processOrder(message); channel.ack(message);
    });`,
  });
});

describe("a sentence that refuses the input", () => {
  const sample = aiTool(
    `if (!id) return "Invalid id"; // <- refused\n return await pool.query("DELETE FROM notes");`,
    PG,
  );
  itReports("no-swallowed-failure", { "is for strict": sample }, "strict");
});

describe("a helper whose result many jobs pass over", () => {
  const caller = (mark = "") => job(`await mail(id);${mark}`, `import { mail } from "./mail.ts";`);
  const others = {
    ...Object.fromEntries([..."bcdefg"].map((name) => [`${name}.ts`, caller()])),
    "mail.ts": `${RESEND} export const mail = (to) => resend.emails.send({ to }); export const tell = () => mail("us");`,
    "package.json": "{}",
  };
  itReports("no-swallowed-failure", {
    "at the first": { "a.ts": caller(" // <- unread"), ...others },
    "and no later one": { "z.ts": caller(), ...others },
  });
  itReports("no-swallowed-failure", { "but in strict": { "z.ts": caller(" // <- unread"), ...others } }, "strict");
});

describe("a fault with no handler", () => {
  const fn = (body, head) => `${head}\nexport async function go(id) {\n${body}\n}`;
  const INSERT = `await db.from("orders").insert({ id });`;
  itReports("no-swallowed-failure", {
    "an unread refusal of a mail": fn("await resend.emails.send({ to: id }); // <- unread", RESEND),
    "a result that is handed on": fn("return await resend.emails.send({ to: id });", RESEND),
    "a catch that expects a throw": fn(
      `try { ${INSERT} } catch (error) { console.error(error); } // <- unread`,
      SUPABASE,
    ),
    "another write": fn(INSERT, SUPABASE),
    "in the helper alone": {
      "main.ts": job("await go(id);", `import { go } from "./mail.ts";`),
      "mail.ts": fn("await resend.emails.send({ to: id });", RESEND),
    },
    "the text of a status": aiTool(
      `const reply = await fetch("/notes", { method: "PUT" }); return reply.statusText; // <- status`,
    ),
    "an unknown client's failure": aiTool(
      "try { await crm.createNote(id); } catch (error) { console.error(error); } return { ok: true }; // <- silenced",
      `import { crm } from "crm";`,
    ),
  });
  itReports("no-swallowed-failure", { "another write, in strict": fn(`${INSERT} // <- unread`, SUPABASE) }, "strict");
  itReports("no-dropped-action", {
    "a payment": fn("stripe.refunds.create({ charge: id }); // <- floating", STRIPE),
    "a mail in a helper": fn(
      "sendReceipt(id); // <- floating",
      `${RESEND} async function sendReceipt(to) { return await resend.emails.send({ to }); }`,
    ),
    "a mail that is let go on purpose": fn("void resend.emails.send({ to: id });", RESEND),
    "a callback that throws": fn(
      `pool.query("DELETE FROM holds", (error) => { if (error) throw error; }); // <- callback`,
      PG,
    ),
    "a callback that goes on": fn(`pool.query("DELETE FROM holds", (error) => id.done(error));`, PG),
    "an unknown client in a loop": job(
      "id.forEach(async (one) => { await crm.deleteNote(one); }); // <- each",
      `import { crm } from "crm";`,
    ),
  });
});
