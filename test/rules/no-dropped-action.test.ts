import assert from "node:assert/strict";
import { fixer } from "./compile.ts";
import { PG, PUT, aiTool, job } from "./outcome-samples.ts";
import { assertNoFix, itReports } from "./samples.ts";

const RULE = "no-dropped-action";
const DROP = `pool.query("DELETE FROM notes WHERE id = $1", [id])`;
const HELPER = `${PG} async function drop(id: string) { await ${DROP}; }`;

describe(RULE, () => {
  const SAVE = `${PG} async function saveNote(id) { await pool.query("INSERT INTO notes (id) VALUES ($1)", [id]); }`;
  const REPLY = `import { generateText } from "ai"; import twilio from "twilio"; const sms = twilio();
    async function answer(to) { const { text } = await generateText({ prompt: to }); await sms.messages.create({ to, body: text }); }`;
  itReports(RULE, {
    "a helper's write that any async function forgets": `${SAVE}
      export async function close(id) { await think(); saveNote(id); } // <- floating`,
    "not one that says so": `${SAVE} export async function close(id) { await think(); void saveNote(id); }`,
    "not in a page, which lives on": { "page.tsx": `${SAVE} export async function onClick(id) { saveNote(id); }` },
    "a model's reply that outlives a serverless route": `${REPLY}
      export async function POST(request) { const { to } = await request.json();
        answer(to).catch(console.error); // <- floating
        return new Response(); }`,
    "not where the platform is told to wait": `${REPLY}
      export async function POST(request) { waitUntil(answer(request.to).catch(console.error)); return new Response(); }`,
    "not in a server that keeps running": `${REPLY}
      app.post("/sms", async (request, response) => { answer(request.to).catch(console.error); response.end(); });`,
  });

  itReports(RULE, {
    "a write as a bare statement": job(`${DROP}; // <- floating`, PG),
    "a helper that writes": aiTool(`drop(id); // <- floating\n return { id };`, HELPER),
    "a write that a helper lets go": job(
      "await drop(id);",
      `${PG} async function drop(id) {\n ${DROP}; // <- floating\n}`,
    ),
    "a promise in a variable that nobody uses": job(`const done = drop(id); // <- floating`, HELPER),
    "void, on all of a tool's work": aiTool(`void drop(id); // <- floating\n return { id };`, HELPER),
    "a logged rejection, on all of a job's work": job(`drop(id).catch(console.error); // <- floating`, HELPER),
    "an awaited write whose rejection is thrown away": job(`await drop(id).catch(() => {}); // <- muted`, HELPER),
    "an async function that is called on the spot": job(`(async () => { await drop(id); })(); // <- floating`, HELPER),
    "a step that nobody awaits": `import { Inngest } from "inngest"; ${HELPER}
      new Inngest({ id: "a" }).createFunction({ id: "b" }, async ({ step, id }) => {
        step.run("drop", () => drop(id)); // <- floating
      });`,
    "forEach with an async callback": job(`ids.forEach(async (id) => { await drop(id); }); // <- each`, HELPER),
    "forEach that is awaited in vain": job(`await ids.forEach((id) => drop(id)); // <- each`, HELPER),
    "map whose promises are not kept": job(`ids.map(async (id) => drop(id)); // <- each`, HELPER),
    "map that is awaited with no Promise.all": job(`await ids.map(async (id) => drop(id)); // <- each`, HELPER),
    "forEach in any async function": `${HELPER} export async function dropAll(ids) {\n ids.forEach(async (id) => { await drop(id); }); // <- each\n}`,
    "results that are settled and not read": job(
      `await Promise.allSettled(ids.map((id) => drop(id))); // <- settled`,
      HELPER,
    ),
    "a worker's scheduled run": `${HELPER} export default { async scheduled({ id }) {\n drop(id); // <- floating\n} };`,
    "a route handler": `${HELPER} export async function POST(id) {\n drop(id); // <- floating\n}`,
  });

  itReports(RULE, {
    "work that settles the promise around it": aiTool(
      `return new Promise((resolve) => { (async () => { await drop(id); resolve({ id }); })(); });`,
      HELPER,
    ),
    "not promises that are gathered": job(`await Promise.all(ids.map((id) => drop(id)));`, HELPER),
    "not a promise that is kept": job(`const done = drop(id); await other(); await done;`, HELPER),
    "not a promise that the platform is given": job(`ctx.waitUntil(drop(id));`, HELPER),
    "not a notice left to chance on purpose": job(
      `await saveOrder(id); void drop(id); drop(id).catch(console.error);`,
      HELPER,
    ),
    "not work that is said to start": aiTool(`void drop(id); return { status: "started" };`, HELPER),
    "not a synchronous driver": job(
      `db.prepare("DELETE FROM notes WHERE id = ?").run(id); writeFileSync("a", id);`,
      `import { writeFileSync } from "fs";`,
    ),
    "not a call with a callback": job(
      `pool.query("DELETE FROM notes WHERE id = $1", [id], done); fs.writeFile("a", id, () => {});`,
      `${PG} import fs from "fs";`,
    ),
    "not a command in a pipeline": job(
      `const all = redis.multi(); all.set("a", id); await all.exec();`,
      `import { createClient } from "redis"; const redis = createClient();`,
    ),
    "not a notice to listeners": job(
      `redis.publish("news", id);`,
      `import { createClient } from "redis"; const redis = createClient();`,
    ),
    "not a log line": job(`log(id);`, `const log = (id) => ${PUT};`),
    "not outside a handler": `${HELPER} export function onClick(id) { drop(id); }`,
  });

  describe("a notice beside the work", () => {
    const POST = `await fetch(SLACK_WEBHOOK, { method: "POST", body: text });`;
    const CAREFUL = `${HELPER} async function notify(text) { try { ${POST} } catch (error) { console.warn(error); } }`;
    itReports(RULE, {
      "may be let go if its helper catches": job(`await drop(id); notify(id);`, CAREFUL),
      "but not otherwise": job(
        `await drop(id); notify(id); // <- floating`,
        `${HELPER} async function notify(text) { ${POST} }`,
      ),
      "nor when it is all the work": job(`notify(id); // <- floating`, CAREFUL),
    });
  });

  describe("its fix", () => {
    const { fix, programs } = fixer(import.meta.dirname, RULE);
    const each = (type, loop) => `${HELPER}\nexport async function GET(ids: ${type}) {\n  ${loop}\n}`;

    it("waits, which is unsafe as the work may take long", () => {
      assert.match(fix(job(`${DROP};`, PG), "await pool.query(").applied[0].unsafe, /time out/);
      assert.ok(fix(job(`void drop(id);`, HELPER), "await drop(id);").applied[0].unsafe);
      fix(
        aiTool(`drop(id);\n return { id };`, HELPER).replace("execute: async", "execute:"),
        "execute: async ({ id }) => { await drop(id);",
      );
    });

    it("also checks a result that would not throw", () => {
      fix(job(`${PUT};`), "const response = await fetch(", "if (!response.ok) throw");
    });

    it("lets the error through", () => {
      fix(job(`await Promise.allSettled([id].map((one) => drop(one)));`, HELPER), "await Promise.all([id]");
      fix(job(`await drop(id).catch(() => {});`, HELPER), "await drop(id);");
      fix(
        job(`drop(id).catch((error) => {\n console.error(error);\n });`, HELPER),
        "await drop(id).catch(",
        "throw error;",
      );
    });

    it("turns forEach into a loop that means the same", () => {
      fix(
        each("string[]", "ids.forEach(async (id: string) => { if (!id) return; /* go */ await drop(id); });"),
        "for (const id of ids) { if (!id) continue; /* go */ await drop(id); }",
      );
      fix(
        each("Map<number, string>", "ids.forEach(async (id) => drop(id));"),
        "for (const id of ids.values()) await drop(id);",
      );
      fix(
        each("string[]", "ids.forEach(async (id, at) => { return drop(id + at); });"),
        "for (const [at, id] of ids.entries()) { await drop(id + at); }",
      );
      fix(
        each("string[] | undefined", "ids?.forEach(async (id) => await drop(id));"),
        "of ids?.values() ?? []) await drop(id);",
      );
      fix(each("string[]", "ids.map(async (id) => drop(id));"), "await Promise.all(ids.map(async (id) => drop(id)));");
      fix(
        each("string[]", "await ids.map(async (id) => drop(id));"),
        "await Promise.all(ids.map(async (id) => drop(id)));",
      );
    });

    it("offers nothing where callers or an inner loop would have to change", () => {
      assertNoFix(RULE, job("send(id);", `${PG} function send(id) { ${DROP}; }`));
      assertNoFix(
        RULE,
        each("string[]", "ids.forEach(async (id) => { for (const c of id) if (c) return; await drop(id); });"),
      );
    });

    it("leaves code that compiles under strict", () => programs.assertAllCompile());
  });

  describe("other ways to let a promise go", () =>
    itReports(RULE, {
      "a list that nobody waits for": job(`const all = [];\nall.push(${DROP}); // <- shelved\nreturn all.length;`, PG),
      "but not one that is awaited": job(`const all = [];\nall.push(${DROP});\nawait Promise.all(all);`, PG),
      "a callback given by name": job(`[id].forEach(drop); // <- each`, HELPER),
      "one side of a condition": job(`id && ${DROP}; // <- floating`, PG),
      "the end of a stream": `import { streamText } from "ai"; ${HELPER}
export const chat = (id) => streamText({ onFinish() {\n drop(id); // <- floating\n} });`,
      "an agent's turn": `import { generateText } from "ai"; ${HELPER}
export async function turn(id) { await generateText({});\n drop(id); // <- floating\n}`,
      "but not on purpose": `import { generateText } from "ai"; ${HELPER}
export async function turn(id) { await generateText({}); void drop(id); }`,
      "but not a count of uses": job(
        "sendAnalyticsEvent(id);",
        `async function sendAnalyticsEvent(id) { await ${PUT}; }`,
      ),
      "a worker's fetch": `${HELPER} export default { async fetch({ url }, env) {\n drop(url); // <- floating\n} };`,
    }));
});
