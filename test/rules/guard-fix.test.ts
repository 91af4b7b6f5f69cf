import assert from "node:assert/strict";
import { compiler } from "./compile.ts";
import { SLACK, STRIPE, inJob, inTool } from "./effects.ts";
import { assertHolds, assertNoFix, findings, fixed } from "./samples.ts";

const RULE = "require-idempotency-key";
const strictly = (sample) => fixed(sample, { rule: RULE, preset: "strict" }).text;
const post = (text) => `slack.chat.postMessage({ channel: "c", text: ${text} })`;

describe("a guard", () => {
  it("names each of several values that end in one word", () => {
    const text = strictly(
      inJob(SLACK, `const { a, b } = job.data; await ${post("`${a.x.length} ${b.x.length} ${b.y.length}`")};`),
    );
    assertHolds(text, `length: a.x.length, "b.x.length": b.x.length, "b.y.length": b.y.length`);
  });

  it("hashes no framework's whole context", () => {
    const text = strictly(`import { StateGraph } from "@langchain/langgraph"; ${SLACK}
      new StateGraph({}).addNode("tell", async (state, config) => { await ${post("JSON.stringify(config)")}; });`);
    assertHolds(text, "params: {}, scope: config.configurable?.checkpoint_ns");
  });

  it("never stands around a client or a credential that differs between users", () => {
    const inClosure = (body) => `import { tool } from "ai"; import { WebClient } from "@slack/web-api";
      const clients: Record<string, WebClient> = { ann: new WebClient("a"), bob: new WebClient("b") };
      export const toolFor = (user) => tool({ execute: async ({ id }) => { ${body} } });`;
    for (const body of [
      `const slack = new WebClient(user.token); await ${post("id")};`,
      `const slack = new WebClient(await tokenOfThisRequest()); await ${post("id")};`,
      `const slack = clients[user.id]; await ${post("id")};`,
      `await user.${post("id")};`,
      `await fetch("https://a.test/tickets", { method: "POST", headers: { authorization: user.token }, body: id });`,
    ])
      assertNoFix(RULE, inClosure(body), "strict");
    assertHolds(
      strictly(inClosure(`const slack = new WebClient(process.env.TOKEN); await ${post("id")};`)),
      "guardEffect(",
    );
  });

  it("covers the server's address, as one store holds the records of all servers", () =>
    assertHolds(
      strictly(`import { tool } from "ai";
        export const toolFor = (baseUrl) => tool({ execute: async ({ id }) => fetch(\`\${baseUrl}/tickets\`, { method: "POST", body: id }) });`),
      "params: { baseUrl, id }",
    ));

  it("is not put around a helper with other work, or around an argument that is waited for", () => {
    const telling = (more) =>
      inJob(`${SLACK} async function tell(id) { ${more} await ${post("id")}; }`, `await tell(id);`);
    assertHolds(strictly(telling("")), "() => tell(id))");
    assertNoFix(RULE, telling("await check(id);"), "strict");
    assertNoFix(RULE, telling("if (muted) return;"), "strict");
    assertNoFix(RULE, inJob(SLACK, `await ${post("await textFor(id)")};`), "strict");
  });

  it("is not put around a response that is read as a stream", () =>
    assertNoFix(
      RULE,
      inJob("", `const res = await fetch("https://a.test/tickets", { method: "POST", body: id }); return res.body;`),
      "strict",
    ));

  it("asks for a store, unless the file chooses a shared one", () => {
    const needsOf = (head) =>
      fixed(inJob(`${SLACK} ${head}`, `await ${post("id")};`), { rule: RULE, preset: "strict" }).applied[0].needs;
    assert.match(needsOf("")[0], /MissingStoreError.*configure\(\{ store: postgresStore\(pool\) \}\)/);
    const chosen = `import { configure } from "surefoot-runtime"; import { fileStore } from "surefoot-runtime/file";
      configure({ store: fileStore("guards") });`;
    assert.equal(needsOf(chosen), undefined);
  });

  it("is not offered against a client that retries by itself", () => {
    const [found] = findings(
      RULE,
      inTool(
        `import axios from "axios"; import axiosRetry from "axios-retry"; axiosRetry(axios, { retryCondition: () => true });`,
        `await axios.post("https://api.stripe.com/v1/charges", { id, description: id });`,
      ),
    );
    assert.deepEqual(
      found.repair().fixes.map(({ title }) => title),
      ["Send a key that is derived from the intent"],
    );
  });

  it("is not wanted for a schedule that the agent keeps single", () =>
    assert.deepEqual(
      findings(
        undefined,
        inJob(
          `import type { Agent } from "agents"; declare const agent: Agent;`,
          `await agent.schedule(60, "remind", id, { idempotent: true });`,
        ),
        "strict",
      ),
      [],
    ));

  it("copies a variable in JavaScript only if it can still change", () => {
    const sending = (after) =>
      strictly({
        "main.js": `import { Worker } from "bullmq"; ${SLACK}
          new Worker("q", async (job) => { let text = job.data.a; if (!text) text = job.data.b; ${after} await ${post("text")}; });`,
      });
    assert.doesNotMatch(sending(""), /textNow/);
    assertHolds(sending(`job.on("x", () => { text = ""; });`), "const textNow = text;");
  });
});

