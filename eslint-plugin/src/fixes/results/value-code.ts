import { CONVERTS } from "../../analysis/heuristics/pure-calls.ts";
import {
  accessPath,
  calleeName,
  contains,
  receiverOf,
  startOf,
  unwrap,
  withoutCasts,
} from "../../analysis/syntax/nodes.ts";
import type { Node } from "../../analysis/syntax/nodes.ts";
import { writesTo } from "../../analysis/syntax/scope.ts";
import { isPartOf } from "../../analysis/values/flow.ts";
import { refTo, type Ref } from "../../analysis/values/frame.ts";
import { callsIn, namesIn } from "../../analysis/values/origin.ts";
import { resolve } from "../../analysis/values/resolve.ts";
import { accessesIn } from "../edit/callback.ts";
import type { Rewrite } from "../edit/rewrite.ts";
import { isIdentifierName } from "../edit/style.ts";
import { isDeclaredAt, rootBinding, safePartAt } from "../edit/visible.ts";

/** A value that can be written again. */
interface ValueCode {
  readonly code: string;
  /** What it is made from: variables, each with the members that are then taken of it. */
  readonly parts: readonly { readonly access: Ref; readonly members: readonly string[] }[];
}

/** Code that gives the value again at `place`, without running anything. */
export function codeAt(rewrite: Rewrite, value: Ref, fn: Ref, place: Node): ValueCode | undefined {
  const isInside = (ref: Ref): boolean => isPartOf(fn, ref);
  const until = (ref: Ref): boolean => isInside(ref) && unwrap(ref.node).type !== "ObjectExpression";
  const [origin, ...others] = resolve(value, [], { until });
  if (origin?.kind !== "expression" || others.length > 0 || !isInside(origin.ref) || callsIn(origin.path).length > 0)
    return undefined;
  const { node } = origin.ref;
  const members = namesIn(origin.path);
  const isRepeatable = accessPath(node) ? members.every(isIdentifierName) : members.length === 0 && isPure(node);
  if (!isRepeatable || !accessesIn(node).every((access) => holdsSameAt(rewrite, access, fn, place))) return undefined;
  const parts = accessesIn(node)
    .filter((access) => rootBinding(rewrite.file, access))
    .map((access) => ({ access: refTo(access, origin.ref), members }));
  return { code: [rewrite.source(node), ...members].join("."), parts };
}

/** Arithmetic, templates and the like, which give the same result each time. */
function isPure(expression: Node): boolean {
  const node = withoutCasts(expression);
  if (node.type === "Literal" || accessPath(node)) return true;
  if (node.type === "BinaryExpression" || node.type === "LogicalExpression")
    return isPure(node.left) && isPure(node.right);
  if (node.type === "UnaryExpression") return /^[-+!]$/.test(node.operator) && isPure(node.argument);
  if (node.type === "TemplateLiteral") return node.expressions.every(isPure);
  return (
    node.type === "CallExpression" &&
    CONVERTS.test(calleeName(node) ?? "") &&
    [receiverOf(node) ?? [], node.arguments].flat().every(isPure)
  );
}

function holdsSameAt({ file }: Rewrite, access: Node, fn: Ref, place: Node): boolean {
  const binding = rootBinding(file, access);
  if (!binding) return access.type === "Identifier" && /^(Math|Number|String|Boolean)$/.test(access.name);
  const isChangedLater = writesTo(file, binding).some(
    ({ node }) => startOf(node) > startOf(access) && startOf(node) < startOf(place),
  );
  return (
    contains(fn.node, binding.id) &&
    isDeclaredAt(file, binding, place) &&
    !isChangedLater &&
    safePartAt(file, access, place) === access
  );
}
