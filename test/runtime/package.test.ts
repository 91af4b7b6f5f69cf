import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import path from "node:path";
import { runInNewContext } from "node:vm";
import { buildSync } from "esbuild";
import { intentKey } from "../../runtime/src/index.ts";
import { typeErrors } from "./support/compile.ts";
import { useFreshRuntime } from "./support/helpers.ts";

describe("the runtime's tarball", () => {
  const runtime = useFreshRuntime();
  let project, imported, required;
  const write = (name, text) => (writeFileSync(path.join(project, name), text), path.join(project, name));
  const npm = (...args) => execFileSync("npm", args, { cwd: project, encoding: "utf8", stdio: "pipe" });
  const load = (entry) => import(write(`load-${crypto.randomUUID()}.mjs`, `export * from "${entry}";`));

  before(async () => {
    project = mkdtempSync(path.join(tmpdir(), "surefoot-package-"));
    write("package.json", "{}");
    const tarball = npm("pack", "--silent", path.join(import.meta.dirname, "..", "..", "runtime")).trim();
    npm("install", "--offline", "--no-audit", `./${tarball}`);
    imported = await load("surefoot-runtime");
    required = createRequire(path.join(project, "main.cjs"));
  });
  after(() => rmSync(project, { recursive: true }));

  it("installs nothing else, and carries the notices of what it bundles", () => {
    const modules = path.join(project, "node_modules");
    assert.deepEqual(
      readdirSync(modules).filter((name) => !name.startsWith(".")),
      ["surefoot-runtime"],
    );
    const notices = readFileSync(path.join(modules, "surefoot-runtime", "dist", "THIRD-PARTY-NOTICES.txt"), "utf8");
    assert.match(notices, /@noble\/hashes .*Permission is hereby granted.*devalue .*Permission is hereby granted/s);
  });

  it("gives import and require the same names, which the reference lists", async () => {
    const page = (name) => readFileSync(path.join(import.meta.dirname, "..", "..", "docs", name), "utf8");
    for (const entry of ["", "/file", "/postgres", "/redis", "/conformance", "/testing"].map(
      (end) => `surefoot-runtime${end}`,
    )) {
      const exported = await load(entry);
      const reference = entry.endsWith("/testing") ? "testing.md" : "runtime.md";
      assert.deepEqual(Object.keys(required(entry)).sort(), Object.keys(exported));
      for (const [name, value] of Object.entries(exported)) {
        assert.ok(page(reference).includes(`\`${name}`), `docs/${reference} lacks ${name}`);
        if (name.endsWith("Error")) assert.equal(value.prototype.name, name);
      }
    }
  });

  it("shares scope, settings, locks and error classes between the two builds", async () => {
    const other = required("surefoot-runtime");
    assert.notEqual(other.intentKey, imported.intentKey);
    assert.equal(
      imported.withIntentScope("job", () => other.intentKey("a", 1)),
      intentKey("a", 1, { scope: "job" }),
    );
    const decision = { action: "a", inputs: [await other.observe("n", () => 1)], lock: "l", waitMs: 0 };
    assert.equal(await imported.guardDecision(decision, () => other.guardDecision(decision, () => "inner")), "inner");
    await other.guardEffect({ action: "a", params: 1, scope: "job" }, () => {});
    assert.ok(await runtime.store.get(`effect:${intentKey("a", 1, { scope: "job" })}`));

    class Declined extends other.NotAppliedError {}
    assert.ok(new Declined() instanceof imported.NotAppliedError && new Declined() instanceof Declined);
    assert.ok(!(new imported.NotAppliedError() instanceof Declined));
    assert.ok(!(new other.StaleDecisionError("a") instanceof imported.NotAppliedError));
  });

  it("lets a process end when its calls have", () => {
    const script = `const { configure, guardDecision, guardEffect, memoryStore } = require("surefoot-runtime");
      configure({ store: memoryStore(), audit() {}, storeTimeoutMs: 600_000 });
      const charge = () => guardEffect({ action: "a", params: {}, scope: 1 }, async () => 1);
      const decide = () => guardDecision({ action: "a", inputs: [], lock: "l" }, charge);
      Promise.all([decide(), decide(), charge()]).then((values) => console.log(values.join()));`;
    const output = execFileSync(process.execPath, [write("ends.cjs", script)], { encoding: "utf8", timeout: 25_000 });
    assert.equal(output, "1,1,1\n");
  });

  const bundleForBrowser = (entry) => {
    const stdin = { contents: `export * from "${entry}";`, resolveDir: project };
    return buildSync({ stdin, bundle: true, platform: "browser", globalName: "web", write: false }).outputFiles[0];
  };

  it("bundles its server stores with nothing from Node", () => {
    for (const entry of ["redis", "postgres"]) {
      const bundle = bundleForBrowser(`surefoot-runtime/${entry}`);
      assert.equal(typeof runInNewContext(`${bundle.text}; web`, { TextEncoder })[`${entry}Store`], "function");
    }
  });

  it("has types for import and require that need nothing from Node", () => {
    const code = 'import { intentKey } from "surefoot-runtime";\nexport const key: string = intentKey("a", {});';
    const browser = { lib: ["es2022", "dom"], types: [], skipLibCheck: false, skipDefaultLibCheck: true };
    assert.equal(typeErrors([write("a.mts", code), write("a.cts", code)], { ...browser, module: "node16" }), "");
  });

  it("bundles for a browser, and works with only the web's globals", async () => {
    const bundle = bundleForBrowser("surefoot-runtime");
    const globals = {
      ...{ crypto, performance, TextEncoder, AbortController, URL, clearTimeout, clearInterval },
      setTimeout: (...args) => Number(setTimeout(...args)),
      setInterval: (...args) => Number(setInterval(...args)),
    };
    const web = runInNewContext(`${bundle.text}; web`, globals);
    web.configure({ store: web.memoryStore() });
    for (const options of [{ scope: 1 }, { scope: 1, maxLength: 20 }]) {
      assert.equal(web.intentKey("é", [1n], options), intentKey("é", [1n], options));
    }
    const charge = (value) => web.guardEffect({ action: "a", params: {}, scope: 1 }, () => value);
    const decision = { action: "a", inputs: [await web.observe("n", () => 1)], lock: "l", waitMs: 10 };
    assert.deepEqual([await web.guardDecision(decision, () => charge(1n)), await charge(2n)], [1n, 1n]);
    assert.throws(() => web.withIntentScope("job", () => {}), /needs AsyncLocalStorage/);
    const nested = web.guardDecision(decision, () => web.guardDecision(decision, () => {}));
    await assert.rejects(nested, { name: "WaitTimeoutError", message: /within: now/ });
    assert.equal(await web.guardDecision(decision, (within) => web.guardDecision({ ...decision, within }, () => 1)), 1);
  });
});
