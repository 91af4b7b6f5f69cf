import { wordsIn } from "../../catalog/conventions.ts";
import { RUNTIME_PACKAGE } from "../../catalog/index.ts";
import { AMOUNT, OWNER_ID, PARENT_ID, PART_ID, SETTING_ID } from "../../catalog/repeats.ts";
import { inputPathOf, parameterSlotOf } from "../handlers/handler.ts";
import { sdksOf } from "../operations/api.ts";
import { operationOf } from "../operations/operation.ts";
import { addressOf, payloadOf } from "../operations/parts.ts";
import { oncePerPlace } from "../ownership.ts";
import { accessPath, startOf } from "../syntax/nodes.ts";
import { ELEMENT } from "../syntax/scope.ts";
import { trace } from "../values/flow.ts";
import type { Frame, Ref } from "../values/frame.ts";
import { callsIn, isCallStep, namesIn, stopsOn, type Origin } from "../values/origin.ts";
import { isHarmfulTwice } from "./effects.ts";
import { changesOnRetry } from "./instability.ts";
import { invalidKeysIn } from "./invalid-keys.ts";
import { keyedEffectsIn, placeOfValue } from "./keyed-effects.ts";
import { ownedBy, type Effect } from "./repeatable.ts";
import { keySlotOf, sentKeysOf } from "./slots.ts";

/** A key that two different actions share. */
export interface IncompleteKey extends Effect {
  readonly key: Ref;
  /** What the key is made of. Empty for a constant. */
  readonly parts: readonly Part[];
  /** What is sent, tells the actions apart, and is not in the key. */
  readonly missing: readonly [Part, ...Part[]];
}

/** A value that comes from outside the function. */
export interface Part {
  /** The last expression that names it. */
  readonly mention: Ref;
  /** Its name in words, with its record's before a bare `id`. */
  readonly words: string;
  /** Equal for the same value. A member's starts with its object's. */
  readonly path: readonly string[];
  /** The caller chooses it, whereas what is looked up follows from the ids by which it was found. */
  readonly isGiven: boolean;
  /** It identifies the record that it is a member of. A bag of arguments is no record. */
  readonly namesRecord: boolean;
}

const BAG = /^(input|args|params|data|payload|body|options|opts|request|req|props|context|state|inputData|arguments)?$/;

export function incompleteKeysIn(frame: Frame): IncompleteKey[] {
  const found = oncePerPlace(ownedBy(frame, coarseIn));
  return found.filter(
    ({ key }) =>
      !invalidKeysIn(frame).some((invalid) => invalid.key.node === key.node && invalid.flaw.is !== "changingBody"),
  );
}

function coarseIn(frame: Frame): IncompleteKey[] {
  return keyedEffectsIn(frame).flatMap((effect) => {
    const { operation, entry } = effect;
    const [key, ...others] = isHarmfulTwice(operation) ? sentKeysOf(operation) : [];
    // One job for each owner is a common way to merge work on purpose.
    if (
      !key ||
      others.length > 0 ||
      keySlotOf(operation)?.namesWork ||
      (key.node.type === "Literal" && key.node.value === true)
    )
      return [];
    const parts = partsOf([key], effect, true);
    if (!parts || changesOnRetry(key, entry.handler)) return [];
    const sent = partsOf([...payloadOf(operation), ...addressOf(operation)], effect, false) ?? [];
    const [first, ...rest] = missingFrom(parts, sent, effect);
    return first ? { ...effect, at: placeOfValue(key, effect), key, parts, missing: [first, ...rest] } : [];
  });
}

