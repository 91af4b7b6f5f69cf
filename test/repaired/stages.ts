// Runs a program as it was written, after `surefoot fix`, and after `surefoot fix --unsafe`.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { existsSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { checkJson, checkout, read, surefoot, WITH_RUNTIME } from "../cli/command.ts";
import { folderWith } from "../project/folder.ts";
import { SET_UP_RULES } from "../rules/samples.ts";

// Under `test/`, so that the command leaves it alone.
const DRIVER = "test/drive.ts";

/** A project that has the runtime and the checkout's packages, and those of `test/sdks` where they are installed. */
function projectWith(files) {
  const all = { ...WITH_RUNTIME, ...files };
  const outer = folderWith(Object.fromEntries(Object.entries(all).map(([name, text]) => [`app/${name}`, text])));
  const [folder, sdks] = [join(outer, "app"), join(checkout, "test/sdks/node_modules")];
  symlinkSync(join(checkout, "node_modules"), join(folder, "node_modules"), "junction");
  if (existsSync(sdks)) symlinkSync(sdks, join(outer, "node_modules"), "junction");
  return folder;
}

async function run(folder, env) {
  const options = { cwd: folder, env: { ...process.env, ...env }, timeout: 60_000 };
  const { stdout } = await promisify(execFile)(process.execPath, ["--import", "tsx", DRIVER], options);
  return JSON.parse(stdout.trim().split("\n").at(-1));
}

/**
 * `driver` is a module that uses the program, as `../NAME.ts`, and ends with `report(value)`. Each stage gives that
 * `result`, the rules that are still `reported`, apart from them those that ask for `setUp`, whether the fix `changed` a
 * file, its `folder`, and what the command `said`. The driver sets the scope and the store, out of the command's sight.
 */
export async function stages(files, driver, { env = {}, preset = "recommended" } = {}) {
  const report = "function report(value) { console.log(JSON.stringify(value)); process.exit(0); }";
  const done = new Map();
  async function stage(...command) {
    const folder = projectWith({ ...files, [DRIVER]: `${driver}\n${report}\n` });
    const fixing = command.length > 0 ? surefoot(folder, ...command, "--preset", preset) : undefined;
    assert.ok(!fixing || fixing.status < 2, fixing?.stderr);
    const code = Object.keys(files).map((name) => read(folder, name));
    const text = code.join("\n");
    if (!done.has(text)) {
      const messages = checkJson(folder, "--preset", preset).flatMap((file) => file.messages);
      const all = [...new Set(messages.map(({ ruleId }) => ruleId.replace("surefoot/", "")))].sort();
      const setUp = all.filter((name) => SET_UP_RULES.includes(name));
      const reported = all.filter((name) => !setUp.includes(name));
      done.set(text, { reported, setUp, result: await run(folder, env) });
    }
    const changed = text !== Object.values(files).join("\n");
    return { ...done.get(text), changed, text, folder, said: fixing?.stdout.replace(/\s+/g, " ") };
  }
  return { written: await stage(), safe: await stage("fix"), unsafe: await stage("fix", "--unsafe", "--incomplete") };
}

/** No fix was applied at this stage, and the fault is still reported. */
export function assertLeft(stage, rule) {
  assert.ok(!stage.changed, `it was changed to:\n${stage.text}`);
  assert.ok(stage.reported.includes(rule), `${rule} is not among ${stage.reported}`);
}
