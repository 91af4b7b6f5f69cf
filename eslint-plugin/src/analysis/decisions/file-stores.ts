import { SETTINGS_FILE } from "../../catalog/decision-names.ts";
import { callsIn } from "../handlers/callbacks.ts";
import { entriesIn } from "../handlers/find.ts";
import { isOnFile, isSynchronous } from "../operations/operation.ts";
import { resourceOf } from "../operations/parts.ts";
import { codeOf } from "../syntax/comments.ts";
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
  const text = codeOf(frame.file);
  if (!/\bwriteFile(Atomic)?\(/.test(text) || !/\breadFile\(/.test(text) || !text.includes("JSON.parse")) return [];
  const functions = entriesIn(frame).filter(({ body, handler }) => !handler && isFunction(body.node));
  const bodies = functions.filter(({ body }) => mayLoadAndSave(body));
  // A store stays one while its functions are given their locks, one after another.
  const locked = functions.filter(({ body }) => callsIn(body).some((call) => calleeName(call) === "guardDecision"));
  const needed = MIN_WRITERS - locked.length;
  const byFile = new Map<string | undefined, Decision[]>();
  for (const decision of bodies.length < needed ? [] : bodies.flatMap(({ body }) => decisionsIn(body))) {
    const { operation } = decision.act;
    if (
      !isOnFile(operation) ||
      isSynchronous(operation) ||
      !holdsJson(operation) ||
      SETTINGS_FILE.test(resourceOf(operation) ?? "")
    )
      continue;
    byFile.set(resourceOf(operation), [...(byFile.get(resourceOf(operation)) ?? []), decision]);
  }
  return [...byFile.values()].filter((all) => new Set(all.map(({ body }) => body.node)).size >= needed).flat();
}

function mayLoadAndSave(body: Ref<Body>): boolean {
  const names = isFunction(body.node) && body.node.async ? callsIn(body).filter(isAwaited).map(calleeName) : [];
  return names.length > 1 && names.slice(1).some((name) => /write|save|persist|store|flush/i.test(name ?? ""));
}
