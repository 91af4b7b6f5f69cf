import assert from "node:assert/strict";
import { assertHolds, findings, fixed } from "./samples.ts";

const RULE = "no-unversioned-decision";
const retitle = (head, read, write, prompt = "`Name this: ${doc.body}`") => `
  import { generateText } from "ai"; ${head}
  export async function retitle(id) {
    ${read};
    if (doc.title !== null) return;
    const { text } = await generateText({ prompt: ${prompt} });
    await ${write};
  }`;
const inSql = (columns, prompt) =>
  fixed(
    retitle(
      `import { Pool } from "pg"; const pool = new Pool();`,
      `const { rows: [doc] } = await pool.query("SELECT ${columns} FROM docs WHERE id = $1", [id])`,
      `pool.query("UPDATE docs SET title = $2 WHERE id = $1", [id, text])`,
      prompt,
    ),
    { rule: RULE },
  ).text;

describe("the traps of a precondition", () => {
  it("adds the condition, the raise of the version and the check together", () => {
    const text = inSql("body, title, version");
    assertHolds(text, "version = version + 1 WHERE id = $1 AND version = $3", "if (updated.rowCount === 0) throw");
    assert.deepEqual(findings("no-ignored-conflict", text), []);
  });

  it("names no version that the read does not select", () => {
    assert.doesNotMatch(inSql("body, title"), /version/);
  });

  it("never tests a value that may be null with =", () => {
    assertHolds(
      inSql("words, title", `doc.words > 9 ? "Long" : "Short"`),
      "words IS NOT DISTINCT FROM $3 AND title IS NULL",
    );
  });

  it("never compares a timestamp, which loses its microseconds in a Date", () => {
    const text = inSql("title, updated_at", "`As of ${doc.updated_at}`");
    assertHolds(text, `WHERE id = $1", [id, text]`, "guardDecision(");
  });

  it("never compares a column that only stands in a sentence, which may hold a time or JSON", () => {
    assertHolds(inSql("title, seen", "`As of ${doc.seen}`"), `WHERE id = $1", [id, text]`, "guardDecision(");
  });

  it("prefers an integer version to a timestamp", () => {
    assertHolds(inSql("title, updated_at, version", "`As of ${doc.updated_at}`"), `WHERE id = $1 AND version = $3"`);
  });

  it("wraps the whole chain of a lazy query in a function, and awaits it once", () => {
    const read = `supabase.from("docs").select().eq("id", id).single()`;
    const write = `supabase.from("docs").update({ title: text }).eq("id", id).throwOnError()`;
    const { text } = fixed(retitle("", `const { data: doc } = await ${read}`, write), { rule: RULE });
    assertHolds(text, `"doc", () => ${read},`, `}, () => ${write});`);
    assert.equal(text.match(/supabase\.from/g).length, 2);
  });

  it("does not observe a query that was built earlier, which Mongoose refuses to run twice", () => {
    const sample = retitle(
      `import mongoose from "mongoose"; const Doc = mongoose.model("Doc", s);`,
      `const query = Doc.findById(id); const doc = await query`,
      `Doc.findByIdAndUpdate(id, { title: text })`,
    );
    const [finding] = findings(RULE, sample);
    assert.deepEqual(finding.repair().fixes, []);
  });
});
