import { BOOKKEEPING, wordsIn } from "../../catalog/conventions.ts";
import type { KnownOperation } from "./operation.ts";
import { resourceOf } from "./parts.ts";

/** Whether a write goes to a log, a cache or a scratch file. */
export function isBookkeeping(operation: KnownOperation): boolean {
  if (operation.known.request) return false;
  // An identity holds the paths of source files, which say nothing about the resource.
  const resource = resourceOf(operation)?.replace(/⟦.*?⟧/g, "") ?? "";
  return BOOKKEEPING.test(wordsIn(resource).join(" "));
}
