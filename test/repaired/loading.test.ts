// A fix that imports the runtime is safe only where the file's own package brings the runtime along.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { read, SAFE_KEY, surefoot, WITH_RUNTIME } from "../cli/command.ts";
import { folderWith } from "../project/folder.ts";

const RUNTIME = { "surefoot-runtime": "file:.surefoot/runtime.tgz" };
const squeezed = ({ stdout }) => stdout.replace(/\s+/g, " ");

describe("a fix that imports the runtime", () => {
  const inPackage = (manifest) => ({ ...WITH_RUNTIME, "runner/package.json": manifest, "runner/job.js": SAFE_KEY });
  const held = {
    "lacks it": [{ private: true }, /`runner\/package.json` depends on surefoot-runtime: run `surefoot init`/],
    "has it for development only": [{ devDependencies: RUNTIME }, /moves surefoot-runtime to `dependencies`/],
    "may be published with a local path to it": [
      { name: "runner", version: "1.0.0", dependencies: RUNTIME },
      /"bundleDependencies"/,
    ],
  };
  for (const [title, [manifest, step]] of Object.entries(held)) {
    it(`is held back, with the step to take, where the nearest package ${title}`, () => {
      const folder = folderWith(inPackage(JSON.stringify(manifest)));
      assert.match(squeezed(surefoot(folder, "fix")), step);
      assert.equal(read(folder, "runner/job.js"), SAFE_KEY);
      const [, needs] = squeezed(surefoot(folder, "fix", "--unsafe", "--incomplete")).split(
        "Before you run the fixed code:",
      );
      assert.match(needs, step);
    });
  }

  for (const [title, more] of Object.entries({
    private: { private: true },
    "bundles it": { bundleDependencies: ["surefoot-runtime"] },
  })) {
    it(`is applied where the nearest package has it, and ${title === "private" ? "is private" : title}`, () => {
      const manifest = { name: "runner", version: "1.0.0", dependencies: RUNTIME, ...more };
      const folder = folderWith(inPackage(`\uFEFF${JSON.stringify(manifest)}\r\n`));
      surefoot(folder, "fix");
      assert.match(read(folder, "runner/job.js"), /intentKey\(/);
    });
  }

  it("leaves a nested package that is shipped alone able to load", () => {
    const save = `import fs from "node:fs";
export const saveState = (state) => fs.writeFileSync("state.json", JSON.stringify(state));
console.log("loaded");\n`;
    const folder = folderWith({
      ...WITH_RUNTIME,
      "runner/package.json": `{ "type": "module" }`,
      "runner/save.js": save,
    });
    function shipped() {
      const copy = folderWith();
      cpSync(join(folder, "runner"), copy, { recursive: true });
      return spawnSync(process.execPath, ["save.js"], { cwd: copy, encoding: "utf8" }).stdout;
    }
    assert.equal(shipped(), "loaded\n");
    assert.match(
      squeezed(surefoot(folder, "fix")),
      /require-atomic-handoff \[file\] not fixed .* `runner\/package.json` depends/,
    );
    assert.equal(shipped(), "loaded\n");
  });
});

describe("a key that an older SDK ignores", () => {
  const project = (range, installed?) =>
    folderWith({
      "package.json": JSON.stringify({ private: true, dependencies: { ...RUNTIME, resend: range } }),
      ...(installed && { "node_modules/resend/package.json": JSON.stringify({ version: installed }) }),
      "job.js": SAFE_KEY,
    });

  for (const [range, installed] of [["^4.0.1"], ["*", "4.0.1"]]) {
    it(`is held back for ${installed ?? range}, with the version to get`, () => {
      const folder = project(range, installed);
      assert.match(squeezed(surefoot(folder, "fix")), /resend 4\.0\.1 may ignore the key: upgrade it to 4\.5\.0/);
      assert.equal(read(folder, "job.js"), SAFE_KEY);
    });
  }

  it("is added where the installed version takes it", () => {
    const folder = project("^4.0.1", "4.10.0");
    surefoot(folder, "fix");
    assert.match(read(folder, "job.js"), /intentKey\(/);
  });
});
