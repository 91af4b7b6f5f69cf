import { HOW_MANY } from "../heuristics/accessors.ts";
import { TIME_FIELD } from "../heuristics/fields.ts";
import { ADDS_OR_TAKES, CLOCK, SEQUENCE, TALLIES, WHAT_IS_LEFT } from "../heuristics/limits.ts";
import { namesOf } from "../operations/api.ts";
import { textOf } from "../operations/filters.ts";
import { isOnFile, type KnownOperation } from "../operations/operation.ts";
import { columnsOf, payloadOf } from "../operations/parts.ts";
import { changesOf, isSum, sameName, type Change } from "../operations/written.ts";
import { statementsOf, turnsRunsAway } from "../syntax/control.ts";
import { indexOf } from "../syntax/file-index.ts";
import {
  accessPath,
  calleeName,
  closest,
  contains,
  findAll,
  isCall,
  isLoop,
  receiverOf,
  spellingsIn,
  spells,
} from "../syntax/nodes.ts";
import type { Body, CallNode, Node } from "../syntax/nodes.ts";
import { liftTo } from "../values/flow.ts";
import { refTo, type Ref } from "../values/frame.ts";
import { stopsOn, type Origin } from "../values/origin.ts";
import { resolve, soleExpression } from "../values/resolve.ts";
import { foundBy, type Gate } from "./gates.ts";
import { relationOf } from "./relation.ts";
import { isOrder, usesIn, type Act, type Read, type Use } from "./uses.ts";

