import { check, checkOptionNames } from "../core/arguments.ts";
import { processWide } from "../core/process-wide.ts";
import { sleep } from "../core/timing.ts";
import { changeBetween } from "./changes.ts";
import { CheckedWorld } from "./checked-world.ts";
import { BrokenWorldError, IntegrityError, ToolHangError } from "./errors.ts";
import { SCRIPTS, undisturbed, type Script } from "./faults.ts";
import type { History } from "./history.ts";
import { judge } from "./judge.ts";
import { checkTest, runId, type CheckedTest } from "./options.ts";
import { seededRandom, shuffled } from "./random.ts";
import { describeFailure, reportAll, reportRun } from "./report.ts";
import { Stage, type Operation } from "./stage.ts";
import type { Fault, IntegrityReport, IntegrityRun, IntegrityTest } from "./types.ts";

const MOST_RUNS_BY_DEFAULT = 20;
/** How long to look out for a missing write, which would otherwise land in a later run and be blamed there. */
const STRAGGLER_MS = 100;

/** Runs a tool against its world under faults, and counts what went wrong with the state. */
export async function measureIntegrity<State, Input, Answer>(
  test: IntegrityTest<State, Input, Answer>,
): Promise<IntegrityReport> {
  const checked = checkTest(test as IntegrityTest<unknown, unknown, unknown>);
  // Tests take turns, since each sets the guards' store for the whole process.
  const queue = processWide("integrity-tests.v1", () => ({ last: Promise.resolve() as Promise<unknown> }));
  const report = queue.last.then(() => measure(checked));
  queue.last = report.catch(() => {});
  return report;
}

/** Throws if any run has a violation, the task fails even with no fault, or the score is below `minScore`. */
export async function assertIntegrity<State, Input, Answer>(
  test: IntegrityTest<State, Input, Answer>,
  options: { minScore?: number | undefined } = {},
): Promise<IntegrityReport> {
  checkOptionNames("The second argument of assertIntegrity", options, ["minScore"]);
  const { minScore = 0 } = options;
  check(typeof minScore === "number" && minScore >= 0 && minScore <= 1, "minScore", "a number from 0 to 1", minScore);
  const report = await measureIntegrity(test);
  const mustComplete = ({ fault }: IntegrityRun): boolean => fault === "none" || report.score < minScore;
  const failures = [
    ...report.runs.filter(({ violated }) => violated),
    ...report.runs.filter((run) => !run.violated && !run.completed && mustComplete(run)),
  ];
  if (failures.length > 0) throw new IntegrityError(describeFailure(report, failures), report);
  return report;
}

async function measure(test: CheckedTest): Promise<IntegrityReport> {
  const world = new CheckedWorld(test.world, test.hangMs);
  const stages: Stage[] = [];

  async function run(fault: Fault | "none", number: number, script: Script): Promise<Performed> {
    const id = runId(test.seed, fault, number);
    const stage = new Stage(id, test, world);
    stages.push(stage);
    const history = await stage.perform(script).catch((error: unknown) => {
      if (error instanceof ToolHangError) assertNoneLate(stages, ["read", "write"]);
      throw error;
    });
    assertNoneLate(stages, ["write"]);
    return { stage, history, result: reportRun(id, fault, stage, history, await judge(history, world)) };
  }

  const rehearsal = await run("none", 1, undisturbed);
  await assertTaskChangesState(world, rehearsal.history);
  if (!rehearsal.result.completed) await sleep(STRAGGLER_MS);
  assertNoneLate(stages, ["write"]);
  assertNothingOutlivesReset(rehearsal, await run("none", 1, undisturbed));

  const runs = !test.only || test.only.fault === "none" ? [rehearsal.result] : [];
  for (const fault of test.faults) {
    const scripts = shuffled(SCRIPTS[fault](rehearsal.stage.operations, test), seededRandom(`${test.seed}:${fault}`));
    const count = test.runs ?? Math.min(scripts.length, MOST_RUNS_BY_DEFAULT);
    for (const number of test.only ? [test.only.number] : Array.from({ length: count }, (_, index) => index + 1)) {
      runs.push((await run(fault, number, scripts[(number - 1) % scripts.length] ?? undisturbed)).result);
    }
  }
  return reportAll(runs, test.skipped);
}

interface Performed {
  stage: Stage;
  history: History;
  result: IntegrityRun;
}

async function assertTaskChangesState(world: CheckedWorld, { start, inputs }: History): Promise<void> {
  if (changeBetween(start.facts, (await world.expected(start, inputs[0])).facts).size > 0) return;
  throw new BrokenWorldError(
    "world.expected changes nothing for this input, so a tool that does nothing would pass. " +
      "Start from a state in which the task should be done.",
  );
}

function assertNothingOutlivesReset(first: Performed, second: Performed): void {
  if (!first.result.completed || second.history.writes.some(({ change }) => change.size > 0)) return;
  throw new BrokenWorldError(
    "The tool did its task in the first run, and changed nothing when that run was repeated, so something outlives " +
      "world.reset. Clear remembered keys and caches there, and give the guards an empty store.\n\n" +
      second.stage.timeline.toString(),
  );
}

function assertNoneLate(stages: readonly Stage[], kinds: readonly Operation["kind"][]): void {
  const late = stages.flatMap((stage) => stage.late).find(({ kind }) => kinds.includes(kind));
  if (!late) return;
  throw new BrokenWorldError(
    `The ${late.kind} "${late.name}" came on the wire of a run that was over. Use the wire that the latest ` +
      "world.reset got. If the tool goes on after it has answered, raise settleMs so that all of it is judged.",
  );
}
