import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs, {
  chmodSync,
  chownSync,
  linkSync,
  lstatSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { readFile } from "node:fs/promises";
import { syncBuiltinESMExports } from "node:module";
import path from "node:path";
import { mock } from "node:test";
import { pathToFileURL } from "node:url";
import { z } from "zod";
import {
  HandoffCorruptError,
  HandoffInvalidError,
  HandoffMissingError,
  HandoffTooOldError,
  readHandoff,
  writeFileAtomic,
  writeFileAtomicSync,
  writeHandoff,
} from "../../runtime/src/file.ts";
import { useClock } from "./support/clock.ts";
import { rejection, useTemporaryFolder } from "./support/helpers.ts";

for (const write of [writeFileAtomic, writeFileAtomicSync]) {
  describe(write.name, () => {
    const folder = useTemporaryFolder();
    const replace = async (...args) => write(...args);
    const at = (name) => path.join(folder.path, name);

    it("takes the arguments of writeFile, and leaves no other file", async () => {
      const longest = "n".repeat(255);
      await replace(at(longest), "é");
      await replace(pathToFileURL(at("bytes")), new Uint8Array([1, 2]));
      await replace(at("hex"), "0102", "hex");
      assert.equal(readFileSync(at(longest), "utf8"), "é");
      assert.deepEqual([...readFileSync(at("bytes")), ...readFileSync(at("hex"))], [1, 2, 1, 2]);
      assert.deepEqual(readdirSync(folder.path).sort(), ["bytes", "hex", longest]);
    });

    it("keeps a file's permissions and writes through links", async () => {
      await replace(at("secret"), "1", { mode: 0o600 });
      assert.equal(statSync(at("secret")).mode & 0o777, 0o600);
      chmodSync(at("secret"), 0o660);
      symlinkSync("secret", at("link"));
      symlinkSync("later", at("dangling"));
      await replace(at("link"), "2");
      await replace(at("dangling"), "3");
      assert.equal(statSync(at("secret")).mode & 0o777, 0o660);
      assert.deepEqual([readFileSync(at("secret"), "utf8"), readFileSync(at("later"), "utf8")], ["2", "3"]);
      assert.ok(lstatSync(at("link")).isSymbolicLink() && lstatSync(at("dangling")).isSymbolicLink());
    });

    it("writes in place to a file with several names, and to a pipe", async () => {
      writeFileSync(at("a"), "longer and old");
      linkSync(at("a"), at("b"));
      await replace(at("a"), "new");
      assert.equal(readFileSync(at("b"), "utf8"), "new");
      if (process.platform === "win32") return;
      execFileSync("mkfifo", [at("pipe")]);
      const [read] = await Promise.all([readFile(at("pipe"), "utf8"), replace(at("pipe"), "through")]);
      assert.deepEqual([read, statSync(at("pipe")).isFIFO()], ["through", true]);
    });

    describe("as a user who is not root", () => {
      const NOBODY = 65534;
      const isRoot = process.getuid?.() === 0;
      async function asUser(run) {
        if (isRoot) process.seteuid(NOBODY);
        try {
          await run();
        } finally {
          if (isRoot) process.seteuid(0);
          chmodSync(folder.path, 0o700);
        }
      }
      const make = (name, mode) => (writeFileSync(at(name), "old"), chmodSync(at(name), mode));
      before(function () {
        if (process.platform === "win32") this.skip();
      });

      it("writes a file whose folder may not be written, or not be read", async () => {
        make("a", 0o666);
        if (isRoot) chownSync(at("a"), NOBODY, 0);
        for (const mode of [0o555, 0o333]) {
          chmodSync(folder.path, mode);
          await asUser(() => replace(at("a"), `${mode}`));
          assert.deepEqual([readdirSync(folder.path), readFileSync(at("a"), "utf8")], [["a"], `${mode}`]);
        }
      });

      it("does not replace a read-only file", async () => {
        make("a", 0o444);
        if (isRoot) chownSync(at("a"), NOBODY, 0);
        chmodSync(folder.path, 0o777);
        await asUser(() => assert.rejects(replace(at("a"), "new"), { code: "EACCES" }));
        assert.equal(readFileSync(at("a"), "utf8"), "old");
      });

      it("leaves a file with its owner", async () => {
        make("a", 0o666);
        const { uid } = statSync(at("a"));
        chmodSync(folder.path, 0o777);
        await asUser(() => replace(at("a"), "new"));
        assert.deepEqual([statSync(at("a")).uid, readFileSync(at("a"), "utf8")], [uid, "new"]);
        assert.deepEqual(readdirSync(folder.path), ["a"]);
      });
    });

    it("writes in place when the rename finds a mount point, but not when the disk is full", async () => {
      const failingWith = async (code) => {
        const fail = () => assert.fail(Object.assign(new Error(code), { code }));
        const mocks = [mock.method(fs, "renameSync", fail), mock.method(fs.promises, "rename", async () => fail())];
        syncBuiltinESMExports();
        await replace(at("a"), code).catch((error) => assert.equal(error.code, code));
        for (const each of mocks) each.mock.restore();
        syncBuiltinESMExports();
        return readFileSync(at("a"), "utf8");
      };
      await replace(at("a"), "old");
      const contents = [await failingWith("ENOSPC"), await failingWith("EBUSY"), await failingWith("EXDEV")];
      assert.deepEqual([contents, readdirSync(folder.path)], [["old", "EBUSY", "EXDEV"], ["a"]]);
    });

    it("lets the last call win", async () => {
      await Promise.all([replace(at("a"), "x".repeat(5_000_000)), replace(at("a"), "last")]);
      assert.equal(readFileSync(at("a"), "utf8"), "last");
    });

    it("leaves the old content when it fails", async () => {
      await replace(at("a"), "old");
      await assert.rejects(replace(at("a"), undefined), /data must be a string or bytes/);
      await assert.rejects(replace(at("a"), "new", "klingon"), /encoding/);
      await assert.rejects(replace(at("a"), "new", { flag: "a" }), /takes no flag/);
      await assert.rejects(replace(folder.path, "new"), { code: "EISDIR" });
      await assert.rejects(replace(at("no/such"), "new"), { code: "ENOENT" });
      assert.deepEqual([readdirSync(folder.path), readFileSync(at("a"), "utf8")], [["a"], "old"]);
    });
  });
}

describe("handoffs", () => {
  const folder = useTemporaryFolder();
  const clock = useClock();
  const file = () => path.join(folder.path, "out", "plan.json");

  it("carry a value, its producer, its time and a rising sequence", async () => {
    const value = { steps: ["é 🦶 \ud800"], n: null };
    const headers = await Promise.all(
      [0, false, value].map((each) => writeHandoff(file(), each, { producer: "planner" })),
    );
    assert.deepEqual(
      headers.map((header) => header.sequence),
      [1, 2, 3],
    );
    assert.deepEqual(await readHandoff(file()), {
      value,
      sequence: 3,
      producer: "planner",
      writtenAt: "2030-01-01T00:00:00.000Z",
    });
    assert.deepEqual(JSON.parse(readFileSync(file(), "utf8")).value, value);
  });

  it("tell missing, too old and invalid apart", async () => {
    await assert.rejects(readHandoff(file()), HandoffMissingError);
    await writeHandoff(file(), { steps: [{ at: new Date(5) }] });
    clock.shift(1000);
    const schema = z.object({ steps: z.array(z.object({ at: z.coerce.date() })) }).refine(async () => true);
    assert.deepEqual((await readHandoff(file(), { schema, maxAgeMs: 1000 })).value, { steps: [{ at: new Date(5) }] });
    await assert.rejects(readHandoff(file(), { maxAgeMs: 999 }), HandoffTooOldError);
    const error = await rejection(readHandoff(file(), { schema: z.object({ steps: z.array(z.string()) }) }));
    assert.ok(error instanceof HandoffInvalidError);
    assert.match(error.message, /steps\.0: .*expected string/);
  });

  it("are corrupt with any one bit flipped or any end cut off", async () => {
    await writeHandoff(file(), { n: 1e21, text: "é" }, { producer: "p" });
    const bytes = readFileSync(file());
    const damaged = ["{}", "null"];
    for (let index = 0; index < bytes.length; index++) {
      damaged.push(bytes.subarray(0, index));
      for (let bit = 0; bit < 8; bit++)
        damaged.push(bytes.map((byte, at) => (at === index ? byte ^ (1 << bit) : byte)));
    }
    for (const content of damaged) {
      writeFileSync(file(), content);
      await assert.rejects(readHandoff(file()), HandoffCorruptError);
    }
    assert.equal((await writeHandoff(file(), "repaired")).sequence, 1);
  });

  it("refuse what JSON would lose, and keep the old value", async () => {
    await writeHandoff(file(), "old");
    for (const value of [undefined, { a: new Map() }, [new Set()], { a: NaN }, 1n, Promise.resolve()]) {
      await assert.rejects(writeHandoff(file(), value), /JSON/);
    }
    await assert.rejects(readHandoff(file(), z.number()), { name: "HandoffInvalidError" });
    await assert.rejects(readHandoff(file(), { schema: { parse() {} } }), /must be a Standard Schema/);
    assert.equal((await readHandoff(file())).value, "old");
  });
});
