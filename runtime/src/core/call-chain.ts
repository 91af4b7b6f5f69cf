import { builtin } from "./builtin.ts";
import { processWide } from "./process-wide.ts";

/** The part of AsyncLocalStorage that we use. */
export interface CallChainSlot<T> {
  run<R>(value: T, run: () => R): R;
  getStore(): T | undefined;
}

interface Host {
  AsyncLocalStorage?: new <T>() => CallChainSlot<T>;
}

/** A value that follows `await`, or undefined on a platform with no AsyncLocalStorage. */
export function callChainSlot<T>(name: string): CallChainSlot<T> | undefined {
  return processWide(name, () => {
    const Storage =
      (globalThis as Host).AsyncLocalStorage ?? (builtin("node:async_hooks") as Host | undefined)?.AsyncLocalStorage;
    return Storage && new Storage<T>();
  });
}

/** For what has no other way to reach the code inside it. */
export function neededSlot<T>(name: string): CallChainSlot<T> {
  const slot = callChainSlot<T>(name);
  if (slot) return slot;
  throw new Error(
    "Turns, tools and jobs need AsyncLocalStorage, which this platform lacks. On Workers, set nodejs_compat.",
  );
}
