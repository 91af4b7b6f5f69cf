import assert from "node:assert/strict";
import { fixer } from "./compile.ts";
import * as samples from "./samples.ts";

const RULE = "require-structured-result";
// The fix is the same in both presets, and `strict` reports more sentences to try it on.
const { assertHolds } = samples;
const assertNoFix = (rule, sample) => samples.assertNoFix(rule, sample, "strict");
const findings = (rule, sample) => samples.findings(rule, sample, "strict");
const fixed = (sample, options) => samples.fixed(sample, { preset: "strict", ...options });
const AI = `import { tool } from "ai"; import { z } from "zod";`;
const MCP = `import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js"; import { z } from "zod"; const server = new McpServer({ name: "n", version: "1" });`;
const SHAPE = `{ id: z.string(), status: z.string(), password: z.string(), html: z.string() }`;
const aiTool = (head, body, parameter = "{ id, status }") =>
  `${AI} ${head}\nexport const update = tool({ inputSchema: z.object(${SHAPE}), execute: async (${parameter}) => {\n  ${body}\n} });`;
const PUT = 'fetch(`/orders/${id}`, { method: "PUT", body: JSON.stringify({ status }) })';
const CHECKED = `const res = await ${PUT}; if (!res.ok) throw new Error("no");`;
const PG = `import { Pool } from "pg"; const pool = new Pool();`;
const INSERT = `await pool.query("INSERT INTO orders (id, state) VALUES ($1, $2)", [id, status]);`;

