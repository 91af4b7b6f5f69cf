import {
  check,
  checkFunction,
  checkLimit,
  checkOptionalFunctions,
  checkOptionNames,
  checkText,
} from "../core/arguments.ts";
import { callChainSlot, neededSlot } from "../core/call-chain.ts";
import { randomId } from "../core/crypto.ts";
import { errorMessage } from "../core/error-text.ts";
import { WaitTimeoutError } from "../core/errors.ts";
import { warn } from "../core/warn.ts";
import { OutcomeNotRecordedError, OutcomeUnknownError, ValueUnavailableError } from "../effects/errors.ts";
import { runEffect, type Judge } from "../effects/guard-effect.ts";
import type { Intent } from "../effects/intent.ts";
import { toJsonValue } from "../results/json-value.ts";
import type { Store } from "../stores/store.ts";
import { digestOf, gistOf } from "./gist.ts";
import { isKnownRefusal, stepVerdict } from "./step-verdict.ts";

export interface Step<T = unknown> extends Pick<Intent<T>, "action" | "notApplied" | "reconcile"> {
  /** What tells it from other steps with this action in the same call, such as a loop's item. Free text is left out. */
  params?: unknown;
  /** The effect sends its key, and the other side removes duplicates. `true`: for 20 hours. */
  keyed?: true | { forMs: number } | undefined;
  /** `retry`: a second try is better than none, as for a row in your own books. By default nothing is sent again. */
  ifUnknown?: "retry" | undefined;
}

/** How a step stands. `resendable` and `blocked` are unknown outcomes, with and without a key to send again. */
export interface StepEnd {
  readonly action: string;
  /** A hash of all its `params`, free text too. */
  readonly words: string;
  state: "done" | "failed" | "resendable" | "blocked";
  isRunning: boolean;
  /** Whether this run sent anything, and did not only read the record. */
  wasTried: boolean;
  /** The guard's own error, if it held the step back. */
  heldBackBy?: unknown;
}

/** One run of a guarded call. */
export interface Workflow {
  readonly name: string;
  /** The run that called this one. */
  readonly outer: Workflow | undefined;
  /** Inside a step: its key. */
  readonly key?: string;
  /** Where the steps keep their records. It throws if they cannot. No effect may start before `begun`. */
  open(): { scope: string; store: Store; begun: Promise<void> };
  /** By their places. */
  readonly steps: Map<string, StepEnd>;
  isOver: boolean;
}

const SLOT = "workflow.v1";
/** Most providers keep a key for a day. */
const KEYED_FOR_MS = 20 * 60 * 60_000;
/** Short, since a caller waits this long after a crash. A lease that runs out too soon repeats nothing. */
export const LEASE_MS = 6000;

export const inWorkflow = <T>(workflow: Workflow, run: () => T): T => neededSlot<Workflow>(SLOT).run(workflow, run);

export function currentWorkflow(): Workflow | undefined {
  const workflow = callChainSlot<Workflow>(SLOT)?.getStore();
  return workflow?.isOver ? undefined : workflow;
}

/**
 * One effect of a tool call or a job. When that is run again, the step acts at most once, and otherwise gives a stored
 * copy of its value. Outside `guardTools` and `guardJob` there is nothing to repeat, so it just runs, with a fresh key.
 */
export function guardStep<T>(step: Step<NoInfer<T>>, run: (key: string) => Promise<T>): Promise<T>;
// As for `guardEffect`: the form above lets the caller's return type reach the callback.
export function guardStep<T>(step: Step<NoInfer<Awaited<T>>>, run: (key: string) => T): Promise<Awaited<T>>;
export async function guardStep(step: Step, run: (key: string) => unknown): Promise<unknown> {
  checkOptionNames("A step", step, ["action", "params", "keyed", "ifUnknown", "notApplied", "reconcile"]);
  const { action, keyed, ifUnknown, notApplied, reconcile } = step;
  checkText("action", action);
  check(ifUnknown === undefined || ifUnknown === "retry", "ifUnknown", '"retry"', ifUnknown);
  checkOptionalFunctions({ notApplied, reconcile });
  if (keyed !== undefined && keyed !== true) checkLimit("keyed.forMs", keyed?.forMs);
  checkFunction("The second argument of guardStep", run);
  return await runStep(step, run);
}

