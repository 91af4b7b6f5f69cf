import type { Location, Range } from "vscode-languageserver";
import { TextDocument } from "vscode-languageserver-textdocument";
import type { Place, SourceFile } from "../analysis/source.ts";
import type { Span } from "./spans.ts";

type Text = Pick<SourceFile, "text">;

// The protocol counts lines in its own way: unlike in JavaScript, U+2028 ends none.
const linesOf = new WeakMap<Text, TextDocument>();

export function rangeOf({ file, start, end }: Span & { file: Text }): Range {
  let lines = linesOf.get(file);
  if (!lines) linesOf.set(file, (lines = TextDocument.create("", "", 0, file.text)));
  return rangeIn(lines, { start, end });
}

export const rangeIn = (lines: TextDocument, { start, end }: Span): Range => ({
  start: lines.positionAt(start),
  end: lines.positionAt(end),
});

export type Locate = (place: Place) => Location;
