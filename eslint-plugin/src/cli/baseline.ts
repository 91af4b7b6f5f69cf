import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { BASELINE_NAME, formatBaseline, nameInBaseline, readBaseline } from "../project/baseline.ts";
import type { BaselineEntry } from "../project/baseline.ts";
import { withoutPrefix } from "../project/config.ts";
import { findUp, pathBelow } from "../project/paths.ts";
import type { Preset } from "../rules/rule.ts";
import { checkFiles } from "./check-files.ts";
import { EXIT_CLEAN, EXIT_ERRORS_FOUND, UsageError } from "./exit.ts";
import { formatHeading } from "./formats/pretty.ts";
import type { FileReport } from "./report.ts";
import { findTargets } from "./targets.ts";
import { count, printable, shownPath } from "./terminal.ts";

interface BaselineFlags {
  readonly preset: Preset;
  readonly prune?: boolean;
}

/** Records today's findings, or with `prune` only forgets those that are gone. */
export async function baseline(paths: readonly string[], { preset, prune = false }: BaselineFlags): Promise<number> {
  const targets = findTargets(paths, { baseline: false });
  // Whichever preset recorded a finding, `strict` still sees it.
  const { reports } = await checkFiles(targets, { baseline: false, preset: prune ? "strict" : preset });
  const byBaseline = new Map<string, FileReport[]>();
  const nearest = findUp(process.cwd(), [BASELINE_NAME]);
  if (nearest && paths.length === 0) byBaseline.set(nearest, []);
  for (const [at, report] of reports.entries()) {
    const path = baselineFor(report.path, targets[at]?.looseRoot ?? process.cwd());
    if (prune && !existsSync(path)) continue;
    if (!byBaseline.has(path)) byBaseline.set(path, []);
    byBaseline.get(path)?.push(report);
  }
  if (byBaseline.size === 0)
    throw new UsageError(prune ? `There is no ${BASELINE_NAME} to prune.` : "There are no files to check.");

  const unchecked = reports.flatMap(({ path, messages }) =>
    messages.flatMap((one) => (one.isFatal ? `${formatHeading(path, one)}  ${printable(one.message)}` : [])),
  );
  const summaries = [...byBaseline].map(([path, own]) => update(path, own, prune));
  const advice = "A baseline cannot hold a file that is not checked. Mend it, or add it to `ignores`.";
  console.log([...unchecked, ...(unchecked.length > 0 ? [advice, ""] : []), ...summaries].join("\n"));
  return unchecked.length > 0 ? EXIT_ERRORS_FOUND : EXIT_CLEAN;
}

function baselineFor(file: string, looseRoot: string): string {
  const root = pathBelow(looseRoot, file) === undefined ? dirname(file) : looseRoot;
  return findUp(dirname(file), [BASELINE_NAME]) ?? join(root, BASELINE_NAME);
}

const keyOf = ({ file, id }: BaselineEntry): string => `${id} ${file}`;

function update(path: string, reports: readonly FileReport[], prune: boolean): string {
  const before = existsSync(path) ? readBaseline(path, true).entries : [];
  const nameOf = (report: FileReport): string => nameInBaseline(path, report.path) ?? "";
  const checked = reports.filter(({ messages }) => !messages.some(({ isFatal }) => isFatal));
  const checkedNames = new Set(checked.map(nameOf));
  const known = new Set(before.map(keyOf));
  const found = checked.flatMap((report) =>
    report.messages.map(({ ruleId, id = "" }) => ({ file: nameOf(report), rule: withoutPrefix(ruleId ?? ""), id })),
  );
  const after = [
    ...before.filter(({ file }) => !checkedNames.has(file) && existsSync(join(dirname(path), file))),
    ...found.filter((entry) => !prune || known.has(keyOf(entry))),
  ];
  try {
    writeFileAtomic.sync(path, formatBaseline(after));
  } catch (error) {
    throw new UsageError(`Cannot write ${path} (${(error as NodeJS.ErrnoException).code}).`);
  }
  const kept = new Set(after.map(keyOf));
  const added = [...kept].filter((key) => !known.has(key)).length;
  return `The baseline ${shownPath(path)} holds ${count(kept.size, "finding")}: ${added} added, ${known.size + added - kept.size} removed.`;
}
