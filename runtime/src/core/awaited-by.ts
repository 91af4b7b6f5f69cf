// Proof that one call waits for another. AsyncLocalStorage cannot give it: a shared queue starts a stranger's task in
// the context of the task before. V8's async stack trace can, since it follows who awaits each promise.

interface V8Error {
  stackTraceLimit?: unknown;
  prepareStackTrace?: unknown;
}

/** An async function that returns a promise takes a few turns to subscribe to it. */
const TURNS_TO_LINK = 4;

/** Awaits `run` in a function of that name, for `awaitingNames` to find. */
export function awaitAs<T>(name: string, run: () => Promise<T>): Promise<T> {
  return Object.defineProperty(async () => await run(), "name", { value: name })();
}

/** Text with the name of each function that is known to await the caller. Other engines may show none. */
export async function awaitingNames(): Promise<string> {
  // This also leaves the synchronous stack, where a queue may have the frames of the task before.
  for (let turn = 0; turn < TURNS_TO_LINK; turn++) await undefined;
  const host = Error as V8Error;
  const { stackTraceLimit, prepareStackTrace } = host;
  // Programs shorten traces, and source maps rename their functions. `Reflect.set` does not throw if Error is frozen.
  Reflect.set(host, "stackTraceLimit", Infinity);
  Reflect.set(host, "prepareStackTrace", (_: unknown, frames: { getFunctionName(): string | null }[]) =>
    frames.map((frame) => frame.getFunctionName()).join("\n"),
  );
  try {
    return String(new Error().stack);
  } finally {
    Reflect.set(host, "stackTraceLimit", stackTraceLimit);
    Reflect.set(host, "prepareStackTrace", prepareStackTrace);
  }
}
