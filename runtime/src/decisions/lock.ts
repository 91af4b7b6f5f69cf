import { callChainSlot } from "../core/call-chain.ts";
import { WaitTimeoutError } from "../core/errors.ts";
import { processWide } from "../core/process-wide.ts";
import { sleep, stopwatch } from "../core/timing.ts";
import type { Store } from "../stores/store.ts";
import { LockLease, LONGEST_POLL_MS, type LockRequest } from "./lock-lease.ts";
import { Turnstile } from "./turnstile.ts";

export interface HeldLock {
  readonly signal: AbortSignal;
  throwIfLost(): void;
}

/** One call's possession of a lock. Calls made inside it share its lease, and take turns among themselves. */
interface Hold {
  name: string;
  lease: LockLease;
  inner: Turnstile;
  over: boolean;
}

interface Turn {
  lease: LockLease;
  end(): Promise<void>;
}

/** This process's callers of one lock. */
class Queue extends Turnstile {
  streak = stopwatch();
}

/** After this long, a process that keeps handing a lock to itself leaves a gap for the others. */
const LONGEST_STREAK_MS = 1000;

export async function withLock<T>(request: LockRequest, run: (lock: HeldLock) => Promise<T>): Promise<T> {
  const slot = callChainSlot<Hold[]>("locks.v1");
  const outerHolds = slot?.getStore()?.filter((hold) => !hold.over) ?? [];
  const { lease, end } = (await takeInnerTurn(request, outerHolds)) ?? (await takeFromStore(request));
  const hold: Hold = { name: request.name, lease, inner: new Turnstile(), over: false };
  try {
    return await (slot ? slot.run([hold, ...outerHolds], () => run(lease)) : run(lease));
  } finally {
    hold.over = true;
    // An inner call that nobody awaited still needs the lock, but this call need not wait for it.
    if (hold.inner.busy) void hold.inner.enter(Infinity).then(end);
    else await end();
  }
}

async function takeInnerTurn(request: LockRequest, outerHolds: Hold[]): Promise<Turn | undefined> {
  for (const hold of outerHolds) {
    if (hold.name !== request.name || !(await hold.lease.isHeldIn(request.store)) || hold.over) continue;
    if (!(await hold.inner.enter(request.waitMs))) throw timeout(request);
    return { lease: hold.lease, end: async () => hold.inner.leave() };
  }
  return undefined;
}

/** Callers in one process queue here, so that only the first of them polls the store. */
async function takeFromStore(request: LockRequest): Promise<Turn> {
  const { name, store, waitMs } = request;
  const queues = queuesOf(store);
  const queue = queues.get(name) ?? new Queue();
  queues.set(name, queue);
  const leave = (): void => {
    queue.leave();
    if (!queue.busy) queues.delete(name);
  };

  const waited = stopwatch();
  if (!(await queue.enter(waitMs))) throw timeout(request);
  try {
    if (queue.streak() > LONGEST_STREAK_MS) {
      await sleep(LONGEST_POLL_MS);
      queue.streak = stopwatch();
    }
    const lease = new LockLease(request);
    if (!(await lease.acquire(waitMs - waited()))) throw timeout(request);
    return { lease, end: () => lease.release().finally(leave) };
  } catch (error) {
    leave();
    throw error;
  }
}

function queuesOf(store: Store): Map<string, Queue> {
  const byStore = processWide("lock-queues.v1", () => new WeakMap<Store, Map<string, Queue>>());
  const queues = byStore.get(store) ?? new Map<string, Queue>();
  byStore.set(store, queues);
  return queues;
}

function timeout({ action, waitMs }: LockRequest): WaitTimeoutError {
  return new WaitTimeoutError(`the lock of "${action}"`, waitMs);
}
