import { check, checkFunction, describeKind, isObject } from "../core/arguments.ts";
import { randomId } from "../core/crypto.ts";
import { settings } from "../core/settings.ts";
import { warn } from "../core/warn.ts";
import { DEFAULT_LEASE_MS, DEFAULT_WAIT_MS, resolveStore } from "../stores/access.ts";
import { AuditTrail } from "./audit.ts";
import {
  checkAnswers,
  checkDecision,
  invariantsOf,
  type Change,
  type Decision,
  type Inputs,
  type Now,
} from "./decision.ts";
import { DecisionRefusedError, StaleDecisionError, VerificationError } from "./errors.ts";
import { withLock, type Hold } from "./lock.ts";
import { readSource, sourceOf, type Observation, type OnChange } from "./observe.ts";

const DEFAULT_MAX_REPLANS = 3;
/** Where a `now` keeps its hold, for `within`. */
const HOLD = Symbol.for("surefoot.hold.v1");

type Act = (now: Now) => unknown;

/** What the decision now rests on. */
type Basis = Omit<Change, "changed">;

/** A change that `replan` or `approve` must answer, outside the lock. */
interface Question extends Change {
  asks: Set<OnChange>;
}

/**
 * Reads the decision's inputs again and acts only if it still holds. Without a `lock`, or a precondition on the write
 * itself, this narrows the window for a change but does not close it.
 */
export async function guardDecision<const I extends Inputs, T>(
  decision: Decision<I, T>,
  run: (now: Now<I>) => Promise<T>,
): Promise<T>;
// The form above lets the caller's return type reach the callback. This one takes thenables and plain values.
export async function guardDecision<const I extends Inputs, T>(
  decision: Decision<I, NoInfer<Awaited<T>>>,
  run: (now: Now<I>) => T,
): Promise<Awaited<T>>;
export async function guardDecision(decision: Decision, run: Act): Promise<unknown> {
  checkDecision(decision);
  checkAnswers(decision);
  checkFunction("The second argument of guardDecision", run);
  const trail = new AuditTrail(decision.inputs, decision.auditValues === true);
  try {
    return await decide(decision, run, trail);
  } catch (error) {
    trail.threw(error);
    throw error;
  } finally {
    const audit = decision.audit ?? settings().audit;
    if (audit) await trail.send(audit, decision.id ?? randomId(), decision.action);
  }
}

async function decide(decision: Decision, run: Act, trail: AuditTrail): Promise<unknown> {
  let basis: Basis = { inputs: decision.inputs };
  for (let asked = 0; ; asked++) {
    const round = await underLock(decision, trail, (hold) => checkAndAct(decision, basis, run, hold, trail));
    if ("value" in round) return round.value;
    if (asked >= (decision.maxReplans ?? DEFAULT_MAX_REPLANS)) {
      throw new StaleDecisionError(decision.action, round.changed);
    }
    // The answer takes time, so the inputs that it was given are checked in their turn.
    basis = await answer(decision, round, trail);
  }
}

async function underLock<T>(decision: Decision, trail: AuditTrail, run: (hold?: Hold) => Promise<T>): Promise<T> {
  const { action, lock: name, leaseMs = DEFAULT_LEASE_MS, waitMs = DEFAULT_WAIT_MS } = decision;
  const within = holdOf(decision.within);
  if (name === undefined) return run();
  let signal: AbortSignal | undefined;
  try {
    const store = resolveStore(`The lock of "${action}"`, decision.store);
    return await withLock({ action, name, store, leaseMs, waitMs }, within, (hold) => {
      signal = hold.lease.signal;
      return run(hold);
    });
  } finally {
    if (signal?.aborted) {
      trail.note("the lock was lost");
      warn(`"${action}" lost its lock before it finished, so another holder may have acted at the same time.`);
    }
  }
}

function holdOf(within: unknown): Hold | undefined {
  if (within === undefined) return undefined;
  check(isObject(within) && HOLD in within, "within", "the very `now` that the lock's holder was given", within);
  return within[HOLD] as Hold | undefined;
}

async function checkAndAct(
  decision: Decision,
  basis: Basis,
  run: Act,
  hold: Hold | undefined,
  trail: AuditTrail,
): Promise<{ value: unknown } | Question> {
  const inputs = await Promise.all(
    basis.inputs.map((input) => (!hold && isFresh(input) ? input : readSource(input.name, sourceOf(input)))),
  );
  trail.checked(inputs);
  const moved = inputs.filter((input, index) => input.version !== basis.inputs[index]?.version);
  const changed = moved.map((input) => input.name);
  const asks = new Set(moved.map((input) => sourceOf(input).onChange ?? "refuse"));
  if (asks.has("refuse")) throw new StaleDecisionError(decision.action, changed);
  if (asks.has("replan") || asks.has("approve")) return { ...basis, inputs, changed, asks };
  if (asks.has("refresh")) trail.note(`refreshed: ${changed.join(", ")}`);

  const now: Now = { ...basis, inputs, signal: (hold?.lease ?? new AbortController()).signal };
  Object.defineProperty(now, HOLD, { value: hold });
  await checkConditions(decision, now);
  hold?.lease.throwIfLost();
  trail.acting();
  const value = await run(now);
  await verifyOutcome(decision, value, now);
  return { value };
}

/** A restored input has no value, and one from the future has met a wrong clock: both are read again. */
function isFresh(input: Observation): boolean {
  const age = Date.now() - input.observedAt;
  return "value" in input && age >= 0 && age < (sourceOf(input).maxAgeMs ?? 0);
}

async function checkConditions(decision: Decision, now: Now): Promise<void> {
  const { action, authorize } = decision;
  if (authorize && !isYes(await authorize(now), "authorize", action))
    throw new DecisionRefusedError(action, "authorize");
  for (const [name, holds] of invariantsOf(decision)) {
    if (!isYes(await holds(now), "An invariant", action)) throw new DecisionRefusedError(action, "invariant", name);
  }
}

async function verifyOutcome({ action, verify }: Decision, value: unknown, now: Now): Promise<void> {
  try {
    if (!verify || isYes(await verify(value, now), "verify", action)) return;
  } catch (cause) {
    throw new VerificationError(action, value, { cause });
  }
  throw new VerificationError(action, value);
}

/** A forgotten `return` must be neither a yes nor a refusal that nobody can explain. */
function isYes(answer: unknown, check: string, action: string): boolean {
  if (typeof answer === "boolean") return answer;
  warn(`${check} of "${action}" returned ${describeKind(answer)}, which counts as no. Return true or false.`);
  return false;
}

/** When both are asked for, the person sees the new plan. */
async function answer(decision: Decision, { changed, asks, ...basis }: Question, trail: AuditTrail): Promise<Basis> {
  const { action, replan, approve } = decision;
  if (asks.has("replan")) {
    basis.plan = await replan?.({ ...basis, changed });
    if (basis.plan === false) throw new StaleDecisionError(action, changed);
    trail.note(`replanned: ${changed.join(", ")}`);
  }
  if (asks.has("approve")) {
    if (!isYes(await approve?.({ ...basis, changed }), "approve", action))
      throw new DecisionRefusedError(action, "approve");
    trail.note(`approved: ${changed.join(", ")}`);
  }
  return basis;
}
