import {
  check,
  checkDuration,
  checkFunction,
  checkLimit,
  checkOptionalFunctions,
  checkOptionNames,
  checkText,
  isObject,
} from "../core/arguments.ts";
import { isPlainObject } from "../core/kinds.ts";
import type { Store } from "../stores/store.ts";
import type { AuditRecord } from "./audit-record.ts";
import { sourceOf, type Observation } from "./observe.ts";

export type Inputs = readonly Observation[];

/** The state just before the act. */
export interface Now<I extends Inputs = Inputs> {
  /** The inputs as they are now, in the order given. */
  inputs: I;
  /** Aborts when the lock is lost. Pass it on to the act. */
  signal: AbortSignal;
  /** What `replan` last returned, if it was asked. */
  plan?: unknown;
}

export interface Change<I extends Inputs = Inputs> {
  /** The inputs as they are now, in the order given. */
  inputs: I;
  /** The names of those that changed. */
  changed: string[];
  /** What `replan` last returned, if it was asked. */
  plan?: unknown;
}

type Answer = boolean | PromiseLike<boolean>;
type Condition<I extends Inputs> = (now: Now<I>) => Answer;

export const CHECKS = ["authorize", "invariants", "verify"] as const;
export type Check = (typeof CHECKS)[number];

export interface Decision<I extends Inputs = Inputs, T = unknown> {
  action: string;
  inputs: I;
  /** For the audit record. Default: a random id. */
  id?: string | undefined;
  /** Decisions with the same lock check and act one at a time. */
  lock?: string | undefined;
  /**
   * The `now` of the lock's holder, when this decision is part of its work. A call that the holder plainly awaits
   * shares the lock without it. One that goes through a queue or a callback needs it.
   */
  within?: Now | undefined;
  /** Is the act permitted now? Only `true` lets it happen. */
  authorize?: Condition<I> | undefined;
  /** One condition, a list, or several by name. They must all give `true` just before the act. */
  invariants?: Condition<I> | readonly Condition<I>[] | Readonly<Record<string, Condition<I>>> | undefined;
  /**
   * Did the act do what was meant? It runs under the lock. Anything but `true` is a VerificationError.
   * TypeScript cannot infer `value` from an act that takes a parameter: give it a type then.
   */
  verify?: ((value: T, now: Now<I>) => Answer) | undefined;
  /** For `onChange: "replan"`: decide again from the new inputs. Update what the act uses, or return it as `now.plan`. `false` gives up. */
  replan?: ((change: Change<I>) => unknown) | undefined;
  /** For `onChange: "approve"`: ask a person whether to go on with the new inputs. Only `true` does. */
  approve?: ((change: Change<I>) => Answer) | undefined;
  /** How often `replan` or `approve` may be asked before the decision counts as stale. Default: 3. */
  maxReplans?: number | undefined;
  store?: Store | undefined;
  /** How long the lock outlives a dead holder. A live one renews it. Default: 30 seconds. */
  leaseMs?: number | undefined;
  /** How long to wait for the lock. Default: 5 minutes. */
  waitMs?: number | undefined;
  audit?: ((record: AuditRecord) => unknown) | undefined;
  /** Puts the inputs' values in the audit record, which otherwise has only their versions. */
  auditValues?: boolean | undefined;
  /** Set by `restoreDecision`: the checks that the decision had when it was saved. */
  needs?: readonly Check[] | undefined;
}

const OPTIONS = [
  "action",
  "inputs",
  "id",
  "lock",
  "within",
  "authorize",
  "invariants",
  "verify",
  "replan",
  "approve",
  "maxReplans",
  "store",
  "leaseMs",
  "waitMs",
  "audit",
  "auditValues",
  "needs",
] as const;

export function checkDecision<I extends Inputs, T>(decision: Decision<I, T>): void {
  checkOptionNames("A decision", decision, OPTIONS);
  const { action, inputs, id, lock, authorize, invariants, verify, replan, approve, audit, maxReplans } = decision;
  checkText("action", action);
  check(Array.isArray(inputs), "inputs", "an array of observations", inputs);
  if (id !== undefined) checkText("id", id);
  if (lock !== undefined) checkText("lock", lock);
  if (decision.leaseMs !== undefined) checkDuration("leaseMs", decision.leaseMs);
  if (decision.waitMs !== undefined) checkLimit("waitMs", decision.waitMs);
  if (maxReplans !== undefined) {
    check(Number.isInteger(maxReplans) && maxReplans >= 0, "maxReplans", "a whole number, 0 or more", maxReplans);
  }
  checkOptionalFunctions({ authorize, verify, replan, approve, audit });
  if (invariants !== undefined && typeof invariants !== "function") {
    const listed = isObject(invariants) && (Array.isArray(invariants) || isPlainObject(invariants));
    check(listed, "invariants", "a function, or an array or object literal of functions", invariants);
  }
  for (const [name, holds] of invariantsOf(decision)) checkFunction(`The invariant "${name}"`, holds);
  for (const input of inputs) sourceOf(input);
}

/** Those in a list go by their function's name, or else by their place. */
export function invariantsOf<I extends Inputs>({
  invariants = [],
}: Pick<Decision<I>, "invariants">): [string, Condition<I>][] {
  const list: unknown = typeof invariants === "function" ? [invariants] : invariants;
  if (!Array.isArray(list)) return Object.entries(invariants);
  return Array.from(list as Condition<I>[], (holds, index) => [holds?.name || String(index), holds]);
}

/** Apart from `checkDecision`, since a saved decision gets its functions only where it is restored. */
export function checkAnswers<I extends Inputs, T>(decision: Decision<I, T>): void {
  const missing = decision.needs?.find((name) => decision[name] === undefined);
  if (missing) {
    throw new TypeError(`"${decision.action}" was saved with \`${missing}\`. Add that to the restored decision.`);
  }
  for (const input of decision.inputs) {
    const { onChange } = sourceOf(input);
    if ((onChange === "replan" || onChange === "approve") && !decision[onChange]) {
      throw new TypeError(
        `The input "${input.name}" has onChange: "${onChange}", so the decision needs \`${onChange}\`.`,
      );
    }
  }
}
