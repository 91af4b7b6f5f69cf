import assert from "node:assert/strict";
import { join } from "node:path";
import { listTools } from "../../eslint-plugin/src/check/list-tools.ts";
import { describeTool } from "../../eslint-plugin/src/check/tool-words.ts";
import { createProject } from "../../eslint-plugin/src/project/project.ts";
import { folderWith } from "../project/folder.ts";

const HEAD = `import { generateText, tool } from "ai";
import Stripe from "stripe";
import { PrismaClient } from "@prisma/client";
import { execSync } from "node:child_process";
import fs from "node:fs";
import * as sdk from "some-sdk";
import { guardDecision, guardEffect, intentKey, observe, succeeded } from "surefoot-runtime";
import { helper } from "./helper.ts";
const stripe = new Stripe(""), prisma = new PrismaClient();
`;

function toolsIn(code, helper = "") {
  const folder = folderWith({ "main.ts": HEAD + code, "helper.ts": helper });
  const project = createProject();
  const { file, error } = project.load(join(folder, "main.ts"));
  assert.ifError(error);
  return listTools(file, project.viewFrom(file), folder, ({ file, start, end }) => file.text.slice(start, end));
}

function toolWith(body, helper) {
  const [only, ...others] = toolsIn(
    `export const act = tool({ execute: async (input, extra) => { ${body} } });`,
    helper,
  );
  assert.deepEqual(others, []);
  return only;
}

const labels = (calls) => calls.map(({ label }) => label);
const inHelper = (body) => `import Stripe from "stripe"; import * as sdk from "some-sdk"; const stripe = new Stripe("");
export async function helper(input) { ${body} }`;

describe("the inventory: what cannot be traced", () => {
  const untraced = {
    "an awaited call of a package": ["await sdk.wire(input);", "sdk.wire"],
    "a returned one": ["return sdk.wire(input);", "sdk.wire"],
    "one that is awaited later": ["const sent = sdk.wire(input); await sent;", "sdk.wire"],
    "one that nobody awaits": ["sdk.wire(input);", "sdk.wire"],
    "one with a then": ["const done = sdk.wire(input).then(String);", "sdk.wire"],
    "those that are gathered": ["await Promise.all(input.ids.map((id) => sdk.wire(id)));", "sdk.wire"],
    "those gathered in a list": ["const all = []; all.push(sdk.wire(1)); await Promise.all(all);", "sdk.wire"],
    "a package's function that is passed by name": ["await Promise.all(input.ids.map(sdk.wire));", "ids.map"],
    "a method of a parameter": ["await extra.bank.wire(input);", "bank.wire"],
    "a method that is named like an array's": ["await extra.team.join(input.id);", "team.join"],
    "a function out of a map": ["await new Map(extra.all).get(input.kind)(input);", "a computed call"],
    "a known SDK's unknown method": ["await stripe.somethingNew.frobnicate(input);", "somethingNew.frobnicate"],
    "a request whose method is an input": ["await fetch(input.url, { method: input.method });", "fetch"],
    "a POST that only looks like a question": [
      'await fetch("https://example.com/rpc", { method: "POST" });',
      "POST /rpc",
    ],
    "another program": ["const out = execSync(input.command); return { out };", "execSync"],
    "a file operation that the catalog lacks": [
      "const stream = fs.createWriteStream(input.path);",
      "fs.createWriteStream",
    ],
    "a call in a helper": ["await helper(input);", "sdk.wire", inHelper("return sdk.wire(input);")],
    "a helper that is passed by name": [
      "await Promise.all(input.ids.map(helper));",
      "sdk.wire",
      inHelper("await sdk.wire(input);"),
    ],
    "one that a helper awaits": [
      "return helper(sdk.wire(input));",
      "sdk.wire",
      "export async function helper(request) { return { data: await request }; }",
    ],
    "a model that is given tools": ["return generateText({ prompt: input.task, tools: extra.all });", "generateText"],
    "a helper that does not parse": ["await helper(input);", "helper", "export const ="],
    "the branch of a choice that leaves the user's code": [
      "await (input.a ? helper : sdk.wire)(input);",
      "a computed call",
      inHelper(""),
    ],
  };
  for (const [kind, [body, label, helper]] of Object.entries(untraced)) {
    it(`names ${kind}, and vouches for nothing`, () => {
      const tool = toolWith(body, helper);
      assert.deepEqual(labels(tool.untraced), [label]);
      assert.deepEqual([tool.keyed, tool.versioned, tool.structured], ["unknown", "unknown", "unknown"]);
      assert.match(describeTool(tool, false), /^not traced/);
    });
  }

  it("says so at the end of a chain of helpers that is too long to follow", () => {
    const untracedBehind = (length) => {
      const chain = Array.from({ length }, (_, at) => `const f${at} = () => f${at + 1}();`).join("\n");
      return toolsIn(`${chain} const f${length} = () => stripe.refunds.create({}); tool({ execute: () => f0() });`)[0]
        .untraced;
    };
    assert.deepEqual([untracedBehind(12).length, untracedBehind(70).length], [0, 1]);
  });

  it("does not vouch for a tool whose known effect is keyed, but keeps a known fault", () => {
    const refund = (key) =>
      `await stripe.refunds.create(input, { idempotencyKey: ${key} }); await sdk.wire(); return input;`;
    assert.deepEqual([toolWith(refund("input.id")).keyed, toolWith(refund("Math.random()")).keyed], ["unknown", "no"]);
  });

  const readOnly = {
    "a GET and its body": 'const response = await fetch("https://example.com"); return await response.json();',
    "a query": "return prisma.user.findMany({ where: input });",
    "a model call": "const { text } = await generateText(input); return text.trim();",
    "work on data": 'const all = []; all.push(1); console.log(all); return JSON.stringify(all.map(String).join(""));',
    "a wait": "await new Promise((resolve) => setTimeout(resolve, 1)); return 1;",
    "a look at a file": 'return fs.existsSync("a") && fs.readFileSync("a");',
    recursion: "const down = (n) => (n > 0 ? down(n - 1) : 0); return down(3);",
  };
  for (const [kind, body] of Object.entries(readOnly))
    it(`calls ${kind} read-only`, () => assert.equal(describeTool(toolWith(body), false), "read-only"));
});

