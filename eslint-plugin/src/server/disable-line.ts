import type { Problem } from "../check/check-file.ts";
import { offsetsOf, walk } from "../analysis/syntax/nodes.ts";
import type { TextEdit } from "../fixes/fix.ts";
import { lineStarts, positionAt } from "../project/lines.ts";
import type { ParsedFile } from "../project/parse.ts";

/** A directive that names its rules, up to the end of their list. */
const NEXT_LINE = /^\s*eslint-disable-next-line\s+(?!--)\S.*?(?=\s+--|\s*$)/;

/** The edit that silences a problem's rule on its line. */
export function disableForLine(file: ParsedFile, { ruleId, finding: { place } }: Problem): TextEdit {
  const insert = (at: number, text: string): TextEdit => ({ start: at, end: at, text });
  const { line } = positionAt(file, place.start);
  const lineStart = lineStarts(file)[line - 1] ?? 0;

  const above = file.comments.find(
    ({ value, end }) => value.includes("-next-line") && positionAt(file, end).line === line - 1,
  );
  const listed = above && NEXT_LINE.exec(above.value)?.[0];
  if (above && listed) return insert(above.start + "//".length + listed.length, `, ${ruleId}`);
  // A new line would part another tool's directive from its code, or become a part of some text.
  if (above || isInsideText(file, lineStart)) return insert(place.start, `/* eslint-disable-line ${ruleId} */ `);

  const indent = /^[ \t]*/.exec(file.text.slice(lineStart, place.start))?.[0] ?? "";
  const lineEnd = /\r\n?|\n/.exec(file.text)?.[0] ?? "\n";
  return insert(lineStart, `${indent}// eslint-disable-next-line ${ruleId}${lineEnd}`);
}

function isInsideText(file: ParsedFile, offset: number): boolean {
  let isInside = file.comments.some(({ start, end }) => start < offset && offset < end);
  walk(file.ast, (node) => {
    const [start, end] = offsetsOf(node);
    if (node.type === "JSXText" && start < offset && offset <= end) isInside = true;
    const holds = start < offset && offset < end;
    if (holds && (node.type === "Literal" || node.type === "TemplateLiteral")) isInside = true;
    return holds || node.type === "Program";
  });
  return isInside;
}