describe("the fix of require-structured-result", () => {
  const { fix, programs } = fixer(import.meta.dirname, RULE, "strict");

  it("states the values written, but not the address, and keeps the sentence", () => {
    fix(
      aiTool(
        "",
        `const res = await ${PUT};\n  if (!res.ok) throw new Error("no");\n  return \`Order \${id} updated\`;`,
      ),
      "return httpResult(res, { delta: { status: { to: status } }, message: `Order ${id} updated` });",
    );
  });

  it("lets the status speak where nobody checks it", () => {
    fix(
      aiTool("", `await ${PUT};\n  return "Done";`),
      `const response = await fetch(`,
      `return httpResult(response, { delta: { status: { to: status } }, message: "Done" })`,
    );
  });

  it("also where a helper hands the response on", () => {
    fix(
      aiTool(`const put = (id: string, status: string) => ${PUT};`, `await put(id, status);\n  return "Done";`),
      `const response = await put(`,
      `httpResult(response, { delta: { status: { to: status } }`,
    );
  });

  it("leaves out secrets and large bodies, and spells out a whole input", () => {
    const { text } = fix(
      aiTool(
        "",
        'await fetch(`/orders/${id}`, { method: "PUT", body: JSON.stringify(rest) });\n  return "Done";',
        "{ id, ...rest }",
      ),
      `delta: { status: { to: rest.status } }`,
    );
    assert.doesNotMatch(text, /rest\.(password|html|id)/);
  });

  it("follows values into a helper that throws on failure", () => {
    const helper = `async function put(path: string, body: unknown) { const res = await fetch(path, { method: "PUT", body: JSON.stringify(body) }); if (!res.ok) throw new Error("no"); }`;
    fix(
      aiTool(
        helper,
        'await put(`/orders/${input.id}`, { state: input.status, locked: true });\n  return "Done";',
        "input",
      ),
      `delta: { state: { to: input.status }, locked: { to: true } }`,
    );
  });

  it("trusts a helper's error flag once the tool has tested it", () => {
    const helper = (onError) =>
      `async function put(id: string, status: string) { try { const res = await ${PUT}; if (!res.ok) throw new Error("no"); return { isError: false }; } catch { return { isError: ${onError} }; } }`;
    const call = `const result = await put(id, status);`;
    const tested = `${call}\n  if (result.isError) throw new Error("no");\n  return "Done";`;
    fix(aiTool(helper("true"), tested), `return succeeded({ delta: { status: { to: status } }`);
    assertNoFix(RULE, aiTool(helper("false"), tested));
    assertNoFix(RULE, aiTool(helper("true"), `${call}\n  return "Done";`));
  });

  it("reports a change that only its name tells of, with no fix, as how it fails is not known", () => {
    assertNoFix(RULE, aiTool("", `await client.updateOrder(id, status);\n  return "Done";`));
    assert.deepEqual(findings(RULE, aiTool("", `await client.getOrder(id);\n  return "Done";`)), []);
  });

  it("takes no write behind a getter for the tool's change", () => {
    const getter = `const getConfig = async (id, status) => { await ${PUT}; };`;
    assert.deepEqual(findings(RULE, aiTool(getter, `await getConfig(id, status);\n  return "Done";`)), []);
  });

  it("says unchanged for a count of zero", () => {
    const pg = `import { Pool } from "pg"; const pool = new Pool();`;
    fix(
      aiTool(pg, `await pool.query("UPDATE orders SET state = $2 WHERE id = $1", [id, status]);\n  return "Done";`),
      `const updated = await pool.query(`,
      `changed: updated.rowCount, delta: { state: { to: status } }`,
    );
    fix(
      aiTool(pg, `await pool.query("INSERT INTO orders (id, state) VALUES ($1, $2)", [id, status]);`),
      `return succeeded({ delta: { id: { to: id }, state: { to: status } } })`,
    );
  });

  it("repeats a simple expression, and offers nothing with no field to show", () => {
    const put = (body) =>
      `await fetch(\`/orders/\${id}\`, { method: "PUT", body: ${body} });\n  return "No problem, it is done";`;
    fix(
      aiTool("", put("JSON.stringify({ state: status.trim(), at: Date.now() })")),
      `delta: { state: { to: status.trim() } }`,
    );
    fix(aiTool("", put("status")), `delta: { status: { to: status } }`);
    assertNoFix(RULE, aiTool("", put("html"), "{ id, html }"));
  });

  it("works on top of a guard or a lock", () => {
    const load =
      "const load = async (id: string) => (await (await fetch(`/orders/${id}`)).json()) as { tags: string[] };";
    const save =
      'const res = await fetch(`/orders/${id}`, { method: "PUT", body: JSON.stringify({ status, tags: [...order.tags, status] }) });';
    for (const pause of ["", 'await (await import("node:timers/promises")).setTimeout(9);']) {
      const { text } = fixed(
        aiTool(
          load,
          `const order = await load(id);\n  ${pause}\n  ${save}\n  if (!res.ok) throw new Error("no");\n  return "Done";`,
        ),
      );
      assertHolds(text, "guardDecision(", "return httpResult(res, { delta: { status: { to: status } }");
      programs.add(text);
    }
  });

  it("takes what both branches write", () => {
    const redis = `import { createClient } from "redis"; const redis = createClient();`;
    fix(
      aiTool(
        redis,
        `if (id) {\n await redis.setEx(id, 9, status);\n } else {\n await redis.set(id, status);\n }\n  return "Set";`,
      ),
      `delta: { status: { to: status } }`,
    );
  });

  it("gives text where other code calls the handler too", () => {
    const named = (keyword) =>
      `${AI}\n${keyword} async function run({ id, status }: { id: string; status: string }) { await ${PUT}; return "Done"; }\ntool({ inputSchema: z.object(${SHAPE}), execute: run });`;
    fix(named("export"), "return JSON.stringify(httpResult(");
    fix(named(""), "return httpResult(");
  });

  it("keeps a wrapper that does more than wrap", () => {
    const say = `function say(text: string) { console.log(text); return { content: [{ type: "text" as const, text }] }; }`;
    const saying = (write) =>
      `${MCP} ${say}\nserver.registerTool("a", { inputSchema: ${SHAPE} }, async ({ id, status }) => { ${write} return say("Done"); });`;
    fix(saying(CHECKED), "return say(JSON.stringify(httpResult(");
    // It could not flag a refusal.
    assertNoFix(RULE, saying(`await ${PUT};`));
  });

  it("widens a written return type, and keeps a flag that other code may read", () => {
    fix(
      aiTool("", `await ${PUT};\n  return "Done";`).replace("status }) =>", "status }): Promise<string> =>"),
      `Promise<string | ToolResult>`,
      `return httpResult(`,
    );
    fix(
      aiTool("", `await ${PUT};\n  return { success: true, message: "Done" };`),
      `const result = httpResult(response, {`,
      `return { success: result.ok, ...result };`,
    );
  });

  it("answers in MCP's shape, and drops a wrapper that nothing else uses", () => {
    const { text } = fix(
      `
      ${MCP}
      const say = (text: string) => ({ content: [{ type: "text" as const, text }] });
      server.registerTool("a", { inputSchema: ${SHAPE} }, async ({ id, status }) => {
        await ${PUT};
        return say("Done");
      });
      server.registerTool("b", { inputSchema: ${SHAPE} }, async ({ id, status }) => {
        const res = await ${PUT};
        if (res.status >= 400) throw new Error("no");
        return { content: [{ type: "text", text: "Done" }, { type: "text", text: \`ID: \${id}\` }] };
      });`,
      `return toMcp(httpResult(response, { delta: { status: { to: status } }, message: "Done" }));`,
      `text: JSON.stringify(httpResult(res, { delta: { status: { to: status } } }))`,
    );
    assert.doesNotMatch(text, /say/);
  });

  it("offers nothing where the code does not know the outcome, or a schema forbids new fields", () => {
    const done = `return "Done";`;
    assertNoFix(RULE, aiTool("", `await ${PUT}; ${done}`).replace("execute:", "outputSchema: z.string(), execute:"));
    assertNoFix(RULE, aiTool("", `return ${PUT}.then(() => "Done");`));
    assertNoFix(RULE, aiTool("", `if (id) await ${PUT}; ${done}`));
    assertNoFix(RULE, aiTool("", `try { await ${PUT}; } catch {} ${done}`));
    assertNoFix(RULE, aiTool("", `await ${PUT}.catch(() => {}); ${done}`));
    assertNoFix(RULE, aiTool(`const put = async (id, status) => { await ${PUT}; };`, `await put(id, status); ${done}`));
    assertNoFix(
      RULE,
      aiTool(
        `const drop = async (id) => { await pool.query("DELETE FROM a WHERE id = $1", [id]); };`,
        `await drop(id); ${done}`,
      ),
    );
    assertNoFix(
      RULE,
      aiTool(`import { Resend } from "resend";`, `await new Resend().emails.send({ to: id }); ${done}`),
    );
  });

  it("lets the status of axios speak, unless an interceptor may hide it", () => {
    const patching = (client) =>
      fixed(aiTool(`import axios from "axios";`, `await ${client}.patch("/a", { status }); return "Done";`), {
        rule: RULE,
      });
    assertHolds(patching("axios").text, "return httpResult(response,");
    assert.match(patching("axios.create()").applied[0].unsafe, /also for a 202/);
  });

  it("is unsafe, as other code may read the answer", () => {
    assert.match(fix(aiTool(PG, `${INSERT} return "Done";`)).applied[0].unsafe, /answer changes/);
  });

  describe("puts in the delta", () => {
    const sending = (body, before = "", answer = '"Done"', parameter = "{ id, status }") =>
      aiTool(
        "declare function made(): string;",
        `${before} await fetch(\`/orders/\${id}\`, { method: "PUT", body: JSON.stringify(${body}) }); return ${answer};`,
        parameter,
      );
    const only = "delta: { status: { to: status } }";
    const leftOut = {
      "a value of the tool's own": sending("{ status, word }", "const word = made();"),
      "a value that is made from an input and a secret": sending("{ status, url: `${id}:${process.env.PASS}` }"),
      "a secret input under another name": sending(
        "{ status, word }",
        "const word = password;",
        undefined,
        "{ id, status, password }",
      ),
      "an input that was replaced": sending("{ status, word: id }", "id = made();"),
      "a named constant": sending("{ status, word: WORD }", 'const WORD = "sesame";'),
      "a literal that may be a credential": sending('{ status, word: "hunter2" }'),
      "the id that the body repeats": sending("{ id, status }"),
      "a field that a spread may overwrite": sending('{ kind: "a", ...JSON.parse(made()), status }'),
      "a value that is only mentioned": sending("{ status }", "const title = made();", "`Updated ${title}`"),
    };
    for (const [kind, sample] of Object.entries(leftOut)) it(`not ${kind}`, () => void fix(sample, only));

    it("a value that the sentence showed", () =>
      void fix(sending("{ word }", "const word = made() + status;", "`Set to ${word}`"), "word: { to: word }"));
    it("nothing of a record that is changed on the way", () =>
      assertNoFix(RULE, sending("data", "const data = { status }; data.status = made();")));
    it("nothing of a tool that is named for a secret", () =>
      assertNoFix(RULE, sending("{ status }").replace("const update", "const updateSecret")));
    it("nothing that is added to what is stored", () =>
      assertNoFix(
        RULE,
        aiTool(
          `import { createClient } from "redis"; const redis = createClient();`,
          `await redis.incrBy(id, status); return "Done";`,
        ),
      ));
  });

  describe("does not say applied", () => {
    const query = (sql, rest = "") => `const result = await pool.query("${sql}", [id, status]); ${rest} return "Done";`;
    const bodies = {
      "for a write that nobody waits for": `${INSERT.replace("await ", "")} return "Done";`,
      "for what was only asked for": `${INSERT} return "Refund queued";`,
      "for a job that was only put in a queue": `const { Queue } = await import("bullmq"); await new Queue("a").add("b", { status }); return "Done";`,
      "for a write that may be taken back": `${INSERT} await pool.query(id ? "COMMIT" : "ROLLBACK"); return "Done";`,
      "for what is still to come": `${INSERT} return "Saved. An admin will approve it.";`,
      "beside a count that it cannot place": `const all = status.split(","); ${INSERT} return \`Done: \${all.length} changes\`;`,
      "for two writes that may match nothing": `await pool.query("DELETE FROM a WHERE id = $1", [id]); ${query("UPDATE b SET s = $2 WHERE id = $1")}`,
      "where the count is that of a SELECT": query("WITH u AS (UPDATE a SET s = $2 WHERE id = $1) SELECT 1"),
      "where a 404 passes for a success": `const res = await ${PUT}; if (!res.ok && res.status !== 404) throw new Error("no"); return "Done";`,
    };
    for (const [kind, body] of Object.entries(bodies)) it(kind, () => assertNoFix(RULE, aiTool(PG, body)));

    it("after a test that lets a count of zero through", () => {
      const update = (test) =>
        aiTool(PG, query("UPDATE a SET s = $2 WHERE id = $1", `if (${test}) throw new Error("no");`));
      fix(update("result.rowCount === 2"), "changed: result.rowCount");
      fix(update("result.rowCount === 0"), "return succeeded({ delta:");
    });
  });

  describe("gives all exits one shape", () => {
    it("by changing them together", () => {
      const { applied } = fix(
        aiTool(PG, `if (!id) return "Invalid id"; ${INSERT} return "Done";`),
        `return failed("Invalid id")`,
        "return succeeded(",
      );
      assert.equal(applied.length, 1);
    });
    it("by taking that of the others", () =>
      void fix(
        aiTool(PG, `if (!id) return JSON.stringify({ id }); ${INSERT} return "Done";`),
        "return JSON.stringify(succeeded(",
      ));
    it("or offers nothing", () => {
      assertNoFix(RULE, aiTool(PG, `if (!id) return "All is well as it is"; ${INSERT} return "Done";`));
      assertNoFix(RULE, aiTool(PG, `if (!id) return describe(id); ${INSERT} return "Done";`));
    });
    it("but leaves the other tools of one handler alone", () => {
      const says = (text) => `return { content: [{ type: "text", text: "${text}" }] };`;
      const sample = `import { Server } from "@modelcontextprotocol/sdk/server/index.js";
        import { CallToolRequestSchema } from "@modelcontextprotocol/sdk/types.js"; ${PG}
        new Server({}).setRequestHandler(CallToolRequestSchema, async (request) => {
          const { id, status } = request.params.arguments;
          switch (request.params.name) {
            case "get_time": ${says("It is noon")}
            case "add_order": ${INSERT} ${says("Added")}
            default: throw new Error("no");
          }
        });`;
      assertHolds(fixed(sample, { rule: RULE }).text, "It is noon", "toMcp(succeeded({ delta: { id: { to: id }");
    });
  });

  describe("offers nothing where the file reads the answer", () => {
    const readers = {
      "by calling the tool": `const size = (await update.execute({}, {})).length;`,
      "by passing it on": `show(await update.execute({}, {}));`,
      "by its words": `export const isDone = (text) => text.startsWith("Order saved");`,
      "by a pattern": `export const isDone = (text) => /^Order saved/.test(text);`,
      "from a step": `export const last = (step) => step.toolResults.at(-1).output;`,
    };
    for (const [how, code] of Object.entries(readers))
      it(how, () => assertNoFix(RULE, `${aiTool(PG, `${INSERT} return "Order saved";`)}\n${code}`));
  });

  it("leaves code that compiles under strict", () => programs.assertAllCompile());
});
