import type { TextEdit } from "../fixes/fix.ts";

export interface Span {
  readonly start: number;
  readonly end: number;
}

/** The smallest replacement that turns one text into the other. */
export function changeBetween(before: string, after: string): TextEdit {
  const shortest = Math.min(before.length, after.length);
  let [head, tail] = [0, 0];
  while (head < shortest && before[head] === after[head]) head++;
  while (tail < shortest - head && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  return { start: head, end: before.length - tail, text: after.slice(head, after.length - tail) };
}

/** Where a span lies after an edit. Undefined when the edit took all of its text. */
export function spanAfter<T extends Span>(span: T, edit: TextEdit): T | undefined {
  const growth = edit.text.length - (edit.end - edit.start);
  if (edit.end <= span.start) return { ...span, start: span.start + growth, end: span.end + growth };
  if (edit.start >= span.end) return span;
  if (edit.start <= span.start && span.end <= edit.end) return undefined;
  const start = edit.start < span.start ? edit.end + growth : span.start;
  return { ...span, start, end: edit.end > span.end ? edit.start : span.end + growth };
}
