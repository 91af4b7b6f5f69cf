import { TIME_FIELD } from "../../catalog/conventions.ts";
import { SEQUENCE, WHAT_IS_LEFT } from "../../catalog/decision-names.ts";
import { isOnFile, type KnownOperation } from "../operations/operation.ts";
import { columnsOf, payloadOf } from "../operations/parts.ts";
import { indexOf } from "../syntax/file-index.ts";
import { accessPath, calleeName, closest, contains, isLoop, type Body, type Node } from "../syntax/nodes.ts";
import { liftTo } from "../values/flow.ts";
import { refTo, sourceOf, type Ref } from "../values/frame.ts";
import { stopsOn } from "../values/origin.ts";
import { soleExpression } from "../values/resolve.ts";
import { textOf } from "../operations/filters.ts";
import { foundBy, type Gate } from "./gates.ts";
import { relationOf } from "./relation.ts";
import { usesOf, type Act, type Read, type Use } from "./uses.ts";
import { changesOf, sameName, type Change } from "../operations/written.ts";

/** Whether a read counts or sums records. */
export const isTally = (read: KnownOperation): boolean =>
  read.known.spec.tallies === true ||
  (!read.known.request && /\b(count(All|Distinct)?|sum)(<\w+>)?\(|\bcount: ["']exact/i.test(textOf(read)));

const isSummed = (read: KnownOperation): boolean => /\b_?sum\b/i.test(textOf(read));

/** `record`: a number in one record or key. `records`: a count or a sum over many. */
export type Extent = "record" | "records";

/** What a test puts a limit on, if the write moves that very quantity. */
export function limitIn(body: Ref<Body>, read: Read, gate: Gate, { operation: write }: Act): Extent | undefined {
  const { node } = gate.test;
  const isOrder = node.type === "BinaryExpression" && /^[<>]=?$/.test(node.operator);
  const isZeroTest = node.type === "BinaryExpression" && node.right.type === "Literal" && node.right.value === 0;
  const text = sourceOf(gate.test);
  if (!(isOrder || isZeroTest) || /\bDate\b|getTime|\bnow\b/.test(text) || SEQUENCE.test(text)) return undefined;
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
    const isMoved = spec.adds
      ? !onlyAsksIfAny || /^decr/.test(calleeName(write.call.node) ?? "")
      : !isOnFile(write) && payloadOf(write).some((value) => isSum(body, read, value));
    return isMoved && uses.length > 0 && (isOrder || spec.adds) ? "record" : undefined;
  }

  const isCounted = tallies ? !isSummed(read.operation) : uses.some(isLength);
  const isAddedUp = tallies ? !isCounted : uses.some((use) => isReduced(body, use));
  if (!isOrder || !(isAddedUp || (isCounted && !onlyAsksIfAny))) return undefined;
  if (write.does === "create") return isThreshold(body, gate, write) ? undefined : "records";
  // A refusal protects what is left. A branch that runs when there are too many only tidies up.
  if (gate.condition?.encloses || !(isCounted || tallies)) return undefined;
  const isTaken = ({ name }: Change): boolean =>
    columnsOf(read.operation).some((column) => sameName(column, name)) ||
    new RegExp(String.raw`sum\W+(\w+\.)?${name.replace(/\W/g, "")}\b`, "i").test(textOf(read.operation));
  return write.does === "delete" || changesOf(write).some(isTaken) ? "records" : undefined;
}

const isRemainder = (value: Ref): boolean => sourceOf(soleExpression(value) ?? value).includes("- ");

const isLength = ({ path, field }: Use): boolean =>
  field === undefined && /^(length|size|rowCount)$/.test(path.at(-1) ?? "");

/** `rows.reduce(…)`, or `total += row.amount` in a loop. */
function isReduced(body: Ref<Body>, { field, node, trail }: Use): boolean {
  const addsUp = (outer: Node): boolean => outer.type === "AssignmentExpression" && outer.operator === "+=";
  if (node && closest(node, addsUp, body.node) && closest(node, isLoop, body.node)) return true;
  return (
    field === undefined &&
    stopsOn(trail).some(({ ref }) => ref.frame === body.frame && /\.reduce(<\w+>)?\(/.test(sourceOf(ref)))
  );
}

const takesFrom = (body: Ref<Body>, read: Read, values: readonly Ref[]): boolean =>
  usesOf(
    body,
    read,
    values.flatMap((value) => liftTo(body, value)),
    false,
  ).length > 0;

/** Whether the write adds to a field, or takes from it. */
function moves(body: Ref<Body>, read: Read, write: KnownOperation, field: string): boolean {
  const change = changesOf(write).find(({ name }) => sameName(name, field));
  if (change) return change.isRelative || (change.value !== undefined && isSum(body, read, change.value));
  // `account.balance -= amount`, and then the whole record is saved.
  const isChangedInPlace = indexOf(body.frame.file).assignments.some(
    (one) =>
      contains(body.node, one) &&
      (/^[-+]=$/.test(one.operator) || isSum(body, read, refTo(one.right, body))) &&
      accessPath(one.left)?.names.at(-1) === field,
  );
  return isChangedInPlace && (write.known.spec.onResult === true || takesFrom(body, read, payloadOf(write)));
}

const isSum = (body: Ref<Body>, read: Read, value: Ref): boolean =>
  /[-+] |\.(plus|minus|add|sub)\(/.test(sourceOf(soleExpression(value) ?? value)) && takesFrom(body, read, [value]);

/**
 * Whether the code adds a record once there is enough, as a summary is added to a long chat. A balance is also tested
 * for being enough, but then for the very amount that is written.
 */
function isThreshold(body: Ref<Body>, { test, holds, uses }: Gate, write: KnownOperation): boolean {
  const { node } = test;
  if (node.type !== "BinaryExpression") return false;
  const isLeft = uses.some((use) => stopsOn(use.trail).some(({ ref }) => contains(node.left, ref.node)));
  const [side, bound] = isLeft ? [node.left, node.right] : [node.right, node.left];
  const sent = payloadOf(write)
    .flatMap((value) => liftTo(body, value))
    .map((one) => sourceOf(refTo(one, body)));
  const isSpent = bound.type !== "Literal" && sent.some((code) => code.includes(sourceOf(refTo(bound, test))));
  const needsEnough = holds !== undefined && holds === (isLeft === node.operator.startsWith(">"));
  return needsEnough && !isSpent && !isRemainder(refTo(side, test)) && !WHAT_IS_LEFT.test(sourceOf(refTo(side, test)));
}
