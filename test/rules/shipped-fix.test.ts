import assert from "node:assert/strict";
import { STORE, WITH_RUNTIME } from "../cli/command.ts";
import { aiTool, PG } from "./outcome-samples.ts";
import { assertHolds, assertNoFix, findings, fixed, itReports, itReportsInStrictOnly } from "./samples.ts";
import { agent, repairedWhole, withClients } from "./whole.ts";

// Fixes that look right in their file, and go wrong in what lies around it.

const REFUND = "await stripe.refunds.create({ charge: orderId, amount: cents });";
const refusals = ({ left }) => left.map(({ refusal }) => refusal).join();

describe("a fix that would part code from its `@ts-expect-error`", () => {
  const sending = (comment) =>
    repairedWhole(
      withClients({
        "agent.ts": agent(
          `// ${comment}\n    return await slack.chat.postMessage({ channel: orderId, text: reason, username: "The shop's desk", icon_emoji: cents });`,
        ),
      }),
    );
  it("is withheld", () => assert.match(refusals(sending("@ts-expect-error")), /@ts-expect-error/));
  it("is made below any other comment", () => assert.match(sending("Tell them.").text, /guardStep/));
});

describe("a store that lies in another package", () => {
  const manifest = (name, more = {}) =>
    JSON.stringify({ name, private: true, dependencies: { "surefoot-runtime": "1", ...more } });
  it("is not imported by a path", () => {
    const { "clients.ts": clients, "agent.ts": tool } = withClients({ "agent.ts": agent(REFUND) });
    const result = repairedWhole({
      "package.json": JSON.stringify({ ...JSON.parse(WITH_RUNTIME["package.json"]), workspaces: ["api", "db"] }),
      "store.ts": "",
      "db/package.json": manifest("db"),
      "db/index.ts": "export const name = 1;",
      "db/store.ts": STORE,
      "api/package.json": manifest("api", { db: "workspace:*" }),
      "api/clients.ts": clients,
      "api/agent.ts": `import { name } from "db"; console.log(name);\n${tool}`,
    });
    assert.doesNotMatch(result.text, /\.\.\/db\/store/);
    assert.notEqual(result.left.length, 0);
  });
});

describe("the guard of a server whose tool hands its work on", () => {
  const HEAD = `import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
    const server = new McpServer({ name: "shop" });`;
  const WORK = `async function handleRefund({ orderId, cents }) {
    const { id } = ${REFUND}
    return { content: [{ type: "text", text: JSON.stringify({ id }) }] };
  }`;
  it("names the tool that a factory is given", () => {
    const { text } = repairedWhole(
      withClients({
        "main.ts": `import { registerTracedTool } from "some-tracer"; ${HEAD} ${WORK}
          registerTracedTool(server, "refund", { description: "Refunds.", inputSchema: {} }, handleRefund);`,
      }),
    );
    assertHolds(text, '{ only: ["refund"] }');
  });
  it("names the one tool that calls the function", () => {
    const { text } = repairedWhole(
      withClients({
        "work.ts": `export ${WORK}`,
        "main.ts": `import { handleRefund } from "./work.ts"; ${HEAD}
          server.tool("refund", "Refunds.", {}, async (input) => handleRefund(input));`,
      }),
    );
    assertHolds(text, '{ only: ["refund"] }');
  });
});

it("a timeout that a client turns into a result gets no `catch` at its caller", () => {
  const client = `const client = { async call(path, body) {
    try {
      const response = await fetch("https://x.test" + path, { method: "POST", body, signal: AbortSignal.timeout(5000) });
      return { ok: response.ok };
    } catch { return { ok: false, error: "Timed out, please try again" }; }
  } };`;
  const sample = aiTool(`const answer = await client.call("/bookings", id);\nreturn JSON.stringify(answer);`, client);
  assertNoFix("no-abandoned-write", sample);
});

describe("the line after a failure that is now logged", () => {
  const tidying = (line) =>
    fixed(
      `import { createClient } from "@supabase/supabase-js"; const db = createClient("u", "k");
      export async function POST(request) {
        const { id, type } = await request.json();
        await db.from("orders").insert({ id }).throwOnError();
        if (type === "cart.emptied") await tidy(id);
      }
      async function tidy(id) {
        await db.from("carts").delete().eq("id", id);
        ${line}
      }`,
      { rule: "no-swallowed-failure" },
    ).text;
  it("goes into an `else` if it tells of the success", () =>
    assert.match(tidying(`console.log("Deleted", id);`), /else console/));
  it("stays if it tells of something else", () =>
    assert.doesNotMatch(tidying(`console.error("No payment", id);`), /else/));
});

describe("a check that a fix adds", () => {
  const checked = (body) =>
    fixed(
      aiTool(
        `${["a", "b", "c"].map((word) => `if (id === "${word}") ${body}`).join("\n")}
        await db.from("notes").insert({ id });\nreturn { id };`,
        `import { createClient } from "@supabase/supabase-js"; const db = createClient("u", "k");`,
      ),
      { rule: "no-swallowed-failure" },
    ).text;
  it("has a block where each `if` of the file has", () =>
    assert.match(checked("{ return { id }; }"), /if \(error\) \{/));
  it("has none elsewhere", () => assert.match(checked("return { id };"), /if \(error\) throw/));
});

it("a listener of two streams gets no fix for one of them", () => {
  const sample = `import { spawn } from "node:child_process";
    export function run(prompt) {
      const child = spawn("claude", ["-p", prompt]);
      let output = "";
      const append = (chunk) => { output += chunk.toString(); };
      child.stdout.on("data", append);
      child.stderr.on("data", append);
      return new Promise((resolve) => child.on("close", () => resolve(output)));
    }`;
  assert.match(assertNoFix("require-validated-handoff", sample), /several streams/);
});

describe("an answer in MCP's form, to a host that passes the call's id first", () =>
  itReportsInStrictOnly("no-swallowed-failure", {
    "has no flag to set": `${PG} export const note = { name: "save_note", description: "Saves.", parameters: {},
      async execute(toolCallId, { id }) {
        try { await pool.query("INSERT INTO notes (id) VALUES ($1)", [id]); return { content: [{ type: "text", text: id }] }; }
        catch (error) {
          return { content: [{ type: "text", text: "Failed: " + error }] }; // <- caught
        }
      } };`,
  }));

describe("a sentence after a new row", () => {
  const adding = (id) =>
    aiTool(
      `const row = { id: crypto.randomUUID() };
      await pool.query("INSERT INTO notes (id, owner) VALUES ($1, $2)", [row.id, id]);
      return \`Added the note \${${id}}\`;`,
      PG,
    ).replace("saveNote", "addNote");
  it("hides nothing where it holds the row's id", () =>
    assert.deepEqual(findings("require-structured-result", adding("row.id")), []));
  it("hides that where it holds only an input", () =>
    assert.equal(findings("require-structured-result", adding("id")).length, 1));
});

describe("a request that only sounds like a harm", () => {
  const posting = (name, path) =>
    aiTool(`await fetch("https://x.test${path}", { method: "POST", body: id });`).replace("saveNote", name);
  itReports("require-idempotency-key", {
    "a contract's call": posting("act", "/contracts/call"),
    "a swap that is only built": posting("build_deposit", "/v1/swap"),
    "a transaction that comes signed": posting("send_raw_transaction", "/v2/transactions"),
    "a helper that shapes the answer": aiTool(`return textResult({ id });`, `import { textResult } from "some-kit";`)
      .replace("saveNote", "send_sms")
      .replace("return textResult({ id });", "return textResult({ sent: false });"),
  });
});
