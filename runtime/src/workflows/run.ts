// One run of a call, and what it leaves behind.
import { failureIn } from "../results/failure-in.ts";
import { kept, tellsOfFailure } from "./answers.ts";
import type { StoredCall } from "./call-record.ts";
import { currentWorkflow, inWorkflow, worstDoubt, type StepEnd, type Workflow } from "./step.ts";

export interface Work {
  run(input: unknown): unknown;
  /** Whether what it gave or threw only asks for something, after which it is run again. */
  readonly isPause?: ((end: unknown) => boolean) | undefined;
}

type Outcome = { readonly answer: unknown; readonly error?: never } | { readonly error: unknown };

export interface Ending {
  /** Absent if the tool was not run, and its earlier answer was not kept. */
  readonly outcome: Outcome | undefined;
  /** `repeated`: an earlier call did this, and nothing acted. `reworded`: it ran with an earlier call's input. */
  readonly remark?: "repeated" | "reworded" | undefined;
  /** The step that left the call unfinished, if the tool's own answer cannot be trusted to say so. */
  readonly stuckAt?: StepEnd | undefined;
}

interface Run extends Ending {
  readonly outcome: Outcome;
  readonly steps: readonly StepEnd[];
  readonly hasFailed: boolean;
  readonly isPaused: boolean;
}

export const isDoubt = (state: unknown): state is "resendable" | "blocked" =>
  state === "resendable" || state === "blocked";

export async function runWorkflow(work: Work, input: unknown, place: Pick<Workflow, "name" | "open">): Promise<Run> {
  const workflow: Workflow = { ...place, outer: currentWorkflow(), steps: new Map(), isOver: false };
  const outcome: Outcome = await inWorkflow(workflow, async () => await work.run(input)).then(
    (answer) => ({ answer }),
    (error: unknown) => ({ error }),
  );
  workflow.isOver = true;
  const steps = [...workflow.steps.values()].map((step) => ({ ...step }));
  const isPaused = work.isPause?.("answer" in outcome ? outcome.answer : outcome.error) === true;
  // A tool may pass over a failed notice beside its real work. It has not succeeded if none of its steps did.
  const hasFailed =
    !isPaused &&
    (!("answer" in outcome) || (steps.length > 0 && (tellsOfFailure(outcome.answer) || !steps.some(mayBeDone))));
  const stuckAt = worstDoubt(steps) ?? steps.find((step) => step.heldBackBy);
  return { outcome, steps, hasFailed, isPaused, stuckAt: hasFailed ? stuckAt : undefined };
}

/** A tool need not wait for its steps. */
const mayBeDone = ({ state, isRunning }: StepEnd): boolean => state === "done" || isRunning;

/** What to keep of a call after this run. `earlier` is how it stood before. */
export async function callAfter(
  { outcome, steps, hasFailed, isPaused }: Run,
  { given, ...running }: StoredCall,
  earlier: StoredCall | undefined,
): Promise<StoredCall | undefined> {
  const call = { ...running, holder: undefined, left: undefined };
  const isWhole = steps.every(({ state }) => state === "done");
  const answer = "answer" in outcome ? outcome.answer : undefined;
  if (steps.length > 0 && !hasFailed && !isPaused)
    return { ...call, state: "done", answer: isWhole ? await kept(answer) : undefined };

  const doubt = worstDoubt(steps)?.state as "resendable" | "blocked" | undefined;
  const wasTried = steps.some((step) => step.wasTried || step.isRunning);
  if (earlier?.state === "done") return earlier;
  // A run that sent nothing has not ended the earlier doubt, and must not make it last longer.
  if (earlier && !wasTried && !isPaused) return doubt ? { ...earlier, state: "open", left: doubt } : earlier;
  if (doubt) return { ...call, state: "open", left: doubt, given };
  // A failure that only prose tells of may be a success after all, and must not hold back later calls for long.
  const isSure = isPaused || !isWhole || !("answer" in outcome) || failureIn(answer) !== undefined;
  if (steps.some(mayBeDone)) return { ...call, state: "open", left: isSure ? "work" : undefined };
  // The run that this one took over from may yet wake, and must then meet the next in the same steps.
  return earlier && (isPaused && !wasTried ? earlier : { ...call, state: "open" });
}
