import assert from "node:assert/strict";
import { findings, itReports } from "./samples.ts";

const ACTIVITY = (marker) => `
  import Stripe from "stripe";
  const stripe = new Stripe("key");
  export async function charge(customer) {
    await stripe.paymentIntents.create({ customer, amount: 5, currency: "usd" }); ${marker}
  }`;
const dependingOn = (name) => JSON.stringify({ dependencies: { [name]: "1" } });

const TOOL = `import { tool } from "ai"; import fs from "node:fs"; import { Redis } from "ioredis";`;

describe("what counts as a handler", () => {
  itReports("require-idempotency-key", {
    "an activity, in a project that has Temporal": {
      "activities.ts": ACTIVITY("// <- missing"),
      "package.json": dependingOn("@temporalio/worker"),
    },
    "no function of an activities file in another project": {
      "activities.ts": ACTIVITY(""),
      "package.json": dependingOn("next"),
    },
    "a function with the directive of a step": ACTIVITY("// <- missing").replace(
      "{\n    await",
      '{ "use step";\n    await',
    ),
    "a callback under the new name of a destructured step": `
      import { Inngest } from "inngest"; import Stripe from "stripe";
      new Inngest({ id: "shop" }).createFunction({ id: "pay" }, async ({ event, step: steps }) => {
        await steps.run("pay", () => new Stripe("key").refunds.create({ charge: event.data.id, amount: 5 })); // <- missing
      });`,
  });
});

describe("a home-made factory", () => {
  const declaring = (call, marker) => `${ACTIVITY(marker).replace("export ", "")}\n${call}`;
  itReports("require-idempotency-key", {
    "with the name first": declaring(`defineTool("pay", "Pays", schema, charge);`, "// <- missing"),
    "with the server first": declaring(`registerTool(server, "pay", "Pays", schema, charge);`, "// <- missing"),
    "with options last": declaring(`registerTool(server, "pay", "Pays", schema, charge, meta());`, "// <- missing"),
    "but no function that only calls a tool": declaring(`callTool(client, "pay", args, charge);`, ""),
  });
});

describe("a step whose id is computed", () => {
  it("is not named after its result", () => {
    const [{ data }] = findings(
      "require-idempotency-key",
      `import Stripe from "stripe"; import { Inngest } from "inngest";
      new Inngest({ id: "a" }).createFunction({ id: "b" }, async ({ event, step }) => {
        const outcome = await step.run(event.id + "pay", () => new Stripe("k").refunds.create({ amount: 5 }));
      });`,
    );
    assert.doesNotMatch(JSON.stringify(data), /outcome/);
  });
});

describe("what counts as a tool's change", () => {
  itReports("require-structured-result", {
    "not a cache that a helper fills": `${TOOL}
      async function getPlanCached(id) { await new Redis().set(id, "free"); }
      tool({ execute: async ({ id }) => { await getPlanCached(id); return "Saved."; } });`,
    "not a token that is renewed on the way": `${TOOL}
      const refreshToken = () => fs.writeFileSync("app.json", "{}");
      tool({ execute: async () => { refreshToken(); return "Signed in successfully."; } });`,
    "the same write under another name": `${TOOL}
      async function setPlan(id) { await new Redis().set(id, "free"); }
      tool({ execute: async ({ id }) => { await setPlan(id); return "Saved."; } }); // <- prose`,
    "not one of the many functions in a table": `${TOOL}
      const table = [async () => "a", async () => "b", async () => "c", async () => { await new Redis().del("k"); }];
      for (const run of table) tool({ execute: async () => { await run(); return "Done"; } });`,
  });
});
