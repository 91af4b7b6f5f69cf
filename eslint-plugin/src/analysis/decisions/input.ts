import { FLAG_FIELD, PROGRESS_VALUE, STATE_FIELD } from "../heuristics/fields.ts";
import { sitesNear } from "../model/nearby.ts";
import { isOnFile, isWrite, type KnownOperation } from "../operations/operation.ts";
import { fieldsOf, filterOf, payloadOf } from "../operations/parts.ts";
import { isConditional } from "../operations/written.ts";
import { canReach, conditionsOn } from "../syntax/control.ts";
import { testsIn } from "../syntax/named-values.ts";
import { endOf, stringOf, withWrappers, type Body } from "../syntax/nodes.ts";
import { distanceTo } from "../values/distance.ts";
import { liftTo } from "../values/flow.ts";
import type { Ref } from "../values/frame.ts";
import { constantString } from "../values/resolve.ts";
import { takesFreshVersion } from "./fresh-version.ts";
import { gatesInside } from "./gates.ts";
import { pauseBetween, pauseInside, waitsLong, type Pause } from "./pauses.ts";
import { isReadModifyWrite } from "./read-modify-write.ts";
import { relationOf, sameResource, type Relation } from "./relation.ts";
import { isLocked, stillHolds } from "./still-holds.ts";
import { canChange, onlyTestsPresence, usesOf, variableNameOf, type Act, type Read, type Use } from "./uses.ts";

/** A read that a write depends on, and that nothing checks again. */
export interface Input extends Read {
  readonly relation: Relation;
  /** Undefined for a plain read-modify-write. */
  readonly pause: Pause | undefined;
  /** All that the decision takes from it. */
  readonly uses: readonly Use[];
  /** The write has a condition, but on a version that was read after the pause. */
  readonly hasFreshVersion?: boolean;
}

export interface Decision {
  readonly body: Ref<Body>;
  readonly act: Act;
  readonly inputs: readonly [Input, ...Input[]];
  /** Further writes that rest on the same read. */
  readonly laterActs: Act[];
}

/** A write that lies deeper in helpers is their own step, and not the act that was decided. */
const MAX_DISTANCE_OF_ACT = 2;

