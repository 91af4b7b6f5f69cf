import assert from "node:assert/strict";
import { assertReports, findings, itReports } from "./samples.ts";

const RULE = "require-structured-result";
const PUT = `await fetch(url, { method: "PUT", body })`;
const AI = `import { tool } from "ai";`;

describe(RULE, () => {
  itReports("require-structured-result", {
    "a success that follows only a look at the error": `import { tool } from "ai"; import { createClient } from "@supabase/supabase-js";
      async function drop(id) { const { error } = await createClient().from("notes").delete().eq("id", id); return !error; }
      export const deleteNote = tool({ inputSchema, execute: async ({ id }) => {
        if (!(await drop(id))) return { ok: false };
        return { ok: true }; // <- bare
      } });`,
    "not a success that follows a look at what was matched": `import { tool } from "ai"; import { Pool } from "pg"; const pool = new Pool();
      const drop = async (id) => (await pool.query("DELETE FROM notes WHERE id = $1", [id])).rowCount > 0;
      export const deleteNote = tool({ inputSchema, execute: async ({ id }) => ((await drop(id)) ? { ok: true } : { ok: false }) });
      export const forget = tool({ inputSchema, execute: async ({ id }) => { if (!(await drop(id))) return { ok: false }; return { ok: true }; } });`,
  });

  it("does not ask whether rows were there that are cleared to be written anew", () => {
    const clearing = (more) => `${AI} import { Pool } from "pg"; const pool = new Pool();
      export const resetPlan = tool({ inputSchema, execute: async ({ id, step }) => {
        await pool.query("DELETE FROM steps WHERE plan_id = $1", [id]); ${more}
        return "The plan now has one step.";
      } });`;
    const refill = `await pool.query("INSERT INTO steps (plan_id, step) VALUES ($1, $2)", [id, step]);`;
    assert.deepEqual(
      [refill, ""].map((more) => findings(RULE, clearing(more)).length),
      [0, 1],
    );
  });

  describe("tools", () => {
    const text = `async (input) => { ${PUT}; return "Saved."; }`;
    const mcp = `async (input) => { ${PUT}; return { content: [{ type: "text", text: "Saved." }] }; }`;
    const method = text.replace("async (input) =>", "(input)");
    const tools = {
      "AI SDK": `${AI} tool({ inputSchema, execute: ${text} });`,
      "AI SDK, dynamic": `import * as ai from "ai"; ai.dynamicTool({ async execute${method} });`,
      "AI SDK, a plain object": `generateText({ tools: { save: { inputSchema, execute: ${text} } } });`,
      "MCP registerTool": `import { McpServer } from "@modelcontextprotocol/server"; new McpServer().registerTool("t", {}, ${mcp});`,
      "MCP tool, on a bare parameter": `export function add(server) { server.tool("t", "About", shape, ${mcp}); }`,
      "MCP low-level": `server.setRequestHandler(CallToolRequestSchema, ${mcp});`,
      FastMCP: `import { FastMCP } from "fastmcp"; new FastMCP().addTool({ name: "t", execute: ${text} });`,
      "OpenAI Agents": `import { tool } from "@openai/agents"; tool({ name: "t", execute: ${text} });`,
      "LangChain tool": `import { tool } from "@langchain/core/tools"; tool(${text}, { name: "t" });`,
      "LangChain func": `import { DynamicStructuredTool as T } from "@langchain/core/tools"; new T({ func: ${text} });`,
      "LangChain subclass": `import { StructuredTool } from "@langchain/core/tools"; class Save extends StructuredTool { async _call${method} }`,
      Mastra: `import { createTool } from "@mastra/core/tools"; createTool({ id: "t", execute: ${text} });`,
      Anthropic: `import { betaZodTool } from "@anthropic-ai/sdk/helpers/beta/zod"; betaZodTool({ name: "t", run: ${text} });`,
      "Claude Agent SDK": `import { tool } from "@anthropic-ai/claude-agent-sdk"; tool("t", "About", {}, ${mcp}, { annotations: {} });`,
      Genkit: `import { genkit } from "genkit"; genkit({}).defineTool({ name: "t" }, ${text});`,
      "a positional factory": `export default CreateShopTool("t", "About", { id: z.string() }, ${text});`,
      "a factory's callback": `defineTool((z) => ({ name: "t", description: "", inputSchema: {}, handler: ${text} }));`,
      "an object with the name one level down": `export const t = { tool: { name: "t", description: "", inputSchema: {} }, handler: ${text} };`,
      "a subclass of a local base": `class Save extends BaseTool { async process${method} }`,
      "a decorator": `class Actions { @Tool({ name: "t" }) async save${method} }`,
      "a compiled decorator": `class A { async save${method} } __decorate([(0, d.CreateAction)({ name: "t" })], A.prototype, "save", null);`,
      "a wrapped handler": `server.registerTool("t", {}, withErrors(${mcp}, "Could not save"));`,
      "a handler passed by name": `const save = ${text}; ${AI} tool({ execute: save });`,
      "a function that answers in MCP's shape": `export const save = ${mcp};`,
      "CommonJS from tsc": `const ai_1 = require("ai"); exports.t = (0, ai_1.tool)({ execute: ${text} });`,
    };
    for (const [name, code] of Object.entries(tools)) it(name, () => assertReports(RULE, `${code} // <- prose`));

    itReports(RULE, {
      "not a function that no model calls": `export const save = ${text};`,
      "not a command line's command": `yargs.command({ command: "save", describe: "", handler: ${text} });`,
      "not a step with a tool's shape": `import { createStep } from "@mastra/core/workflows"; createStep({ description: "", inputSchema, execute: ${text} });`,
      "not another MCP request": `server.setRequestHandler(ReadResourceRequestSchema, ${text});`,
    });
  });

  describe("words that start like a read", () => {
    const saying = (name, description) =>
      `${AI} export const ${name} = tool({ description: "${description}", execute: async () => { ${PUT}; return "Done!"; } });`;
    itReports(RULE, {
      "looks after": `${saying("account", "Looks after an account")} // <- prose`,
      "checks in": `${saying("arrival", "Checks in a guest")} // <- prose`,
      "check out": `${saying("checkOutCart", "")} // <- prose`,
      "get rid of": `${saying("get_rid_of_draft", "")} // <- prose`,
      "not looks up": saying("account", "Looks up an account"),
      "not a question": saying("arrival", "Checks in the register whether a guest came"),
      "not in stock": saying("checkInStock", ""),
      "not where the description reads": saying("checkOutDates", "Lists the days of departure"),
    });
  });

  describe("answers", () => {
    const answering = (answer) =>
      `${AI} const say = (text) => ({ content: [{ type: "text", text }] });\ntool({ execute: async ({ id }) => { const res = ${PUT}; return ${answer}; } });`;
    const vague = {
      "`Order ${id} updated`": "prose",
      "'Updated ' + id": "prose",
      "'Заказ обновлён'": "prose",
      "['Updated:', `ID: ${id}`].filter(Boolean).join('\\n')": "prose",
      "say('Done')": "prose",
      "res.ok ? 'Done' : 'Failed'": "prose",
      "{ success: true }": "bare",
      "{ ok: true, message: 'Done' }": "bare",
      "say(JSON.stringify({ ok: true }))": "bare",
      true: "bare",
      "": "nothing",
    };
    for (const [answer, id] of Object.entries(vague))
      it(`reports return ${answer}`, () => assertReports(RULE, `${answering(answer)} // <- ${id}`, "strict"));

    const fine = [
      "{ success: true, id }",
      "await res.json()",
      "say(JSON.stringify(await res.json()))",
      "`Updated: ${JSON.stringify(id)}`",
      "{ ...say('Done'), structuredContent: { id } }",
      "{ ...say('Sorry'), isError: true }",
      "{ ok: false }",
      "'Could not save it'",
      "format(res)",
      "`${id}`",
    ];
    for (const answer of fine)
      it(`leaves return ${answer} alone`, () => assertReports(RULE, answering(answer), "strict"));
  });

  describe("by default, only an answer that keeps something from the model", () => {
    const PG = `import { Pool } from "pg"; const pool = new Pool();`;
    const remove = `await pool.query("DELETE FROM alerts WHERE id = $1", [id]);`;
    const look = `const { rows } = await pool.query("SELECT * FROM alerts WHERE id = $1", [id]); if (!rows[0]) throw new Error("None");`;
    const post = (path) => `await fetch(\`https://api.shop.test${path}\`, { method: "POST", body: id });`;
    const cases = [
      ["a write that may match nothing", "dropAlert", `${remove} return { success: true };`, /no record matched/],
      ["not after the record was found", "dropAlert", `${look} ${remove} return { success: true };`],
      ["a new record's id", "addNote", `${post("/memo")} return \`Added the note to \${id}\`;`, /never learns the id/],
      ["not an action that is sent by POST", "markDealWon", `${post("/deals.win")} return \`Deal \${id} is won\`;`],
      ["a word that names nothing", "renameBoard", `${PUT}; return "Updated successfully";`, /has to guess/],
      ["not a sentence that names the change", "renameBoard", `${PUT}; return \`Board \${id} is renamed\`;`],
      ["not one in another script", "renameBoard", `${PUT}; return "Доска переименована";`],
      ["not a flag after a write that would have thrown", "renameBoard", `${PUT}; return { success: true };`],
    ];
    for (const [title, name, body, doubt] of cases) {
      it(title, () => {
        const sample = `${AI} ${PG} export const ${name} = tool({ execute: async ({ id }) => { ${body} } });`;
        const doubts = findings(RULE, sample).map(({ data }) => data.doubt);
        assert.match(doubts.join(), doubt ?? /^$/);
        assert.equal(findings(RULE, sample, "strict").length, 1);
      });
    }
  });

  describe("paths", () =>
    itReports(RULE, {
      "each branch of one handler is judged alone": `
        import { createClient } from "redis"; const redis = createClient();
        const say = (text) => ({ content: [{ type: "text", text }] });
        server.setRequestHandler(CallToolRequestSchema, async ({ params: { name, arguments: args } }) => {
          switch (name) {
            case "set":
              if (!args.key) return say("A key is needed");
              await redis.set(args.key, args.value);
              return say("Set"); // <- prose
            case "get":
              return say(\`It is \${await redis.get(args.key)}\`);
          }
          return say("There is no such tool");
        });`,
      "failures are another rule's business": `
        ${AI}
        tool({ execute: async () => {
          try {
            const res = ${PUT};
            if (!res.ok) return "The server said " + res.status;
            return { id: 1 };
          } catch (error) { return "Oops: " + error; }
        } });`,
      "a handler that runs off its end": `
        ${AI}
        tool({ execute: async () => { ${PUT}; } }); // <- nothing`,
      "a helper that the handler hands its work to": `
        ${AI}
        async function save(input) {
          ${PUT};
          return "Saved."; // <- prose
        }
        tool({ execute: (input) => save(input) });`,
      "an effect two files away, behind a path alias, a re-export and CommonJS": {
        "src/main.ts": `
          ${AI} import * as api from "@/api";
          tool({ execute: async () => { await api.save(); return "Saved."; } }); // <- prose
          tool({ execute: async () => { await api.load(); return "Loaded."; } });`,
        "src/api/index.ts": `export * from "./orders.cjs";`,
        "src/api/orders.cjs": `const { request } = require("./http.cjs"); exports.save = () => request("PUT"); exports.load = () => request("GET");`,
        "src/api/http.cjs": `module.exports = { request: (method) => fetch(url, { method }) };`,
        "tsconfig.json": `{ "compilerOptions": { "paths": { "@/*": ["./src/*"] } } }`,
      },
      "import cycles and recursion end": {
        "main.ts": `${AI} import { a } from "./a.js"; export const b = () => a(); tool({ execute: async () => { await b(); return "Done"; } });`,
        "a.ts": `export * from "./a.js"; import { b } from "./main.js"; export const a = () => b();`,
      },
      "a name that is built from itself ends": `
        ${AI} import fs from "node:fs";
        let name = "a";
        export const rename = () => (name = name.length > 9 ? "a" : \`\${name}.bak\`);
        tool({ execute: async () => { fs.unlinkSync(name); return "Deleted"; } }); // <- prose`,
      "reads, questions sent by POST, logs and caches change nothing": `
        ${AI} import fs from "node:fs";
        tool({ execute: async () => { await fetch(url); return "Done"; } });
        tool({ execute: async () => { await fetch("/v1/search", { method: "POST" }); return "Done"; } });
        tool({ execute: async () => { await fetch("/graphql", { method: "POST", body: "{ me }" }); return "Done"; } });
        tool({ execute: async () => { fs.appendFileSync("audit.log", "x"); fs.writeFileSync(cacheFile, "x"); return "Done"; } });
        const weather = tool({ execute: async () => { await fetch(url, { method: "POST" }); return "It is sunny and warm all day"; } });
        const getReport = tool({ execute: async () => { ${PUT}; return "Report created"; } });
        server.registerTool("t", { annotations: { readOnlyHint: true } }, async () => { ${PUT}; return "Done"; });`,
      "a result that the model never sees as it is": `
        ${AI}
        tool({ toModelOutput, execute: async () => { ${PUT}; return "Done"; } });
        tool({ async *execute() { ${PUT}; return "Done"; } });`,
    }));
});
