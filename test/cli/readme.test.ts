import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { rules } from "../../eslint-plugin/src/rules/index.ts";
import { folderWith } from "../project/folder.ts";
import { checkout, PROSE_RESULT, read, STORE, surefoot, WITH_RUNTIME } from "./command.ts";

describe("the README", () => {
  const readme = read(checkout, "README.md");
  const sample = folderWith({
    ...WITH_RUNTIME,
    "agent.ts": read(checkout, "samples/double-charge/src/agent.ts"),
    "stripe.ts": read(checkout, "samples/double-charge/src/stripe.ts"),
    "surefoot-store.ts": STORE,
  });
  const block = (language) => readme.split(`\`\`\`${language}\n`)[1].split("```")[0];
  const unwrapped = (text) => text.replace(/\s+/g, " ");

  it("shows what the command prints for the sample", () => {
    const { stdout } = surefoot(sample, "check", "agent.ts");
    const findings = (text) => unwrapped(text.replace(/^Covered .*\n/m, ""));
    assert.equal(findings(block("console")), findings(`$ surefoot check agent.ts ${stdout}`));
  });

  it("shows the repair that the command makes", () => {
    const { stdout } = surefoot(sample, "fix", "--dry-run");
    assert.equal(block("diff"), stdout.match(/^[+-](?![+-]).*\n/gm).join(""));
  });

  it("lists every rule with its level", () => {
    const listed = Array.from(readme.matchAll(/^\| \[([\w-]+)\]\(docs\/rules\/\1\.md\) +\| (\w+)/gm), (row) =>
      row.slice(1),
    );
    assert.deepEqual(
      listed,
      rules.map(({ name, level }) => [name, level]),
    );
  });
});

describe("npm start", () => {
  const start = (folder, ...args) =>
    spawnSync(process.execPath, [join(checkout, "scripts/start.mjs"), ...args], {
      env: { ...process.env, INIT_CWD: folder },
      encoding: "utf8",
    });

  it("finds the faults of the sample, and takes that for a success", () => {
    const { stdout, status } = start(checkout);
    assert.equal(status, 0);
    assert.match(stdout, /^samples.refund-agent.refund\.ts:.* surefoot\/no-random-idempotency-key +\[money\]$/m);
  });

  it("checks a path relative to where it was typed", () => {
    const { stdout, status } = start(folderWith({ "a.ts": PROSE_RESULT }), "a.ts", "--preset", "strict");
    assert.equal(status, 1);
    assert.match(stdout, /^a\.ts:8:12 {2}error/);
  });
});
