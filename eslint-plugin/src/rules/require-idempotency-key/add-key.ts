import { hasChangingBody, mayChangeBody } from "../../analysis/keys/changing-body.ts";
import type { Effect, RepeatableEffect } from "../../analysis/keys/repeatable.ts";
import { keySlotOf, type OperationSlot } from "../../analysis/keys/slots.ts";
import { functionsLinkedTo } from "../../analysis/operations/callees.ts";
import { keysOf } from "../../analysis/operations/parts.ts";
import { operationsAt } from "../../analysis/operations/reach.ts";
import { argumentsOf, callOn, contains, declaredName, isCall, isFunction } from "../../analysis/syntax/nodes.ts";
import type { CallNode, FunctionNode, Node } from "../../analysis/syntax/nodes.ts";
import { bindingOf, lookup, referencesTo } from "../../analysis/syntax/scope.ts";
import { refTo, routeTo, type Ref } from "../../analysis/values/frame.ts";
import { resolve } from "../../analysis/values/resolve.ts";
import { wordsIn } from "../../catalog/conventions.ts";
import { appendParameter, setArgument } from "../../fixes/edit/arguments.ts";
import { need, type Rewrite } from "../../fixes/edit/rewrite.ts";
import { propertyCode } from "../../fixes/edit/style.ts";
import { orInstead, unsafeBecause, type Repair } from "../../fixes/fix.ts";
import { guardEffect, guardOnIds } from "../../fixes/keys/guard-effect.ts";
import { attemptIntent, intentAt, keyCode } from "../../fixes/keys/intent.ts";
import { callForKey, putKey } from "../../fixes/keys/put-key.ts";
import { bodyAround, isCalledOnce } from "../../fixes/keys/turns.ts";
import { refuse } from "../../fixes/refusals.ts";

/** A key in the effect's slot, or where that cannot be had, a guard around it. */
export function addKey(effect: RepeatableEffect): Repair {
  const slot = keySlotOf(effect.operation);
  const byGuard = (): Repair => guardEffect(effect);
  const canKey = slot !== undefined && !hasChangingBody(effect);
  // A guard sees one call, however often the client then sends it.
  if (effect.retry?.isInClient) return canKey ? keyFixes(effect, slot) : refuse("clientRetries");
  if (!canKey) return withGuardOnIds(effect, byGuard());
  const byKey = (): Repair => keyFixes(effect, slot);
  const repair = mayChangeBody(effect) ? orInstead(byGuard(), byKey) : orInstead(byKey(), byGuard);
  return orInstead(withGuardOnIds(effect, repair), () => keyInHelper(effect, slot));
}

const withGuardOnIds = (effect: Effect, repair: Repair): Repair =>
  repair.refused === undefined ? { fixes: [...repair.fixes, ...guardOnIds(effect).fixes] } : repair;

/** Writes the key, and gives the risk that comes with that way of doing it. */
type Placing = (rewrite: Rewrite, key: (place: Ref) => string) => string | undefined;

const inCall =
  ({ operation }: Effect, slot: OperationSlot): Placing =>
  (rewrite, key) => {
    putKey(rewrite, operation, slot, key(callForKey(operation)));
    return undefined;
  };

/** No scope reaches a helper that lies several calls down, so its key rests on what it sends alone. */
function keyInHelper(effect: Effect, slot: OperationSlot): Repair {
  const { operation, entry } = effect;
  const isDeep = operation.call.frame.depth > entry.body.frame.depth + 1;
  // A request function serves other routes too, and a job's runs differ by more than they send.
  if (!isDeep || operation.known.request || entry.handler?.spec.kind !== "tool" || keysOf(operation).length > 0)
    return refuse("deepHelper");
  return isCalledOnce(entry.body, operation) ? placed(effect, inCall(effect, slot)) : refuse("calledOften");
}

function keyFixes(effect: Effect, slot: OperationSlot): Repair {
  const { operation, entry } = effect;
  if (operation.call.frame === entry.body.frame) return placed(effect, inCall(effect, slot));
  return placed(effect, (rewrite, key) =>
    keysOf(operation).length > 0 ? fillParameter(rewrite, effect, key) : addParameter(rewrite, effect, slot, key),
  );
}

function placed(effect: Effect, placing: Placing): Repair {
  return attemptIntent(effect.at.frame, (rewrite, options) => {
    const risks: string[] = [];
    const risk = placing(rewrite, (place) => {
      need(place.frame.file === rewrite.file, "otherFile");
      const intent = intentAt(rewrite, place, effect, options);
      need(intent.ingredients.length > 0 || intent.scope !== undefined, "noIntent");
      risks.push(...intent.risks);
      return keyCode(rewrite, intent, place);
    });
    return { title: "Send a key that is derived from the intent", ...unsafeBecause(...risks, risk) };
  });
}

