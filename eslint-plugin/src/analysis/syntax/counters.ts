import type { SourceFile } from "../source.ts";
import type { Binding } from "./file-index.ts";
import { argumentsOf, calleeName, declaredName, findAll, isCall, isFunction, variablesIn, type Node } from "./nodes.ts";
import { bindingOf, writesTo } from "./scope.ts";

/** Whether a variable is stepped up or down: in place, or as what a function passes when it calls itself. */
export function isCounter(file: SourceFile, binding: Binding): boolean {
  const isStep = (node: Node | undefined): boolean =>
    node?.type === "BinaryExpression" &&
    /^[-+]$/.test(node.operator) &&
    node.right.type === "Literal" &&
    typeof node.right.value === "number" &&
    node.left.type === "Identifier" &&
    node.left.name === binding.id.name;
  const steps = writesTo(file, binding).some(({ target, node, value }) => {
    const isCompound =
      node.type === "AssignmentExpression" && /^[-+]=$/.test(node.operator) && value.type === "Literal";
    return target.length === 0 && (node.type === "UpdateExpression" || isCompound || isStep(value));
  });
  const { declaration: fn } = binding;
  if (steps || !isFunction(fn)) return steps;
  return findAll(fn, isCall).some((call) => calleeName(call) === declaredName(fn) && argumentsOf(call).some(isStep));
}

export const mentionsCounter = (file: SourceFile, node: Node): boolean =>
  variablesIn(node).some((id) => {
    const binding = bindingOf(file, id);
    return binding !== undefined && isCounter(file, binding);
  });
