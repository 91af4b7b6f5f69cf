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

describe("a job that a `switch` hands to a helper, whose `catch` only logs", () => {
  const dispatching = (branch, after = "") => `
    import { Worker } from "bullmq";
    import twilio from "twilio";
    async function alert({ to }) {
      try { await twilio().messages.create({ to, body: "Hot" }); } catch (error) { console.error(error); } ${after ? "" : "// <- silenced"}
    }
    new Worker("work", async (job) => {
      switch (job.name) {
        case "alert": ${branch}
        default: throw new Error("Unknown");
      }
      ${after}
    });`;
  itReports("no-swallowed-failure", {
    "ends as a success where it returns the helper's promise": dispatching("return alert(job.data);"),
    "or where it leaves by `break`": dispatching("await alert(job.data); break;"),
    "and may not where more follows": dispatching("await alert(job.data); break;", "await tryAnotherWay(job);"),
  });
});

describe("a tool whose description starts with the first word of its name", () => {
  const mailing = (description, mark = "") => `
    import { tool } from "ai";
    import twilio from "twilio";
    async function send(to) {
      try { await twilio().messages.create({ to, body: "Hi" }); } catch (error) { console.error(error); } ${mark}
    }
    export const text_price_list = tool({ description: "${description}", execute: async ({ to }) => {
      await send(to);
      return { to };
    } });`;
  itReports("no-swallowed-failure", {
    "has that for its verb": mailing("Text the prices to a pub", "// <- silenced"),
    "unless it is a noun there": mailing("Text prices, by country"),
  });
});

describe("an announcement that a tool is named for, beside a change", () => {
  const announcing = (callback) =>
    agent(
      `await pool.query("UPDATE beers SET sold = true WHERE id = $1", [orderId]);
    slack.chat.postMessage({ channel: "c", text: reason }).catch(${callback});
    return { orderId };`,
      "",
      "announceRelease",
    );
  for (const callback of ["console.error", "(error) => console.error(error)"]) {
    it(`is waited for, and ${callback} goes on to a throw that keeps the cause from the model`, () => {
      const { text } = repairedWhole(withClients({ "agent.ts": announcing(callback) }));
      assertHolds(text, ".catch((error) => { console.error(error); throw new Error(", "{ cause: error }); });");
    });
  }
});

describe("a message for whoever finds a record's id empty", () => {
  itReports("no-check-then-act", {
    "goes to both of two runs": `
      import { PrismaClient } from "@prisma/client";
      import { Worker } from "bullmq";
      import twilio from "twilio";
      const db = new PrismaClient();
      new Worker("work", async ({ data: { id, personId, to } }) => {
        const project = await db.project.findUnique({ where: { id } });
        if (project.personId) return;
        await twilio().messages.create({ to, body: "It is yours" });
        await db.project.update({ where: { id }, data: { personId } }); // <- sendThenMark
      });`,
  });
});

describe("a lock", () => {
  const admitting = (where, rest = "") => `
    import { PrismaClient } from "@prisma/client";
    import { Worker } from "bullmq";
    const db = new PrismaClient();
    new Worker("work", async ({ data: { tenantId, roomId, id } }) => {
      const taken = await db.booking.count({ where: ${where} });
      if (taken >= 2) return;
      await db.booking.create({ data: { tenantId, roomId } });
      ${rest}
    });`;
  const lockedBy = (...parts) => repairedWhole({ "worker.ts": admitting(...parts) }).text;

  it("is named by every id that the read demands", () => {
    for (const where of ["{ tenantId, roomId }", "{ roomId, tenantId }"])
      assertHolds(lockedBy(where), "withLock(`booking:${roomId}:${tenantId}`");
  });

  it("is not named by an id that is only one choice", () => {
    assertHolds(lockedBy("{ tenantId, OR: [{ roomId }, { wing: 1 }] }"), "withLock(`booking:${tenantId}`");
  });

  it("is not held through the long work that the limit admits", () => {
    const work = ["open", "signIn", "fill", "submit", "close"].map((step) => `await browser.${step}(id);`).join("\n");
    assert.doesNotMatch(lockedBy("{ tenantId }", work), /withLock/);
  });
});

describe("a helper that a serverless route lets go with `void`, after its own change", () => {
  it("is waited for, and does not fail the request", () => {
    const { text } = repairedWhole(
      withClients({
        "route.ts": `export const maxDuration = 60;
async function tell(to) {
  await slack.chat.postMessage({ channel: to, text: "Saved" });
}
export async function POST(request: Request) {
  const { id, to } = await request.json();
  await pool.query("UPDATE notes SET open = false WHERE id = $1", [id]);
  void tell(to);
  return Response.json({ id });
}`,
      }),
    );
    assertHolds(text, "await tell(to).catch((error) => console.error(");
  });
});

