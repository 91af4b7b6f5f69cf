import type { Handler } from "../../analysis/handlers/handler.ts";
import type { Effect } from "../../analysis/keys/repeatable.ts";
import type { KeyUse } from "../../analysis/keys/repetition.ts";
import { isInWorkflow, serverSdkOf } from "../../analysis/keys/workflows.ts";
import { attempt, need, type Rewrite } from "../edit/rewrite.ts";
import { titleOf, type Repair } from "../fix.ts";
import { REFUSALS, refuse } from "../refusals.ts";
import { guardJob } from "./job.ts";
import { guardServer } from "./server.ts";
import { makeSteps } from "./steps.ts";
import { storeNear } from "./store.ts";
import { guardToolSet } from "./tool-set.ts";

/**
 * The whole repair of a tool or a job: each of its effects becomes a step, and its framework gets the adapter.
 * `oldKeys` are the keys that differ on a retry, which the steps' own replace.
 */
export function makeWorkflow(effect: Effect, oldKeys: readonly KeyUse[] = []): Repair {
  const { entry, operation, at } = effect;
  const { handler } = entry;
  if (!handler || !/^(tool|job)$/.test(handler.spec.kind)) return refuse("noAdapter");
  if (!storeNear([at.frame, handler.fn.frame])) return refuse("noStore");
  return attempt(at.frame, (rewrite) => {
    const guarded = isInWorkflow(operation, handler) ? undefined : addAdapter(rewrite, effect, handler);
    const hasSteps = makeSteps(rewrite, effect, handler, oldKeys);
    need(guarded ?? hasSteps, "noAdapter");
    return { title: titleOf(hasSteps && "make each effect a step that acts once", guarded) };
  });
}

function addAdapter(rewrite: Rewrite, { operation }: Effect, handler: Handler): string {
  if (handler.spec.kind === "job") guardJob(rewrite, handler);
  else if (serverSdkOf(handler) || !guardToolSet(rewrite, handler)) guardServer(rewrite, handler, operation);
  return handler.spec.kind === "job" ? "guard the job" : "guard the tools";
}

/** Where there is no whole repair, one of the single effect. Its reason counts only if that can never be whole. */
export function wholeOr(whole: Repair, single: () => Repair): Repair {
  if (!whole.refused) return whole;
  const repair = single();
  return repair.refused && whole.refused !== REFUSALS.noAdapter && whole.refused !== REFUSALS.noStore ? whole : repair;
}