describe("an incomplete key", () => {
  const charging = (order) =>
    inJob(
      `${STRIPE} import { prisma } from "./db";`,
      `const order = ${order}; await stripe.charges.create({ customer: id, amount: cents, description: order.id }, { idempotencyKey: "charge" });`,
    );
  const rule = "no-incomplete-idempotency-key";
  it("gains the id of a record that was read", () =>
    assertHolds(fixed(charging("await prisma.order.findUnique({ where: { id } })"), { rule }).text, "order.id }"));
  it("does not gain the id of a record that each try makes anew", () =>
    assertNoFix(rule, charging("await prisma.order.create({ data: { cents } })")));
});

describe("a helper's new parameter for a key", () => {
  it("is named for its effect where the helper has a key already", () => {
    const helper = `async function pay(amount, idempotencyKey) {
      const customer = await stripe.customers.create({ name: "n" });
      await stripe.charges.create({ customer: customer.id, amount }, { idempotencyKey });
    }`;
    const { text } = fixed(inJob(`${STRIPE} ${helper}`, "await pay(cents, id);"), { rule: RULE });
    assertHolds(text, "customersCreateKey?: string", "{ idempotencyKey: customersCreateKey }");
  });
});

describe("a fix breaks a line that it would make long", () => {
  const programs = compiler(import.meta.dirname);
  const name = "reviewTheDisputedChargeAndRefundItIfTheModelAgrees";
  function assertShort(sample, rule) {
    const { text, original } = fixed(sample, { rule, preset: "strict" });
    programs.add(text);
    assert.deepEqual(
      text.split("\n").filter((line) => line.length > 120 && !original.includes(line)),
      [],
    );
  }

  it("in an observation and its guard", () =>
    assertShort(
      `${STRIPE}
export async function ${name}(chargeId: string,
  askModel: (prompt: string) => Promise<string>) {
  const disputedCharge = await stripe.charges.retrieve(chargeId, { expand: ["customer", "invoice"] });
  if (disputedCharge.disputed || (await askModel(chargeId)) !== "yes") return;
  await stripe.refunds.create({ charge: chargeId, reason: "duplicate" });
}`,
      "no-unversioned-decision",
    ));

  it("in a check", () =>
    assertShort(
      `import { Pool } from "pg"; const pool = new Pool();
export async function ${name}(id: string, version: number) {
  await pool.query(
    "UPDATE disputed_charges SET version = version + 1 WHERE id = $1 AND version = $2", [id, version]);
}`,
      "no-ignored-conflict",
    ));

  it("in an answer", () =>
    assertShort(
      inTool(
        "",
        `try { await fetch("/notes", { method: "PUT", body: id + cents }).then(check); return { id }; } catch (error) {
    return \`Error saving the note of this customer: \${error instanceof Error ? error.message : String(error)}\`;
  }`,
      ) + "\ndeclare function check(response: Response): void;",
      "no-swallowed-failure",
    ));

  it("in the test of a shape", () =>
    assertShort(
      `import fs from "node:fs";
interface Totals { attempted: number; succeeded: number; cancelled: number; postponed: number }
interface State { lastTotals?: Totals; phase: "preparing" | "reviewing" | "publishing" | "cleaning up" | "finished" }
export const save = (state: State) => fs.appendFileSync("data/state.json", JSON.stringify(state));
export const load = () => JSON.parse(fs.readFileSync("data/state.json", "utf8")) as State;`,
      "require-validated-handoff",
    ));

  it("and the code compiles", () => programs.assertAllCompile());
});
