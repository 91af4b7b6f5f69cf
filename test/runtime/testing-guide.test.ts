// The steps of docs/testing.md, followed as printed, against the built package.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { typeErrors } from "./support/compile.ts";
import { useTemporaryFolder } from "./support/helpers.ts";

const root = path.join(import.meta.dirname, "..", "..");
const page = readFileSync(path.join(root, "docs", "testing.md"), "utf8");
const [faulty, world, test, repaired, server] = Array.from(page.matchAll(/^```ts\n(.*?)^```/gms), ([, code]) => code);

describe("the guide to integrity tests", () => {
  const folder = useTemporaryFolder();
  function save(code) {
    const file = path.join(folder.path, /^\/\/ (\S+)\n/.exec(code)[1]);
    writeFileSync(file, code);
    return file;
  }
  const load = (code) => import(pathToFileURL(save(code)).href);
  const runTest = () =>
    spawnSync(process.execPath, ["--import", "tsx", "--test", "--test-reporter=spec", "credit.test.ts"], {
      cwd: folder.path,
      encoding: "utf8",
    });

  beforeEach(() => {
    symlinkSync(path.join(root, "node_modules"), path.join(folder.path, "node_modules"), "junction");
    writeFileSync(path.join(folder.path, "package.json"), '{ "type": "module" }');
  });

  it("has a test that fails as shown, and passes after the repair", () => {
    [faulty, world, test].forEach(save);
    const { status, stdout } = runTest();
    assert.equal(status, 1);
    const unindented = (text) => text.replace(/^ +/gm, "");
    assert.ok(unindented(stdout).includes(unindented(/^```text\n(.*?)^```/ms.exec(page)[1])), stdout);
    save(repaired);
    assert.equal(runTest().status, 0);
  });

  it("has examples that compile under strict", () => {
    assert.equal(typeErrors([repaired, world, test, server].map(save), { allowImportingTsExtensions: true }), "");
  });

  it("has a server that passes faults on, also from the build for require", async () => {
    const { measureIntegrity } = createRequire(import.meta.url)("surefoot-runtime/testing");
    const [books, http] = [await load(world), (await load(server)).server];
    await once(http.listen(0, "127.0.0.1"), "listening");
    const tool = (input) =>
      fetch(`http://127.0.0.1:${http.address().port}`, { method: "POST", body: JSON.stringify(input) });
    try {
      const input = { customer: "c1", cents: 5 };
      const { counts } = await measureIntegrity({ world: books.world, input, tool, faults: ["lost-reply"] });
      assert.equal(counts.duplicateWrites, 1);
    } finally {
      http.closeAllConnections();
      http.close();
    }
  });
});