describe("the inventory: a tool that changes something is not read-only", () => {
  const named = (name, body) => `export const ${name} = tool({ execute: async (input) => { ${body} } });`;
  const refund = "stripe.refunds.create(input)";
  const cases = {
    "behind one wrapper that is used twice": [
      `const safely = (fn) => (...values) => Promise.resolve(fn(...values));
       const inner = safely(async (input) => ${refund}), outer = safely((input) => inner(input));
       ${named("giveBack", "return outer(input);")}`,
      "refunds.create",
    ],
    "behind a map with a fallback": [
      `const desks = new Map(); export function add(name, desk) { desks.set(name, desk); }
       add("live", { async settle(input) { await ${refund}; } });
       const idle = { async settle() {} };
       ${named("giveBack", "await (desks.get(input.desk) || idle).settle(input);")}`,
      "refunds.create",
    ],
    "made by a factory that is given a path": [
      `const posting = (pathOf) => async (input) => fetch("https://x.test" + pathOf(input), { method: "DELETE" });
       export const dropCard = tool({ execute: posting(() => "/cards") });`,
      "DELETE /cards",
    ],
    "by a GET that names its verb": [
      named("sendText", "await fetch(`https://x.test/sms/send?to=${input.to}`);"),
      "fetch",
    ],
    "by a client that answers with an event": [named("placeOrder", "sdk.placeOrder(input);"), "sdk.placeOrder"],
    "in a callback whose promise is kept": [
      named("act", 'const sent = sdk(() => fetch("https://x.test/cards", { method: "DELETE" })); return sent;'),
      "DELETE /cards",
    ],
    "in memory": [`const notes = []; ${named("saveNote", "notes.push(input); return 1;")}`, "notes in memory"],
    "in a record out of memory": [
      `const all = new Map(); ${named("cancelRental", 'const one = all.get(input.id); one.state = "ended";')}`,
      "one in memory",
    ],
    "not by a GET that only looks up": [named("sendText", "await fetch(`https://x.test/people/${input.to}`);")],
    "not in its own variables": [named("saveNote", "const notes = []; notes.push(input); return notes;")],
    "not in a reader's cache": [`const seen = new Map(); ${named("getNote", "seen.set(input.id, 1);")}`],
  };
  for (const [title, [code, ...effects]] of Object.entries(cases))
    it(title, () => assert.deepEqual(labels(toolsIn(code)[0].effects), effects));

  it("behind a guard that gets its work by name", () => {
    const { untraced } = toolWith(`const send = () => ${refund}; return guardEffect({ action: "refund" }, send);`);
    assert.deepEqual(labels(untraced), ["guardEffect"]);
  });

  it("in the branches of a dispatcher that a loop registers", () => {
    const tools = toolsIn(`async function run(name, input) {
        if (name === "give_back") return ${refund};
        if (name === "look") return prisma.user.findMany();
      }
      for (const one of sdk.all) server.tool(one.name, one.description, one.shape, async (input) => run(one.name, input));`);
    const rows = tools.map(({ name, effects }) => [name, ...labels(effects)]);
    assert.deepEqual(rows, [["give_back", "refunds.create"], ["look"]]);
  });

  it("beside a branch whose effect is inferred from the same request", () => {
    const tools = toolsIn(`const post = (path, body) => fetch("https://x.test" + path, { method: "POST", body });
      server.setRequestHandler(CallToolRequestSchema, async ({ params: { name, arguments: input } }) => {
        if (name === "create_leave") return post("/leaves", input);
        if (name === "approve_leave") return post("/leaves/validate", input);
      });`);
    assert.deepEqual(
      tools.map(({ effects }) => effects.length),
      [1, 1],
    );
  });
});

