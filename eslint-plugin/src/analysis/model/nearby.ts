import { callsIn } from "../handlers/callbacks.ts";
import { sitesIn, type Site } from "../operations/reach.ts";
import { leaves } from "../syntax/control.ts";
import { endOf, type Body, type CallNode, type Node } from "../syntax/nodes.ts";
import { remembered, type Ref } from "../values/frame.ts";

// One handler may serve a thousand tools, each in a branch of its own. What lies in one branch is never on a path
// with what lies in another, so each question about an act looks only at its branch and at the code that all share.

const MIN_BRANCHES = 8;

/** The branches around a node that exclude their siblings, each with the statement or block that chooses among them. */
function branchesAround(node: Node, limit: Node): [branch: Node, chooser: Node][] {
  const found: [Node, Node][] = [];
  for (let child = node; child.parent && child !== limit; child = child.parent) {
    const { parent } = child;
    if (child.type === "SwitchCase" && leaves(child.consequent.at(-1), true)) found.push([child, parent]);
    if (parent.type !== "IfStatement" || parent.consequent !== child) continue;
    let first: Node = parent;
    while (first.parent?.type === "IfStatement" && first.parent.alternate === first) first = first.parent;
    found.push([child, leaves(child) ? (first.parent ?? first) : first]);
    child = first;
  }
  return found;
}

/** The branches of the function's widest choice. */
const widestChoiceIn = remembered((body: Ref<Body>): Set<Node> => {
  const byChooser = new Map<Node, Set<Node>>();
  for (const { call } of sitesIn(body).length < MIN_BRANCHES ? [] : sitesIn(body)) {
    for (const [branch, chooser] of branchesAround(call.node, body.node))
      byChooser.set(chooser, (byChooser.get(chooser) ?? new Set<Node>()).add(branch));
  }
  const [widest] = [...byChooser.values()].sort((a, b) => b.size - a.size);
  return widest && widest.size >= MIN_BRANCHES ? widest : new Set();
});

function branchOf(body: Ref<Body>, node: Node): Node | undefined {
  const branches = widestChoiceIn(body);
  let at: Node | undefined = branches.size > 0 ? node : undefined;
  while (at && !branches.has(at)) at = at === body.node ? undefined : at.parent;
  return at;
}

/** Turns a function's list into one that holds only what can be on a path with a given node, in the same order. */
export function nearby<T>(
  listIn: (body: Ref<Body>) => readonly T[],
  nodeOf: (item: T) => Node,
): (body: Ref<Body>, node: Node) => readonly T[] {
  const grouped = remembered((body: Ref<Body>) => {
    const [all, groups] = [listIn(body), new Map<Node | undefined, T[]>()];
    for (const item of all) {
      const branch = branchOf(body, nodeOf(item));
      const group = groups.get(branch);
      if (group) group.push(item);
      else groups.set(branch, [item]);
    }
    return { all, groups };
  });
  return (body, node) => {
    const [{ all, groups }, branch] = [grouped(body), branchOf(body, node)];
    if (!branch) return all;
    const items = [...(groups.get(undefined) ?? []), ...(groups.get(branch) ?? [])];
    return items.sort((a, b) => endOf(nodeOf(a)) - endOf(nodeOf(b)));
  };
}

export const callOfSite = ({ site }: { readonly site: Site }): Node => site.call.node;

export const sitesNear = nearby(sitesIn, ({ call }) => call.node);
export const callsNear = nearby(callsIn, (call: CallNode) => call);
