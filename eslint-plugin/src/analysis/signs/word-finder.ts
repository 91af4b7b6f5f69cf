const SLOTS = 2 ** 16;
export const IS_WORD_CODE = Uint8Array.from({ length: 128 }, (_, code) =>
  Number(/[\w$]/.test(String.fromCharCode(code))),
);
const [NEWLINE, SPACE, SLASH] = [10, 32, 47];

/**
 * Gives a function that lists the words of a text which `classify` has something to say about. A word is known by two
 * 32-bit hashes in a flat table: cutting the text into strings for a `Map` costs as much as parsing it.
 */
export function wordFinder<T>(classify: (word: string) => T | undefined): (text: string) => Set<T> {
  // For each slot: both hashes, and 1 for a plain word or else 2 more than its place in `notable`.
  const table = new Int32Array(3 * SLOTS);
  const notable: T[] = [];
  const places = new Map<string, number>();

  function entryFor(word: string): number {
    const kind = places.has(word) ? undefined : classify(word);
    if (kind !== undefined) places.set(word, notable.push(kind) + 1);
    return places.get(word) ?? 1;
  }

  return (text) => {
    const found = new Set<T>();
    const { length } = text;
    let startsLine = true;
    for (let at = 0; at < length;) {
      let code = text.charCodeAt(at);
      if (code >= 128 || IS_WORD_CODE[code] === 0) {
        at = code === SLASH && startsLine ? endOfComment(text, at) : at + 1;
        startsLine = code === NEWLINE || (startsLine && code <= SPACE);
        continue;
      }
      const start = at;
      let first = 5381;
      let second = 0;
      do {
        first = Math.imul(first ^ code, 0x01000193);
        second = (Math.imul(second, 0x5bd1e995) + code) | 0;
        code = ++at < length ? text.charCodeAt(at) : 0;
      } while (code < 128 && IS_WORD_CODE[code] === 1);
      startsLine = false;
      const slot = 3 * ((first ^ (first >>> 15)) & (SLOTS - 1));
      if (table[slot] !== first || table[slot + 1] !== second) {
        table[slot] = first;
        table[slot + 1] = second;
        // A plain slice would keep the whole text alive.
        table[slot + 2] = entryFor(` ${text.slice(start, at)}`.slice(1));
      }
      const entry = table[slot + 2] ?? 1;
      if (entry > 1) found.add(notable[entry - 2] as T);
    }
    return found;
  };
}

/** A line comment, or as much of a block as is written the usual way, with a star on each line. */
const COMMENT = /\/\/.*|\/\*(?:[^*\r\n]|\*(?!\/)|\r?\n[ \t]*(?=\*))*/y;

/** For a slash that starts a line. Further along a line it may lie in a string, which only a parser can tell. */
function endOfComment(text: string, at: number): number {
  COMMENT.lastIndex = at;
  return COMMENT.test(text) ? COMMENT.lastIndex : at + 1;
}
