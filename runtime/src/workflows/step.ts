import {
  check,
  checkFunction,
  checkLimit,
  checkOptionalFunctions,
  checkOptionNames,
  checkText,
} from "../core/arguments.ts";
import { callChainSlot } from "../core/call-chain.ts";
import { randomId } from "../core/crypto.ts";
import { errorMessage } from "../core/error-text.ts";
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
  state: "done" | "failed" | "resendable" | "blocked";
  /** Whether this run sent anything, and did not only read the record. */
  wasTried: boolean;
  /** The guard's own error, if it held the step back. */
  heldBackBy?: unknown;
}

/** One run of a guarded call. */
export interface Workflow {
  /** Where the steps keep their records. It throws if they cannot. */
  open(): Promise<{ scope: string; store: Store }>;
  readonly steps: Map<string, StepEnd>;
  /** The steps that are running or done. One that failed gives its place to the next try. */
  readonly taken: Set<string>;
  isOver: boolean;
  /** Inside a step: its key. */
  key?: string;
}

const SLOT = "workflow.v1";
/** Most providers keep a key for a day. */
const KEYED_FOR_MS = 20 * 60 * 60_000;
/** Short, since a caller waits this long after a crash. A lease that runs out too soon repeats nothing. */
export const LEASE_MS = 6000;

export const inWorkflow = <T>(workflow: Workflow, run: () => T): T =>
  callChainSlot<Workflow>(SLOT)?.run(workflow, run) as T;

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
  const workflow = callChainSlot<Workflow>(SLOT)?.getStore();
  if (!workflow || workflow.isOver) return await run(randomId());
  const retries = step.ifUnknown === "retry";
  const {
    action,
    notApplied = isKnownRefusal,
    reconcile = retries ? () => ({ applied: false }) as const : undefined,
  } = step;
  const params = gistOf(step.params);
  const place = takePlace(workflow, `${action}:${digestOf(params).slice(0, 16)}`);
  const end: StepEnd = { action, state: "failed", wasTried: false };
  workflow.steps.set(place, end);

  const keyed = step.keyed === true ? { forMs: KEYED_FOR_MS } : step.keyed;
  const judge: Judge = async (given, evidence, wasInDoubt) => {
    // A row that one's own database gives back may hold any `status`.
    const verdict = !retries
      ? await verdictOn(given, evidence)
      : given.state === "done"
        ? given
        : { ...given, state: "failed" as const };
    const isUnknown = verdict.state === "unknown" || (verdict.state === "failed" && wasInDoubt);
    end.wasTried = true;
    end.state = isUnknown ? (keyed ? "resendable" : "blocked") : verdict.state === "done" ? "done" : "failed";
    return verdict;
  };
  try {
    const { scope, store } = await workflow.open();
    const intent = { action, scope: `${scope}:${place}`, params: toJsonValue(params ?? null), keepParams: true, store };
    // Its inner steps are skipped when it is answered from its record, so they must not take the places of later ones.
    const inner = {
      ...workflow,
      open: async () => ({ scope: intent.scope, store }),
      steps: new Map(),
      taken: new Set<string>(),
    };
    const act = (key: string): Promise<unknown> =>
      inWorkflow(Object.assign(inner, { key }), async () => await run(key)).finally(() => (inner.isOver = true));
    const value = await runEffect({ ...intent, keyed, notApplied, reconcile, leaseMs: LEASE_MS }, act, judge);
    if (!end.wasTried) end.state = "done";
    return value;
  } catch (error) {
    if (error instanceof OutcomeNotRecordedError && end.state === "done") {
      warn(errorMessage(error));
      return error.value;
    }
    if (!end.wasTried) end.heldBackBy = error;
    if (end.heldBackBy instanceof OutcomeUnknownError) end.state = "blocked";
    if (end.heldBackBy instanceof ValueUnavailableError) end.state = "done";
    throw error;
  } finally {
    if (end.state !== "done") workflow.taken.delete(place);
  }
}

/** The key of the step that is running, for a request that is made deep inside it. Outside a step it is a fresh one. */
export function stepKey(): string {
  const workflow = callChainSlot<Workflow>(SLOT)?.getStore();
  return (workflow?.isOver ? undefined : workflow?.key) ?? randomId();
}

/** Equal steps in one call are all wanted, and are told apart by their order. */
function takePlace({ taken }: Workflow, name: string): string {
  let count = 1;
  while (taken.has(`${name}:${count}`)) count++;
  taken.add(`${name}:${count}`);
  return `${name}:${count}`;
}
