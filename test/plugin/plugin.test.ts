import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import * as parser from "@typescript-eslint/parser";
import { ESLint } from "eslint";
import plugin from "../../eslint-plugin/src/index.ts";
import { toEslintRule } from "../../eslint-plugin/src/plugin/eslint-rule.ts";
import { CASES, filesOf } from "../cases/cases.ts";
import { checkJson, checkout, KEY_FROM_HELPER, PROSE_RESULT, SHARED_HELPER, RANDOM_KEY } from "../cli/command.ts";
import { folderWith, writeFiles } from "../project/folder.ts";

function eslintIn(cwd, config = plugin.configs.recommended, options = {}) {
  const overrideConfig = [
    { files: ["**/*.ts"], languageOptions: { parser } },
    { linterOptions: { reportUnusedDisableDirectives: "off" } },
    config,
  ];
  return new ESLint({ cwd, overrideConfigFile: true, overrideConfig, ...options });
}

/** What both doors must agree on, by file. ESLint's remarks on comments and on other rules are its own. */
function findings(results) {
  const ours = (messages) =>
    messages
      .filter(({ ruleId }) => ruleId?.startsWith("surefoot/"))
      .map((message) =>
        JSON.parse(
          JSON.stringify({
            ...message,
            related: undefined,
            consequence: undefined,
            refusal: undefined,
            nodeType: undefined,
          }),
        ),
      );
  const entries = results.map((result) => [
    result.filePath,
    { shown: ours(result.messages), silenced: ours(result.suppressedMessages) },
  ]);
  return Object.fromEntries(entries.filter(([, { shown, silenced }]) => shown.length + silenced.length > 0));
}

async function assertSameFindings(folder, preset = "recommended") {
  const fromEslint = findings(await eslintIn(folder, plugin.configs[preset]).lintFiles("."));
  assert.deepEqual(findings(checkJson(folder, "--preset", preset)), fromEslint);
  return fromEslint;
}

describe("ESLint and the command", () => {
  for (const preset of ["recommended", "strict"]) {
    it(`give the same findings and suggestions under ${preset}`, async () => {
      const folder = folderWith({
        ...KEY_FROM_HELPER,
        "prose.js": PROSE_RESULT,
        "saved.ts": `\uFEFF// 💶 支払い\r\n${RANDOM_KEY.replaceAll("\n", "\r\n").replaceAll("  ", "\t")}`,
        "bin.js": `#!/usr/bin/env node\n${RANDOM_KEY}`,
        "a.test.js": RANDOM_KEY,
        "tests/a.js": RANDOM_KEY,
        "old/a.js": RANDOM_KEY,
        "surefoot.config.json": '{ "ignores": ["old"] }',
        "quiet/surefoot.config.json": '{ "rules": { "no-random-idempotency-key": "off" } }',
        "quiet/off.js": RANDOM_KEY,
        "quiet/on-again.js": `/* eslint surefoot/no-random-idempotency-key: warn */\n${RANDOM_KEY}`,
      });
      writeFiles(folder, filesOf("bad"));
      const shown = Object.values(await assertSameFindings(folder, preset)).flatMap(({ shown }) => shown);
      assert.equal(shown.length, 5 + CASES.length);
      assert.deepEqual(
        [...new Set(shown.map(({ ruleId }) => ruleId.slice("surefoot/".length)))].sort(),
        Object.keys(plugin.rules).sort(),
      );
    });
  }

  it("read comments in the same way", async () => {
    const RULE = "surefoot/no-random-idempotency-key";
    const atTop = (comment) => `${comment}\n${RANDOM_KEY}`;
    const above = (comment) => RANDOM_KEY.replace("// The customer's money.", comment);
    const after = (comment) => RANDOM_KEY.replace("randomUUID() });", `randomUUID() }); ${comment}`);
    const expected = {
      silenced: [
        atTop("/* eslint-disable */"),
        atTop(`/* eslint-disable no-undef, '${RULE}' -- it is fine */`),
        atTop("/* eslint-disable */ /* eslint-enable no-undef */"),
        above("// eslint-disable-next-line"),
        above(`/* eslint-disable-next-line\n ${RULE} */`),
        after(`// eslint-disable-line ${RULE} -- once only`),
        after("/* eslint-disable-line */ /* eslint-enable */"),
      ],
      error: [
        atTop("// eslint-disable"),
        atTop("/* eslint-disable no-undef */"),
        atTop("/* eslint-disabled */"),
        atTop("/** eslint-disable */"),
        atTop(`/* eslint-disable */ /* eslint-enable ${RULE} */`),
        atTop(`/* eslint-disable ${RULE} */ /* eslint-enable */`),
        atTop(`// eslint ${RULE}: off`),
        atTop('const text = "/* eslint-disable */";'),
        above("// eslint-disable-next-line\n"),
        after("/* eslint-disable */"),
        after("/* eslint-disable-line\n */"),
      ],
      warning: [atTop(`/* eslint ${RULE}: 1 */`), after(`/* eslint "${RULE}": ["warn"] */ /* eslint ${RULE}: off */`)],
      absent: [atTop(`/* eslint ${RULE}: off */`), after(`/* eslint no-undef: 0, ${RULE}: "off" -- why */`)],
    };
    const files = Object.entries(expected).flatMap(([verdict, texts]) =>
      texts.map((text, at) => ({ name: `${verdict}-${at}.js`, text, verdict })),
    );
    const folder = folderWith(Object.fromEntries(files.map(({ name, text }) => [name, text])));
    const found = await assertSameFindings(folder);
    for (const { name, verdict } of files) {
      const result = found[join(folder, name)];
      assert.equal(result ? ["silenced", "warning", "error"][result.shown[0]?.severity ?? 0] : "absent", verdict, name);
    }
  });
});

