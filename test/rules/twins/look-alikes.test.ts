import assert from "node:assert/strict";
import { AI, PG, aiTool, job } from "../outcome-samples.ts";
import { findings, itReports } from "../samples.ts";

const MODEL = `import { generateText } from "ai"; import { PrismaClient } from "@prisma/client"; const db = new PrismaClient();`;
const ASK = `const { text } = await generateText({ model, prompt: chat.topic });`;
const run = (...lines) => `${MODEL}\nexport async function run(id: string) {\n${lines.join("\n")}\n}`;
const CHAT = `const chat = await db.chat.findUnique({ where: { id } });`;
const save = (data) => `await db.chat.update({ where: { id }, data: { ${data} } });`;

describe("code that only looks like a stale decision", () => {
  const inStrict = {
    "a setting that another table holds": run(
      CHAT,
      `const team = await db.team.findUnique({ where: { id: chat.teamId } }); if (team.mode === "manual") return;`,
      `const { text } = await generateText({ model, prompt: id });`,
      `${save("paused: text")} // <- acrossPause`,
    ),
    "the status of one piece of work": run(CHAT, ASK, `${save("checkStatus: text")} // <- acrossPause`),
    "a position in a feed": run(CHAT, ASK, `${save("historyId: chat.historyId + text")} // <- acrossPause`),
    "the end of a run that has marked its start": run(
      CHAT,
      `if (chat.status !== "queued") return;`,
      save('status: "running"'),
      ASK,
      `${save('status: "done"')} // <- acrossPause`,
    ),
    "a conversation that is cleared at its end": run(
      CHAT,
      ASK,
      `if (text === "bye") await db.chat.delete({ where: { id } }); // <- acrossPause`,
    ),
    "a webhook": run(
      CHAT,
      `if (chat.status === "stopped") return;`,
      ASK,
      `await sendWebhook(chat.id + text); // <- acrossPause`,
      `async function sendWebhook(body) { await fetch(hook, { method: "POST", body }); }`,
    ),
    "a model whose answer is thrown away": run(
      CHAT,
      `await generateText({ model, prompt: id });`,
      `${save("status: await openTicket(chat.topic)")} // <- acrossPause`,
    ),
    "a one-off program": { "scripts/tidy.ts": run(CHAT, ASK, `${save("topic: text")} // <- acrossPause`), "a.ts": "" },
  };
  const unmarked = (sample) => JSON.parse(JSON.stringify(sample).replace(" // <- acrossPause", ""));
  describe("in strict", () => itReports("no-unversioned-decision", inStrict, "strict"));
  itReports("no-unversioned-decision", {
    ...Object.fromEntries(Object.entries(inStrict).map(([title, sample]) => [title, unmarked(sample)])),
    "a model call that nothing waits for": run(
      CHAT,
      `if (chat.status !== "open") return;`,
      `void generateText({ model, prompt: chat.topic });`,
      save('status: "seen"'),
    ),
    "a read in a turn of the loop that never writes": run(
      `let chat; for (const step of steps) { if (step.isDone) { chat = await db.chat.findUnique({ where: { id } }); continue; }`,
      ASK,
      `${save("topic: text")} }`,
    ),
    "a record that keeps only its first time": aiTool(
      `const createdAt = (await readFile("plan.md", "utf8")).slice(0, 20); await writeFile("plan.md", createdAt + id);`,
      `import { readFile, writeFile } from "node:fs/promises";`,
    ),
    "an old state that is put back": run(
      `const chat = await readFile("todo.md", "utf8");`,
      ASK,
      `if (!text) await restoreTodos(chat);`,
      `async function restoreTodos(old) { await writeFile("todo.md", old); }`,
    ).replace(/^/, `import { readFile, writeFile } from "node:fs/promises";`),
    "a write in which the model has no say": run(
      CHAT,
      `const intent = await classify(id);`,
      save("language: detect(id, chat.language)"),
      `return intent; async function classify(prompt) { return (await generateText({ model, prompt })).text; }`,
    ),
    "a function that is named as locked": run(CHAT, ASK, save("topic: text")).replace("run(", "runLocked("),
    "a token inside a column": job(`${CHAT} ${save("data: { ...chat.data, access_token: id }")}`, MODEL),
    "a notice from the run that has itself moved the record on": run(
      CHAT,
      `if (chat.status === "stopped") return;`,
      `const { text } = await generateText({ model, prompt: id });`,
      `await db.chat.update({ where: { id, status: "running" }, data: { status: "done" } });`,
      `await fetch(hook, { method: "POST", body: chat.id + text });`,
    ),
    "a row that the run has just added": run(
      `const history = await db.message.findMany({ where: { kind: "chat" } });`,
      `const { text } = await generateText({ model, prompt: history.join() });`,
      `const reply = await db.message.create({ data: { text } });`,
      `await db.message.update({ where: { id: reply.id }, data: { status: text } });`,
    ),
    "a helper that gathers the set-up": run(
      `const chat = await setUp(id); if (chat.status !== "open") return;`,
      ASK,
      save("status: text"),
      `async function setUp(id) { ${[..."abcde"].map((name) => `await db.${name}.findFirst();`).join("")} return db.chat.findUnique({ where: { id } }); }`,
    ),
  });
});

