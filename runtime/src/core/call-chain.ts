import { processWide } from "./process-wide.ts";

/** The part of AsyncLocalStorage that we use. */
export interface CallChainSlot<T> {
  run<R>(value: T, run: () => R): R;
  getStore(): T | undefined;
}

interface Host {
  AsyncLocalStorage?: new <T>() => CallChainSlot<T>;
  process?: { getBuiltinModule?(name: string): Host | undefined };
}

/** A value that follows `await`, or undefined on a platform with no AsyncLocalStorage. */
export function callChainSlot<T>(name: string): CallChainSlot<T> | undefined {
  return processWide(name, () => {
    // Not imported: bundlers for browsers and edge platforms refuse `node:` modules.
    const host = globalThis as Host;
    const Storage = host.AsyncLocalStorage ?? host.process?.getBuiltinModule?.("node:async_hooks")?.AsyncLocalStorage;
    return Storage && new Storage<T>();
  });
}
