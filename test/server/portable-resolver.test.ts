import assert from "node:assert/strict";
import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { checkJson, KEY_FROM_HELPER } from "../cli/command.ts";
import { folderWith } from "../project/folder.ts";
import { editorWith, SERVERS, stopServers } from "./client.ts";

const paths = (target, more = {}) => ({ compilerOptions: { paths: { "@/*": [target] }, ...more } });

// A specifier, the file that it should lead to from src/main.ts, and the files that say so.
const LAYOUTS = {
  "a relative path": ["./a", "src/a.ts"],
  "a .js name for a .ts file": ["./a.js", "src/a.ts", { "src/a.js": "" }],
  "a .mjs name for a .mts file": ["./a.mjs", "src/a.mts"],
  "an index file": ["../lib", "lib/index.js"],
  "a folder with # in its name": ["./a", "src/a.ts"],
  "package.json imports": ["#db", "src/db.ts", { "package.json": { imports: { "#db": "./src/db.js" } } }],
  "a tsconfig with comments": [
    "@/a",
    "lib/a.ts",
    { "tsconfig.json": '\uFEFF{ /**/ "compilerOptions": { "paths": { "@/*": ["./lib/*"], } } }' },
  ],
  "a jsconfig": ["@/a", "src/a.js", { "jsconfig.json": paths("./src/*") }],
  baseUrl: ["lib/a", "lib/a.ts", { "tsconfig.json": { compilerOptions: { baseUrl: "." } } }],
  "paths below a baseUrl": ["@/a", "lib/x/a.ts", { "tsconfig.json": paths("x/*", { baseUrl: "lib" }) }],
  "the longest pattern": [
    "@/x/a",
    "b/a.ts",
    {
      "a/x/a.ts": "",
      "tsconfig.json": { compilerOptions: { paths: { "@/*": ["./a/*"], "@/x/*": ["./none/*", "./b/*"] } } },
    },
  ],
  "inherited paths": [
    "@/a",
    "lib/a.ts",
    { "tsconfig.json": { extends: "./base/shared" }, "base/shared.json": paths("../lib/*") },
  ],
  "paths from a package": [
    "@/a",
    "lib/a.ts",
    { "tsconfig.json": { extends: ["base/web.json"] }, "node_modules/base/web.json": paths("${configDir}/lib/*") },
  ],
  "paths beside an absent base": [
    "@/a",
    "src/a.ts",
    { "tsconfig.json": { extends: "@absent/base", ...paths("./src/*") } },
  ],
  "paths in a reference": [
    "@/a",
    "src/a.ts",
    {
      "tsconfig.json": { files: [], references: [{ path: "./tsconfig.app.json" }] },
      "tsconfig.app.json": { include: ["src"], ...paths("./src/*") },
    },
  ],
  "a broken tsconfig": ["./a", "src/a.ts", { "tsconfig.json": "{ nonsense" }],
  "a tsconfig that extends itself": ["./a", "src/a.ts", { "tsconfig.json": { extends: "./tsconfig.json" } }],
  "a workspace package that is not installed": [
    "@shop/db/keys",
    "packages/db/lib/keys.ts",
    {
      "package.json": { workspaces: ["packages/*"] },
      "packages/db/package.json": { name: "@shop/db", exports: { "./*": "./lib/*.ts" } },
    },
  ],
  "a workspace package that is not built": [
    "db",
    "packages/db/src/index.ts",
    { "pnpm-workspace.yaml": "", "packages/db/package.json": { name: "db", main: "dist/index.js" } },
  ],
  "a linked workspace package": [
    "db",
    "packages/db/src/index.ts",
    { "packages/db/package.json": { exports: "./src/index.ts" } },
  ],
};

describe("the extension follows an import as the command does", () => {
  let editor, results;

  before(async () => {
    const files = Object.entries(LAYOUTS).flatMap(([kind, [specifier, target, others]]) =>
      Object.entries({
        "src/main.ts": KEY_FROM_HELPER["tool.js"].replace("./keys.js", specifier),
        [target]: KEY_FROM_HELPER["keys.js"],
        ...others,
      }).map(([name, content]) => [`${kind}/${name}`, typeof content === "string" ? content : JSON.stringify(content)]),
    );
    const folder = folderWith(Object.fromEntries(files));
    const linked = join(folder, "a linked workspace package");
    mkdirSync(join(linked, "node_modules"));
    symlinkSync(join(linked, "packages/db"), join(linked, "node_modules/db"), "junction");
    editor = await editorWith({}, { folder, server: SERVERS.extension });
    results = checkJson(folder);
  });
  after(stopServers);

  for (const [kind, [, target]] of Object.entries(LAYOUTS)) {
    it(`with ${kind}`, async () => {
      const [main, helper] = [`${kind}/src/main.ts`, `${kind}/${target}`];
      const { messages } = results.find(({ filePath }) => filePath === join(editor.folder, main));
      assert.ok(
        messages[0]?.related.some(({ filePath }) => filePath === join(editor.folder, helper)),
        "The command",
      );
      const [found] = await editor.open(main);
      assert.ok(
        found?.relatedInformation.some(({ location }) => location.uri === editor.uri(helper)),
        "The extension",
      );
    });
  }
});
