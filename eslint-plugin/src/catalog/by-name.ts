const MAX_NAMES_KEPT = 5000;

/** Remembers the answers to a question about a name. A program uses few names many times, and the patterns are long. */
export function byName<T extends NonNullable<unknown>>(answer: (name: string) => T): (name: string) => T {
  const known = new Map<string, T>();
  return (name) => {
    let found = known.get(name);
    if (found === undefined) {
      if (known.size > MAX_NAMES_KEPT) known.clear();
      known.set(name, (found = answer(name)));
    }
    return found;
  };
}
