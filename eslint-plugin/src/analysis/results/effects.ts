import { wordsIn } from "../../catalog/words.ts";
import { MONITORING_URL, RECORDING_HELPER } from "../heuristics/outcomes.ts";
import { callsIn, isCallback } from "../handlers/callbacks.ts";
import { handlersIn } from "../handlers/find.ts";
import { standsAlone, type Handler } from "../handlers/handler.ts";
import { runsPerItem } from "../handlers/retries.ts";
import { WRITE_VERB } from "../heuristics/verbs.ts";
import { inferredEffectsOf } from "../model/inferred.ts";
import { statedPurpose } from "../model/purpose.ts";
import { isBookkeeping } from "../operations/bookkeeping.ts";
import { isOnFile, isWrite, type KnownOperation, type Operation } from "../operations/operation.ts";
import { sitesIn, type Site } from "../operations/reach.ts";
import { isInFile } from "../ownership.ts";
import { canReach, catchAround, isAwaited } from "../syntax/control.ts";
import {
  calleeName,
  closest,
  contains,
  isCall,
  memberName,
  memberOn,
  spellingsIn,
  type Body,
  type CallNode,
  type Node,
} from "../syntax/nodes.ts";
import { distanceTo } from "../values/distance.ts";
import { remembered, routeTo, type Frame, type Ref } from "../values/frame.ts";
import { isToolsChange } from "./changes.ts";
import { earlierThan, finalBranchAround } from "./earlier.ts";

/** The handlers whose outcome somebody is told: a model, a queue or the sender of a webhook. */
export const answeringHandlersIn = (frame: Frame): Handler[] =>
  handlersIn(frame).filter(
    (handler) => standsAlone(handler) || (handler.spec.kind === "step" && !isCallback(handler.fn)),
  );

/** Whether an operation changes something that users care about, unlike a log line or a heartbeat. */
export function isEffect(handler: Handler | undefined, operation: Operation): operation is KnownOperation {
  if (!isWrite(operation)) return false;
  const { request, spec } = operation.known;
  if (spec.isNotice) return false;
  const helpers = routeTo(operation.call).slice(handler?.fn.frame.depth, -1);
  if (helpers.some(({ node }) => isCall(node) && RECORDING_HELPER.test(calleeName(node) ?? ""))) return false;
  if (
    request?.url &&
    MONITORING_URL.test(`${request.address} ${spellingsIn(request.url.node).flatMap(wordsIn).join(" ")}`)
  )
    return false;
  return handler?.spec.kind === "tool"
    ? isToolsChange(handler, operation)
    : !isBookkeeping(operation) && !(isOnFile(operation) && operation.does === "delete");
}

export interface EffectSite extends Site {
  readonly effects: readonly [KnownOperation, ...KnownOperation[]];
}

const knownSites = remembered<Body, Map<Handler | undefined, EffectSite[]>>(() => new Map());

export function effectSitesIn(handler: Handler | undefined, body: Ref<Body>): EffectSite[] {
  const byHandler = knownSites(body);
  const sites =
    byHandler.get(handler) ??
    sitesIn(body).flatMap((site) => {
      const [first, ...others] = site.operations.filter((operation) => isEffect(handler, operation));
      return first ? { ...site, effects: [first, ...others] as const } : [];
    });
  byHandler.set(handler, sites);
  return sites;
}

/** The effects of unknown clients that the code itself treats as promises, and which can therefore reject. */
export const promisedEffectsOf = (handler: Handler): KnownOperation[] =>
  inferredEffectsOf(handler).filter(({ call: { node, frame } }) => {
    // Deeper down, a verb alone does not show that the handler is there for it.
    if (frame.depth > handler.fn.frame.depth + 1) return false;
    const member = memberOn(node);
    return isAwaited(node) || (!!member && /^(then|catch)$/.test(memberName(member) ?? ""));
  });

/** Whether a handler is there to make this change, and does not just make it on the way to an answer. */
export function isPurposeOf(handler: Handler, effect: KnownOperation): boolean {
  if (handler.spec.kind !== "tool") return handler.spec.kind !== "route";
  const purpose = statedPurpose(handler, effect.call);
  const isNear = distanceTo(effect.call, handler.fn.frame) <= 1;
  // A tool that gets data some other way, and has no verb in its name, may be a reader that keeps a record.

  return purpose ? purpose === "writes" : isNear && !isOnFile(effect) && awaitsOnly(handler, effect);
}

function awaitsOnly({ fn }: Handler, effect: KnownOperation): boolean {
  const [site] = stopsTo(effect, fn);
  return callsIn(fn).every((call) => !isAwaited(call) || (site !== undefined && contains(call, site.node)));
}

/** The calls from a function down to an operation, ending with the expression that gives its result. */
export const stopsTo = (operation: Operation, from: Ref): Ref[] =>
  [...routeTo(operation.call).slice(0, -1), operation.end].slice(from.frame.depth);

/** The last call on the way to `ref` that lies in the checked file. */
export const lastStopIn = (frame: Frame, ref: Ref, handler: Handler | undefined): Ref =>
  routeTo(ref).findLast((stop) => isInFile(frame, stop)) ?? handler?.declaration ?? ref;

/**
 * Whether a run through `part` changes nothing elsewhere, so that `part` is what the handler is for.
 * A notice that follows the real work is often left to chance on purpose, and so is one item of many.
 */
export function holdsAllWork(handler: Handler, part: Node, within: Node = handler.fn.node, skipsRest = false): boolean {
  const { fn } = handler;
  const branch = finalBranchAround(part, fn.node) ?? fn.node;
  const { calls, before } = workOf(handler);
  const isApart = (call: Node): boolean => contains(within, call) && !contains(part, call) && !contains(call, part);
  const comesAfter = (call: Node): boolean => contains(branch, call) && isApart(call) && canReach(part, call);
  return !closest(part, runsPerItem, within) && !before(part).some(isApart) && (skipsRest || !calls.some(comesAfter));
}

interface Work {
  readonly calls: readonly Node[];
  readonly before: (place: Node) => Node[];
}

const knownWork = remembered<Node, { work?: Work }>(() => ({}));

/** A handler's effects, and the calls that it awaits whose names speak of one. */
function workOf(handler: Handler): Work {
  const { fn } = handler;
  const known = knownWork(fn);
  if (known.work) return known.work;
  const soundsLikeWork = (call: CallNode): boolean =>
    isAwaited(call) && wordsIn(calleeName(call) ?? "").some((word) => WRITE_VERB.test(word));
  const calls = [
    ...effectSitesIn(handler, fn).map(({ call }) => call.node),
    ...callsIn(fn).filter(soundsLikeWork),
  ].filter((call) => !catchAround(call, fn.node));
  return (known.work = { calls, before: earlierThan<Node>(calls, (call) => call, fn.node) });
}
