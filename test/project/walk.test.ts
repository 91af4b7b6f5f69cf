import assert from "node:assert/strict";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { createConfigFinder } from "../../eslint-plugin/src/project/config.ts";
import { pathBelow } from "../../eslint-plugin/src/project/paths.ts";
import { NO_CONFIG } from "../../eslint-plugin/src/project/config.ts";
import { walk } from "../../eslint-plugin/src/project/walk.ts";
import { folderWith } from "./folder.ts";

const empty = (...names) => Object.fromEntries(names.map((name) => [name, ""]));

function filesIn(folder, start = ".") {
  const files = walk(join(folder, start), { looseRoot: folder, configIn: createConfigFinder([]) });
  return files.map((path) => pathBelow(folder, path)).sort();
}

describe("walking a folder", () => {
  it("lists source files, whatever their names", () => {
    const names = [
      "...js",
      ".hidden/a.mjs",
      "[id]/route.ts",
      "a b.cts",
      "contest/latest.ts",
      "openapi-spec.ts",
      "支払い.tsx",
    ];
    assert.deepEqual(filesIn(folderWith(empty(...names))), names);
  });

  it("leaves out packages, minified, declaration and test files", () => {
    const skipped = [
      "node_modules/a/a.js",
      "a.min.js",
      "a.d.ts",
      "a.d.mts",
      "a.test.ts",
      "a.spec.jsx",
      "test/a.ts",
      "src/__tests__/a.ts",
      "a.md",
    ];
    assert.deepEqual(filesIn(folderWith(empty("a.ts", ...skipped))), ["a.ts"]);
  });

  it("leaves out a build's copy of a source that is there, unless its folder is named", () => {
    const sources = ["api/src/a/b.tsx", "src/index.ts", "tools/pay.mts"];
    const copies = ["api/build/esm/a/b.js", "dist/index.js", "dist/tools/pay.mjs"];
    const others = ["dist/alone.js", "lib/index.js", "published/dist/index.js"];
    const folder = folderWith(empty(...sources, ...copies, ...others));
    assert.deepEqual(filesIn(folder), [...sources, ...others].sort());
    assert.deepEqual(filesIn(folder, "dist"), ["dist/alone.js", "dist/index.js", "dist/tools/pay.mjs"]);
  });

  it("leaves out what tsc wrote beside a source, but not a script of the same name", () => {
    const folder = folderWith(empty("a.ts", "a.js", "a.d.ts", "b.mts", "b.mjs", "b.d.mts", "c.ts", "c.js"));
    assert.deepEqual(filesIn(folder), ["a.ts", "b.mts", "c.js", "c.ts"]);
  });

  it("leaves out a bundle of the project's own sources, wherever it lies", () => {
    const bundleOf = (...names) => names.map((name) => `// ${name}\nrun();\n`).join("");
    const folder = folderWith({
      ...empty("src/a.ts", "src/b.ts"),
      "tsconfig.json": "{}",
      "api/own.js": bundleOf("src/a.ts", "src/b.ts"),
      "api/ported.js": bundleOf("src/a.ts"),
      "api/vendor.js": bundleOf("lib/c.ts", "lib/d.ts"),
    });
    assert.deepEqual(filesIn(folder), ["api/ported.js", "api/vendor.js", "src/a.ts", "src/b.ts"]);
  });

  it("does not take a project that is kept in a folder named tests for a test", () => {
    const folder = folderWith({ "tests/app/package.json": "{}", ...empty("tests/app/a.ts", "tests/app/tests/b.ts") });
    assert.deepEqual(filesIn(folder), ["tests/app/a.ts"]);
  });

  it("obeys patterns with brackets, escapes and no letters", () => {
    const names = ["a1.ts", "b x.ts", "#c.ts", "é.ts", "deep/er/d.ts", "kept.ts"];
    const files = Object.fromEntries(names.map((name) => [name, ""]));
    const left = (patterns) => {
      const folder = folderWith({ ...files, ".gitignore": patterns });
      return walk(folder, { looseRoot: folder, configIn: () => NO_CONFIG }).length;
    };
    assert.deepEqual(
      ["[a-z][0-9].ts", "b\\ x.ts", "\\#c.ts", "é*", "/deep/**/d.ts ", "*", "#c.ts"].map(left),
      [5, 5, 5, 5, 5, 0, 6],
    );
  });

  it("obeys .gitignore files above and below, the nearest first", () => {
    const folder = folderWith({
      ".gitignore": "\uFEFF*.gen.ts\r\nout/\r\n",
      "src/.gitignore": "!kept.gen.ts\n/local.ts",
      ...empty("src/a.gen.ts", "src/kept.gen.ts", "src/local.ts", "src/sub/local.ts", "src/out/a.ts"),
    });
    assert.deepEqual(filesIn(folder, "src"), ["src/kept.gen.ts", "src/sub/local.ts"]);
  });

  it("obeys the ignores of the nearest configuration", () => {
    const folder = folderWith({
      "surefoot.config.json": '{ "ignores": ["./old", "**/*.gen.ts"] }',
      "own/surefoot.config.json": "{}",
      ...empty("old/a.ts", "src/old/a.ts", "src/a.gen.ts", "own/a.gen.ts"),
    });
    assert.deepEqual(filesIn(folder), ["own/a.gen.ts", "src/old/a.ts"]);
  });

  it("enters an ignored folder that is asked for", () => {
    const folder = folderWith({
      ".gitignore": "dist",
      "surefoot.config.json": '{ "ignores": ["dist"] }',
      "dist/a.js": "",
    });
    assert.deepEqual([filesIn(folder), filesIn(folder, "dist")], [[], ["dist/a.js"]]);
  });

  it("lists links to files, and ends on link loops", () => {
    const folder = folderWith(empty("a.ts"));
    for (const [name, target] of Object.entries({
      "b.ts": "a.ts",
      up: ".",
      "self.ts": "self.ts",
      "gone.ts": "nowhere",
    })) {
      symlinkSync(target, join(folder, name));
    }
    assert.deepEqual(filesIn(folder), ["a.ts", "b.ts"]);
  });
});
