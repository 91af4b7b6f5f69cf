import { LOGGER } from "../heuristics/failures.ts";
import { accessPath, calleeOf, isCall, unwrap, type Node } from "../syntax/nodes.ts";

export const isLogger = (node: Node): boolean => LOGGER.test(accessPath(node)?.names.join(".") ?? "");

/** Whether a block or a callback does nothing but log. */
export function onlyLogs(node: Node): boolean {
  switch (node.type) {
    case "BlockStatement":
      return node.body.every(onlyLogs);
    case "ExpressionStatement":
      return onlyLogs(node.expression);
    case "ArrowFunctionExpression":
    case "FunctionExpression":
      return onlyLogs(node.body);
    case "VariableDeclaration":
      return node.declarations.every(({ init }) => init?.type !== "AwaitExpression");
    case "Literal":
      return node.value === null;
    default: {
      const inner = unwrap(node);
      return isCall(inner) ? isLogger(calleeOf(inner)) : isLogger(inner) || accessPath(inner)?.names[0] === "undefined";
    }
  }
}
