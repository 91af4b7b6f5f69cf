import assert from "node:assert/strict";
import { chmodSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { applyPatch, parsePatch } from "diff";
import { planFixes } from "../../eslint-plugin/src/cli/fix-plan.ts";
import { carryOut } from "../../eslint-plugin/src/cli/fix-write.ts";
import { findTargets } from "../../eslint-plugin/src/cli/targets.ts";
import { rules } from "../../eslint-plugin/src/rules/index.ts";
import { folderWith } from "../project/folder.ts";
import { checkJson, NO_STORE, read, SHARED_HELPER, surefoot } from "./command.ts";

const textsIn = (folder) => Object.fromEntries(Object.keys(SHARED_HELPER).map((name) => [name, read(folder, name)]));

describe("a fix across files", () => {
  it("changes a helper once for all who want it, as the dry run shows, and settles", () => {
    const folder = folderWith(SHARED_HELPER);
    const patches = parsePatch(surefoot(folder, "fix", "--unsafe", "--incomplete", "--dry-run").stdout);
    assert.deepEqual(textsIn(folder), SHARED_HELPER);
    assert.match(surefoot(folder, "fix", "--unsafe", "--incomplete").stdout, /Applied 2 fixes in 3 files/);
    const shown = patches.map((patch) => [
      patch.newFileName.slice(2),
      applyPatch(SHARED_HELPER[patch.newFileName.slice(2)], patch),
    ]);
    assert.deepEqual(Object.fromEntries(shown), textsIn(folder));
    assert.match(read(folder, "pay.ts"), /\(charge: string, idempotencyKey\?: string\) =>/);
    assert.match(surefoot(folder, "fix", "--unsafe", "--incomplete").stdout, /changed none\.\n$/);
  });

  it("is refused if the helper is not among the paths, or is read-only", () => {
    const folder = folderWith(SHARED_HELPER);
    const said = (...paths) =>
      surefoot(folder, "fix", "--unsafe", "--incomplete", ...paths).stdout.replace(/\s+/g, " ");
    assert.match(said("a.ts"), /No fix: The fix also edits `pay.ts`\. That file is ignored, or is not among the paths/);
    chmodSync(join(folder, "pay.ts"), 0o444);
    assert.match(said(), /No fix: The fix also edits `pay.ts`\. The file is read-only/);
    assert.deepEqual(textsIn(folder), SHARED_HELPER);
  });

  it("is taken back if one of its files has changed by the time of writing", () => {
    for (const name of Object.keys(SHARED_HELPER)) {
      const folder = folderWith(SHARED_HELPER);
      const plans = planFixes(findTargets([folder], { baseline: false }), {
        rules,
        preset: "recommended",
        unsafe: true,
        incomplete: true,
      });
      writeFileSync(join(folder, name), "// New.\n");
      const failures = carryOut(plans).map(({ failure }) => failure);
      assert.deepEqual(textsIn(folder), { ...SHARED_HELPER, [name]: "// New.\n" });
      assert.equal(failures.filter((failure) => /changed meanwhile/.test(failure)).length, 3);
    }
  });

  it("is whole in JSON and SARIF, and no suggestion", () => {
    const folder = folderWith(SHARED_HELPER);
    const [{ suggestions, fixesAcrossFiles }] = checkJson(folder)[0].messages;
    assert.equal(suggestions, undefined);
    assert.deepEqual(
      new Set(fixesAcrossFiles[0].edits.map(({ filePath }) => filePath)),
      new Set([join(folder, "pay.ts"), join(folder, "a.ts")]),
    );
    const [{ fixes }] = JSON.parse(surefoot(folder, "check", "--format", "sarif").stdout).runs[0].results;
    assert.equal(fixes[0].artifactChanges.length, 2);
  });
});

describe("a refusal", () => {
  it("is in the JSON report", () => {
    const [{ messages }] = checkJson(folderWith({ "main.ts": NO_STORE }));
    assert.match(messages[0].refusal, /Run `surefoot init`/);
  });
});