describe("the ESLint plugin", () => {
  it("offers fixes as suggestions only", async () => {
    const [result] = await eslintIn(folderWith({ "a.js": RANDOM_KEY }), undefined, { fix: true }).lintFiles(".");
    assert.equal(result.output, undefined);
    assert.match(result.messages[0].suggestions[0].desc, /^\w.*\. Unsafe: \w/);
  });

  it("sees a changed import at once", async () => {
    const folder = folderWith(KEY_FROM_HELPER);
    const eslint = eslintIn(folder);
    assert.equal((await eslint.lintFiles("tool.js"))[0].errorCount, 1);
    writeFiles(folder, { "keys.js": "export const newKey = () => process.env.JOB_ID;" });
    assert.equal((await eslint.lintFiles("tool.js"))[0].errorCount, 0);
  });

  it("warns of an import that is nested too deeply, and lives on", async () => {
    const folder = folderWith({ ...KEY_FROM_HELPER, "keys.js": `export const newKey = () => ${"[".repeat(50_000)}` });
    const warned = once(process, "warning");
    assert.deepEqual((await eslintIn(folder).lintFiles("tool.js"))[0].messages, []);
    assert.match((await warned)[0].message, /keys\.js are not followed.*nested too deeply/);
  });

  it("gives all rules the same analysis of a file, and reports its failure once", async () => {
    const seen = [];
    const check = (facts) => {
      seen.push(facts);
      throw new Error("oops");
    };
    const rules = Object.fromEntries(["a", "b"].map((name) => [name, toEslintRule({ name, messages: {}, check })]));
    const config = { plugins: { own: { rules } }, rules: { "own/a": "error", "own/b": "error" } };
    const [{ messages }] = await eslintIn(folderWith({ "a.js": RANDOM_KEY }), config).lintFiles(".");
    assert.equal(messages.length, 1);
    assert.match(messages[0].message, /could not check this file.*oops/);
    assert.deepEqual([seen.length, new Set(seen).size], [2, 1]);
  });

  it("names the cause of a bad surefoot.config.json", async () => {
    const eslint = eslintIn(folderWith({ "a.js": "", "surefoot.config.json": '{ "ignore": [] }' }));
    await assert.rejects(eslint.lintFiles("."), /surefoot\.config\.json: Unknown setting "ignore"/);
  });

  it("links each rule to a page that exists", () => {
    const pages = Object.values(plugin.rules).map(({ meta }) => fileURLToPath(meta.docs.url));
    assert.deepEqual(
      pages.filter((page) => !existsSync(page)),
      [],
    );
  });

  it("suggests no fix that edits another file, and says why", async () => {
    const warned = once(process, "warning");
    const [{ messages }] = await eslintIn(folderWith(SHARED_HELPER)).lintFiles("a.ts");
    assert.deepEqual(
      messages.map(({ suggestions }) => suggestions),
      [undefined],
    );
    assert.match((await warned)[0].message, /a\.ts:3: The fix also edits `pay.ts`\. ESLint cannot: run `surefoot fix`/);
  });

  it("gives the same findings in oxlint", () => {
    const config = {
      jsPlugins: [join(checkout, "dist/index.js")],
      categories: { correctness: "off" },
      rules: plugin.configs.recommended.rules,
    };
    const folder = folderWith({
      ...KEY_FROM_HELPER,
      "prose.ts": PROSE_RESULT,
      ".oxlintrc.json": JSON.stringify(config),
    });
    writeFiles(folder, filesOf("bad"));
    const oxlint = join(checkout, "node_modules/oxlint/bin/oxlint");
    const { stdout } = spawnSync(process.execPath, [oxlint, "--format", "json"], { cwd: folder, encoding: "utf8" });
    const found = JSON.parse(stdout).diagnostics.map(
      ({ filename, labels, message }) => `${join(folder, filename)}:${labels[0]?.span.line} ${message}`,
    );
    const expected = checkJson(folder).flatMap(({ filePath, messages }) =>
      messages.map(({ line, message }) => `${filePath}:${line} ${message}`),
    );
    assert.equal(expected.length, 2 + CASES.length);
    assert.deepEqual(found.sort(), expected.sort());
  });
});
