import { wordsIn } from "../../catalog/conventions.ts";
import { CHAT_HOOK } from "../../catalog/outcome-words.ts";
import { SENDS_ANYTHING } from "../../catalog/repeats.ts";
import { STORES } from "../../catalog/stores.ts";
import type { Consequence } from "../../catalog/types.ts";
import { attached } from "../attached.ts";
import { branchAt, toolNameAt } from "../handlers/branches.ts";
import type { Handler } from "../handlers/handler.ts";
import { HOLDS_MONEY, harmOfAction, harmOfThing, type Harm } from "../heuristics/harm.ts";
import { routeOf } from "../operations/http.ts";
import { isOnFile, type KnownOperation } from "../operations/operation.ts";
import { payloadOf, subjectOf } from "../operations/parts.ts";
import { mutationAmong } from "../operations/texts.ts";
import { changesOf } from "../operations/written.ts";
import { catchAround } from "../syntax/control.ts";
import { declaredName } from "../syntax/nodes.ts";
import { distanceTo } from "../values/distance.ts";
import { callersOf, routeTo } from "../values/frame.ts";
import { isInferred } from "./inferred.ts";
import { statedHarm, statedPurpose } from "./purpose.ts";

// What a write touches, and what harm a second one does.

export const isOnOwnStore = (write: KnownOperation): boolean =>
  isOnFile(write) || (STORES.includes(write.known.sdk) && !write.known.sdk.isEditedByPeople);

/** `handler` is the tool whose name may tell what the call itself does not. */
export function consequenceOf(write: KnownOperation, handler?: Handler): Consequence {
  if (isOnFile(write)) return "file";
  const harm = write.known.spec.consequence ?? harmOfCall(write) ?? (handler && statedHarm(handler, write.call));
  if (write.movesMoney || harm === "money") return "money";
  return harm === "file" || (harm === "message" && !isOnOwnStore(write)) ? harm : "record";
}

/** Of the writes that add something each time, those whose repeat a person would have to put right. */
export function harmfulRepeatsAmong(
  writes: readonly KnownOperation[],
  handler: Handler | undefined,
): Map<KnownOperation, Harm> {
  const harms = new Map<KnownOperation, Harm>();
  const byBranch = new Map<string | undefined, KnownOperation[]>();
  for (const write of writes) {
    const branch = handler && branchAt(handler, write.call)?.name;
    byBranch.set(branch, [...(byBranch.get(branch) ?? []), write]);
  }
  for (const all of byBranch.values()) {
    const stated = handler && all[0] && statedHarm(handler, all[0].call);
    const told = all.flatMap((write) => {
      const harm = harmOfCall(write);
      return harm && harm !== "none" && isMeant(write, harm, handler, stated) ? ([[write, harm]] as const) : [];
    });
    for (const [write, harm] of told) harms.set(write, harm);
    const main =
      told.length === 0 && handler && stated && stated !== "none" ? mainAmong(all, handler, stated) : undefined;
    if (main && stated && stated !== "none") harms.set(main, stated);
  }
  return harms;
}

/** What the catalog says of the call, or else its table, its address or the functions on the way to it. */
const harmOfCall = attached((write: KnownOperation): Harm | "none" | undefined => {
  const { spec, request } = write.known;
  if (spec.consequence === "money" || spec.consequence === "message") return spec.consequence;
  if (spec.duplicatesHarm) return "duplicate";
  if (isOnOwnStore(write)) return harmInOwnStore(write);
  if (isInferred(write))
    return (
      harmOfAction(write.label.split(".").at(-1) ?? "") ?? harmOfAction(write.label.split(".").reverse().join(" "))
    );
  if (!request) return undefined;
  const mutation = mutationAmong(payloadOf(write));
  if (mutation) return harmOfAction(mutation);
  if (CHAT_HOOK.test(request.address)) return "message";
  const [last = "", before = ""] = routeOf(request)
    .split("/")
    .reverse()
    .filter((part) => /[a-z]/i.test(part));
  // A POST to one record, like `/invoices/*`, changes that record.
  if (/[a-z]s\/\*+$/.test(request.address)) return "none";
  const [thing, owner] = [last.replace(/\.json$/, ""), before.replace(/\W/g, " ")];
  return (
    harmOfAction(thing) ?? harmOfAction(`create ${thing}`) ?? harmOfAction(`${thing} ${owner}`) ?? harmOfHelpers(write)
  );
});

function harmOfHelpers({ call }: KnownOperation): Harm | "none" | undefined {
  const names = callersOf(call.frame).flatMap((frame) => (frame.call && declaredName(frame.call.fn)) ?? []);
  const telling = names.filter((name) => !SENDS_ANYTHING.test(wordsIn(name).join(" ")));
  return telling.map((name) => harmOfAction(name)).find(Boolean);
}

/** A table of messages is a history, and reaches nobody. */
function harmInOwnStore(write: KnownOperation): Harm | undefined {
  if (write.does !== "create")
    return changesOf(write).some(({ name, isRelative }) => isRelative && HOLDS_MONEY.test(name)) ? "money" : undefined;
  const harm = write.known.spec.filter || write.known.statement ? harmOfThing(wordsIn(subjectOf(write))) : undefined;
  return harm === "message" ? undefined : harm;
}

/** A message that lies deep in helpers, or that tells of a failure, is not what a handler is for. */
function isMeant(
  write: KnownOperation,
  harm: Harm,
  handler: Handler | undefined,
  stated: Harm | "none" | undefined,
): boolean {
  if (!handler) return true;
  const isCatalogued = write.known.spec.consequence !== undefined || write.known.spec.duplicatesHarm === true;
  if (handler.spec.kind === "tool" && statedPurpose(handler, write.call) === "reads") return false;
  if (stated === "none" && !isCatalogued) return false;
  if (routeTo(write.call).some(({ node, frame }) => catchAround(node, frame.call?.fn ?? handler.fn.node))) return false;
  return (
    harm === stated || (harm === "money" && isCatalogued) || distanceTo(write.call, handler.fn.frame) <= MAX_DISTANCE
  );
}

const MAX_DISTANCE = 2;

/** The write that a tool is named for: its last one elsewhere, or else its first row in a table of that name. */
function mainAmong(writes: readonly KnownOperation[], handler: Handler, stated: Harm): KnownOperation | undefined {
  const open = writes.filter((write) => harmOfCall(write) !== "none" && isMeant(write, stated, handler, stated));
  const stem = (word: string): string => word.replace(/e?s$|e$/, "");
  const own = wordsIn(toolNameAt(handler, writes[0]?.call ?? handler.fn) ?? "").map(stem);
  const isNamed = (write: KnownOperation): boolean => own.includes(stem(wordsIn(subjectOf(write)).at(-1) ?? ""));
  return open.find((write) => isOnOwnStore(write) && isNamed(write)) ?? open.findLast((write) => !isOnOwnStore(write));
}
