import { callsIn } from "../handlers/callbacks.ts";
import type { Entry } from "../handlers/find.ts";
import { repeaterKind, repeatersAround } from "../handlers/retries.ts";
import { KEEPS_VALUE } from "../heuristics/keys.ts";
import { operationOf, type KnownOperation } from "../operations/operation.ts";
import { keysOf } from "../operations/parts.ts";
import {
  accessPath,
  ancestorsOf,
  argumentsOf,
  calleeName,
  calleeOf,
  closest,
  contains,
  declaredName,
  functionAround,
  isCall,
  spells,
  stringOf,
  unwrap,
} from "../syntax/nodes.ts";
import type { CallNode, Node } from "../syntax/nodes.ts";
import { bindingOf, referencesTo } from "../syntax/scope.ts";
import { refTo, routeTo, type Ref } from "../values/frame.ts";
import { isFallback, type Unstable } from "./instability.ts";

/** One way by which an unstable value arrives in a key slot. */
export interface KeyUse extends Unstable {
  readonly entry: Entry;
  /** What is written in the slot. */
  readonly slot: Ref;
  /** Undefined for a header whose request is not in sight. */
  readonly operation: KnownOperation | undefined;
  /** Where the value is made, or the call of the helper that makes it, as seen from the slot and its callers. */
  readonly site: Ref;
}

/** Random is not always wrong: it depends on where the value is made, relative to what runs again. */
export function differsOnRetry(use: KeyUse, needsRepeat: boolean): boolean {
  const { entry, source, operation, slot } = use;
  const route = routeTo(source).slice(entry.body.frame.depth);
  const [outermost] = route;
  // Made at the top of a file, in a constructor or in an enclosing function, it is made once.
  if (entry.body.node.type === "Program" && !functionAround(source.node)) return false;
  if (outermost?.frame !== entry.body.frame || !contains(entry.body.node, outermost.node)) return false;

  const aroundSource = route.flatMap((stop) => repeatersAround(stop).map((node) => refTo(node, stop)));
  const aroundEffect = (operation ? routeTo(operation.call) : [slot, ...laterUsesOf(slot)]).flatMap(repeatersAround);
  if (aroundSource.some((outer) => repeaterKind(outer) === "step" && !aroundEffect.includes(outer.node))) return false;

  const isRepeated = (entry.handler !== undefined && entry.handler.spec.kind !== "route") || aroundSource.length > 0;
  // In a component, each click is an intent of its own.
  if (!isRepeated && /\.[jt]sx$/.test(entry.body.frame.file.path) && entry.body.frame.file.ast.body.some(isForBrowser))
    return false;
  const key = operation?.known.spec.key;
  const isQueued = key?.namesWork === true || (key?.wanted === "strict" && operation?.does === "send");
  // A helper that gives each piece of work a name of its own does no worse than one that gives none.
  const distance = slot.frame.depth - entry.body.frame.depth;
  if (isQueued && (distance > 1 || (distance === 1 && route.length > 1 && aroundSource.length === 0))) return false;
  // In a queue's key, a time is how people ask for a run of its own.
  // What a plain function hands to such a helper is the id of the new thing that the work is for.
  if (!isRepeated && isQueued && (use.is === "clock" || distance > 0)) return false;
  if (use.is !== "callId" && isStored(use) && (!isRepeated || isFallback(use))) return false;
  return isRepeated || (!needsRepeat && aroundEffect.length === 0 && !isReusedInLoop(use) && !retriesByRecursion(use));
}

const isForBrowser = (node: Node): boolean =>
  node.type === "ImportDeclaration"
    ? node.source.value === "react"
    : node.type === "ExpressionStatement" && stringOf(node.expression) === "use client";

/** Made before a loop that sends until it is done, the key is the same on each turn. */
function isReusedInLoop({ operation, source }: KeyUse): boolean {
  const isOpenEnded = ({ type }: Node): boolean => type === "WhileStatement" || type === "DoWhileStatement";
  const making = routeTo(source).map(({ node }) => node);
  return (operation ? routeTo(operation.call) : []).some(({ node }) => {
    const loop = closest(node, isOpenEnded, functionAround(node));
    return loop !== undefined && !making.some((one) => ancestorsOf(one).includes(loop));
  });
}

/** Where the request is not in sight, it is sent from one of the places that use the options which hold the key. */
function laterUsesOf(slot: Ref): Ref[] {
  const holder = closest(slot.node, ({ type }) => type === "VariableDeclarator", functionAround(slot.node));
  return holder?.type === "VariableDeclarator" ? mentionsOf(refTo(holder.id, slot)) : [];
}

/** Whether the key is kept somewhere, so that a later attempt can use it again. */
function isStored({ stops, slot, operation }: KeyUse): boolean {
  const sending = routeTo(operation?.call ?? slot).map(({ node }) => node);
  const isKept = ({ node, frame }: Ref): boolean =>
    ancestorsOf(node, functionAround(node)).some((outer) => {
      if (contains(outer, slot.node) || sending.some((call) => contains(outer, call))) return false;
      // A function such as `createKey` keeps nothing by being called.
      if (isCall(outer) && contains(calleeOf(outer), node)) return false;
      // What is kept under the key itself cannot be found again without it.
      const [address, value] = isCall(outer) && calleeName(outer) === "set" ? argumentsOf(outer) : [];
      if (isCall(outer))
        return !(value && address && contains(address, node)) && storesArguments({ node: outer, frame });
      if (outer.type !== "AssignmentExpression" || !contains(outer.right, node)) return false;
      const root = accessPath(outer.left)?.root;
      const binding = root?.type === "Identifier" ? bindingOf(frame.file, root) : undefined;
      const isLocal = binding !== undefined && functionAround(binding.id) === functionAround(node);
      return !isLocal || (binding.kind === "parameter" && outer.left.type !== "Identifier");
    });
  return stops.some(({ ref }) => isKept(ref) || mentionsOf(ref).some(isKept));
}

function storesArguments(call: Ref<CallNode>): boolean {
  const operation = operationOf(call);
  const isKeyedRequest = operation !== undefined && keysOf(operation).length > 0;
  return KEEPS_VALUE.test(calleeName(call.node) ?? "") && !isKeyedRequest && !spells(call.node, /^create(Hash|Hmac)$/);
}

/** The other places that use the variable which `ref` names. */
function mentionsOf(ref: Ref): Ref[] {
  const node = unwrap(ref.node);
  const binding = node.type === "Identifier" ? bindingOf(ref.frame.file, node) : undefined;
  const isLocal = binding !== undefined && binding.scope !== ref.frame.file.ast;
  return (isLocal ? referencesTo(ref.frame.file, binding) : []).flatMap((other) =>
    other === node ? [] : refTo(other, ref),
  );
}

/** `function send(body, key = uuid()) { … return send(body, key); }` keeps its key when it tries again. */
function retriesByRecursion({ entry, stops }: KeyUse): boolean {
  const name = declaredName(entry.body.node);
  const selfCalls = callsIn(entry.body).filter((call) => name !== undefined && calleeName(call) === name);
  return stops.some(({ ref }) =>
    mentionsOf(ref).some(({ node }) => closest(node, (outer) => selfCalls.some((call) => call === outer))),
  );
}
