import assert from "node:assert/strict";
import MarkdownIt from "markdown-it";
import { KEY_FROM_HELPER, RANDOM_KEY } from "../cli/command.ts";
import { editorWith, stopServers } from "./client.ts";

// It would otherwise refuse links to files.
const renderer = Object.assign(new MarkdownIt({ html: true, linkify: true }), { validateLink: () => true });
const render = (markdown) => renderer.render(markdown);
const tagsIn = (markdown) => render(markdown).match(/<\w+/g);

async function hoverOn(text, target, name = "tool.ts") {
  const editor = await editorWith({});
  await editor.open(name, text);
  return editor.hover(name, target);
}

const keyed = (call) => hoverOn(`import { intentKey } from "surefoot-runtime";\nconst key = ${call};`, "intentKey(");

describe("hovers", () => {
  afterEach(stopServers);

  it("walk through a finding step by step, and lead to the fix and the rule's page", async () => {
    const editor = await editorWith(KEY_FROM_HELPER);
    await editor.open("tool.js");
    const html = render(await editor.hover("tool.js", "newKey()"));
    assert.match(html, /<ol>\s*<li>The tool <code>refund<\/code> can be run again/);
    assert.ok(html.includes(`differs each time. <a href="${editor.uri("keys.js")}#L1,29">keys.js:1</a>`), html);
    assert.match(html, /Derive the key from the intent[^]*Unsafe/);
    assert.match(html, /docs\/rules\/no-random-idempotency-key\.md/);
    assert.equal(await editor.hover("tool.js", "sk_test"), undefined);
  });

  it("leave the chain out where the editor shows it already", async () => {
    const editor = await editorWith(KEY_FROM_HELPER);
    await editor.open("tool.js");
    const text = await editor.hover("tool.js", "newKey()", { showsChain: true });
    assert.match(text, /^\*\*Quick fix/);
    assert.doesNotMatch(text, /can be run again/);
  });

  it("say what an intentKey covers", async () => {
    const text = await keyed('intentKey("refund", { charge, amount: order.total, ...rest }, { scope: job.id })');
    assert.match(text, /- the action `refund`\n- `charge`\n- `amount`: `order.total`\n- all of `rest`/);
    assert.match(text, /Scope:\*\* `job.id`/);
  });

  it("tell each kind of scope apart", async () => {
    assert.match(await keyed('intentKey("a", {})'), /withIntentScope/);
    assert.match(await keyed('intentKey("a", {}, { maxLength: 20 })'), /withIntentScope/);
    assert.match(await keyed('intentKey("a", {}, { scope: null })'), /for ever/);
    assert.match(await keyed('intentKey("a", {}, optionsFor(job))'), /could not be traced/);
  });

  it("know the runtime's intentKey under another name, and no other of that name", async () => {
    const renamed = 'const { intentKey: keyOf } = require("surefoot-runtime");\nkeyOf("pay", {});';
    assert.match(await hoverOn(renamed, "keyOf("), /the action `pay`/);
    assert.equal(await hoverOn('const intentKey = (a) => a;\nintentKey("pay");', "intentKey("), undefined);
  });

  const MARKUP = ["[a](command:x)", "`<img src=x>`", "``*a*", "\n# a\n- b", "![a](https://example.com)", "&lt;\\"];

  it("keep the user's strings text", async () => {
    const hover = (text) => keyed(`intentKey(${JSON.stringify(text)}, { ${JSON.stringify(text)}: 1 })`);
    const expected = tagsIn(await hover("plain"));
    for (const text of MARKUP) assert.deepEqual(tagsIn(await hover(text)), expected, text);
  });

  it("keep the user's names of tools and files text", async () => {
    const hover = (name, file) => {
      const text = RANDOM_KEY.replace("tool({", `server.registerTool(${JSON.stringify(name)}, {`).replace(
        "execute:",
        "},",
      );
      return hoverOn(text.replace(/,\n\}\);\n$/, ");"), "crypto.", file);
    };
    const expected = tagsIn(await hover("plain", "tool.ts"));
    for (const name of MARKUP) assert.deepEqual(tagsIn(await hover(name, "[a](b) *c* _d_).ts")), expected, name);
  });
});
