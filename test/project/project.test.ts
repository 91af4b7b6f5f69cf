import assert from "node:assert/strict";
import { mkdirSync, rmSync, symlinkSync } from "node:fs";
import { join, relative } from "node:path";
import { parseSource } from "../../eslint-plugin/src/project/parse.ts";
import { createProject } from "../../eslint-plugin/src/project/project.ts";
import { folderWith, writeFiles } from "./folder.ts";

function resolveIn(folder, specifier) {
  const file = createProject().importFile(join(folder, "src/main.ts"), specifier);
  return file && relative(folder, file.path).replaceAll("\\", "/");
}

describe("following an import", () => {
  const aliases = '"compilerOptions": { "paths": { "@/*": ["./src/*"] } }';
  const cases = [
    ["a relative path", "./a", "src/a.ts"],
    ["a .js name for a .ts file", "./a.js", "src/a.ts"],
    ["a .js name for a .tsx file", "./a.js", "src/a.tsx"],
    ["a .mjs name for a .mts file", "./a.mjs", "src/a.mts"],
    ["the source beside its output", "./a.js", "src/a.ts", { "src/a.js": "" }],
    ["an index file", "../lib", "lib/index.js"],
    ["CommonJS", "./a.cjs", "src/a.cjs"],
    ["package.json imports", "#db", "src/db.ts", { "package.json": '{ "imports": { "#db": "./src/db.js" } }' }],
    ["tsconfig paths", "@/a", "src/a.ts", { "tsconfig.json": `\uFEFF{ /* comment */ ${aliases}, }` }],
    ["jsconfig paths", "@/a", "src/a.js", { "jsconfig.json": `{ ${aliases} }` }],
    ["baseUrl", "lib/a", "lib/a.ts", { "tsconfig.json": '{ "compilerOptions": { "baseUrl": "." } }' }],
    [
      "inherited paths",
      "@/a",
      "src/a.ts",
      { "tsconfig.json": '{ "extends": "./base.json" }', "base.json": `{ ${aliases} }` },
    ],
    [
      "paths beside an absent package",
      "@/a",
      "src/a.ts",
      { "tsconfig.json": `{ "extends": "@absent/base", ${aliases} }` },
    ],
    [
      "paths beside an absent file",
      "@/a",
      "src/a.ts",
      { "tsconfig.json": `{ "extends": "./.gen/tsconfig.json", ${aliases} }` },
    ],
    [
      "paths beside an absent reference",
      "@/a",
      "src/a.ts",
      { "tsconfig.json": `{ "references": [{ "path": "./gone" }], ${aliases} }` },
    ],
    ["a relative path under a broken tsconfig", "./a", "src/a.ts", { "tsconfig.json": "{ nonsense" }],
    [
      "a relative path under a tsconfig that extends itself",
      "./a",
      "src/a.ts",
      { "tsconfig.json": '{ "extends": "./tsconfig.json" }' },
    ],
  ];
  for (const [kind, specifier, target, others] of cases) {
    it(`finds ${kind}`, () =>
      assert.equal(resolveIn(folderWith({ [target]: "", "src/main.ts": "", ...others }), specifier), target));
  }

  for (const name of process.platform === "win32" ? ["C#"] : ["C#", "why?"]) {
    it(`finds tsconfig paths under a folder named ${name}`, () => {
      const files = { "tsconfig.json": `{ ${aliases} }`, "src/a.ts": "", "src/main.ts": "" };
      const folder = folderWith(
        Object.fromEntries(Object.entries(files).map(([path, text]) => [`${name}/${path}`, text])),
      );
      assert.equal(resolveIn(join(folder, name), "@/a"), "src/a.ts");
    });
  }

  it("enters a linked workspace package", () => {
    const folder = folderWith({
      "packages/db/package.json": '{ "exports": "./src/index.ts" }',
      "packages/db/src/index.ts": "",
    });
    mkdirSync(join(folder, "node_modules"));
    symlinkSync(join(folder, "packages/db"), join(folder, "node_modules/db"));
    assert.equal(resolveIn(folder, "db"), "packages/db/src/index.ts");
  });

  it("gives nothing for packages, declarations, data, and files that are missing or do not parse", () => {
    const folder = folderWith({
      "node_modules/dep/index.js": "",
      "src/types.d.ts": "",
      "src/data.json": "{}",
      "src/broken.ts": "const =",
      "src/deep.ts": "(".repeat(50_000),
    });
    const specifiers = [
      "dep",
      "../node_modules/dep",
      "node:fs",
      "./types.d.ts",
      "./types",
      "./data.json",
      "./gone",
      "./broken",
      "./deep",
      "",
      "\0",
    ];
    assert.deepEqual(
      specifiers.filter((specifier) => resolveIn(folder, specifier)),
      [],
    );
  });
});

describe("a long-lived project", () => {
  it("keeps an unchanged file, and sees changed, new and removed ones after a refresh", () => {
    const folder = folderWith({ "same.ts": "", "edited.ts": "a;", "removed.ts": "" });
    const project = createProject();
    const get = (name) => project.importFile(join(folder, "main.ts"), name);
    const same = get("./same");
    assert.deepEqual([get("./edited").text, get("./removed").text, get("./new")], ["a;", "", undefined]);

    writeFiles(folder, { "edited.ts": "b;", "new.ts": "c;" });
    rmSync(join(folder, "removed.ts"));
    project.refresh();
    assert.equal(get("./same"), same);
    assert.deepEqual([get("./edited").text, get("./removed"), get("./new").text], ["b;", undefined, "c;"]);
  });

  it("lays unsaved text over the disk", () => {
    const folder = folderWith({ "a.ts": "saved;" });
    const project = createProject({ unsavedText: (path) => (path === join(folder, "a.ts") ? "unsaved;" : undefined) });
    assert.equal(project.importFile(join(folder, "main.ts"), "./a").text, "unsaved;");
  });

  it("drops the least recently used file when full, but never within one check", () => {
    const folder = folderWith({ "a.ts": "aaaa;", "b.ts": "bbbb;", "c.ts": "cccc;" });
    const main = parseSource(join(folder, "main.ts"), "").file;
    const project = createProject({ cacheSize: 10 });
    const view = project.viewFrom(main);
    const [a, , c] = ["./a", "./b", "./c"].map((name) => view.importFile(main.path, name));
    assert.equal(view.importFile(main.path, "./a"), a);
    assert.equal(project.importFile(main.path, "./c"), c);
    assert.notEqual(project.importFile(main.path, "./a"), a);
  });

  it("tells what a check imported, and leads a cycle back to the checked text", () => {
    const folder = folderWith({ "main.ts": "saved;", "a.ts": "", "broken.ts": "const =" });
    const main = parseSource(join(folder, "main.ts"), "unsaved;").file;
    const view = createProject().viewFrom(main);
    assert.equal(view.importFile(view.importFile(main.path, "./a").path, "./main"), main);
    view.importFile(main.path, "./broken");
    assert.deepEqual([...view.imports.keys()], [join(folder, "a.ts"), join(folder, "broken.ts")]);
  });

  it("follows a linked file's imports from where it really is", () => {
    const folder = folderWith({ "real/main.ts": "", "real/a.ts": "found;" });
    symlinkSync(join(folder, "real/main.ts"), join(folder, "link.ts"));
    const project = createProject();
    const { file } = project.load(join(folder, "link.ts"));
    assert.equal(project.viewFrom(file).importFile(file.path, "./a").text, "found;");
  });
});
