import { inputPathOf } from "../../analysis/handlers/handler.ts";
import { runsPerItem } from "../../analysis/handlers/retries.ts";
import {
  AMOUNT,
  GROUP_ID,
  MAKES_OWNER,
  OCCURRENCE_ID,
  OWNER_ID,
  PARTS_OF,
  PERSON_ID,
  SETTING_ID,
} from "../../analysis/heuristics/ids.ts";
import { GIVES_BACK, MERGES_ON_PURPOSE } from "../../analysis/heuristics/keys.ts";
import { isHarmfulTwice } from "../../analysis/keys/effects.ts";
import { changesOnRetry } from "../../analysis/keys/instability.ts";
import { membersOf, partsOf, type Part } from "../../analysis/keys/key-parts.ts";
import { keyedEffectsIn, placeOfValue } from "../../analysis/keys/keyed-effects.ts";
import type { Effect } from "../../analysis/keys/repeatable.ts";
import { mayPass, optionOf, scopeOf, soleGuardOf } from "../../analysis/keys/runtime-calls.ts";
import { isFilled, keySlotOf, sentKeysOf } from "../../analysis/keys/slots.ts";
import { courseAfter } from "../../analysis/model/course.ts";
import { isWrite, type KnownOperation } from "../../analysis/operations/operation.ts";
import { addressOf, payloadOf } from "../../analysis/operations/parts.ts";
import { operationsIn } from "../../analysis/operations/reach.ts";
import { oncePerPlace, ownedBy } from "../../analysis/ownership.ts";
import { alwaysPrecedes, catchAround } from "../../analysis/syntax/control.ts";
import {
  ancestorsOf,
  argumentsOf,
  callTaking,
  closest,
  contains,
  isFunction,
  isLoop,
  spells,
} from "../../analysis/syntax/nodes.ts";
import type { CallNode } from "../../analysis/syntax/nodes.ts";
import { bindingOf } from "../../analysis/syntax/scope.ts";
import { derivesFrom, trace } from "../../analysis/values/flow.ts";
import { perFile, refTo, routeTo, type Frame, type Ref } from "../../analysis/values/frame.ts";
import { constantString } from "../../analysis/values/resolve.ts";
import { identityOf } from "../../analysis/values/text.ts";
import { invalidKeysIn } from "../valid-idempotency-key/invalid-keys.ts";

/** A key that two different actions share. */
export interface IncompleteKey extends Effect {
  /** Or the `params` of `guard`. */
  readonly key: Ref;
  readonly guard: Ref<CallNode> | undefined;
  /** What the key is made of. Empty for a constant. */
  readonly parts: readonly Part[];
  /** What is sent, tells the actions apart, and is not in the key. */
  readonly missing: readonly Ref[];
  /** For each of those that is sent whole, the member that matters. */
  readonly missingMembers: readonly (string | undefined)[];
  /** Or: an earlier call that sends the same key. */
  readonly sharedWith: KnownOperation | undefined;
}

type Missing = Pick<Part, "mention" | "member">;

export function incompleteKeysIn(frame: Frame): IncompleteKey[] {
  const invalid = new Set(
    invalidKeysIn(frame).flatMap(({ key, flaw }) => (flaw.is === "changingBody" ? [] : key.node)),
  );
  return oncePerPlace(ownedBy(frame, coarseIn)).filter(({ key }) => !invalid.has(key.node));
}

const coarseIn = perFile((frame): IncompleteKey[] =>
  keyedEffectsIn(frame).flatMap((effect) => {
    const { operation, entry } = effect;
    if (!isHarmfulTwice(operation)) return [];
    const guard = soleGuardOf(operation);
    const [key, ...others] = guard ? [optionOf(guard, "params")] : sentKeysOf(operation);

    if (
      !key ||
      others.length > 0 ||
      mergesWork(operation, key) ||
      (key.node.type === "Literal" && key.node.value === true) ||
      constantString(key) === ""
    )
      return [];
    const covered = guard ? coveredBy(guard, key, effect) : [key];
    const parts = covered && partsOf(covered, effect, true);
    if (!parts || (parts.length > 0 && changesOnRetry(key, entry.handler))) return [];
    const values = [...payloadOf(operation), ...addressOf(operation)];
    const sent = (partsOf(values, effect, false) ?? []).flatMap((part) => [part, ...membersOf(part, effect)]);
    const isQueued = keySlotOf(operation)?.namesWork === true;
    // Work that names a message or an order is not done by the job for another.
    const left = missingFrom(parts, sent, effect).filter(
      ({ words }) => !isQueued || (parts.length > 0 && OCCURRENCE_ID.test(words)),
    );
    const missing: Missing[] =
      left.length > 0
        ? left
        : turnsMissingFrom(
            guard ? refTo(argumentsOf(guard.node)[0] ?? key.node, guard) : key,
            values,
            operation.call,
          ).map((mention) => ({ mention }));
    const sharedWith = missing.length === 0 && !guard ? earlierUseOf(key, effect) : undefined;
    return missing.length > 0 || sharedWith
      ? {
          ...effect,
          at: placeOfValue(key, effect),
          key,
          guard,
          parts,
          missing: missing.map(({ mention }) => mention),
          missingMembers: missing.map(({ member }) => member),
          sharedWith,
        }
      : [];
  }),
);

/** What tells two calls of a guard apart, if that is known. A turn's scope does not: a tool is called often in one turn. */
function coveredBy(guard: Ref<CallNode>, params: Ref, { entry: { handler } }: Effect): Ref[] | undefined {
  const [action, scope] = [optionOf(guard, "action"), scopeOf(guard)];
  if (!action) return undefined;
  if (handler?.spec.kind !== "tool") return scope && [action, params, scope];
  if (!scope) return mayPass(guard, 0, "scope") ? undefined : [action, params];
  const isOfCall = changesOnRetry(scope, handler) || derivesFrom(scope, (origin) => !!inputPathOf(handler, origin));
  return isOfCall ? [action, params, scope] : [action, params];
}