/** The read as an input of the write, if the write depends on it in a way that a change would spoil. */
export function inputOf(body: Ref<Body>, read: Read, act: Act, reads: readonly Read[]): Input | undefined {
  const { operation } = act;
  if (read.site === act.site || !canReach(read.site.end.node, act.site.call.node)) return undefined;
  // A new row in another table overwrites nothing.
  const isInsert = operation.does === "create" && !operation.movesMoney && !operation.known.request;
  if (isInsert && !reads.some((other) => sameResource(other.operation, operation))) return undefined;
  // With no pause, only a write to what was read can be at fault.
  const pause = pauseBetween(body, read, act);
  if (!pause && !sameResource(read.operation, operation)) return undefined;

  const sent = payloadOf(operation).flatMap((value) => liftTo(body, value));
  const tests = conditionsOn(act.site.call.node, body.node)
    .filter(({ test }) => endOf(test) >= endOf(read.site.call.node))
    .flatMap(({ test }) => testsIn(test));
  const testedDirectly = [
    ...tests.flatMap((test) => usesOf(body, read, [test], false).filter((use) => !onlyTestsPresence(test, use))),
    ...(pauseInside(act) ? gatesInside(body, read, act) : []).flatMap(({ test, uses }) =>
      uses.filter((use) => !onlyTestsPresence(test.node, use)),
    ),
  ];
  // `if (!approved)` tests an answer about the record.
  const judged = (pause?.operation.does === "wait" ? [] : tests).flatMap((test) =>
    usesOf(body, read, [test], false).length === 0 ? usesOf(body, read, [test], true) : [],
  );
  const written = [...usesOf(body, read, sent, true), ...(pause ? replacedBySummary(body, read, act, pause) : [])];
  const uses = [...written, ...testedDirectly, ...judged];
  if (!uses.some(canChange)) return undefined;

  // A helper that looks up an id gives nothing that can change.
  if (pause && /^id$|[a-z](Id|_id)$/.test(variableNameOf(read) ?? "")) return undefined;

  const relation = relationOf(body, read, operation);
  const input: Input = { ...read, relation, pause, uses };
  const waitedLong = pause !== undefined && waitsLong(pause.operation);
  const isFault = (): boolean => {
    if (relation === "same") {
      // A job's note of how it ended, or a file that is replaced outright, takes nothing from what was read.
      if (
        !written.some(canChange) &&
        (isOnFile(operation) || (!testedDirectly.some(isState) && marksProgress(operation)))
      )
        return false;
      return (
        waitedLong ||
        (pause !== undefined && !isOnFile(operation)) ||
        isReadModifyWrite(body, input, act, usesOf(body, read, sent, false))
      );
    }
    if (!pause || isOnFile(read.operation) || isOnFile(operation)) return false;
    // A request to another service takes a moment. Only a state that the code itself tests is worth checking across it.
    if (pause.operation.does === "work" && !testedDirectly.some(isState)) return false;
    if (operation.movesMoney) return relation === "about" || [...testedDirectly, ...judged].some(canChange);

    // Most of what a model is shown is mere context, so for other acts the code must test the record's state itself.
    const testsState = testedDirectly.some(isState);
    if (distanceTo(operation.call, body.frame) > MAX_DISTANCE_OF_ACT) return false;
    if (operation.known.request) return waitedLong && relation === "about" && (testsState || judged.some(canChange));
    // Where the write changes one record that was read, each other record that allowed it counts too.
    const isSecondInput = isConditional(operation)
      ? distanceTo(operation.call, body.frame) <= 1
      : distanceTo(operation.call, body.frame) === 0 &&
        reads.some((other) => other !== read && relationOf(body, other, operation) === "same");
    return waitedLong && testsState && (operation.does === "send" ? relation === "about" : isSecondInput);
  };
  if (!isFault()) return undefined;
  if (waitedLong && relation === "same" && takesFreshVersion(body, read, act, pause.site) && !isLocked(read, act))
    return { ...input, hasFreshVersion: true };
  return stillHolds(body, read, act, relation, pause?.site ?? read.site) ? undefined : input;
}

/** What a model was shown of a list that is then cleared and filled with its answer. Entries added meanwhile are lost. */
export function replacedBySummary(body: Ref<Body>, read: Read, { site, operation }: Act, pause: Pause): Use[] {
  if (operation.does !== "delete" || pause.operation.does !== "model" || isOnFile(operation)) return [];
  const lifted = (values: readonly Ref[]): Ref["node"][] => values.flatMap((value) => liftTo(body, value));
  if (!sameResource(read.operation, operation) || usesOf(body, read, lifted(filterOf(operation)), false).length > 0)
    return [];
  return sitesNear(body, site.call.node)
    .filter(({ call }) => canReach(site.end.node, call.node))
    .flatMap(({ operations }) => operations.filter(isWrite))
    .filter((write) => write.does === "create" && sameResource(write, operation))
    .flatMap((write) => usesOf(body, read, lifted(payloadOf(write)), true));
}

const marksProgress = (write: KnownOperation): boolean =>
  fieldsOf(write).some(({ name, value }) => STATE_FIELD.test(name) && PROGRESS_VALUE.test(constantString(value) ?? ""));

/** The whole value of a key, compared with a word, as in `mode !== "bot"`. */
export function isNamedMode({ field, path, node }: Use): boolean {
  const test = node && withWrappers(node).parent;
  return (
    field === undefined && path.length === 0 && test?.type === "BinaryExpression" && stringOf(test.right) !== undefined
  );
}

/** A status, a flag or a compared value. A test that some other field is filled in only checks the set-up. */
export function isState(use: Use): boolean {
  const { field, node } = use;
  const isCompared = node !== undefined && withWrappers(node).parent?.type === "BinaryExpression";
  if (isNamedMode(use)) return true;
  return field !== undefined && canChange(use) && (isCompared || STATE_FIELD.test(field) || FLAG_FIELD.test(field));
}
