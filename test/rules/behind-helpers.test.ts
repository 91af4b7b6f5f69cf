// Faults and repairs that a helper, a builder or an earlier repair lies in front of.
import assert from "node:assert/strict";
import { assertHolds, itReports } from "./samples.ts";
import { agent, repairedWhole, withClients, worker } from "./whole.ts";

const POOL = `import { tool } from "ai"; import { Pool } from "pg"; const pool = new Pool();`;

describe("a limit", () =>
  itReports("no-check-then-act", {
    "on a field that a helper takes out of its record": `${POOL}
      async function creditOf(id) {
        const { rows } = await pool.query("SELECT credit FROM members WHERE id = $1", [id]);
        return rows[0]?.credit ?? 0;
      }
      tool({ execute: async ({ id, price }) => {
        if ((await creditOf(id)) < price) throw new Error("Too little");
        await pool.query("UPDATE members SET credit = credit - $2 WHERE id = $1", [id, price]); // <- limit
      } });`,
    "on a field that Kysely's builder adds to": `import { tool } from "ai"; import { Kysely } from "kysely"; const db = new Kysely({});
      tool({ execute: async ({ id, cents }) => {
        const policy = await db.selectFrom("policies").selectAll().where("id", "=", id).executeTakeFirstOrThrow();
        if (policy.used + cents > policy.most) throw new Error("Too much");
        await db.updateTable("policies").set((eb) => ({ used: eb("used", "+", cents) })).where("id", "=", id).execute(); // <- limit
      } });`,
  }));

describe("a provider's call with a key", () =>
  itReports("no-dropped-action", {
    "is no mark that an event was seen": `${POOL} import Stripe from "stripe"; import { Worker } from "bullmq";
      new Worker("fees", async ({ data: { id } }) => {
        const { rows: [booking] } = await pool.query("SELECT * FROM bookings WHERE id = $1", [id]);
        if (booking.fee) return;
        const fee = await new Stripe("k").invoiceItems.create({ amount: 800 }, { idempotencyKey: booking.member_id });
        await pool.query("UPDATE bookings SET fee = $2 WHERE id = $1", [id, fee.id]);
      });`,
  }));

describe("an order that is tested for, made and marked", () => {
  const CLIENT = `const post = (path, body) => fetch(\`https://haulier.test\${path}\`, { method: "POST", body });
async function ship(id) {
  const reply = await post("/shipments", id);
  if (!reply.ok) throw new Error("Refused");
  return reply.json();
}`;
  const BODY = `const { rows: [order] } = await pool.query("SELECT * FROM orders WHERE id = $1", [job.data.id]);
  if (order.shipment_id) return;
  const shipment = await ship(order.id);
  await pool.query("UPDATE orders SET shipment_id = $2 WHERE id = $1", [job.data.id, shipment.id]);`;
  const files = withClients({ "worker.ts": worker(BODY, CLIENT) });

  it("keeps a finding under the lock, since a lost reply leaves no mark", () => {
    const { text, left } = repairedWhole(files, false);
    assert.match(text, /withLock/);
    assert.deepEqual(
      left.map(({ messageId }) => messageId),
      ["noSlot"],
    );
  });

  it("needs no step under the lock, where the provider is asked first", () => {
    const asking = `await withLock(job.data.id, async () => {
    const found = await (await fetch(\`https://haulier.test/shipments?order=\${job.data.id}\`)).json();
    if (found.length > 0) return;
    await ship(job.data.id);
  });`;
    const more = `import { withLock } from "surefoot-runtime";\nimport "./store.ts";\n${CLIENT}`;
    const { changed, left } = repairedWhole(withClients({ "worker.ts": worker(asking, more) }));
    assert.deepEqual([changed, left], [{}, []]);
  });

  it("gets a step around the helper that hands the response on", () => {
    const { text, left } = repairedWhole(files);
    assertHolds(text, 'guardStep({ action: "POST /shipments"', '() => post("/shipments", id)');
    assert.deepEqual(left, []);
  });
});

