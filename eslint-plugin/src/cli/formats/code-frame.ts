import { codeFrameColumns } from "@babel/code-frame";
import { lineStarts, type Position } from "../../project/lines.ts";
import { printable } from "../terminal.ts";

const LINES_AROUND = 1;
const MAX_WIDTH = 120;
const WIDTH_BEFORE_MARK = 40;

/** The lines around `start`, with the first line of the range marked. Long lines, as in a bundle, are cut to fit. */
export function codeFrame(file: { readonly text: string }, start: Position, end: Position = start): string {
  const starts = lineStarts(file);
  const textOf = (line: number): string => file.text.slice(starts[line - 1], starts[line]).trimEnd();
  const skipped = start.column > MAX_WIDTH - WIDTH_BEFORE_MARK / 2 ? start.column - WIDTH_BEFORE_MARK : 0;
  const startLine = Math.max(1, start.line - LINES_AROUND);
  const lines: string[] = [];
  for (let line = startLine; line <= Math.min(starts.length, start.line + LINES_AROUND); line++) {
    const text = textOf(line);
    const [before, after] = [skipped > 0 && text ? "…" : "", text.length > skipped + MAX_WIDTH ? "…" : ""];
    lines.push(before + printable(text.slice(skipped + before.length, skipped + MAX_WIDTH)) + after);
  }
  const endColumn = end.line === start.line ? end.column : textOf(start.line).length + 1;
  const mark = (column: number): Position => ({ line: start.line, column: Math.min(column - skipped, MAX_WIDTH + 1) });
  const options = { startLine, linesAbove: LINES_AROUND, linesBelow: LINES_AROUND };
  return codeFrameColumns(
    lines.join("\n"),
    { start: mark(start.column), end: mark(Math.max(start.column, endColumn)) },
    options,
  );
}
