import { isRuntimeWrapper, RUNTIME_PACKAGE } from "../../catalog/index.ts";
import { wordsIn } from "../../catalog/words.ts";
import { inputPathOf, parameterSlotOf } from "../handlers/handler.ts";
import { schemaFields } from "../handlers/schema.ts";
import { OWNER_ID } from "../heuristics/ids.ts";
import { BAG_OF_ARGUMENTS } from "../heuristics/keys.ts";
import { sdksOf } from "../operations/api.ts";
import { operationOf } from "../operations/operation.ts";
import { accessPath, calleeName, callTaking, functionAround, startOf } from "../syntax/nodes.ts";
import { ELEMENT } from "../syntax/scope.ts";
import { derivesFrom, trace } from "../values/flow.ts";
import { refTo, sourceOf, type Ref } from "../values/frame.ts";
import { callsIn, isCallStep, namesIn, stopsOn, type Origin } from "../values/origin.ts";
import { resolve } from "../values/resolve.ts";
import { declaredType, memberNames } from "../values/types.ts";
import { annotationOf } from "../values/variables.ts";
import { isUnstable } from "./instability.ts";
import type { Effect } from "./repeatable.ts";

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
  /** Set where `mention` is the object that it is a member of. */
  readonly member?: string;
}

/** With `mustBeKnown`, undefined if anything goes into the values that cannot be named. */
export function partsOf(values: readonly Ref[], effect: Effect, mustBeKnown: boolean): Part[] | undefined {
  const parts: Part[] = [];
  let isKnown = true;
  for (const value of values) {
    trace(value, (origin) => {
      const part = partFor(origin, effect);
      if (part) parts.push(part);
      if (isMadeOnce(origin, effect)) return false;
      const passesOn = !part && !isUnstable(origin) && isTransparent(origin);
      isKnown &&= passesOn || part !== undefined;
      return passesOn;
    });
  }
  // A tool is called often in one scope, so there the scope tells nothing apart.
  const isAmbient =
    parts.length === 0 && effect.entry.handler?.spec.kind !== "tool" && values.some((value) => usesRuntime(value));
  return mustBeKnown && (!isKnown || isAmbient) ? undefined : parts;
}

/** A random value from the top of a file is a constant to the handlers in it. */
const isMadeOnce = (origin: Origin, { entry }: Effect): boolean =>
  entry.handler !== undefined && isUnstable(origin) && callsIn(origin.path).every(({ node }) => !functionAround(node));

/** The members that the written type or the schema gives to a value which is sent whole. */
export function membersOf(whole: Part, { entry: { handler } }: Effect): Part[] {
  const names = resolve(whole.mention).flatMap((origin) => {
    if (origin.kind !== "parameter" || origin.path.length > 0) return [];
    if (handler?.inputSchema && inputPathOf(handler, origin))
      return schemaFields(handler.inputSchema).map(({ name }) => name);
    const written = annotationOf(origin.fn.node.params[origin.index] ?? origin.fn.node);
    const isNamed = written?.type === "TSTypeReference" && written.typeName.type === "Identifier";
    return memberNames(isNamed ? declaredType(origin.fn, sourceOf(refTo(written.typeName, origin.fn)))?.node : written);
  });
  return names.map((name) => ({ ...whole, path: [...whole.path, name], words: wordsIn(name).join(" "), member: name }));
}

/** A key of the runtime's has a scope that the code around it may give. */
const usesRuntime = (value: Ref): boolean =>
  derivesFrom(value, (origin) => origin.kind === "package" && origin.name === RUNTIME_PACKAGE);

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
  // What a guard hands to its callback is a whole key, and comes from no caller.
  const wrapper = parameter && callTaking(parameter.fn.node);
  if (wrapper && isRuntimeWrapper(calleeName(wrapper))) return undefined;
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
  const isInput =
    !handler || parameterSlotOf(handler, origin) === undefined || inputPathOf(handler, origin) !== undefined;
  // The session that a framework gives to a tool is a conversation. One in its input may be a checkout.
  const spelled = name === "id" ? `${holder} id` : name === "sessionId" && !isInput ? "conversation id" : name;
  const words = wordsIn(spelled).join(" ");
  const isInBag =
    BAG_OF_ARGUMENTS.test(holder) ||
    (handler && inputPathOf(handler, origin)?.filter((step) => step !== ELEMENT).length === 1);
  return {
    mention,
    words,
    path: [
      parameter ? `${startOf(parameter.fn.node)} ${parameter.index}` : `call ${lookUp && startOf(lookUp.node)}`,
      ...members,
    ],
    isGiven: parameter !== undefined && isInput,
    namesRecord: !isInBag && (name === "id" || !OWNER_ID.test(words)),
  };
}
