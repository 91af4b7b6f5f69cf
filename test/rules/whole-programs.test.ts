// Repairs that depend on more of a program than the place of the fault.
import assert from "node:assert/strict";
import { WITH_RUNTIME } from "../cli/command.ts";
import { assertHolds, itReports } from "./samples.ts";
import { agent, repairedWhole, withClients, worker } from "./whole.ts";

const CHARGE = "await stripe.charges.create({ amount: cents }); return { orderId };";

describe("a turn for someone who is known by a record that was looked up", () => {
  const route = (lookUp) =>
    withClients({
      "agent.ts":
        agent(CHARGE).replace(
          /const \{ userId, messageId, prompt \} = await request.json\(\);/,
          `const { conversationId, messageId, prompt, venue, seat, token } = await request.json();
  const zorp = await db.zorp.findFirst({ where: ${lookUp} });
  if (!zorp) return new Response("Sign in", { status: 401 });`,
        ) + 'import { PrismaClient } from "@prisma/client";\nconst db = new PrismaClient();\n',
    });

  it("is owned by what picks that record, since two people may use one conversation id", () => {
    const { text } = repairedWhole(route("{ venue, seat: Number(seat) }"), false);
    assertHolds(text, "owner: [String(venue), String(seat), conversationId]");
  });

  it("is not owned by a secret, nor by the conversation alone", () => {
    assert.doesNotMatch(repairedWhole(route("{ token }"), false).text, /String\(token\)|owner: \[conversationId\]/);
  });
});

describe("a failed message in a loop over people", () => {
  const send = 'resend.emails.send({ from: "a@shop.test", to: person.email, subject: "Hi", text: "Hi" })';
  const looping = (body) => worker(`for (const person of job.data.people) {\n    ${body}\n  }`);
  const AT_END = 'if (failures.length > 0) throw new Error(failures.join("; "));';

  it("is thrown when the others have had theirs", () => {
    const { text } = repairedWhole(withClients({ "worker.ts": looping(`await ${send};\n    console.log(person);`) }));
    assertHolds(text, "if (error) { failures.push(`emails.send failed: ${error.message}`); continue; }", AT_END);
  });

  it("is caught at the call, where a shared helper learns to check the status", () => {
    const { changed } = repairedWhole({
      "sms.ts": `export async function sendSms(to, body) {
  const reply = await fetch("https://sms.test/messages", { method: "POST", body: JSON.stringify({ to, body }) });
  return reply.json();
}`,
      "all.ts": `import { sendSms } from "./sms.ts";\n${looping('await sendSms(person.phone, "Hi");')}`,
      "one.ts": worker('await sendSms(job.data.phone, "Hi");', 'import { sendSms } from "./sms.ts";'),
    });
    assertHolds(changed["sms.ts"], "if (!reply.ok) throw new Error(");
    assertHolds(changed["all.ts"], ".catch((error: unknown) => failures.push(String(error)));", AT_END);
    assert.doesNotMatch(changed["one.ts"], /\.catch/);
  });
});

describe("a request function that hands on each response", () => {
  it("leaves the check of the status to its caller", () => {
    const { changed } = repairedWhole({
      "api.ts": `const post = (path, body) => fetch(\`https://power.test\${path}\`, { method: "POST", body: JSON.stringify(body) });
export async function switchOn(id) {
  await post("/sockets/on", { id });
}
export async function status(id) {
  const reply = await post("/sockets/query", { id });
  return reply.status;
}`,
      "agent.ts": agent("await switchOn(orderId); return { orderId };", 'import { switchOn } from "./api.ts";'),
    });
    assertHolds(changed["api.ts"], 'await post("/sockets/on", { id }); if (!response.ok) throw');
  });
});

describe("the steps of a loop's items", () => {
  const paying = (query, head) =>
    withClients({
      "worker.ts": worker(`const { rows } = await pool.query("${query}");
  for (${head}) await stripe.transfers.create({ amount: row.cents, currency: "gbp", destination: "a" });`),
    });
  const cases = {
    "where the query sorts by it": paying("SELECT * FROM rents ORDER BY id", "const row of rows"),
    "where the loop takes entries": paying("SELECT id, cents FROM rents", "const [at, row] of rows.entries()"),
  };
  for (const [name, files] of Object.entries(cases))
    it(`are told apart by the id, ${name}`, () => assertHolds(repairedWhole(files).text, "rowId: row.id"));
});

