import type { TSESTree } from "@typescript-eslint/utils";
import { isSum } from "../operations/written.ts";
import { isAwaited } from "../syntax/control.ts";
import { indexOf } from "../syntax/file-index.ts";
import {
  accessPath,
  argumentsOf,
  calleeName,
  contains,
  findAll,
  functionAround,
  isCall,
  isSameAccess,
  memberName,
  namesVariable,
  receiverOf,
  type CallNode,
  type Node,
} from "../syntax/nodes.ts";
import { bindingOf } from "../syntax/scope.ts";
import { perFile } from "../values/frame.ts";

/** A change to a variable, a field or a collection that outlives the function which makes it. */
export interface KeptChange {
  readonly node: Node;
  /** The `busy` of `busy = true`, and the `this.seen` of `this.seen.add(id)`. */
  readonly state: Node;
  /** It changes one entry of a collection. */
  readonly isKeyed: boolean;
  readonly value: Node | undefined;
  readonly does: "counts" | "sets" | "clears";
}

export const keptChangesIn = perFile(({ file }): KeptChange[] => {
  const { assignments, updates, calls } = indexOf(file);
  return [...assignments, ...updates, ...calls].flatMap((node) => {
    const change = changeBy(node);
    const [fn, path] = change ? [functionAround(node), accessPath(change.state)] : [];
    if (!change || !fn || !path) return [];
    const binding = path.root.type === "Identifier" ? bindingOf(file, path.root) : undefined;
    return binding && contains(fn, binding.id) && path.names.length === 1 ? [] : change;
  });
});

function changeBy(
  node: TSESTree.AssignmentExpression | TSESTree.UnaryExpression | TSESTree.UpdateExpression | CallNode,
): KeptChange | undefined {
  const doing = (value: Node | undefined): KeptChange["does"] =>
    value && isSum(value) ? "counts" : value && isNothing(value) ? "clears" : "sets";
  if (isCall(node)) {
    const [name = "", state, value] = [calleeName(node), receiverOf(node), argumentsOf(node)[1]];
    if (!state || !/^(add|set|delete)$/.test(name) || isAwaited(node)) return undefined;
    return { node, state, isKeyed: true, value, does: name === "delete" ? "clears" : doing(value) };
  }
  const [target, value] = node.type === "AssignmentExpression" ? [node.left, node.right] : [node.argument];
  const isKeyed = target.type === "MemberExpression" && memberName(target) === undefined;
  const does = /^[-+]/.test(node.operator) ? "counts" : node.operator === "delete" ? "clears" : doing(value);
  return { node, state: isKeyed ? target.object : target, isKeyed, value, does };
}

const isNothing = (value: Node): boolean =>
  value.type === "Literal" ? !value.value : value.type === "Identifier" && value.name === "undefined";

export const mentionsOf = (state: Node, code: Node): Node[] =>
  findAll(
    code,
    (node): node is Node => (node.type !== "Identifier" || namesVariable(node)) && isSameAccess(node, state),
  );