function missingFrom(parts: readonly Part[], sent: readonly Part[], { operation }: Effect): Part[] {
  const startsWith = (path: readonly string[], start: readonly string[]): boolean =>
    start.every((name, at) => name === path[at]);
  // A record's own id stands for all its members.
  const covers = (part: Part, other: Part): boolean =>
    startsWith(other.path, part.namesRecord ? part.path.slice(0, -1) : part.path);
  const left = sent.filter(
    (one, at) =>
      sent.findIndex(({ path }) => path.join() === one.path.join()) === at && !parts.some((part) => covers(part, one)),
  );
  if (parts.length === 0) return left.filter(({ isGiven, words }) => isGiven && !SETTING_ID.test(words));

  const given = left.filter(({ isGiven }) => isGiven);
  const isAmount = ({ words }: Part): boolean => AMOUNT.test(words);
  const isOwner = ({ words }: Part): boolean => OWNER_ID.test(words);
  const ids = parts.filter((part) => !isAmount(part));
  if (ids.length === 0) return [];
  if (ids.every(isOwner))
    return given.filter(
      (one) =>
        (isAmount(one) && ids.length === parts.length) ||
        (/ id$/.test(one.words) && !isOwner(one) && !SETTING_ID.test(one.words)),
    );
  if (!ids.every((part) => isOwner(part) || PARENT_ID.test(part.words))) return [];
  // An order is charged once, but it can be paid back in parts.
  const paysBack = /refund|reversal|credit/i.test(operation.label) && ids.length === parts.length;
  return given.filter((one) => PART_ID.test(one.words) || (paysBack && isAmount(one)));
}

/** With `mustBeKnown`, undefined if anything goes into the values that cannot be named. */
function partsOf(values: readonly Ref[], effect: Effect, mustBeKnown: boolean): Part[] | undefined {
  const parts: Part[] = [];
  let isKnown = true;
  for (const value of values) {
    trace(value, (origin) => {
      const part = partFor(origin, effect);
      if (part) parts.push(part);
      const passesOn = !part && isTransparent(origin);
      isKnown &&= passesOn || part !== undefined;
      return passesOn;
    });
  }
  const isAmbient = parts.length === 0 && values.some((value) => usesRuntime(value));
  return mustBeKnown && (!isKnown || isAmbient) ? undefined : parts;
}

/** A key of the runtime's has a scope that the code around it may give. */
function usesRuntime(value: Ref): boolean {
  let uses = false;
  trace(value, (origin) => !(uses ||= origin.kind === "package" && origin.name === RUNTIME_PACKAGE));
  return uses;
}

function isTransparent(origin: Origin): boolean {
  if (origin.kind === "expression") return !/^(Update|This|Class|Yield)/.test(origin.ref.node.type);
  if (origin.kind === "global")
    return /^(String|Number|BigInt|JSON|Math|Buffer|btoa|encodeURIComponent|URLSearchParams)$/.test(origin.name);
  if (origin.kind !== "package") return origin.kind === "absent";
  return origin.name === RUNTIME_PACKAGE
    ? origin.path[0] === "intentKey"
    : sdksOf(origin).some((sdk) => sdk.deterministic);
}

function partFor(origin: Origin, { entry: { handler } }: Effect): Part | undefined {
  const lookUp = callsIn(origin.path).findLast((call) => operationOf(call));
  const parameter = !lookUp && origin.kind === "parameter" ? origin : undefined;
  if (!parameter && !lookUp) return undefined;
  const steps = origin.path.slice(lookUp ? origin.path.indexOf(lookUp) + 1 : 0);
  // `id.toString()` is still the id, and so is `id` on its way through a rest parameter.
  const firstCall = steps.findIndex(isCallStep);
  const members = namesIn(firstCall < 0 ? steps : steps.slice(0, Math.max(0, firstCall - 1)));
  while (members.at(-1) === ELEMENT) members.pop();

  const name = members.at(-1) ?? parameter?.name ?? "";
  const stops = stopsOn(origin.trail).map(({ ref }) => ref);
  const mention = stops.findLast(({ node }) => accessPath(node)?.names.at(-1) === name) ?? stops.at(-1);
  if (!mention) return undefined;
  const holder = accessPath(mention.node)?.names.at(-2) ?? "";
  const words = wordsIn(name === "id" ? `${holder} id` : name).join(" ");
  const isInput =
    !handler || parameterSlotOf(handler, origin) === undefined || inputPathOf(handler, origin) !== undefined;
  return {
    mention,
    words,
    path: [
      parameter ? `${startOf(parameter.fn.node)} ${parameter.index}` : `call ${lookUp && startOf(lookUp.node)}`,
      ...members,
    ],
    isGiven: parameter !== undefined && isInput,
    namesRecord: !BAG.test(holder) && (name === "id" || !OWNER_ID.test(words)),
  };
}
