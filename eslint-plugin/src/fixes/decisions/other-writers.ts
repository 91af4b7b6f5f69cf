import type { Act } from "../../analysis/decisions/uses.ts";
import { hasOneCaller } from "../../analysis/links/call-sites.ts";
import { framesWith } from "../../analysis/links/mentions.ts";
import { isProtectedBy } from "../../analysis/model/protection.ts";
import { isRead, isWrite, operationOf, type KnownOperation } from "../../analysis/operations/operation.ts";
import { subjectOf } from "../../analysis/operations/parts.ts";
import { operationsIn } from "../../analysis/operations/reach.ts";
import { changesOf, sameName } from "../../analysis/operations/written.ts";
import { namedLike } from "../../analysis/results/outward.ts";
import { TOUCHED } from "../../analysis/heuristics/records.ts";
import { isOneOff } from "../../analysis/handoffs/file-accesses.ts";
import { indexOf } from "../../analysis/syntax/file-index.ts";
import type { Body } from "../../analysis/syntax/nodes.ts";
import type { Ref } from "../../analysis/values/frame.ts";
import { bodyAround } from "../keys/turns.ts";

const MAX_FILES = 200;

const mayUpdate = namedLike(({ does }) => /^(update|replace|sql)$/.test(does));

/** Whether other code sets a column of this write with no read before it. That gets no lock, so a lock here would not hold it back. */
export function hasBlindWriter(write: KnownOperation): boolean {
  const table = /\w+(?=\W*$)/.exec(subjectOf(write))?.[0];
  const columns = changesOf(write).filter(({ name }) => !TOUCHED.test(name));
  const isOnTable = (one: KnownOperation): boolean => subjectOf(one) === subjectOf(write);
  const setsColumn = (other: KnownOperation): boolean =>
    changesOf(other).some(({ name }) => columns.some((column) => sameName(column.name, name)));
  if (!table || columns.length === 0) return false;
  const updatesTable = new RegExp(String.raw`\b${table}\W+(update|upsert|findOneAnd)|\bupdate\w*\W+${table}\b`, "i");
  const frames = framesWith(write.call.frame, { words: [table], patterns: [updatesTable] }, MAX_FILES);
  return frames
    .filter(({ file }) => !isOneOff(file.path))
    .flatMap((frame) =>
      indexOf(frame.file).calls.flatMap((node) => (mayUpdate(node) && operationOf({ node, frame })) || []),
    )
    .filter((other) => isWrite(other) && other.does !== "create" && other.call.node !== write.call.node)
    .filter((other) => isOnTable(other) && setsColumn(other) && !isProtectedBy(other, "lock"))
    .some((other) => !operationsIn(bodyAround(other.call)).filter(isRead).some(isOnTable));
}

/** A write that is reported from another file can be repaired where it is, if no other caller comes that way. */
export const canRepairAt = (reported: Ref, { site }: Act, body: Ref<Body>): boolean =>
  (reported === site.call && body.frame.file === reported.frame.file) || hasOneCaller(site.call);
