import assert from "node:assert/strict";
import { ESLint } from "eslint";
import plugin from "../../eslint-plugin/src/index.ts";
import { folderWith, writeFiles } from "../project/folder.ts";
import { checkJson, checkout, PROSE_RESULT, RANDOM_KEY, read, surefoot } from "./command.ts";
import { caller, customer, HEAD, helper, KEYED, RANDOM, toolThat, transfer } from "./shop.ts";

const BASELINE = "surefoot.baseline.jsonl";
const messages = (folder, ...args) => checkJson(folder, ...args).flatMap(({ messages }) => messages);
const inHelper = (body) => ({ "a.js": caller(), "helper.js": HEAD + helper(body) });
const inOneFile = (...parts) => ({ "a.js": HEAD + parts.join("") });
const sms = (text) => `await twilio("a", "b").messages.create({ to: id, body: "${text}" });`;
const texting = (...bodies) => ({
  "a.js": caller(),
  "helper.js": `import twilio from "twilio";\n${helper(bodies.join("\n"))}`,
});
const dispatcher = (...names) =>
  inOneFile(
    helper(transfer()),
    `server.setRequestHandler(CallToolRequestSchema, async ({ params: { name, arguments: { id } } }) => {
      switch (name) { ${names.map((name) => `case "${name}": await act(id); break;`).join("\n")} }
      return { content: [], structuredContent: { id } };
    });`,
  );
const dropping = (body) => ({ "a.js": caller().replace("await act", "act"), "helper.js": HEAD + helper(body) });
const catching = (body) => inOneFile(toolThat(`try { ${body} } catch { return { ok: true }; }`));

function afterChange(before, after) {
  const folder = folderWith({ "package.json": '{ "type": "module" }', ...before });
  surefoot(folder, "baseline");
  assert.match(surefoot(folder, "check").stdout, /no new problems\. The baseline hides/);
  writeFiles(folder, after);
  return folder;
}

async function underEslint(cwd) {
  const eslint = new ESLint({ cwd, overrideConfigFile: true, overrideConfig: plugin.configs.recommended });
  return (await eslint.lintFiles(".")).flatMap(({ messages }) => messages.map(({ message }) => message));
}

describe("what the baseline accepts", () => {
  for (const [name, before, after, news] of [
    ["a helper gains a transfer", inHelper(customer()), inHelper(customer() + transfer()), /transfers\.create/],
    ["a helper gains the same call again", inHelper(transfer()), inHelper(transfer() + transfer()), /transfers/],
    ["a helper gains a second message", texting(sms("a")), texting(sms("a"), sms("b")), /messages\.create/],
    [
      "a new tool calls a helper in its file",
      inOneFile(helper(transfer()), toolThat("await act(id);")),
      inOneFile(helper(transfer()), toolThat("await act(id);"), toolThat("await act(id);", "payout")),
      /tool payout/,
    ],
    ["a new file's tool reaches a random key", inHelper(transfer(RANDOM)), { "b.js": caller("payout") }, /tool payout/],
    ["a new file's tool has an old one's name", inHelper(transfer(RANDOM)), { "b.js": caller() }, /tool pay/],
    ["a new branch of a dispatcher calls a helper", dispatcher("pay"), dispatcher("pay", "payout"), /tool payout/],
    [
      "a dropped call gains a transfer",
      dropping(customer(KEYED)),
      dropping(customer(KEYED) + transfer(KEYED)),
      /transfers/,
    ],
    [
      "a swallowing `catch` gains a transfer",
      catching(customer(KEYED)),
      catching(transfer(KEYED) + customer(KEYED)),
      /transfers/,
    ],
    [
      "one random key is mended and another added",
      inOneFile(toolThat(customer(RANDOM))),
      inOneFile(toolThat(customer(KEYED) + transfer(RANDOM))),
    ],
    [
      "the same, on two calls of one kind",
      inOneFile(toolThat(transfer(RANDOM))),
      inOneFile(toolThat(transfer(KEYED) + transfer(RANDOM, 7))),
    ],
  ]) {
    it(`fails when ${name}`, async () => {
      const folder = afterChange(before, after);
      const found = messages(folder);
      assert.equal(found.length, 1);
      if (news) assert.match(found[0].related.at(-1).message, new RegExp(`^New since the baseline: .*${news.source}`));
      assert.deepEqual(await underEslint(folder), [found[0].message]);
      surefoot(folder, "baseline", "--prune");
      assert.equal(messages(folder).length, 1, "pruning adds nothing");
      surefoot(folder, "baseline");
      assert.deepEqual(messages(folder), []);
    });
  }

  for (const [name, before, after] of [
    ["a helper gains a keyed transfer", inHelper(customer()), inHelper(customer() + transfer(KEYED))],
    ["a helper loses its first effect", inHelper(customer() + transfer()), inHelper(transfer())],
    [
      "the first of two random keys is mended",
      inOneFile(toolThat(customer(RANDOM) + transfer(RANDOM))),
      inOneFile(toolThat(customer(KEYED) + transfer(RANDOM))),
    ],
    ["the only tool that reached it is gone", inHelper(transfer(RANDOM)), { "a.js": "" }],
    ["one of two branches is gone", dispatcher("pay", "payout"), dispatcher("payout")],
  ]) {
    it(`passes when ${name}`, () => {
      const folder = afterChange(before, after);
      assert.deepEqual(messages(folder), []);
      surefoot(folder, "baseline", "--prune");
      assert.deepEqual([messages(folder).length, messages(folder, "--no-baseline").length], [0, 1]);
    });
  }
});

describe("the baseline's versions", () => {
  const [first, second] = [1, 2].map((version) => read(checkout, `test/cli/fixtures/baseline.v${version}.jsonl`));
  const files = { "src/refund.js": RANDOM_KEY, 'src/na\u00efve "name".js': PROSE_RESULT };

  it("reads and writes version 2 as it was first stored", () => {
    const folder = folderWith(files);
    surefoot(folder, "baseline");
    assert.equal(read(folder, BASELINE), second);
    assert.deepEqual(messages(folder), []);
  });

  it("accepts what version 1 did, and leaves it as it is when pruning", () => {
    const folder = folderWith({ ...files, [BASELINE]: first });
    assert.deepEqual(messages(folder), []);
    assert.match(surefoot(folder, "baseline", "--prune").stdout, /`surefoot baseline --migrate` renews/);
    assert.equal(read(folder, BASELINE), first);
  });

  it("migrates version 1, and accepts nothing new", () => {
    const folder = folderWith({ ...files, "new.js": RANDOM_KEY, [BASELINE]: first });
    for (let times = 0; times < 2; times++) {
      assert.equal(surefoot(folder, "baseline", "--migrate").status, 0);
      assert.equal(read(folder, BASELINE), second);
    }
    assert.equal(messages(folder).length, 1);
  });

  it("keeps the old entries of files that a migration leaves out", () => {
    const folder = folderWith({ ...files, [BASELINE]: first });
    assert.match(surefoot(folder, "baseline", "--migrate", "src/refund.js").stdout, /Of version 1: 1,/);
    assert.deepEqual(messages(folder), []);
    surefoot(folder, "baseline", "--migrate");
    assert.equal(read(folder, BASELINE), second);
  });
});
