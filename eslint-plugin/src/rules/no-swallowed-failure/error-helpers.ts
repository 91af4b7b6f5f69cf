import { handlersIn } from "../../analysis/handlers/find.ts";
import { MAKES_ERROR_RESULT } from "../../analysis/heuristics/answers.ts";
import { callSitesOf } from "../../analysis/links/call-sites.ts";
import { functionsInSight } from "../../analysis/operations/callees.ts";
import { isInFile } from "../../analysis/ownership.ts";
import { indexOf, returnedBy } from "../../analysis/syntax/file-index.ts";
import {
  contains,
  declaredName,
  functionAround,
  isCall,
  isFunction,
  propertyNamed,
  unwrap,
} from "../../analysis/syntax/nodes.ts";
import type { FunctionNode } from "../../analysis/syntax/nodes.ts";
import { fileFrame, perFile, refTo, type Ref } from "../../analysis/values/frame.ts";
import { attempt, need } from "../../fixes/edit/rewrite.ts";
import { unsafeBecause, type Repair } from "../../fixes/fix.ts";
import { allowsErrorFlag } from "../../fixes/results/flag-failure.ts";
import type { TSESTree } from "@typescript-eslint/utils";

/** The result of a helper such as `errorResult(message)` that other files' tools share, and that sets no `isError`. */
export interface UnflaggedHelper {
  readonly result: Ref<TSESTree.ObjectExpression>;
  readonly name: string;
  /** One of those tools' calls. */
  readonly site: Ref;
}

export const unflaggedHelpersIn = perFile((frame): UnflaggedHelper[] =>
  [...indexOf(frame.file).bodies.keys()].filter(isFunction).flatMap((fn) => {
    const result = unflaggedResultOf({ node: fn, frame });
    const site = result && callSitesOf({ node: fn, frame }).find((call) => !isInFile(frame, call) && isInTool(call));
    return result && site ? { result, name: declaredName(fn) ?? "", site } : [];
  }),
);

function unflaggedResultOf({ node: fn, frame }: Ref<FunctionNode>): UnflaggedHelper["result"] | undefined {
  const [node, ...others] = MAKES_ERROR_RESULT.test(declaredName(fn) ?? "")
    ? returnedBy(frame.file, fn).map(unwrap)
    : [];
  if (node?.type !== "ObjectExpression" || others.length > 0) return undefined;
  const isUnflagged = propertyNamed(node, "content")?.value.type === "ArrayExpression" && node.properties.length === 1;
  return isUnflagged ? { node, frame } : undefined;
}

/** The result of such a helper beside the tool, where one flag mends all that answer with it. */
export function helperResultAt(exit: Ref): UnflaggedHelper["result"] | undefined {
  const call = unwrap(exit.node);
  const [helper, other] = isCall(call) ? functionsInSight(refTo(call, exit)) : [];
  return helper && !other && helper.frame.file === exit.frame.file ? unflaggedResultOf(helper) : undefined;
}

/** Only MCP has such a flag. */
const isInTool = ({ node, frame }: Ref): boolean =>
  handlersIn(frame).some(({ spec, fn }) => spec.result === "mcp" && fn.frame === frame && contains(fn.node, node));

/** Whether a tool's answer is made by such a helper, whose own file has the finding. */
export function isLeftToHelper(exit: Ref): boolean {
  const call = unwrap(exit.node);
  return (isCall(call) ? functionsInSight(refTo(call, exit)) : []).some(
    ({ node, frame: { world, file } }) =>
      file !== exit.frame.file &&
      unflaggedHelpersIn(fileFrame(world, file)).some(({ result }) => contains(node, result.node)),
  );
}

export const flagHelper = (result: UnflaggedHelper["result"]): Repair =>
  attempt(result.frame, (rewrite) => {
    const fn = functionAround(result.node);
    need(fn && allowsErrorFlag(rewrite, fn), "returnType");
    rewrite.addEntry(result.node, "isError: true");
    const risk = "A client that took these answers for ordinary ones now gets an error, and may stop or retry.";
    return { title: "Mark the result as an error", ...unsafeBecause(risk) };
  });
