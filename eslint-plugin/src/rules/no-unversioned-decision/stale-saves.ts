import { handlerRunning } from "../../analysis/decisions/overlap.ts";
import { waitsLong } from "../../analysis/decisions/pauses.ts";
import { holdsJson } from "../../analysis/decisions/read-modify-write.ts";
import { sameResource } from "../../analysis/decisions/relation.ts";
import {
  hasSameKey,
  isKeptApart,
  isLimitOn,
  placeIn,
  precedes,
  roundTripsIn,
  takenFrom,
  tripsInMemory,
  valuesRemadeBy,
  type RoundTrip,
} from "../../analysis/decisions/round-trips.ts";
import { holdsSettings } from "../../analysis/handoffs/state-files.ts";
import { REPLACES_WHOLE, TELLS_STORE } from "../../analysis/heuristics/accessors.ts";
import { TROUBLE_COUNT } from "../../analysis/heuristics/limits.ts";
import { PROMPT } from "../../analysis/heuristics/races.ts";
import { proofsOn } from "../../analysis/model/claims.ts";
import { isOnFile, isRead, isSynchronous, isWrite } from "../../analysis/operations/operation.ts";
import { operationsAt, operationsIn } from "../../analysis/operations/reach.ts";
import { isSum } from "../../analysis/operations/written.ts";
import { oncePerPlace } from "../../analysis/ownership.ts";
import {
  argumentsOf,
  calleeName,
  calleeOf,
  isSameAccess,
  memberOn,
  spells,
  variablesIn,
  withWrappers,
  type CallNode,
} from "../../analysis/syntax/nodes.ts";
import { refTo, type Frame, type Ref } from "../../analysis/values/frame.ts";

/** A whole record is loaded from a store that no catalog knows, and saved again after others may have changed it. */
export interface StaleSave extends RoundTrip {
  /** Undefined where a handler adds to a number or a list with no long wait. */
  readonly pause: { readonly call: Ref<CallNode>; readonly waitsFor: "model" | "person" } | undefined;
  readonly at: Ref;
}

export function staleSavesIn(frame: Frame): StaleSave[] {
  // A map gives the very object that it holds, so to change that and put it back loses nothing.
  const inMemory = tripsInMemory(frame).filter((trip) => valuesRemadeBy(trip).length > 0);
  return oncePerPlace([...roundTripsIn(frame), ...inMemory].flatMap((trip) => staleSaveOf(trip) ?? []));
}

function staleSaveOf(trip: RoundTrip): StaleSave | undefined {
  const { read, write, steps } = trip;
  const values = argumentsOf(write.node).map((node) => refTo(node, write));
  const between = steps.filter((call) => precedes(read, call) && precedes(call, write));
  if (!REPLACES_WHOLE.test(calleeName(write.node) ?? "")) return undefined;
  const isWhole = ([member]: readonly string[]): boolean => !member || /^(concat|map|filter|slice)$/.test(member);
  if ((values.length > 1 && !hasSameKey(trip)) || !values.some((value) => takenFrom(read, value).some(isWhole)))
    return undefined;
  const pause = between.flatMap((call) => slowAnswerOf(call) ?? []).at(-1);
  // A second read that only lends one field leaves the others as old as they were.
  const readsAgain = (call: Ref<CallNode>): boolean =>
    calleeName(call.node) === calleeName(read.node) &&
    isSameAccess(calleeOf(call.node), calleeOf(read.node)) &&
    (!memberOn(withWrappers(call.node)) || proofsOn(write).some(({ test }) => takenFrom(call, test).length > 0));
  if (between.some((call) => (!pause || precedes(pause.call, call)) && readsAgain(call))) return undefined;
  if ((!pause && !addsInHandler(trip)) || proofsOn(write).some(({ test }) => isLimitOn(trip, test))) return undefined;
  return isCatalogued(trip) || isKeptApart(trip) ? undefined : { ...trip, pause, at: placeIn(write) };
}

const addsInHandler = (trip: RoundTrip): boolean =>
  valuesRemadeBy(trip).some((node) => node.type === "ArrayExpression" || isSum(node)) &&
  !spells(trip.write.node, TROUBLE_COUNT) &&
  operationsAt(trip.write).every((one) => isWrite(one) && isOnFile(one) && !isSynchronous(one) && holdsJson(one)) &&
  handlerRunning(trip.fn) !== undefined;

function slowAnswerOf(call: Ref<CallNode>): StaleSave["pause"] {
  const does = operationsAt(call).find(waitsLong)?.does;
  const isGivenPrompt = argumentsOf(call.node).some((value) =>
    variablesIn(value).some(({ name }) => PROMPT.test(name)),
  );
  const waitsFor = does === "person" ? does : "model";
  return does || (isGivenPrompt && !TELLS_STORE.test(calleeName(call.node) ?? "")) ? { call, waitsFor } : undefined;
}

/** What the catalog knows is judged by its columns and filters. A file that is spelled in two ways is not. */
function isCatalogued({ fn, read, write }: RoundTrip): boolean {
  const [reads, writes] = [operationsAt(read).filter(isRead), operationsAt(write).filter(isWrite)];
  return (
    writes.some((one) => !isOnFile(one) || holdsSettings(one)) ||
    (writes.some((one) => reads.some((other) => sameResource(one, other))) && operationsIn(fn).some(waitsLong))
  );
}
