import type { SourceFile } from "../../analysis/source.ts";
import { findAll, offsetsOf, type Node } from "../../analysis/syntax/nodes.ts";
import type { TextEdit } from "../fix.ts";
import type { Style } from "./style.ts";

type Range = readonly [start: number, end: number];

/** The edits, and those that move each line which begins inside a range one level to the right. Texts stay as they are. */
export function withIndents(
  file: SourceFile,
  { indent }: Style,
  edits: TextEdit[],
  ranges: readonly Range[],
): TextEdit[] {
  if (ranges.length === 0) return edits;
  const isText = (node: Node): node is Node => /^(TemplateElement|Literal|JSXText)$/.test(node.type);
  const fixed = [
    ...findAll(file.ast, isText).map(offsetsOf),
    ...edits.map(({ start, end }): Range => [start, end + Number(end > start)]),
  ];
  const added = ranges.flatMap(([start, end]) =>
    [...file.text.slice(start, end).matchAll(/\n(?![ \t]*\r?\n)/g)]
      .map(({ index }) => start + index + 1)
      .filter((at) => !fixed.some((range) => range[0] < at && at < range[1]))
      .map((at) => ({ start: at, end: at, text: indent })),
  );
  const shifted = edits.map((edit) => {
    const depth = ranges.filter(([start, end]) => start < edit.start && edit.start < end).length;
    return edit.text.includes("`") ? edit : { ...edit, text: edit.text.replaceAll("\n", `\n${indent.repeat(depth)}`) };
  });
  return [...added, ...shifted];
}
