import assert from "node:assert/strict";
import { itReports, itReportsInStrictOnly } from "./samples.ts";
import { repairedWhole } from "./whole.ts";

const RULE = "no-check-then-act";
const lines = (...all) => all.join("\n");
const SEND = `await slack.chat.postMessage({ channel: id, text: "Hello" });`;
const inTool = (...body) =>
  lines(
    `import { generateText, tool } from "ai"; const totals = new Map();`,
    "export const make = (store) => tool({ execute: async ({ id }) => {",
    ...body,
    "} });",
  );

describe(`${RULE}, in memory`, () => {
  const run = (head, ...body) => lines(head, "export async function run(id) {", ...body, "}");
  const method = (field, ...body) => lines(`export class Poller { ${field}`, "async run(id) {", ...body, "} }");
  const work = (release) => `try { await work(id); } finally { ${release}; }`;
  itReports(RULE, {
    "a busy field": method(
      "busy = false;",
      "if (this.busy) return;",
      "await ready();",
      "this.busy = true; // <- busy",
      work("this.busy = false"),
    ),
    "a private field": method(
      "#busy = false;",
      "if (this.#busy) return;",
      "await ready();",
      "this.#busy = true; // <- busy",
      work("this.#busy = false"),
    ),
    "a set of what is under way": run(
      "const active = new Set();",
      "if (!active.has(id)) {",
      "await ready();",
      "active.add(id); // <- busy",
      "await work(id); active.delete(id); }",
    ),
    "a table of what is under way": run(
      "const active = {};",
      "if (active[id]) throw new Error();",
      "await ready();",
      "active[id] = true; // <- busy",
      work("delete active[id]"),
    ),
    "a map of running work": run(
      "const runs = new Map();",
      "const running = runs.get(id); if (running) return running;",
      "const plan = await ready();",
      "const promise = work(plan).finally(() => runs.delete(id));",
      "runs.set(id, promise); // <- busy",
      "return promise;",
    ),
    "a named state": run(
      `let phase = "idle";`,
      `if (phase !== "idle") return;`,
      "await ready();",
      `phase = "running"; // <- busy`,
      work(`phase = "idle"`),
    ),
    "a flag on a session": run(
      "",
      "const session = sessions.get(id); if (session.busy) return;",
      "await ready();",
      "session.busy = true; // <- busy",
      work("session.busy = false"),
    ),
    "helpers that test and set": run(
      "let busy = false; const isBusy = () => busy; function take() { busy = true; } function free() { busy = false; }",
      "if (isBusy()) return;",
      "await ready();",
      "take(); // <- busy",
      work("free()"),
    ),
    "not a flag that is set first": run("let busy = false;", "if (busy) return; busy = true;", work("busy = false")),
    "not a flag that is tested again": run(
      "let busy = false;",
      "if (busy) return; await ready(); if (busy) return; busy = true;",
      work("busy = false"),
    ),
    "not a flag that is waited for": run(
      "let busy = false;",
      "while (busy) await sleep(5); busy = true;",
      work("busy = false"),
    ),
    "not behind another flag": run(
      "let busy = false, starting = false;",
      "if (busy || starting) return; starting = true; await ready(); busy = true; starting = false;",
      work("busy = false"),
    ),
    "not under a lock": run(
      "let busy = false;",
      "await mutex.runExclusive(async () => { if (busy) return; await ready(); busy = true;",
      work("busy = false"),
      "});",
    ),
    "not a start that is only undone on failure": run(
      "let started = false;",
      "if (started) return; await ready(); started = true;",
      "try { await work(id); } catch { started = false; }",
    ),
    "not a local flag": run(
      "",
      "let busy = false; if (busy) return; await ready(); busy = true;",
      work("busy = false"),
    ),
  });

  const poll = (...body) =>
    lines("const seen = new Set();", "async function poll(id) {", "if (seen.has(id)) return;", ...body, "}");
  itReports(RULE, {
    "a note after a send, on a timer":
      poll(SEND, "seen.add(id); // <- inMemory") + "\nsetInterval(() => poll(next()), 500);",
    "a late note before a send, on an event":
      poll("await ready();", "seen.add(id); // <- inMemory", SEND) + `\nbot.on("message", poll);`,
    "not a note that is made at once": poll("seen.add(id);", SEND) + `\nbot.on("message", poll);`,
  });
  itReportsInStrictOnly(RULE, { "a note with no sign of a second run": poll(SEND, "seen.add(id); // <- inMemory") });

  const SESSION = "class Session { turns = 0; next() { this.turns++; } } const sessions = new Map(); let only;";
  itReports(RULE, {
    "a missing entry that has state of its own": run(
      SESSION,
      "if (sessions.has(id)) return sessions.get(id);",
      "const session = new Session(await ready());",
      "sessions.set(id, session); // <- twin",
    ),
    "not a missing entry that is plain data": run(SESSION, "if (!sessions.has(id)) sessions.set(id, await ready());"),
    "not a promise that is stored at once": run(
      SESSION,
      "if (!sessions.has(id)) sessions.set(id, ready().then((a) => new Session(a)));",
      "return await sessions.get(id);",
    ),
  });
  itReportsInStrictOnly(RULE, {
    "a singleton": run(SESSION, "if (!only) only = new Session(await ready()); // <- twin"),
  });
});

