import { intentKey } from "../keys/intent-key.ts";

/** Numbers from 0 up to 1 that depend only on `seed`. */
export function seededRandom(seed: string): () => number {
  let drawn = 0;
  return () => parseInt(intentKey("random", drawn++, { scope: seed }).slice(0, 8), 16) / 2 ** 32;
}

export function shuffled<T>(items: readonly T[], random: () => number): T[] {
  return items
    .map((item) => ({ item, place: random() }))
    .sort((a, b) => a.place - b.place)
    .map(({ item }) => item);
}
