import { STORES } from "../../catalog/stores.ts";
import { FLAG_FIELD, ID_FIELD, STATE_FIELD, TIME_FIELD } from "../heuristics/fields.ts";
import { TAKES_SEVERAL, TROUBLE_COUNT } from "../heuristics/limits.ts";
import {
  BOOKING,
  DONE,
  DONE_FLAG,
  KEPT_COPY,
  MESSAGE_URL,
  NOT_A_MARK,
  REFRESH_URL,
  START_FIELD,
  TAKEN_BY,
} from "../heuristics/records.ts";
import { comparisonsOf, textOf } from "../operations/filters.ts";
import { isOnFile, type KnownOperation } from "../operations/operation.ts";
import { columnsOf, subjectOf } from "../operations/parts.ts";
import { changesOf, sameName, type Change } from "../operations/written.ts";
import { turnsRunsAway } from "../syntax/control.ts";
import { calleeName, findAll, isTrue, type Body } from "../syntax/nodes.ts";
import { distanceTo } from "../values/distance.ts";
import { liftTo } from "../values/flow.ts";
import { refTo, type Ref } from "../values/frame.ts";
import { constantString, soleExpression } from "../values/resolve.ts";
import { identityOf } from "../values/text.ts";
import { actsNear } from "./deciding-functions.ts";
import { foundBy, isFilled, type Gate } from "./gates.ts";
import { isTally } from "./limits.ts";
import { relationOf } from "./relation.ts";
import { usesOf, type Act, type Read } from "./uses.ts";

/**
 * How a test asks "is it done already?". `absent`: by a record that the write adds. `unmarked`: by the very value that
 * the write stores. `waiting`: by a state that the write ends, and that other things can end too. `free`: by the
 * column for whoever has taken the record.
 */
export type Question = "absent" | "unmarked" | "waiting" | "free";

export function questionIn(body: Ref<Body>, read: Read, gate: Gate, { operation: write }: Act): Question | undefined {
  const { holds, test, uses } = gate;
  const adds = write.does === "create" || write.does === "replace" || calleeName(write.call.node) === "upsert";
  const foundNone = foundBy(gate, isTally(read.operation)) === false;
  if (foundNone && adds) return listsHistory(read.operation) ? undefined : "absent";
  if (write.does === "create") return undefined;

  const change = changesOf(write).find(({ name }) => uses.some(({ field }) => sameName(field, name)));
  if (!change || change.isRelative || relationOf(body, read, write) !== "same") return undefined;
  const { node } = test;
  const isEmpty = holds !== undefined && isFilled(node, holds) === false;
  if (isEmpty && change.constant === undefined && TAKEN_BY.test(change.name)) return "free";
  if (isEmpty && (keepsNewId(body, change) || raisesFlag(change))) return "unmarked";
  if (ID_FIELD.test(change.name)) {
    if (!isEmpty || change.constant !== undefined || !gate.condition || !turnsRunsAway(gate.condition))
      return undefined;
    return turnsAway(gate) ? "free" : KEPT_COPY.test(change.name) ? undefined : "unmarked";
  }
  // As in `!lastSentAt || isOld(lastSentAt)`, where no one test decides.
  if (holds === undefined) return isMark(change.name) && DONE.test(change.name) ? "unmarked" : undefined;
  if (isEmpty) return isMark(change.name) ? "unmarked" : undefined;
  if (node.type !== "BinaryExpression") return undefined;
  if (isCaughtUpWith(gate, change, holds)) return "unmarked";
  // A pause between two sends, such as one reminder a day.
  if (/^[<>]/.test(node.operator)) return isMark(change.name) && TIME_FIELD.test(change.name) ? "unmarked" : undefined;
  const compared = constantString(refTo(node.right, test));
  if (compared === undefined || change.constant === undefined || TROUBLE_COUNT.test(change.constant)) return undefined;
  const isEqual = node.operator.startsWith("=") === holds;
  return compared === change.constant ? (isEqual ? undefined : "unmarked") : isEqual ? "waiting" : undefined;
}

/** The latest twenty rows are read to be used. To ask whether there is one, nobody takes more than one. */
const listsHistory = (read: KnownOperation): boolean => TAKES_SEVERAL.test(textOf(read));

/** Whether a column gets the id of something that the function has just made in another system. */
function keepsNewId(body: Ref<Body>, { name, value }: Change): boolean {
  const nodes = value && !KEPT_COPY.test(name) ? liftTo(body, value) : [];
  return nodes.some((node) =>
    actsNear(body, node).some((act) => isOutward(act.operation, body) && usesOf(body, act, [node], false).length > 0),
  );
}

/** The code goes on while a column is below a value, such as a month, or differs from it. The write sets it to that value. */
function isCaughtUpWith({ test }: Gate, { value }: Change, holds: boolean): boolean {
  const { node } = test;
  if (node.type !== "BinaryExpression" || !value || constantString(value) !== undefined) return false;
  const goesOnWhileBehind = holds ? /^(<|!==?)$/ : /^(>=|===?)$/;
  return goesOnWhileBehind.test(node.operator) && identityOf(refTo(node.right, test)) === identityOf(value);
}

/** The second to come gets an error, so the column says who has the record. To fill a gap, the code would just go on. */
const turnsAway = ({ condition }: Gate): boolean =>
  !!condition?.test.parent && findAll(condition.test.parent, (node) => node.type === "ThrowStatement").length > 0;

const raisesFlag = ({ value }: Change): boolean => isTrue(value && soleExpression(value)?.node);

const isMark = (name: string): boolean =>
  !NOT_A_MARK.test(name) && [FLAG_FIELD, DONE_FLAG, STATE_FIELD].some((guess) => guess.test(name));

/** Whether a read picks the records that are still to do, by a column that the write then marks. */
export function picksUnmarked(body: Ref<Body>, read: Read, { operation: write }: Act): boolean {
  if (write.does !== "update") return false;
  const columns = [...comparisonsOf(read.operation).keys()].filter(isMark);
  const marksDone = ({ name, constant }: Change): boolean =>
    columns.some((column) => sameName(column, name)) && DONE.test(constant ?? name);
  return changesOf(write).some(marksDone) && relationOf(body, read, write) === "same";
}

/** Whether a read looks for an overlap, which no unique index would refuse. */
export function looksForClash(read: KnownOperation): boolean {
  const ordered = [...comparisonsOf(read)].flatMap(([column, how]) => (how === "order" ? column : []));
  return (
    [subjectOf(read), ...columnsOf(read)].some((name) => BOOKING.test(name)) ||
    /\boverlaps\b|&&/i.test(read.known.statement?.where ?? "") ||
    (ordered.length > 1 && ordered.some((column) => START_FIELD.test(column)))
  );
}

/** A request that lies deeper in helpers is their own step, such as signing in. */
const MAX_DISTANCE_OF_REQUEST = 1;

/** An act that others see, and that doing twice does twice: money, a message, a record in another's system. */
export function isOutward(write: KnownOperation, body: Ref<Body>): boolean {
  const { does, movesMoney, known, call } = write;
  if (movesMoney || does === "send") return !isQueued(write);
  if (does !== "create" || isOnFile(write)) return false;
  if (!known.request) return known.sdk.isEditedByPeople === true || !STORES.includes(known.sdk);
  const isNear = distanceTo(call, body.frame) <= MAX_DISTANCE_OF_REQUEST;
  return MESSAGE_URL.test(known.request.address) || (isNear && !REFRESH_URL.test(known.request.address));
}

export const isQueued = ({ does, known }: KnownOperation): boolean => does === "send" && known.sdk.isQueue === true;
