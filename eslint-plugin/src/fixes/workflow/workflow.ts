import type { Handler } from "../../analysis/handlers/handler.ts";
import type { Effect } from "../../analysis/keys/repeatable.ts";
import type { KeyUse } from "../../analysis/keys/repetition.ts";
import { isInWorkflow, reachesFrom, reachesOf, serverSdkOf, type Reach } from "../../analysis/keys/workflows.ts";
import { type KnownOperation } from "../../analysis/operations/operation.ts";
import { keysOf } from "../../analysis/operations/parts.ts";
import { isRuledOut } from "../../analysis/operations/ruled-out.ts";
import { contains } from "../../analysis/syntax/nodes.ts";
import { callersOf, type Ref } from "../../analysis/values/frame.ts";
import { attempt, need, type Rewrite } from "../edit/rewrite.ts";
import { isIncomplete } from "../edit/set-up.ts";
import { titleOf, type Repair } from "../fix.ts";
import { REFUSALS, refuse } from "../refusals.ts";
import { guardJob } from "./job.ts";
import { guardLoopCalls } from "./own-loop.ts";
import { guardServers } from "./server.ts";
import { makeSteps } from "./steps.ts";
import { storeNear } from "./store.ts";
import { guardToolSet } from "./tool-set.ts";

/**
 * The whole repair of a tool or a job: each of its effects becomes a step, and its framework gets the adapter.
 */
export const makeWorkflow = ({ at, operation, entry }: Effect): Repair =>
  repairEach(at, reachesOf(operation, entry.handler), []);

/** The same for keys that differ on a retry, which the steps' own replace. */
export function makeWorkflowFor(at: Ref, oldKeys: readonly [KeyUse, ...KeyUse[]]): Repair {
  const { entry, operation, slot } = oldKeys.find((use) => use.entry.handler) ?? oldKeys[0];
  const sendsKey = (write: KnownOperation): boolean =>
    keysOf(write).some(({ value }) => value.node === slot.node && !isRuledOutIn(value));
  return repairEach(at, operation ? reachesOf(operation, entry.handler) : reachesFrom(slot, sendsKey), oldKeys);
}

/** A request function may add its key only for the callers that ask for one. */
const isRuledOutIn = (key: Ref): boolean => !!key.frame.call && isRuledOut(key, key.frame.call.fn);

function repairEach(at: Ref, reached: readonly Reach[], oldKeys: readonly KeyUse[]): Repair {
  if (reached.length === 0) return refuse("noAdapter");
  if (!storeNear([at.frame, ...reached.map(({ handler }) => handler.fn.frame)])) return refuse("noStore");
  return attempt(at.frame, (rewrite) => {
    const guarded = addAdapters(
      rewrite,
      reached.filter(({ operation, handler }) => !isInWorkflow(operation, handler)),
    );
    const made = reached.map(({ operation, handler }) => {
      const keys = oldKeys.flatMap((use) => (use.operation === operation ? use : asReachedIn(operation, use)));
      return makeSteps(rewrite, operation, handler, keys);
    });
    const hasSteps = made.includes(true);
    need(guarded ?? hasSteps, "noAdapter");
    return { title: titleOf(hasSteps && "make each effect a step that acts once", guarded) };
  });
}

/** The same key, in the frames of another way to its request. */
function asReachedIn(operation: KnownOperation, use: KeyUse): KeyUse[] {
  const again = ({ node, frame: { file } }: Ref): Ref | undefined => {
    const frame = callersOf(operation.call.frame).find(
      (one) => one.file === file && one.call && contains(one.call.fn, node),
    );
    return frame && { node, frame };
  };
  const [slot, site] = [again(use.slot), again(use.site)];
  return slot && site && keysOf(operation).some(({ value }) => value.node === slot.node)
    ? [{ ...use, operation, slot, site }]
    : [];
}

/** Gives what it did, if anything. */
export function addAdapters(rewrite: Rewrite, bare: readonly Reach[]): string | undefined {
  const served: Reach[] = [];
  for (const reach of bare) {
    const { operation, handler } = reach;
    if (handler.spec.kind === "job") guardJob(rewrite, handler, operation.call);
    else if (serverSdkOf(handler) || !guardRunners(rewrite, handler)) served.push(reach);
  }
  guardServers(rewrite, served);
  return bare[0] && (bare[0].handler.spec.kind === "job" ? "guard the job" : "guard the tools");
}

/** A framework and the program's own loop may both run a tool. False if neither is seen to. */
const guardRunners = (rewrite: Rewrite, handler: Handler): boolean =>
  [guardToolSet(rewrite, handler), guardLoopCalls(rewrite, handler)].includes(true);

/** What stops a single key or guard, and not a step, which goes into the helper and has its call's owner. */
const ONLY_OF_GUARDS: unknown[] = [REFUSALS.otherWork, REFUSALS.deepHelper, REFUSALS.lookedUp, REFUSALS.sender];

/** Where there is no whole repair, one of the single effect. A reason that lies in the effect itself comes first. */
export function wholeOr(whole: Repair, single: () => Repair): Repair {
  // A single key is worked out in the helper alone, where a caller's loop is out of sight.
  if (!whole.refused || whole.refused === REFUSALS.freshValue || whole.refused === REFUSALS.turns) return whole;
  const repair = single();
  if (whole.refused === REFUSALS.noStore && ONLY_OF_GUARDS.includes(repair.refused)) return whole;
  if (whole.refused === REFUSALS.noAdapter || whole.refused === REFUSALS.noStore) return repair;
  return repair.refused || (whole.refused !== REFUSALS.noToolSet && repair.fixes.every(isIncomplete)) ? whole : repair;
}
