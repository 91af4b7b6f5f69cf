import { startsWithoutTurn } from "../../analysis/keys/starts.ts";
import { isAwaited, isLetGo, isReturned } from "../../analysis/syntax/control.ts";
import { isCall } from "../../analysis/syntax/nodes.ts";
import type { Ref } from "../../analysis/values/frame.ts";
import { fragileAccesses, holds, wrapInCallback } from "../edit/callback.ts";
import type { Rewrite } from "../edit/rewrite.ts";
import { bodyAround, turnsAround } from "../keys/turns.ts";
import { canGuardJob, guardJob } from "./job.ts";
import { turnIdsAt } from "./turn-ids.ts";

/**
 * Tells a model call whose turn it is, on each way to it: by the job that runs it, or by the nearest ids that a resend
 * keeps. With `isNeeded`, a way that has none gets a turn of its own. False if some way is left without.
 */
export function setTurn(rewrite: Rewrite, turn: Ref, isNeeded = false): boolean {
  return startsWithoutTurn(turn)
    .map(({ kind, handler, way }) => {
      const [work = turn] = way;
      if (kind === "job" && handler && canGuardJob(rewrite, handler, work))
        return (guardJob(rewrite, handler, work), true);
      const stops = ownStops(way.toReversed()).filter((stop) => canWrap(rewrite.at(stop), stop));
      const stop = stops.find(turnIdsAt) ?? (isNeeded ? stops[0] : undefined);
      if (stop && rewrite.isFirst("turn", stop.node)) {
        const there = rewrite.at(stop);
        wrapInCallback(there, stop.node, there.imported("withTurn", stop.node), turnIdsAt(stop) ?? []);
      }
      return stop !== undefined;
    })
    .every(Boolean);
}

/**
 * The calls that lead to this turn alone, from the innermost. One that is let go, or that runs a loop, may be a queue's
 * pump, and would hand its ids to the turns of others.
 */
function ownStops(stops: readonly Ref[]): Ref[] {
  const isInLoop = (stop: Ref | undefined): boolean => !!stop && turnsAround(stop, bodyAround(stop).node).length > 0;
  const end = stops.findIndex((stop, at) => at > 0 && (isLetGo(stop.node) || isInLoop(stops[at - 1])));
  return stops.slice(0, end < 0 ? undefined : end);
}

const canWrap = (rewrite: Rewrite, { node }: Ref): boolean =>
  isCall(node) &&
  !holds(node, /^YieldExpression$/) &&
  (isAwaited(node) || isReturned(node) || !holds(node, /^AwaitExpression$/)) &&
  fragileAccesses(rewrite, [node]).length === 0;