describe("the inventory: verdicts", () => {
  const refund = (options = "") => `await stripe.refunds.create({ charge: input.charge }, ${options});`;
  const update = (where, data = "name: input.name") =>
    `await prisma.user.update({ where: { id: input.id, ${where} }, data: { ${data} } });`;
  const read = "const user = await prisma.user.findUnique({ where: { id: input.id } }); await generateText(input);";
  const cases = [
    ["keyed", "no", "no key", refund()],
    ["keyed", "no", "an undefined key", refund("{ idempotencyKey: undefined }")],
    ["keyed", "no", "a random key", refund("{ idempotencyKey: crypto.randomUUID() }")],
    [
      "keyed",
      "no",
      "a random key that is reported in a helper",
      "await helper(input);",
      inHelper(refund("{ idempotencyKey: crypto.randomUUID() }")),
    ],
    ["keyed", "no", "one key for two effects", refund("{ idempotencyKey: input.id }") + refund()],
    ["keyed", "no", "an increment", update("", "points: { increment: 1 }")],
    ["keyed", "yes", "an intentKey", refund('{ idempotencyKey: intentKey("refund", input) }')],
    ["keyed", "yes", "a key made of ids", refund("{ idempotencyKey: `refund-${input.charge}` }")],
    ["keyed", "yes", "guardEffect", `await guardEffect({ action: "a", params: input }, async () => { ${refund()} });`],
    ["keyed", "unknown", "a key that the model supplies", refund("{ idempotencyKey: input.idempotencyKey }")],
    ["keyed", "unknown", "a key from an unknown package", refund("{ idempotencyKey: sdk.key() }")],
    ["keyed", "n/a", "setting a field", update("")],
    ["versioned", "no", "a blind update", update("")],
    ["versioned", "no", "a stale decision", read + update("", "name: user.name + input.name")],
    ["versioned", "yes", "a version in the filter", update("version: input.version")],
    ["versioned", "yes", "a filter on what was read", read + update("name: user.name", "name: user.name + input.name")],
    [
      "versioned",
      "yes",
      "an If-Match",
      'await fetch(input.url, { method: "PUT", headers: { "If-Match": input.etag } });',
    ],
    [
      "versioned",
      "yes",
      "guardDecision",
      `const seen = await observe("a", () => 1); await guardDecision({ inputs: [seen] }, async () => { ${update("")} });`,
    ],
    ["versioned", "n/a", "something new", refund()],
    ["structured", "no", "prose", `${update("")} return "Done!";`],
    ["structured", "no", "no answer", update("")],
    ["structured", "yes", "data", `${update("")} return { name: input.name };`],
    ["structured", "yes", "the runtime's result", `${update("")} return succeeded({ name: { to: input.name } });`],
    [
      "structured",
      "yes",
      "JSON in MCP's shape",
      `${update("")} return { content: [{ type: "text", text: JSON.stringify(input) }] };`,
    ],
    ["structured", "unknown", "an answer that comes from elsewhere", `${update("")} return extra.answer;`],
  ];
  for (const [quality, verdict, kind, body, helper] of cases)
    it(`${quality} is ${verdict} with ${kind}`, () => assert.equal(toolWith(body, helper)[quality], verdict));
});

