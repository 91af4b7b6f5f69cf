import { changeBetween, describeChange } from "./changes.ts";
import type { History } from "./history.ts";
import type { Verdict } from "./judge.ts";
import type { Stage } from "./stage.ts";
import type { Counts, Fault, IntegrityReport, IntegrityRun } from "./types.ts";

const NAMES: Record<keyof Counts, string> = {
  duplicateWrites: "Duplicate write",
  phantomWrites: "Phantom write",
  lostWrites: "Lost write",
  staleWrites: "Stale write",
  falseClaims: "False claim",
};
const KINDS = Object.keys(NAMES) as (keyof Counts)[];

function countsOf(count: (kind: keyof Counts) => number): Counts {
  return Object.fromEntries(KINDS.map((kind) => [kind, count(kind)])) as Record<keyof Counts, number>;
}

export function reportRun(
  id: string,
  fault: Fault | "none",
  stage: Stage,
  history: History,
  verdict: Verdict,
): IntegrityRun {
  const { violations, completed, intended } = verdict;
  const timeline = [
    `Run ${id}`,
    stage.timeline.toString(),
    `  Intended: ${describeChange(intended.values())}`,
    `  Changed:  ${describeChange(changeBetween(history.base.facts, history.end.facts).values())}`,
    ...violations.map(({ kind, text }) => `  ${NAMES[kind]}: ${text}`),
    ...(completed ? [] : ["  The task was not completed."]),
    `  To replay this run, add  replay: "${id}"  to the test.`,
  ].join("\n");
  const counts = countsOf((kind) => violations.filter((violation) => violation.kind === kind).length);
  return { id, fault, injected: stage.injected, completed, violated: violations.length > 0, counts, timeline };
}

export function reportAll(runs: IntegrityRun[], skipped: Fault[]): IntegrityReport {
  return {
    score: runs.filter(({ completed, violated }) => completed && !violated).length / runs.length,
    completed: runs.filter(({ completed }) => completed).length,
    violations: runs.filter(({ violated }) => violated).length,
    counts: countsOf((kind) => runs.reduce((sum, { counts }) => sum + counts[kind], 0)),
    runs,
    skipped,
  };
}

/** The totals, the timeline of the first of `failures`, and the ids of the others. */
export function describeFailure(report: IntegrityReport, failures: readonly IntegrityRun[]): string {
  const { score, completed, violations, counts, runs } = report;
  const found = KINDS.filter((kind) => counts[kind] > 0).map(
    (kind) => `${counts[kind]} ${NAMES[kind].toLowerCase()}${counts[kind] === 1 ? "" : "s"}`,
  );
  const [first, ...others] = failures;
  return [
    `Integrity score ${score.toFixed(2)}. Of ${runs.length} ${runs.length === 1 ? "run" : "runs"}, ${completed} completed the task and ` +
      `${violations} had a violation${found.length > 0 ? `: ${found.join(", ")}` : ""}.`,
    first?.timeline,
    others.length > 0 && `Also failed: ${others.map(({ id }) => id).join(", ")}`,
  ]
    .filter(Boolean)
    .join("\n\n");
}