describe(`${RULE}, on any store`, () => {
  const handle = (...body) => lines("export async function handle(store, id) {", ...body, "}");
  const KEY = "const key = `dedupe:${id}`;";
  itReports(RULE, {
    "get and set": handle(
      KEY,
      "if (await store.get(key)) return;",
      `await store.set(key, "1", 60); // <- splitClaim`,
      "await answer(id);",
    ),
    "has and add": handle(
      "const old = await store.hasSeen(id); if (old) return;",
      "await store.markAsSeen(id); // <- splitClaim",
      "return answer(id);",
    ),
    "two functions": handle(
      "if (!(await isProcessed(id))) {",
      "await markProcessed(id); // <- splitClaim",
      "await answer(id); }",
    ),
    "Redis, with no handler in sight": handle(
      KEY,
      "if ((await redis.get(key)) !== null) return;",
      `await redis.setex(key, 60, "1"); // <- splitClaim`,
      "await answer(id);",
    ),
    "a state that says that the work is under way": handle(
      `const job = await store.getJob(id); if (job.status === "running") return;`,
      `await store.updateJob(id, { status: "running" }); // <- splitClaim`,
      "await answer(id);",
    ),
    "a limit": inTool(
      "const used = (await store.get(id)) ?? 0; if (used >= 5) return;",
      "await store.set(id, used + 1); // <- limit",
    ),
    "not a write that can be refused": handle(
      KEY,
      "if (await store.get(key)) return;",
      `await store.set(key, "1", { nx: true });`,
      "await answer(id);",
    ),
    "not a write whose result is tested": handle(
      KEY,
      "if (await store.get(key)) return;",
      `if (!(await store.add(key))) return;`,
      "await answer(id);",
    ),
    "not a cache": handle(
      KEY,
      "const old = await store.get(key); if (old) return old;",
      "const text = await answer(id); await store.set(key, text);",
    ),
    "not a default": handle(KEY, "if (!(await store.get(key))) await store.set(key, 0);", "await answer(id);"),
    "not another key": handle(
      KEY,
      "if (await store.get(key)) return;",
      "await store.set(id, true);",
      "await answer(id);",
    ),
    "not under a lock": handle(
      KEY,
      "await withLock(id, async () => { if (await store.get(key)) return;",
      "await store.set(key, true); await answer(id); });",
    ),
    "not a Durable Object's storage": handle(
      KEY,
      "if (await this.ctx.storage.get(key)) return;",
      "await this.ctx.storage.put(key, true);",
      "await answer(id);",
    ),
  });
  itReportsInStrictOnly(RULE, {
    "a note with no sign of a second run": handle(
      "if (await store.get(id)) return;",
      "await answer(id);",
      "await store.set(id, true); // <- splitClaim",
    ),
  });
});

describe("no-unversioned-decision, on any store", () => {
  const reply = (...body) =>
    lines(
      `import { generateText } from "ai";`,
      "export async function reply(chats, id) {",
      "const chat = await chats.get(id);",
      ...body,
      "}",
    );
  const ASK = "const { text } = await generateText({ messages: chat });";
  itReports("no-unversioned-decision", {
    "a list that is put back": reply(ASK, "await chats.set(id, [...chat, text]); // <- acrossPause"),
    "a record that is changed in place": reply(ASK, "chat.title = text;", "await chats.save(chat); // <- acrossPause"),
    "a model behind an interface": reply(
      "const prompt = render(chat); const text = await llm.complete(prompt);",
      "await chats.put(id, chat.concat(text)); // <- acrossPause",
    ),
    "not the answer alone": reply(ASK, "await chats.set(id, text);"),
    "not an append": reply(ASK, "await chats.addMessage(id, text);"),
    "not with a version": reply(ASK, "await chats.set(id, { ...chat, text }, { expectedVersion: chat.version });"),
    "not after a second look": reply(
      ASK,
      "if ((await chats.get(id)).length !== chat.length) return;",
      "await chats.set(id, [...chat, text]);",
    ),
    "a list that a tool adds to": inTool(
      "const old = await store.get(id);",
      "await store.set(id, [...old, 1]); // <- readModifyWrite",
    ),
    "a sum in a map": inTool(
      "const old = totals.get(id) ?? 0; const cost = await work(id);",
      "totals.set(id, old + cost); // <- readModifyWrite",
    ),
    "a list in a map": inTool(
      "const old = totals.get(id) ?? []; const { text } = await generateText({ messages: old });",
      "totals.set(id, [...old, text]); // <- acrossPause",
    ),
    "not the map's own list": inTool(
      "const old = totals.get(id) ?? []; old.push(await generateText({ messages: old }));",
      "totals.set(id, old);",
    ),
    "not a map that is read again": inTool(
      "const old = totals.get(id); const cost = await work(old);",
      "totals.set(id, totals.get(id) + cost);",
    ),
    "not a limit, which has its own rule": inTool(
      "const used = await store.get(id); if (used >= 5) return;",
      "await store.set(id, used + 1);",
    ),
    "not with no pause": reply("await chats.set(id, [...chat, 1]);"),
  });
});

