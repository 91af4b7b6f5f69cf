import { wordsIn } from "../../catalog/words.ts";
import { keptChangesIn } from "../decisions/kept-values.ts";
import { isTally } from "../decisions/limits.ts";
import { sameStore } from "../decisions/relation.ts";
import { precedes } from "../decisions/round-trips.ts";
import { STATE_FIELD, TIME_FIELD } from "../heuristics/fields.ts";
import { BOOKING, RECEIPTS, RECEIPT_ID, START_FIELD, UNIQUE_COLUMN } from "../heuristics/records.ts";
import { isAffirmed, isSaidOfCall, operationsBehind, proofsOn, otherWritesOf, type Proof } from "../model/claims.ts";
import { isOnOwnStore } from "../model/consequence.ts";
import { isProtectedBy } from "../model/protection.ts";
import { textOf } from "../operations/filters.ts";
import { isOnFile, isRead, isWrite, type KnownOperation } from "../operations/operation.ts";
import { columnsOf, fieldsOf, payloadOf, resourceOf, subjectOf, type WrittenField } from "../operations/parts.ts";
import { operationsIn } from "../operations/reach.ts";
import { changesOf, sameName } from "../operations/written.ts";
import { failureSignOf } from "../results/unread-failures.ts";
import { alwaysPrecedes, catchAround, conditionsOn, isAwaited } from "../syntax/control.ts";
import {
  bodyAround,
  calleeName,
  closest,
  functionAround,
  isCall,
  isSameAccess,
  receiverOf,
  spellingsIn,
  type Node,
} from "../syntax/nodes.ts";
import { refTo, routeTo, type Ref } from "../values/frame.ts";
import { constantString, resolve, soleExpression } from "../values/resolve.ts";
import { changesOnRetry } from "./instability.ts";
import type { Effect } from "./repeatable.ts";
import { stepAround } from "./repeatable.ts";

// The ways in which a run, with no key, leaves things so that a second one stops before the effect.

/** With `countsLater`, also by what it changes after the effect, which a crash between the two would skip. */
export const stopsItsRepeat = (effect: Effect, countsLater: boolean): boolean =>
  usesUpItsSource(effect.operation) ||
  replacesRows(effect.operation) ||
  isRecordedFirst(effect) ||
  followsReceipt(effect) ||
  takesItsSlot(effect.operation) ||
  closesItsGate(effect.operation, countsLater);

const isOnEveryWayTo = (call: Ref, earlier: Ref): boolean =>
  routeTo(call).some((stop) => stop.frame === earlier.frame && alwaysPrecedes(earlier.node, stop.node));

function usesUpItsSource(operation: KnownOperation): boolean {
  const { drains } = operation.known.spec;
  return (
    drains !== undefined &&
    payloadOf(operation)
      .flatMap(operationsBehind)
      .some(({ label }) => label === drains)
  );
}

/** The table is emptied, or a parent's rows are, and then filled again. */
const replacesRows = (insert: KnownOperation): boolean =>
  insert.does === "create" &&
  isOnOwnStore(insert) &&
  otherWritesOf(insert).some(
    (write) =>
      write.does === "delete" &&
      isOnSubjectOf(write, insert) &&
      !columnsOf(write).some((name) => UNIQUE_COLUMN.test(name)) &&
      isOnEveryWayTo(insert.call, write.call),
  );

/** "Already there? Else record it, and send": a second run finds the record, and stops before the effect. */
function isRecordedFirst({ entry, operation }: Effect): boolean {
  if (!isProtectedBy(operation, "lookup")) return false;
  const step = stepAround(operation.call);
  const earlier = operationsIn(entry.body).filter(
    ({ call }) => call !== operation.call && isOnEveryWayTo(operation.call, call) && stepAround(call) === step,
  );
  const read = new Set(earlier.filter(isRead).map(resourceOf));
  return earlier.filter(isWrite).some((write) => write.does === "create" && read.has(resourceOf(write) ?? ""));
}

/** A row with the event's own id goes in first, and its refusal ends the run. */
function followsReceipt({ entry, operation }: Effect): boolean {
  const isOfRequest = ({ name, value }: WrittenField): boolean =>
    RECEIPT_ID.test(name) && constantString(value) === undefined && !changesOnRetry(value, entry.handler);
  return otherWritesOf(operation).some(
    (write) =>
      write.does === "create" &&
      isOnOwnStore(write) &&
      RECEIPTS.test(wordsIn(subjectOf(write)).join(" ")) &&
      !failureSignOf(write) &&
      !/conflict|ignore|skipDuplicates/i.test(textOf(write)) &&
      fieldsOf(write).some(isOfRequest) &&
      isOnEveryWayTo(operation.call, write.call),
  );
}

