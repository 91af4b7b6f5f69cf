import { CALLS_ROUTE_AGAIN } from "../../catalog/entry-points.ts";
import { APPROVAL_OPTIONS } from "../../catalog/repeats.ts";
import { racesIn } from "../decisions/check-then-act.ts";
import { isLimit } from "../decisions/check.ts";
import { sameStore } from "../decisions/relation.ts";
import { precedes } from "../decisions/round-trips.ts";
import { isTimedRoute } from "../handlers/entry-points.ts";
import { branchAt } from "../handlers/branches.ts";
import { definedValues, type Handler } from "../handlers/handler.ts";
import { CHECKS_FOR_CLASH } from "../heuristics/protections.ts";
import { spellingsOf } from "../heuristics/spelling.ts";
import { lookupBefore, proofsOn } from "../model/claims.ts";
import { MAX_DISTANCE, consequenceOf, isOnOwnStore } from "../model/consequence.ts";
import { failsUnheard, failurePathOf } from "../model/failure-path.ts";
import { isInferred } from "../model/inferred.ts";
import { protectionAround } from "../model/locks.ts";
import { isProtectedBy } from "../model/protection.ts";
import { statedHarm } from "../model/purpose.ts";
import { isRead, isWrite, type KnownOperation } from "../operations/operation.ts";
import { operationsIn } from "../operations/reach.ts";
import { endsIn, isInFile, oncePerPlace, ownedBy } from "../ownership.ts";
import { isAfterthought } from "../results/afterthoughts.ts";
import { alwaysPrecedes, catchAround, isDiscarded } from "../syntax/control.ts";
import { indexOf } from "../syntax/file-index.ts";
import { bodyAround, calleeName, isCall, isTrue, spells, startOf } from "../syntax/nodes.ts";
import { distanceTo } from "../values/distance.ts";
import { fileFrame, perFile, refTo, routeTo, type Frame } from "../values/frame.ts";
import { misplacedKeyOf } from "./misplaced.ts";
import { stopsItsRepeat } from "./own-cures.ts";
import { queuesHarm } from "./queued-work.ts";
import { repeatableEffectsIn, type RepeatableEffect } from "./repeatable.ts";
import { replayedEffectsIn } from "./replayed-effects.ts";
import { isRuntimeCall } from "./runtime-calls.ts";
import { keySlotOf, lacksKey, type OperationSlot } from "./slots.ts";
import { isInStep } from "./workflows.ts";

export interface UnkeyedEffect extends RepeatableEffect {
  readonly slot: OperationSlot | undefined;
}

const unkeyedIn = perFile((frame): UnkeyedEffect[] =>
  repeatableEffectsIn(frame).flatMap((effect) => {
    const { operation, retry } = effect;
    const slot = keySlotOf(operation);
    if (!(lacksKey(operation) || isInStep(operation)) || slot?.wanted === "never" || misplacedKeyOf(operation))
      return [];
    if (replayedEffectsIn(frame).some((replayed) => replayed.operation === operation)) return [];
    if (!retry && isSentThenMarked(frame, effect)) return [];
    // Looking first is a cure, though a weaker one than a key.
    const hasNoBetterCure =
      (!slot || (operation.does === "create" && !operation.movesMoney)) && !isOnlyLocked(effect) && !retry?.isInClient;
    const isFoundAgain =
      hasNoBetterCure &&
      (lookupBefore(operation.call, retry?.by, operation) ||
        isProtectedBy(operation, "refusal") ||
        isCheckedForClash(effect));
    return isFoundAgain || (!retry && stopsItsRepeat(effect, hasNoBetterCure && !operation.movesMoney))
      ? []
      : { ...effect, slot };
  }),
);

/** The runtime's lock cures "test, act, mark" of its race. A lost reply leaves no mark, and a step would cure that. */
function isOnlyLocked({ entry, operation, harm, retry }: RepeatableEffect): boolean {
  const lock = harm && !retry && !isOnOwnStore(operation) ? protectionAround(operation.call, "lock")?.at : undefined;
  if (!lock || !isCall(lock.node) || !isRuntimeCall(refTo(lock.node, lock), "withLock")) return false;
  // The provider itself knows of a request whose reply was lost.
  const asksProvider = operationsIn(entry.body)
    .filter(isRead)
    .some((read) => sameStore(read, operation));
  return !asksProvider && !isProtectedBy(operation, "refusal");
}

