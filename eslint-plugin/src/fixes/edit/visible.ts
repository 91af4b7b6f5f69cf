import type { SourceFile } from "../../analysis/source.ts";
import { conditionsOn, provenBy, type Condition } from "../../analysis/syntax/control.ts";
import type { Binding } from "../../analysis/syntax/file-index.ts";
import {
  accessPath,
  ancestorsOf,
  callTaking,
  contains,
  endOf,
  functionAround,
  isFunction,
  isLoop,
  offsetsOf,
  startOf,
  withWrappers,
  type Identifier,
  type Node,
} from "../../analysis/syntax/nodes.ts";
import { bindingOf, lookup, referencesTo, variableHolding } from "../../analysis/syntax/scope.ts";
import { sourceOf, type Ref } from "../../analysis/values/frame.ts";
import { annotationOf } from "../../analysis/values/variables.ts";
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
export function safePartAt(file: SourceFile, access: Node, place: Node, hasRun = !mayBeSkipped(access, place)): Node {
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
  // Nothing shows that the rest is there, as in a callback that may never run.
  if (!hasRun) length = Math.min(length, provenLength(file, access, place));
  let part = access;
  while ((accessPath(part)?.names.length ?? 0) > length) {
    part = part.type === "MemberExpression" ? part.object : (part as Node & { expression: Node }).expression;
  }
  return part;
}

/** Whether a run that comes to `place` may pass `access` by, or survive its throw, for a reason that no test shows. */
function mayBeSkipped(access: Node, place: Node): boolean {
  const around = ancestorsOf(access).filter((outer) => !contains(outer, place));
  return around.some(
    (outer) =>
      isFunction(outer) ||
      isLoop(outer) ||
      (/^(TryStatement|SwitchStatement|IfStatement|ConditionalExpression|LogicalExpression|ChainExpression|AssignmentPattern)$/.test(
        outer.type,
      ) &&
        !isFirstPart(outer, access)),
  );
}

function isFirstPart(outer: Node, access: Node): boolean {
  if (outer.type === "IfStatement" || outer.type === "ConditionalExpression") return contains(outer.test, access);
  if (outer.type === "LogicalExpression") return contains(outer.left, access);
  if (outer.type === "SwitchStatement") return contains(outer.discriminant, access);
  return outer.type === "ChainExpression" && startOf(outer) === startOf(access);
}

/** How many names of `access` cannot throw at `place`: the variable, and one member of each object that is read in any case. */
function provenLength(file: SourceFile, access: Node, place: Node): number {
  const names = accessPath(access)?.names ?? [];
  const binding = rootBinding(file, access);
  const limit = functionAround(place) ?? file.ast;
  const exitsBefore = conditionsOn(place, limit).length;
  const certain = accessesIn(limit).filter(
    (other) =>
      rootBinding(file, other) === binding &&
      !file.text.slice(...offsetsOf(other)).includes("?.") &&
      !mayBeSkipped(other, place) &&
      conditionsOn(other, limit).length <= exitsBefore,
  );
  const shared = certain.map((other) => {
    const objects = accessPath(other)?.names.slice(0, -1) ?? [];
    const differsAt = objects.findIndex((name, at) => name !== names[at]);
    return (differsAt < 0 ? objects.length : differsAt) + 1;
  });
  return Math.max(1, ...shared);
}

/** Whether an access means the same at `place`. A global always does. */
export function isInReach(file: SourceFile, access: Node, place: Node): boolean {
  const binding = rootBinding(file, access);
  return !binding || isDeclaredAt(file, binding, place);
}

/** The type that is written on the variable which `ref` names, as code. */
export function writtenTypeOf({ node, frame }: Ref): string | undefined {
  const type = node.type === "Identifier" ? annotationOf(bindingOf(frame.file, node)?.id ?? node) : undefined;
  return type && sourceOf({ node: type, frame });
}

/** The mentions of the variable that `node` names or declares, in its own file. */
export function mentionsOfVariable(file: SourceFile, node: Node): Identifier[] {
  const binding = node.type === "Identifier" ? bindingOf(file, node) : undefined;
  return binding ? referencesTo(file, binding) : [];
}

/** Where a call's result is used: the mentions of its variable, or else the call itself. */
export function usesOfResult(file: SourceFile, call: Node): Node[] {
  const binding = variableHolding(file, call);
  return binding ? referencesTo(file, binding) : [call];
}

/** Only a function that is written in place gets its types from the SDK, and has no other caller. */
export const isWrittenInPlace = (fn: Node): boolean =>
  callTaking(fn) !== undefined || withWrappers(fn).parent?.type === "Property";
