/**
 * One value per process, shared by the `import` and `require` builds, every entry and every installed copy.
 * A value whose shape changes needs a new name, since older copies may still be using it.
 */
export function processWide<T>(name: string, create: () => T): T {
  const holder = globalThis as Record<symbol, T | undefined>;
  return (holder[Symbol.for(`surefoot.${name}`)] ??= create());
}

/** Makes `processWide` create the value anew, until the function that this returns is called. */
export function setAside(name: string): () => void {
  const holder = globalThis as Record<symbol, unknown>;
  const key = Symbol.for(`surefoot.${name}`);
  const value = holder[key];
  holder[key] = undefined;
  return () => void (holder[key] = value);
}