/** A booking that is refused where its slot is taken is also refused where it has taken that itself. */
const isCheckedForClash = ({ harm, operation: { call } }: RepeatableEffect): boolean =>
  harm === "duplicate" &&
  (proofsOn(call).some(({ test }) => spells(test.node, CHECKS_FOR_CLASH)) ||
    routeTo(call).some((stop) =>
      indexOf(stop.frame.file)
        .bodies.get(bodyAround(stop.node))
        ?.calls.some(
          (node) =>
            CHECKS_FOR_CLASH.test(calleeName(node) ?? "") && isDiscarded(node) && alwaysPrecedes(node, stop.node),
        ),
    ));

/** "Not yet sent? Send, and mark it" is one fault, which is reported as a race. */
const isSentThenMarked = (frame: Frame, { at, operation: { call } }: RepeatableEffect): boolean =>
  racesIn(frame).some((race) => {
    const sent = race.isDoubtful || isLimit(race) ? undefined : race.effect?.operation.call;
    // One call may lead to the same send in several ways.
    return sent && (endsIn(call, sent) || (race.at.node === at.node && sent.node === call.node));
  });

/** Its API takes a key, or its repeat does harm. */
function wantsKey(effect: UnkeyedEffect): boolean {
  const { slot, harm, repeatedBy, operation } = effect;
  if (isLastAndCaught(effect) || isDeepAlert(effect) || isOfSchedule(effect) || isSideMessage(effect)) return false;
  if ((slot && slot.wanted === undefined) || effect.isLeftOut) return true;
  if (slot && repeatedBy?.spec.kind === "route" && !isTimedRoute(repeatedBy) && queuesHarm(operation)) return true;
  if (!harm || !repeatedBy || repeatedBy.spec.seldomRetried || isUnsafeRetry(effect)) return false;
  return (
    harm === "money" || !(isApprovedEachTime(repeatedBy) || (harm === "message" && isNotice(repeatedBy, operation)))
  );
}

/** A job or a timed route is run again when it fails. Neither this message nor anything after it can make it fail. */
function isLastAndCaught({ operation: message, repeatedBy: by, retry }: UnkeyedEffect): boolean {
  if (!by || retry || consequenceOf(message) !== "message" || isInStep(message)) return false;
  if (by.spec.kind !== "job" && !(by.spec.kind === "route" && isTimedRoute(by))) return false;
  const later = operationsIn(by.fn).filter((one) => isWrite(one) && precedes(message.call, one.call));
  return [message, ...later].every(({ end }) => failsUnheard(end, by.fn.node));
}

/** A scheduler waits for the next time, and does not send a failed run again. A queue in its place does. */
const isOfSchedule = ({ operation, repeatedBy: by, retry }: UnkeyedEffect): boolean =>
  by?.spec.kind === "route" &&
  !retry &&
  consequenceOf(operation) === "message" &&
  !isInStep(operation) &&
  isTimedRoute(by) &&
  !spellingsOf(by.fn.frame.file).some((text) => CALLS_ROUTE_AGAIN.test(text));

/** A tool with other work tells someone of it, and neither waits for that nor fails by it. */
const isSideMessage = ({ operation, repeatedBy: by, retry, isLeftOut }: UnkeyedEffect): boolean =>
  by?.spec.kind === "tool" &&
  !retry &&
  !isLeftOut &&
  consequenceOf(operation) === "message" &&
  !isInStep(operation) &&
  statedHarm(by, operation.call) !== "message" &&
  failurePathOf(operation.end, by.fn.node).ends === "dropped";

/** A message that lies deep in the helpers of a tool with other work, such as a warning of low credit, is not that tool's to key. */
const isDeepAlert = (effect: UnkeyedEffect): boolean =>
  effect.repeatedBy?.spec.kind === "tool" &&
  !effect.harm &&
  !effect.retry &&
  !effect.isLeftOut &&
  consequenceOf(effect.operation) === "message" &&
  distanceTo(effect.operation.call, effect.repeatedBy.fn.frame) > MAX_DISTANCE;

const isApprovedEachTime = (handler: Handler): boolean =>
  APPROVAL_OPTIONS.flatMap((name) => definedValues(handler, name)).some(({ node }) => isTrue(node));

/** A word to the team after a job's real work, or a message whose failure the job passes over. */
const isNotice = (handler: Handler, message: KnownOperation): boolean =>
  isAfterthought(handler, message) ||
  (handler.spec.kind !== "tool" &&
    handler.spec.kind !== "route" &&
    !!failurePathOf(message.end, handler.fn.node).caught);

/** Effects that can be repeated and get no key, where that matters. */
export const missingKeysIn = (frame: Frame): UnkeyedEffect[] =>
  oncePerCure(oncePerCaller(oncePerPlace(ownedBy(frame, unkeyedIn).filter(wantsKey))));

/**
 * All the replies to one event, and all that a tool does out of reach of a guard of its own, are cured by knowing that
 * run again. The worst of them stands for the rest.
 */
