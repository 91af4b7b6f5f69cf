import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { cpSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import path from "node:path";
import { measure } from "../../scripts/demo/measure.ts";
import { copySample, makeWorkspace, repair } from "../../scripts/demo/repair.ts";
import { loadSample, root, sampleNames } from "../../scripts/demo/samples.ts";
import { typeErrors } from "../runtime/support/compile.ts";
import { useTemporaryFolder } from "../runtime/support/helpers.ts";

const filesIn = (folder) =>
  readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => path.join(entry.parentPath, entry.name));

describe("npm run demo", function () {
  this.timeout(600_000);
  const folder = useTemporaryFolder();
  function demo(args, cwd = root) {
    const env = { ...process.env, NO_COLOR: "1", TMPDIR: folder.path };
    return spawnSync("npm", ["run", "--silent", "demo", "--", ...args], { cwd, env, encoding: "utf8" });
  }

  it("cures all eight samples in as many runs as the docs give, and leaves nothing behind", () => {
    const contents = () => filesIn(path.join(root, "samples")).map((file) => [file, readFileSync(file, "utf8")]);
    const untouched = contents();
    const { status, stdout, stderr } = demo(["--json"]);
    assert.deepEqual([status, stderr], [0, ""]);
    const rows = JSON.parse(stdout);
    assert.equal(rows.length, 8);
    const page = readFileSync(path.join(root, "docs", "samples.md"), "utf8");
    for (const row of rows) {
      const printed = new RegExp(`^${row.sample} .* \\d+/(\\d+)$`, "m").exec(page);
      assert.deepEqual(Object.keys(row), ["sample", "before", "after"]);
      assert.ok(row.before.violations > 0, row.sample);
      assert.deepEqual(row.after, { violations: 0, completed: Number(printed[1]) });
    }
    assert.deepEqual(contents(), untouched);
    assert.ok(!readdirSync(folder.path).some((name) => name.startsWith("surefoot-demo")));
  });

  it("shows progress and a table, and on request the diff and a failure that can be replayed", () => {
    const { status, stdout, stderr } = demo(["double-charge", "--diff", "--timeline", "--seed", "5"]);
    assert.equal(status, 0);
    assert.match(stderr, /\[1\/1\] double-charge/);
    assert.match(stdout, /^double-charge +duplicate +\d+\/16 +0\/16 +16\/16 +16\/16$/m);
    assert.match(stdout, /^\$ surefoot init --yes[^]*^\$ surefoot fix$[^]*^\+.*guardTools\(/m);
    const [timeline, args] = /Before the fix: Run 5:[^]*?Duplicate write[^]*?To replay: npm run demo -- (.*)/.exec(
      stdout,
    );
    assert.ok(demo(args.split(" ")).stdout.includes(timeline));
  });

  it("fails when the fix does not cure a sample", () => {
    const copy = path.join(folder.path, "checkout");
    for (const part of ["package.json", "scripts/demo", "samples/test", "samples/mcp-done"]) {
      cpSync(path.join(root, part), path.join(copy, part), { recursive: true });
    }
    for (const part of ["eslint-plugin/src", "runtime/src"]) mkdirSync(path.join(copy, part), { recursive: true });
    for (const part of ["node_modules", "dist"]) symlinkSync(path.join(root, part), path.join(copy, part), "junction");
    const server = path.join(copy, "samples/mcp-done/src/server.ts");
    writeFileSync(server, `/* eslint-disable */\n${readFileSync(server, "utf8")}`);
    const { status, stderr } = demo([], copy);
    assert.match(stderr, /mcp-done is not cured: it still has violations/);
    assert.equal(status, 1);
  });

  it("refuses a sample or a run that it does not know", () => {
    for (const [args, message] of [
      [["refunds"], /Allowed choices are approval-notice/],
      [["--replay", "1:crash:1"], /needs the name of one sample/],
      [["mcp-done", "--replay", "crash"], /replay must be the id of a run/],
    ]) {
      const { status, stderr } = demo(args);
      assert.match(stderr, message);
      assert.equal(status, 2);
    }
  });
});

describe("the samples", function () {
  this.timeout(600_000);
  let workspace;
  before(() => (workspace = makeWorkspace()));
  after(() => rmSync(workspace, { recursive: true }));

  it("compile under strict, before and after the fix, as do their worlds and the demo", async () => {
    for (const name of sampleNames) repair(name, await loadSample(name), copySample(name, workspace, "fixed"));
    const folders = [path.join(workspace, "fixed"), path.join(root, "scripts", "demo")];
    folders.push(...sampleNames.map((name) => path.join(root, "samples", name)));
    const files = folders.flatMap(filesIn).filter((file) => file.endsWith(".ts") && !file.includes("node_modules"));
    assert.equal(typeErrors(files, { allowImportingTsExtensions: true, exactOptionalPropertyTypes: false }), "");
  });

  it("need their store: without one, an incomplete fix refuses to act and nothing is approved", async () => {
    const sample = await loadSample("credit-limit");
    const copy = copySample("credit-limit", workspace, "no-store");
    assert.equal(repair("credit-limit", { ...sample, needsStore: undefined }, copy).diff, "");
    const forced = { ...sample, needsStore: undefined, flags: ["--unsafe", "--incomplete"] };
    assert.ok(repair("credit-limit", forced, copy).diff.includes("lock:"));
    const { counts, completed } = await measure(sample, copy, { replay: "1:two-agents:1" });
    assert.deepEqual([counts.staleWrites, completed], [0, 0]);
  });
});
