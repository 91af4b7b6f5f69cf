import { wordsIn } from "../../catalog/words.ts";
import { BOOKKEEPING, KEEPS_BOOKS } from "../heuristics/calls.ts";
import { declaredName } from "../syntax/nodes.ts";
import { callersOf } from "../values/frame.ts";
import type { KnownOperation } from "./operation.ts";
import { resourceOf } from "./parts.ts";

/** Whether a write goes to a log, a cache or a scratch file, or only keeps a sign-in fresh. */
export function isBookkeeping(operation: KnownOperation): boolean {
  if (operation.movesMoney) return false;
  const helpers = callersOf(operation.call.frame).flatMap(({ call }) => (call && declaredName(call.fn)) ?? []);
  if (helpers.some((name) => KEEPS_BOOKS.test(wordsIn(name).join(" ")))) return true;
  if (operation.known.request) return false;
  // An identity holds the paths of source files, which say nothing about the resource.
  const resource = resourceOf(operation)?.replace(/⟦.*?⟧/g, "") ?? "";
  return BOOKKEEPING.test(wordsIn(resource).join(" "));
}