function oncePerCure(effects: readonly UnkeyedEffect[]): UnkeyedEffect[] {
  const cureOf = ({ slot, harm, repeatedBy: by, operation }: UnkeyedEffect): string | undefined => {
    if (slot || !by || !harm) return undefined;
    const { call } = operation;
    const hasOwnGuard = call.frame === by.fn.frame && !isInferred(operation) && !isOnOwnStore(operation);
    const run = `${by.fn.frame.file.path} ${startOf(by.fn.node)} ${branchAt(by, call)?.name}`;
    if (by.spec.kind === "route" ? harm === "message" : by.spec.kind === "tool" && !hasOwnGuard) return run;
    return harm === "message" ? `${run} ${call.frame.file.path} ${startOf(call.node)}` : undefined;
  };
  const rankOf = ({ harm, operation }: UnkeyedEffect): number =>
    Number(harm !== "money") + Number(isOnOwnStore(operation));
  const worst = new Map<unknown, UnkeyedEffect>();
  for (const effect of effects) {
    const cure = cureOf(effect) ?? effect;
    const other = worst.get(cure);
    if (!other || rankOf(effect) < rankOf(other)) worst.set(cure, effect);
  }
  return [...worst.values()];
}

/** Several ways into another file may end in one call of the function that sends, which is one place to repair. */
function oncePerCaller(effects: readonly UnkeyedEffect[]): UnkeyedEffect[] {
  const callers = effects.map((effect) => {
    const caller = routeTo(effect.operation.call).at(-2);
    const isBeyond = caller && effect.slot && !isInFile(effect.at.frame, caller) && !effect.operation.known.request;
    return { effect, at: isBeyond ? caller : effect.at };
  });
  return oncePerPlace(callers).map(({ effect }) => effect);
}

const reportableIn = perFile((frame) => ({
  all: ownedBy(frame, unkeyedIn).filter((effect) => !isUnsafeRetry(effect)),
  places: new Set(missingKeysIn(frame).map(({ at }) => at.node)),
}));

/** The effect, and those that get no finding of their own because it has one. */
export function reportedWith(effect: UnkeyedEffect): UnkeyedEffect[] {
  const { all, places } = reportableIn(fileFrame(effect.at.frame.world, effect.at.frame.file));
  const sharesCure = (other: UnkeyedEffect): boolean =>
    other.operation.call.node === effect.operation.call.node ||
    (other.entry === effect.entry && branchOf(other) === branchOf(effect));
  const others = all.filter((other) =>
    other.at.node === effect.at.node
      ? wantsKey(other) || !wantsKey(effect)
      : !places.has(other.at.node) && wantsKey(other) && wantsKey(effect) && sharesCure(other),
  );
  return others.includes(effect) ? others : [effect, ...others];
}

const branchOf = ({ repeatedBy, operation }: UnkeyedEffect): string | undefined =>
  repeatedBy && branchAt(repeatedBy, operation.call)?.name;

/** The other effects of handlers, whose repeat is often harmless. A retry around one is another fault. */
export const unguardedEffectsIn = (frame: Frame): UnkeyedEffect[] =>
  oncePerPlace(
    ownedBy(frame, unkeyedIn).filter(
      (effect) => !wantsKey(effect) && !isUnsafeRetry(effect) && effect.repeatedBy && !mayBeProbe(effect),
    ),
  );

/** A request that is made while an error is being put into words may only look for its cause. */
const mayBeProbe = ({ operation: { call, known } }: UnkeyedEffect): boolean =>
  known.request !== undefined &&
  routeTo(call).some(({ node, frame }) => catchAround(node, frame.call?.fn ?? frame.file.ast));

const isUnsafeRetry = ({ slot, retry }: UnkeyedEffect): boolean => retry !== undefined && slot === undefined;

export interface UnsafeRetry extends UnkeyedEffect {
  /** The other harmful effects that the same code repeats. */
  readonly others: readonly UnkeyedEffect[];
}

/** One for each piece of retry code, however many callers reach it. */
export function unsafeRetriesIn(frame: Frame): UnsafeRetry[] {
  const retries = ownedBy(frame, (one) => unkeyedIn(one).filter(isUnsafeRetry));
  const worstFirst = retries.toSorted((a, b) => Number(!a.harm) - Number(!b.harm));
  const firsts = oncePerPlace(worstFirst.map((effect) => ({ effect, at: effect.retry?.by ?? effect.at })));
  return oncePerPlace(firsts.map(({ effect }) => effect)).map((effect) => ({
    ...effect,
    others: retries.filter((other) => other !== effect && other.harm && other.retry?.by.node === effect.retry?.by.node),
  }));
}
