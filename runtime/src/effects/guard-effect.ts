import { checkFunction } from "../core/arguments.ts";
import { errorMessage } from "../core/error-text.ts";
import { WaitTimeoutError } from "../core/errors.ts";
import { backoff, stopwatch } from "../core/timing.ts";
import { warn } from "../core/warn.ts";
import { asUuid, intentHash } from "../keys/intent-key.ts";
import { resolveScope } from "../keys/scope.ts";
import { toJsonValue } from "../results/json-value.ts";
import { beforeActing, DEFAULT_LEASE_MS, DEFAULT_WAIT_MS, resolveStore } from "../stores/access.ts";
import type { StoreEntry } from "../stores/store.ts";
import { Attempt, type Effect, type Predecessor } from "./attempt.ts";
import { OutcomeNotRecordedError, OutcomeUnknownError, ValueUnavailableError } from "./errors.ts";
import { checkFinding, checkIntent, type Finding, type Intent } from "./intent.ts";
import {
  doubtAbout,
  parseRecord,
  readRecord,
  RECORD_PREFIX,
  sentKey,
  type EffectRecord,
  type ReadRecord,
} from "./record.ts";
import { settlement } from "./settle.ts";
import { decodeValue } from "./stored-value.ts";
import { verdictOnError, verdictOnValue, type Verdict } from "./verdict.ts";

/** Long enough for work that waits on a person, or that a queue delivers again days later. */
const DEFAULT_KEEP_MS = 30 * 24 * 60 * 60_000;
const LONGEST_POLL_MS = 250;

type Run = (key: string) => unknown;

/**
 * Runs an effect unless this intent has had it, or may have had it. Other callers wait and get its value.
 *
 * The caller that ran it gets the value itself; the others get a stored copy. Plain data, Date, BigInt, `undefined`,
 * Map, Set, RegExp, URL, bytes and a fetch Response come back equal. Whatever `T` says, an instance of another class
 * comes back as its `toJSON()` or as a plain object, without methods, and functions and streams as `undefined`.
 */
export async function guardEffect<T>(intent: Intent<NoInfer<T>>, run: (key: string) => Promise<T>): Promise<T>;
// The form above lets the caller's return type reach the callback. This one takes thenables and plain values.
export async function guardEffect<T>(intent: Intent<NoInfer<Awaited<T>>>, run: (key: string) => T): Promise<Awaited<T>>;
export async function guardEffect(intent: Intent, run: Run): Promise<unknown> {
  checkIntent(intent);
  checkFunction("The second argument of guardEffect", run);
  return await runEffect(intent, run);
}

/** Has the last word on what an attempt's value or error proves. `wasInDoubt`: an earlier attempt may have acted. */
export type Judge = (verdict: Verdict, evidence: unknown, wasInDoubt: boolean) => Verdict | Promise<Verdict>;

/** Only a step has a judge, and only its key changes after a refusal. */
export async function runEffect(intent: Intent, run: Run, judge?: Judge): Promise<unknown> {
  const effect = describe(intent);
  if (judge) effect.description.spentKeys = 0;
  const { action, waitMs = DEFAULT_WAIT_MS } = intent;
  const { key, store } = effect;
  let waited: (() => number) | undefined;
  let pause: (() => Promise<void>) | undefined;
  const read = (): Promise<StoreEntry | null> => beforeActing(action, store.get(RECORD_PREFIX + key));

  // Assuming that there is no record makes a first call and a repeat each cost one round trip here.
  for (let entry: StoreEntry | null = null; ; entry = await read()) {
    let predecessor: Predecessor | undefined;
    if (entry) {
      const record = readRecord(key, entry);
      const doubt = doubtAbout(record, entry);
      if (record.state === "done") return storedValue(key, record);
      if (record.state === "running" && doubt === undefined) {
        waited ??= stopwatch();
        pause ??= backoff(LONGEST_POLL_MS);
        if (waited() >= waitMs) throw new WaitTimeoutError(`another caller to finish "${action}" (${key})`, waitMs);
        await pause();
        continue;
      }
      const finding = doubt === undefined ? undefined : await investigate(intent, key, doubt, record, entry);
      if (finding?.applied) {
        const write = await settlement(record, finding);
        const written = await beforeActing(action, store.swap(RECORD_PREFIX + key, entry.revision, write));
        if (written?.revision === write.revision) return finding.value;
        continue;
      }
      predecessor = { entry, record, inDoubt: doubt !== undefined && !finding };
    }

    const attempt = new Attempt(effect, predecessor);
    const claimed = await attempt.claim();
    if (claimed !== true) {
      const record = claimed && parseRecord(key, claimed);
      if (record?.state === "done") return storedValue(key, record);
      continue;
    }
    if (predecessor?.inDoubt && !isStillKeyed(intent, predecessor.record, attempt.storeTime())) {
      await attempt.giveBack();
      throw new OutcomeUnknownError({ action, key }, "the other side no longer removes duplicates by its key");
    }
    return await perform(intent, key, attempt, run, judge);
  }
}

