import { RUNS_IN_PLACE } from "../../catalog/index.ts";
import { SET_ON_FAILURE, SUCCESS_FLAG } from "../heuristics/failures.ts";
import { possibleIn } from "../operations/ruled-out.ts";
import { conditionsOn, leaves } from "../syntax/control.ts";
import { indexOf, returnedBy } from "../syntax/file-index.ts";
import { accessPath, calleeName, isFunction, unwrap, type FunctionNode, type Node } from "../syntax/nodes.ts";
import { remembered, type Ref } from "../values/frame.ts";

/** The returned expressions, each bare `return`, and the body if its end can be reached. */
export const waysOut = remembered((fn: Ref<FunctionNode>) => possibleIn(fn, allWaysOut));

const allWaysOut = remembered(({ node, frame }: Ref<FunctionNode>): Node[] => {
  const alternatives = (value: Node): Node[] => {
    const inner = unwrap(value);
    const wrapped =
      inner.type === "CallExpression" && RUNS_IN_PLACE.test(calleeName(inner) ?? "") ? inner.arguments[1] : undefined;
    if (isFunction(wrapped) && wrapped.body.type === "BlockStatement")
      return returnedBy(frame.file, wrapped).flatMap(alternatives);
    return inner.type === "ConditionalExpression" ? [inner.consequent, inner.alternate].flatMap(alternatives) : [value];
  };
  if (node.body.type !== "BlockStatement") return alternatives(node.body);
  const returns = indexOf(frame.file).bodies.get(node)?.returns ?? [];
  return [
    ...returns.flatMap((statement) => (statement.argument ? alternatives(statement.argument) : statement)),
    ...(leaves(node.body) ? [] : [node.body]),
  ];
});

/** Whether the code runs only after a test found that something went wrong. */
export function followsFailure(node: Node, fn: FunctionNode): boolean {
  return conditionsOn(node, fn).some(({ test, outcome }) => outcome !== undefined && meansFailure(test) === outcome);
}

/** True if the test holds on failure, false if it holds on success. */
export function meansFailure(test: Node): boolean | undefined {
  const node = unwrap(test);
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
