import { attached } from "../attached.ts";
import type { SourceFile } from "../source.ts";
import { endOf, startOf, type Node } from "./nodes.ts";

/** The text with spaces in place of its comments, so that no comment can sway a test of it. Offsets stay the same. */
export const codeOf = attached(({ text, comments }: SourceFile): string => {
  let [code, at] = ["", 0];
  for (const { start, end } of comments) {
    code += text.slice(at, start) + " ".repeat(end - start);
    at = end;
  }
  return code + text.slice(at);
});

/** The comments just before a node, and those inside `part` of it. */
export function commentsAt(file: SourceFile, node: Node, part: Node = node): string[] {
  const from = codeOf(file).slice(0, startOf(node)).trimEnd().length;
  return file.comments
    .filter(
      ({ start, end }) => (start >= from && end <= startOf(node)) || (start >= startOf(part) && end <= endOf(part)),
    )
    .map(({ start, end }) => file.text.slice(start, end));
}
