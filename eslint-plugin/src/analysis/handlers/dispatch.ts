import { resolveInProject } from "../links/linked-callees.ts";
import { functionOf, functionsInSight, isEveryday } from "../operations/callees.ts";
import { catchAround } from "../syntax/control.ts";
import {
  accessPath,
  argumentsOf,
  calleeName,
  calleeOf,
  contains,
  findAll,
  functionAround,
  isCall,
  isFunction,
  isSameAccess,
  receiverOf,
  unwrap,
  variablesIn,
  withWrappers,
} from "../syntax/nodes.ts";
import type { CallNode, FunctionNode, Node } from "../syntax/nodes.ts";
import { bindingOf, declaredValueOf } from "../syntax/scope.ts";
import { enter, refTo, type Ref } from "../values/frame.ts";
import { stopsOn } from "../values/origin.ts";
import { calleesOf } from "../values/resolve.ts";
import { callsIn } from "./callbacks.ts";

// Calls that run one of several handlers: the one with the name that a model or a job gives, or the one being registered.

const MAX_HELPERS = 3;

/** The calls, here or in a helper that is given the name, whose callee is looked up by it. */
export function lookUpsAmong(
  calls: readonly Ref<CallNode>[],
  isName: (value: Ref) => boolean,
  depth = 0,
): Ref<CallNode>[] {
  return calls.flatMap((call) => {
    // What runs in a `catch` is a hook beside the handler.
    if (isEveryday(call.node) || catchAround(call.node, functionAround(call.node) ?? call.frame.file.ast)) return [];
    const stops = (isFixed(call) ? [] : calleesOf(call)).flatMap(({ trail }) => stopsOn(trail).map(({ ref }) => ref));
    if (stops.flatMap(keysAt).some(isName)) return call;
    if (depth >= MAX_HELPERS || !argumentsOf(call.node).some((node) => isName(refTo(node, call)))) return [];
    const helpers = calleesOf(call).some(({ kind }) => kind === "parameter")
      ? resolveInProject(refTo(calleeOf(call.node), call)).origins.flatMap((origin) => functionOf(origin) ?? [])
      : functionsInSight(call);
    return helpers.slice(0, MAX_HELPERS).flatMap((fn) => {
      const frame = enter(fn, call);
      const inner = frame ? callsIn({ node: fn.node, frame }).map((node) => ({ node, frame })) : [];
      return lookUpsAmong(inner, isName, depth + 1);
    });
  });
}

/** A global, an import or what the file declares at its top, or a named member of one. Most callees are. */
function isFixed({ node, frame: { file } }: Ref<CallNode>): boolean {
  const root = accessPath(calleeOf(node))?.root;
  return root?.type === "Identifier" && (bindingOf(file, root)?.scope ?? file.ast) === file.ast;
}

/** The `key` of `table[key]`, `map.get(key)` and `list.find((one) => one.name === key)`. */
function keysAt(ref: Ref): Ref[] {
  const node = unwrap(ref.node);
  if (node.type === "MemberExpression") return node.computed ? [refTo(node.property, ref)] : [];
  const [key] = isCall(node) && /^(get|find)$/.test(calleeName(node) ?? "") ? argumentsOf(node) : [];
  if (!isFunction(key)) return key ? [refTo(key, ref)] : [];
  return findAll(key, (inner) => inner.type === "BinaryExpression").flatMap(({ left, right }) => [
    refTo(left, ref),
    refTo(right, ref),
  ]);
}

/**
 * The calls in a registered function that run what it stands for: `one.perform(input)`, where the name or the
 * description is `one`'s too.
 */
export function delegationsIn(fn: Ref<FunctionNode>, described: readonly Ref[]): Ref<CallNode>[] {
  const holders = new Set(described.flatMap(holdersOf));
  const isOutside = (holder: Holder): boolean => typeof holder === "string" || !contains(fn.node, holder);
  return callsIn(fn)
    .map((node) => refTo(node, fn))
    .filter((call) => !isEveryday(call.node) && !isOptionalHook(call.node))
    .filter((call) => {
      const callee = refTo(targetOf(call.node).callee, call);
      return [callee, ...classBehind(callee)]
        .filter(({ node }) => isMemberOrName(node))
        .flatMap(holdersOf)
        .some((one) => holders.has(one) && isOutside(one));
    });
}

/** The `one.worker` of `new one.worker().perform`, also where the instance is given a name first. */
function classBehind(callee: Ref): Ref[] {
  const method = unwrap(callee.node);
  const made = method.type === "MemberExpression" ? declaredValueOf(callee.frame.file, method.object) : undefined;
  return made?.type === "NewExpression" ? [refTo(made.callee, callee)] : [];
}

/** `one.prepare ? one.prepare(input) : input` only works on the input, for the entries that want it. */
function isOptionalHook(call: CallNode): boolean {
  const { parent } = withWrappers(call);
  return (
    parent?.type === "ConditionalExpression" &&
    isSameAccess(parent.test, calleeOf(call)) &&
    argumentsOf(call).some((input) => isSameAccess(input, parent.alternate))
  );
}

/** What a call runs, and with what. `method.call(self, input)` runs `method` with `input`. */
export function targetOf(call: CallNode): { readonly callee: Node; readonly values: readonly Node[] } {
  const method = calleeName(call) === "call" && argumentsOf(call).length > 1 ? receiverOf(call) : undefined;
  return { callee: method ?? calleeOf(call), values: argumentsOf(call).slice(method ? 1 : 0) };
}

function isMemberOrName(callee: Node): boolean {
  const node = unwrap(callee);
  return accessPath(node.type === "MemberExpression" && node.computed ? node.object : node) !== undefined;
}

/** The object that a value is a member of, as text, or the declaration that gives a variable along with others. */
type Holder = string | Node;

function holdersOf(value: Ref): Holder[] {
  const path = accessPath(value.node);
  if (!path) return variablesIn(value.node).flatMap((id) => holdersOf(refTo(outermostMember(id), value)));
  const binding = path.root.type === "Identifier" ? bindingOf(value.frame.file, path.root) : undefined;
  // What is declared once, at the top, is one tool's own.
  if (path.root.type === "Identifier" && (!binding || binding.scope === value.frame.file.ast)) return [];
  const isSpread = value.node.parent?.type === "SpreadElement";
  if (isSpread || path.names.length > 1) {
    const object = isSpread ? path.names : path.names.slice(0, -1);
    // `one.definition.name` goes with `one.run`.
    return [
      object.join("."),
      ...(object.length === 2 && value.node.parent?.type !== "CallExpression" ? [object[0] ?? ""] : []),
    ];
  }
  return binding ? [binding.declaration] : [];
}

const outermostMember = (node: Node): Node =>
  node.parent?.type === "MemberExpression" && node.parent.object === node && accessPath(node.parent)
    ? outermostMember(node.parent)
    : node;
