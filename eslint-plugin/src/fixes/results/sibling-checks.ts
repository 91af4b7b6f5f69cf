import { ID_FIELD } from "../../analysis/heuristics/fields.ts";
import { operationsBehind } from "../../analysis/model/claims.ts";
import { forwardUsesOf } from "../../analysis/model/forward-uses.ts";
import { isWrite, type KnownOperation } from "../../analysis/operations/operation.ts";
import { subjectOf } from "../../analysis/operations/parts.ts";
import { sitesIn } from "../../analysis/operations/reach.ts";
import { changesOf } from "../../analysis/operations/written.ts";
import { isOutward } from "../../analysis/operations/summaries.ts";
import { picksByAge } from "../../analysis/results/side-writes.ts";
import { canReach, catchesFor, leaves } from "../../analysis/syntax/control.ts";
import { closest, contains, isLoop } from "../../analysis/syntax/nodes.ts";
import { bodyAround } from "../keys/turns.ts";

// What a function does when its other writes fail shows what its author wants of this one.

/** The function's own writes to the same store whose `error` ends it, under the same `catch`. */
function checkedBeside(write: KnownOperation): KnownOperation[] {
  const body = bodyAround(write.end);
  const catchOf = ({ end }: KnownOperation): unknown => catchesFor(end.node, body.node)[0];
  return sitesIn(body)
    .flatMap(({ call, operations }) => operations.filter(isWrite).filter((one) => one.call.node === call.node))
    .filter((other) => other.known.sdk === write.known.sdk && catchOf(other) === catchOf(write) && endsOnError(other));
}

const endsOnError = ({ end }: KnownOperation): boolean =>
  forwardUsesOf(end).some(({ kind, members, ref: { node } }) => {
    const test =
      kind === "test" && members[0] === "error" ? closest(node, ({ type }) => type === "IfStatement") : undefined;
    return test?.type === "IfStatement" && contains(test.test, node) && leaves(test.consequent);
  });

/**
 * The write makes room in a table for a later one whose failure ends the function, so to end here loses nothing more.
 * Or it ties up records that such writes have just made, which are of no use without it.
 */
export function isPartOfCheckedChange(write: KnownOperation): boolean {
  const body = bodyAround(write.end);
  if (picksByAge(write) || closest(write.end.node, isLoop, body.node)) return false;
  const checked = checkedBeside(write);
  const makesRoom = (later: KnownOperation): boolean =>
    subjectOf(later) === subjectOf(write) && canReach(write.end.node, later.call.node);
  const followsOutward = sitesIn(body).some(
    ({ end, operations }) => operations.some(isOutward) && canReach(end.node, write.call.node),
  );
  const links = changesOf(write).flatMap(({ name, value }) =>
    value && ID_FIELD.test(name) ? operationsBehind(value) : [],
  );
  return (
    checked.some(makesRoom) ||
    (!followsOutward && write.does === "update" && links.some((one) => checked.includes(one)))
  );
}
