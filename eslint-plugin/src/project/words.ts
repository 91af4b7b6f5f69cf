// The words of a text, found without parsing. Cutting it into strings would cost as much as a parse, so they are hashed.

const IS_WORD_CODE = Uint8Array.from({ length: 128 }, (_, code) => Number(/[\w$]/.test(String.fromCharCode(code))));
export const isWordCode = (code: number): boolean => code >= 128 || IS_WORD_CODE[code] === 1;

const SEED = 0x811c9dc5 | 0;
const PRIME = 0x01000193;

export function hashOf(word: string): number {
  let hash = SEED;
  for (let at = 0; at < word.length; at++) hash = Math.imul(hash ^ word.charCodeAt(at), PRIME);
  return hash;
}

/** A Bloom filter: each word sets two bits of one slot. Its length is a power of two. */
export type WordFilter = Int32Array;

const bitsOf = (hash: number): number => (1 << (hash >>> 27)) | (1 << (hash >>> 22));

export function filterOf(text: string): WordFilter {
  const slots = new Int32Array(2 ** (32 - Math.clz32(text.length >> 6)));
  let hash = SEED;
  for (let at = 0; at <= text.length; at++) {
    const code = at < text.length ? text.charCodeAt(at) : 0;
    if (code >= 128 || IS_WORD_CODE[code] === 1) hash = Math.imul(hash ^ code, PRIME);
    else if (hash !== SEED) {
      slots[hash & (slots.length - 1)] = (slots[hash & (slots.length - 1)] ?? 0) | bitsOf(hash);
      hash = SEED;
    }
  }
  return slots;
}

export function mayHold(filter: WordFilter, hash: number): boolean {
  const bits = bitsOf(hash);
  return ((filter[hash & (filter.length - 1)] ?? 0) & bits) === bits;
}

export function holdsWord(text: string, word: string): boolean {
  for (let at = text.indexOf(word); at >= 0 && at < text.length; at = text.indexOf(word, at + 1))
    if (!isWordCode(text.charCodeAt(at - 1)) && !isWordCode(text.charCodeAt(at + word.length))) return true;
  return false;
}