describe("the inventory: one handler for several tools", () => {
  const dispatcher = (body) =>
    `server.setRequestHandler(CallToolRequestSchema, async (request) => { const { name, arguments: args } = request.params; ${body} });`;
  const summary = (tools) =>
    tools.map(({ name, effects, untraced }) => [name, ...labels(effects), ...labels(untraced)]);
  const [REFUND, WIRE] = ["await stripe.refunds.create(args);", "await sdk.wire(args);"];

  it("splits a switch, with its shared and falling cases, and puts each tool on its label", () => {
    const tools = toolsIn(
      dispatcher(`switch (name) {
        case "refund": case "repay": ${REFUND} return { id: 1 };
        case "both": ${REFUND}
        case Names.WIRE: ${WIRE} break;
        case "ping": return "pong";
        default: throw new Error(name);
      }
      await sdk.after();`),
    );
    assert.deepEqual(summary(tools), [
      ["refund", "refunds.create"],
      ["repay", "refunds.create"],
      ["both", "refunds.create", "sdk.wire", "sdk.after"],
      ["WIRE", "sdk.wire", "sdk.after"],
      ["ping"],
    ]);
    assert.deepEqual([tools[0].at, tools[0].structured, tools[4].keyed], ['"refund"', "yes", "n/a"]);
  });

  it("splits a chain of ifs, gives each what comes before, and lists what is left", () => {
    const body = `await sdk.login();
      if (name === "refund" || "repay" === name) { ${REFUND} return 1; }
      if (name === "ping") { if (args.name === "x") return 2; return 3; }
      ${WIRE}`;
    assert.deepEqual(summary(toolsIn(dispatcher(body))), [
      [undefined, "sdk.login", "sdk.wire"],
      ["refund", "refunds.create", "sdk.login"],
      ["repay", "refunds.create", "sdk.login"],
      ["ping", "sdk.login"],
    ]);
  });

  it("lists each tool once when the switch is in a function of its own", () => {
    const code = `async function handleToolCall(name, args) { switch (name) { case "refund": return refund(args); case "ping": return 1; } }
      async function refund(args) { ${REFUND} return { content: [{ type: "text", text: "Done" }] }; }
      ${dispatcher("return handleToolCall(name, args);")}`;
    assert.deepEqual(summary(toolsIn(code)), [["refund", "refunds.create"], ["ping"]]);
  });

  it("splits a tool by its action, but not by an input that is called name", () => {
    const by = (field) => `const orders = tool({ execute: async (args) => {
      switch (args.${field}) { case "refund": ${REFUND} return 1; case "list": return 2; } } });`;
    assert.deepEqual(summary(toolsIn(by("action"))), [["orders refund", "refunds.create"], ["orders list"]]);
    assert.deepEqual(summary(toolsIn(by("name"))), [["orders", "refunds.create"]]);
  });

  it("tells reads from writes through one request function", () => {
    const code = `const api = async (method, path) => (await fetch("https://example.com" + path, { method })).json();
      ${dispatcher('switch (name) { case "get_order": return api("GET", "/o"); case "pay": return api("POST", "/pay"); }')}`;
    assert.deepEqual(summary(toolsIn(code)), [["get_order"], ["pay", "POST /pay"]]);
  });
});

describe("a table of tools that a loop registers", () => {
  it("lists each tool, and not the loop as one that only reads", () => {
    const tools = toolsIn(`
      const table = [
        { name: "look", inputSchema: {}, handler: async () => fetch("/a") },
        { name: "pay", inputSchema: {}, handler: async () => stripe.charges.create({}) },
      ];
      table.forEach((one) => server.tool(one.name, one.inputSchema, one.handler));
      const define = (one) => ({ bound: () => ({ go: (input) => one.handler(input) }) });
      [define(table[0]), define(table[1])].forEach((one) => server.tool("t", {}, one.bound().go));`);
    assert.deepEqual(
      tools.map(({ name }) => name),
      ["look", "pay"],
    );
  });
});

describe("the inventory: the agent loop", () => {
  const show = `export const show = tool({ execute: ({ id }) => stripe.charges.retrieve(id) });`;
  const refund = (first) =>
    `export const refund = tool({ execute: async ({ charge }) => { ${first} return stripe.refunds.create({ charge }); } });`;
  const versioned = (code) => toolsIn(code).at(-1).versioned;

  it("shows a refund as unversioned once another tool shows its charge", () => {
    assert.equal(versioned(refund("")), "n/a");
    assert.equal(versioned(show + refund("")), "no");
    assert.equal(versioned(show + refund("if ((await stripe.charges.retrieve(charge)).disputed) return;")), "yes");
  });
});

