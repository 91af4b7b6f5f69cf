import { wordsIn } from "../../catalog/words.ts";
import { ID_FIELD, STATE_FIELD, TIME_FIELD } from "../heuristics/fields.ts";
import { harmOfThing } from "../heuristics/harm.ts";
import { WORTH } from "../heuristics/limits.ts";
import { RECORDING_STEP } from "../heuristics/outcomes.ts";
import {
  DONE,
  HOW_IT_WENT,
  KEPT_FOR_A_WHILE,
  OWN_UPKEEP,
  RUN_LEDGER,
  TOUCHED,
  TRAIL_OF_WORK,
  UNDER_WAY,
} from "../heuristics/records.ts";
import { consequenceOf, harmOfCall, isOnOwnStore } from "../model/consequence.ts";
import { comparisonsOf } from "../operations/filters.ts";
import { isRead, type KnownOperation } from "../operations/operation.ts";
import { columnsOf, subjectOf } from "../operations/parts.ts";
import { operationsIn } from "../operations/reach.ts";
import { changesOf, guardedChanges, hasPlainChanges, sameName, type Change } from "../operations/written.ts";
import {
  alwaysPrecedes,
  canReach,
  catchAround,
  conditionsOn,
  isDiscarded,
  leaves,
  provenBy,
} from "../syntax/control.ts";
import {
  accessPath,
  argumentsOf,
  bodyAround,
  contains,
  functionAround,
  stringOf,
  type Body,
  type Node,
} from "../syntax/nodes.ts";
import { refTo, type Ref } from "../values/frame.ts";
import { isClaimedAsDone, precedesFailure } from "./claims-of-success.ts";
import { effectSitesIn } from "./effects.ts";
import { followsFailure } from "./ways-out.ts";

/**
 * A write to the program's own store whose loss nobody would answer with a failure: a trail of the real work, a note of
 * its progress, a detail beside it, or a rollback on a path that has failed already. `stops` are the calls that lead to it.
 */
export function isSideWrite(write: KnownOperation, stops: readonly Ref[]): boolean {
  if (!isOnOwnStore(write)) return false;
  const table = wordsIn(subjectOf(write)).join(" ");
  const changes = write.does === "update" && hasPlainChanges(write) ? changesOf(write) : [];
  return (
    stops.some(isOnFailedPath) ||
    KEPT_FOR_A_WHILE.test(table) ||
    (write.does === "delete" && picksByAge(write)) ||
    (TRAIL_OF_WORK.test(table) && (write.does === "create" || isOptionalDelete(write))) ||
    keepsScoreOfRun(write, table) ||
    (write.does === "work" && isSideProcedure(write)) ||
    (changes.length > 0 && changes.every(onlyTellsOfProgress)) ||
    tidiesAfterCheckedWrite(write) ||
    (!settlesSomething(write) && (goesWithOtherWork(write) || fillsGap(write, changes)))
  );
}

const isOptionalDelete = (write: KnownOperation): boolean =>
  write.does === "delete" && optionalStepsAround(write.call).length > 0;

/** How a run ended, when, and how much it did. One that stores what the run has made is its work. */
function keepsScoreOfRun(write: KnownOperation, table: string): boolean {
  const changes = write.does !== "delete" && hasPlainChanges(write) ? changesOf(write) : [];
  const isLedger = RUN_LEDGER.test(table) || TRAIL_OF_WORK.test(table);
  const tellsOutcome = ({ name }: Change): boolean => HOW_IT_WENT.test(name) && !WORTH.test(name) && !DONE.test(name);
  const isScore = (change: Change): boolean =>
    tellsOutcome(change) ||
    TOUCHED.test(change.name) ||
    (isLedger && [STATE_FIELD, TIME_FIELD, HOW_IT_WENT].some((kind) => kind.test(change.name)));
  return changes.length > 0 && changes.every(isScore);
}

/** Its author has looked at the failure of the write before it, and lets this one go. */
function tidiesAfterCheckedWrite(write: KnownOperation): boolean {
  const isWeighty = ({ name }: Change): boolean => [STATE_FIELD, ID_FIELD, WORTH, DONE].some((kind) => kind.test(name));
  const isLight = write.does === "update" && hasPlainChanges(write) && !changesOf(write).some(isWeighty);
  return (
    isLight &&
    effectSitesIn(undefined, bodyOf(write)).some(
      ({ call, end, effects: [first] }) =>
        first.call.node === call.node &&
        first.known.sdk === write.known.sdk &&
        !isDiscarded(end.node) &&
        alwaysPrecedes(end.node, write.call.node) &&
        !contains(write.end.node, call.node),
    )
  );
}