/** The call of a helper that makes the effect once, and nothing else that would share its key. */
function soleCallAt({ operation }: Effect, depth: number): Ref<CallNode> {
  const route = routeTo(operation.call);
  const site = route[depth];
  need(site && isCall(site.node) && argumentsOf(site.node).every(({ type }) => type !== "SpreadElement"), "spread");
  const call = refTo(site.node, site);
  need(operationsAt(call).filter((other) => other.call.node === operation.call.node).length === 1, "calledOften");
  return call;
}

/** The helper already takes a key, as a parameter or an option, and this caller leaves it out. */
function fillParameter(rewrite: Rewrite, effect: Effect, key: (place: Ref) => string): string {
  const [origin, ...others] = keysOf(effect.operation).flatMap(({ value }) => resolve(value));
  const last = origin?.trail?.ref;
  need(origin && last && others.length === 0, "ownKey");
  if (last.node.type === "ObjectExpression") {
    const [name, ...rest] = origin.path;
    const call = soleCallAt(effect, last.frame.depth - effect.entry.body.frame.depth);
    need(
      typeof name === "string" &&
        rest.length === 0 &&
        call.frame === last.frame &&
        argumentsOf(call.node).includes(last.node),
      "ownKey",
    );
    rewrite.addEntry(last.node, propertyCode(name, key(call), rewrite.style));
    return HELPERS_KEY;
  }
  const { call: entered, file } = last.frame;
  const binding = last.node.type === "Identifier" ? bindingOf(file, last.node) : undefined;
  const index = entered?.fn.params.findIndex((parameter) => parameter === binding?.id) ?? -1;
  need(entered && index >= 0 && origin.path.length === 0, "ownKey");
  const call = soleCallAt(effect, entered.site.frame.depth - effect.entry.body.frame.depth);
  setArgument(rewrite, call.node, index, key(call));
  return HELPERS_KEY;
}

const HELPERS_KEY = "Whatever else the helper does with its key now happens too.";
const SHARED_HELPER = "The helper gains a parameter, so other code must not hand it to `map` or the like as it is.";

/** Passed to `map`, a function would take each index for its key. */
function riskOfParameter({ file, style }: Rewrite, fn: FunctionNode): string | undefined {
  const binding = lookup(file, declaredName(fn) ?? "", fn.parent);
  const isOwnName = binding?.declaration === fn || binding?.declaration === fn.parent;
  const uses = binding && isOwnName ? referencesTo(file, binding) : [];
  const isExport = (use: Node): boolean => use.parent?.type === "ExportSpecifier";
  need(
    uses.every((use) => callOn(use) ?? isExport(use)),
    "handedOn",
  );
  const statement = fn.type === "FunctionDeclaration" ? fn : fn.parent.parent;
  if (isOwnName && !statement?.parent?.type.startsWith("Export") && !uses.some(isExport)) return undefined;
  // In TypeScript such a use elsewhere does not compile.
  need(style.isTypeScript, "handedOn");
  return SHARED_HELPER;
}

/** Only the caller knows the intent and its scope, so the helper gains a parameter for the key. */
function addParameter(
  rewrite: Rewrite,
  effect: Effect,
  slot: OperationSlot,
  key: (place: Ref) => string,
): string | undefined {
  const { call: sending } = effect.operation;
  const entered = sending.frame.call;
  need(entered && keysOf(effect.operation).length === 0 && bodyAround(sending).node === entered.fn, "ownKey");
  const { fn, site } = entered;
  // The call may go through an interface, or to other implementations.
  need(functionsLinkedTo(site).length === 0, "injected");
  // A type or an overload that is written elsewhere would not have the new parameter.
  const isTypedElsewhere =
    fn.parent.type === "Property" || (fn.parent.type === "VariableDeclarator" && !!fn.parent.id.typeAnnotation);
  need(!isTypedElsewhere && argumentsOf(site.node).length <= fn.params.length, "typedElsewhere");
  need(
    site.frame === effect.entry.body.frame &&
      isFunction(effect.entry.body.node) &&
      contains(effect.entry.body.node, site.node),
    "deepHelper",
  );
  const call = soleCallAt(effect, 0);

  const isTaken = lookup(rewrite.file, "idempotencyKey", sending.node) !== undefined;
  const ownName = [...wordsIn(effect.operation.label), "key"]
    .join(" ")
    .replace(/ (.)/g, (_, first: string) => first.toUpperCase());
  const name = rewrite.freshName(isTaken ? ownName : "idempotencyKey", sending.node);
  const parameter = rewrite.style.isTypeScript ? `${name}?: string` : name;
  need(sending.frame.file === rewrite.file, "otherFile");
  appendParameter(rewrite, fn, parameter);
  putKey(rewrite, effect.operation, slot, name, true);
  setArgument(rewrite, call.node, fn.params.length, key(call));
  return riskOfParameter(rewrite, fn);
}
