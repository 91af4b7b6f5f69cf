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

  it("hashes no client, also where the address comes from it", () => {
    const helper = `const addWiki = (via, name) => fetch(addressOf(via) + "/wikis", { method: "POST", body: name });`;
    const withClient = (parameter, name) => `${helper}
      export async function create(${parameter}, request) {
        switch (request.params.name) {
          case "create_wiki": return { content: [{ type: "text", text: await (await addWiki(${name}, request.params.arguments.name)).text() }] };
        }
      }`;
    assertNoFix(RULE, withClient("connection", "connection"), "strict");
    assertNoFix(RULE, withClient("devOps: WebApi", "devOps"), "strict");
    assertHolds(strictly(withClient("organisation: string", "organisation")), "params: { organisation,");
  });

  it("is not put around a helper that sends only to report its own failure", () =>
    assertNoFix(
      RULE,
      inJob(
        `${SLACK} async function plan(id) { try { return slotFor(id); } catch (error) { await ${post("id")}; throw error; } }`,
        "await plan(id);",
      ),
      "strict",
    ));

  it("is not put around a helper whose result is used as more than data", () => {
    const using = (use) => inJob(`${SLACK} const tell = (id) => ${post("id")};`, `const sent = await tell(id); ${use}`);
    assertNoFix(RULE, using("await sent.pin();"), "strict");
    assertNoFix(RULE, using("return await sent.author;"), "strict");
    assertHolds(strictly(using("return sent.ts;")), "guardEffect(");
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
      found.fixes().map(({ title }) => title),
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
    const { text, original } = fixed(sample, { rule });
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
