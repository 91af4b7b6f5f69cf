import picocolors from "picocolors";
import wrapAnsi from "wrap-ansi";
import { pathBelow } from "../project/paths.ts";

export { count } from "../check/count.ts";

const { NO_COLOR, FORCE_COLOR } = process.env;
const isForced = FORCE_COLOR !== undefined && !/^(0|false)$/.test(FORCE_COLOR);
export const colors = picocolors.createColors(
  !NO_COLOR && (isForced || (process.stdout.isTTY === true && process.stdout.hasColors())),
);

const MAX_PROSE_WIDTH = 110;
// Controls, line separators, the marks that reorder text, and the `##[` that CI runners obey anywhere in a log.
const UNPRINTABLE = /(?!\t)[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]|(?<=##(?:vso)?)\[/gu;

/** One line that a terminal shows and does not obey. Each character stays one character, so columns still hold. */
export function printable(text: string): string {
  return text.replace(UNPRINTABLE, (char) =>
    char < " " ? String.fromCharCode(0x2400 + char.charCodeAt(0)) : char === "[" ? "⟦" : "\uFFFD",
  );
}

/** JSON with the same value, and nothing in it that a terminal obeys. */
export function printableJson(value: unknown): string {
  return JSON.stringify(value).replace(UNPRINTABLE, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

export function shownPath(path: string): string {
  // A line that starts with `::` is a command to GitHub's runner.
  return printable(pathBelow(process.cwd(), path) || path).replace(/^(?=\s*::)/, "./");
}

/** Indented, and wrapped when a person is reading. A pipe gets one line, to search in. */
export function paragraph(text: string, indent: string): string {
  if (!process.stdout.isTTY || !process.stdout.columns) return indent + text;
  const width = Math.min(process.stdout.columns, MAX_PROSE_WIDTH) - indent.length;
  return wrapAnsi(text, width).replace(/^/gm, indent);
}
