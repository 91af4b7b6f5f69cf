import { failurePathOf } from "../../analysis/model/failure-path.ts";
import { isBookkeeping } from "../../analysis/operations/bookkeeping.ts";
import { isWrite, type KnownOperation } from "../../analysis/operations/operation.ts";
import { sitesIn } from "../../analysis/operations/reach.ts";
import { codeOf } from "../../analysis/syntax/comments.ts";
import { catchAround } from "../../analysis/syntax/control.ts";
import { indexOf } from "../../analysis/syntax/file-index.ts";
import { functionAround, propertyNamed, stringOf } from "../../analysis/syntax/nodes.ts";
import type { Frame, Ref } from "../../analysis/values/frame.ts";

/** A `tool_result` block for Anthropic's API that a hand-written loop makes from an error, with no `is_error`. */
export interface UnflaggedBlock {
  readonly block: Ref;
  readonly effect: KnownOperation;
}

export function unflaggedBlocksIn(frame: Frame): UnflaggedBlock[] {
  if (!codeOf(frame.file).includes("tool_use_id")) return [];
  return indexOf(frame.file).objects.flatMap((node) => {
    const isUnflagged =
      stringOf(propertyNamed(node, "type")?.value) === "tool_result" &&
      propertyNamed(node, "tool_use_id") &&
      !propertyNamed(node, "is_error") &&
      node.properties.every(({ type }) => type === "Property");
    const fn = isUnflagged ? functionAround(node) : undefined;
    const clause = fn && catchAround(node, fn);
    if (!fn || !clause) return [];
    const effect = sitesIn({ node: fn, frame })
      .flatMap(({ operations }) => operations.filter(isWrite))
      .find((write) => !isBookkeeping(write) && failurePathOf(write.end, fn).caught?.by.node === clause);
    return effect ? { block: { node, frame }, effect } : [];
  });
}
