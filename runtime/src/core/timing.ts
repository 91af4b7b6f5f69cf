/** Timers fire at once when asked for more than this. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

type Cancel = () => void;

/** A background timer does not keep the process alive. */
export function after(ms: number, run: () => void, options?: { background: boolean }): Cancel {
  const timer = setTimeout(run, Math.min(Math.max(ms, 0), LONGEST_TIMER_MS));
  if (options?.background) timer.unref?.();
  return () => {
    // Node then keeps its list of timers of this length, which it would otherwise build anew for each call.
    timer.unref?.();
    clearTimeout(timer);
  };
}

export function everyInBackground(ms: number, run: () => void): Cancel {
  const timer = setInterval(run, Math.min(ms, LONGEST_TIMER_MS));
  timer.unref?.();
  return () => clearInterval(timer);
}

/** Milliseconds since the call, on a clock that nobody can set. */
export function stopwatch(): () => number {
  const start = performance.now();
  return () => performance.now() - start;
}

export function sleep(ms: number, options?: { background: boolean }): Promise<void> {
  return new Promise((resolve) => after(ms, resolve, options));
}

/** Pauses that grow from 5 ms to `longestMs`, with jitter so that rivals spread out. */
export function backoff(longestMs: number, options?: { background: boolean }): () => Promise<void> {
  let ms = 5;
  return () => {
    const pause = ms * (0.5 + Math.random() / 2);
    ms = Math.min(ms * 1.5, longestMs);
    return sleep(pause, options);
  };
}

/** Stops waiting after `ms`. The work itself goes on. `explain` makes the error of a failure. */
export function within<T>(ms: number, work: Promise<T>, explain: (failure: unknown) => unknown): Promise<T> {
  return new Promise((resolve, reject) => {
    let cancel = after(ms, () => {
      // After a freeze, timers fire before the answers that came meanwhile are read: give those a turn.
      cancel = after(1, () => reject(explain(new Error(`no answer in ${ms} ms`))));
    });
    work.then(
      (value) => (cancel(), resolve(value)),
      (error: unknown) => (cancel(), reject(explain(error))),
    );
  });
}
