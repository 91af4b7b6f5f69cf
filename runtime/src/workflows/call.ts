// A tool call or a job, as a small workflow: a finished one is answered from its record, and an unfinished one runs again.
import { randomId } from "../core/crypto.ts";
import { WaitTimeoutError } from "../core/errors.ts";
import { backoff, stopwatch } from "../core/timing.ts";
import { decodeValue, encodeValue } from "../effects/stored-value.ts";
import { DEFAULT_WAIT_MS, resolveStore } from "../stores/access.ts";
import type { Store } from "../stores/store.ts";
import { isPlainData, tellsOfFailure } from "./answers.ts";
import { claimCall, listAsSimilar, readCall, readSimilar, type CallRecord, type Found } from "./call-record.ts";
import { courseOf } from "./earlier-calls.ts";
import { digestOf, gistOf } from "./gist.ts";
import { inWorkflow, type StepEnd, type Workflow } from "./step.ts";
import type { Turn } from "./turn.ts";

export interface Call {
  readonly tool: string;
  readonly input: unknown;
  readonly owner: string;
  /** Undefined where the protocol has none. */
  readonly turn: Turn | undefined;
  readonly store: Store | undefined;
  /** A job has no wording, and no later turn. */
  readonly isJob?: boolean;
  readonly repeat?: boolean;
  readonly callId?: string | undefined;
  readonly hasSeen?: ((callId: string) => boolean) | undefined;
  /** Whether the answer only asks for something, after which the tool is called again. */
  readonly isPause?: ((answer: unknown) => boolean) | undefined;
  run(input: unknown): unknown;
}

export interface Ending {
  /** Absent if the tool was not run, and its earlier answer was not kept. */
  readonly outcome?: { readonly answer: unknown; readonly error?: never } | { readonly error: unknown } | undefined;
  /** `repeated`: an earlier call did this, and nothing was run. `reworded`: it ran with an earlier call's input. */
  readonly remark?: "repeated" | "reworded" | undefined;
  /** The step that left the call unfinished, if the tool's own answer cannot be trusted to say so. */
  readonly stuckAt?: StepEnd | undefined;
}

const LONGEST_POLL_MS = 250;

export async function guardCall(call: Call): Promise<Ending> {
  let next: () => Promise<Ending>;
  try {
    next = await prepare(call);
  } catch (error) {
    if (error instanceof WaitTimeoutError) throw error;
    // A tool that only reads needs no store. One that acts is stopped at its first step.
    next = () =>
      runWorkflow(
        () => call.run(call.input),
        () => Promise.reject(error),
      );
  }
  return next();
}

