import assert from "node:assert/strict";
import { RESEND, STRIPE } from "./effects.ts";
import { assertNoFix, findings, lineOf, OTHER_RULES } from "./samples.ts";
import { repairedWhole } from "./whole.ts";

const REFUND = "return stripe.refunds.create({ charge: item.id });";
const HELPERS = {
  "pays with no key": [REFUND, "require-idempotency-key"],
  "pays with a random key": [
    "return stripe.refunds.create({ charge: item.id }, { idempotencyKey: crypto.randomUUID() });",
    "no-random-idempotency-key",
  ],
  "leaves an error unread": [
    "await resend.emails.send({ to: item.to }, { idempotencyKey: `mail-${item.id}` });",
    "no-swallowed-failure",
  ],
  "is sound": ["return stripe.refunds.create({ charge: item.id }, { idempotencyKey: `refund-${item.id}` });"],
};

const sample = (helper, use) => `import { generateText, tool } from "ai"; import { z } from "zod"; ${STRIPE} ${RESEND}
async function handle(item) { ${helper} }
export const act = tool({ inputSchema: z.object({ items: z.array(z.any()) }), execute: async ({ items }) => {
  ${use}
  return { ok: true, count: items.length };
} });
export const turn = (userId, chatId, messageId) => generateText({ model: "m", tools: { act } });`;

const found = (text) => findings(OTHER_RULES, text).map(({ place, messageId }) => `${lineOf(place)} ${messageId}`);
const waitingForAll = (callback) => `await Promise.all(items.map(${callback}));`;

describe("a helper that is passed by name, and", () => {
  const uses = [
    waitingForAll,
    (callback) => `await Promise.allSettled(items.map(${callback}));`,
    (callback) => `items.forEach(${callback});`,
    (callback) => `await Promise.resolve(items[0]).then(${callback});`,
  ];
  for (const [title, [helper, rule]] of Object.entries(HELPERS))
    it(`${title}, is judged as if a callback called it`, () => {
      assert.equal(findings(rule ?? OTHER_RULES, sample(helper, waitingForAll("handle"))).length, rule ? 1 : 0);
      for (const use of uses)
        assert.deepEqual(found(sample(helper, use("handle"))), found(sample(helper, use("(item) => handle(item)"))));
    });

  it("wants a key, gets none until a callback calls it", () => {
    const named = sample(REFUND, waitingForAll("handle"));
    assertNoFix("require-idempotency-key", named);
    const { text, left } = repairedWhole({ "agent.ts": named });
    assert.equal(text, "");
    assert.match(left[0].refusal, /passed by name/);
    const called = sample(REFUND, waitingForAll("(item) => handle(item)"));
    assert.match(repairedWhole({ "agent.ts": called }).text, /guardStep/);
  });
});
