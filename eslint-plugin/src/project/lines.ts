/** Both count from 1; a column counts UTF-16 code units, as in ESLint. */
export interface Position {
  readonly line: number;
  readonly column: number;
}

const LINE_BREAK = /\r\n|[\r\n\u2028\u2029]/g;
const lineStartsOf = new WeakMap<object, readonly number[]>();

export function lineStarts(file: { readonly text: string }): readonly number[] {
  let starts = lineStartsOf.get(file);
  if (!starts) {
    starts = [0, ...Array.from(file.text.matchAll(LINE_BREAK), (match) => match.index + match[0].length)];
    lineStartsOf.set(file, starts);
  }
  return starts;
}

export function positionAt(file: { readonly text: string }, offset: number): Position {
  const starts = lineStarts(file);
  let low = 0;
  let high = starts.length;
  while (high - low > 1) {
    const middle = (low + high) >>> 1;
    if ((starts[middle] ?? 0) <= offset) low = middle;
    else high = middle;
  }
  return { line: low + 1, column: offset - (starts[low] ?? 0) + 1 };
}
