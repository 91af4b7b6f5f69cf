import { RESTARTING, RESTARTING_NAME, RUNS_IN_PLACE } from "../../catalog/index.ts";
import type { ScopeImport, Suspension } from "../../catalog/key-facts.ts";
import { STEP_METHOD } from "../../catalog/repeats.ts";
import { callsIn } from "../handlers/callbacks.ts";
import { entriesIn, type Entry } from "../handlers/find.ts";
import { parameterSlotOf, type Handler } from "../handlers/handler.ts";
import { RUNS_CALLBACK_AT_ONCE } from "../heuristics/calls.ts";
import { isProtectedBy } from "../model/protection.ts";
import { functionsInSight } from "../operations/callees.ts";
import type { KnownOperation } from "../operations/operation.ts";
import { sitesIn, type Site } from "../operations/reach.ts";
import { isInFile, oncePerPlace } from "../ownership.ts";
import { codeOf } from "../syntax/comments.ts";
import { canReach, conditionsOn, isDiscarded } from "../syntax/control.ts";
import { TAKES_EACH_ELEMENT } from "../syntax/given.ts";
import {
  ancestorsOf,
  argumentsOf,
  callOn,
  callTaking,
  calleeName,
  calleeOf,
  contains,
  functionAround,
  isFunction,
  isLoop,
  receiverOf,
  type FunctionNode,
} from "../syntax/nodes.ts";
import type { CallNode } from "../syntax/nodes.ts";
import { bindingOf, referencesTo } from "../syntax/scope.ts";
import { wrapperRunning } from "../syntax/wrappers.ts";
import { derivesFrom } from "../values/flow.ts";
import { perFile, refTo, routeTo, sourceOf, type Frame, type Ref } from "../values/frame.ts";
import { namesIn, type Origin } from "../values/origin.ts";
import { resolve } from "../values/resolve.ts";
import { isHarmfulTwice, isHarmlessRequest } from "./effects.ts";
import { stepAround, type Effect } from "./repeatable.ts";
import { keySlotOf, lacksKey } from "./slots.ts";

/** An effect that is made again when its function goes on after a pause. */
export interface ReplayedEffect extends Effect {
  /** `before` a pause that restarts the function, `outside` any step, or `after` a pause that does not stop it. */
  readonly lies: "before" | "outside" | "after";
  readonly pause: Ref<CallNode>;
  /** The call in the entry that leads to the effect. */
  readonly site: Site;
  readonly scopeImport?: ScopeImport;
}

type Pause = Pick<ReplayedEffect, "pause" | "lies" | "scopeImport">;

export const replayedEffectsIn = perFile((frame): ReplayedEffect[] => {
  const mayInterrupt = RESTARTING.some(({ from }) => codeOf(frame.file).includes(from));
  const namesInterrupt = RESTARTING_NAME.test(codeOf(frame.file));
  return oncePerPlace(
    entriesIn(frame).flatMap((entry) => {
      const { handler, body } = entry;
      const own = handler ? pausesOf(handler) : [];
      // A function that interrupts shows the fault in its own file, whoever makes it a node.
      const isCandidate =
        isInFile(frame, body) &&
        isFunction(body.node) &&
        (handler !== undefined || mayInterrupt || (namesInterrupt && RESTARTING_NAME.test(sourceOf(body))));
      const pauses = [...own, ...(isCandidate ? interruptsIn(entry) : [])];
      return pauses.length > 0 ? effectsAround(frame, entry, pauses) : [];
    }),
  );
});

function effectsAround(frame: Frame, entry: Entry, pauses: readonly Pause[]): ReplayedEffect[] {
  const suspension = entry.handler?.spec.suspends;
  return sitesIn(entry.body).flatMap((site) => {
    const { node } = site.call;
    const pause = pauses.find(({ pause, lies }) =>
      lies === "after" ? canReach(pause.node, node) : node !== pause.node && leadsTo(site.end, pause, entry),
    );
    if (!pause || (suspension && dependsOnResume(site.call, entry, suspension))) return [];
    const operation = site.operations.filter(isHarmfulTwice).find((one) => isUnprotected(one, entry, pause.pause));
    const at = isInFile(frame, site.call) ? site.call : entry.handler?.declaration;
    return operation && at ? { entry, operation, at, site, ...pause } : [];
  });
}

