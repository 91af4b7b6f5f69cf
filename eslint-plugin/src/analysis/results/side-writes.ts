import { wordsIn } from "../../catalog/words.ts";
import { TOUCHED, TRAIL_OF_WORK } from "../heuristics/records.ts";
import { isOnOwnStore } from "../model/consequence.ts";
import type { KnownOperation } from "../operations/operation.ts";
import { subjectOf } from "../operations/parts.ts";
import { changesOf, hasPlainChanges } from "../operations/written.ts";
import { catchAround } from "../syntax/control.ts";
import { functionAround } from "../syntax/nodes.ts";
import type { Ref } from "../values/frame.ts";
import { followsFailure } from "./ways-out.ts";

/**
 * A write to the program's own store whose loss nobody would answer with a failure: a trail of the real work, or a note
 * or a rollback on a path that has failed already. `stops` are the calls that lead to it.
 */
export function isSideWrite(write: KnownOperation, stops: readonly Ref[]): boolean {
  if (!isOnOwnStore(write)) return false;
  const changes = write.does === "update" && hasPlainChanges(write) ? changesOf(write) : [];
  return (
    stops.some(isOnFailedPath) ||
    (write.does === "create" && TRAIL_OF_WORK.test(wordsIn(subjectOf(write)).join(" "))) ||
    (changes.length > 0 && changes.every(({ name }) => TOUCHED.test(name)))
  );
}

function isOnFailedPath({ node }: Ref): boolean {
  const fn = functionAround(node);
  return !!fn && (catchAround(node, fn) !== undefined || followsFailure(node, fn));
}