describe("a place that is given to whoever finds it empty", () => {
  const assigning = (whenTaken) => `
    import { PrismaClient } from "@prisma/client";
    import { tool } from "ai";
    const db = new PrismaClient();
    export const assign = tool({ execute: async ({ code, boatId }) => {
      const berth = await db.berth.findFirst({ where: { code } });
      if (berth.boatId) ${whenTaken};
      await db.berth.updateMany({ where: { code }, data: { boatId } });${whenTaken === "return" ? "" : " // <- taken"}
    } });`;
  itReports("no-check-then-act", {
    "is raced for where the second is turned away": assigning('throw new Error("Taken")'),
    "is not where the code only fills a gap": assigning("return"),
  });

  it("is locked by the value that picks it, whatever that is called", () => {
    assertHolds(repairedWhole({ "a.ts": assigning('throw new Error("Taken")') }).text, "withLock(`berth:${code}`");
  });
});

describe("a test of a sum against a limit", () => {
  const refunding = (test, mark = "") => `
    import { PrismaClient } from "@prisma/client";
    import { Worker } from "bullmq";
    import Stripe from "stripe";
    const [db, stripe] = [new PrismaClient(), new Stripe("k")];
    new Worker("work", async ({ data: { id, cents } }) => {
      const order = await db.order.findFirst({ where: { id } });
      if (${test}) return;
      await stripe.refunds.create({ charge: order.charge, amount: cents }); ${mark}
    });`;
  itReports("require-idempotency-key", {
    "lets a repeat pass while there is room": refunding("order.refunded + cents > order.total", "// <- missing"),
  });
});

describe("a task of Graphile Worker, in CommonJS", () => {
  const project = (dependency) => ({
    "package.json": JSON.stringify({
      dependencies: { ...JSON.parse(WITH_RUNTIME["package.json"]).dependencies, [dependency]: "*" },
    }),
    "store.ts": `const { configure } = require("surefoot-runtime");\nconst { fileStore } = require("surefoot-runtime/file");\nconfigure({ store: fileStore("a") });\n`,
    "db.js": `module.exports = require("knex")({ client: "pg" });\n`,
    "tasks/refund.js": `const db = require("../db");
const stripe = require("stripe")("k");
module.exports = async ({ id, cents }) => {
  const order = await db("orders").where({ id }).first();
  if (order.refunded + cents > order.total) return;
  await stripe.refunds.create({ charge: order.charge, amount: cents });
  await db("orders").where({ id }).update({ refunded: order.refunded + cents });
};
`,
  });

  it("is a job that is named after its file, and loads the store once", () => {
    const { text } = repairedWhole(project("graphile-worker"));
    assertHolds(text, 'guardJob(["refund", context.job.id]', "withLock(`orders:${id}`", 'action: "orders.update"');
    assert.equal(text.split('require("../store').length, 2);
  });

  it("is no job in a project without that package", () => {
    assert.doesNotMatch(repairedWhole(project("knex")).text, /guardJob/);
  });
});

describe("a message that is a tool's only work", () => {
  const texting = (name, mark = "") => `
    import { tool } from "ai";
    import twilio from "twilio";
    const client = twilio();
    function tell(to) {
      client.messages.create({ to, body: "Hi" }).catch(console.error); ${mark}
    }
    export const ${name} = tool({ execute: async ({ to }) => { tell(to); return { to }; } });`;
  itReports("no-dropped-action", {
    "must be waited for, in a helper too": texting("sendText", "// <- floating"),
    "is not that of a tool for something else": texting("getForecast"),
  });
});

describe("a side message whose failure is only logged", () => {
  it("does not make the repair of a payment unsafe", () => {
    const notice =
      'try { await slack.chat.postMessage({ channel: "c", text: "Paid" }); } catch (error) { console.error(error); }';
    const body = `const charge = await stripe.charges.create({ amount: cents }); ${notice} return { id: charge.id };`;
    assertHolds(repairedWhole(withClients({ "agent.ts": agent(body) }), false).text, "{ idempotencyKey }");
  });
});
