import { RUNS_TOOL_CALLS } from "../../catalog/entry-points.ts";
import { codeOf } from "../syntax/comments.ts";
import { callTaking, findAll, isFunction, stringOf, type Node } from "../syntax/nodes.ts";
import { perFile, refTo, sourceOf, type Ref } from "../values/frame.ts";
import { bareHandler, registersOtherRequest } from "./declared.ts";
import { describedToolsIn } from "./described.ts";
import type { Handler } from "./handler.ts";

// In a function that runs a model's calls itself, each branch on a tool's name is a tool.

export const mayHaveToolLoop = perFile(
  ({ file }) =>
    RUNS_TOOL_CALLS.test(codeOf(file)) || (file.text.includes("description") && describedToolsIn(file).size > 0),
);

/** A function that reads the calls in an answer, or compares something with the name of a tool that its file describes. */
export function toolLoopAt(body: Ref): Handler | undefined {
  const { node, frame } = body;
  if (!isFunction(node) || !mayHaveToolLoop(frame)) return undefined;
  const registration = callTaking(node);
  if (registration && registersOtherRequest(refTo(registration, body))) return undefined;
  const names = describedToolsIn(frame.file);
  const isLabel = (one: Node): one is Node =>
    /^(SwitchCase|BinaryExpression)$/.test(one.parent?.type ?? "") && names.has(stringOf(one) ?? "");
  return RUNS_TOOL_CALLS.test(sourceOf(body)) || (names.size > 0 && findAll(node, isLabel).length > 0)
    ? bareHandler(undefined, { kind: "tool" }, refTo(node, body), undefined)
    : undefined;
}