describe("the inventory: tool sets of others", () => {
  const sets = {
    "AI SDK": [`{ experimental_createMCPClient as connect } from "@ai-sdk/mcp"`, "(await connect({})).tools()"],
    MCP: [`{ Client } from "@modelcontextprotocol/sdk/client/index.js"`, "new Client({}).listTools()"],
    LangChain: [`{ MultiServerMCPClient } from "@langchain/mcp-adapters"`, "new MultiServerMCPClient({}).getTools()"],
    "OpenAI Agents": [`{ MCPServerStdio } from "@openai/agents"`, "new MCPServerStdio({})"],
    Gemini: [`{ mcpToTool } from "@google/genai"`, "mcpToTool(client)"],
    Cloudflare: [`{ Agent } from "agents"`, "new Agent().mcp.getAITools()"],
    "Mastra MCP": [`{ MCPClient } from "@mastra/mcp"`, "new MCPClient({}).listToolsets()"],
    VoltAgent: [`{ MCPConfiguration } from "@voltagent/core"`, "new MCPConfiguration({}).getTools()"],
    "Google ADK": [`{ MCPToolset } from "@google/adk"`, "new MCPToolset({})"],
    Strands: [`{ McpClient } from "@strands-agents/sdk"`, "new McpClient({})"],
    Composio: [`{ Composio } from "@composio/core"`, "new Composio().tools.get(user, {})"],
    "Stripe toolkit": [
      `{ StripeAgentToolkit } from "@stripe/agent-toolkit/ai-sdk"`,
      "new StripeAgentToolkit({}).getTools()",
    ],
    "Coinbase AgentKit": [`{ getLangChainTools as toolsOf } from "@coinbase/agentkit-langchain"`, "toolsOf(kit)"],
  };
  const listed = (code) => toolsIn(code).map(({ name, isToolSet, keyed }) => [name, isToolSet, keyed]);
  for (const [name, [imported, call]] of Object.entries(sets))
    it(name, () => assert.deepEqual(listed(`import ${imported}; await ${call};`), [[`(${name})`, true, "unknown"]]));

  it("knows an MCP client by its name, and no other `getTools`", () =>
    assert.deepEqual(listed(`export const all = (mcpClient, shed) => [mcpClient.tools(), shed.getTools()];`), [
      ["(MCP)", true, "unknown"],
    ]));
});

describe("the inventory: a turn that runs the model's calls in its own branches", () => {
  const tools = toolsIn(`const TOOLS = [
      { name: "devolver", description: "Refunds.", parameters: {} },
      { name: "anotar", description: "Takes a note.", parameters: {} },
    ];
    export async function responder(request) {
      const pedido = await perguntar(request, TOOLS);
      let nota;
      if (request.method === "HEAD") await prisma.ping.create({ data: {} });
      if (pedido.nome === "devolver") await stripe.refunds.create({ charge: pedido.id });
      else if (pedido.nome === "anotar") nota = String(pedido.texto);
      await prisma.turn.create({ data: { nota } });
    }`);

  it("has a tool for each described name, with the effects of its branch alone", () =>
    assert.deepEqual(
      tools.map(({ name, effects }) => [name, labels(effects)]),
      [["devolver", ["refunds.create"]]],
    ));
});

describe("the inventory: a function that a setter is given", () => {
  it("is not taken for read-only", () => {
    const [{ effects, untraced }] = toolsIn(`let upload = null;
      const setUpload = (fn) => { upload = fn; };
      export const attach = tool({ execute: async ({ path }) => { await upload(path); return path; } });
      export function start(chat) { setUpload(async (path) => { await chat.uploadFile(path); }); }`);
    assert.deepEqual(labels([...effects, ...untraced]), ["upload"]);
  });
});