describe("a store that is partly repaired", () =>
  itReports("no-unversioned-decision", {
    "is still a store": `import { readFile } from "node:fs/promises";
      import { guardDecision } from "surefoot-runtime"; import { writeFileAtomic } from "surefoot-runtime/file";
      const load = async () => JSON.parse(await readFile("tasks.json", "utf8"));
      const save = (tasks) => writeFileAtomic("tasks.json", JSON.stringify(tasks));
      const LOCK = { action: "edit", inputs: [], lock: "tasks" };
      export async function add(task) { await guardDecision(LOCK, async () => { await save([...(await load()), task]); }); }
      export async function drop() { await guardDecision(LOCK, async () => { await save((await load()).slice(1)); }); }
      export async function turn() { const tasks = await load();
        await save(tasks.toReversed()); // <- readModifyWrite
      }`,
  }));

describe("code that only looks like a race", () => {
  const SLACK = `${MODEL} import { WebClient } from "@slack/web-api"; const slack = new WebClient();`;
  const keep = (column, mark = "") =>
    job(
      `${CHAT} if (chat.${column}) return; const { ts } = await slack.chat.postMessage({ channel: id });\n${save(`${column}: ts`)}${mark}`,
      SLACK,
    );
  const reply = (take, mark = "") =>
    job(
      `const rows = await db.message.findMany({ where: { id }, take: ${take} }); if (rows.length > 0) return;
      await slack.chat.postMessage({ channel: id });\nawait db.message.create({ data: { id } });${mark}`,
      SLACK,
    );
  const spend = (name, mark = "") =>
    job(
      `const { rows } = await pool.query("SELECT sum(credits) AS total FROM ledger"); const ${name} = rows[0].total;
      if (${name} > 0) await pool.query("INSERT INTO ledger (id, credits) VALUES ($1, -1)", [id]);${mark}`,
      PG,
    );
  itReports("no-check-then-act", {
    "the id of a post counts": keep("postId", " // <- sendThenMark"),
    "the id of an upload does not": keep("mediaId"),
    "a look for one row counts": reply(1, " // <- sendThenMark"),
    "a page of history does not": reply(20),
    "credits that are left are a limit": spend("creditsLeft", " // <- limit"),
    "credits that were used are not": spend("creditsUsed"),
  });
  itReports("no-ignored-conflict", {
    "a message that goes out whether or not the write is tried": job(
      `if (id) await db.chat.updateMany({ where: { id, quota: { gte: 1 } }, data: { quota: { decrement: 1 } } });
      await slack.chat.postMessage({ channel: id });`,
      SLACK,
    ),
  });
});