describe("a new value that a message and a row share", () => {
  const sending = (name) =>
    repairedWhole(
      withClients({
        "agent.ts": agent(
          `const ${name} = crypto.randomUUID();
    await slack.chat.postMessage({ channel: orderId, text: ${name} });
    await pool.query("UPDATE doors SET code = $1", [${name}]);
    return { orderId };`,
          "",
          "sendMessage",
        ),
      }),
    );

  it("is kept for the retry, and the fix says so", () => {
    const { text, risks } = sending("reference");
    assertHolds(text, 'const reference = await guardStep({ action: "make reference", ifUnknown: "retry" }');
    assert.match(risks, /kept in the store/);
  });

  it("is not put into the store where it is a secret", () => assert.equal(sending("password").text, ""));
});

describe("a job that runs a model's tools in a loop of its own", () => {
  it("does not tell their steps apart by the call's id, which is new on each try", () => {
    const { text } = repairedWhole(
      withClients({
        "tools.ts": `export const handlers = {
  async refund({ cents }) {
    return await stripe.refunds.create({ amount: cents });
  },
};
`,
        "worker.ts": worker(
          `const messages = [{ role: "user", content: job.data.text }];
  const { message } = (await new OpenAI().chat.completions.create({ model: "m", messages, tools: job.data.tools })).choices[0];
  for (const call of message.tool_calls) {
    const result = await handlers[call.function.name](JSON.parse(call.function.arguments));
    messages.push({ role: "tool", tool_call_id: call.id, content: JSON.stringify(result) });
  }
  await slack.chat.postMessage({ channel: job.data.to, text: message.content });`,
          'import OpenAI from "openai";\nimport { handlers } from "./tools.ts";',
        ),
      }),
    );
    assert.match(text, /action: "refunds.create"/);
    assert.doesNotMatch(text, /params: \{[^}]*call\.id/);
  });
});

describe("a helper's early exit that lies in a branch", () => {
  const sending = (exit, mark = "") => `import { tool } from "ai"; import { WebClient } from "@slack/web-api";
    async function send(kind, list, text) {
      ${exit}
      await new WebClient().chat.postMessage({ channel: list, text });
    }
    export const sendOffer = tool({ execute: ({ list, text }) => send("offer", list, text) });${mark}`;
  itReports("require-idempotency-key", {
    "does not rule out what follows": sending(
      `if (list) console.log(list); else if (kind === "offer") throw new Error("No list");`,
      " // <- noSlot",
    ),
    "unlike one that each run comes to": sending(`if (kind === "offer") throw new Error("Not yet");`),
  });
});

describe("the last branch of a dispatcher, before an else that throws", () =>
  itReports("require-idempotency-key", {
    "is a tool like the others": `${POOL} export async function executeTool(name, input) {
      if (name === "list_visits") return [];
      else if (name === "reserve_item") await pool.query("INSERT INTO holds (sku) VALUES ($1)", [input.sku]); // <- ownStore
      else throw new Error("Unknown");
    }`,
  }));

describe("a helper that declares a tool, with options after its function", () =>
  itReports("require-idempotency-key", {
    "names the tool": `import { defineTool } from "./define.ts"; import { Acme } from "acme-sdk"; const acme = new Acme();
      export const register = (server, scopes) => defineTool(server, "send_email", "Sends.", {}, async (input) => {
        await acme.outbox.add(input); // <- inferred
      }, { destructiveHint: false }, ["send"], scopes);`,
  }));

describe("an evaluation that runs the program's tools too", () => {
  it("is left unguarded, and keeps no finding alive", () => {
    const { changed, left } = repairedWhole({
      ...withClients({
        "agent.ts": `${agent("return await stripe.refunds.create({ amount: cents });")}export { act };\n`,
      }),
      "evals/replay.ts": `import { generateText } from "ai";
import { act } from "../agent.ts";
export const replay = (prompt: string) => generateText({ model: "m", prompt, tools: { act } });
`,
    });
    assert.deepEqual(Object.keys(changed), ["agent.ts"]);
    assert.deepEqual(left, []);
  });
});
