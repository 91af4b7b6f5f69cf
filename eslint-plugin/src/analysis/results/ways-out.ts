import { RUNS_IN_PLACE } from "../../catalog/index.ts";
import { LENDS_TO_CALLBACK } from "../heuristics/calls.ts";
import { SET_ON_FAILURE, SUCCESS_FLAG } from "../heuristics/failures.ts";
import { functionsInSight } from "../operations/callees.ts";
import { possibleIn } from "../operations/ruled-out.ts";
import { conditionsOn, leaves } from "../syntax/control.ts";
import { indexOf, returnedBy } from "../syntax/file-index.ts";
import { testMeantBy } from "../syntax/named-values.ts";
import {
  accessPath,
  argumentsOf,
  calleeName,
  calleeOf,
  isCall,
  isFunction,
  isSameAccess,
  unwrap,
  type CallNode,
  type FunctionNode,
  type Node,
} from "../syntax/nodes.ts";
import { declaredValueOf } from "../syntax/scope.ts";
import { wrapperRunning } from "../syntax/wrappers.ts";
import { remembered, type Ref } from "../values/frame.ts";

/** The returned expressions, each bare `return`, and the body if its end can be reached. */
export const waysOut = remembered((fn: Ref<FunctionNode>) => possibleIn(fn, allWaysOut));

const allWaysOut = remembered(({ node, frame }: Ref<FunctionNode>): Node[] => {
  const alternatives = (value: Node): Node[] => {
    const inner = unwrap(value);
    const wrapped = isCall(inner) ? callbackAnswering({ node: inner, frame }) : undefined;
    if (wrapped?.body.type === "BlockStatement") return allWaysOut({ node: wrapped, frame });
    return inner.type === "ConditionalExpression" ? [inner.consequent, inner.alternate].flatMap(alternatives) : [value];
  };
  if (node.body.type !== "BlockStatement") return alternatives(node.body);
  const returns = indexOf(frame.file).bodies.get(node)?.returns ?? [];
  return [
    ...returns.flatMap((statement) => (statement.argument ? alternatives(statement.argument) : statement)),
    ...(leaves(node.body) ? [] : [node.body]),
  ];
});

/** The callback whose result a call gives as its own. */
function callbackAnswering(call: Ref<CallNode>): FunctionNode | undefined {
  const [name, values] = [calleeName(call.node) ?? "", argumentsOf(call.node)];
  const fn = values.find(isFunction);
  if (!fn || RUNS_IN_PLACE.test(name)) return fn;
  if (!wrapperRunning(fn)) return undefined;
  const [helper, other] = functionsInSight(call);
  if (!helper || other) return LENDS_TO_CALLBACK.test(name) ? fn : undefined;
  const parameter = helper.node.params[values.indexOf(fn)];
  const isItsResult = (exit: Node): boolean => {
    const value = declaredValueOf(helper.frame.file, exit);
    const inner =
      isCall(value) && LENDS_TO_CALLBACK.test(calleeName(value) ?? "")
        ? argumentsOf(value).find(isFunction)
        : undefined;
    return inner ? givesOnlyThat(inner) : isCall(value) && !!parameter && isSameAccess(calleeOf(value), parameter);
  };
  const givesOnlyThat = (one: FunctionNode): boolean => {
    const exits = returnedBy(helper.frame.file, one);
    return exits.length > 0 && exits.every(isItsResult);
  };
  return givesOnlyThat(helper.node) ? fn : undefined;
}

/** Whether the code runs only after a test found that something went wrong. */
export function followsFailure(node: Node, fn: FunctionNode): boolean {
  return conditionsOn(node, fn).some(({ test, outcome }) => outcome !== undefined && meansFailure(test) === outcome);
}

/** True if the test holds on failure, false if it holds on success. */
export function meansFailure(test: Node): boolean | undefined {
  const node = testMeantBy(test);
  if (node.type === "UnaryExpression" && node.operator === "!") {
    const inner = meansFailure(node.argument);
    return inner === undefined ? undefined : !inner;
  }
  if (node.type === "LogicalExpression") return meansFailure(node.left) ?? meansFailure(node.right);
  if (node.type === "BinaryExpression" && /^status(Code)?$/.test(accessPath(node.left)?.names.at(-1) ?? "")) {
    const code = node.right.type === "Literal" ? Number(node.right.value) : NaN;
    if (Number.isNaN(code) || (code >= 400 && /^!=/.test(node.operator))) return undefined;
    return /^(>|!=)/.test(node.operator) || (code >= 400 && /^==/.test(node.operator));
  }
  const name = accessPath(node)?.names.at(-1) ?? "";
  return SUCCESS_FLAG.test(name) ? false : SET_ON_FAILURE.test(name) ? true : undefined;
}