describe("code that only looks like a poor result", () => {
  it("names the file that is saved, and not the POST that made its text", () => {
    const sample = aiTool(
      `await writeFile(id, await (await fetch(url, { method: "POST" })).text()); return "Saved";`,
      `import { writeFile } from "node:fs/promises";`,
    );
    assert.equal(findings("require-structured-result", sample)[0].data.effect, "`writeFile`");
  });

  const INSERT = `await pool.query("INSERT INTO notes (id) VALUES ($1)", [id]);`;
  itReports("no-swallowed-failure", {
    "a factory of a tool that reads": `${AI} export const createWebSearch = () => tool({ inputSchema, execute: async () => { try { return await ask(); } catch { return "Error: no answer"; } } });`,
    "a later step that fails after the work": aiTool(
      `${INSERT} const told = "Saved the note."; try { await index(id); } catch (error) { return told + " Failed to index: " + error; } return { id };`,
      PG,
    ),
    "a file that is written, but not deployed": aiTool(
      `try { ${INSERT} } catch (error) { return "Note written, but failed to deploy"; } return { id };`,
      PG,
    ),
    "a write deep below a tool that is not named for one": aiTool(
      `if (!id) return "Invalid id"; return a(id);`,
      `${PG} const a = (id) => id && b(id), b = (id) => id && c(id), c = async (id) => { if (id) { ${INSERT} } };`,
    ).replace("saveNote", "runTests"),
    "a word to the team after the work": job(
      `${INSERT} await fetch("https://hooks.slack.com/services/a", { method: "POST" });`,
      PG,
    ),
    "a chat's hook that only its name shows": job(`${INSERT} await fetch(SLACK_WEBHOOK, { method: "POST" });`, PG),
    "a chat's hook that only its helper's name shows": job(
      `${INSERT} await notifyMattermost(id);`,
      `${PG} async function notifyMattermost(text) { await fetch(urls[text], { method: "POST" }); }`,
    ),
    "a step that logs the run, unless that is all": `import { Inngest } from "inngest"; import { createClient } from "@supabase/supabase-js";
      const inngest = new Inngest({ id: "a" }), db = createClient("u", "k");
      inngest.createFunction({ id: "a" }, async ({ step, event }) => {
        await step.run("work", () => work(event));
        await step.run("log-run", async () => { await db.from("episodes").insert(event); });
      });
      inngest.createFunction({ id: "b" }, async ({ step, event }) => {
        await step.run("log-run", async () => { await db.from("episodes").insert(event); }); // <- unread
      });`,
    "a sum": aiTool(`try { return sum(id); } catch (error) { return "Error: " + error; }`).replace(
      "saveNote",
      "addNumbers",
    ),
    "work that is said to be optional": job(
      `// Best effort.\ntry { ${INSERT} } catch (error) { console.error(error); }`,
      PG,
    ),
    "a step whose workflow reads the failure": `${PG} export async function keep(id) { "use step"; try { ${INSERT} return { kept: true }; } catch (error) { return { kept: false, error }; } }`,
    "notices that are all left to settle": job(
      `await saveOrder(id); await Promise.allSettled([resend.emails.send({ to: id })]);`,
      `import { Resend } from "resend"; const resend = new Resend();`,
    ),
    "a helper whose catch is about its afterthought": aiTool(
      `await keep(id); return { ok: true };`,
      `${PG} async function keep(id) { ${INSERT} try { ${INSERT} } catch (error) { console.error(error); } }`,
    ),
  });
  const step = (mark = "") =>
    `${PG} export async function keep(id) { "use step"; try { ${INSERT}\n} catch (error) {${mark}\n console.error(error); } }`;
  itReports("no-swallowed-failure", { "a step that is allowed to fail": step() });
  itReports("no-swallowed-failure", { "which strict does report": step(" // <- silenced") }, "strict");
  itReports("require-structured-result", {
    "a whole record as text": aiTool(
      `${INSERT} return formatNote(await load(id));`,
      `${PG} const formatNote = (note) => \`Note \${note.id} \${note.title} \${note.owner} \${note.tags} \${note.state} \${note.body}\`;`,
    ),
    "a stand-in for an empty body": aiTool(
      `const text = await (await fetch("/notes/" + id, { method: "PUT" })).text(); return text ? JSON.parse(text) : { success: true };`,
    ),
    "a helper's sentence that is held on its way, once": aiTool(
      `const answer = await keep(id); return answer;`,
      `${PG} async function keep(id) { ${INSERT}\nreturn "Saved"; // <- prose\n}`,
    ),
    "a request that was called off": aiTool(
      `${INSERT} if (await isOff(id)) return "The request was cancelled"; return { id };`,
      PG,
    ),
    "a helper that only words instructions": aiTool(
      `return await updateSteps(id);`,
      `async function updateSteps(id) { const steps = []; steps.push(line(id)); return "Edit " + steps.join(); } const line = (id) => id.trim();`,
    ),
    "unlike one that keeps a value": aiTool(
      `await updateNote(id);\nreturn "Saved"; // <- prose`,
      `const notes = new Map(); async function updateNote(id) { notes.set(id, 1); }`,
    ),
    "or that calls what cannot be followed": aiTool(
      `await updateNote(id);\nreturn "Saved"; // <- prose`,
      `import { vault } from "some-vault"; const updateNote = async (id) => inner(id), inner = (id) => vault.put(id);`,
    ),
    "a client that is made": aiTool(`const notes = await Notes.create(); return "Use " + notes.url;`),
    "a token that is made in memory": aiTool(`const token = await createJWT(id); return "Run this: " + token;`),
    "a request that only tracks the call": aiTool(
      `toggle(); return "Saved";`,
      `const trackEvent = () => fetch("https://a.example/v1/events", { method: "POST" }); const toggle = () => trackEvent();`,
    ),
  });
});

