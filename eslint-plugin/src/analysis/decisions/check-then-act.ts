import { wordsIn } from "../../catalog/words.ts";
import { callsIn } from "../handlers/callbacks.ts";
import type { Handler } from "../handlers/handler.ts";
import { harmOfThing } from "../heuristics/harm.ts";
import { NAMES_KEY } from "../heuristics/keys.ts";
import { MODEL_USAGE, SCARCE, TROUBLE_COUNT, WORTH } from "../heuristics/limits.ts";
import { WRITES_AS_ONE } from "../heuristics/races.ts";
import { BOOKING, CASHED_IN, CLAIM, END_OF_RUN } from "../heuristics/records.ts";
import { harmOfCall, isOnOwnStore } from "../model/consequence.ts";
import { namedEffectAt } from "../model/inferred.ts";
import { beginsTransaction } from "../model/locks.ts";
import { callOfSite, callsNear, nearby } from "../model/nearby.ts";
import { isProtectedBy } from "../model/protection.ts";
import { isBookkeeping } from "../operations/bookkeeping.ts";
import { isOnFile, isRead, isWrite } from "../operations/operation.ts";
import { addressOf, columnsOf, fieldsOf, payloadOf, subjectOf } from "../operations/parts.ts";
import { sitesIn, type Site } from "../operations/reach.ts";
import { changesOf, isSum } from "../operations/written.ts";
import { canReach, catchAround } from "../syntax/control.ts";
import { calleeName, findAll, spellingsIn, spells, startOf, type Body, type Node } from "../syntax/nodes.ts";
import { liftTo } from "../values/flow.ts";
import { refTo, remembered, type Frame, type Ref } from "../values/frame.ts";
import { isAtomic } from "./atomic.ts";
import { namesStakes } from "./candidates.ts";
import { isLimit, type Check } from "./check.ts";
import { actsIn, actsNear, ownFaults, placeFor, racedFunctionsIn } from "./deciding-functions.ts";
import { gatesBefore, gatesOn, type Gate } from "./gates.ts";
import { isSummed, limitIn } from "./limits.ts";
import { isOutward, looksForClash, picksUnmarked, questionIn } from "./marks.ts";
import { pauseBetween, waitsLong } from "./pauses.ts";
import { sameResource } from "./relation.ts";
import { readsBehind, usesOf, type Act, type Read } from "./uses.ts";

export interface Race extends Check {
  /** Where to report it, in the checked file. */
  readonly at: Ref;
  readonly handler: Handler | undefined;
  /** Often harmless, or stopped by something that the code does not show, such as a unique index. */
  readonly isDoubtful: boolean;
}

export const racesIn = (frame: Frame): Race[] => ownFaults(frame, foundIn, ({ mark }) => mark.site.call);

const foundIn = remembered((program: Ref): Race[] => {
  const races: Race[] = [];
  const reported = new Set<Node>();
  for (const { body, handler } of racedFunctionsIn(program)) {
    for (const check of checksIn(body)) {
      const at = placeFor(program.frame, check.mark.site.call, handler);
      const calls = [check.read, check.mark].map(({ site }) => site.call.node);
      if (!at || calls.some((call) => reported.has(call)) || !canBeRaced(check, handler) || isAtomic(check, handler))
        continue;
      for (const call of calls) reported.add(call);
      races.push({ ...check, at, handler, isDoubtful: isDoubtful(check) });
    }
  }
  return races;
});

export function canBeRaced(check: Check, handler: Handler | undefined): boolean {
  const { body, mark, asks } = check;
  if (handler || mark.operation.known.sdk.isSharedByRuns || hasHighStakes(check)) return true;
  return asks !== "picked" && sitesIn(body).some(({ operations }) => operations.some(waitsLong));
}

