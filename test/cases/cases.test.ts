import assert from "node:assert/strict";
import { join } from "node:path";
import * as parser from "@typescript-eslint/parser";
import { ESLint } from "eslint";
import fc from "fast-check";
import { format } from "prettier";
import plugin from "../../eslint-plugin/src/index.ts";
import { rules } from "../../eslint-plugin/src/rules/index.ts";
import { checkJson, read, surefoot } from "../cli/command.ts";
import { folderWith } from "../project/folder.ts";
import { findings, lineOf } from "../rules/samples.ts";
import { editorWith, stopServers } from "../server/client.ts";
import { findingsOf } from "../wiring/check.ts";
import { CASES, filesOf } from "./cases.ts";
import { commented, extractions, renamed, reordered, wrappings } from "./disguises.ts";
import { withHelpersInlined, withRunsExtracted } from "./helpers.ts";

describe("the cases", () => {
  for (const { name, rule, line, bad, good } of CASES) {
    it(`${name}: one finding, and none once it is repaired`, () => {
      const [finding] = findings(rule, bad);
      assert.ok(finding && [finding.place, ...finding.related].map(lineOf).includes(line));
      assert.equal(findings(undefined, bad).length, 1);
      assert.deepEqual(
        findings(undefined, good).map(({ messageId }) => messageId),
        [],
      );
    });
  }

  it("cover every rule", () => {
    assert.deepEqual(new Set(CASES.map(({ rule }) => rule)), new Set(rules.map(({ name }) => name)));
  });

  after(stopServers);
  for (const preset of ["recommended", "strict"]) {
    it(`give the same findings in the command, under ESLint and in the editor, with ${preset}`, async () => {
      const cwd = folderWith(filesOf("bad"));
      const listed = (results) =>
        results
          .flatMap(({ filePath, messages }) => messages.map(({ line, message }) => `${filePath}:${line} ${message}`))
          .sort();
      const expected = listed(checkJson(cwd, "--preset", preset));
      const overrideConfig = [{ files: ["**/*.ts"], languageOptions: { parser } }, plugin.configs[preset]];
      assert.deepEqual(
        listed(await new ESLint({ cwd, overrideConfigFile: true, overrideConfig }).lintFiles(".")),
        expected,
      );

      const editor = await editorWith({}, { folder: cwd, settings: { preset } });
      const shown = [];
      for (const name of Object.keys(filesOf("bad"))) {
        const messages = (await editor.open(name)).map(({ range, message }) => ({
          line: range.start.line + 1,
          message,
        }));
        shown.push({ filePath: join(cwd, name), messages });
      }
      assert.deepEqual(listed(shown), expected);
    });
  }

  it("give the same findings however they are laid out, named, ordered and commented", async () => {
    const layouts = fc.record({
      printWidth: fc.integer({ min: 20, max: 200 }),
      useTabs: fc.boolean(),
      semi: fc.boolean(),
      singleQuote: fc.boolean(),
      quoteProps: fc.constantFrom("as-needed", "consistent"),
      arrowParens: fc.constantFrom("always", "avoid"),
      endOfLine: fc.constantFrom("lf", "crlf"),
    });
    const reported = (code) =>
      rules.flatMap(({ name }) => findings(name, code).map(({ messageId }) => `${name} ${messageId}`));
    for (const program of CASES.flatMap(({ bad, good }) => [bad, good])) {
      const expected = reported(program);
      const property = fc.asyncProperty(layouts, fc.infiniteStream(fc.nat()), async (layout, numbers) => {
        const next = (below) => numbers.next().value % below;
        const variant = await format(commented(reordered(renamed(program, next), next), next), {
          parser: "typescript",
          ...layout,
        });
        assert.deepEqual(reported(variant), expected, variant);
      });
      await fc.assert(property, { seed: program.length, numRuns: 2, endOnFailure: true, includeErrorInReport: true });
    }
  });

  for (const { name, bad, good } of CASES.filter(({ bad }) => extractions(bad).length > 0)) {
    it(`${name}: the same findings when a helper makes a call, in the file or in another`, () => {
      const rulesIn = (files) => findingsOf(files).map((finding) => finding.split(" ")[1]);
      for (const program of [bad, good]) {
        const expected = rulesIn({ "main.ts": program });
        for (const files of extractions(program)) assert.deepEqual(rulesIn(files), expected, files["main.ts"]);
      }
    });
  }

  for (const { name, bad, good } of CASES) {
    it(`${name}: the same findings when statements move into a helper, or out of one`, () => {
      const rulesIn = (files) => findingsOf(files).map((finding) => finding.split(" ")[1]);
      for (const program of [bad, good]) {
        const runs = withRunsExtracted(program);
        const numRuns = Number(process.env.EXTRACTIONS ?? 4);
        const some = fc.shuffledSubarray(runs, {
          minLength: Math.min(numRuns, runs.length),
          maxLength: Math.min(numRuns, runs.length),
        });
        const [chosen] = fc.sample(some, { seed: program.length, numRuns: 1 });
        const expected = rulesIn({ "main.ts": program });
        // Few cases have a helper of their own, so those that were just made are inlined too.
        const texts = [program, ...chosen.flatMap((files) => (files["h.ts"] ? [] : files["main.ts"]))];
        for (const files of [...chosen, ...texts.flatMap((text) => withHelpersInlined(renamed(text, () => 0)))])
          assert.deepEqual(rulesIn(files), expected, Object.values(files).join("\n"));
      }
    });
  }

  it("give the same findings inside the runtime's wrappers", () => {
    const others = rules.map(({ name }) => name).filter((name) => name !== "require-intent-scope");
    const reported = (code) => findings(others, code).map(({ messageId }) => messageId);
    for (const { bad } of CASES)
      for (const code of wrappings(bad)) assert.deepEqual(reported(code), reported(bad), code);
  });

  it("are found and fixed alike in files as people save them, which keep their form", () => {
    const saved = (text) =>
      `\uFEFF#!/usr/bin/env node\n"use server";\n// 注文 🧾 заказ\n${text.replaceAll("  ", "\t")}`.replaceAll(
        "\n",
        "\r\n",
      );
    const plain = folderWith(filesOf("bad"));
    const awkward = folderWith(Object.fromEntries(CASES.map(({ name, bad }) => [`${name}.ts`, saved(bad)])));
    const said = (folder) => checkJson(folder).map(({ messages }) => messages.map(({ message }) => message));
    assert.deepEqual(said(awkward), said(plain));
    for (const folder of [plain, awkward]) surefoot(folder, "fix", "--unsafe", "--incomplete");
    for (const name of Object.keys(filesOf("bad"))) assert.equal(read(awkward, name), saved(read(plain, name)));
  });
});
