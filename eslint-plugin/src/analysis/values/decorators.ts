import type { TSESTree } from "@typescript-eslint/utils";
import { isClass } from "../syntax/nodes.ts";
import { ELEMENT } from "../syntax/scope.ts";
import { refTo, type Ref } from "./frame.ts";
import { INSTANCE, type Origin, type Path, type Search, type Trail } from "./origin.ts";

/**
 * What the language passes to a decorator: a class, or for a member `(prototype, name, descriptor)` in TypeScript's
 * older form and `(method, context)` in the standard one. The use of the parameter shows which form is meant.
 */
export function followDecorated(
  search: Search,
  at: Ref<TSESTree.Decorator>,
  index: number,
  path: Path,
  trail: Trail,
): Origin[] {
  const { parent } = at.node;
  const next = (node: TSESTree.Node, steps: Path): Origin[] => search.follow(refTo(node, at), steps, trail);
  if (isClass(parent)) return index === 0 ? next(parent, path) : [];
  if (parent.type !== "MethodDefinition" && parent.type !== "PropertyDefinition") return [];
  const { key, value } = parent;
  const [step, ...rest] = path;
  if (index === 1)
    return step === undefined || (step === "name" && rest.length === 0)
      ? [{ kind: "expression", ref: refTo(key, at), path: [], trail }]
      : [];
  if (!value) return [];
  if (index === 2) return step === "value" ? next(value, rest) : [];
  if (typeof step !== "string") return next(value, path);
  return step === ELEMENT ? next(value, rest) : next(parent.parent.parent, parent.static ? path : [INSTANCE, ...path]);
}

/** The methods that a computed member can be, where its name is one that a decorator was given. */
export const decoratedMethodsNamedBy = (names: readonly Origin[]): Ref[] =>
  names.flatMap((name) => {
    const member = name.kind === "expression" ? name.ref.node.parent : undefined;
    const isMember = member?.type === "MethodDefinition" || member?.type === "PropertyDefinition";
    return name.kind === "expression" && isMember && member.key === name.ref.node && member.value
      ? refTo(member.value, name.ref)
      : [];
  });