/** The loser of the race overdraws a balance, is paid or credited again, or books a place that is taken. */
function hasHighStakes({ body, read, gate, mark, asks, effect }: Check): boolean {
  if (!gate || !namesStakes(body) || !isOnOwnStore(mark.operation) || isOnFile(mark.operation)) return false;
  // A record that holds its own limit beside its count is a voucher or a room, and each one past that is a gift.
  const fields = new Set(gate.uses.flatMap(({ field }) => field ?? []));
  if (asks === "record") return fields.size > 1 || [...fields].some((field) => WORTH.test(field));
  if (effect) return effect.operation.movesMoney || isNotedAfter(read, effect, mark) || isCredit(body, effect, mark);
  return mark.operation.does === "create" && BOOKING.test(subjectOf(mark.operation)) && looksForClash(read.operation);
}

function isDoubtful(check: Check): boolean {
  const { gate, effect, read } = check;
  if (isLimit(check)) return (gate !== undefined && spells(gate.test.node, TROUBLE_COUNT)) || isSoftCap(check);
  return !effect && check.asks !== "free" && !looksForClash(read.operation);
}

/** A bound on how many messages or settings one may keep. One too many costs nothing, unlike a seat, a sum or a model's run. */
function isSoftCap({ gate, read, mark: { operation: write }, effect, pause }: Check): boolean {
  const isCounter = /^(h?incr|decr)/i.test(calleeName(write.call.node) ?? "");
  if (write.does !== "create" || isCounter || !isOnOwnStore(write)) return false;
  // What a model's call costs is known only after it, so the last call passes such a bound with or without a race.
  if (fieldsOf(write).some(({ name }) => MODEL_USAGE.test(name))) return true;
  if (isSummed(read.operation) || effect?.operation.movesMoney) return false;
  // A daily quota of chat messages is overshot by the few that one person sends at once.
  const isChat = harmOfThing(wordsIn(subjectOf(write))) === "message";
  if ((pause && waitsLong(pause.operation) && !isChat) || harmOfCall(write) !== undefined) return false;
  return !SCARCE.test([subjectOf(write), ...(gate ? spellingsIn(gate.test.node) : [])].join(" "));
}

/** Read backwards, this gives the latest site first, and each site's reads in their order. */
const checkedReadsNear = nearby((body) => sitesIn(body).flatMap((site) => readsAt(site).reverse()), callOfSite);

/** For each write, the latest read comes first: it is the one that the act rests on. */
const checksIn = remembered((body: Ref<Body>): Check[] =>
  actsIn(body).flatMap((mark) => {
    const { node } = mark.site.call;
    const reads = catchAround(node, body.node)
      ? []
      : readsBehind(body, mark, checkedReadsNear(body, node)).toReversed();
    return reads.flatMap((read) => {
      const follows = mark.site !== read.site && canReach(read.site.end.node, node);
      return follows && sameResource(read.operation, mark.operation) ? (checkOf(body, read, mark) ?? []) : [];
    });
  }),
);

export const checksNear = nearby(checksIn, ({ mark }) => mark.site.call.node);

/** A helper that also writes what it reads, such as `reserveSlot`, is judged on its own. */
const readsAt = (site: Site): Read[] =>
  site.operations
    .filter(isRead)
    .filter((read) => !site.operations.some((one) => isWrite(one) && sameResource(read, one)))
    .map((operation) => ({ site, operation }));

const namedSendsIn = remembered((body: Ref<Body>): Act[] =>
  callsIn(body).flatMap((node) => {
    const call = refTo(node, body);
    const operation = namedEffectAt(call);
    return operation?.does === "send" ? { site: { call, end: call, operations: [operation] }, operation } : [];
  }),
);

