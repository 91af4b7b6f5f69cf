import type { Handler } from "../../analysis/handlers/handler.ts";
import { failurePathOf } from "../../analysis/model/failure-path.ts";
import { forwardUsesOf } from "../../analysis/model/forward-uses.ts";
import type { KnownOperation } from "../../analysis/operations/operation.ts";
import { isInFile, oncePerPlace } from "../../analysis/ownership.ts";
import { saysYes } from "../../analysis/results/answer.ts";
import { answeringHandlersIn, effectSitesIn, holdsAllWork, isPurposeOf } from "../../analysis/results/effects.ts";
import { waysOut } from "../../analysis/results/ways-out.ts";
import { isAwaited, isDiscarded } from "../../analysis/syntax/control.ts";
import { isCall } from "../../analysis/syntax/nodes.ts";
import { refTo, type Frame, type Ref } from "../../analysis/values/frame.ts";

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
        const { ends, caught } = failurePathOf(end, handler.fn.node);
        const call = caught?.by.node;
        if (ends !== "swallowed" || !isCall(call)) return [];
        // One that nothing holds is the business of `no-dropped-action`.
        if (!isAwaited(call) || isDiscarded(call)) return [];
        const at = refTo(call, end);
        const isLookedAt = forwardUsesOf(at).some(
          ({ kind, members }) => kind === "test" || (kind !== "member" && members.length === 0),
        );
        const isYes = waysOut(handler.fn).every((node) => saysYes(refTo(node, end)));
        return !isLookedAt && isYes && isPurposeOf(handler, effect) && holdsAllWork(handler, call)
          ? { handler, effect, at }
          : [];
      }),
    ),
  );
}
