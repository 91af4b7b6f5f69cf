import assert from "node:assert/strict";
import { compiler } from "./compile.ts";
import { assertHolds, assertNoFix, findings, fixed } from "./samples.ts";

const MCP = `import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { z } from "zod";
const server = new McpServer({ name: "n", version: "1" });`;
const update = (before, sent, answer) => `${MCP}
server.registerTool("update_note", { inputSchema: { id: z.string(), text: z.string() } }, async ({ id, text }) => {
  ${before}
  const res = await fetch(\`/notes/\${id}\`, { method: "PUT", body: JSON.stringify(${sent}) });
  if (!res.ok) throw new Error("no");
  return ${answer};
});`;
const says = (sentence) => `{ content: [{ type: "text", text: ${sentence} }] }`;
const loader = (body) => `import fs from "node:fs";
interface Entry { identifier: string; description: string; position: number; isFinished: boolean }
export function save(entries: Entry[]) { fs.appendFileSync("data/state.json", JSON.stringify(entries)); }
export function load() {
  ${body}
}`;

describe("a fix loses nothing and adds no bulk", () => {
  const programs = compiler(import.meta.dirname);
  function fix(sample, rule = "require-structured-result") {
    const { text } = fixed(sample, { rule, preset: rule === "require-structured-result" ? "strict" : undefined });
    programs.add(text);
    return text;
  }

  it("numbers no result that has a block to itself", () => {
    const save = `await fetch("/notes", { method: "PUT", body: text });`;
    const sample = update(`if (id) {\n${save}\n} else {\n${save}\n}`, "{ text }", says("JSON.stringify({ id })"));
    assert.equal(fix(sample, "no-swallowed-failure").match(/const response =/g).length, 2);
  });

  it("keeps the other fields of a text block", () => {
    const answer = `{ content: [{ type: "text", text: "Saved", annotations: { priority: 1 } }] }`;
    assertHolds(fix(update("", "{ text }", answer)), "annotations: { priority: 1 }");
  });

  it("keeps the other fields that a helper puts in the answer", () => {
    const helper = `const say = (text: string) => ({ content: [{ type: "text" as const, text }], _meta: { v: 1 } });`;
    assertHolds(fix(update(helper, "{ text }", `say("Saved")`)), "return say(JSON.stringify(httpResult(res,");
  });

  it("gives a client no data to show in place of several sentences", () => {
    const answer = `{ content: [\n    { type: "text", text: "Saved" },\n    { type: "text", text: "Shown only once" },\n  ] }`;
    const text = fix(update("", "{ text }", answer));
    assertHolds(text, `text: "Shown only once" },`, "text: JSON.stringify(httpResult(res,");
    assert.doesNotMatch(text, /structuredContent/);
  });

  for (const [kind, value] of Object.entries({
    "a batch of edits": "[{ insert: { text } }]",
    "a record that holds a body": "{ raw: text }",
  })) {
    it(`leaves ${kind} out of the delta`, () => {
      const text = fix(update(`const change = ${value};`, "{ change, pinned: true }", says("`Saved ${id}`")));
      assertHolds(text, "delta: { pinned: { to: true } }");
    });
  }

  it("does not repeat a text of which the sentence gives only the length", () => {
    const sample = update("", "{ body: text }", says("`Saved ${text.length} characters in ${id}`"));
    assertNoFix("require-structured-result", sample, "strict");
  });

  it("does not call an action with a warning a failure", () => {
    const sample = `import { tool } from "ai"; import { edit } from "./edit.js";
      export const editFile = tool({ execute: async ({ path }) => {
        const result = await edit(path);
        const said = \`Audited: \${path}\`;
        return result.error ? \`\${said} Warning: \${result.error}\` : said;
      } });`;
    assert.deepEqual(findings("no-swallowed-failure", sample), []);
  });

  it("adds no check whose refusal a loop would pass over in silence", () => {
    const body = `const all: Entry[] = [];
  for (const line of fs.readFileSync("data/state.json", "utf8").split("\\n")) {
    try { all.push(JSON.parse(line) as Entry); } catch {}
  }
  return all;`;
    assertNoFix("require-validated-handoff", loader(body));
  });

  it("gives each test of a list's records a line", () => {
    const body = `return JSON.parse(fs.readFileSync("data/state.json", "utf8")) as Entry[];`;
    assert.match(fix(loader(body), "require-validated-handoff"), /&&\n {6}typeof item\.position === "number" &&\n/);
  });

  it("quotes an import like its neighbours", () => {
    const sample = update("", "{ text }", says(`"Saved"`)).replace('"zod"', "'zod'");
    assertHolds(fix(sample), "from 'surefoot-runtime'");
  });

  it("compiles", () => programs.assertAllCompile());
});