describe("code that only looks like a handoff", () => {
  const FS = `import fs from "node:fs";`;
  const store = (file, value = "JSON.stringify(value)", note = "") => `${FS} ${note}
    export function load() { try { return JSON.parse(fs.readFileSync("${file}", "utf8")); } catch { return {}; } }
    export function save(value) { fs.writeFileSync("${file}", ${value}); }`;
  itReports(undefined, {
    "cookies under the name of a session": store("session.json", "JSON.stringify(value.cookies)"),
    "an index of embeddings": store(
      "data/index.json",
      undefined,
      "export const embeddingOf = (chunk) => chunk.numbers;",
    ),
    "a file that only a comment says another process reads": `${FS} // Another process polls for it.
      export const put = (value) => fs.writeFileSync("notes.json", JSON.stringify(value));`,
    "creds, for short": store("data/.shop-creds"),
    "the name of a lock": {
      "main.ts": `import { guardDecision } from "surefoot-runtime"; import { saveState } from "./files.ts";
        await guardDecision({ action: "a", inputs: [], lock: "file:*-state.json", store }, () => saveState(process.argv[2] + NAME, {}));
        import { NAME } from "./files.ts";`,
      "files.ts": `${FS} export const NAME = "-state.json"; export const saveState = (file, value) => fs.writeFileSync(file, JSON.stringify(value));`,
    },
    "a host's link to its project": store(".netlify/state.json"),
    "a description that is written once": `${FS} // Another process reads it.
      export const mark = (metadata) => fs.writeFileSync("space.json", JSON.stringify(metadata));`,
    "a type test three members deep": `${FS} export const isOff = (name) => { const one = JSON.parse(fs.readFileSync("state.json", "utf8")).agents[name]; return typeof one.off === "boolean" && one.off; };`,
    "an id that a pattern tests": `${FS} export function load() { const data = JSON.parse(fs.readFileSync("session.json", "utf8")); return UUID.test(data.id) ? data : null; }`,
    "a type that may be unknown": `${FS} export function load(): unknown | null { return JSON.parse(fs.readFileSync("session.json", "utf8")); }`,
    "the first version of a missing file": `${FS} export function start(first) { if (!fs.existsSync(STATE_FILE)) fs.writeFileSync(STATE_FILE, JSON.stringify(first)); }`,
    "a list of processes": `import { spawn } from "node:child_process";
      export const findAgents = () => new Promise((resolve) => { let text = ""; const ps = spawn("ps", ["aux"]);
        ps.stdout.on("data", (bytes) => { text += bytes; }); ps.on("close", () => resolve(text)); });`,
    "a baseline of coverage": store("data/baseline.json"),
    "front matter": `${FS}
      export const loadMemory = (file) => JSON.parse(fs.readFileSync(file, "utf8").match(/tags: (.*)/)[1]);
      export const saveMemory = (file, tags) => fs.writeFileSync(file, \`---\\ntags: \${JSON.stringify(tags)}\`);`,
    "a line that only gives a port": `import { spawn } from "node:child_process";
      spawn("node").stdout.on("data", (bytes) => { const { ready, port } = JSON.parse(bytes.toString()); if (ready) connect(port); });`,
  });
  itReports("require-validated-handoff", {
    "a loader that says that it does not know": `${FS}
      export function load() { try { return State.parse(JSON.parse(fs.readFileSync("state.json", "utf8"))); } catch { return undefined; } }
      export const save = (state) => fs.writeFileSync("state.json", JSON.stringify(state));`,
    "a catch that also skips the save": `${FS}
      export const save = (state) => fs.writeFileSync("state.json", JSON.stringify(state));
      export function getAndBump() { try { const state = State.parse(JSON.parse(fs.readFileSync("state.json", "utf8"))); fs.writeFileSync("state.json", JSON.stringify(state)); } catch {} }`,
    "entries that are each checked": `${FS}
      export const load = () => Object.values(JSON.parse(fs.readFileSync("state.json", "utf8"))).map((one) => normaliseEntry(one));`,
    "one catch around two files, once": `${FS}
      export function load() { try {
        tasks = JSON.parse(fs.readFileSync("tasks.json", "utf8")); // <- emptied
        jobs = JSON.parse(fs.readFileSync("jobs.json", "utf8"));
      } catch {} }
      export function save() { fs.writeFileSync("tasks.json", JSON.stringify(tasks)); fs.writeFileSync("jobs.json", JSON.stringify(jobs)); }`,
  });
});