function leadsTo({ node }: Ref, pause: Ref, { body }: Entry): boolean {
  return (
    canReach(node, pause.node) ||
    ancestorsOf(node, body.node).some((outer) => isLoop(outer) && contains(outer, pause.node))
  );
}

function isUnprotected(operation: KnownOperation, { body }: Entry, pause: Ref): boolean {
  const { call, known } = operation;
  // A callback may be a step under a name of the user's own, unless the pause is in it too.
  const isHandedOver = routeTo(call).some((stop) =>
    ancestorsOf(stop.node, stop.frame.call?.fn ?? body.node).some((outer) => {
      const name =
        isFunction(outer) &&
        callTaking(outer) &&
        !isRunByHelper(refTo(outer, stop)) &&
        !(stop.frame === pause.frame && contains(outer, pause.node))
          ? (calleeName(callTaking(outer) as CallNode) ?? "")
          : undefined;
      return (
        name !== undefined && ![TAKES_EACH_ELEMENT, RUNS_CALLBACK_AT_ONCE, RUNS_IN_PLACE].some((one) => one.test(name))
      );
    }),
  );
  if (isHandedOver || known.spec.isStep || stepAround(call) || isHarmlessRequest(operation)) return false;
  return (
    lacksKey(operation) &&
    keySlotOf(operation)?.wanted !== "never" &&
    !isProtectedBy(operation, "guard", "claim", "lookup")
  );
}

/** A helper that calls its callback itself, as a timer or a tracer does, is no step. */
function isRunByHelper(fn: Ref<FunctionNode>): boolean {
  const wrapper = wrapperRunning(fn.node);
  const [helper, other] = wrapper ? functionsInSight(refTo(wrapper, fn)) : [];
  const parameter = wrapper && helper?.node.params[argumentsOf(wrapper).indexOf(fn.node)];
  const binding = helper && parameter?.type === "Identifier" ? bindingOf(helper.frame.file, parameter) : undefined;
  return (
    !!helper &&
    !other &&
    !!binding &&
    referencesTo(helper.frame.file, binding).every((use) => callOn(use) && functionAround(use) === helper.node)
  );
}

function interruptsIn({ body }: Entry): Pause[] {
  const called = sitesIn(body).map(({ call, operations }) => ({
    pause: call,
    restarts: operations.find(({ known }) => known?.spec.restarts)?.known?.spec.restarts,
  }));
  const thrown = callsIn(body)
    .filter((node) => node.type === "NewExpression")
    .map((node) => ({
      pause: refTo(node, body),
      restarts: RESTARTING.find(({ match }) => match.test(calleeName(node) ?? ""))?.restarts,
    }));
  return [...called, ...thrown].flatMap(({ pause, restarts }): Pause[] =>
    restarts ? [{ pause, lies: "before", scopeImport: restarts === true ? undefined : restarts }] : [],
  );
}

/** The pauses that a handler makes through what it is given: `suspend()`, `step.sleep()`. */
function pausesOf(handler: Handler): Pause[] {
  const suspension = handler.spec.suspends;
  const steps = handler.spec.replaysAround?.replace(/\.\w+$/, ".");
  if (!suspension?.by && !steps) return [];
  const slotsOf = (value: Ref): string[] => resolve(value).flatMap((origin) => parameterSlotOf(handler, origin) ?? []);
  return callsIn(handler.fn).flatMap((node): Pause[] => {
    const [pause, name] = [refTo(node, handler.fn), calleeName(node) ?? ""];
    const callee = refTo(calleeOf(node), pause);
    if (steps) {
      const isStep =
        receiverOf(node) && STEP_METHOD.test(name) && slotsOf(callee).some((slot) => slot.startsWith(steps));
      return isStep ? [{ pause, lies: "outside" }] : [];
    }
    if (!/suspend|interrupt/i.test(name) || !slotsOf(callee).some((slot) => suspension?.by?.includes(slot))) return [];
    const goesOn = suspension?.returns && isDiscarded(node);
    return [{ pause, lies: "before" }, ...(goesOn ? [{ pause, lies: "after" } as const] : [])];
  });
}

/** Whether the call is made only before the pause, or only after it. */
function dependsOnResume(call: Ref, { body }: Entry, { resumed }: Suspension): boolean {
  const isResumed = ({ kind, path }: Origin): boolean =>
    kind === "parameter" && namesIn(path).some((name) => resumed.test(name));
  return conditionsOn(call.node, body.node).some(({ test }) => derivesFrom(refTo(test, call), isResumed));
}