/** Whether a read counts or sums records. */
export function isTally(read: KnownOperation): boolean {
  const { spec, request, statement } = read.known;
  if (spec.tallies === true || request) return !request;
  const isCounting = (call: CallNode): boolean => TALLIES.test(calleeName(call) ?? "");
  return (
    /\b(count|sum)\(|\bcount exact\b/i.test(textOf(read)) ||
    (!statement && findAll(read.end.node, isCall).some(isCounting))
  );
}

export const isSummed = (read: KnownOperation): boolean => /\b_?sum\b/i.test(textOf(read));

/** `record`: a number in one record or key. `records`: a count or a sum over many. */
export type Extent = "record" | "records";

/** What a test puts a limit on, if the write moves that very quantity. */
export function limitIn(body: Ref<Body>, read: Read, gate: Gate, { operation: write }: Act): Extent | undefined {
  const { node } = gate.test;
  const number = node.type === "BinaryExpression" && node.right.type === "Literal" ? node.right.value : undefined;
  if (!(isOrder(node) || number === 0) || spells(node, CLOCK) || spells(node, SEQUENCE)) return undefined;
  if (comparesTimesOrGap(gate.test)) return undefined;
  const uses = gate.uses.filter(({ field }) => !TIME_FIELD.test(field ?? ""));
  const tallies = isTally(read.operation);

  if (write.does !== "create" && !tallies && uses.some(({ field }) => field !== undefined)) {
    const isMoved = uses.some(({ field }) => field !== undefined && moves(body, read, write, field));
    return isMoved && relationOf(body, read, write) === "same" ? "record" : undefined;
  }
  const isComputed = node.type === "BinaryExpression" && isRemainder(refTo(node.left, gate.test));
  const onlyAsksIfAny = !isComputed && foundBy({ ...gate, holds: true }, true) !== undefined;
  const { spec, statement, request } = write.known;
  if (!spec.filter && !statement && !request && !write.known.sdk.savesEntities) {
    // A key that holds a number.
    const takesAway =
      /^decr/.test(calleeName(write.call.node) ?? "") ||
      payloadOf(write).some(({ node }) => node.type === "UnaryExpression" && node.operator === "-");
    const isMoved = spec.adds
      ? !onlyAsksIfAny || takesAway
      : !isOnFile(write) && payloadOf(write).some((value) => addsToRead(body, read, value));
    return isMoved && uses.length > 0 && (isOrder(node) || spec.adds) ? "record" : undefined;
  }

  const isCounted = tallies ? !isSummed(read.operation) : uses.some(isLength);
  const isAddedUp = tallies ? !isCounted : uses.some((use) => isReduced(body, use));
  // `found.length > 1` asks whether a lookup was ambiguous.
  const asksIfSeveral =
    number === 1 &&
    !tallies &&
    (write.does === "create" || (gate.holds === false && node.type === "BinaryExpression" && node.operator === ">"));
  if (!isOrder(node) || !(isAddedUp || (isCounted && !onlyAsksIfAny && !asksIfSeveral))) return undefined;
  if (write.does === "create") return isThreshold(body, gate, write) ? undefined : "records";
  // A refusal protects what is left. A branch that runs when there are too many only tidies up.
  const keepsLastOne = typeof number === "number" && number <= 2;
  const tidiesUp =
    gate.condition && !turnsRunsAway(gate.condition) ? !(keepsLastOne && tallies) : onlySkips(gate) && !keepsLastOne;
  if (tidiesUp || !(isCounted || tallies)) return undefined;
  const isTaken = ({ name }: Change): boolean =>
    columnsOf(read.operation).some((column) => sameName(column, name)) ||
    new RegExp(String.raw`sum\W+(\w+\.)?${name.replace(/\W/g, "")}\b`, "i").test(textOf(read.operation));
  return write.does === "delete" || changesOf(write).some(isTaken) ? "records" : undefined;
}

/** `if (count < 50) return;` tells nobody no. There is just nothing to tidy yet. */
function onlySkips({ condition }: Gate): boolean {
  const choice = condition?.test.parent;
  const [exit, other] = choice?.type === "IfStatement" ? (statementsOf(choice.consequent) ?? [choice.consequent]) : [];
  return exit?.type === "ReturnStatement" && !exit.argument && !other;
}

/** Two times are in order or not, and a gap either way is within a tolerance or not. Nothing is used up. */
function comparesTimesOrGap(test: Ref): boolean {
  const { node } = test;
  if (node.type !== "BinaryExpression") return false;
  const sides = [node.left, node.right].map((side) => resolve(refTo(side, test)));
  const isGap = (origin: Origin): boolean => origin.kind === "global" && namesOf(origin).join(".") === "Math.abs";
  const isTime = (origin: Origin): boolean => origin.kind === "global" && origin.name === "Date";
  return sides.flat().some(isGap) || sides.every((origins) => origins.some(isTime));
}

const isRemainder = (value: Ref): boolean =>
  findAll((soleExpression(value) ?? value).node, isSum).some(({ operator }) => operator === "-");

const isLength = ({ path, field }: Use): boolean => field === undefined && HOW_MANY.test(path.at(-1) ?? "");

/** `rows.reduce(…)`, or `total += row.amount` in a loop. */
function isReduced(body: Ref<Body>, { field, node, trail }: Use): boolean {
  const addsUp = (outer: Node): boolean => outer.type === "AssignmentExpression" && outer.operator === "+=";
  if (node && closest(node, addsUp, body.node) && closest(node, isLoop, body.node)) return true;
  return (
    field === undefined &&
    stopsOn(trail).some(({ ref }) => ref.frame === body.frame && spellingsIn(ref.node).includes("reduce"))
  );
}

const takesFrom = (body: Ref<Body>, read: Read, values: readonly Ref[]): boolean =>
  usesIn(body, read, values).length > 0;

/** Whether the write adds to a field, or takes from it. */
function moves(body: Ref<Body>, read: Read, write: KnownOperation, field: string): boolean {
  const change = changesOf(write).find(({ name }) => sameName(name, field));
  if (change) return change.isRelative || (change.value !== undefined && addsToRead(body, read, change.value));
  // `account.balance -= amount`, and then the whole record is saved.
  const isChangedInPlace = indexOf(body.frame.file).assignments.some(
    (one) =>
      contains(body.node, one) &&
      (/^[-+]=$/.test(one.operator) || addsToRead(body, read, refTo(one.right, body))) &&
      accessPath(one.left)?.names.at(-1) === field,
  );
  return isChangedInPlace && (write.known.spec.onResult === true || takesFrom(body, read, payloadOf(write)));
}

function addsToRead(body: Ref<Body>, read: Read, value: Ref): boolean {
  const adds = (node: Node): node is Node =>
    isCall(node) ? !!receiverOf(node) && ADDS_OR_TAKES.test(calleeName(node) ?? "") : isSum(node);
  return findAll((soleExpression(value) ?? value).node, adds).length > 0 && takesFrom(body, read, [value]);
}

/**
 * Whether the code adds a record once there is enough, as a summary is added to a long chat. A balance is also tested
 * for being enough, but then for the very amount that is written.
 */
function isThreshold(body: Ref<Body>, { test, holds, uses }: Gate, write: KnownOperation): boolean {
  const { node } = test;
  if (node.type !== "BinaryExpression") return false;
  const isLeft = uses.some((use) => stopsOn(use.trail).some(({ ref }) => contains(node.left, ref.node)));
  const [side, bound] = isLeft ? [node.left, node.right] : [node.right, node.left];
  const sent = payloadOf(write).flatMap((value) => liftTo(body, value).flatMap(spellingsIn));
  const isSpent = bound.type !== "Literal" && spellingsIn(bound).every((name) => sent.includes(name));
  const needsEnough = holds !== undefined && holds === (isLeft === node.operator.startsWith(">"));
  return needsEnough && !isSpent && !isRemainder(refTo(side, test)) && !WHAT_IS_LEFT.test(spellingsIn(side).join(" "));
}