describe("the inventory: a table that is registered in a loop", () => {
  it("has one tool for an entry, whose optional hook is none", () => {
    const tools = toolsIn(`import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
      class Refunder { async perform({ id }) { await stripe.refunds.create({ charge: id }); } }
      const table = [{ name: "refund", worker: Refunder, prepare: (input) => ({ ...input, id: input.id.trim() }) }];
      const server = new McpServer({ name: "n" });
      for (const one of table)
        server.registerTool(one.name, {}, async (given) => {
          const input = one.prepare ? one.prepare(given) : given;
          const worker = new one.worker();
          return worker.perform(input);
        });`);
    assert.deepEqual(
      tools.map(({ name, effects }) => [name, labels(effects)]),
      [["refund", ["refunds.create"]]],
    );
  });
});

describe("the inventory: a tool whose function is found nowhere", () => {
  const untracedOf = (code) => toolsIn(code).map(({ name, untraced }) => [name, labels(untraced)]);

  it("is listed as not traced", () =>
    assert.deepEqual(untracedOf("export const act = tool({ execute: sdk.work });"), [["act", ["sdk.work"]]]));

  it("is not a tool that its client runs", () => assert.deepEqual(untracedOf("export const ask = tool({});"), []));

  it("is not a factory whose callers are in sight", () => {
    const factory = "const make = (work) => tool({ execute: work });";
    assert.deepEqual(
      toolsIn(`${factory} export const now = make(async () => 1);`).flatMap(({ untraced }) => untraced),
      [],
    );
  });
});

describe("the inventory: work that runs in a context", () => {
  const within = (work) =>
    toolWith(
      `await helper(${work});`,
      `import { AsyncLocalStorage } from "node:async_hooks"; const storage = new AsyncLocalStorage();
      export const helper = (work) => storage.run({}, work);`,
    );

  it("is traced where it is a callback", () => assert.deepEqual(within("async () => input.id").untraced, []));

  it("is not where it is passed by name", () => assert.deepEqual(labels(within("sdk.work").untraced), ["storage.run"]));
});

describe("the inventory: a dispatcher that other tools run", () => {
  const DISPATCHER = `async function runTool(name, input) {
    switch (name) {
      case "refund_order": return stripe.refunds.create(input);
      case "charge_card": return stripe.charges.create(input);
    }
  }`;
  const rows = (code) => toolsIn(code).map(({ name, effects }) => `${name}: ${labels(effects)}`);

  it("keeps the branches that no other tool stands for", () => {
    assert.deepEqual(
      rows(`${DISPATCHER} export const refundOrder = tool({ execute: (input) => runTool("refund_order", input) });`),
      ["charge_card: charges.create", "refundOrder: refunds.create"],
    );
  });

  it("lists each branch of a factory that is given the name", () => {
    const code = `class Api { ${DISPATCHER.replace("function runTool", "go")} }
      export function make(api: Api, method: string) { return tool({ execute: (input) => api.go(method, input) }); }`;
    assert.deepEqual(rows(code), ["refund_order: refunds.create", "charge_card: charges.create"]);
  });
});

describe("the inventory: a client that is made on first use", () => {
  const getter = (value) => `import Database from "better-sqlite3"; import fs from "node:fs";
    let kept;
    function open() { if (kept) return kept; kept = ${value}; fs.writeFileSync("started.json", "1"); return kept; }
    export const helper = () => open().prepare("SELECT 1 FROM notes").get();`;

  it("does not count its set-up as a tool's effect", () => {
    assert.deepEqual(labels(toolWith("return helper();", getter(`new Database("a.db")`)).effects), []);
  });

  it("counts what goes with any other value that is kept", () => {
    assert.deepEqual(labels(toolWith("return helper();", getter("globalThis.db")).effects), ["fs.writeFileSync"]);
  });
});

describe("the inventory: effects that only the tool's name shows", () => {
  const effectsOf = (code) => toolsIn(code).map(({ name, effects }) => `${name}: ${labels(effects)}`);

  it("takes a shell for one that changes things", () => {
    const code = `export const bash = tool({ execute: async ({ command }) => execSync(command) });`;
    assert.deepEqual(effectsOf(code), ["bash: execSync"]);
  });

  it("names a default export after its file, and takes `yield` for a wait", () => {
    const code = `export default sdk.defineTool({ description: "Writes a note.", inputSchema: {},
      execute: function* (input) { const saved = yield* sdk.writeNote(input); return saved; } });`;
    assert.deepEqual(effectsOf(code), ["main: sdk.writeNote"]);
  });

  it("does not take what a step of a class is handed for the framework's", () => {
    const code = `export class SubmitTool { name = "submit_form"; async run(form, client) { return await form.execute(client); } }`;
    assert.deepEqual(effectsOf(code), ["submit_form: form.execute"]);
  });
});

