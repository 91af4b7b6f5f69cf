// What happens twice when a job is queued twice.
import { handlersIn } from "../handlers/find.ts";
import { asPattern, framesWith } from "../links/mentions.ts";
import { isWrite, type KnownOperation } from "../operations/operation.ts";
import { operationsIn } from "../operations/reach.ts";
import { isOutward } from "../operations/summaries.ts";
import { lacksKey } from "./slots.ts";
import { isInStep } from "./workflows.ts";

/** Whether some job of that queue's kind pays or sends, with nothing to tell it that another job has done the same. */
export function queuesHarm({ call, known: { sdk } }: KnownOperation): boolean {
  if (!sdk.isQueue || !sdk.packages) return false;
  const imports = new RegExp(`["'](${sdk.packages.map(asPattern).join("|")})["'/]`);
  const actsAgain = (write: KnownOperation): boolean =>
    isOutward(write) && !write.known.sdk.isQueue && (isInStep(write) || lacksKey(write));
  return framesWith(call.frame, { words: [], patterns: [imports] })
    .flatMap(handlersIn)
    .filter(({ spec, framework }) => spec.kind === "job" && framework === sdk.name)
    .some(({ fn }) => operationsIn(fn).filter(isWrite).some(actsAgain));
}
