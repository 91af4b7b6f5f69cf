import { TIME_FIELD } from "../../catalog/conventions.ts";
import type { KnownOperation } from "../operations/operation.ts";
import { columnsOf, payloadOf } from "../operations/parts.ts";
import { indexOf } from "../syntax/file-index.ts";
import { accessPath, contains, type Body } from "../syntax/nodes.ts";
import { liftTo } from "../values/flow.ts";
import { sourceOf, type Ref } from "../values/frame.ts";
import { soleExpression } from "../values/resolve.ts";
import { foundBy, type Gate } from "./gates.ts";
import type { Act } from "./protection.ts";
import { relationOf } from "./relation.ts";
import { usesOf, type Read } from "./uses.ts";
import { changesOf, sameName } from "./written.ts";

export const textOf = ({ known, end }: KnownOperation): string => known.statement?.text ?? sourceOf(end);

/** Whether a read counts or sums records. */
export const isTally = (read: KnownOperation): boolean =>
  read.known.spec.tallies === true ||
  (!read.known.request && /\b(count(All|Distinct)?|sum)(<\w+>)?\(|\bcount: ["']exact/i.test(textOf(read)));

const isSummed = (read: KnownOperation): boolean => /\b_?sum\b/i.test(textOf(read));

/** `record`: a number in one record or key. `records`: a count or a sum over many. */
export type Extent = "record" | "records";

/** What a test puts a limit on, if the write moves that very quantity. */
export function limitIn(body: Ref<Body>, read: Read, gate: Gate, mark: Act): Extent | undefined {
  const { node } = gate.test;
  const tallies = isTally(read.operation);
  const isOrder = node.type === "BinaryExpression" && /^[<>]=?$/.test(node.operator);
  const isEmptyTest = node.type === "BinaryExpression" && node.right.type === "Literal" && node.right.value === 0;
  if (!(isOrder || isEmptyTest) || /\bDate\b|getTime|\bnow\b/.test(sourceOf(gate.test))) return undefined;
  const uses = gate.uses.filter(({ field }) => !TIME_FIELD.test(field ?? ""));
  const write = mark.operation;
  const isKey = write.known.sdk.name === "Redis" || !(write.known.spec.filter || write.known.statement);

  if (write.does !== "create" && uses.some(({ field }) => field !== undefined && !tallies)) {
    const isMoved = uses.some(({ field }) => field !== undefined && moves(body, read, write, field));
    return isMoved && relationOf(body, read, write) === "same" ? "record" : undefined;
  }
  if (!isOrder || (foundBy({ ...gate, holds: true }, tallies) !== undefined && !isSummed(read.operation)))
    return undefined;
  const isWhole = uses.some(({ field, path }) => field === undefined && !path.includes("length"));
  if (isKey && write.does !== "create")
    return isWhole && !write.known.request && takesFrom(body, read, payloadOf(write)) ? "record" : undefined;
  if (write.known.spec.adds && write.does === "create") return uses.length > 0 ? "record" : undefined;
  if (!tallies && !uses.some(({ field }) => field === undefined)) return undefined;
  if (write.does === "create") return isThreshold(gate, read) ? undefined : "records";
  // A refusal protects what is left. A branch that runs when there are too many only tidies up.
  const isCounted = ({ name }: { name: string }): boolean =>
    columnsOf(read.operation).some((column) => sameName(column, name)) ||
    new RegExp(String.raw`sum\W+(\w+\.)?${name.replace(/\W/g, "")}\b`, "i").test(textOf(read.operation));
  return !gate.condition?.encloses && (write.does === "delete" || changesOf(write).some(isCounted))
    ? "records"
    : undefined;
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
    (one) => contains(body.node, one) && /^[-+]=$/.test(one.operator) && accessPath(one.left)?.names.at(-1) === field,
  );
  return isChangedInPlace && (write.known.spec.onResult === true || takesFrom(body, read, payloadOf(write)));
}

const isSum = (body: Ref<Body>, read: Read, value: Ref): boolean =>
  /[-+] |\.(plus|minus|add|sub)\(/.test(sourceOf(soleExpression(value) ?? value)) && takesFrom(body, read, [value]);

/** Whether the code adds a record when there are enough, as a summary is added to a long chat. */
function isThreshold({ test, holds, uses }: Gate, read: Read): boolean {
  const { node } = test;
  if (node.type !== "BinaryExpression" || isSummed(read.operation)) return false;
  const side = [node.left, node.right].find((one) => uses.some((use) => use.node && contains(one, use.node)));
  const isCount = isTally(read.operation) || uses.some(({ path }) => path.at(-1) === "length");
  if (!side || !isCount || sourceOf({ ...test, node: side }).includes("-")) return false;
  return holds !== undefined && holds === ((side === node.left) === node.operator.startsWith(">"));
}
