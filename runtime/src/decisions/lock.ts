import { awaitAs, awaitingNames } from "../core/awaited-by.ts";
import { callChainSlot } from "../core/call-chain.ts";
import { randomId } from "../core/crypto.ts";
import { WaitTimeoutError } from "../core/errors.ts";
import { requestsAreIsolated } from "../core/platform.ts";
import { processWide } from "../core/process-wide.ts";
import { backoff, stopwatch } from "../core/timing.ts";
import type { Store } from "../stores/store.ts";
import { LockLease, SHORT_POLL_MS, type LockRequest } from "./lock-lease.ts";
import { Turnstile } from "./turnstile.ts";

/** One call's possession of a lock. Calls that it awaits share its lease, and take turns among themselves. */
export interface Hold {
  readonly name: string;
  readonly lease: LockLease;
  /** The name of the function that awaits the holder's work. No other hold has it. */
  readonly mark: string;
  readonly inner: Turnstile;
  over: boolean;
}

interface Turn {
  lease: LockLease;
  end(): Promise<void>;
}

/** `within` is a hold that the caller says it works for. */
export async function withLock<T>(
  request: LockRequest,
  within: Hold | undefined,
  run: (hold: Hold) => Promise<T>,
): Promise<T> {
  const slot = callChainSlot<Hold[]>("locks.v2");
  const around = slot?.getStore()?.filter((hold) => !hold.over) ?? [];
  const waited = stopwatch();
  const left = (): number => request.waitMs - waited();
  const { lease, end } = (await takeInnerTurn(request, around, within, left)) ?? (await takeFromStore(request, left));
  const mark = `lock ${randomId()}`;
  const hold: Hold = { name: request.name, lease, mark, inner: new Turnstile(), over: false };
  try {
    return await awaitAs(mark, () => (slot ? slot.run([hold, ...around], () => run(hold)) : run(hold)));
  } finally {
    hold.over = true;
    // An inner call that is no longer awaited still needs the lock, but this call need not wait for it.
    if (hold.inner.busy) void hold.inner.enter(Infinity).then(end);
    else await end();
  }
}

/**
 * A hold in the call's context may be a stranger's, inherited through a shared queue. So it is shared only once its
 * holder is seen to await this call, which it may begin to do later. Until then the call waits, as any other would.
 */
async function takeInnerTurn(
  request: LockRequest,
  around: Hold[],
  within: Hold | undefined,
  left: () => number,
): Promise<Turn | undefined> {
  const holds: Hold[] = [];
  for (const hold of within ? [...around, within] : around) {
    if (hold.name === request.name && (await hold.lease.isHeldIn(request.store))) holds.push(hold);
  }
  if (holds.length === 0) return undefined;
  for (const pause = backoff(SHORT_POLL_MS); ; await pause()) {
    const names = await awaitingNames();
    const open = holds.filter((hold) => !hold.over);
    const hold = open.find((hold) => hold === within || names.includes(hold.mark));
    if (hold) {
      if (!(await hold.inner.enter(left()))) throw timeout(request);
      return { lease: hold.lease, end: async () => hold.inner.leave() };
    }
    if (open.every(({ lease }) => lease.hasRunOut)) return undefined;
    if (left() <= 0) throw timeout(request);
  }
}

async function takeFromStore(request: LockRequest, left: () => number): Promise<Turn> {
  const leave = requestsAreIsolated() ? () => {} : await queueInProcess(request, left());
  try {
    const lease = new LockLease(request);
    if (!(await lease.acquire(left()))) throw timeout(request);
    return { lease, end: () => lease.release().finally(leave) };
  } catch (error) {
    leave();
    throw error;
  }
}

/** Callers in one process queue here, so that only the first of them polls the store. Returns the way out. */
async function queueInProcess(request: LockRequest, waitMs: number): Promise<() => void> {
  const { name, store } = request;
  const byStore = processWide("lock-queues.v2", () => new WeakMap<Store, Map<string, Turnstile>>());
  const queues = byStore.get(store) ?? new Map<string, Turnstile>();
  const queue = queues.get(name) ?? new Turnstile();
  byStore.set(store, queues.set(name, queue));
  if (!(await queue.enter(waitMs))) throw timeout(request);
  return () => {
    queue.leave();
    if (!queue.busy) queues.delete(name);
  };
}

function timeout({ action, waitMs }: LockRequest): WaitTimeoutError {
  const advice = "If this call is part of the holder's own work, give it the holder's `now` as { within: now }.";
  return new WaitTimeoutError(`the lock of "${action}"`, waitMs, advice);
}
