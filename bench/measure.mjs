import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { cpus, tmpdir } from "node:os";
import { join } from "node:path";
import { dist } from "../scripts/bundle.mjs";

export const scratch = mkdtempSync(join(tmpdir(), "surefoot-bench-"));
process.on("exit", () => rmSync(scratch, { recursive: true }));

export const machine = `Node ${process.version}, ${cpus().length} × ${cpus()[0]?.model}`;

let launches = 0;

/** How to start a script that prints JSON, and how to read its figures once it has ended. */
export function launch(script, ...args) {
  const memoryFile = join(scratch, `memory-${launches++}`);
  return {
    args: ["--require", join(import.meta.dirname, "peak-memory.cjs"), script, ...args],
    env: { ...process.env, PEAK_MEMORY_FILE: memoryFile },
    outcome({ status, signal, stdout, stderr, seconds }) {
      if (status !== 0 && status !== 1) throw new Error(`${script} ended with ${signal ?? status}\n${stderr}`);
      return { seconds, megabytes: Number(readFileSync(memoryFile, "utf8")) / 1024, results: JSON.parse(stdout) };
    },
  };
}

/** Runs a script that prints JSON, in a new process. */
export function measure(...command) {
  const { args, env, outcome } = launch(...command);
  const started = performance.now();
  const run = spawnSync(process.execPath, args, { env, encoding: "utf8", maxBuffer: 2 ** 30, timeout: 300_000 });
  return outcome({ ...run, seconds: (performance.now() - started) / 1000 });
}

export const check = (...paths) => measure(join(dist, "cli.js"), "check", ...paths, "--format", "json");

export const median = (numbers) => numbers.toSorted((a, b) => a - b)[Math.floor(numbers.length / 2)];

export const countFindings = (results) => results.flatMap(({ messages }) => messages).length;
