import { handlersIn } from "../../analysis/handlers/find.ts";
import { MAKES_ERROR_RESULT } from "../../analysis/heuristics/answers.ts";
import { STATES_DOUBT } from "../../analysis/heuristics/outcomes.ts";
import { callSitesOf } from "../../analysis/links/call-sites.ts";
import { statedPurpose } from "../../analysis/model/purpose.ts";
import { functionsInSight } from "../../analysis/operations/callees.ts";
import { isInFile } from "../../analysis/ownership.ts";
import { catchAround } from "../../analysis/syntax/control.ts";
import { indexOf, returnedBy } from "../../analysis/syntax/file-index.ts";
import {
  calleeOf,
  contains,
  declaredName,
  findAll,
  functionAround,
  isCall,
  isFunction,
  propertyNamed,
  spellingsIn,
  unwrap,
} from "../../analysis/syntax/nodes.ts";
import type { FunctionNode, Node } from "../../analysis/syntax/nodes.ts";
import { bindingOf } from "../../analysis/syntax/scope.ts";
import { fileFrame, perFile, refTo, type Ref } from "../../analysis/values/frame.ts";
import { attempt, need } from "../../fixes/edit/rewrite.ts";
import { unsafeBecause, type Repair } from "../../fixes/fix.ts";
import { allowsErrorFlag } from "../../fixes/results/flag-failure.ts";
import type { TSESTree } from "@typescript-eslint/utils";

/** A result with no `isError` that tools share: that of `errorResult(message)`, or of the `catch` in `safely(() => …)`. */
export interface UnflaggedHelper {
  readonly result: Ref<TSESTree.ObjectExpression>;
  readonly name: string;
  /** One of those tools' calls. */
  readonly site: Ref;
}

export const unflaggedHelpersIn = perFile((frame): UnflaggedHelper[] =>
  [...indexOf(frame.file).bodies.keys()].filter(isFunction).flatMap((fn) => {
    const caught = caughtResultsOf({ node: fn, frame });
    if (caught.length > 0) return caught;
    const result = unflaggedResultOf({ node: fn, frame });
    const site = result && callSitesOf({ node: fn, frame }).find((call) => !isInFile(frame, call) && isInTool(call));
    return result && site ? { result, name: declaredName(fn) ?? "", site } : [];
  }),
);

function unflaggedResultOf({ node: fn, frame }: Ref<FunctionNode>): UnflaggedHelper["result"] | undefined {
  const [node, ...others] = MAKES_ERROR_RESULT.test(declaredName(fn) ?? "")
    ? returnedBy(frame.file, fn).map(unwrap)
    : [];
  return node && isUnflagged(node) && others.length === 0 ? { node, frame } : undefined;
}

const isUnflagged = (node: Node): node is TSESTree.ObjectExpression =>
  node.type === "ObjectExpression" &&
  node.properties.length === 1 &&
  propertyNamed(node, "content")?.value.type === "ArrayExpression";

/** What a function answers when the work that it is given throws, if tools that change something go through it. */
function caughtResultsOf({ node: fn, frame }: Ref<FunctionNode>): UnflaggedHelper[] {
  return returnedBy(frame.file, fn).flatMap((exit) => {
    const node = unwrap(exit);
    if (!isUnflagged(node)) return [];
    const clause = catchAround(node, fn);
    if (!clause || STATES_DOUBT.test(spellingsIn(node).join(" "))) return [];
    const [wrapper] = findAll(clause.parent.block, isCall).flatMap((call) => {
      const callee = unwrap(calleeOf(call));
      const binding = callee.type === "Identifier" ? bindingOf(frame.file, callee) : undefined;
      return binding?.kind === "parameter" && isFunction(binding.declaration) ? binding.declaration : [];
    });
    const site = wrapper && callSitesOf({ node: wrapper, frame }).find(servesChange);
    return wrapper && site ? { result: { node, frame }, name: declaredName(wrapper) ?? "", site } : [];
  });
}

const servesChange = (site: Ref): boolean =>
  handlersIn(fileFrame(site.frame.world, site.frame.file)).some(
    (handler) =>
      handler.spec.result === "mcp" &&
      (contains(handler.fn.node, site.node) || contains(site.node, handler.fn.node)) &&
      statedPurpose(handler, site) !== "reads",
  );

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
export function isLeftToHelper(exit: Ref, at: Ref): boolean {
  const call = unwrap(exit.node);
  const own = fileFrame(exit.frame.world, exit.frame.file);
  if (exit.frame.file !== at.frame.file && unflaggedHelpersIn(own).some(({ result }) => result.node === call))
    return true;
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
