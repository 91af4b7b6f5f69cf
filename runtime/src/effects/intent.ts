import {
  check,
  checkDuration,
  checkLimit,
  checkOptionalFunctions,
  checkOptionNames,
  checkText,
  isObject,
} from "../core/arguments.ts";
import type { Store } from "../stores/store.ts";

/** What was found out about an attempt whose outcome was unknown. */
export type Finding<T = unknown> = { applied: true; value: T } | { applied: false };

export interface Intent<T = unknown> {
  action: string;
  /** Everything that makes this action differ from another, and nothing that changes on a retry. */
  params: unknown;
  /** As for `intentKey`. With `null` the record never expires. */
  scope?: string | number | null | undefined;
  /** As for `intentKey`. */
  secret?: string | undefined;
  store?: Store | undefined;
  /** Does this error, or this returned failure, prove that nothing happened? Only `true` lets the intent run again. */
  notApplied?: ((error: unknown) => boolean) | undefined;
  /**
   * Asks the other side about an unknown outcome. Return undefined when it cannot tell. `quietMs` is the time since the
   * attempt's last sign of life: while that is short, its request may still be on its way.
   */
  reconcile?:
    | ((key: string, attempt: { quietMs: number }) => Finding<T> | undefined | PromiseLike<Finding<T> | undefined>)
    | undefined;
  /** The effect sends its key, and the other side removes duplicates for this long after the first attempt. */
  keyed?: { forMs: number } | undefined;
  /** How long after its last sign of life an owner counts as dead. Default: 30 seconds. */
  leaseMs?: number | undefined;
  /** How long to wait for a live owner. Default: 5 minutes. */
  waitMs?: number | undefined;
  /** How long a finished record is kept. Default: 30 days. */
  keepMs?: number | undefined;
  /** Keeps `params` in the record until it is finished, for the person who may have to settle it. */
  keepParams?: boolean | undefined;
}

const OPTIONS = [
  "action",
  "params",
  "scope",
  "secret",
  "store",
  "notApplied",
  "reconcile",
  "keyed",
  "leaseMs",
  "waitMs",
  "keepMs",
  "keepParams",
] as const;

export function checkIntent(intent: Intent): void {
  checkOptionNames("An intent", intent, OPTIONS);
  const { notApplied, reconcile, keyed, leaseMs, waitMs, keepMs } = intent;
  if (!("params" in intent)) {
    throw new TypeError(
      "An intent needs `params`: what makes this action differ from another. Pass {} if nothing does.",
    );
  }
  checkText("action", intent.action);
  checkOptionalFunctions({ notApplied, reconcile });
  if (keyed !== undefined) {
    check(isObject(keyed), "keyed", "{ forMs }", keyed);
    checkLimit("keyed.forMs", keyed.forMs);
  }
  if (leaseMs !== undefined) checkDuration("leaseMs", leaseMs);
  if (waitMs !== undefined) checkLimit("waitMs", waitMs);
  if (keepMs !== undefined) checkDuration("keepMs", keepMs);
  if (keepMs !== undefined && intent.scope === null) {
    throw new TypeError("An intent with scope: null happens once ever, so its record cannot have keepMs.");
  }
}

export function checkFinding(name: string, finding: unknown): asserts finding is Finding {
  const valid = isObject(finding) && typeof finding.applied === "boolean";
  check(valid, name, "{ applied: true, value } or { applied: false }", finding);
}
