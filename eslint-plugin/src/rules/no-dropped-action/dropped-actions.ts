import { registeredElsewhere } from "../../analysis/handlers/by-flow.ts";
import { callsIn } from "../../analysis/handlers/callbacks.ts";
import type { Entry } from "../../analysis/handlers/find.ts";
import type { Handler } from "../../analysis/handlers/handler.ts";
import { runsPerItem } from "../../analysis/handlers/retries.ts";
import { SENDS_RESPONSE } from "../../analysis/heuristics/host-loop.ts";
import { CALLBACK_NAME, LEFT_RUNNING, NO_PROMISE } from "../../analysis/heuristics/outcomes.ts";
import { writesBeside } from "../../analysis/keys/steps.ts";
import { consequenceOf, harmOfCall, isOnOwnStore } from "../../analysis/model/consequence.ts";
import { failurePathOf, type Dropped, type Hop } from "../../analysis/model/failure-path.ts";
import { onlyLogs } from "../../analysis/model/logging.ts";
import { statedHarm } from "../../analysis/model/purpose.ts";
import { linksOf } from "../../analysis/operations/api.ts";
import { isSynchronous, type KnownOperation } from "../../analysis/operations/operation.ts";
import { operationsAt, sitesIn } from "../../analysis/operations/reach.ts";
import { isInFile, oncePerPlace } from "../../analysis/ownership.ts";
import { isAfterthought, postsToChat } from "../../analysis/results/afterthoughts.ts";
import {
  answeringHandlersIn,
  effectSitesIn,
  holdsAllWork,
  isPurposeOf,
  lastStopIn,
  promisedEffectsOf,
  stopsTo,
} from "../../analysis/results/effects.ts";
import { reachesPersonOrMoney } from "../../analysis/results/outward.ts";
import { isSideWrite } from "../../analysis/results/side-writes.ts";
import { canReach, isAwaited, isDiscarded, isLetGo } from "../../analysis/syntax/control.ts";
import {
  argumentsOf,
  awaitsIn,
  callOn,
  callTaking,
  calleeName,
  closest,
  contains,
  continuesPromise,
  dottedCalleeName,
  functionAround,
  isCall,
  isFunction,
  spellingsIn,
  withWrappers,
} from "../../analysis/syntax/nodes.ts";
import type { CallNode, Node } from "../../analysis/syntax/nodes.ts";
import { writtenIn } from "../../analysis/syntax/wrappers.ts";
import { refTo, type Frame, type Ref } from "../../analysis/values/frame.ts";
import { soleExpression } from "../../analysis/values/resolve.ts";
import { withContinuations } from "../../fixes/edit/callback.ts";
import { isSelfHosted, isServerless } from "./hosting.ts";
import { looseEffectsIn, type LooseEffect } from "./loose-effects.ts";
import { unsentQueriesIn } from "./unsent-queries.ts";
import { endsRequest, owesAnswer, waitingFunctionsIn } from "./waiting-functions.ts";

export interface DroppedAction {
  /** `muted`: it is waited for, and its rejection is thrown away. */
  readonly kind: Dropped["how"] | "muted" | "callback" | "unsent";
  readonly entry: Entry;
  readonly effect: KnownOperation;
  /** The expression whose promise is dropped. */
  readonly at: Ref<CallNode>;
  /** The call that leads to it, where it lies in another file. */
  readonly shownAt?: Ref;
  /** Whether the code says, by `void` or `catch`, that it means not to wait. */
  readonly isDeliberate: boolean;
  /** It only goes with the real work, so its failure may stay caught. */
  readonly isAside?: boolean;
  readonly isDoubtful?: boolean;
}

export function droppedActionsIn(frame: Frame): DroppedAction[] {
  // A promise is dropped at one place, whichever file registers its function.
  const handlers = [...answeringHandlersIn(frame), ...registeredElsewhere(frame)].map((handler): Entry => ({
    body: handler.fn,
    handler,
  }));
  const found = [...handlers, ...waitingFunctionsIn(frame)].flatMap((entry) => {
    const known = effectSitesIn(entry.handler, entry.body).flatMap(({ effects }) => effects);
    const drops = [...known, ...(entry.handler ? promisedEffectsOf(entry.handler) : [])].flatMap(
      (effect) => dropOf(entry, effect) ?? [],
    );
    // Only the handler shows that what a service lets go on purpose is the work itself.
    const isOwnWork = ({ isDeliberate, isAside }: DroppedAction): boolean =>
      isDeliberate && !isAside && entry.handler?.spec.kind === "tool" && isInFile(frame, entry.body);
    return [...drops, ...loopsByName(entry)]
      .filter((drop) => isInFile(frame, drop.at) || isOwnWork(drop))
      .filter(
        ({ kind, effect }) => givesPromise(effect) && (entry.handler ?? (kind === "each" || owesAnswer(entry.body))),
      )
      .map((drop) => ({ ...drop, shownAt: lastStopIn(frame, drop.at, entry.handler) }));
  });
  const loose = looseEffectsIn(frame)
    .filter(({ kind, effect }) => kind === "callback" || givesPromise(effect))
    .filter(({ at, entry }) => !isInDetachedWork(at.node, entry.body.node));
  const unmeant = (one: LooseEffect): DroppedAction => ({ ...one, isDeliberate: false });
  return oncePerPlace([...unsentQueriesIn(frame).map(unmeant), ...found, ...loose.map(unmeant)]);
}

