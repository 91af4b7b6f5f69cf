import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { cpus, tmpdir } from "node:os";
import { join } from "node:path";
import { dist } from "../scripts/bundle.mjs";

export const scratch = mkdtempSync(join(tmpdir(), "surefoot-bench-"));
process.on("exit", () => rmSync(scratch, { recursive: true }));

export const machine = `Node ${process.version}, ${cpus().length} × ${cpus()[0]?.model}`;

/** Runs a script that prints JSON, in a new process. */
export function measure(script, ...args) {
  const memoryFile = join(scratch, "memory");
  const started = performance.now();
  const run = spawnSync(
    process.execPath,
    ["--require", join(import.meta.dirname, "peak-memory.cjs"), script, ...args],
    {
      env: { ...process.env, PEAK_MEMORY_FILE: memoryFile },
      encoding: "utf8",
      maxBuffer: 2 ** 30,
      timeout: 300_000,
    },
  );
  const seconds = (performance.now() - started) / 1000;
  if (run.status !== 0 && run.status !== 1)
    throw new Error(`${script} ended with ${run.signal ?? run.status}\n${run.stderr}`);
  return { seconds, megabytes: Number(readFileSync(memoryFile, "utf8")) / 1024, results: JSON.parse(run.stdout) };
}

export const check = (...paths) => measure(join(dist, "cli.js"), "check", ...paths, "--format", "json");

export const median = (numbers) => numbers.toSorted((a, b) => a - b)[Math.floor(numbers.length / 2)];

export const countFindings = (results) => results.flatMap(({ messages }) => messages).length;
