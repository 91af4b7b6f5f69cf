import assert from "node:assert/strict";
import { fork } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { fileStore, HandoffCorruptError, readHandoff } from "surefoot-runtime/file";
import { useTemporaryFolder } from "../runtime/support/helpers.ts";
import { limitDisk } from "./support/servers.ts";

describe("writers killed at random moments", () => {
  const folder = useTemporaryFolder();
  const moments = (count) => fc.sample(fc.noBias(fc.nat(60)), { seed: 1, numRuns: count });

  async function startWriter(what, location, stderr = "inherit") {
    const script = path.join(import.meta.dirname, "support", "writer.mjs");
    const child = fork(script, [what, location], { execArgv: [], stdio: ["ignore", "inherit", stderr, "ipc"] });
    const closed = once(child, "close");
    await Promise.race([once(child, "message"), closed]);
    return { child, closed };
  }

  async function killAfter(ms, { child, closed }) {
    await sleep(ms);
    child.kill("SIGKILL");
    assert.deepEqual(await closed, [null, "SIGKILL"]);
  }

  async function readWhole(file) {
    const { value, sequence } = await readHandoff(file);
    assert.deepEqual([value.rows.length, ...new Set(value.rows)], [20_000, `row of round ${value.round} é`]);
    return sequence;
  }

  it("leave a reader the old handoff or the new, never a part; a flipped byte is corrupt", async () => {
    const file = path.join(folder.path, "plan.json");
    let last = 0;
    for (const ms of moments(40)) {
      let dead = false;
      const killing = killAfter(ms, await startWriter("handoffs", file)).finally(() => (dead = true));
      for (let done = false; !done;) {
        done = dead;
        const sequence = await readWhole(file);
        assert.ok(sequence >= last);
        last = sequence;
      }
      await killing;
    }
    assert.ok(last >= 40);
    const bytes = readFileSync(file);
    bytes[bytes.length >> 1] ^= 1;
    writeFileSync(file, bytes);
    await assert.rejects(readHandoff(file), HandoffCorruptError);
  });

  it("leave the old handoff when the disk refuses the new", async () => {
    const file = path.join(folder.path, "plan.json");
    const { child, closed } = await startWriter("handoffs", file, "pipe");
    let output = "";
    child.stderr.on("data", (text) => (output += text));
    limitDisk(child.pid, true);
    await closed;
    assert.match(output, /EFBIG/);
    await readWhole(file);
  });

  it("never give two of them the same turn in a file store, or block it", async () => {
    const won = [];
    const lane = async (offset) => {
      for (const ms of moments(60).slice(offset, offset + 15)) {
        const writer = await startWriter("store", folder.path);
        writer.child.on("message", (count) => won.push(Number(count)));
        await killAfter(50 + ms, writer);
      }
    };
    await Promise.all([0, 15, 30, 45].map(lane));
    assert.ok(won.length > 0);
    assert.equal(new Set(won).size, won.length);
    assert.ok(Number((await fileStore(folder.path).get("count")).data) >= Math.max(...won));
  });
});
