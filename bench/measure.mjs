import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { cpus, tmpdir } from "node:os";
import { join } from "node:path";
import { dist } from "../scripts/bundle.mjs";

export const scratch = mkdtempSync(join(tmpdir(), "surefoot-bench-"));
process.on("exit", () => rmSync(scratch, { recursive: true }));

export const cacheHome = join(scratch, "cache");

export const machine = `Node ${process.version}, ${cpus().length} × ${cpus()[0]?.model}`;

let launches = 0;

/** How to start a script that prints JSON, and how to read its figures once it has ended. */
export function launch(script, ...args) {
  const usageFile = join(scratch, `usage-${launches++}`);
  return {
    args: ["--require", join(import.meta.dirname, "usage.cjs"), script, ...args],
    env: { ...process.env, USAGE_FILE: usageFile, XDG_CACHE_HOME: cacheHome },
    outcome({ status, signal, stdout, stderr, seconds }) {
      if (status !== 0 && status !== 1) throw new Error(`${script} ended with ${signal ?? status}\n${stderr}`);
      const { maxRSS, userCPUTime, systemCPUTime } = JSON.parse(readFileSync(usageFile, "utf8"));
      return {
        seconds,
        cpu: (userCPUTime + systemCPUTime) / 1e6,
        megabytes: maxRSS / 1024,
        results: JSON.parse(stdout),
      };
    },
  };
}

/** Runs a script that prints JSON, in a new process. */
export function measure(...command) {
  const { args, env, outcome } = launch(...command);
  const started = performance.now();
  const run = spawnSync(process.execPath, args, { env, encoding: "utf8", maxBuffer: 2 ** 30, timeout: 900_000 });
  return outcome({ ...run, seconds: (performance.now() - started) / 1000 });
}

export const check = (...args) => measure(join(dist, "cli.js"), "check", ...args, "--format", "json");

export const median = (numbers) => numbers.toSorted((a, b) => a - b)[Math.floor(numbers.length / 2)];

export const countFindings = (results) => results.flatMap(({ messages }) => messages).length;
