import { conditionsOn, provenBy } from "../../analysis/syntax/control.ts";
import { namesBoundBy } from "../../analysis/syntax/file-index.ts";
import { accessPath, functionAround, withWrappers, type Node } from "../../analysis/syntax/nodes.ts";
import { placeInPattern } from "../../analysis/syntax/scope.ts";
import { refTo, type Ref } from "../../analysis/values/frame.ts";
import { select, soleExpression } from "../../analysis/values/resolve.ts";

// A helper may hand a failure on as `{ isError: true }` or `{ ok: false }`. Past a test of that flag, it did not fail.

/** A member of a call's result, and whether it is truthy. */
export interface Flag {
  readonly name: string;
  readonly holds: boolean;
}

/** What the tests on the way to `place` have proved about the result of `call`. */
export function flagsKnownAt(call: Node, place: Node): Flag[] {
  const { parent } = withWrappers(call);
  if (parent?.type !== "VariableDeclarator" || parent.parent.kind !== "const") return [];
  const names = namesBoundBy(parent.id);
  return conditionsOn(place, functionAround(place) ?? place)
    .flatMap(({ test, outcome }) => provenBy(test, outcome))
    .flatMap(({ node, holds }) => {
      const [root, ...members] = accessPath(node)?.names ?? [];
      const id = names.find(({ name }) => name === root);
      const [name, ...deeper] = id ? [...placeInPattern(id).path, ...members] : [];
      return name !== undefined && deeper.length === 0 ? { name, holds } : [];
    });
}

/** Whether a `return` gives an object with which one of the flags cannot hold. */
export function isRuledOutBy(flags: readonly Flag[], exit: Ref): boolean {
  const value =
    exit.node.type === "ReturnStatement" && exit.node.argument ? refTo(exit.node.argument, exit) : undefined;
  return flags.some(({ name, holds }) => {
    const [member, ...others] = value ? select(value, [name]) : [];
    const node = member && others.length === 0 ? (soleExpression(member) ?? member).node : undefined;
    if (node?.type === "Literal") return Boolean(node.value) !== holds;
    return node !== undefined && name === "error" && !holds;
  });
}