/** Another request that the same function has already sent to this provider under this key. */
function earlierUseOf(key: Ref, { entry, operation }: Effect): KnownOperation | undefined {
  const { call, known } = operation;
  const block = keySlotOf(operation)?.comparesBody
    ? closest(call.node, (outer) => isFunction(outer) || outer.type === "SwitchCase")
    : undefined;
  if (!block || call.frame !== entry.body.frame || catchAround(call.node, block)) return undefined;
  return operationsIn(entry.body)
    .filter(isWrite)
    .find(
      (other) =>
        other !== operation &&
        contains(block, other.call.node) &&
        other.call.frame === call.frame &&
        other.known.sdk === known.sdk &&
        alwaysPrecedes(other.call.node, call.node) &&
        sentKeysOf(other).some((one) => identityOf(one) === identityOf(key)),
    );
}

/** A span of time, a debounce or a workflow that serves one owner for life merges work on purpose. */
function mergesWork(operation: KnownOperation, key: Ref): boolean {
  const slot = keySlotOf(operation);
  if (slot?.window !== undefined && isFilled(operation, slot.window)) return true;
  const options = refTo(key.node.parent?.parent?.parent ?? key.node, key);
  return !!slot?.namesWork && (slot.wanted === "never" || spells(options.node, MERGES_ON_PURPOSE));
}

function missingFrom(parts: readonly Part[], sent: readonly Part[], { operation, entry }: Effect): Part[] {
  const startsWith = (path: readonly string[], start: readonly string[]): boolean =>
    start.every((name, at) => name === path[at]);
  // A record's own id stands for all its members.
  const covers = (part: Part, other: Part): boolean =>
    startsWith(other.path, part.namesRecord ? part.path.slice(0, -1) : part.path);
  const left = sent.filter(
    (one, at) =>
      sent.findIndex(({ path }) => path.join() === one.path.join()) === at && !parts.some((part) => covers(part, one)),
  );
  // What the framework gives to a tool is the same for all its calls in a conversation.
  const isOfRun = ({ isGiven, words, path }: Part): boolean =>
    !isGiven && !path[0]?.startsWith("call") && OWNER_ID.test(words);
  if (parts.length === 0 || (entry.handler?.spec.kind === "tool" && parts.every(isOfRun)))
    return left.filter(({ isGiven, words, member }) => isGiven && !member && !SETTING_ID.test(words));

  const given = left.filter(({ isGiven }) => isGiven);
  const isAmount = ({ words }: Part): boolean => AMOUNT.test(words);
  const isOwner = ({ words }: Part): boolean => OWNER_ID.test(words);
  const ids = parts.filter((part) => !isAmount(part));
  if (ids.length === 0) return given.filter(({ words }) => / id$/.test(words) && !SETTING_ID.test(words));
  // An owner's own record is made once.
  if (MAKES_OWNER.test(operation.label) && ids.every(isOwner)) return [];
  // A job may write to a team's one contact. A model picks whom it likes.
  const picksPerson = entry.handler?.spec.kind === "tool" && ids.every(({ words }) => GROUP_ID.test(words));
  if (ids.every(isOwner))
    return given.filter(
      (one) =>
        (picksPerson && PERSON_ID.test(one.words)) ||
        (isAmount(one) && ids.length === parts.length) ||
        (/ id$/.test(one.words) && !isOwner(one) && !SETTING_ID.test(one.words)),
    );
  const partIds = PARTS_OF.filter(([parent]) => ids.every((part) => isOwner(part) || parent.test(part.words)));
  // With no id in its params, a guard of a tool's message takes each person for the first.
  const hasNoId = ids.every(({ words }) => !/\b(id|number|key|ref\w*)$/.test(words));
  if (hasNoId && entry.handler?.spec.kind === "tool" && operation.does === "send" && soleGuardOf(operation))
    return given.filter(isOwner);
  if (partIds.length === 0) return [];
  // An order is charged once, but it can be paid back in parts.
  const paysBack = GIVES_BACK.test(operation.label) && ids.length === parts.length;
  return given.filter((one) => partIds.some(([, part]) => part.test(one.words)) || (paysBack && isAmount(one)));
}

/** In a loop over items, the mentions of the item that are sent, if the key has none. */
function turnsMissingFrom(key: Ref, sent: readonly Ref[], call: Ref): Ref[] {
  for (const stop of routeTo(call)) {
    const loop = closest(stop.node, runsPerItem, stop.frame.call?.fn);
    const body = loop && "body" in loop && !Array.isArray(loop.body) ? loop.body : undefined;
    // A loop that is left after the effect only looks for one item.
    const callback = loop && ancestorsOf(stop.node, loop).findLast(isFunction);
    const inLoop = refTo((callback && callTaking(callback)) ?? stop.node, stop);
    if (!loop || !body || (isLoop(loop) && courseAfter(inLoop, 200) !== loop)) continue;
    const isItem = ({ node, frame }: Ref): boolean => {
      const id =
        node.type === "Identifier" && frame.file === stop.frame.file ? bindingOf(frame.file, node)?.id : undefined;
      return id !== undefined && contains(loop, id) && !contains(body, id);
    };
    const itemsIn = (value: Ref): Ref[] => {
      const found: Ref[] = [];
      trace(value, (origin) => origin.kind !== "expression" || !isItem(origin.ref) || !found.push(origin.ref), {
        until: isItem,
      });
      return found;
    };
    if (itemsIn(key).length === 0) return sent.flatMap(itemsIn);
  }
  return [];
}
