// The same fault in the styles that teams write: CommonJS, named tests, wrappers, late exports.
import assert from "node:assert/strict";
import { assertHolds, itReports } from "./samples.ts";
import { agent, repairedWhole, withClients, worker } from "./whole.ts";

const KEYS = "require-idempotency-key";
const RACES = "no-check-then-act";
const FAILURES = "no-swallowed-failure";
const STRIPE = `import Stripe from "stripe"; const stripe = new Stripe("k");`;
const POOL = `import { tool } from "ai"; import { Pool } from "pg"; const pool = new Pool();`;
const PRISMA = `import { tool } from "ai"; import { PrismaClient } from "@prisma/client"; const db = new PrismaClient();`;
const SLACK = `import { tool } from "ai"; import { WebClient } from "@slack/web-api"; const slack = new WebClient();`;
const PAY = "await stripe.charges.create({ amount: 1 });";
const TRACED = `async function traced(name, work) { try { return await work(); } finally { console.timeEnd(name); } }`;

describe("a module that is required, and constructed as it is", () =>
  itReports(KEYS, {
    "is pg-boss": `${STRIPE} const Boss = require("pg-boss"); new Boss().work("pay", async ([job]) => {
      ${PAY} // <- missing
    });`,
    "is Bull": `${STRIPE} const Bull = require("bull"); new Bull("pay").process(async (job) => {
      await fetch("https://sms.test/messages", { method: "POST", body: job.data.text }); // <- noSlot
    });`,
  }));

describe("a route that is exported apart from its declaration", () => {
  const route = (exported) => ({
    "route.ts": `${SLACK} ${STRIPE} async function receive(request) {
        const event = stripe.webhooks.constructEvent(await request.text(), signature, secret);
        await slack.chat.postMessage({ channel: event.to, text: event.text }); // <- noSlot
      }
      ${exported}`,
    "package.json": "{}",
  });
  itReports(KEYS, {
    "by a list": route("export { receive as POST };"),
    "by module.exports": route("module.exports = { POST: receive };"),
    "by exports": route("exports.POST = receive;"),
  });
});

describe("a test that has a name", () => {
  itReports(KEYS, {
    "of a balance is no look for an earlier run": `${POOL} tool({ execute: async ({ id, n }) => {
      const { rows } = await pool.query("SELECT balance FROM wallets WHERE id = $1", [id]);
      const isShort = rows[0].balance < n;
      if (isShort) return;
      return pool.query("UPDATE wallets SET balance = balance - $2 WHERE id = $1 AND balance >= $2", [id, n]); // <- ownStore
    } });`,
    "of a pause by the clock is one": `${SLACK} import { Pool } from "pg"; const pool = new Pool(); tool({ execute: async ({ id }) => {
      const { rows: [{ sent }] } = await pool.query("SELECT sent FROM alerts WHERE id = $1", [id]);
      if (sent + GAP > new Date()) return;
      await slack.chat.postMessage({ channel: id, text: "Hello" });
    } });`,
  });
  itReports(RACES, {
    "of a set in memory is raced": `${SLACK} const done = new Set(); tool({ execute: async ({ id }) => {
      const isDone = done.has(id);
      if (isDone) return;
      await slack.chat.postMessage({ channel: id, text: "Hello" });
      done.add(id); // <- inMemory
    } });`,
    "is not another variable of that name": `${SLACK} const done = new Set(); tool({ execute: async ({ id, items }) => {
      const isDone = done.has(id) === true;
      for (const { isDone } of items) {
        if (isDone) return;
        await slack.chat.postMessage({ channel: id, text: "Hello" });
        done.add(id);
      }
    } });`,
    "costs no more for each name that it is built from": `${POOL} tool({ execute: async ({ id, n }) => {
      const t0 = n > 0;
      ${Array.from({ length: 60 }, (_, at) => `const t${at + 1} = t${at} && t${at};`).join(" ")}
      if (t60) await pool.query("DELETE FROM notes WHERE id = $1", [id]);
    } });`,
  });
});

describe("a write whose fields are picked by a test", () => {
  const marking = (work) => `${PRISMA} ${STRIPE}
    async function settle(id) {
      const invoice = await db.invoice.findUnique({ where: { id } });
      ${work}
    }
    tool({ execute: async ({ id }) => {
      const outcome = await settle(id);
      await db.invoice.update({ where: { id }, data: outcome.ok ? { note: outcome.note } : outcome });`;
  itReports("no-unversioned-decision", {
    "stores what was read": `${marking("return invoice;")} // <- readModifyWrite\n} });`,
    "not how a helper's payment went": `${marking("if (invoice.paid) return { ok: false, note: invoice.state }; return { ok: true, note: (await stripe.refunds.create({ charge: invoice.charge })).id };")} } });`,
  });
});