function describe(intent: Intent): Effect {
  const { action, params, secret, leaseMs = DEFAULT_LEASE_MS } = intent;
  const scope = resolveScope(action, intent.scope);
  const key = asUuid(intentHash(action, params, scope, secret));
  const keepMs = scope === null ? null : (intent.keepMs ?? DEFAULT_KEEP_MS);
  const kept = intent.keepParams === true ? toJsonValue(params) : undefined;
  const description = { action, scope, leaseMs, keepMs, params: kept };
  return { key, store: resolveStore(`"${action}"`, intent.store), description };
}

/** What `reconcile` found, or undefined when only `keyed` allows another attempt. Throws when nothing does. */
async function investigate(
  intent: Intent,
  key: string,
  doubt: string,
  record: ReadRecord,
  entry: StoreEntry,
): Promise<Finding | undefined> {
  let failure: { cause: unknown } | undefined;
  try {
    const finding = await intent.reconcile?.(sentKey(key, record), { quietMs: entry.readAt - entry.writtenAt });
    if (finding !== undefined) {
      checkFinding("The answer of reconcile", finding);
      return finding;
    }
  } catch (cause) {
    failure = { cause };
  }
  if (isStillKeyed(intent, record, entry.readAt)) return undefined;
  const reason = failure ? `${doubt}, and reconcile failed: ${errorMessage(failure.cause)}` : doubt;
  throw new OutcomeUnknownError({ action: intent.action, key }, reason, failure);
}

/** A negative age means that the store's clock was set back, and then it proves nothing. */
function isStillKeyed({ keyed }: Intent, { startedAt }: ReadRecord, storeTime: number): boolean {
  const age = storeTime - startedAt;
  return keyed !== undefined && age >= 0 && age < keyed.forMs;
}

async function perform(intent: Intent, key: string, attempt: Attempt, run: Run, judge?: Judge): Promise<unknown> {
  const { action } = intent;
  const wasInDoubt = attempt.predecessor?.inDoubt === true;
  const stopRenewing = attempt.keepAlive();
  const unrecorded = (cause: unknown): void =>
    warn(`The store did not record that "${action}" failed, so ${key} may stay unknown: ${errorMessage(cause)}`);
  let value: unknown;
  let verdict;
  try {
    value = await run(attempt.sentKey);
    verdict = verdictOnValue(intent, value);
    if (verdict instanceof Promise) verdict = await verdict;
    if (judge) verdict = await judge(verdict, value, wasInDoubt);
  } catch (error) {
    stopRenewing();
    verdict = verdictOnError(intent, error);
    await attempt.finish(judge ? await judge(verdict, error, wasInDoubt) : verdict).catch(unrecorded);
    throw error;
  }
  stopRenewing();

  if (verdict.state !== "done") {
    await attempt.finish(verdict).catch(unrecorded);
    return value;
  }
  try {
    if (await attempt.finish(verdict)) return value;
  } catch (cause) {
    throw new OutcomeNotRecordedError({ action, key }, value, { cause });
  }
  throw new OutcomeNotRecordedError({ action, key }, value);
}

function storedValue(key: string, { action, json, value }: EffectRecord): unknown {
  if (json !== undefined) return json;
  if (typeof value !== "string") throw new ValueUnavailableError({ action, key });
  try {
    return decodeValue(value);
  } catch (cause) {
    throw new ValueUnavailableError({ action, key }, { cause });
  }
}