async function prepare(call: Call): Promise<() => Promise<Ending>> {
  const { tool, owner, turn, callId, repeat = false, hasSeen = () => false } = call;
  const store = resolveStore(`"${tool}"`, call.store);
  const input = digestOf(call.input);
  const key = digestOf([owner, turn?.id, tool, input]);
  const gist = call.isJob ? undefined : digestOf([owner, tool, gistOf(call.input)]);
  const [waited, pause] = [stopwatch(), backoff(LONGEST_POLL_MS)];
  for (;;) {
    const [own, similar] = await Promise.all([readCall(store, tool, key), gist ? readSimilar(store, tool, gist) : []]);
    const course = courseOf({ key, input, turn, repeat, hasSeen }, own, similar);
    if (course.is === "wait") {
      if (waited() >= DEFAULT_WAIT_MS)
        throw new WaitTimeoutError(`another caller to finish "${tool}"`, DEFAULT_WAIT_MS);
      await pause();
      continue;
    }
    const earlier = "from" in course ? course.from : undefined;
    const outcome = earlier?.answer === undefined ? undefined : { answer: decodeValue(earlier.answer) };
    if (course.is === "answer") return async () => ({ outcome });
    if (course.is === "tell" && !turn) return async () => ({ outcome, remark: "repeated" });

    const resumed = course.is === "resume" ? earlier : undefined;
    // A provider refuses a known key on a request with other words.
    const first = resumed?.doubt && resumed.input !== input ? resumed.given : undefined;
    const isReworded = resumed !== undefined && first !== undefined;
    const record: CallRecord = {
      format: 1,
      state: "running",
      steps: resumed?.steps ?? `${tool}:${owner}:${(turn ? key : randomId()).slice(0, 23)}`,
      input: isReworded ? resumed.input : input,
      given: first ?? (await kept(call.input)),
      doubt: resumed?.doubt,
      by: key,
      turn: turn?.id,
      run: turn?.run,
      callId,
    };
    const release = await claimCall(store, tool, resumed?.key ?? key, (resumed ?? own)?.revision ?? null, record);
    if (!release) continue;
    if (course.is === "tell") {
      // The model is told once. If it calls again, it finds this record, and acts.
      await release({ ...record, state: "open" });
      return async () => ({ outcome, remark: "repeated" });
    }
    return async () => {
      let listing: Promise<void> | undefined;
      const ending = await runWorkflow(
        () => call.run(isReworded ? decodeValue(first) : call.input),
        async () => {
          if (gist) await (listing ??= listAsSimilar(store, tool, gist, resumed?.key ?? key));
          return { scope: record.steps, store };
        },
      );
      await release(await recordAfter(call, record, ending, resumed));
      return { ...ending, remark: isReworded && !ending.hasFailed ? "reworded" : undefined };
    };
  }
}

interface Run extends Ending {
  readonly steps: readonly StepEnd[];
  readonly hasFailed: boolean;
}

const isInDoubt = ({ state }: StepEnd): boolean => state === "resendable" || state === "blocked";

async function runWorkflow(run: () => unknown, open: Workflow["open"]): Promise<Run> {
  const workflow: Workflow = { open, steps: new Map(), taken: new Set(), isOver: false };
  const outcome = await inWorkflow(workflow, async () => await run()).then(
    (answer) => ({ answer }),
    (error: unknown) => ({ error }),
  );
  workflow.isOver = true;
  const steps = [...workflow.steps.values()];
  // A tool may pass over a failed notice beside its real work. It has not succeeded if none of its steps did.
  const isFruitless = steps.length > 0 && steps.every(({ state }) => state !== "done");
  const hasFailed = "error" in outcome || tellsOfFailure(outcome.answer) || isFruitless;
  const stuckAt =
    steps.find(({ state }) => state === "blocked") ?? steps.find((step) => isInDoubt(step) || step.heldBackBy);
  return { outcome, steps, hasFailed, stuckAt: hasFailed ? stuckAt : undefined };
}

async function recordAfter(
  call: Call,
  record: CallRecord,
  { outcome, steps, hasFailed }: Run,
  resumed: Found | undefined,
): Promise<CallRecord | null> {
  const answer = outcome && "answer" in outcome ? outcome.answer : undefined;
  const hasActed = steps.some(({ state }) => state === "done");
  if (hasActed && !hasFailed && !call.isPause?.(answer)) {
    const isWhole = steps.every(({ state }) => state === "done");
    return {
      ...record,
      state: "done",
      given: undefined,
      doubt: undefined,
      answer: isWhole ? await kept(answer) : undefined,
    };
  }
  const [found] = (["blocked", "resendable"] as const).filter((doubt) => steps.some(({ state }) => state === doubt));
  const wasTried = steps.some((step) => step.wasTried);
  const doubt = found ?? (wasTried ? undefined : record.doubt);
  // A run that ended before its steps has not shown what the earlier one left behind.
  const isUnfinished = hasActed || doubt !== undefined || (resumed !== undefined && !wasTried);
  return isUnfinished ? { ...record, state: resumed?.state === "done" ? "done" : "open", doubt } : null;
}

const kept = async (value: unknown): Promise<string | undefined> =>
  isPlainData(value) ? await encodeValue(value).catch(() => undefined) : undefined;
