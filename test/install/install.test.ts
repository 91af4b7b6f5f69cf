import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { cpSync, existsSync, readdirSync, rmSync } from "node:fs";
import { delimiter, join } from "node:path";
import { pathToFileURL } from "node:url";
import { filesOf } from "../cases/cases.ts";
import { checkout, PROSE_RESULT, RANDOM_KEY, read } from "../cli/command.ts";
import { POOL, STDIO_SERVER, TOOL } from "../cli/init-styles.ts";
import { folderWith, writeFiles } from "../project/folder.ts";

// As in a user's own shell: nothing of the `npm run` that started this suite.
const env = Object.fromEntries(
  Object.entries(process.env).filter(
    ([name]) => !/^(npm_(package|lifecycle|config_local_prefix)|INIT_CWD|DATABASE_URL)/.test(name),
  ),
);
env.PATH = env.PATH.split(":")
  .filter((folder) => !folder.includes("node_modules"))
  .join(":");

function run(cwd, command, expectedStatus = 0) {
  const { status, stdout, stderr } = spawnSync(command, { cwd, env, shell: true, encoding: "utf8" });
  assert.equal(status, expectedStatus, `${command}\n${stdout}\n${stderr}`);
  return stdout;
}

function projectWith(packages, files) {
  const folder = folderWith({ "package.json": '{ "name": "app", "private": true, "type": "module" }', ...files });
  run(folder, `npm install --save-dev --no-audit --no-fund --prefer-offline ${packages}`);
  return folder;
}

const ruleIds = (json) =>
  JSON.parse(json)
    .flatMap(({ messages }) => messages.map(({ ruleId }) => ruleId))
    .sort();

function assertRuntimeLoads(folder) {
  const use = 'console.log(runtime.intentKey("pay", 1, { scope: 1 }))';
  const imported = run(folder, `node --input-type=module -e 'import * as runtime from "surefoot-runtime"; ${use}'`);
  assert.match(imported, /^[0-9a-f-]{36}\n$/);
  assert.equal(
    run(folder, `node --input-type=commonjs -e 'const runtime = require("surefoot-runtime"); ${use}'`),
    imported,
  );
}