describe("a test that is written another way", () =>
  itReports(RACES, {
    "with an optional chain": `${PRISMA} ${STRIPE} tool({ execute: async ({ id }) => {
      const invoice = await db.invoice.findUnique({ where: { id } });
      if (invoice?.chargeId) return;
      const charge = await stripe.charges.create({ amount: 1 });
      await db.invoice.update({ where: { id }, data: { chargeId: charge.id } }); // <- sendThenMark
    } });`,
    "but not one that clears away a second copy": `${PRISMA} tool({ execute: async ({ id }) => {
      const copies = await db.note.findMany({ where: { ref: id } });
      if (copies.length > 1) await db.note.delete({ where: { id: copies[1].id } });
    } });`,
    "around the act": `${PRISMA} tool({ execute: async ({ id }) => {
      const owners = await db.member.count({ where: { role: "owner" } });
      if (owners >= 2) await db.member.delete({ where: { id } }); // <- limit
    } });`,
  }));

describe("work inside a wrapper of the program's own", () => {
  const SAVE = `await pool.query("INSERT INTO notes (id) VALUES ($1)", [id]);`;
  itReports(FAILURES, {
    "still silences its job's failure": `${POOL} import { Worker } from "bullmq"; ${TRACED}
      async function save({ id }) { return traced("save", async () => {
        try { ${SAVE} } catch (error) { console.error(error); } // <- silenced
        console.debug("end");
      }); }
      new Worker("notes", async (job) => { await save(job.data); });`,
    "and so does a catch inside a try": `${POOL} import { Worker } from "bullmq";
      new Worker("notes", async ({ data: { id } }) => { try {
        try { ${SAVE} } catch (error) { console.error(error); } // <- silenced
      } finally { console.debug("end"); } });`,
    "still drops a verdict that has a name": `${POOL} ${TRACED}
      async function store(id) { try { ${SAVE} return { ok: true }; } catch { const failed = { ok: false }; return failed; } }
      export const saveNote = tool({ execute: async ({ id }) => traced("save", async () => {
        await store(id); // <- verdict
        return { ok: true };
      }) });`,
  });
  itReports("no-effect-before-interrupt", {
    "still acts before its pause": `${STRIPE} import { interrupt } from "@langchain/langgraph"; ${TRACED}
      export async function review() { return traced("review", async () => {
        ${PAY} // <- before
        interrupt("ok?");
      }); }`,
  });
});

describe("a statement in a constant", () =>
  itReports("no-ignored-conflict", {
    "still has its condition": `${POOL} const SAVE = "UPDATE docs SET title = $1, version = version + 1 WHERE id = $2 AND version = $3";
      export async function save(id, title, seen) {
        await pool.query(SAVE, [title, id, seen]); // <- version
      }`,
  }));

describe("a client that throws only for a server's errors", () => {
  const refund = (limit, mark = "") => `import axios from "axios"; import { tool } from "ai";
    const http = axios.create({ validateStatus: (status) => status < ${limit} });
    export const refund = tool({ execute: async ({ id }) => {
      await http.post("/refunds", { id });${mark}
      return { ok: true };
    } });`;
  itReports(FAILURES, {
    "needs its status read": refund(500, " // <- status"),
    "unlike one that throws for all": refund(400),
  });
});

describe("a tool that asks", () => {
  const ask = (
    body,
  ) => `${SLACK} import { generateText } from "ai"; export const askCrew = tool({ execute: async ({ text }) => {
      ${body}
    } });`;
  const POST = `await slack.chat.postMessage({ channel: "#help", text });`;
  itReports(KEYS, {
    "a person sends a message": ask(`${POST} // <- noSlot`),
    "a model only reads": ask(`${POST} return generateText({ prompt: text });`),
  });
});

describe("a helper behind a service, which keeps its failure to itself", () => {
  const program = (after, mark = "") => `${SLACK}
    async function post(text) {
      try { await slack.chat.postMessage({ channel: "#finance", text }); } catch (error) { console.warn(error); }${mark}
    }
    async function forward(text) { await post(text); ${after} return { status: "sent" }; }
    export const notifyFinance = tool({ execute: ({ text }) => forward(text).then((answer) => answer) });`;
  itReports(FAILURES, {
    "makes the tool claim success": program("", " // <- silenced"),
    "unless the service looks again": program("await confirm(text);"),
  });
});

