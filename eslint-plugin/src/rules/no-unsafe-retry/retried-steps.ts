// A step answers a later run from its record. Within one run, a second call of a finished step is a second effect.
import { handlersIn } from "../../analysis/handlers/find.ts";
import { runsPerItem } from "../../analysis/handlers/retries.ts";
import { isHarmfulTwice } from "../../analysis/keys/effects.ts";
import type { Retry } from "../../analysis/keys/retry.ts";
import { retryOfFailed } from "../../analysis/keys/retrying.ts";
import { isInStep } from "../../analysis/keys/workflows.ts";
import type { KnownOperation } from "../../analysis/operations/operation.ts";
import { operationsIn } from "../../analysis/operations/reach.ts";
import { oncePerPlace } from "../../analysis/ownership.ts";
import { lastStopIn } from "../../analysis/results/effects.ts";
import { ancestorsOf, contains } from "../../analysis/syntax/nodes.ts";
import { routeTo, type Frame, type Ref } from "../../analysis/values/frame.ts";

export interface RetriedStep {
  readonly at: Ref;
  readonly operation: KnownOperation;
  readonly retry: Retry;
}

/** The steps that run for each item of a list, all of which one retry runs again. */
export function retriedStepsIn(frame: Frame): RetriedStep[] {
  const found = handlersIn(frame).flatMap((handler) =>
    operationsIn(handler.fn)
      .filter(isHarmfulTwice)
      .filter(isInStep)
      .flatMap((operation) => {
        const retry = retryOfFailed(operation.end);
        const isOfList = retry && routeTo(operation.call).some((stop) => loopsWithin(stop, retry.by));
        return isOfList ? { at: lastStopIn(frame, operation.call, handler), operation, retry } : [];
      }),
  );
  return oncePerPlace(found);
}

const loopsWithin = ({ node, frame }: Ref, retry: Ref): boolean =>
  ancestorsOf(node, frame.call?.fn)
    .filter(runsPerItem)
    .some((loop) =>
      frame === retry.frame ? loop !== retry.node && contains(retry.node, loop) : frame.depth > retry.frame.depth,
    );
