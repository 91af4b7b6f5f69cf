interface Host {
  process?: { getBuiltinModule?(name: string): unknown };
}

/** One of Node's modules, where the platform has it. An import would stop bundlers for browsers and edge platforms. */
export function builtin(name: string): unknown {
  return (globalThis as Host).process?.getBuiltinModule?.(name);
}