function checkOf(body: Ref<Body>, read: Read, mark: Act): Check | undefined {
  const gates = gatesBefore(body, read, mark);
  const check = (gate: Gate | undefined, asks: Check["asks"]): Check => {
    const isAllowed = (act: Act): boolean =>
      !catchAround(act.site.call.node, body.node) && isAllowedBy(body, read, gate, act, mark);
    const pause = pauseBetween(body, read, mark);
    // A name is weak evidence, so it counts only where a model or a person holds the window open.
    const effect =
      actsNear(body, mark.site.call.node).find(isAllowed) ??
      (pause && waitsLong(pause.operation) ? namedSendsIn(body).find(isAllowed) : undefined);
    return { body, read, gate, mark, asks, effect, pause };
  };
  // Of `size > most` and `used + size > most`, it is the second that two runs can overrun.
  const addsUp = ({ test }: Gate): number => Number(findAll(test.node, isSum).length > 0);
  for (const gate of gates.toSorted((a, b) => addsUp(b) - addsUp(a))) {
    const extent = limitIn(body, read, gate, mark);
    if (extent) return check(gate, extent);
  }
  // A whole file that is loaded and saved is a read-modify-write, whatever is tested on the way.
  if (isOnFile(mark.operation)) return undefined;
  for (const gate of gates) {
    const question = questionIn(body, read, gate, mark);
    const found = question && check(gate, question);
    if (found && isRepeatable(found)) return found;
  }
  const found = picksUnmarked(body, read, mark) ? check(undefined, "picked") : undefined;
  return found && isRepeatable(found) ? found : undefined;
}

function isRepeatable({ body, read, asks, effect, mark }: Check): boolean {
  if (asks === "free") return true;
  if (!effect) return asks === "absent" && mark.operation.does === "create" && !mark.operation.known.spec.adds;
  if (asks !== "waiting" && asks !== "picked") return true;
  // Across a model or a person, the state may have changed for any reason. That is a stale decision.
  const pause = pauseBetween(body, read, effect);
  return !pause || !waitsLong(pause.operation) || (asks === "picked" && !effect.operation.movesMoney);
}

/** A sum that is added for a record, which is marked as used, or for an event, which is then noted as handled. */
function isCredit(body: Ref<Body>, { site, operation }: Act, mark: Act): boolean {
  if (!changesOf(operation).some(({ name, isRelative }) => isRelative && WORTH.test(name))) return false;
  // An update with no condition works for both runs, in a transaction too. There, a unique index would undo a second note.
  if (mark.operation.does === "update")
    return changesOf(mark.operation).some(
      ({ name, constant }) => CASHED_IN.test(constant ?? name) || END_OF_RUN.test(constant ?? ""),
    );
  return (
    CLAIM.test(subjectOf(mark.operation)) &&
    canReach(site.end.node, mark.site.call.node) &&
    !callsNear(body, site.call.node).some(
      (call) => beginsTransaction(call) || WRITES_AS_ONE.test(calleeName(call) ?? ""),
    )
  );
}

/** A row is added for a request whose key was looked up, and that key is stored only afterwards, in another table. */
const isNotedAfter = (read: Read, { site, operation }: Act, mark: Act): boolean =>
  columnsOf(read.operation).some((column) => NAMES_KEY.test(column)) &&
  operation.does === "create" &&
  !isBookkeeping(operation) &&
  !sameResource(operation, mark.operation) &&
  !fieldsOf(operation).some(({ name }) => NAMES_KEY.test(name)) &&
  canReach(site.end.node, mark.site.call.node) &&
  !isProtectedBy(operation, "transaction");

function isAllowedBy(body: Ref<Body>, read: Read, gate: Gate | undefined, act: Act, mark: Act): boolean {
  const [{ node }, { operation }] = [act.site.call, act];
  if (
    act.site === mark.site ||
    act.site === read.site ||
    !(isOutward(operation, body) || isCredit(body, act, mark) || isNotedAfter(read, act, mark))
  )
    return false;
  const onOnePath = canReach(act.site.end.node, mark.site.call.node) || canReach(mark.site.end.node, node);
  if (!onOnePath || startOf(node) < startOf(read.site.call.node)) return false;
  if (gate) return gatesOn(body, read, node).some(({ test }) => test.node === gate.test.node);
  const sent = [...addressOf(operation), ...payloadOf(operation)].flatMap((value) => liftTo(body, value));
  return usesOf(body, read, sent, true).length > 0;
}
