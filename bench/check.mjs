// Times `surefoot check`, cold and after an edit, and the plugin, each beside ESLint on the same files.
import assert from "node:assert/strict";
import { appendFileSync, cpSync, existsSync, mkdirSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { loadavg } from "node:os";
import { basename, dirname, join, parse, relative, resolve } from "node:path";
import { parseArgs } from "node:util";
import { bundle, dist } from "../scripts/bundle.mjs";
import { measureInTurns } from "./in-turns.mjs";
import { cacheHome, check, countFindings, machine, measure, median, scratch } from "./measure.mjs";

/** How many files are edited in a round, one before each run. */
const EDITS = 9;

const { values, positionals } = parseArgs({
  options: {
    runs: { type: "string", default: "3" },
    "no-tests": { type: "boolean" },
    edit: { type: "string" },
    tenfold: { type: "boolean" },
  },
  allowPositionals: true,
});
const runs = Number(values.runs);
if (positionals.length === 0 || !(runs >= 1)) {
  console.error("usage: npm run bench -- PATH… [--runs N] [--no-tests] [--edit FILE] [--tenfold]");
  process.exit(2);
}
const asGiven = (path) => resolve(process.env.INIT_CWD ?? ".", path);
const originals = positionals.map(asGiven);

let top = statSync(originals[0]).isDirectory() ? originals[0] : dirname(originals[0]);
while (originals.some((path) => relative(top, path).startsWith(".."))) top = dirname(top);
if (top === parse(top).root) throw new Error("The paths must lie in one project");
for (let above = top; above !== dirname(above); above = dirname(above))
  if (existsSync(join(above, ".git"))) {
    top = above;
    break;
  }

/** A copy of the whole repository, so that imports lead where they did. It may be edited. */
function copyOfProject(name) {
  const copy = join(scratch, name, basename(top));
  const filter = (path) => !/(^|[/\\])(node_modules|\.git)$/.test(path) && existsSync(path);
  cpSync(top, copy, { recursive: true, filter, verbatimSymlinks: true });
  mkdirSync(join(copy, ".git"));
  return copy;
}

/** Every source file, tests included, as ESLint would find them. */
const sourcesIn = (path) =>
  statSync(path).isDirectory()
    ? readdirSync(path).flatMap((name) => sourcesIn(join(path, name)))
    : /\.([cm]?[jt]s|[jt]sx)$/.test(path)
      ? [path]
      : [];

await bundle();
const project = copyOfProject("project");
const inProject = (path) => join(project, relative(top, path));
const folders = originals.map(inProject);
// The first run tells which files the command finds by itself.
const found = new Set(check(...folders, "--no-cache").results.map(({ filePath }) => filePath));
const sources = folders.flatMap(sourcesIn);
// It leaves out tests unless they are named. Named, they are parsed, so that all contenders read the same files.
const named = values["no-tests"] ? [] : sources.filter((path) => !found.has(path));
const paths = [...folders, ...named];
// The TypeScript parser cannot read components, so only the command has those.
const scripts = sources.filter((path) => found.has(path));
const list = join(scratch, "files.json");
writeFileSync(list, JSON.stringify({ cwd: project, files: [...scripts, ...named] }));
const copies = Array.from({ length: values.tenfold ? 10 : 0 }, (_, at) => copyOfProject(`copy-${at}`)).flatMap((copy) =>
  paths.map((path) => join(copy, relative(project, path))),
);

const eslint = (...flags) => [join(import.meta.dirname, "check-eslint.mjs"), list, ...flags];

function checkAfterEditOf(path) {
  appendFileSync(path, "\n// Edited.\n");
  return check(...paths);
}

async function measureRound(round) {
  rmSync(cacheHome, { recursive: true, force: true });
  // The command runs whole, as its users run it.
  const [cold, bare, unchanged] = [check(...paths), measure(...eslint()), check(...paths)];
  // Evenly spread, and other files in each round.
  const edits = Array.from({ length: EDITS }, (_, at) => {
    const share = (at + (round + 0.5) / runs) / EDITS;
    return checkAfterEditOf(scripts[Math.floor(share * scripts.length)]);
  });
  const chosen = values.edit && checkAfterEditOf(inProject(asGiven(values.edit)));
  if (round === runs - 1) assert.deepEqual((chosen ?? edits.at(-1)).results, check(...paths, "--no-cache").results);
  const large = values.tenfold && check(...copies, "--no-cache");
  const [usual, ours] = await measureInTurns([
    eslint("--recommended"),
    eslint("--recommended", "--plugin", join(dist, "index.js")),
  ]);

  assert.equal(bare.results.files, scripts.length + named.length, "ESLint did not read the same files");
  const inScripts = cold.results.filter(({ filePath }) => scripts.includes(filePath));
  const findings = inScripts.flatMap(({ messages }) => messages).filter(({ ruleId }) => ruleId).length;
  assert.ok(ours.results.findings >= findings, "The plugin did not give the command's findings");
  const byCpu = edits.toSorted((a, b) => a.cpu - b.cpu);
  const [typical, slowest] = [byCpu[EDITS >> 1], byCpu.at(-1)];
  return { bare, cold, unchanged, typical, slowest, chosen, large, usual, ours, load: loadavg()[1] };
}

const rounds = [];
while (rounds.length < runs) rounds.push(await measureRound(rounds.length));

const times = (value) => value.toFixed(value < 1 ? 2 : 1);
const added = (value) => `${(100 * (value - 1)).toFixed(0)}%`;

/** Taken within each round: the median, then the range. */
function ratio(key, base, show, figure) {
  const all = rounds.map((round) => round[key][figure] / round[base][figure]);
  return `${show(median(all))} (${show(Math.min(...all))} to ${show(Math.max(...all))})`;
}
const byClockAndCpu = (...compared) => `${ratio(...compared, "seconds")}, by CPU time ${ratio(...compared, "cpu")}`;
const speed = (key) => `speed ${byClockAndCpu("bare", key, times)}`;

const ROWS = [
  ["bare", "ESLint, no rules"],
  ["cold", "check, cold", (key) => `${speed(key)}; memory ${ratio(key, "bare", times, "megabytes")}`],
  ["unchanged", "check, nothing changed", speed],
  ["typical", `check, one file changed: median of ${EDITS}`, speed],
  ["slowest", `check, one file changed: slowest of ${EDITS}`, speed],
  ["chosen", `check, ${basename(values.edit ?? "")} changed`, speed],
  ["large", "check, cold, ten times the files", (key) => `time ${byClockAndCpu(key, "cold", times)}`],
  ["usual", "in turns: ESLint, recommended"],
  ["ours", "in turns: the same and our rules", (key) => `adds ${byClockAndCpu(key, "usual", added)}`],
];

const { results } = rounds[0].cold;
const loads = rounds.map(({ load }) => load.toFixed(1)).join(", ");
console.log(
  `${results.length} files, ${countFindings(results)} findings; median of ${runs}; ${machine}; load ${loads}`,
);
for (const [key, name, compare] of ROWS.filter(([key]) => rounds[0][key])) {
  const shown = (figure, digits) =>
    median(rounds.map((round) => round[key][figure]))
      .toFixed(digits)
      .padStart(7);
  const figures = `${shown("seconds", 2)} s${shown("cpu", 2)} s CPU${shown("megabytes", 0)} MB`;
  console.log(`${name.padEnd(40)}${figures}  ${compare?.(key) ?? ""}`.trimEnd());
}
