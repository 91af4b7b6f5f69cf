import type { SourceFile } from "../../analysis/source.ts";
import { conditionsOn, provenBy, type Condition } from "../../analysis/syntax/control.ts";
import type { Binding } from "../../analysis/syntax/file-index.ts";
import { accessPath, contains, endOf, functionAround, startOf, type Node } from "../../analysis/syntax/nodes.ts";
import { bindingOf, lookup } from "../../analysis/syntax/scope.ts";
import { accessesIn } from "./callback.ts";

/** Whether a variable is in scope at `place`, and has been given its value by then. */
export function isDeclaredAt(file: SourceFile, binding: Binding, place: Node): boolean {
  if (lookup(file, binding.id.name, place) !== binding) return false;
  const declaration = binding.kind === "parameter" ? binding.id : binding.declaration;
  return endOf(declaration) <= startOf(place) || !contains(functionAround(place) ?? file.ast, declaration);
}

export function rootBinding(file: SourceFile, access: Node): Binding | undefined {
  const root = accessPath(access)?.root;
  return root?.type === "Identifier" ? bindingOf(file, root) : undefined;
}

/**
 * The longest start of `access` that can be evaluated at `place` as safely as where it stands. A test that guards only
 * the original, such as `if (order.customer)`, cuts `order.customer.id` down to `order.customer`.
 */
export function safePartAt(file: SourceFile, access: Node, place: Node): Node {
  const limit = functionAround(place) ?? file.ast;
  const atPlace = conditionsOn(place, limit);
  const proven = atPlace.flatMap(({ test, outcome }) => provenBy(test, outcome));
  const holdsAtPlace = ({ test, outcome }: Condition): boolean => {
    const parts = provenBy(test, outcome);
    const isProven =
      parts.length > 0 &&
      parts.every(({ node, holds }) => proven.some((other) => other.node === node && other.holds === holds));
    return isProven || atPlace.some((other) => other.test === test && other.outcome === outcome);
  };
  const guards = conditionsOn(access, limit).filter((guard) => !holdsAtPlace(guard) && !contains(guard.test, access));
  const names = accessPath(access)?.names ?? [];
  let length = names.length;
  for (const tested of guards.flatMap(({ test }) => accessesIn(test))) {
    const other = accessPath(tested)?.names ?? [];
    const differsAt = names.findIndex((name, at) => name !== other[at]);
    const isKindTest = /^(type|kind|mode|method|action)$/.test(other.at(-1) ?? "");
    if (differsAt > 0 && (differsAt === other.length || differsAt > 1 || isKindTest))
      length = Math.min(length, differsAt);
  }
  let part = access;
  while ((accessPath(part)?.names.length ?? 0) > length) {
    part = part.type === "MemberExpression" ? part.object : (part as Node & { expression: Node }).expression;
  }
  return part;
}
