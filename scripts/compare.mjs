// Shows the findings gained and lost between two builds, on a folder of repositories.
import { execFileSync, spawn } from "node:child_process";
import { existsSync, mkdtempSync, readdirSync, rmSync, statSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, relative, resolve } from "node:path";
import { text } from "node:stream/consumers";
import { parseArgs } from "node:util";
import { bundle, dist } from "./bundle.mjs";
import { root } from "./npm.mjs";

const USAGE =
  "usage: npm run compare -- FOLDER [--base COMMIT|CLI.js] [--head COMMIT|CLI.js] [--preset strict] [--rule NAME]";
const named = { type: "string" };
const { values, positionals } = parseArgs({
  options: {
    base: { ...named, default: "HEAD" },
    head: named,
    preset: { ...named, default: "recommended" },
    rule: named,
  },
  allowPositionals: true,
});
const typed = (path) => resolve(process.env.INIT_CWD ?? ".", path);
if (positionals.length !== 1 || !existsSync(typed(positionals[0]))) {
  console.error(USAGE);
  process.exit(2);
}
const folder = typed(positionals[0]);

/** The command of a commit, built with today's dependencies, or the one that is named. */
function commandOf(build) {
  if (build.endsWith(".js")) return typed(build);
  const copy = mkdtempSync(join(tmpdir(), "surefoot-compare-"));
  process.on("exit", () => rmSync(copy, { recursive: true }));
  const archive = execFileSync("git", ["archive", build], { cwd: root, maxBuffer: 2 ** 30 });
  execFileSync("tar", ["-x", "-C", copy], { input: archive });
  symlinkSync(join(root, "node_modules"), join(copy, "node_modules"), "junction");
  execFileSync(process.execPath, ["--eval", 'import("./scripts/bundle.mjs").then((made) => made.bundle())'], {
    cwd: copy,
  });
  return join(copy, "dist/cli.js");
}

/** By place and rule, so that a reworded message is no change. */
async function findingsOf(command, repository) {
  const args = [command, "check", repository, "--format", "json", "--preset", values.preset];
  const output = await text(spawn(process.execPath, args, { stdio: ["ignore", "pipe", "ignore"] }).stdout);
  if (!output) throw new Error(`${command} could not check ${repository}`);
  const findings = JSON.parse(output).flatMap(({ filePath, messages }) =>
    messages.map(({ ruleId, line, column, message, suggestions }) => {
      const rule = ruleId?.replace("surefoot/", "") ?? "unchecked file";
      return { rule, message, place: `${relative(folder, filePath)}:${line}:${column}`, hasFix: Boolean(suggestions) };
    }),
  );
  const wanted = findings.filter(({ rule }) => !values.rule || rule === values.rule);
  return new Map(wanted.map((finding) => [`${finding.place} ${finding.rule}`, finding]));
}

if (!values.head) await bundle();
const commands = [commandOf(values.base), values.head ? commandOf(values.head) : join(dist, "cli.js")];
const totals = {};
const tally = ({ rule }, column) =>
  (totals[rule] ??= { before: 0, after: 0, gained: 0, lost: 0, "with a fix": 0 })[column]++;

const repositories = readdirSync(folder).filter(
  (name) => !name.startsWith(".") && statSync(join(folder, name)).isDirectory(),
);
for (const name of repositories.sort()) {
  const [before, after] = await Promise.all(commands.map((command) => findingsOf(command, join(folder, name))));
  for (const [own, other, side, change, sign] of [
    [before, after, "before", "lost", "-"],
    [after, before, "after", "gained", "+"],
  ]) {
    for (const [key, finding] of own) {
      tally(finding, side);
      if (side === "after" && finding.hasFix) tally(finding, "with a fix");
      if (other.has(key)) continue;
      tally(finding, change);
      console.log(`${sign} ${key}  ${finding.message}`);
    }
  }
}
console.table(totals);
