import colors from "picocolors";
import type { Counts, IntegrityReport } from "surefoot-runtime/testing";
import type { Measurement } from "./measure.ts";
import type { Repair } from "./repair.ts";

export interface Result {
  name: string;
  title: string;
  before: Measurement;
  repair: Repair;
  after: Measurement;
}

const KINDS: Record<keyof Counts, string> = {
  duplicateWrites: "duplicate",
  phantomWrites: "phantom",
  lostWrites: "lost",
  staleWrites: "stale",
  falseClaims: "false claim",
};

/** Why a sample proves nothing, if it does not. */
export function flawOf({ before, after }: Result): string | undefined {
  if (before.violations === 0) return "it had no violation before the fix";
  if (after.violations > 0) return "it still has violations";
  return after.completed < after.runs.length ? "it no longer completes its task in every run" : undefined;
}

export function table(results: readonly Result[]): string {
  const share = (report: IntegrityReport, count: "violations" | "completed"): string =>
    `${report[count]}/${report.runs.length}`;
  const rows = [
    ["", "", "Violations", "", "Completed", ""],
    ["Sample", "What went wrong", "before", "after", "before", "after"],
    ...results.map(({ name, before, after }) => [
      name,
      Object.entries(KINDS)
        .flatMap(([kind, word]) => (before.counts[kind as keyof Counts] > 0 ? [word] : []))
        .join(", "),
      ...(["violations", "completed"] as const).flatMap((count) => [share(before, count), share(after, count)]),
    ]),
  ];
  const widthOf = (column: number): number => Math.max(...rows.map((row) => row[column]?.length ?? 0));
  const lines = rows.map((row) =>
    row
      .map((cell, column) => cell.padEnd(widthOf(column)))
      .join("  ")
      .trimEnd(),
  );
  return lines
    .map((line, index) => {
      const result = results[index - 2];
      return !result ? colors.bold(line) : flawOf(result) ? colors.red(line) : line;
    })
    .join("\n");
}

export function diff({ repair, after }: Result): string {
  const patch = repair.diff.replace(/^\+.*/gm, colors.green).replace(/^-.*/gm, colors.red).trimEnd();
  return [repair.transcript, patch || "Nothing was changed.", ...after.warnings].join("\n\n");
}

/** One failure, and the same run after the fix. If the fix has left a failure, it is that one. */
export function timelines({ name, before, after }: Result): string {
  const failures = before.runs.filter(({ violated }) => violated);
  const { id } = after.runs.find((run) => run.violated || !run.completed) ?? failures[0] ?? before.runs[0] ?? {};
  return Object.entries({ "Before the fix": before, "After the fix": after })
    .map(([when, { runs }]) => {
      const timeline = runs.find((run) => run.id === id)?.timeline ?? "";
      return `${when}: ${timeline.replace(/To replay .*/, `To replay: npm run demo -- ${name} --replay ${id}`)}`;
    })
    .join("\n\n");
}

export function heading({ name, title }: Result): string {
  return colors.bold(`${name}: ${title}`);
}

export function progressOf({ name, title, before, after }: Result): string {
  return `${name}: ${title}. Runs with a violation: ${before.violations}, then ${after.violations}`;
}
