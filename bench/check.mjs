// Times `surefoot check` and the plugin beside ESLint with the TypeScript parser and no rules, on the same files.
import { cpSync, existsSync, readdirSync, statSync, writeFileSync } from "node:fs";
import { dirname, join, parse, relative, resolve } from "node:path";
import { parseArgs } from "node:util";
import { bundle, dist } from "../scripts/bundle.mjs";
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

const eslint = (...plugin) => measure(join(import.meta.dirname, "check-eslint.mjs"), list, ...plugin);
const CONTENDERS = {
  "surefoot check": () => check(...paths, ...named),
  "ESLint, no rules": () => eslint(),
  "ESLint, empty rules": () => eslint(join(import.meta.dirname, "empty-rules.mjs")),
  "ESLint, our rules": () => eslint(join(dist, "index.js")),
  "surefoot check, ten times the files": () => check(...copies),
};
const rounds = Array.from({ length: runs }, () => Object.values(CONTENDERS).map((run) => run()));
const [[{ results }]] = rounds;
for (const [, bare, , withPlugin, large] of rounds) {
  if (bare.results.files !== results.length || large.results.length !== 10 * results.length)
    throw new Error("Not the same files");
  const ours = results.flatMap(({ messages }) => messages).filter(({ ruleId }) => ruleId).length;
  if (withPlugin.results.findings < ours) throw new Error("The plugin did not give the command's findings");
}

const figures = Object.keys(CONTENDERS).map((name, at) => {
  const [seconds, megabytes] = ["seconds", "megabytes"].map((figure) =>
    median(rounds.map((round) => round[at][figure])),
  );
  return { name, seconds, megabytes };
});
const [command, bare, empty, withPlugin, large] = figures;
const added = ({ seconds }) => `${(100 * (seconds / bare.seconds - 1)).toFixed(0)}%`;
console.log(`${results.length} files, ${countFindings(results)} findings; median of ${runs}; ${machine}
${figures.map(({ name, seconds, megabytes }) => `${name.padEnd(36)}${seconds.toFixed(2).padStart(7)} s${megabytes.toFixed(0).padStart(7)} MB`).join("\n")}
speed:  ${(bare.seconds / command.seconds).toFixed(1)} times ESLint's
memory: ${(command.megabytes / bare.megabytes).toFixed(2)} of ESLint's
plugin: adds ${added(withPlugin)} to ESLint's time; as many empty rules add ${added(empty)}
growth: ${(large.seconds / command.seconds).toFixed(1)} times as long on ten times the files`);
