import { isLogger } from "../../analysis/model/logging.ts";
import { functionsCalledBy } from "../../analysis/operations/callees.ts";
import { indexOf } from "../../analysis/syntax/file-index.ts";
import {
  accessPath,
  calleeName,
  calleeOf,
  mayBeLeftOut,
  startOf,
  type FunctionNode,
  type Node,
} from "../../analysis/syntax/nodes.ts";
import type { Ref } from "../../analysis/values/frame.ts";
import type { Rewrite } from "./rewrite.ts";
import { isDeclaredAt, rootBinding } from "./visible.ts";

/** What the nearest code logs its errors with. */
export function errorLoggerAt(rewrite: Rewrite, place: Node): string {
  const { file, frame } = rewrite;
  const isInReach = (callee: Node): boolean => {
    const binding = rootBinding(file, callee);
    return !binding ? accessPath(callee)?.root.type === "Identifier" : isDeclaredAt(file, binding, place);
  };
  const needsMoreThanText = ({ node: { params } }: Ref<FunctionNode>): boolean => !params.slice(1).every(mayBeLeftOut);
  const usesOf = (level: string): Node[] =>
    indexOf(file)
      .calls.filter((node) => calleeName(node) === level && !functionsCalledBy({ node, frame }).some(needsMoreThanText))
      .map(calleeOf)
      .filter((callee) => isLogger(callee) && isInReach(callee))
      .sort((a, b) => Math.abs(startOf(a) - startOf(place)) - Math.abs(startOf(b) - startOf(place)));
  // The console may not reach the log of a program that has its own.
  const [nearest] = [
    ...usesOf("error"),
    ...usesOf("warn").filter((callee) => accessPath(callee)?.names[0] !== "console"),
  ];
  return nearest ? rewrite.source(nearest) : "console.error";
}
