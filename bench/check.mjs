// Times `surefoot check` beside ESLint with the TypeScript parser and no rules, on the same files.
import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { cpus, tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { bundle, dist } from "../scripts/bundle.mjs";

const { values, positionals } = parseArgs({
  options: { runs: { type: "string", default: "3" } },
  allowPositionals: true,
});
const runs = Number(values.runs);
if (positionals.length === 0 || !(runs >= 1)) {
  console.error("usage: npm run bench -- PATH… [--runs N]");
  process.exit(2);
}
const paths = positionals.map((path) => resolve(process.env.INIT_CWD ?? ".", path));
const scratch = mkdtempSync(join(tmpdir(), "surefoot-bench-"));
process.on("exit", () => rmSync(scratch, { recursive: true }));

function measure(script, ...args) {
  const memoryFile = join(scratch, "memory");
  const started = performance.now();
  const run = spawnSync(
    process.execPath,
    ["--require", join(import.meta.dirname, "check-memory.cjs"), script, ...args],
    {
      env: { ...process.env, PEAK_MEMORY_FILE: memoryFile },
      encoding: "utf8",
      maxBuffer: 2 ** 30,
      stdio: ["ignore", "pipe", "inherit"],
    },
  );
  const seconds = (performance.now() - started) / 1000;
  if (run.status !== 0 && run.status !== 1) process.exit(2);
  return { seconds, megabytes: Number(readFileSync(memoryFile, "utf8")) / 1024, results: JSON.parse(run.stdout) };
}

const surefoot = () => measure(join(dist, "cli.js"), "check", ...paths, "--format", "json");
const list = join(scratch, "files.json");
const eslint = () => measure(join(import.meta.dirname, "check-eslint.mjs"), list);

await bundle();
// The first run fills the disk cache and tells which files there are.
const { results } = surefoot();
const files = results.map(({ filePath }) => filePath);
writeFileSync(list, JSON.stringify(files));

const rounds = Array.from({ length: runs }, () => ({ surefoot: surefoot(), eslint: eslint() }));
if (rounds.some(({ eslint }) => eslint.results !== files.length)) throw new Error("ESLint did not read the same files");

const median = (tool, figure) => rounds.map((round) => round[tool][figure]).sort((a, b) => a - b)[Math.floor(runs / 2)];
const row = (name, tool) =>
  `${name.padEnd(18)}${median(tool, "seconds").toFixed(2).padStart(7)} s${median(tool, "megabytes").toFixed(0).padStart(7)} MB`;
const findings = results.flatMap(({ messages }) => messages).length;
console.log(`${files.length} files, ${findings} findings; median of ${runs}; Node ${process.version}, ${cpus().length} × ${cpus()[0]?.model}
${row("surefoot check", "surefoot")}
${row("ESLint, no rules", "eslint")}
speed:  ${(median("eslint", "seconds") / median("surefoot", "seconds")).toFixed(1)} times ESLint's
memory: ${(median("surefoot", "megabytes") / median("eslint", "megabytes")).toFixed(2)} of ESLint's`);
