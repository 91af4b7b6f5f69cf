import { check, checkFunction } from "../core/arguments.ts";
import { callChainSlot } from "../core/call-chain.ts";
import { MissingScopeError } from "../core/errors.ts";

const SLOT = "scope.v1";

/**
 * Runs `run` with a scope for every key made inside it, also after `await`. Use an id that is the same on a retry and
 * new for new work: a job, an event, a user's message. An inner scope replaces an outer one.
 */
export function withIntentScope<T>(scope: string | number, run: () => T): T {
  const text = scopeText(scope);
  checkFunction("The second argument of withIntentScope", run);
  const slot = callChainSlot<string>(SLOT);
  if (!slot) {
    throw new Error(
      "withIntentScope needs AsyncLocalStorage, which this platform lacks. Pass `scope` to intentKey and guardEffect.",
    );
  }
  return slot.run(text, run);
}

export const ambientScope = (): string | undefined => callChainSlot<string>(SLOT)?.getStore();

/** The explicit scope, else the ambient one. Null is "once ever". */
export function resolveScope(action: string, explicit: string | number | null | undefined): string | null {
  if (explicit !== undefined) return explicit === null ? null : scopeText(explicit);
  const ambient = ambientScope();
  if (ambient === undefined) throw new MissingScopeError(action);
  return ambient;
}

/** Ids often turn from numbers to text on their way through a queue, so 42 and "42" are one scope. */
function scopeText(scope: unknown): string {
  const valid = typeof scope === "string" ? scope !== "" : Number.isFinite(scope);
  check(valid, "A scope", "a non-empty string or a finite number", scope);
  return `${scope as string | number}`;
}