/** `ids.forEach(archive)`, where `archive` is an async function. */
function loopsByName(entry: Entry): DroppedAction[] {
  return callsIn(entry.body).flatMap((node): DroppedAction[] => {
    const [callback] = calleeName(node) === "forEach" ? argumentsOf(node) : [];
    const fn = callback && !isFunction(callback) ? soleExpression(refTo(callback, entry.body)) : undefined;
    const [site] = isFunction(fn?.node) && fn.node.async ? effectSitesIn(undefined, refTo(fn.node, fn)) : [];
    return site
      ? [{ kind: "each", entry, effect: site.effects[0], at: refTo(node, entry.body), isDeliberate: false }]
      : [];
  });
}

function givesPromise(effect: KnownOperation): boolean {
  const { api, spec, statement } = effect.known;
  const last = argumentsOf(effect.call.node).at(-1);
  const takesCallback =
    last !== undefined &&
    (isFunction(soleExpression(refTo(last, effect.call))?.node) ||
      (last.type === "Identifier" && CALLBACK_NAME.test(last.name)));
  // The same SQL goes to drivers that wait and to drivers that do not.
  const mayBeSynchronous = statement !== undefined && !/(^|\.)(query|\$\w+)$/.test(api.dotted);
  return (
    !isSynchronous(effect) &&
    !takesCallback &&
    spec.http?.body.length !== 0 &&
    (isAwaited(effect.end.node) ||
      (!mayBeSynchronous &&
        ![...linksOf(api).map(({ name }) => name), ...api.dotted.split(".")].some((name) => NO_PROMISE.test(name))))
  );
}

/** The first place, from the effect outwards, where its promise is let go. */
function dropOf(entry: Entry, effect: KnownOperation): DroppedAction | undefined {
  const hop = failurePathOf(effect.end, entry.body.node).hops.find((one) => one.is === "dropped" || isMuted(one));
  const at = hop?.is === "caught" ? hop.by : hop?.at;
  if (!hop || !at || !isCall(at.node)) return undefined;
  const kind = hop.is === "dropped" ? hop.how : "muted";
  const isDeliberate =
    kind === "muted" ||
    kind === "settled" ||
    (kind !== "shelved" &&
      (continuesPromise(calleeName(at.node)) || withWrappers(at.node).parent?.type === "UnaryExpression"));
  if (kind !== "muted" && kind !== "settled" && isCaughtNotice(entry, effect)) return undefined;
  const stop = kind === "settled" ? at : wholeLoopOf(hop.site, at);
  const isAside = isDeliberate && !isWhatItIsFor(entry, effect, stop);
  if (isAside && !(kind === "floating" && outlivesRequest(entry, effect, hop.site))) return undefined;
  // What is let go inside work that is itself left running stands or falls with that.
  if (kind === "floating" && isInDetachedWork(at.node, entry.body.node)) return undefined;
  const isDoubtful =
    kind === "floating" && !effect.movesMoney && (seesToItself(entry, effect) || !!entry.handler?.spec.outlivesRun);
  return { entry, effect, at: refTo(at.node, at), kind, isDeliberate, isAside, isDoubtful };
}

function isInDetachedWork(call: Node, body: Node): boolean {
  const fn = functionAround(call);
  const start = fn && fn !== body ? callOn(withWrappers(fn)) : undefined;
  return !!start && isLetGo(withContinuations(start));
}

/** The `map` around a call, where it is the promise of all its turns that is let go. */
function wholeLoopOf(site: Ref, dropped: Ref): Ref {
  const callback = closest(site.node, runsPerItem, functionAround(dropped.node));
  const loop = callback && !contains(callback, dropped.node) ? callTaking(callback) : undefined;
  return loop ? refTo(loop, site) : site;
}