describe("a random key that is a parameter's default", () => {
  const gateway = `import { randomUUID } from "node:crypto";
export async function charge(cents: number, key = randomUUID(), note?: string) {
  return await stripe.charges.create({ amount: cents }, { idempotencyKey: key });
}
`;
  const repaired = (call) =>
    repairedWhole(withClients({ "pay.ts": gateway, "worker.ts": worker(call, 'import { charge } from "./pay.ts";') }));

  it("gives way to the step's key, where a caller passes none", () => {
    const { text, left } = repaired("await charge(job.data.cents);");
    assertHolds(
      text,
      "charge(cents: number, key?: string, note?: string)",
      "{ idempotencyKey: key ?? stepKey }",
      "guardJob(",
    );
    assert.deepEqual(left, []);
  });

  it("is no fault where each caller passes one", () => {
    const { changed, left } = repaired("await charge(job.data.cents, `order-${job.data.orderId}`);");
    assert.deepEqual([changed, left], [{}, []]);
  });
});

describe("a helper that hands its result on", () => {
  it("is left as it is for the caller that reads the error, and the other checks it", () => {
    const { changed } = repairedWhole(
      withClients({
        "mail.ts": `export function mail(to: string) {
  return resend.emails.send({ from: "a@shop.test", to, subject: "Hi", text: "Hi" });
}
export async function mailStaff() {
  const { error } = await mail("staff@shop.test");
  if (error) throw new Error(error.message);
}
`,
        "agent.ts": agent(
          "await mail(orderId);\n    return { orderId };",
          'import { mail } from "./mail.ts";',
          "sendMail",
        ),
      }),
    );
    assertHolds(changed["agent.ts"], "const { error } = await mail(orderId);", "if (error) throw new Error(");
    assert.doesNotMatch(changed["mail.ts"], /result\.error/);
  });
});

describe("a repair does not depend on the code's layout", () => {
  const CHARGE = "await stripe.charges.create({ amount: job.data.cents })";
  const repaired = (text) => repairedWhole(withClients({ "worker.ts": text }));

  it("closes a step before its job, where no semicolon lies between", () => {
    const { text, left } = repaired(`import { Worker } from "bullmq"
async function work(job) {
  ${CHARGE}
}
new Worker("work", work)
`);
    assertHolds(text, "guardJob(", "guardStep(");
    assert.deepEqual(left, []);
  });

  it("guards a job that returns its promise and is not async", () => {
    const { text } = repaired(`import { Worker } from "bullmq";
const pay = async (job) => ${CHARGE};
new Worker("work", (job) => {
  return pay(job);
});
`);
    assertHolds(text, "guardJob([job.queueQualifiedName, job.id, job.timestamp], () => { return pay(job); })");
  });

  it("keys a request whose headers are made above it", () => {
    const { text, left } = repaired(
      worker(
        "await order(job.data.sku);",
        `async function order(sku) {
  const headers = { "Idempotency-Key": crypto.randomUUID() };
  const reply = await fetch("https://shop.test/orders", { method: "POST", headers, body: sku });
  if (!reply.ok) throw new Error("Refused");
}`,
      ),
    );
    assertHolds(text, '{ "Idempotency-Key": stepKey() }', "keyed: true }, () => order(job.data.sku)");
    assert.deepEqual(left, []);
  });

  const LIMIT = `const { rows } = await pool.query("SELECT count(*) AS n FROM seats WHERE team = $1", [job.data.team]);
    if (rows[0].n >= 5) return;
    await pool.query("INSERT INTO seats (team) VALUES ($1)", [job.data.team]);`;
  const places = {
    "a try": `try {\n    ${LIMIT}\n  } catch (error) {\n    console.error(error);\n    throw error;\n  }`,
    "an else": `if (!job.data.team) {\n    console.warn("No team");\n  } else {\n    ${LIMIT}\n  }`,
  };
  for (const [place, body] of Object.entries(places)) {
    it(`holds a lock in ${place} that ends its function`, () =>
      assertHolds(repaired(worker(body)).text, "return await withLock(`seats:${job.data.team}`"));

    it(`holds none in ${place} that more code follows, which its return would then reach`, () =>
      assert.doesNotMatch(repaired(worker(`${body}\n  await job.log("Seated");`)).text, /withLock/));
  }
});

describe("a limit on many records", () => {
  const paying = (lock, mark = "") => `${POOL} import { withLock } from "surefoot-runtime";
    tool({ execute: ({ id, staffId }) => withLock(${lock}, async () => {
      const { rows: [advance] } = await pool.query("SELECT * FROM advances WHERE id = $1", [id]);
      const { rows: [{ owed }] } = await pool.query("SELECT sum(cents) AS owed FROM advances WHERE staff_id = $1 AND status = 'paid'", [staffId]);
      if (owed + advance.cents > MOST) {
        throw new Error("Too much");
      } else {
        await pool.query("UPDATE advances SET status = 'paid' WHERE id = $1", [advance.id]);${mark}
      }
    }) });`;
  itReports(RACES, {
    "is not kept by a lock on one of them": paying("`advance:${id}`", " // <- limit"),
    "is kept by a lock on them all": paying("`staff:${staffId}`"),
  });
});
