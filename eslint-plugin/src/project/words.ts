// The words of a text, found without parsing. Cutting it into strings would cost as much as a parse, so they are hashed.

export const IS_WORD_CODE = Uint8Array.from({ length: 128 }, (_, code) =>
  Number(/[\w$]/.test(String.fromCharCode(code))),
);
const isWordCode = (code: number): boolean => code >= 128 || IS_WORD_CODE[code] === 1;

const SEED = 0x811c9dc5 | 0;
const mixed = (hash: number, code: number): number => Math.imul(hash ^ code, 0x01000193);

export function hashOf(word: string): number {
  let hash = SEED;
  for (let at = 0; at < word.length; at++) hash = mixed(hash, word.charCodeAt(at));
  return hash;
}

/** Sorted, with no hash twice. */
export function wordsOf(text: string): Int32Array {
  const hashes = new Int32Array((text.length + 1) >> 1);
  let count = 0;
  for (let at = 0; at < text.length; at++) {
    if (!isWordCode(text.charCodeAt(at))) continue;
    let hash = SEED;
    for (let code; at < text.length && isWordCode((code = text.charCodeAt(at))); at++) hash = mixed(hash, code);
    hashes[count++] = hash;
  }
  return hashes
    .subarray(0, count)
    .sort()
    .filter((hash, at, all) => at === 0 || hash !== all[at - 1]);
}

export function hasHash(sorted: Int32Array, hash: number): boolean {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((sorted[middle] as number) < hash) low = middle + 1;
    else high = middle;
  }
  return sorted[low] === hash;
}