describe("installing", () => {
  let release, plugin;
  before(() => {
    release = folderWith();
    run(checkout, `npm run package -- "${release}"`);
    plugin = join(
      release,
      readdirSync(release).find((name) => name.startsWith("eslint-plugin-surefoot-")),
    );
  });

  it("the runtime's own tarball", () => {
    assertRuntimeLoads(
      projectWith(
        join(
          release,
          readdirSync(release).find((name) => name.startsWith("surefoot-runtime-")),
        ),
      ),
    );
  });

  for (const node of process.env.OTHER_NODES?.split(delimiter).filter(Boolean) ?? []) {
    it(`the command, the plugin and the runtime do the same on ${node}`, () => {
      const runtime = readdirSync(release).find((name) => name.startsWith("surefoot-runtime-"));
      const folder = projectWith(`eslint@10 "${plugin}" "${join(release, runtime)}"`, {
        ...filesOf("bad"),
        "page.vue": `<template>💶</template>\n<script>\n${RANDOM_KEY}</script>`,
        "tool.js": RANDOM_KEY,
        "broken.test.js": "(",
        "eslint.config.js": 'import surefoot from "eslint-plugin-surefoot";\nexport default [surefoot.configs.strict];',
        "runtime.mjs": read(checkout, "test/install/use-runtime.mjs"),
        "surefoot.config.json": '{ "ignores": ["runtime.mjs"] }',
      });
      for (const [command, status] of [
        ["surefoot check --format json --threads 2 . broken.test.js", 1],
        ["surefoot tools --format json", 0],
        ["surefoot fix --unsafe --dry-run", 1],
        ["eslint --format json tool.js", 1],
      ]) {
        const [ours, theirs] = [process.execPath, node].map((one) =>
          run(folder, `"${one}" node_modules/.bin/${command}`, status),
        );
        assert.match(ours, /refunds\.create/);
        assert.equal(theirs, ours, command);
      }
      // What one version has stored, the other finds.
      const [first, second] = [node, process.execPath].map((one) => JSON.parse(run(folder, `"${one}" runtime.mjs`)));
      assert.deepEqual(second, { ...first, acts: 0 });
      assert.deepEqual([first.acts, first.locked], [1, ["in", "out", "in", "out"]]);
    });
  }

  it("from the tarball, beside ESLint 9 with a CommonJS config and no TypeScript", () => {
    const config = '// Our rules.\nmodule.exports = [\n  { rules: { "no-debugger": "error" } },\n];\n';
    const source = `${RANDOM_KEY}debugger;\n`;
    const folder = projectWith(`eslint@9 "${plugin}"`, { "eslint.config.cjs": config, "tool.js": source });
    assert.match(run(folder, "npx eslint --version"), /^v9\./);
    assert.equal(existsSync(join(folder, "node_modules/typescript")), false);

    run(folder, "npx surefoot init --yes");
    assertRuntimeLoads(folder);
    const edited = read(folder, "eslint.config.cjs");
    assert.deepEqual(
      edited.split("\n").filter((line) => line && !line.includes("surefoot")),
      config.trim().split("\n"),
    );
    assert.deepEqual(ruleIds(run(folder, "npx eslint --fix --format json", 1)), [
      "no-debugger",
      "surefoot/no-random-idempotency-key",
    ]);
    assert.equal(read(folder, "tool.js"), source);

    const manifest = read(folder, "package.json");
    assert.match(run(folder, "npx surefoot init --yes"), /already installed.*already uses/s);
    assert.deepEqual([read(folder, "eslint.config.cjs"), read(folder, "package.json")], [edited, manifest]);

    const pages =
      'Object.values(require("eslint-plugin-surefoot").rules).map((rule) => fs.existsSync(new URL(rule.meta.docs.url)))';
    assert.equal(run(folder, `node -p 'String([...new Set(${pages})])'`), "true\n");
  });

  it("from a git URL, beside ESLint 10 with typescript-eslint and no config", () => {
    // A repository of the files as they stand, so that work not yet committed is tested too.
    const repository = folderWith();
    const names = run(checkout, "git ls-files -z --cached --others --exclude-standard").split("\0");
    for (const name of names.filter((name) => name && existsSync(join(checkout, name))))
      cpSync(join(checkout, name), join(repository, name));
    run(
      repository,
      "git init -q && git add . && git -c user.name=test -c user.email=test@example.com commit -qm Snapshot",
    );

    const packages = `eslint@10 typescript@6.0 typescript-eslint@8 "git+${pathToFileURL(repository)}"`;
    const folder = projectWith(packages, { "key.ts": RANDOM_KEY, "prose.js": PROSE_RESULT });
    assert.match(run(folder, "npx eslint --version"), /^v10\./);
    run(folder, "npx surefoot init --yes");
    assertRuntimeLoads(folder);
    const expected = ["surefoot/no-random-idempotency-key", "surefoot/require-structured-result"];
    assert.deepEqual(ruleIds(run(folder, "npx eslint --fix --format json", 1)), expected);
    assert.deepEqual([read(folder, "key.ts"), read(folder, "prose.js")], [RANDOM_KEY, PROSE_RESULT]);
    assert.deepEqual(ruleIds(run(folder, "npx surefoot check --format json", 1)), expected);

    const use =
      "defineConfig(surefoot.configs.strict, { plugins: { surefoot } });\n// @ts-expect-error\nsurefoot.configs.lax;";
    writeFiles(folder, {
      "typed.mts": `import { defineConfig } from "eslint/config";\nimport surefoot from "eslint-plugin-surefoot";\n${use}`,
      "typed.cts": `import { defineConfig } from "eslint/config";\nimport surefoot = require("eslint-plugin-surefoot");\n${use}`,
    });
    run(folder, "npx tsc --noEmit --strict --module nodenext typed.mts typed.cts");
  });

  it("with the manual's recipes for CI, a commit hook and oxlint", () => {
    const folder = projectWith(`oxlint "${plugin}"`, { "old.ts": RANDOM_KEY, ".gitignore": "node_modules" });
    const [ci, eslint] = ["ci", "eslint"].map((page) =>
      read(folder, `node_modules/eslint-plugin-surefoot/docs/${page}.md`),
    );
    const commit = "git add . && git -c user.name=test -c user.email=test@example.com commit -qm Change";
    writeFiles(folder, { ".oxlintrc.json": /## oxlint[^]*?```json\n([^]*?)```/.exec(eslint)[1] });
    run(folder, "git init -q");
    writeFiles(folder, { ".git/hooks/pre-commit": /```sh\n(#![^]*?)```/.exec(ci)[1] });
    run(folder, `chmod +x .git/hooks/pre-commit && npx surefoot baseline && ${commit} && npx oxlint`);

    writeFiles(folder, { "new.ts": RANDOM_KEY });
    run(folder, commit, 1);
    assert.deepEqual(
      run(folder, "npx oxlint --format unix", 1).match(/^\w+\.ts(?=:11:.*no-random-idempotency-key)/gm),
      ["new.ts"],
    );
    for (const [, step] of ci.matchAll(/(?:run:|-) (npx --no .*)/g)) run(folder, step, step.includes("||") ? 0 : 1);
    assert.equal(JSON.parse(read(folder, "surefoot.sarif")).runs[0].results.length, 1);
    assert.equal(JSON.parse(read(folder, "surefoot.json"))[0].location.path, "new.ts");
  });

  it("so that a clone needs nothing from outside the repository, with the store's packages", () => {
    const download = join(folderWith(), "surefoot.tgz");
    cpSync(plugin, download);
    const folder = projectWith(`"${download}"`, { "tools.ts": TOOL });
    run(folder, "git init -q && npx surefoot init --yes --store postgres");
    const { dependencies, devDependencies } = JSON.parse(read(folder, "package.json"));
    assert.deepEqual(Object.keys(dependencies), ["pg", "surefoot-runtime"]);
    assert.deepEqual(Object.keys(devDependencies), ["@types/pg", "eslint-plugin-surefoot"]);
    assert.match(devDependencies["eslint-plugin-surefoot"], /^file:\.surefoot\//);

    rmSync(download);
    rmSync(join(folder, "node_modules"), { recursive: true });
    run(folder, "npm ci --no-audit --no-fund");
    assert.doesNotMatch(read(folder, "package-lock.json"), /surefoot\.tgz/);
    assert.match(run(folder, "npx surefoot init --yes"), /^surefoot-runtime is already installed.*already chosen/s);
  });

  it("so that those who install a published package get the runtime with it", () => {
    const manifest = { name: "desk", version: "1.0.0", type: "module", files: ["key.js"], exports: "./key.js" };
    const folder = projectWith(`"${plugin}"`, {
      "package.json": JSON.stringify(manifest),
      "key.js": 'export { intentKey } from "surefoot-runtime";',
    });
    run(folder, "npx surefoot init --yes --store none && npm ci --no-audit --no-fund && npm pack");
    const download = join(folderWith(), "desk.tgz");
    cpSync(join(folder, "desk-1.0.0.tgz"), download);
    rmSync(folder, { recursive: true });
    const use = 'import { intentKey } from "desk"; console.log(intentKey("pay", 1, { scope: 1 }))';
    assert.match(run(projectWith(`"${download}"`), `node --input-type=module -e '${use}'`), /^[0-9a-f-]{36}\n$/);
  });

  const managers = {
    npm: { spec: "", install: "npm install", frozen: "npm ci", files: {} },
    "Yarn 1": { spec: "yarn@1", install: "yarn install", frozen: "yarn install --frozen-lockfile", files: {} },
    pnpm: {
      spec: "pnpm@10",
      install: "pnpm install",
      frozen: "pnpm install --frozen-lockfile",
      files: { "pnpm-workspace.yaml": "packages:\n  - 'packages/*' # All of them.\n" },
    },
  };
  for (const [name, { spec, install, frozen, files }] of Object.entries(managers)) {
    it(`in a workspace of ${name}, from a package and from the root`, () => {
      const tools = projectWith(`${spec} "${plugin}"`, {});
      const inShell = (cwd, command) =>
        run(cwd, `export PATH="${tools}/node_modules/.bin:$PATH" YARN_CACHE_FOLDER="${folderWith()}"; ${command}`);
      const members = ["a", "b", "c"];
      const folder = folderWith({
        ...files,
        "package.json": '{ "private": true, "workspaces": ["packages/*"] }',
        ...Object.fromEntries(
          members.map((one) => [`packages/${one}/package.json`, `{ "name": "${one}", "version": "1.0.0" }`]),
        ),
        ...Object.fromEntries(members.map((one) => [`packages/${one}/server.ts`, STDIO_SERVER])),
      });
      inShell(folder, install);
      inShell(join(folder, "packages/a"), "surefoot init --yes");
      inShell(folder, "surefoot init --yes");
      assert.doesNotMatch(inShell(folder, "surefoot init --yes"), /Installed|Wrote/);
      inShell(folder, `rm -rf node_modules packages/*/node_modules && ${frozen}`);
      for (const one of members) assertRuntimeLoads(join(folder, "packages", one));
    });
  }

  it("beside Biome, which stays content", () => {
    const folder = projectWith(`@biomejs/biome@2 "${plugin}"`, {
      "biome.json": "{}\n",
      "src/db.ts": POOL,
      "src/key.ts": RANDOM_KEY,
    });
    const biome = "npx biome check --linter-enabled=false src";
    run(folder, `${biome} --write && npx surefoot init --yes && npx surefoot fix --unsafe --incomplete && ${biome}`);
    assert.match(read(folder, "src/db.ts") + read(folder, "src/key.ts"), /configure\(.*intentKey\(/s);
  });

  it("in a TypeScript 7 project with no ESLint", () => {
    const source = `import { generateText, tool } from "ai";
import { z } from "zod";

export const charge = tool({
  inputSchema: z.object({ customer: z.string(), amount: z.number() }),
  execute: async ({ customer, amount }) => {
    const response = await fetch("https://pay.example.com/charges", {
      method: "POST",
      headers: { "Idempotency-Key": crypto.randomUUID() },
      body: JSON.stringify({ customer, amount }),
    });
    return { ok: response.ok, customer, amount };
  },
});

export const answer = (userId: string, messageId: string, prompt: string) =>
  generateText({ model: "openai/gpt-5", prompt, tools: { charge } });
`;
    const folder = projectWith(`typescript@7 ai@6 zod@4 "${plugin}"`, {
      "tool.ts": source,
      ".gitignore": "node_modules\n*.tgz\n",
    });
    assert.match(run(folder, "npx tsc --version"), /Version 7\./);
    assert.equal(existsSync(join(folder, "node_modules/eslint")), false);
    assert.match(run(folder, "npx surefoot check", 1), /no-random-idempotency-key/);
    assert.match(run(folder, "npx surefoot fix --unsafe", 1), /surefoot init/);
    run(folder, "npx surefoot init --yes && npx surefoot fix");
    run(folder, "npx surefoot check --max-warnings 0");
    run(folder, "npx tsc --noEmit --strict --skipLibCheck --module nodenext tool.ts");

    // A colleague's clone, or production, gets the runtime without the plugin.
    assert.match(run(folder, "git init -q && git ls-files --others --exclude-standard"), /^\.surefoot\/.*\.tgz$/m);
    rmSync(join(folder, "node_modules"), { recursive: true });
    run(folder, "npm ci --omit=dev --no-audit --no-fund");
    assertRuntimeLoads(folder);
  });
});