describe("the inventory: a tool that only changes memory", () => {
  const effectsOf = (name, body) =>
    labels(
      toolsIn(`let policy, count = 0; const sessions = new Map(), cache = new Map(), table = {}, line = [];
      const expire = (id) => void (sessions.get(id).expiresAt = 0); const end = (id) => expire(id);
      export const ${name} = tool({ execute: async (input) => { ${body} } });`)[0].effects,
    );

  it("is not read-only where it assigns a module's variable", () =>
    assert.deepEqual(effectsOf("set_policy", "policy = input;"), ["policy in memory"]));
  it("nor where its name says nothing", () =>
    assert.deepEqual(effectsOf("session_end", "sessions.delete(input.id);"), ["sessions in memory"]));
  it("nor where a helper's helper does it", () =>
    assert.deepEqual(effectsOf("session_end", "end(input.id);"), ["state in memory"]));
  it("nor by `delete`, `++` or `shift`", () =>
    assert.deepEqual(
      ["delete table[input.id];", "count++;", "return line.shift();"].flatMap((body) => effectsOf("next_one", body)),
      ["table in memory", "count in memory", "line in memory"],
    ));
  it("is where that is a cache", () => assert.deepEqual(effectsOf("weather", "cache.set(input.id, 1);"), []));
});

describe("the inventory: a tool that makes an object of its own class", () => {
  const toolOf = (classes) =>
    toolsIn(`import { readFileSync, writeFileSync } from "node:fs"; ${classes}
      const open = (id) => new Note(id);
      export const note = tool({ execute: async (input) => open(input.id).text });`)[0];

  it("is not traced where the constructor writes", () =>
    assert.deepEqual(labels(toolOf(`class Note { constructor(id) { writeFileSync(id, ""); } }`).untraced), ["Note"]));
  it("nor where a base's constructor does, through a method", () => {
    const base = `class Base { constructor(id) { this.save(id); } save(id) { writeFileSync(id, ""); } }`;
    assert.deepEqual(labels(toolOf(`${base} class Note extends Base {}`).untraced), ["Note"]);
  });
  it("is read-only where it only reads, also if it makes another of its class", () => {
    const { effects, untraced } = toolOf(
      `class Note { constructor(id) { this.text = readFileSync(id); this.next = id && new Note(""); } }`,
    );
    assert.deepEqual([effects, untraced], [[], []]);
  });
});

describe("the inventory: a tool that asks a person", () => {
  it("is one tool, whatever the person can answer", () => {
    const tools = toolsIn(`import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
      new McpServer({}).tool("wipe", { id: z.string() }, async ({ id }, extra) => {
        const answer = await extra.sendRequest({ method: "elicitation/create" }, Answer);
        if (answer.action === "decline" || answer.action === "cancel") return { content: [] };
        await fetch("https://files.test/" + id, { method: "DELETE" });
      });`);
    assert.deepEqual(
      tools.map(({ name }) => name),
      ["wipe"],
    );
  });
});

describe("the inventory: a server that keeps a client for each account", () => {
  it("does not take that client's methods for tools", () => {
    const tools = toolsIn(`import { Server } from "@modelcontextprotocol/sdk/server/index.js";
      import { CallToolRequestSchema } from "@modelcontextprotocol/sdk/types.js";
      class Mailbox { async wipe(id) { await fetch("https://mail.test/" + id, { method: "DELETE" }); } }
      const boxes = new Map([["a", new Mailbox()]]);
      new Server({}).setRequestHandler(CallToolRequestSchema, async ({ params }) => {
        const box = boxes.get(params.arguments.accountId);
        if (params.name === "delete_mail") await box.wipe(params.arguments.id);
      });`);
    assert.deepEqual(
      tools.map(({ name }) => name),
      ["delete_mail"],
    );
  });
});

describe("the inventory: a tool whose name starts with its product's", () => {
  const effectsOf = (description) =>
    labels(
      toolsIn(`import { wallet } from "some-wallet";
      export const pay_index = tool({ description: "${description}", execute: async (input) => await wallet.index(input) });`)[0]
        .effects,
    );

  it("has no effect by that name alone, where its description tells of a read", () =>
    assert.deepEqual([effectsOf("Search for services."), effectsOf("For services.")], [[], ["wallet.index"]]));
});