export async function runStep(step: Step, run: (key: string) => unknown, verdictOn = stepVerdict): Promise<unknown> {
  const workflow = currentWorkflow();
  if (!workflow) return await run(randomId());
  const { action, notApplied = isKnownRefusal } = step;
  const retries = step.ifUnknown === "retry";
  const reconcile = step.reconcile ?? (retries ? () => ({ applied: false }) as const : undefined);
  const keyed = step.keyed === true ? { forMs: KEYED_FOR_MS } : step.keyed;
  const doubt = keyed ? "resendable" : "blocked";
  const gist = gistOf(step.params);
  const end: StepEnd = {
    action,
    words: digestOf(step.params),
    state: retries ? "failed" : doubt,
    isRunning: true,
    wasTried: false,
  };
  const place = takePlace(workflow, `${action}:${digestOf(gist).slice(0, 16)}`, end);

  const innerSteps = new Map<string, StepEnd>();

  const judge: Judge = async (given, evidence, wasInDoubt) => {
    if (!end.wasTried) return { state: "failed", error: "a store failure before the effect" };
    // A row that one's own database gives back may hold any `status`.
    let verdict = retries ? given : await verdictOn(given, evidence);
    if (retries && verdict.state === "unknown") verdict = { ...verdict, state: "failed" };
    end.state = verdict.state === "unknown" || (verdict.state === "failed" && wasInDoubt) ? doubt : verdict.state;
    return verdict;
  };
  try {
    const { scope: outer, store, begun } = workflow.open();
    // The call's record and the step's are written side by side, which saves a round trip.
    begun.catch(() => {});
    const scope = `${outer}:${place}`;
    const act = async (key: string): Promise<unknown> => {
      await begun;
      end.wasTried = true;
      // Its inner steps are skipped when it is answered from its record, so they must not take the places of later ones.
      const inner: Workflow = {
        ...workflow,
        key,
        open: () => ({ scope, store, begun }),
        steps: innerSteps,
        isOver: false,
      };
      return await inWorkflow(inner, async () => await run(key)).finally(() => (inner.isOver = true));
    };
    const intent = { action, scope, params: toJsonValue(gist ?? null), keepParams: true, leaseMs: LEASE_MS };
    const value = await runEffect({ ...intent, store, keyed, notApplied, reconcile }, act, judge);
    if (!end.wasTried) end.state = "done";
    return value;
  } catch (error) {
    if (error instanceof OutcomeNotRecordedError && end.state === "done") {
      warn(errorMessage(error));
      return error.value;
    }
    if (!end.wasTried) holdBack(end, error);
    else if (end.state === "failed") end.state = worstDoubt([...innerSteps.values()])?.state ?? "failed";
    throw error;
  } finally {
    end.isRunning = false;
  }
}

export const worstDoubt = (steps: readonly StepEnd[]): StepEnd | undefined =>
  steps.find(({ state }) => state === "blocked") ?? steps.find(({ state }) => state === "resendable");

/** The key of the step that is running, for a request that is made deep inside it. Outside a step it is a fresh one. */
export const stepKey = (): string => currentWorkflow()?.key ?? randomId();

function holdBack(end: StepEnd, error: unknown): void {
  end.heldBackBy = error;
  if (error instanceof OutcomeUnknownError || error instanceof WaitTimeoutError) end.state = "blocked";
  else {
    end.state = error instanceof ValueUnavailableError ? "done" : "failed";
    // The tool may swallow it, and the model is not shown it, since it may name the store's address.
    warn(errorMessage(error));
  }
}

/** Equal steps in one call are all wanted, and are told apart by their order. But one that failed may be tried again. */
function takePlace({ steps }: Workflow, name: string, end: StepEnd): string {
  for (let count = 1; ; count++) {
    const earlier = steps.get(`${name}:${count}`);
    if (earlier && (earlier.isRunning || earlier.state === "done" || earlier.words !== end.words)) continue;
    steps.set(`${name}:${count}`, end);
    return `${name}:${count}`;
  }
}
