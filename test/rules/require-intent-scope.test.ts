import assert from "node:assert/strict";
import { assertHolds, assertNoFix, fixed, itReports } from "./samples.ts";

const RULE = "require-intent-scope";
const HEAD = `import { guardEffect, intentKey, withIntentScope } from "surefoot-runtime";
import { generateText, tool, ToolLoopAgent } from "ai";
import { Worker } from "bullmq";
`;
const mark = (id) => (id ? ` // <- ${id}` : "");
/** A helper that relies on the ambient scope, and then the code that reaches it. */
const reaching = (id, code) =>
  `${HEAD}export const act = (id) => guardEffect({ action: "act", params: { id } }, () => send(id));${mark(id)}\n${code}`;
const TOOL = `export const refund = tool({ execute: ({ id }) => act(id) });`;
const TURN = `generateText({ prompt: message.text, tools: { refund } })`;
const inFiles = (id, code, others, manifest = {}) => ({
  "act.ts": reaching(id, code),
  "package.json": JSON.stringify(manifest),
  ...Object.fromEntries(Object.entries(others).map(([name, text]) => [name, HEAD + text])),
});
const QUEUE = `import PQueue from "p-queue";`;
const SCOPED = `export const turn = (message) => withIntentScope(message.id, () => run(message.user));`;