/** The run goes on only if a look at the bookings allows it, and adds one. A second run finds that in its way. */
function takesItsSlot(effect: KnownOperation): boolean {
  const bookings = [effect, ...otherWritesOf(effect).filter(({ call }) => precedes(call, effect.call))].filter(
    (write) => write.does === "create" && isOnOwnStore(write) && BOOKING.test(subjectOf(write)),
  );
  const findsBooking = (read: KnownOperation): boolean =>
    isRead(read) && !isTally(read) && bookings.some((booking) => isOnSubjectOf(read, booking)) && picksByTime(read);
  return (bookings.length > 0 ? proofsOn(effect.call) : []).some(
    (proof) => !isSaidOfCall(proof) && !isCountAgainstLimit(proof) && operationsBehind(proof.test).some(findsBooking),
  );
}

const picksByTime = (read: KnownOperation): boolean =>
  columnsOf(read).some((name) => TIME_FIELD.test(name) || START_FIELD.test(name));

/** Where several may share a slot, a repeat passes while there is room. */
const isCountAgainstLimit = ({ test: { node } }: Proof): boolean =>
  node.type === "BinaryExpression" && /^[<>]/.test(node.operator);

/** The effect needs a record or a state, such as a token, a full cart or `pending`, that the same run takes away. */
function closesItsGate(effect: KnownOperation, countsLater: boolean): boolean {
  // A test in one branch does not stop a run that takes another.
  const isOnEveryWay = ({ test }: Proof): boolean => {
    const statement = closest(test.node, ({ type }) => type === "IfStatement");
    const whole = statement?.type === "IfStatement" ? statement.test : test.node;
    return isOnEveryWayTo(effect.call, refTo(whole, test));
  };
  const proofs = proofsOn(effect.call).filter(isOnEveryWay);
  if (proofs.some(takesEntry)) return true;
  const writes = otherWritesOf(effect).filter(
    ({ call, does }) =>
      does !== "create" &&
      (precedes(call, effect.call) || (countsLater && precedes(effect.call, call))) &&
      !routeTo(call).some(({ node, frame }) => catchAround(node, frame.call?.fn ?? frame.file.ast)) &&
      stepAround(call) === stepAround(effect.call),
  );
  return (writes.length > 0 ? proofs : []).some((proof) => {
    const reads = operationsBehind(proof.test).filter(isRead);
    return (
      new Set(reads.map(subjectOf)).size <= MAX_TABLES_OF_GATE &&
      reads.some((read) => writes.some((write) => isOnSubjectOf(read, write) && changesAnswer(write, read, proof)))
    );
  });
}

/** Of a helper that gathers more than this, it cannot be told which read a test is about. */
const MAX_TABLES_OF_GATE = 3;

const isOnSubjectOf = (read: KnownOperation, write: KnownOperation): boolean =>
  sameStore(read, write) && !isOnFile(read) && /\w/.test(subjectOf(read)) && subjectOf(read) === subjectOf(write);

function changesAnswer(write: KnownOperation, read: KnownOperation, proof: Proof): boolean {
  const { node } = proof.test;
  if (write.does === "delete") return isAffirmed(proof) && !isSaidOfCall(proof);
  const compared = node.type === "BinaryExpression" ? constantString(refTo(node.right, proof.test)) : undefined;
  const wanted = node.type === "BinaryExpression" && node.operator.startsWith("=") === proof.holds;
  return changesOf(write).some(({ name, value, constant, isRelative }) => {
    const isFixed = constant !== undefined || (!!value && isEmptyValue(soleExpression(value)?.node));
    if (isRelative) return false;
    // The read itself may pick only what is still to do.
    if (isFixed && STATE_FIELD.test(name) && isAffirmed(proof) && columnsOf(read).some((one) => sameName(one, name)))
      return true;
    if (!spellingsIn(node).some((text) => sameName(text, name))) return false;
    if (compared !== undefined) return constant !== undefined && (constant === compared) !== wanted;
    // `if (order.status === status) return`, and then that status is written.
    if (node.type === "BinaryExpression" && value && isSameAccess(node.right, value.node)) return !wanted;
    return isFixed && constant === undefined && isAffirmed(proof);
  });
}

/** `0`, `null`, `false` or `[]`. */
const isEmptyValue = (node: Node | undefined): boolean =>
  node?.type === "Literal" ? !node.value : node?.type === "ArrayExpression" && node.elements.length === 0;

/** The test is of what a helper has taken out of a map. */
function takesEntry(proof: Proof): boolean {
  const until = ({ node }: Ref): boolean => isCall(node) && calleeName(node) === "get" && !isAwaited(node);
  const isTaken = ({ node, frame }: Ref): boolean => {
    const map = isCall(node) ? receiverOf(node) : undefined;
    return keptChangesIn(frame).some(
      (change) =>
        change.does === "clears" &&
        !!map &&
        isSameAccess(change.state, map) &&
        functionAround(change.node) === functionAround(node) &&
        conditionsOn(change.node, bodyAround(node)).every(({ encloses }) => !encloses),
    );
  };
  const origins = isAffirmed(proof) ? resolve(proof.test, [], { until }) : [];
  return origins.some((origin) => origin.kind === "expression" && until(origin.ref) && isTaken(origin.ref));
}
