import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { parse } from "@typescript-eslint/parser";
import { analyse } from "../../eslint-plugin/src/analysis/facts.ts";
import { applyEdits, editsOf } from "../../eslint-plugin/src/check/edits.ts";
import { createConfigFinder } from "../../eslint-plugin/src/project/config.ts";
import { parseSource } from "../../eslint-plugin/src/project/parse.ts";
import { createProject } from "../../eslint-plugin/src/project/project.ts";
import { rules } from "../../eslint-plugin/src/rules/index.ts";
import { folderWith } from "../project/folder.ts";

// A sample is the text of `main.ts`, or several files of which the first is checked.
// A line that ends in `// <- messageId` must be reported, and no other line may be.

const MARKER = / *\/\/ <- (\w+)$/gm;

export const lineOf = (place) => place.file.text.slice(0, place.start).split("\n").length;

function dedent(text) {
  const indent = /^\n( +)/.exec(text)?.[1];
  return indent ? `${text.replaceAll(`\n${indent}`, "\n").trim()}\n` : text;
}

function open(sample) {
  const entries = Object.entries(typeof sample === "string" ? { "main.ts": sample } : sample);
  const files = Object.fromEntries(entries.map(([name, text]) => [name, dedent(text)]));
  const folder = entries.length > 1 ? folderWith(files) : "/nowhere";
  const [name] = entries[0];
  return { path: join(folder, name), marked: files[name], text: files[name].replace(MARKER, "") };
}

const vocabularyOf = (path) => createConfigFinder([])(dirname(path)).vocabulary;

function check(file, ruleName, preset) {
  const view = createProject().viewFrom(file, vocabularyOf(file.path));
  // A sample stands for a file of a project that has the runtime.
  const facts = analyse(file, Object.assign(view, { dependencyOn: () => ({ is: "declared" }) }));
  const chosen = rules.filter(({ name }) => [ruleName ?? name].flat().includes(name));
  const found = chosen.flatMap((rule) => rule.check(facts, preset));
  return found.sort((a, b) => a.place.start - b.place.start);
}

function parsed(path, text) {
  const { file, error } = parseSource(path, text);
  assert.ok(file, `${error?.message} at line ${error?.line} of:\n${text}`);
  return file;
}

const summary = (finding) => ({
  line: lineOf(finding.place),
  data: finding.data,
  chain: finding.related.map(lineOf),
  repair: finding.repair(),
});

/** The findings on oxc's tree, which must equal those on ESLint's. */
function findingsIn(path, text, ruleName, preset = "recommended") {
  const findings = check(parsed(path, text), ruleName, preset);
  const ast = parse(text, { filePath: path, range: true, comment: true, sourceType: "module" });
  const comments = ast.comments.map(({ range: [start, end] }) => ({ start, end }));
  assert.deepEqual(check({ path, text, ast, comments }, ruleName, preset).map(summary), findings.map(summary));
  return findings;
}

export function findings(ruleName, sample, preset = undefined) {
  const { path, text } = open(sample);
  return findingsIn(path, text, ruleName, preset);
}

export function assertReports(ruleName, sample, preset = undefined) {
  const { path, text, marked } = open(sample);
  const expected = [...marked.matchAll(MARKER)].map(
    (match) => `${marked.slice(0, match.index).split("\n").length} ${match[1]}`,
  );
  assert.deepEqual(
    findingsIn(path, text, ruleName, preset).map(({ place, messageId }) => `${lineOf(place)} ${messageId}`),
    expected,
  );
}

/** One test for each sample. */
export function itReports(ruleName, samples, preset = undefined) {
  for (const [title, sample] of Object.entries(samples)) it(title, () => assertReports(ruleName, sample, preset));
}

/** These rules ask for the next part of a repair, so a fix of another rule may bring their findings. */
export const SET_UP_RULES = ["require-intent-scope", "require-guard-store"];
export const OTHER_RULES = rules.map(({ name }) => name).filter((name) => !SET_UP_RULES.includes(name));

const faultsIn = (path, text, fixedRules, preset) =>
  findingsIn(path, text, OTHER_RULES.concat(fixedRules), preset).length;

export function itReportsInStrictOnly(ruleName, samples) {
  for (const [title, sample] of Object.entries(samples)) {
    it(`${title}, in strict only`, () => {
      assertReports(ruleName, sample, "strict");
      assert.deepEqual(findings(ruleName, sample).map(summary), []);
    });
  }
}

/** Applies the fixes one by one, as an editor's user would. Each must remove a finding and bring no new one. */
export function fixed(sample, { rule = OTHER_RULES, choice = 0, preset = undefined } = {}) {
  const { path, text: original } = open(sample);
  const [applied, others] = [[], {}];
  let text = original;
  for (let left = findingsIn(path, text, rule, preset); left.length > 0;) {
    const fix = left[0].repair().fixes[choice];
    assert.ok(fix, `no fix for line ${lineOf(left[0].place)} of:\n${text}`);
    const before = faultsIn(path, text, rule, preset);
    for (const part of fix.files) {
      const edited = applyEdits(part.file.text, editsOf(part));
      if (part.file.path === path) text = edited;
      else writeFileSync(part.file.path, (others[basename(part.file.path)] = edited));
    }
    assert.ok(faultsIn(path, text, rule, preset) < before, `the fix does not settle:\n${text}`);
    applied.push(fix);
    left = findingsIn(path, text, rule, preset);
  }
  assert.notEqual(applied.length, 0, "nothing was reported");
  return { original, text, applied, others };
}

const squeezed = (code) => code.replace(/\s+/g, " ").replace(/,? ([})\]])/g, " $1");

/** Compares without regard to line breaks and trailing commas. */
export function assertHolds(text, ...parts) {
  for (const part of parts) assert.ok(squeezed(text).includes(squeezed(part)), `expected ${part}\nin:\n${text}`);
}

export function assertNoFix(ruleName, sample, preset = undefined) {
  const found = findings(ruleName, sample, preset);
  assert.notEqual(found.length, 0, `nothing was reported in:\n${sample}`);
  assert.deepEqual(
    found.flatMap((finding) => finding.repair().fixes),
    [],
  );
  return found.map((finding) => finding.repair().refused).join(" ");
}
