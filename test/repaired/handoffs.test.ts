import assert from "node:assert/strict";
import { assertLeft, stages } from "./stages.ts";

const ATOMIC = "require-atomic-handoff";
const FS = `import fs from "node:fs";`;

const run = (program, driver) => stages({ "app.ts": program }, `import * as app from "../app.ts";\n${FS}\n${driver}`);

describe("a repaired state file", () => {
  const STORE = `${FS}
const STATE = process.env.STATE_FILE ?? "state.json";
export function loadState() {
  try { return JSON.parse(fs.readFileSync(STATE, "utf8")); } catch { return {}; }
}
export function saveState(state: object) {
  fs.writeFileSync(STATE, JSON.stringify(state));
}`;

  it("is still seen by its watcher", async () => {
    const { safe, unsafe } = await run(
      `${STORE}\nexport const onChange = (listener: () => void) => fs.watch(STATE, listener);`,
      `app.saveState({ n: 0 });
      let heard;
      app.onChange(() => heard());
      const seen = [];
      for (const n of [1, 2, 3]) {
        await new Promise((resolve) => { heard = resolve; app.saveState({ n }); });
        seen.push(app.loadState().n);
      }
      report(seen);`,
    );
    for (const stage of [safe, unsafe]) {
      assert.ok(stage.reported.includes(ATOMIC));
      assert.deepEqual(stage.result, [1, 2, 3]);
    }
  });

  it("is replaced only when asked to, and keeps its content and mode", async () => {
    const { written, safe, unsafe } = await run(
      STORE,
      `fs.writeFileSync("state.json", "{}", { mode: 0o600 });
      const before = fs.statSync("state.json");
      app.saveState({ n: 1 });
      const after = fs.statSync("state.json");
      report({ state: app.loadState(), keepsMode: after.mode === before.mode, isNew: after.ino !== before.ino });`,
    );
    assertLeft(safe, ATOMIC);
    assert.deepEqual(written.result, { state: { n: 1 }, keepsMode: true, isNew: false });
    assert.deepEqual(unsafe.result, { ...written.result, isNew: true });
    assert.ok(!unsafe.reported.includes(ATOMIC));
  });
});

describe("a repaired stream", () => {
  // The child sends the rest of a character once its first byte has been read.
  const CHILD = `const bytes = Buffer.from('{"name":"é"}');
    process.stdout.write(bytes.subarray(0, 10));
    process.stdin.on("end", () => process.stdout.write(bytes.subarray(10))).resume();`;
  const asking = (more) => `import { spawn } from "node:child_process";
export function ask(script: string, done: (name: string) => void) {
  const child = spawn(process.execPath, ["-e", script]);
  let text = "";
  child.stdout.on("data", (chunk) => {
    text += chunk.toString();
    child.stdin.end();
  });
  child.on("close", () => done(JSON.parse(text).name));
  ${more}
}`;
  const ask = (done) => `app.ask(${JSON.stringify(CHILD)}, ${done})`;
  const counting = (child) => `const parts = [];\n${child}.stdout.on("data", (part) => parts.push(part));`;

  it("keeps a character whole", async () => {
    const { written, safe } = await run(asking(""), ask("report"));
    assert.deepEqual([written.result, safe.result], ["\ufffd\ufffd", "é"]);
    assert.deepEqual(safe.reported, []);
  });

  it("still gives bytes to a second reader in the file", async () => {
    const { written, safe } = await run(
      asking(`const alias = child;\n${counting("alias")}\nreturn parts;`),
      `const parts = ${ask("(name) => report([name, Buffer.concat(parts).length])")};`,
    );
    assert.deepEqual(written.result, ["\ufffd\ufffd", 13]);
    assert.deepEqual(safe.result, ["é", 13]);
    assert.deepEqual(safe.reported, []);
  });

  it("still gives bytes to a reader in another file", async () => {
    const { written, safe, unsafe } = await run(
      asking("return child;"),
      counting(ask("(name) => report([name, parts.every(Buffer.isBuffer)])")),
    );
    assert.deepEqual(written.result, ["\ufffd\ufffd", true]);
    assert.deepEqual(safe.result, ["é", true]);
    assert.deepEqual(unsafe.result, safe.result);
    assert.deepEqual(safe.reported, []);
  });
});
