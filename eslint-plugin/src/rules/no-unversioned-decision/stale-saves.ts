import { waitsLong } from "../../analysis/decisions/pauses.ts";
import { sameResource } from "../../analysis/decisions/relation.ts";
import {
  hasSameKey,
  isKeptApart,
  placeIn,
  precedes,
  roundTripsIn,
  takenFrom,
  type RoundTrip,
} from "../../analysis/decisions/round-trips.ts";
import { holdsSettings } from "../../analysis/handoffs/state-files.ts";
import { REPLACES_WHOLE, TELLS_STORE } from "../../analysis/heuristics/accessors.ts";
import { PROMPT } from "../../analysis/heuristics/races.ts";
import { proofsOn } from "../../analysis/model/claims.ts";
import { isOnFile, isRead, isWrite } from "../../analysis/operations/operation.ts";
import { operationsAt, operationsIn } from "../../analysis/operations/reach.ts";
import { oncePerPlace } from "../../analysis/ownership.ts";
import {
  argumentsOf,
  calleeName,
  calleeOf,
  isSameAccess,
  memberOn,
  variablesIn,
  withWrappers,
  type CallNode,
} from "../../analysis/syntax/nodes.ts";
import { refTo, type Frame, type Ref } from "../../analysis/values/frame.ts";

/** A whole record is loaded from a store that no catalog knows, and saved again after a model or a person has answered. */
export interface StaleSave extends RoundTrip {
  readonly pause: Ref<CallNode>;
  readonly waitsFor: "model" | "person";
  readonly at: Ref;
}

export const staleSavesIn = (frame: Frame): StaleSave[] =>
  oncePerPlace(roundTripsIn(frame).flatMap((trip) => staleSaveOf(trip) ?? []));

function staleSaveOf(trip: RoundTrip): StaleSave | undefined {
  const { read, write, steps } = trip;
  const values = argumentsOf(write.node).map((node) => refTo(node, write));
  const between = steps.filter((call) => precedes(read, call) && precedes(call, write));
  if (between.length === 0 || !REPLACES_WHOLE.test(calleeName(write.node) ?? "")) return undefined;
  const isWhole = ([member]: readonly string[]): boolean => !member || /^(concat|map|filter|slice)$/.test(member);
  if ((values.length > 1 && !hasSameKey(trip)) || !values.some((value) => takenFrom(read, value).some(isWhole)))
    return undefined;
  const slow = between.flatMap((call) => slowAnswerOf(call) ?? []).at(-1);
  // A second read that only lends one field leaves the others as old as they were.
  const readsAgain = (call: Ref<CallNode>): boolean =>
    calleeName(call.node) === calleeName(read.node) &&
    isSameAccess(calleeOf(call.node), calleeOf(read.node)) &&
    (!memberOn(withWrappers(call.node)) || proofsOn(write).some(({ test }) => takenFrom(call, test).length > 0));
  if (!slow || between.some((call) => precedes(slow.pause, call) && readsAgain(call))) return undefined;
  return isCatalogued(trip) || isKeptApart(trip) ? undefined : { ...trip, ...slow, at: placeIn(write) };
}

function slowAnswerOf(pause: Ref<CallNode>): Pick<StaleSave, "pause" | "waitsFor"> | undefined {
  const does = operationsAt(pause).find(waitsLong)?.does;
  const isGivenPrompt = argumentsOf(pause.node).some((value) =>
    variablesIn(value).some(({ name }) => PROMPT.test(name)),
  );
  const waitsFor = does === "person" ? does : "model";
  return does || (isGivenPrompt && !TELLS_STORE.test(calleeName(pause.node) ?? "")) ? { pause, waitsFor } : undefined;
}

/** What the catalog knows is judged by its columns and filters. A file that is spelled in two ways is not. */
function isCatalogued({ fn, read, write }: RoundTrip): boolean {
  const [reads, writes] = [operationsAt(read).filter(isRead), operationsAt(write).filter(isWrite)];
  return (
    writes.some((one) => !isOnFile(one) || holdsSettings(one)) ||
    (writes.some((one) => reads.some((other) => sameResource(one, other))) && operationsIn(fn).some(waitsLong))
  );
}
