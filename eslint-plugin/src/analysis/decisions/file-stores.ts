import { wordsIn } from "../../catalog/words.ts";
import { groupedBy } from "../grouped.ts";
import { callsIn } from "../handlers/callbacks.ts";
import { entriesIn } from "../handlers/find.ts";
import { fileAccessesIn, type FileAccess } from "../handoffs/file-accesses.ts";
import { SAVES } from "../heuristics/accessors.ts";
import { isOnFile, isRead, isSynchronous } from "../operations/operation.ts";
import { resourceOf } from "../operations/parts.ts";
import { isAwaited } from "../syntax/control.ts";
import { calleeName, isFunction, type Body } from "../syntax/nodes.ts";
import type { Frame, Ref } from "../values/frame.ts";
import type { Decision } from "./input.ts";
import { holdsJson } from "./read-modify-write.ts";

const MIN_WRITERS = 3;

/**
 * A module whose asynchronous functions each load, change and save one JSON file is a store. Any two calls of it can
 * lose a change, whoever makes them, so the fault shows in it alone.
 */
export function inFileStore(frame: Frame, decisionsIn: (body: Ref<Body>) => Decision[]): Decision[] {
  const functions = entriesIn(frame).filter(({ body, handler }) => !handler && isFunction(body.node));
  const bodies = functions.filter(({ body }) => mayLoadAndSave(body));
  if (bodies.length === 0) return [];
  const isReadLater = ({ operation }: FileAccess): boolean => isRead(operation) && !isSynchronous(operation);
  if (!fileAccessesIn(frame).some(isReadLater)) return [];
  // A store stays one while its functions are given their locks, one after another.
  const locked = functions.filter(({ body }) =>
    callsIn(body).some((call) => /^(guardDecision|withLock)$/.test(calleeName(call) ?? "")),
  );
  const needed = MIN_WRITERS - locked.length;
  const rewritesFile = ({ act: { operation } }: Decision): boolean =>
    isOnFile(operation) && !isSynchronous(operation) && holdsJson(operation);
  const decisions = bodies.length < needed ? [] : bodies.flatMap(({ body }) => decisionsIn(body)).filter(rewritesFile);
  const byFile = groupedBy(decisions, ({ act }) => resourceOf(act.operation));
  return [...byFile.values()].filter((all) => new Set(all.map(({ body }) => body.node)).size >= needed).flat();
}

function mayLoadAndSave(body: Ref<Body>): boolean {
  const names = isFunction(body.node) && body.node.async ? callsIn(body).filter(isAwaited).map(calleeName) : [];
  return names.length > 1 && names.slice(1).some((name) => wordsIn(name ?? "").some((word) => SAVES.test(word)));
}
