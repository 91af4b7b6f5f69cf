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
import type { Ref } from "../../analysis/values/frame.ts";
import { callsIn, namesIn } from "../../analysis/values/origin.ts";
import { resolve, soleExpression } from "../../analysis/values/resolve.ts";
import { accessesIn } from "../edit/callback.ts";
import type { Rewrite } from "../edit/rewrite.ts";
import { isIdentifierName } from "../edit/style.ts";
import { isDeclaredAt, rootBinding, safePartAt } from "../edit/visible.ts";

/** Code that gives the value again at `place`, without running anything. */
export function codeAt(rewrite: Rewrite, value: Ref, fn: Ref, place: Node): string | undefined {
  const literal = soleExpression(value)?.node;
  if (literal?.type === "Literal" && !("regex" in literal && literal.regex))
    return typeof literal.value === "string" ? rewrite.string(literal.value) : literal.raw;

  const isInside = (ref: Ref): boolean => isPartOf(fn, ref);
  const until = (ref: Ref): boolean => isInside(ref) && unwrap(ref.node).type !== "ObjectExpression";
  const [origin, ...others] = resolve(value, [], { until });
  if (origin?.kind !== "expression" || others.length > 0 || !isInside(origin.ref) || callsIn(origin.path).length > 0)
    return undefined;
  const { node } = origin.ref;
  const members = namesIn(origin.path);
  const isRepeatable = accessPath(node) ? members.every(isIdentifierName) : members.length === 0 && isPure(node);
  if (
    !isRepeatable ||
    isWholeResponse(origin.ref, members) ||
    !accessesIn(node).every((access) => holdsSameAt(rewrite, access, fn, place))
  )
    return undefined;
  return [rewrite.source(node), ...members].join(".");
}

const PURE_CALL = /^(trim|to(Lower|Upper)Case|toFixed|round|floor|ceil|abs|min|max|Number|String|Boolean)$/;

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
    PURE_CALL.test(calleeName(node) ?? "") &&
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

function isWholeResponse(ref: Ref, members: readonly string[]): boolean {
  return (
    members.length === 0 &&
    resolve(ref).some(
      ({ kind, path }) =>
        kind !== "expression" && path.at(-1) === callsIn(path).at(-1) && namesIn(path).at(-1) === "json",
    )
  );
}
