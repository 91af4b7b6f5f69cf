// Times `surefoot check` and the plugin beside ESLint with the TypeScript parser and no rules, on the same files.
import { cpSync, existsSync, readdirSync, statSync, writeFileSync } from "node:fs";
import { dirname, join, parse, relative, resolve } from "node:path";
import { parseArgs } from "node:util";
import { bundle, dist } from "../scripts/bundle.mjs";
import { measureInTurns } from "./in-turns.mjs";
import { check, countFindings, machine, measure, median, scratch } from "./measure.mjs";

const { values, positionals } = parseArgs({
  options: { runs: { type: "string", default: "3" }, "no-tests": { type: "boolean" } },
  allowPositionals: true,
});
const runs = Number(values.runs);
if (positionals.length === 0 || !(runs >= 1)) {
  console.error("usage: npm run bench -- PATH… [--runs N] [--no-tests]");
  process.exit(2);
}
const paths = positionals.map((path) => resolve(process.env.INIT_CWD ?? ".", path));

let top = statSync(paths[0]).isDirectory() ? paths[0] : dirname(paths[0]);
while (paths.some((path) => relative(top, path).startsWith(".."))) top = dirname(top);
if (top === parse(top).root) throw new Error("The paths must lie in one project");

/** The paths in each of ten copies of the project, so that their imports lead where they did. */
function tenfold() {
  const filter = (path) => !/(^|[/\\])(node_modules|\.git)$/.test(path) && existsSync(path);
  return Array.from({ length: 10 }, (_, at) => {
    const copy = join(scratch, `copy-${at}`);
    cpSync(top, copy, { recursive: true, filter });
    return [...paths, ...named].map((path) => join(copy, relative(top, path)));
  }).flat();
}

/** Every source file, tests included, as ESLint would find them. */
const sourcesIn = (path) =>
  statSync(path).isDirectory()
    ? readdirSync(path).flatMap((name) => (/^(node_modules|\.git)$/.test(name) ? [] : sourcesIn(join(path, name))))
    : /\.([cm]?[jt]s|[jt]sx)$/.test(path)
      ? [path]
      : [];

await bundle();
// The first run fills the disk cache, and tells which files the command finds by itself.
const { results: walked } = check(...paths);
const found = new Set(walked.map(({ filePath }) => filePath));
// It leaves out tests unless they are named. Named, they are parsed, so that all contenders read the same files.
const named = values["no-tests"] ? [] : paths.flatMap(sourcesIn).filter((path) => !found.has(path));
const list = join(scratch, "files.json");
writeFileSync(list, JSON.stringify({ cwd: top, files: [...found, ...named] }));
const copies = tenfold();

const eslint = (...plugin) => [join(import.meta.dirname, "check-eslint.mjs"), list, ...plugin];
const NAMES = {
  command: "surefoot check",
  large: "surefoot check, ten times the files",
  bare: "ESLint, no rules",
  bareInTurns: "in turns: ESLint, no rules",
  empty: "in turns: ESLint, empty rules",
  ours: "in turns: ESLint, our rules",
};

async function measureRound() {
  // The command runs whole, as its users run it.
  const [command, bare, large] = [check(...paths, ...named), measure(...eslint()), check(...copies)];
  const [bareInTurns, empty, ours] = await measureInTurns([
    eslint(),
    eslint(join(import.meta.dirname, "empty-rules.mjs")),
    eslint(join(dist, "index.js")),
  ]);
  const { results } = command;
  if (bare.results.files !== results.length || large.results.length !== 10 * results.length)
    throw new Error("Not the same files");
  if (ours.results.findings < results.flatMap(({ messages }) => messages).filter(({ ruleId }) => ruleId).length)
    throw new Error("The plugin did not give the command's findings");
  return { command, large, bare, bareInTurns, empty, ours };
}

const rounds = [];
while (rounds.length < runs) rounds.push(await measureRound());

function row([key, name]) {
  const [seconds, megabytes] = ["seconds", "megabytes"].map((figure) => median(rounds.map((one) => one[key][figure])));
  return `${name.padEnd(36)}${seconds.toFixed(2).padStart(7)} s${megabytes.toFixed(0).padStart(7)} MB`;
}

/** Taken within each round: the median, then the range. */
function ratio(key, base, show, figure = "seconds") {
  const all = rounds.map((round) => round[key][figure] / round[base][figure]);
  return `${show(median(all))} (${show(Math.min(...all))} to ${show(Math.max(...all))})`;
}
const times = (value) => value.toFixed(value < 1 ? 2 : 1);
const added = (value) => `${(100 * (value - 1)).toFixed(0)}%`;

const { results } = rounds[0].command;
console.log(`${results.length} files, ${countFindings(results)} findings; median of ${runs}; ${machine}
${Object.entries(NAMES).map(row).join("\n")}
speed:  ${ratio("bare", "command", times)} times ESLint's
memory: ${ratio("command", "bare", times, "megabytes")} of ESLint's
growth: ${ratio("large", "command", times)} times as long on ten times the files
plugin: adds ${ratio("ours", "bareInTurns", added)} to ESLint's time
        as many empty rules add ${ratio("empty", "bareInTurns", added)}; ours add ${ratio("ours", "empty", added)} to those`);
