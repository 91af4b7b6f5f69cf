import assert from "node:assert/strict";
import { compiler } from "./compile.ts";
import { assertHolds, assertNoFix, assertReports, findings, fixed, itReports } from "./samples.ts";

const RULE = "no-unversioned-decision";
const AI = `import { tool } from "ai"; import { z } from "zod";`;
const PG = `${AI} import { Pool } from "pg"; const pool = new Pool();`;
const PAY = `import Stripe from "stripe"; const stripe = new Stripe("k");`;
const STRIPE = `${AI} ${PAY}`;
const charge = (id) => `pool.query("SELECT * FROM charges WHERE id = $1", [${id}])`;
const SELECT = `pool.query("SELECT id, status, version FROM orders WHERE id = $1", [id])`;
const toolOf = (name, inputs, body) =>
  `export const ${name} = tool({ description: "${name}", inputSchema: z.object({ ${inputs.map((one) => `${one}: z.string()`).join(", ")} }), execute: async ({ ${inputs.join(", ")} }) => {\n${body}\n} });`;
const GET = toolOf("getOrder", ["id"], `return (await ${SELECT}).rows[0];`);
const cancel = (line) => toolOf("cancelOrder", ["orderId"], line);
const CANCEL = `await pool.query("UPDATE orders SET status = 'cancelled' WHERE id = $1", [orderId]);`;

describe("a decision that the model makes between two tool calls", () => {
  itReports(
    RULE,
    {
      "the same table": `${PG}\n${GET}\n${cancel(`${CANCEL} // <- acrossTools`)}`,
      "an action on the same route": `${AI}
        ${toolOf("getOrder", ["id"], "return (await fetch(`${base}/orders/${id}`)).json();")}
        ${cancel('await fetch(`${base}/orders/${orderId}/cancel`, { method: "POST" }); // <- acrossTools')}`,
      "money on account of the record": `${PG}\n${GET}\n${cancel(`await stripe.refunds.create({ metadata: { orderId } }); // <- acrossTools`)}`,
      "two branches of one handler": `${PG} import { Server } from "@modelcontextprotocol/sdk/server/index.js"; import { CallToolRequestSchema } from "@modelcontextprotocol/sdk/types.js";
        new Server().setRequestHandler(CallToolRequestSchema, async (request) => {
          const { id, orderId } = request.params.arguments;
          switch (request.params.name) {
            case "get": return ${SELECT};
            case "cancel": return ${CANCEL} // <- acrossTools
          }
        });`,
      "two files, where they are put into one set": {
        "main.ts": `import { getOrder } from "./get.js"; import { cancelOrder } from "./cancel.js";
          generateText({ tools: { getOrder,
            cancelOrder } }); // <- acrossTools`,
        "get.ts": `${PG} ${GET}`,
        "cancel.ts": `${PG} ${cancel(CANCEL)}`,
      },
      "not with a fresh read": `${PG} ${GET} ${cancel(`const id = orderId; if ((await ${SELECT}).rows[0].status !== "open") return; ${CANCEL}`)}`,
      "not with a condition": `${PG} ${GET} ${cancel(CANCEL.replace("= $1", "= $1 AND status = 'open'"))}`,
      "not a write that only adds": `${PG} ${GET} ${cancel(CANCEL.replace("status = 'cancelled'", "views = views + 1"))}`,
      "not where no tool shows the record": `${PG} ${cancel(CANCEL)}`,
    },
    "strict",
  );

  it("is left to strict", () => assert.deepEqual(findings(RULE, `${PG} ${GET} ${cancel(CANCEL)}`), []));

  const programs = compiler(import.meta.dirname);
  function fix(sample, ...parts) {
    const { text } = fixed(sample, { rule: RULE, preset: "strict" });
    assertHolds(text, ...parts);
    programs.add(text);
  }

  it("takes a version column only if the read tool returns it", () => {
    fix(
      `${PG}\n${GET}\n${cancel(`${CANCEL}\nreturn { orderId };`)}`,
      `version: z.number().int().describe("The version that getOrder last returned.`,
      `version = version + 1 WHERE id = $1 AND version = $2", [orderId, version]`,
      `throw new StaleDecisionError("cancelOrder", ["order"])`,
    );
    const hiding = toolOf("getOrder", ["id"], `const { rows } = await ${SELECT};\nreturn { status: rows[0].status };`);
    fix(
      `${PG}\n${hiding}\n${cancel(`${CANCEL}\nreturn { orderId };`)}`,
      `{ status: rows[0].status, orderVersion: orderSeen.version }`,
    );
  });

  it("otherwise shows a fingerprint, which each write tool compares", () => {
    const refund = (name) =>
      toolOf(
        name,
        ["chargeId"],
        `return stripe.refunds.create({ charge: chargeId }, { idempotencyKey: "${name}" + chargeId });`,
      );
    fix(
      `${PG} ${PAY}\n${toolOf("getCharge", ["id"], `return ${charge("id")};`)}\n${refund("refund")}\n${refund("goodwill")}`,
      `return { charge: chargeSeen.value, chargeVersion: chargeSeen.version };`,
      `const chargeNow = await observe( "charge", () => ${charge("chargeId")}`,
      `if (chargeNow.version !== chargeVersion) throw new StaleDecisionError("goodwill", ["charge"]);`,
    );
  });

  it("gives a concise read tool a body", () => {
    fix(
      `${PG}
      export const get = tool({ inputSchema: z.object({ id: z.string() }), execute: ({ id }) => ${charge("id")} });
      ${toolOf("note", ["id", "note"], `return pool.query("UPDATE charges SET note = $2 WHERE id = $1", [id, note]);`)}`,
      `execute: async ({ id }) => { const chargeSeen = await observe(`,
    );
  });

  it("compares no service's whole answer, which may differ on each read", () =>
    assertNoFix(
      RULE,
      `${STRIPE} ${toolOf("get", ["id"], `return stripe.customers.retrieve(id);`)}
      ${toolOf("rename", ["id", "name"], `return stripe.customers.update(id, { name });`)}`,
      "strict",
    ));

  it("adds a block to an MCP answer", () => {
    fix(
      `
      import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js"; import { z } from "zod";
      const server = new McpServer({ name: "n", version: "1" });
      import { Pool } from "pg"; const pool = new Pool();
      const load = async (id: string) => (await pool.query("SELECT * FROM docs WHERE id = $1", [id])).rows[0];
      server.registerTool("get_doc", { inputSchema: { id: z.string() } }, async ({ id }) => {
        const doc = await load(id);
        return { content: [{ type: "text", text: JSON.stringify(doc) }] };
      });
      server.registerTool("put_doc", { inputSchema: { id: z.string(), body: z.string() } }, async (input) => {
        const { rowCount } = await pool.query("UPDATE docs SET body = $2 WHERE id = $1", [input.id, input.body]);
        return { content: [{ type: "text", text: JSON.stringify({ rowCount }) }] };
      });`,
      '{ type: "text", text: `docVersion: ${docSeen.version}` }',
      `observe("doc", () => load(input.id))`,
      `docNow.version !== input.docVersion`,
    );
  });

  it("offers nothing where the new input would leak, or the answer has a schema", () => {
    const get = toolOf("getCharge", ["id"], `return stripe.charges.retrieve(id);`);
    const refund = toolOf("refund", ["charge"], `return stripe.refunds.create({ charge });`);
    const passing = refund
      .replace("({ charge }) =>", "(input) =>")
      .replace("({ charge })", "({ ...input, charge: input.charge })");
    assertNoFix(RULE, `${STRIPE} ${get} ${passing}`, "strict");
    assertNoFix(RULE, `${STRIPE} ${get.replace("execute", "outputSchema: Charge, execute")} ${refund}`, "strict");
  });

  it("leaves code that compiles under strict", () => programs.assertAllCompile());
});

