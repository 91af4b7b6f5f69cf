import assert from "node:assert/strict";
import { chmodSync, linkSync, lstatSync, readdirSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { applyPatch } from "diff";
import { replaceFile } from "../../eslint-plugin/src/cli/replace-file.ts";
import { folderWith } from "../project/folder.ts";
import { PROSE_RESULT, RANDOM_KEY, read, SAFE_KEY, surefoot, WITH_RUNTIME } from "./command.ts";

const BOTH = { "key.ts": RANDOM_KEY, "prose.ts": PROSE_RESULT };

describe("surefoot fix", () => {
  it("applies safe fixes, and lists unsafe ones with their reason", () => {
    const folder = folderWith({ ...WITH_RUNTIME, "key.ts": RANDOM_KEY, "job.ts": SAFE_KEY });
    const { stdout, status } = surefoot(folder, "fix");
    assert.equal(status, 1);
    assert.equal(read(folder, "key.ts"), RANDOM_KEY);
    assert.match(read(folder, "job.ts"), /intentKey\(/);
    assert.match(stdout, /^key\.ts:11:\d+ .*not fixed\n.*\n {2}Fix: .*\n {2}Unsafe: \w+/m);
    assert.match(stdout, /Applied 1 fix in 1 file\./);
  });

  it("settles with --unsafe, and leaves no other file behind", () => {
    const folder = folderWith(BOTH);
    assert.equal(surefoot(folder, "fix", "--unsafe", "--incomplete").status, 0);
    assert.equal(surefoot(folder, "check", "--max-warnings", "0").status, 0);
    assert.equal(surefoot(folder, "fix", "--unsafe", "--incomplete").stdout, "Checked 2 files and changed none.\n");
    assert.deepEqual(readdirSync(folder), Object.keys(BOTH));
  });

  it("imports the runtime once for several fixes in a file", () => {
    const second = RANDOM_KEY.slice(RANDOM_KEY.indexOf("export")).replace("refund =", "again =");
    const folder = folderWith({ "a.ts": RANDOM_KEY + second + PROSE_RESULT.slice(PROSE_RESULT.indexOf("export")) });
    assert.match(surefoot(folder, "fix", "--unsafe", "--incomplete").stdout, /Applied 3 fixes in 1 file/);
    assert.equal(read(folder, "a.ts").match(/surefoot-runtime/g).length, 1);
  });

  it("keeps to the rules that --rule names", () => {
    const folder = folderWith(BOTH);
    surefoot(folder, "fix", "--unsafe", "--incomplete", "--rule", "no-random-idempotency-key");
    assert.match(read(folder, "key.ts"), /intentKey\(/);
    assert.equal(read(folder, "prose.ts"), PROSE_RESULT);
  });

  it("prints, in a dry run, the very patch that a real run applies", () => {
    const text = `\uFEFF${RANDOM_KEY.replaceAll("\n", "\r\n")}`;
    const folder = folderWith({ "a.ts": text });
    const { stdout, stderr } = surefoot(folder, "fix", "--unsafe", "--incomplete", "--dry-run");
    assert.equal(read(folder, "a.ts"), text);
    assert.match(stdout, /^--- a\/a\.ts\n\+\+\+ b\/a\.ts\n@@/);
    assert.match(stderr, /Would apply 1 fix in 1 file/);
    surefoot(folder, "fix", "--unsafe", "--incomplete");
    assert.equal(applyPatch(text, stdout), read(folder, "a.ts"));
  });

  it("ends by naming `surefoot init`, unless the runtime is installed", () => {
    const files = { ...WITH_RUNTIME, "job.ts": SAFE_KEY };
    assert.match(surefoot(folderWith(files), "fix").stdout, /not installed\. Run `surefoot init`[^\n]*\n$/);
    const installed = folderWith({ ...files, "node_modules/surefoot-runtime/package.json": "{}" });
    assert.doesNotMatch(surefoot(installed, "fix").stdout, /surefoot init/);
  });

  it("ends with each step that the fixed code needs, once", () => {
    const { stdout } = surefoot(folderWith({ ...BOTH, "again.ts": RANDOM_KEY }), "fix", "--unsafe", "--incomplete");
    const steps = stdout.split("Before you run the fixed code:\n")[1].trimEnd().split("\n");
    assert.deepEqual(steps.map((step) => /^ {2}- .*(withIntentScope|surefoot init)/.exec(step)?.[1]).sort(), [
      "surefoot init",
      "withIntentScope",
    ]);
  });

  it("says why, and where to read on, when it has no fix", () => {
    const inLoop = SAFE_KEY.replace(
      "const { error } = await",
      "let error;\nwhile (await more()) ({ error } = await",
    ).replace("text });", "text }));");
    assert.match(
      surefoot(folderWith({ "job.ts": inLoop }), "fix").stdout,
      /not fixed\n.*\n.*No fix: Two turns of this loop.*`surefoot explain require-idempotency-key`/,
    );
  });

  it("keeps the byte-order mark, line ends, mode and links", () => {
    const folder = folderWith({ "real.ts": `\uFEFF${PROSE_RESULT.replaceAll("\n", "\r\n")}`, "one.ts": PROSE_RESULT });
    chmodSync(join(folder, "real.ts"), 0o764);
    symlinkSync("real.ts", join(folder, "link.ts"));
    linkSync(join(folder, "one.ts"), join(folder, "other.ts"));
    surefoot(folder, "fix", "--unsafe", "--incomplete", "link.ts", "one.ts");
    assert.match(read(folder, "real.ts"), /^\uFEFFimport[^\uFEFF]*succeeded\(/);
    assert.doesNotMatch(read(folder, "real.ts"), /[^\r]\n/);
    assert.equal(statSync(join(folder, "real.ts")).mode & 0o777, 0o764);
    assert.ok(lstatSync(join(folder, "link.ts")).isSymbolicLink());
    assert.match(read(folder, "other.ts"), /succeeded\(/);
    assert.deepEqual(readdirSync(folder), ["link.ts", "one.ts", "other.ts", "real.ts"]);
  });

  it("refuses read-only, non-UTF-8 and broken files by name, leaves their bytes, and fixes the rest", () => {
    const refused = {
      "locked.ts": Buffer.from(PROSE_RESULT),
      "latin.ts": Buffer.from(`${PROSE_RESULT}// café\n`, "latin1"),
      "wide.ts": Buffer.from(`\uFEFF${PROSE_RESULT}`, "utf16le"),
      "broken.ts": Buffer.from(`${PROSE_RESULT}const =`),
    };
    const folder = folderWith({ ...refused, "fine.ts": PROSE_RESULT });
    chmodSync(join(folder, "locked.ts"), 0o444);
    const { stdout, status } = surefoot(folder, "fix", "--unsafe", "--incomplete");
    assert.equal(status, 1);
    for (const said of [
      /locked\.ts.*\n.*read-only/,
      /latin\.ts.*\n.*Latin-1/,
      /wide\.ts.*\n.*UTF-16/,
      /broken\.ts:14:7.*\n.*Parsing error/,
    ]) {
      assert.match(stdout, said);
    }
    for (const [name, bytes] of Object.entries(refused)) assert.deepEqual(readFileSync(join(folder, name)), bytes);
    assert.match(read(folder, "fine.ts"), /succeeded\(/);
  });

  it("holds back a fix after which the program would throw for want of a scope", () => {
    const folder = folderWith({ ...WITH_RUNTIME, "a.ts": RANDOM_KEY });
    const { stdout, status } = surefoot(folder, "fix", "--unsafe");
    assert.match(
      stdout,
      /Held back: 1 fix that would leave the program without a scope\. .* set one where the turn starts/,
    );
    assert.deepEqual([status, read(folder, "a.ts")], [1, RANDOM_KEY]);
  });

  it("does not overwrite a file that changed meanwhile", () => {
    const folder = folderWith({ "a.ts": "the user's new text" });
    assert.match(replaceFile(join(folder, "a.ts"), "the text that was checked", "its repair"), /changed meanwhile/);
    assert.equal(read(folder, "a.ts"), "the user's new text");
  });
});
