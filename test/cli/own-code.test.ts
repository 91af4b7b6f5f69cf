import assert from "node:assert/strict";
import { ESLint } from "eslint";
import plugin from "../../eslint-plugin/src/index.ts";
import { folderWith } from "../project/folder.ts";
import { checkJson, surefoot } from "./command.ts";

const CODE = {
  "refund.js": `import { billing as money, orders, defineSkill } from "@acme/platform";

export const refund = defineSkill("refund", {
  perform: async ({ orderId }) => {
    await money.refund({ orderId }, { token: crypto.randomUUID() });
    return "Refunded.";
  },
});
`,
  "review.js": `import { generateText } from "ai";
import { orders, withOrder } from "@acme/platform";

export async function review(id) {
  const order = await orders.load(id);
  const { text } = await generateText({ prompt: order.notes });
  await orders.store(id, { notes: text });
}

export function reviewAlone(id) {
  return withOrder(id, async () => {
    const order = await orders.load(id);
    const { text } = await generateText({ prompt: order.notes });
    await orders.store(id, { notes: text });
  });
}
`,
};

const SETTINGS = {
  tools: ["defineSkill"],
  effects: [
    { call: "billing.refund", key: "1.token" },
    { call: "orders.store", kind: "update" },
  ],
  reads: ["orders.lo*"],
  guards: ["withOrder"],
};

const projectWith = (settings, code = CODE) =>
  folderWith({ ...code, "surefoot.config.json": JSON.stringify(settings) });
const places = (results) =>
  results.flatMap(({ filePath, messages }) =>
    messages.map(({ line, ruleId }) => `${filePath.split(/[/\\]/).at(-1)}:${line} ${ruleId.slice(9)}`),
  );

const FOUND = [
  "refund.js:5 no-random-idempotency-key",
  "refund.js:6 require-structured-result",
  "review.js:7 no-unversioned-decision",
];

describe("the user's own code, named in surefoot.config.json", () => {
  it("is silent until it is named", () => {
    const folder = projectWith({});
    assert.deepEqual(places(checkJson(folder)), []);
    assert.match(surefoot(folder, "tools").stdout, /No tools found/);
  });

  it("gives the same findings in the command and under ESLint", async () => {
    const cwd = projectWith(SETTINGS);
    assert.deepEqual(places(checkJson(cwd)), FOUND);
    const eslint = new ESLint({ cwd, overrideConfigFile: true, overrideConfig: plugin.configs.recommended });
    assert.deepEqual(places(await eslint.lintFiles(".")), FOUND);
  });

  it("takes a guard only against what it is said to stop", () => {
    const folder = projectWith({ ...SETTINGS, guards: [{ call: "withOrder", against: "repeats" }] });
    assert.deepEqual(places(checkJson(folder)), [...FOUND, "review.js:14 no-unversioned-decision"]);
  });

  it("shows in the inventory", () => {
    const [tool] = JSON.parse(surefoot(projectWith(SETTINGS), "tools", "--format", "json").stdout);
    assert.deepEqual([tool.name, tool.effects.map(({ call }) => call), tool.keyed], ["refund", ["money.refund"], "no"]);
  });

  it("finds a handler where the setting says, and behind a decorator", () => {
    const code = {
      "skills.ts": `import { skill, Skill } from "@acme/platform";
export const first = skill({ name: "first", perform: async () => fetch("/a", { method: "DELETE" }), onError() {} });
export class Skills {
  @Skill({ name: "second" })
  async remove() { await fetch("/b", { method: "DELETE" }); }
}`,
    };
    const folder = projectWith({ tools: [{ call: "skill", handler: "0.perform" }, "Skill"] }, code);
    const tools = JSON.parse(surefoot(folder, "tools", "--format", "json").stdout);
    assert.deepEqual(
      tools.map(({ name, effects }) => `${name}: ${effects[0]?.call}`),
      ["first: DELETE /a", "second: DELETE /b"],
    );
  });

  for (const [settings, message] of [
    [{ effects: "charge" }, /"effects" must be a list/],
    [{ effects: ["charge()"] }, /"call" in effects\[0\] is "charge\(\)"\. It must be a name/],
    [{ reads: [{}] }, /"call" in reads\[0\] is missing/],
    [{ effects: [{ call: "a", key: "last" }] }, /"key" in effects\[0\] is "last"/],
    [{ guards: [{ call: "a", kind: "lock" }] }, /Unknown field "kind" in guards\[0\]/],
    [{ keyHeaders: { "https://a.example": "Key" } }, /"keyHeaders" must give a host's name/],
  ]) {
    it(`refuses ${JSON.stringify(settings)}`, () => {
      const { status, stderr } = surefoot(projectWith(settings), "check");
      assert.equal(status, 2);
      assert.match(stderr, message);
    });
  }
});
