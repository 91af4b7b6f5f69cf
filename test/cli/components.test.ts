import assert from "node:assert/strict";
import { ESLint } from "eslint";
import plugin from "../../eslint-plugin/src/index.ts";
import { scriptsIn } from "../../eslint-plugin/src/project/component-scripts.ts";
import { folderWith } from "../project/folder.ts";
import { checkJson, RANDOM_KEY, read, surefoot, WITH_RUNTIME } from "./command.ts";
import { caller, HEAD, helper, RANDOM, toolThat, transfer } from "./shop.ts";

const indented = (code, margin) => code.replace(/^(?=.)/gm, margin);
const AROUND = {
  "a.vue": (code) =>
    `<template>\n  <p title="💶 <script>">it's</p>\n</template>\n<script setup lang="ts">\n${code}</script>\n`,
  "a.svelte": (code) => `<!-- <script>( -->\n<script>\n${code}</script>\n{#if a < b}it's{/if}\n`,
  "a.astro": (code) => `---\n${code}---\n<p>支払い</p>\n`,
};
const messages = (folder, ...args) => checkJson(folder, ...args).flatMap(({ messages }) => messages);

describe("the scripts of a component", () => {
  for (const [path, text, ...expected] of [
    ["a.vue", '<script lang="ts" generic="T extends A<B>">a</script><script setup>b</script >', "ts a", "js b"],
    ["a.vue", "<template><template #x></template><script>no</script></template><script>a</script>", "js a"],
    ["a.vue", '<docs>\n<script>no</script></docs><script src="x" /><script lang=tsx>a</script>', "tsx a"],
    ["a.vue", '<template>{{ "<template>" }}</template><script>a</script>', "js a"],
    ["a.svelte", "<svelte:head><script>no</script></svelte:head><script module>a</script>", "js a"],
    ["a.svelte", "{@html `<script>${no}</script>`}<script lang='typescript'>a</script>", "ts a"],
    ["a.svelte", '<script type="application/ld+json">{}</script><Script>no</Script><style>/*<script>*/</style>'],
    ["a.svelte", "<script>never closed", "js never closed"],
    ["a.astro", '\r\n---\r\na("<script>")\r\n---\r\n<hr>\n---\n<script>b</script>', 'ts a("<script>")', "ts b"],
    ["a.astro", "<p>\n---\nno\n---\n</p>"],
  ]) {
    it(`are found in ${JSON.stringify(text)}`, () => {
      const found = scriptsIn(path, text).map(
        ({ start, end, language }) => `${language} ${text.slice(start, end).trim()}`,
      );
      assert.deepEqual(found, expected);
    });
  }

  for (const [name, around] of Object.entries(AROUND)) {
    const linesBefore = around("\0").split("\0")[0].split("\n").length - 1;

    it(`are checked and fixed in ${name} as in a file of their own, however it is saved`, () => {
      for (const saved of [(text) => text, (text) => `\uFEFF${text.replaceAll("\n", "\r\n").replaceAll("  ", "\t")}`]) {
        const folder = folderWith({ ...WITH_RUNTIME, [name]: saved(around(RANDOM_KEY)), "b.js": saved(RANDOM_KEY) });
        const [own, plain] = messages(folder);
        assert.deepEqual([own.line - linesBefore, own.column, own.message], [plain.line, plain.column, plain.message]);
        assert.equal(surefoot(folder, "fix", "--unsafe", "--incomplete").status, 0);
        assert.equal(
          read(folder, name),
          saved(around("\0")).replace("\0", () => read(folder, "b.js").replace("\uFEFF", "")),
        );
      }
    });

    it(`import, and are imported, in ${name}`, () => {
      const importing = folderWith({ [name]: around(caller()), "helper.js": HEAD + helper(transfer()) });
      assert.match(surefoot(importing, "check").stdout, /^a\.\w+:\d+:\d+ .*require-idempotency-key[^]*helper\.js:5/);
      const imported = folderWith({
        [name]: around(HEAD + helper(transfer())),
        "b.js": caller().replace("helper.js", name),
      });
      assert.match(surefoot(imported, "tools").stdout, /^pay .*transfers\.create/m);
    });

    it(`count as callers in ${name}`, () => {
      const folder = folderWith({ [name]: around(caller()), "helper.js": HEAD + helper(transfer(RANDOM)) });
      surefoot(folder, "baseline");
      assert.ok(read(folder, "surefoot.baseline.jsonl").includes(`"handler":"tool pay in ${name}"`));
    });
  }

  it("get their first import inside the script, at its indent", () => {
    const code =
      'server.registerTool("pay", {}, async ({ id }) => {\n\tawait fetch("https://a.example/pay", { method: "POST", body: id, headers: { "Idempotency-Key": crypto.randomUUID() } });\n});\n';
    const folder = folderWith({ ...WITH_RUNTIME, "a.svelte": AROUND["a.svelte"](indented(code, "\t")) });
    surefoot(folder, "fix", "--unsafe", "--incomplete", "--rule", "no-random-idempotency-key");
    assert.match(
      read(folder, "a.svelte"),
      /^<!--.*\n<script>\n\timport \{ intentKey \} from "surefoot-runtime";\n\n\tserver/,
    );
  });

  it("keep what the markup uses", () => {
    const code = `import { v4 } from "uuid";\n${RANDOM_KEY.replace("crypto.randomUUID", "v4")}`;
    const folder = folderWith({
      ...WITH_RUNTIME,
      "used.svelte": `<script>\n${code}</script>{v4()}`,
      "unused.svelte": `<script>\n${code}</script>`,
    });
    assert.equal(surefoot(folder, "fix", "--unsafe", "--incomplete").status, 0);
    assert.deepEqual(
      ["used.svelte", "unused.svelte"].map((name) => read(folder, name).includes("uuid")),
      [true, false],
    );
  });

  it("give no parameter to a function that an event would fill it for", () => {
    const script = `<script>\n${HEAD}${helper(transfer()).replace("export ", "")}${toolThat("await act(id);")}</script>\n`;
    const folder = folderWith({ ...WITH_RUNTIME, "a.svelte": `${script}<List onpick={act} />`, "b.svelte": script });
    surefoot(folder, "fix", "--unsafe", "--incomplete");
    assert.deepEqual(
      ["a.svelte", "b.svelte"].map((name) => read(folder, name).includes("function act(id) {")),
      [true, false],
    );
  });

  it("are checked, but not fixed, where there are several", () => {
    const text = `---\nif (!Astro.locals.user) return Astro.redirect("/");\n---\n<script>\n${RANDOM_KEY}</script>`;
    const [{ line, refusal, suggestions }] = messages(folderWith({ "a.astro": text }));
    assert.deepEqual([line, suggestions], [15, undefined]);
    assert.match(refusal, /several scripts/);
  });

  it("say what cannot be read, and obey a disable comment", () => {
    const folder = folderWith({
      "a.vue": "<template/>\n<script>\n  const = 1;\n</script>",
      "b.vue": '<script lang="coffee">a -> b</script>',
      "c.vue": AROUND["a.vue"](`/* eslint-disable */\n${RANDOM_KEY}`),
      "d.vue": "<template>No script</template>",
    });
    assert.deepEqual(
      messages(folder).map(({ line, column, message }) => `${line}:${column} ${message.slice(0, 26)}`),
      ["3:9 Parsing error: Unexpected ", '1:23 This script is in "coffee"'],
    );
  });

  it("follow the aliases that SvelteKit and Nuxt generate", () => {
    for (const [config, alias, place] of [
      ["svelte.config.js", "$lib", "src/lib"],
      ["nuxt.config.ts", "~", "app"],
    ]) {
      const page = AROUND["a.vue"](caller().replace("./helper.js", `${alias}/helper`));
      const folder = folderWith({
        [config]: "",
        "pages/a.vue": page,
        [`${place}/helper.js`]: HEAD + helper(transfer()),
      });
      assert.match(surefoot(folder, "tools").stdout, /^pay .*transfers\.create/m);
    }
  });

  it("give ESLint the same findings, whatever tree its parser makes", async () => {
    const cwd = folderWith({ "a.vue": AROUND["a.vue"](RANDOM_KEY) });
    const loc = { start: { line: 1, column: 0 }, end: { line: 1, column: 0 } };
    const parser = { parse: () => ({ type: "Program", body: [], tokens: [], comments: [], range: [0, 0], loc }) };
    const overrideConfig = [{ files: ["*.vue"], languageOptions: { parser } }, plugin.configs.recommended];
    const [result] = await new ESLint({ cwd, overrideConfigFile: true, overrideConfig }).lintFiles(".");
    const essence = ({ line, column, message, suggestions }) => ({ line, column, message, suggestions });
    assert.deepEqual(result.messages.map(essence), messages(cwd).map(essence));
    assert.equal(result.errorCount, 1);
  });
});