/** A stored procedure is judged by its name and its arguments, as a statement is by its table and its columns. */
function isSideProcedure(write: KnownOperation): boolean {
  const [given] = argumentsOf(write.call.node);
  const name =
    given?.type === "TemplateLiteral" ? given.quasis.map(({ value }) => value.raw).join("") : (stringOf(given) ?? "");
  const changes = changesOf(write).filter((one) => !ID_FIELD.test(one.name));
  return (
    RECORDING_STEP.test(name) ||
    TRAIL_OF_WORK.test(wordsIn(name).join(" ")) ||
    (changes.length > 0 && changes.every(onlyTellsOfProgress))
  );
}

function isOnFailedPath({ node }: Ref): boolean {
  const fn = functionAround(node);
  return !!fn && (catchAround(node, fn) !== undefined || followsFailure(node, fn) || precedesFailure(node));
}

/** What is too old today is too old for the next run too. */
export const picksByAge = (write: KnownOperation): boolean =>
  [...comparisonsOf(write)].some(([column, how]) => how === "order" && TIME_FIELD.test(column));

const onlyTellsOfProgress = ({ name, constant }: Change): boolean =>
  TOUCHED.test(name) || OWN_UPKEEP.test(name) || (STATE_FIELD.test(name) && UNDER_WAY.test(constant ?? ""));

const bodyOf = ({ call }: KnownOperation): Ref<Body> => refTo(bodyAround(call.node), call);

/** Whether the answer or a later run goes by this write, as when it adds or removes a record, moves money, or sets a state or a mark. */
function settlesSomething(write: KnownOperation): boolean {
  const table = wordsIn(subjectOf(write));
  if (write.does === "create") return harmOfThing(table) !== "message";
  if (write.does === "work" || onlyClears(write)) return false;
  if (write.does === "delete" || harmOfCall(write) || consequenceOf(write) === "money") return true;
  if (isClaimedAsDone(write.end) && changesOf(write).every(({ name }) => !TIME_FIELD.test(name) || TOUCHED.test(name)))
    return true;
  const pickedBy = operationsIn(bodyOf(write))
    .filter(isRead)
    .filter((read) => subjectOf(read) === subjectOf(write))
    .flatMap(columnsOf);
  return changesOf(write).some(({ name, value }) =>
    TIME_FIELD.test(name)
      ? DONE.test(name) || pickedBy.some((column) => sameName(column, name))
      : STATE_FIELD.test(name) || WORTH.test(name) || value?.node.type === "Literal",
  );
}

function onlyClears(write: KnownOperation): boolean {
  const changes = changesOf(write).filter(({ name }) => !TOUCHED.test(name) && !ID_FIELD.test(name));
  return (
    changes.length > 0 && changes.every(({ value }) => value?.node.type === "Literal" && value.node.value === null)
  );
}

/** It sets a column only where that is empty, so the next run that meets the record tries again. */
function fillsGap(write: KnownOperation, [change, ...others]: readonly Change[]): boolean {
  const { node } = write.call;
  const emptyOnes = conditionsOn(node, bodyAround(node))
    .flatMap(({ test, outcome }) => provenBy(test, outcome))
    .flatMap(({ node: tested, holds }) => (holds ? [] : (accessPath(tested)?.names.at(-1) ?? [])));
  const isTested = emptyOnes.some((name) => sameName(name, change?.name)) || guardedChanges(write).length > 0;
  return others.length === 0 && isTested;
}

/** It follows another change in its function, or is an optional step on the way to one. */
function goesWithOtherWork(write: KnownOperation): boolean {
  const [body, { node }] = [bodyOf(write), write.call];
  const others = effectSitesIn(undefined, body).filter(({ call }) => !contains(write.end.node, call.node));
  const optional = optionalStepsAround(write.call);
  return others.some(
    ({ call, end }) =>
      (canReach(end.node, node) && !canReach(write.end.node, call.node)) ||
      (canReach(write.end.node, call.node) && optional.some((step) => !contains(step, call.node))),
  );
}

/** The `if`s around a call that have no other branch, and after which the function goes on either way. */
export const optionalStepsAround = ({ node }: Ref): Node[] =>
  conditionsOn(node, bodyAround(node)).flatMap(({ test: { parent: statement }, encloses }) =>
    encloses && statement?.type === "IfStatement" && !statement.alternate && !leaves(statement.consequent, true)
      ? [statement]
      : [],
  );