describe(RULE, () => {
  describe("reports", () =>
    itReports(RULE, {
      "a turn": reaching("missing", `${TOOL} export const answer = (message) => ${TURN};`),
      "the one of two turns that has no scope": reaching(
        "missing",
        `${TOOL}
        export const answer = (message) => withIntentScope(message.id, () => ${TURN});
        export const resume = (message) => ${TURN};`,
      ),
      "a route that reaches a tool through a factory and an agent in other files": inFiles(
        "missing",
        `export const toolsFor = () => ({ refund: tool({ execute: ({ id }) => act(id) }) });`,
        {
          "agent.ts": `import { toolsFor } from "./act.ts"; export const agent = new ToolLoopAgent({ tools: { ...toolsFor() } });`,
          "server.ts": `import { agent } from "./agent.ts"; app.post("/chat", async (req) => agent.generate({ prompt: req.body }));`,
        },
      ),
      "an exported route": inFiles("missing", "", {
        "route.ts": `import { act } from "./act.ts"; export async function POST(request) { await act(request.id); }`,
      }),
      "a job": reaching("missing", `new Worker("q", async (job) => { await Promise.all(job.data.ids.map(act)); });`),
      "a job beside one that sets a scope": reaching(
        "missing",
        `new Worker("a", (job) => withIntentScope(job.id, () => act(1))); new Worker("b", () => act(2));`,
      ),
      "a tool of an MCP server": reaching(
        "missing",
        `import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
        new McpServer({}).registerTool("act", { inputSchema }, ({ id }) => act(id));`,
      ),
      "a script": `${HEAD}console.log(intentKey("a", { id: 1 })); // <- missing`,
      "a shared queue inside a scope": reaching(
        "queue",
        `${QUEUE} const queue = new PQueue(); const run = (id) => queue.add(() => act(id)); ${SCOPED}`,
      ),
      "a queue behind a helper": reaching(
        "queue",
        `${QUEUE} const queue = new PQueue(); const enqueue = (task) => queue.add(task);
        const run = (id) => enqueue(() => act(id)); ${SCOPED}`,
      ),
      "a queue in a field": reaching(
        "queue",
        `import Bottleneck from "bottleneck";
        export class Desk { limiter = new Bottleneck(); run(id) { return this.limiter.schedule(() => act(id)); } }`,
      ),
      "an old p-limit": inFiles(
        "queue",
        `import pLimit from "p-limit"; const limit = pLimit(1); const run = (id) => limit(() => act(id)); ${SCOPED}`,
        {},
        { dependencies: { "p-limit": "^4.0.0" } },
      ),
    }));

  describe("leaves alone", () =>
    itReports(RULE, {
      "a function whose callers are out of sight": reaching("", ""),
      "a tool whose turn is out of sight": reaching(
        "",
        `${TOOL} export const title = (prompt) => generateText({ prompt });`,
      ),
      "a turn in a scope": reaching(
        "",
        `${TOOL} export const answer = (message) => withIntentScope(message.id, () => ${TURN});`,
      ),
      "a turn whose caller in another file sets the scope": inFiles(
        "",
        `${TOOL} export const answer = (message) => ${TURN};`,
        {
          "server.ts": `import { answer } from "./act.ts"; app.post("/chat", (req) => withIntentScope(req.id, () => answer(req.body)));`,
        },
      ),
      "a library's turn": inFiles(
        "",
        `${TOOL} export const answer = (message) => ${TURN};`,
        {},
        { exports: "./act.ts" },
      ),
      "a scope that is given, or may be": `${HEAD}intentKey("a", {}, { scope: null }); intentKey("a", {}, options); guardEffect({ ...intent }, run);`,
      "a job in the program's own wrapper": reaching(
        "",
        `const scoped = (work) => (job) => withIntentScope(job.id, () => work(job));
        new Worker("q", scoped(async (job) => act(job.data.id)));`,
      ),
      "a route behind middleware": inFiles("", `app.post("/act", (req) => act(req.id));`, {
        "scope.ts": `app.use((req, res, next) => withIntentScope(req.id, next));`,
      }),
      "a callback that a package may run in a scope": reaching(
        "",
        `import { Flow } from "flows"; const flow = new Flow(); flow.step(() => act(1));
        const run = () => flow.run(); ${SCOPED}`,
      ),
      "a scope that is set inside the queue": reaching(
        "",
        `${QUEUE} const queue = new PQueue();
        export const run = (message) => queue.add(() => withIntentScope(message.id, () => act(1)));`,
      ),
      "a queue of one turn's own": reaching(
        "",
        `${QUEUE} const run = (ids) => { const queue = new PQueue(); return ids.map((id) => queue.add(() => act(id))); }; ${SCOPED}`,
      ),
      "a p-limit that keeps the context": inFiles(
        "",
        `import pLimit from "p-limit"; const limit = pLimit(1); const run = (id) => limit(() => act(id)); ${SCOPED}`,
        {},
        { dependencies: { "p-limit": "^5.0.0" } },
      ),
      "a function of the same name": `import { intentKey } from "./keys"; intentKey("a", {});`,
    }));

  describe("its fix", () => {
    const SCOPE = "`${job.queueQualifiedName}:${job.id}:${job.timestamp}`";

    it("gives a key in a job the job's scope", () => {
      const { text, applied } = fixed(`${HEAD}new Worker("q", async (job) => { await send(intentKey("a", {})); });`, {
        rule: RULE,
      });
      assertHolds(text, `intentKey("a", {}, { scope: ${SCOPE} })`);
      assert.equal(applied[0].unsafe, undefined);
    });

    it("sets the scope in the job's own file", () => {
      const jobs = {
        "jobs.ts": `import { act } from "./act.ts"; new Worker("q", async (job) => { await act(job.data.id); });`,
      };
      const { others } = fixed(inFiles("", "", jobs), { rule: RULE });
      assertHolds(others["jobs.ts"], `await withIntentScope(${SCOPE}, () => act(job.data.id))`);
    });

    it("binds a queue's task to its caller", () => {
      const sample = reaching(
        "",
        `${QUEUE} const queue = new PQueue(); const run = (id) => queue.add(() => act(id)); ${SCOPED}`,
      );
      assertHolds(fixed(sample, { rule: RULE }).text, "queue.add(AsyncResource.bind(() => act(id)))");
    });

    it("shows the line to write for a turn", () =>
      assert.match(
        assertNoFix(RULE, reaching("", `${TOOL} export const answer = (message) => ${TURN};`)),
        /withIntentScope\(userId/,
      ));
  });
});
