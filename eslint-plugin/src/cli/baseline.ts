import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { handlerText } from "../check/identity.ts";
import { BASELINE_NAME, BASELINE_VERSION, formatBaseline, isByPlace, lineOf } from "../project/baseline.ts";
import { nameInBaseline, readBaseline, type BaselineEntry, type Held } from "../project/baseline.ts";
import { withoutPrefix } from "../project/config.ts";
import { findUp, pathBelow } from "../project/paths.ts";
import type { Preset } from "../rules/rule.ts";
import { checkFiles } from "./check-files.ts";
import { EXIT_CLEAN, EXIT_ERRORS_FOUND, UsageError } from "./exit.ts";
import { formatHeading } from "./formats/pretty.ts";
import { coverageLines, coverageOfRun } from "./outcome.ts";
import { isUnread, type FileReport, type Message } from "./report.ts";
import { findTargets } from "./targets.ts";
import { count, printable, shownPath } from "./terminal.ts";

interface BaselineFlags {
  readonly preset: Preset;
  readonly prune?: boolean;
  readonly migrate?: boolean;
}

type Mode = "record" | "prune" | "migrate";

/** Records today's findings, or adds none: `prune` forgets those that are gone, and `migrate` also renews the format. */
export async function baseline(paths: readonly string[], { preset, prune, migrate }: BaselineFlags): Promise<number> {
  const mode: Mode = migrate ? "migrate" : prune ? "prune" : "record";
  const addsNone = mode !== "record";
  const ignored = new Set<string>();
  const targets = findTargets(paths, { baseline: false, ignored });
  // Whichever preset recorded a finding, `strict` still sees it.
  const run = await checkFiles(targets, {
    baseline: false,
    preset: addsNone ? "strict" : preset,
    withReach: true,
  });
  const { reports } = run;
  const byBaseline = new Map<string, FileReport[]>();
  const nearest = findUp(process.cwd(), [BASELINE_NAME]);
  if (nearest && paths.length === 0) byBaseline.set(nearest, []);
  for (const [at, report] of reports.entries()) {
    const path = baselineFor(report.path, targets[at]?.looseRoot ?? process.cwd());
    if (addsNone && !existsSync(path)) continue;
    if (!byBaseline.has(path)) byBaseline.set(path, []);
    byBaseline.get(path)?.push(report);
  }
  if (byBaseline.size === 0)
    throw new UsageError(addsNone ? `There is no ${BASELINE_NAME} to ${mode}.` : "There are no files to check.");

  const unchecked = reports.flatMap(({ path, messages }) =>
    messages.flatMap((one) => (one.isFatal ? `${formatHeading(path, one)}  ${printable(one.message)}` : [])),
  );
  const summaries = [...byBaseline].map(([path, own]) => update(path, own, mode));
  const advice = "A baseline cannot hold a file that is not checked. Mend it, or add it to `ignores`.";
  const covered = coverageLines(coverageOfRun(run, ignored));
  console.log([...unchecked, ...(unchecked.length > 0 ? [advice, ""] : []), ...covered, ...summaries].join("\n"));
  return unchecked.length > 0 ? EXIT_ERRORS_FOUND : EXIT_CLEAN;
}

function baselineFor(file: string, looseRoot: string): string {
  const root = pathBelow(looseRoot, file) === undefined ? dirname(file) : looseRoot;
  return findUp(dirname(file), [BASELINE_NAME]) ?? join(root, BASELINE_NAME);
}

function entriesOf(file: string, { ruleId, reach }: Message): BaselineEntry[] {
  const rule = withoutPrefix(ruleId ?? "");
  const handlers = reach?.handlers.length ? reach.handlers.map(handlerText) : [null];
  return (reach?.effects ?? []).flatMap(({ id, label }) =>
    handlers.map((handler) => ({ file, rule, effect: label, handler, id })),
  );
}

/** The entries by which a baseline goes on accepting as much of a finding as it does. */
function stillHeld(file: string, message: Message, held: Held | undefined, mode: Mode): BaselineEntry[] {
  const { ruleId, id = "" } = message;
  const entries = entriesOf(file, message);
  if (held?.places.has(id)) return mode === "migrate" ? entries : [{ file, rule: withoutPrefix(ruleId ?? ""), id }];
  return entries.filter(({ id, handler = null }) => {
    const handlers = held?.effects.get(id);
    return handlers && (handler === null || handlers.has(handler));
  });
}

function update(path: string, reports: readonly FileReport[], mode: Mode): string {
  const before = existsSync(path) ? readBaseline(path, true) : undefined;
  const nameOf = (report: FileReport): string => nameInBaseline(path, report.path) ?? "";
  const checked = reports.filter((report) => !isUnread(report));
  const checkedNames = new Set(checked.map(nameOf));
  const found = checked.flatMap((report) =>
    report.messages.flatMap((message) =>
      mode === "record"
        ? entriesOf(nameOf(report), message)
        : stillHeld(nameOf(report), message, before?.heldFor(report.path), mode),
    ),
  );
  const isLeftAlone = ({ file }: BaselineEntry): boolean =>
    !checkedNames.has(file) && existsSync(join(dirname(path), file));
  const after = [...(before?.entries.filter(isLeftAlone) ?? []), ...found];
  // Builds compare a pruned baseline with the committed one, so pruning keeps the version.
  const version = before && mode === "prune" ? before.version : BASELINE_VERSION;
  try {
    writeFileAtomic.sync(path, formatBaseline(version, after));
  } catch (error) {
    throw new UsageError(`Cannot write ${path} (${(error as NodeJS.ErrnoException).code}).`);
  }
  const [known, kept] = [new Set(before?.entries.map(lineOf)), new Set(after.map(lineOf))];
  const added = [...kept].filter((line) => !known.has(line)).length;
  const byPlace = after.filter(isByPlace).length;
  return (
    `The baseline ${shownPath(path)} holds ${count(kept.size, "entry", "entries")}: ${added} added, ${known.size + added - kept.size} removed.` +
    (byPlace > 0 ? ` Of version 1: ${byPlace}, which \`surefoot baseline --migrate\` renews.` : "")
  );
}
