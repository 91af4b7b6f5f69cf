import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { watch } from "node:fs";
import { join } from "node:path";
import { folderWith } from "../project/folder.ts";
import { PROSE_RESULT, checkout, read, surefoot } from "./command.ts";

const NAMES = Array.from({ length: 150 }, (_, at) => `tool-${at}.ts`);

/** Kills the command once it has touched the folder so many times. */
async function killFix(folder, touches) {
  const child = spawn(process.execPath, [join(checkout, "dist/cli.js"), "fix", "--unsafe"], {
    cwd: folder,
    stdio: "ignore",
  });
  let seen = 0;
  const watcher = watch(folder, () => ++seen === touches && child.kill("SIGKILL"));
  await once(child, "exit");
  watcher.close();
}

describe("surefoot fix, killed while it writes", () => {
  it("leaves each file whole, and a rerun finishes the job", async () => {
    const single = folderWith({ "a.ts": PROSE_RESULT });
    surefoot(single, "fix", "--unsafe");
    const repaired = read(single, "a.ts");
    assert.notEqual(repaired, PROSE_RESULT);

    // What a kill between a write and its rename leaves, whether or not one of these hits that moment.
    const leftovers = { "tool-0.ts.2718281828": repaired.slice(0, 90), "tool-1.ts.4242.orig": PROSE_RESULT };
    const folder = folderWith({ ...leftovers, ...Object.fromEntries(NAMES.map((name) => [name, PROSE_RESULT])) });
    const countOf = (text) => NAMES.filter((name) => read(folder, name) === text).length;
    let wasHalfDone = false;
    for (const touches of [1, 6, 23, 40]) {
      await killFix(folder, touches);
      assert.equal(countOf(PROSE_RESULT) + countOf(repaired), NAMES.length);
      wasHalfDone ||= countOf(PROSE_RESULT) > 0 && countOf(repaired) > 0;
    }
    assert.ok(wasHalfDone, "no kill came in the middle of the work");

    assert.equal(surefoot(folder, "fix", "--unsafe").status, 0);
    assert.equal(countOf(repaired), NAMES.length);
    assert.equal(surefoot(folder, "fix", "--unsafe").stdout, `Checked ${NAMES.length} files and changed none.\n`);
  }).timeout(180_000);
});