describe("the harm of a call that is known by names", () => {
  const calling = (name, call, mark = "") => `
    import { tool } from "ai";
    import { Client } from "unknown-client";
    const client = new Client();
    export const ${name} = tool({ execute: async (input) => {
      return await ${call}; ${mark}
    } });`;
  itReports("require-idempotency-key", {
    "is its tool's, for a request of any method": calling(
      "sendEmail",
      "fetch(input.url, { method: client.method, body: input.text })",
      "// <- inferred",
    ),
    "is none for a page of a list": calling("act", "client.tweetReplies(input.id, input.cursor)"),
    "is money where funds are withdrawn": calling("act", "client.withdrawFunds(input.id)", "// <- inferred"),
    "is none where an offer is": calling("act", "client.withdrawOffer(input.id)"),
    "nor at an offer's address": calling(
      "act",
      'fetch(`https://a.test/offer/${input.id}/withdraw`, { method: "POST" })',
    ),
  });
});

describe("a request whose `.catch` says nothing", () => {
  it("gets no check, whose throw would end there", () => {
    const body = 'await fetch("https://a.test/orders/1", { method: "PUT" }).catch(() => {}); return "Done!";';
    assert.doesNotMatch(repairedWhole({ "agent.ts": agent(body, "", "updateOrder") }).text, /\.then\(/);
  });
});

describe("a retry around steps", () => {
  const texting = (call) =>
    withClients({
      "worker.ts": worker(
        `await ${call};`,
        `import pRetry from "p-retry";
const tell = (channel) => slack.chat.postMessage({ channel, text: "Rain" });`,
      ),
    });
  const leftOf = (call) => repairedWhole(texting(call)).left.map(({ messageId }) => messageId);

  it("is still reported where it runs a whole list again", () => {
    assert.deepEqual(leftOf("pRetry(() => Promise.all(job.data.crew.map((one) => tell(one))))"), ["items"]);
  });

  it("is not where each item has its own", () => {
    assert.deepEqual(leftOf("Promise.all(job.data.crew.map((one) => pRetry(() => tell(one))))"), []);
  });
});

describe("a job of a batch that is one expression", () => {
  it("is guarded by its id, and a query function that also reads gets no step", () => {
    const { changed } = repairedWhole(
      withClients({
        "db.ts":
          "export async function one(sql, values) {\n  const { rows } = await pool.query(sql, values);\n  return rows[0];\n}",
        "worker.ts": `import PgBoss from "pg-boss";
import { one } from "./db.ts";
async function collect({ id, cents }) {
  await stripe.charges.create({ amount: cents });
  await one("INSERT INTO payments (order_id) VALUES ($1) RETURNING id", [id]);
}
await new PgBoss("").work("collect", ([job]) => collect(job.data));`,
      }),
    );
    assertHolds(changed["worker.ts"], "guardJob(job.id, () => collect(job.data))", 'action: "INSERT payments"');
    assert.equal(changed["db.ts"], undefined);
  });
});

describe("jobs that fill in a method of their base class", () => {
  it("are each repaired, under one guard in that class", () => {
    const names = ["A", "B", "C", "D", "E"];
    const { changed } = repairedWhole(
      withClients({
        "base.ts": `import type { Job } from "bullmq";
export abstract class Handler {
  protected abstract perform(data): Promise<unknown>;
  async process(job: Job) {
    return await this.perform(job.data);
  }
}`,
        "jobs.ts": `import { Handler } from "./base.ts";\n${names
          .map(
            (name) =>
              `export class ${name} extends Handler {\n  async perform({ cents }) {\n    await stripe.charges.create({ amount: cents });\n  }\n}`,
          )
          .join("\n")}`,
        "main.ts": worker(
          "return registry.get(job.name).process(job);",
          `import type { Handler } from "./base.ts";
import { ${names} } from "./jobs.ts";
const registry = new Map<string, Handler>();
for (const Kind of [${names}]) registry.set(Kind.name, new Kind());`,
        ),
      }),
    );
    assertHolds(changed["base.ts"], "return guardJob([job.queueQualifiedName, job.id, job.timestamp]");
    assert.equal(changed["jobs.ts"].split("{ idempotencyKey }").length - 1, names.length);
  });
});

describe("a service that reaches its provider through an interface", () => {
  const program = (work) =>
    withClients({
      "result.ts":
        "export const ok = (value) => ({ ok: true, value });\nexport const err = (error) => ({ ok: false, error });",
      "port.ts": "export interface Mailer {\n  send(to: string): Promise<{ ok: boolean }>;\n}",
      "mailer.ts": `import type { Mailer } from "./port.ts";
import { err, ok } from "./result.ts";
export class ResendMailer implements Mailer {
  async send(to: string) {
    const { error } = await resend.emails.send({ from: "a@shop.test", to, subject: "Hi", text: "Hi" });
    return error ? err(error.message) : ok(to);
  }
}`,
      "service.ts": `import type { Mailer } from "./port.ts";
import { ok } from "./result.ts";
export class Lessons {
  constructor(private readonly mailer: Mailer) {}
  async tell(to: string) {
    ${work} this.mailer.send(to);
    return ok({ to });
  }
}`,
      "agent.ts": agent(
        "return lessons.tell(orderId);",
        `import { ResendMailer } from "./mailer.ts";
import { Lessons } from "./service.ts";
const lessons = new Lessons(new ResendMailer());`,
        "sendEmail",
      ),
    });
  for (const work of ["await", "void"]) {
    it(`must look at the result of the tool's message, after \`${work}\``, () => {
      const { changed } = repairedWhole(program(work));
      assertHolds(changed["service.ts"], "const result = await this.mailer.send(to); if (!result.ok) throw");
    });
  }
});

describe("a stock in Redis", () => {
  const taking = (amount, mark = "") => `
    import { tool } from "ai";
    import { Redis } from "ioredis";
    const redis = new Redis();
    export const hire = tool({ execute: async ({ sku }) => {
      const machine = await redis.hgetall(\`machine:\${sku}\`);
      if (machine.inYard < 1) throw new Error("None is left");
      await redis.hincrby(\`machine:\${sku}\`, "inYard", ${amount}); ${mark}
    } });`;
  itReports("no-check-then-act", {
    "is overdrawn by a negative increment": taking("-1", "// <- limit"),
    "and not by one that adds": taking("1"),
  });
});

describe("a wait between a read and its write", () => {
  const paying = (charge) =>
    withClients({
      "worker.ts": worker(
        `const { rows } = await pool.query("SELECT balance FROM accounts WHERE id = $1", [job.data.id]);
  if (rows[0].balance < job.data.cents) return;
  await charge(job.data.cents, job.id);
  await pool.query("UPDATE accounts SET balance = balance - $2 WHERE id = $1", [job.data.id, job.data.cents]);`,
        `import { setTimeout as sleep } from "node:timers/promises";
const pay = (amount, idempotencyKey) => stripe.charges.create({ amount }, { idempotencyKey });
async function charge(cents, key) { ${charge} }`,
      ),
    });

  it("may lie under the lock if it is a retry's backoff", () => {
    const retried =
      "for (let n = 0; ; n++) { try { return await pay(cents, key); } catch (error) { if (n > 2) throw error; await sleep(100); } }";
    assertHolds(repairedWhole(paying(retried)).text, "withLock(");
  });

  it("and no other", () => {
    assert.doesNotMatch(repairedWhole(paying("await sleep(60_000); return pay(cents, key);")).text, /withLock\(/);
  });
});

describe("a function that sends any command of an AWS client", () => {
  it("gets no step, since it also serves reads", () => {
    const { changed } = repairedWhole({
      "aws.ts": `import { SESClient } from "@aws-sdk/client-ses";
const client = new SESClient({});
export async function run(command) {
  return await client.send(command);
}`,
      "worker.ts": worker(
        "await run(new SendEmailCommand({ Destination: { ToAddresses: [job.data.to] } }));",
        'import { SendEmailCommand } from "@aws-sdk/client-ses";\nimport { run } from "./aws.ts";',
      ),
    });
    assert.equal(changed["aws.ts"], undefined);
    assertHolds(changed["worker.ts"], "guardStep(");
  });
});

describe("a query that is written out, for a client that is passed in", () => {
  it("is a step where it stands, beside the helper's other work", () => {
    const { changed } = repairedWhole(
      withClients({
        "books.ts": `export async function record(db, id) {
  await db.query("INSERT INTO payments (order_id) VALUES ($1)", [id]);
  await db.query("UPDATE orders SET paid = true WHERE id = $1", [id]);
}`,
        "worker.ts": worker(
          "await stripe.charges.create({ amount: 1 });\n  await record(pool, job.data.id);",
          'import { record } from "./books.ts";',
        ),
      }),
    );
    assertHolds(changed["books.ts"], 'action: "INSERT payments"');
  });
});
