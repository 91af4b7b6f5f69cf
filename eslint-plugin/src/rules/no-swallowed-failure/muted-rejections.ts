import type { Handler } from "../../analysis/handlers/handler.ts";
import type { KnownOperation } from "../../analysis/operations/operation.ts";
import { isInFile, oncePerPlace } from "../../analysis/ownership.ts";
import { isAwaited, isDiscarded } from "../../analysis/syntax/control.ts";
import { argumentsOf, callOn, calleeName, isCall, memberOn } from "../../analysis/syntax/nodes.ts";
import { refTo, sourceOf, type Frame, type Ref } from "../../analysis/values/frame.ts";
import {
  answeringHandlersIn,
  effectSitesIn,
  holdsAllWork,
  isPurposeOf,
  onlyLogs,
} from "../../analysis/results/effects.ts";
import { forwardUsesOf } from "../../analysis/results/forward-uses.ts";
import { waysOut } from "../../analysis/results/ways-out.ts";

/** `const row = await write().catch(() => null)`, after which a tool says that it worked without a look at `row`. */
export interface MutedRejection {
  readonly handler: Handler;
  readonly effect: KnownOperation;
  readonly at: Ref;
}

export function mutedRejectionsIn(frame: Frame): MutedRejection[] {
  const tools = answeringHandlersIn(frame).filter(({ spec, fn }) => spec.kind === "tool" && isInFile(frame, fn));
  return oncePerPlace(
    tools.flatMap((handler) =>
      effectSitesIn(handler, handler.fn).flatMap(({ end, effects: [effect] }) => {
        const isCatch = isCall(end.node) && calleeName(end.node) === "catch";
        const call = isCatch ? end.node : callOn(memberOn(end.node) ?? end.node);
        if (!isCall(call) || calleeName(call) !== "catch" || !argumentsOf(call).every(onlyLogs)) return [];
        // One that nothing holds is the business of `no-dropped-action`.
        if (!isAwaited(call) || isDiscarded(call)) return [];
        const at = refTo(call, end);
        const isLookedAt = forwardUsesOf(at).some(
          ({ kind, members }) => kind === "test" || (kind !== "member" && members.length === 0),
        );
        const saysYes = waysOut(handler.fn).every((node) => /\b(ok|success): true\b/.test(sourceOf(refTo(node, end))));
        return !isLookedAt && saysYes && isPurposeOf(handler, effect) && holdsAllWork(handler, call)
          ? { handler, effect, at }
          : [];
      }),
    ),
  );
}