const isMuted = (hop: Hop): boolean =>
  hop.is === "caught" &&
  isCall(hop.by.node) &&
  onlyLogs(hop.code) &&
  isAwaited(hop.by.node) &&
  isDiscarded(hop.by.node);

/** A helper that catches its own failures is written to be left alone. */
function isCaughtNotice({ handler }: Entry, effect: KnownOperation): boolean {
  const helper = effect.call.frame.call?.fn;
  // A server that keeps running may answer a webhook first, and see to the work's failure itself.
  if (handler?.spec.kind === "route" && !endsRequest(handler.fn) && isAnsweredFirst(handler, effect)) return true;
  if (!handler || !helper || helper === handler.fn.node) return false;
  // A timer has no use for its outcome.
  if (handler.spec.neverRepeats) return failurePathOf(effect.end, handler.fn.node).caught?.by.frame.call !== undefined;
  return failurePathOf(effect.end, helper).ends === "swallowed" && isAfterthought(handler, effect);
}

function isAnsweredFirst({ fn }: Handler, effect: KnownOperation): boolean {
  const [site] = stopsTo(effect, fn);
  const answers = (call: CallNode): boolean =>
    SENDS_RESPONSE.test(dottedCalleeName(call)) && !!site && canReach(call, site.node);
  return failurePathOf(effect.end, fn.node).caught !== undefined && callsIn(fn).some(answers);
}

/** Not to wait for a notice is a fair choice. Not to wait for the one change that a handler is for is none. */
function isWhatItIsFor({ handler }: Entry, effect: KnownOperation, stop: Ref): boolean {
  if (!handler || !isPurposeOf(handler, effect)) return false;
  const isOnlyMessage = (): boolean =>
    (consequenceOf(effect) === "message" || postsToChat(effect)) &&
    statedHarm(handler, effect.call) === "message" &&
    writesBeside(effect, handler).every((one) => one.call.node === effect.call.node || harmOfCall(one) === undefined);
  const isAllWork =
    (stop.frame === handler.fn.frame ? holdsAllWork(handler, stop.node) : isAllOfService(handler, stop)) ||
    isOnlyMessage();
  // A tool may start long work, and say so.
  const code = [handler.fn.node, stop.frame.call?.fn ?? []].flat();
  return isAllWork && !code.flatMap(spellingsIn).some((text) => LEFT_RUNNING.test(text));
}

/** A tool hands all its work to a helper, which waits for nothing and makes this one call. */
function isAllOfService(handler: Handler, { node, frame }: Ref): boolean {
  const service = frame.call;
  if (!service || handler.spec.kind !== "tool" || service.site.frame !== handler.fn.frame) return false;
  const body = { node: service.fn, frame };
  return (
    holdsAllWork(handler, service.site.node) &&
    awaitsIn(service.fn).length === 0 &&
    sitesIn(body).every(({ call }) => contains(node, call.node))
  );
}

/** Work that matters, left running by a serverless route. The platform may freeze the process once the route has answered. */
function outlivesRequest({ body }: Entry, effect: KnownOperation, site: Ref): boolean {
  if (!endsRequest(body) || writtenIn(site.node) !== body.node || !isCall(site.node)) return false;
  const asksModel = operationsAt(refTo(site.node, site)).some(({ does }) => does === "model");
  const isOutward = effect.movesMoney || consequenceOf(effect) === "message";
  // Next.js also runs as a server, which goes on with the work.
  const isAllItDoes =
    effect.known.request?.method === "POST" &&
    !sitesIn(body).some(({ call, operations }) => !contains(site.node, call.node) && operations.length > 0);
  // What the route waits for after that gives a quick write the time to land.
  const isLastWrite = (): boolean =>
    isOnOwnStore(effect) &&
    effect.does !== "delete" &&
    !isSideWrite(effect, []) &&
    !callsIn(body).some((call) => isAwaited(call) && writtenIn(call) === body.node && canReach(site.node, call));
  const matters = asksModel || isAllItDoes || reachesPersonOrMoney(effect) || isLastWrite();
  return (asksModel && isOutward) || (matters && isServerless(body.frame));
}

/** Work that catches its own failure is written to be left running, and a server of one's own lets it finish. */
function seesToItself({ handler, body }: Entry, effect: KnownOperation): boolean {
  if (handler && handler.spec.kind !== "route") return false;
  const isCaught = failurePathOf(effect.end, body.node).hops.find(({ is }) => is !== "left")?.is === "caught";
  return isCaught && (endsRequest(body) ? isSelfHosted(body.frame) : !isServerless(body.frame));
}
