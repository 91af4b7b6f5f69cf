/** What an item is, and the real path of its file in the work tree. */
export interface Keyed {
  readonly key: string;
  readonly path: string;
}

/**
 * Gives each item of today its earlier self: one of the same key in its own file, or else in any file that has changed.
 * So a move is known by what was moved, also one that git has not been told of, and a copy finds its original taken.
 */
export function pairUp<A extends Keyed, B extends Keyed>(
  now: readonly A[],
  before: readonly B[],
  isChanged: (path: string) => boolean,
): Map<A, B> {
  const [pairs, taken] = [new Map<A, B>(), new Set<B>()];
  const inOwnFile = ({ key, path }: Keyed): string => `${path}\0${key}`;
  const inChangedFile = ({ key, path }: Keyed): string | undefined => (isChanged(path) ? key : undefined);
  for (const slotOf of [inOwnFile, inChangedFile]) {
    const free = new Map<string, B[]>();
    for (const item of before) {
      const slot = taken.has(item) ? undefined : slotOf(item);
      if (slot !== undefined) free.set(slot, [...(free.get(slot) ?? []), item]);
    }
    for (const item of now) {
      const slot = pairs.has(item) ? undefined : slotOf(item);
      const earlier = slot === undefined ? undefined : free.get(slot)?.shift();
      if (earlier) taken.add(earlier);
      if (earlier) pairs.set(item, earlier);
    }
  }
  return pairs;
}
