import { branchAt } from "../handlers/branches.ts";
import { handlerRegisteredBy } from "../handlers/declared.ts";
import { entriesIn, handlersIn, type Entry } from "../handlers/find.ts";
import { standsAlone, type Handler } from "../handlers/handler.ts";
import { outerCallsAround } from "../handlers/outer-calls.ts";
import { toolLoopAt } from "../handlers/tool-loops.ts";
import type { Harm } from "../heuristics/harm.ts";
import { RUNS_ANY_REQUEST } from "../heuristics/verbs.ts";
import { harmfulRepeatsAmong } from "../model/consequence.ts";
import { inferredEffectsOf, isInferred } from "../model/inferred.ts";
import { isProtectedBy } from "../model/protection.ts";
import type { KnownOperation } from "../operations/operation.ts";
import { payloadOf } from "../operations/parts.ts";
import { operationsIn } from "../operations/reach.ts";
import { mutationAmong, textsIn } from "../operations/texts.ts";
import { isInFile } from "../ownership.ts";
import { codeOf } from "../syntax/comments.ts";
import { calleeName, functionAround } from "../syntax/nodes.ts";
import { callersOf, fileFrame, perFile, routeTo, type Frame, type Ref } from "../values/frame.ts";
import { addsToOwnStore, isHarmfulTwice, isOutwardEffect, namesItsRequest } from "./effects.ts";
import { operationsInRetries } from "./retry-candidates.ts";
import type { Retry } from "./retry.ts";
import { retryOf, runsOnce } from "./retrying.ts";
import { keySlotOf } from "./slots.ts";
import { isClaimedOnce, isLeftOutOfSteps } from "./steps.ts";
import { isInIdleStep, isOneEffect } from "./workflows.ts";

/** An effect, as one entry reaches it. */
export interface Effect {
  readonly entry: Entry;
  readonly operation: KnownOperation;
  /** Where to report it, in the checked file. */
  readonly at: Ref;
}

export interface RepeatableEffect extends Effect {
  /** The tool, job, route or step that can be run again. */
  readonly repeatedBy: Handler | undefined;
  readonly retry: Retry | undefined;
  /** Set where a person would have to put the repeat right. */
  readonly harm?: Harm | undefined;
  /** The effects beside it are steps. */
  readonly isLeftOut?: boolean;
}

/** The unguarded effects that this file can make twice, with or without a key. */
export const repeatableEffectsIn = perFile((frame): RepeatableEffect[] => {
  const callbacks = new Map(
    handlersIn(frame).flatMap((handler) => (standsAlone(handler) ? [] : [[handler.fn.node, handler] as const])),
  );
  const mayRetry = callbacks.size > 0 || /catch|retr[yi]|\b(for|while) ?\(/i.test(codeOf(frame.file));
  return entriesIn(frame).flatMap((entry) => {
    const loop = entry.handler ? undefined : toolLoopAt(entry.body);
    const operations =
      entry.handler || loop ? operationsIn(entry.body) : mayRetry ? operationsInRetries(entry, callbacks) : [];
    const handler = entry.handler ?? loop;
    const inferred = handler && handler.spec.kind !== "retry" ? inferredEffectsOf(handler) : [];
    const writes = [...operations, ...inferred].filter(isHarmfulTwice);
    const harms = harmfulRepeatsAmong(writes, handler);
    return writes.flatMap((operation) => {
      const harm = harms.has(operation) && !namesItsRequest(operation, handler) ? harms.get(operation) : undefined;
      const isKnownToAdd = !isInferred(operation) && isOutwardEffect(operation);
      const isLeftOut = !harm && isLeftOutOfSteps(operation, handler);
      if (!harm && !isKnownToAdd && !isLeftOut && !(retryOf(operation) && addsToOwnStore(operation))) return [];
      // With no slot, the cure lies in the tool, however many tools share the helper.
      const isGuardedAtTool = !!harm && handler?.spec.kind === "tool" && !keySlotOf(operation) && !retryOf(operation);
      const at = placeFor(frame, entry, operation, isGuardedAtTool);
      if (!at || operation.known.spec.isStep) return [];
      if (isProtectedBy(operation, "guard") ? !isInIdleStep(operation, handler) : isOneEffect(operation, handler))
        return [];
      if (isAnotherTools(frame, entry, operation)) return [];
      const repeatedBy = loop && branchAt(loop, operation.call) ? loop : repeaterOf(entry, operation);
      const retry = retryOf(operation);
      return (repeatedBy ?? retry) && !isClaimedOnce(operation)
        ? { entry, operation, at, repeatedBy, retry, harm, isLeftOut }
        : [];
    });
  });
});

/** A function on the way that is a tool in its own file is reported there. */
const isAnotherTools = ({ world, file }: Frame, { body }: Entry, { call }: KnownOperation): boolean =>
  callersOf(call.frame).some(
    (frame) =>
      frame.file !== file &&
      frame.depth === body.frame.depth + 1 &&
      handlersIn(fileFrame(world, frame.file)).some(
        ({ fn, spec }) => fn.node === frame.call?.fn && spec.kind === "tool",
      ),
  );

function repeaterOf({ handler }: Entry, { call }: KnownOperation): Handler | undefined {
  if (handler && runsOnce(handler)) return undefined;
  const step = stepAround(call);
  if (step) return runsOnce(step) ? undefined : step;
  return handler && handler.spec.kind !== "retry" && !handler.spec.neverRepeats ? handler : undefined;
}

export const stepAround = (ref: Ref): Handler | undefined =>
  outerCallsAround(ref)
    .map(handlerRegisteredBy)
    .find((handler) => handler?.spec.kind === "step");

/** The last call in this file on the way to the effect. A function that serves many URLs is not at fault for one. */
export function placeFor(
  frame: Frame,
  { handler }: Entry,
  operation: KnownOperation,
  isGuardedAtTool = false,
): Ref | undefined {
  const { call, known } = operation;
  const route = routeTo(call);
  const texts = known.request?.url && route.length > 1 ? textsIn(known.request.url) : [];
  const named = route.findIndex((stop) =>
    texts.some(({ ref, text }) => ref.frame === stop.frame && /^\/?\w/.test(text) && functionAround(ref.node)),
  );
  // What a call that takes any request does is told only by the handler that makes it.
  const takesAny = isInferred(operation)
    ? RUNS_ANY_REQUEST.test(calleeName(call.node) ?? "")
    : known.request && mutationAmong(payloadOf(operation));
  const naming =
    (takesAny || isGuardedAtTool) && handler ? (branchAt(handler, call)?.label ?? handler.fn).frame.depth : named;
  return (
    route.slice(0, naming < 0 ? undefined : naming + 1).findLast((stop) => isInFile(frame, stop)) ??
    handler?.declaration
  );
}
