/**
 * One value per process, shared by the `import` and `require` builds, every entry and every installed copy.
 * A value whose shape changes needs a new name, since older copies may still be using it.
 */
export function processWide<T>(name: string, create: () => T): T {
  const holder = globalThis as Record<symbol, T | undefined>;
  return (holder[Symbol.for(`surefoot.${name}`)] ??= create());
}
