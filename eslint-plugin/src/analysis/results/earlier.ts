import { canReach, leaves } from "../syntax/control.ts";
import { ancestorsOf, endOf, functionAround, type Node } from "../syntax/nodes.ts";

/** The nearest `case` or side of an `if` around `node` that always leaves `fn`. */
export function finalBranchAround(node: Node, fn: Node): Node | undefined {
  for (const outer of ancestorsOf(node, fn)) {
    const isBranch =
      outer.type === "SwitchCase" || (outer.parent?.type === "IfStatement" && outer !== outer.parent.test);
    if (isBranch && functionAround(outer) === fn && leaves(outer)) return outer;
  }
  return undefined;
}

/**
 * Gives, for a place in `fn`, the items that a run can pass on its way there. What lies in a branch that returns can
 * precede only that branch's own code, so a handler of a thousand cases does not compare each with all the others.
 */
export function earlierThan<T>(items: readonly T[], nodeOf: (item: T) => Node, fn: Node): (place: Node) => T[] {
  const byBranch = new Map<Node, T[]>();
  for (const item of items) {
    const branch = finalBranchAround(nodeOf(item), fn) ?? fn;
    const others = byBranch.get(branch);
    if (others) others.push(item);
    else byBranch.set(branch, [item]);
  }
  return (place) =>
    [place, ...ancestorsOf(place)]
      .flatMap((outer) => byBranch.get(outer) ?? [])
      .filter((item) => canReach(nodeOf(item), place))
      .sort((a, b) => endOf(nodeOf(a)) - endOf(nodeOf(b)));
}