describe("a file that is read, and saved after a model's call", () => {
  const memory = (
    start,
    mark,
  ) => `import { generateText } from "ai"; import { readFile, writeFile } from "node:fs/promises";
export class Memory {
  tail = Promise.resolve();
  learn(said) { ${start} }
  async add(said) {
    const memory = JSON.parse(await readFile("memory.json", "utf8"));
    const { text } = await generateText({ model: "m", prompt: memory.facts + said });
    memory.facts.push(text);
    await writeFile("memory.json", JSON.stringify(memory));${mark}
  }
}`;
  itReports("no-unversioned-decision", {
    "by calls that overlap": memory("return this.add(said);", " // <- acrossPause"),
    "not by calls that queue up": memory(
      "const run = this.tail.then(() => this.add(said)); this.tail = run.catch(() => {}); return run;",
      "",
    ),
  });
});

describe("a quota across a model's call", () => {
  const quota = (table, mark) => `import { generateText } from "ai"; import { PrismaClient } from "@prisma/client";
const prisma = new PrismaClient();
export async function answer(userId, prompt) {
  if ((await prisma.${table}.count({ where: { userId } })) >= 50) return;
  const { text } = await generateText({ model: "m", prompt });
  await prisma.${table}.create({ data: { userId, text } });${mark}
}`;
  itReports("no-check-then-act", {
    "of images": quota("image", " // <- limit"),
    "not of chat messages": quota("message", ""),
  });
});

describe("the fix for a budget across a model's call", () => {
  const budget = (data) => ({
    "ask.ts": `import { generateText } from "ai"; import { PrismaClient } from "@prisma/client";
const prisma = new PrismaClient();
export async function ask(userId, prompt) {
  const spent = await prisma.charge.aggregate({ _sum: { cents: true }, where: { userId } });
  if (spent._sum.cents >= 500) return;
  const { text, usage } = await generateText({ model: "m", prompt });
  if (text !== "yes") return;
  await prisma.charge.create({ data: { userId, cents: ${data} } });
}`,
  });
  it("tests again before a write that the model decides on", () => {
    assert.match(repairedWhole(budget("20")).text, /guardDecision/);
  });
  it("never refuses to record what the model has cost", () => {
    assert.equal(repairedWhole(budget("usage.totalTokens")).text, "");
  });
});

describe(`${RULE}, for the items of a kept list`, () => {
  const DUE = 'this.items.filter((one) => one.state === "open")';
  const outbox = ({ list = DUE, before = "", first = "", mark = "", start = "setInterval" }) =>
    lines(
      `import { WebClient } from "@slack/web-api"; const slack = new WebClient();`,
      `export class Outbox { items = []; busy = false; taken = new Set();`,
      `start() { ${start}(() => this.flush(), 1000); }`,
      `async flush() { ${before}`,
      `const due = ${list};`,
      `for (const item of due) { ${first}`,
      `const { id } = item; ${SEND}`,
      `item.state = "sent";${mark}`,
      "} } }",
    );
  const mark = " // <- inMemory";
  itReports(RULE, {
    "that a timer picks, sends and then marks": outbox({ mark }),
    "that the loop itself picks": outbox({
      list: "[...this.items]",
      first: 'if (item.state !== "open") continue;',
      mark,
    }),
    "not behind a busy flag": outbox({ before: "if (this.busy) return; this.busy = true;" }),
    "not where each is marked first": outbox({ first: 'item.state = "sending";' }),
    "not where each is noted as taken": outbox({ first: "if (this.taken.has(item)) continue; this.taken.add(item);" }),
    "not where they are taken off the list": outbox({ list: DUE.replace("items", "items.splice(0)") }),
    "not where it runs once": outbox({ start: "setTimeout" }),
  });
});

describe(`${RULE}, for a comparison that is no limit`, () => {
  const testing = (test, mark = "") =>
    lines(
      `import { tool } from "ai"; import { PrismaClient } from "@prisma/client"; const prisma = new PrismaClient();`,
      "export const act = tool({ execute: async ({ id, cents }) => {",
      "const row = await prisma.account.findUniqueOrThrow({ where: { id } });",
      "const [gap, left] = [Math.abs(row.balance - cents), row.balance - cents];",
      "const [from, to] = [Date.parse(row.balance), Date.parse(cents)];",
      `if (${test}) return;`,
      `await prisma.account.update({ where: { id }, data: { balance: { decrement: cents } } });${mark}`,
      "} });",
    );
  itReports(RULE, {
    "a tolerance": testing("gap < 0.5"),
    "the order of two times": testing("to <= from"),
    "but what is left is one": testing("left < 0", " // <- limit"),
  });
});