describe("a decision that waits in a queue", () => {
  const producer = (data, marker = "") => `
    import { generateText } from "ai"; import { Queue, Worker } from "bullmq"; const refunds = new Queue("refunds");
    export async function review(id) {
      const charge = await stripe.charges.retrieve(id);
      if (charge.disputed) return;
      const { text } = await generateText({ prompt: charge.description });
      if (text === "yes") await refunds.add("refund", ${data});${marker}
    }`;
  const worker = (first = "") =>
    `\nnew Worker("refunds", async (job) => { ${first} await stripe.refunds.create({ charge: job.data.id }, { idempotencyKey: job.id }); });`;

  itReports(RULE, {
    "an amount, for a job that is out of sight": producer(`{ id, cents: charge.amount }`, " // <- queued"),
    "only an id, for a job that does not look again": producer(`{ id }`, " // <- queued") + worker(),
    "not only an id, for a job that is out of sight": producer(`{ id }`),
    "not with a version": producer(`{ id, cents: charge.amount, version: charge.metadata.version }`),
    "not for a job that looks again":
      producer(`{ id, cents: charge.amount }`) +
      worker(`if ((await stripe.charges.retrieve(job.data.id)).disputed) return;`),
  });

  it("follows an event to its function", () =>
    assertReports(
      RULE,
      `
      ${STRIPE} import { Inngest } from "inngest"; const inngest = new Inngest({ id: "a" });
      ${toolOf("refund", ["id"], `if ((await stripe.charges.retrieve(id)).disputed) return;\nawait inngest.send({ name: "refund/wanted", data: { id } }); // <- queued`)}
      inngest.createFunction({ id: "pay", triggers: [{ event: "refund/wanted" }] }, ({ event }) => stripe.refunds.create({ charge: event.data.id }));`,
    ));

  it("is saved with the job, and restored there", () =>
    assertHolds(
      fixed(producer(`{ id }`) + worker(), { rule: RULE }).text,
      `{ id, decision: saveDecision({ action: "review", inputs: [chargeSeen] }) }`,
      `guardDecision(restoreDecision(job.data.decision, { charge: () => stripe.charges.retrieve(job.data.id) }), () => stripe.refunds`,
    ));
});
