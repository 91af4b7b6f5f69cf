import picocolors from "picocolors";
import wrapAnsi from "wrap-ansi";
import { pathBelow } from "../project/paths.ts";

export const colors = picocolors.createColors(process.stdout.isTTY === true && process.stdout.hasColors());

const MAX_PROSE_WIDTH = 110;
// Controls, line separators, and the marks that reorder text.
const UNPRINTABLE = /(?!\t)[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu;

/** One line that a terminal shows and does not obey. Each character stays one character, so columns still hold. */
export function printable(text: string): string {
  return text.replace(UNPRINTABLE, (char) =>
    char < " " ? String.fromCharCode(0x2400 + char.charCodeAt(0)) : "\uFFFD",
  );
}

/** JSON with the same value, and nothing in it that a terminal obeys. */
export function printableJson(value: unknown): string {
  return JSON.stringify(value).replace(UNPRINTABLE, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

export function shownPath(path: string): string {
  return printable(pathBelow(process.cwd(), path) || path);
}

/** Indented, and wrapped when a person is reading. A pipe gets one line, to search in. */
export function paragraph(text: string, indent: string): string {
  if (!process.stdout.isTTY || !process.stdout.columns) return indent + text;
  const width = Math.min(process.stdout.columns, MAX_PROSE_WIDTH) - indent.length;
  return wrapAnsi(text, width).replace(/^/gm, indent);
}

export function count(amount: number, singular: string, plural = `${singular}s`): string {
  return `${amount} ${amount === 1 ? singular : plural}`;
}
