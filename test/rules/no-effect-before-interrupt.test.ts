import assert from "node:assert/strict";
import { CHARGE, POST, SLACK, STRIPE } from "./effects.ts";
import { assertHolds, findings, fixed, itReports } from "./samples.ts";

const RULE = "no-effect-before-interrupt";
const node = (body, head = "") => `import { interrupt, task } from "@langchain/langgraph"; ${SLACK} ${STRIPE} ${head}
export async function review({ id, cents, notified }) {
  ${body}
}`;
const mastra = (body) => `import { createStep } from "@mastra/core/workflows"; ${SLACK}
createStep({ id: "ask", execute: async ({ inputData: { id, cents }, resumeData, suspend }) => {
  ${body}
} });`;
const genkit = (body) => `import { genkit } from "genkit"; ${SLACK}
genkit({}).defineTool({ name: "ask" }, async ({ id, cents }, context) => {
  ${body}
});`;
const inngest = (body, head = "") => `import { inngest } from "./client"; ${SLACK} ${STRIPE} ${head}
inngest.createFunction({ id: "f" }, { event: "e" }, async ({ event, step }) => {
  const { id, cents } = event.data;
  ${body}
});`;

describe(RULE, () => {
  describe("reports", () =>
    itReports(RULE, {
      "a message before interrupt()": node(`await ${POST}; // <- before\ninterrupt("ok?");`),
      "a POST, and a new row": node(
        `await fetch(url, { method: "POST" }); // <- before\nawait prisma.request.create({ data: { id } }); // <- before\ninterrupt("ok?");`,
      ),
      "an effect and a pause that each lie in a helper": node(
        `await tell(id, cents); // <- before\nask();`,
        `const tell = (id, cents) => ${POST}; const ask = () => interrupt("ok?");`,
      ),
      "a helper that holds both, once": node(
        `await ask(id, cents);`,
        `\nasync function ask(id, cents) { await ${POST}; interrupt("ok?"); } // <- before`,
      ),
      "a flag in the state, which is not saved before the pause": node(
        `if (!notified) await ${POST}; // <- before\ninterrupt("ok?");`,
      ),
      "an effect between two pauses": node(`interrupt("a");\nawait ${POST}; // <- before\ninterrupt("b");`),
      "a loop of pauses": node(`for (const id of ids) { interrupt(id);\nawait ${POST}; } // <- before`),
      "Mastra's suspend": mastra(`await ${POST}; // <- before\nif (!resumeData) return suspend({});`),
      "a suspend that is not returned": mastra(`if (!resumeData) await suspend({});\nawait ${POST}; // <- after`),
      "Genkit's interrupt": genkit(`await ${POST}; // <- before\nif (!context.resumed) context.interrupt({});`),
      "Inngest code outside a step": inngest(`await ${POST}; // <- outside\nawait step.sleep("wait", "1d");`),
      "Cloudflare code outside a step": `import { WorkflowEntrypoint } from "cloudflare:workers"; ${SLACK}
export class W extends WorkflowEntrypoint { async run({ payload: { id, cents } }, step) { await ${POST}; await step.sleep("s", 1); } } // <- outside`,
      "Upstash code outside a step": `import { serve } from "@upstash/workflow/nextjs"; ${SLACK}
serve(async (context) => { await ${POST}; await context.run("s", () => 1); }); // <- outside`,
    }));

  describe("is silent on", () =>
    itReports(RULE, {
      "an effect after the pause": node(`interrupt("ok?");\nawait ${POST};`),
      "another branch": node(`if (cents < 5) { await ${POST}; return; }\ninterrupt("ok?");`),
      "a key": node(`await stripe.charges.create({ amount: cents }, { idempotencyKey: id });\ninterrupt("ok?");`),
      "a task": node(
        `await tell(id, cents);\ninterrupt("ok?");`,
        `const tell = task("tell", async (id, cents) => ${POST});`,
      ),
      "an upsert, an update and a log": node(
        `await prisma.request.upsert({ where: { id } }); await prisma.request.update({ where: { id }, data: { cents } }); await prisma.auditLog.create({ data: { id } });\ninterrupt("ok?");`,
      ),
      "a look at the store first": node(
        `const existing = await prisma.request.findUnique({ where: { id } });\nif (!existing) await ${POST};\ninterrupt("ok?");`,
      ),
      "a function of the same name": `${SLACK} import { interrupt } from "os-tools"; export async function stop(id, cents) { await ${POST}; interrupt(); }`,
      "the first pass of a Mastra step": mastra(
        `const { approved } = resumeData ?? {};\nif (!approved) { await ${POST}; return suspend({}); }`,
      ),
      "the first pass of a Genkit tool": genkit(`if (!context.resumed) { await ${POST}; context.interrupt({}); }`),
      "a step, and an event sent as one": inngest(
        `await step.run("tell", () => ${POST}); await step.sendEvent("e", { name: "e" }); await step.sleep("wait", "1d");`,
      ),
      "a step under a name of the user's own": inngest(
        `await traced(step, "tell", () => ${POST}); await step.sleep("wait", "1d");`,
      ),
      "an effect after the last step": inngest(`await step.sleep("wait", "1d"); await ${POST};`),
    }));

  it("is the only finding for a payment with no key", () => {
    const sample = inngest(`await ${CHARGE}; await step.sleep("wait", "1d");`);
    assert.deepEqual(
      findings(undefined, sample).map(({ messageId }) => messageId),
      ["outside"],
    );
  });

  describe("its fix", () => {
    const fix = (sample, preset) => fixed(sample, { rule: RULE, preset });
    it("guards the effect in the scope of LangGraph's task", () => {
      const { text, applied } = fix(node(`await ${CHARGE};\ninterrupt("ok?");`));
      assertHolds(
        text,
        `scope: getConfig()?.configurable?.checkpoint_ns`,
        `keyed: { forMs: 86400000 }`,
        `{ idempotencyKey: key }`,
      );
      assert.match(applied[0].unsafe, /MissingStoreError.*configure\(\{ store: /);
    });
    it("guards a Mastra step in the scope of its run", () =>
      assertHolds(fix(mastra(`await ${POST};\nif (!resumeData) return suspend({});`)).text, "scope: runId"));
    it("returns a suspend", () =>
      assertHolds(fix(mastra(`if (!resumeData) await suspend({});\nawait ${POST};`)).text, "return await suspend({})"));
    it("makes a step, with a key where there is a slot", () =>
      assertHolds(
        fix(inngest(`await ${CHARGE}; await step.sleep("wait", "1d");`)).text,
        `await step.run("charges.create", () => stripe.charges.create(`,
        `{ scope: runId }`,
      ));
    it("guards an effect whose result is used", () =>
      assertHolds(
        fix(inngest(`const { ts } = await ${POST}; await step.sleep(ts, "1d");`)).text,
        `const { ts } = await guardEffect(`,
      ));
  });

  describe("a thrown interrupt", () =>
    itReports(RULE, {
      "after an effect": node(`await ${POST}; // <- before\nif (!notified) throw new NodeInterrupt("ask");`),
      "before an effect": node(`if (!notified) throw new NodeInterrupt("ask");\nawait ${POST};`),
    }));
});
