import { RUNTIME_PACKAGE, sdkNamed } from "../../catalog/index.ts";
import { handlersAbove } from "../handlers/above.ts";
import { callsPicking } from "../handlers/by-flow.ts";
import { describedToolsIn } from "../handlers/described.ts";
import { branchAt } from "../handlers/branches.ts";
import type { Handler } from "../handlers/handler.ts";
import { outerCallsAround } from "../handlers/outer-calls.ts";
import { callSitesOf } from "../links/call-sites.ts";
import { sdksOf } from "../operations/api.ts";
import { sendingOf } from "../operations/batches.ts";
import { isWrite, type KnownOperation } from "../operations/operation.ts";
import { operationsIn } from "../operations/reach.ts";
import { argumentsOf, calleeName, findAll, isCall, stringOf, type CallNode } from "../syntax/nodes.ts";
import { perFile, refTo, routeTo, sourceOf, type Frame, type Ref } from "../values/frame.ts";
import { constantString, resolve, select } from "../values/resolve.ts";
import { dispatchersNear, loopCallsTo, mayRun } from "./own-loops.ts";
import { isRuntimeCall, runtimeCallsNear } from "./runtime-calls.ts";
import { flowFrom, flowOfTool } from "./tool-turns.ts";

// A step protects its effect only inside a guarded tool call or job. Elsewhere it just runs.

const isAround = (place: Ref, name: string): boolean =>
  outerCallsAround(place).some(
    (call) => calleeName(call.node)?.toLowerCase().includes(name.toLowerCase()) && isRuntimeCall(call, name),
  );

export const isInGuardedCall = (place: Ref): boolean => isAround(place, "guardToolCall");

export const isInStep = (write: KnownOperation): boolean => isAround(sendingOf(write) ?? write.call, "guardStep");

/** Whether the effect is in a step that nothing gives a record to. */
export const isInIdleStep = (operation: KnownOperation, handler: Handler | undefined): boolean =>
  isInStep(operation) && !isInWorkflow(operation, handler);

/** An effect, as one tool or job comes to it. */
export interface Reach {
  readonly operation: KnownOperation;
  readonly handler: Handler;
}

const hasAdapter = (handler: Handler): boolean => /^(tool|job)$/.test(handler.spec.kind);

/** The writes that `isMeant` accepts, in each tool or job that leads to some code. */
export function reachesFrom(code: Ref, isMeant: (write: KnownOperation) => boolean): Reach[] {
  const above = [...new Set(handlersAbove(code).map(({ handler }) => handler))].filter(hasAdapter);
  return (above.length > 0 ? above : dispatchersNear(code.frame)).flatMap((handler) =>
    operationsIn(handler.fn)
      .filter(isWrite)
      .filter(isMeant)
      .map((operation) => ({ operation, handler })),
  );
}

/** A fault that shows in a helper alone, or in its retry, is reported there. Its cure lies in the helper's callers. */
export function reachesOf(operation: KnownOperation, handler: Handler | undefined): Reach[] {
  if (handler && handler.spec.kind !== "retry") return hasAdapter(handler) ? [{ operation, handler }] : [];
  return reachesFrom(routeTo(operation.call)[0] ?? operation.call, ({ call }) => call.node === operation.call.node);
}

export function isInWorkflow(operation: KnownOperation, handler: Handler | undefined): boolean {
  if (isAround(operation.call, "guardJob") || isInGuardedCall(operation.call)) return true;
  if (!handler || handler.spec.kind === "retry") {
    const reaches = reachesOf(operation, handler);
    return reaches.length > 0 && reaches.every((reach) => isInWorkflow(reach.operation, reach.handler));
  }
  if (handler.spec.kind === "tool") {
    if (toolCallGuardsNear(handler.declaration.frame).length === 0) return guardsOf(handler, operation).length > 0;
    if (!loopCallsTo(handler).every(({ call }) => isInGuardedCall(call))) return false;
    return guardsOf(handler, operation).length > 0 || isRunByGuardedCall(handler);
  }
  const sites = [...callSitesOf(handler.fn), ...callsPicking(handler.fn)];
  return sites.length > 0 && sites.every((site) => isAround(site, "guardJob"));
}

/** Whether `guardTools` is told that the whole tool is one effect. */
export function isOneEffect(operation: KnownOperation, handler: Handler | undefined): boolean {
  const guards = handler?.spec.kind === "tool" ? guardsOf(handler, operation) : [];
  return (
    guards.length > 0 &&
    guards.every((guard) => names(guard, "acts", handler && nameOfTool(handler, operation)) === true)
  );
}

export const nameOfTool = (handler: Handler, { call }: KnownOperation): string | undefined =>
  isOneOfMany(handler, call) ? branchAt(handler, call)?.name : (nameOfSoleRunner(handler) ?? handler.name);

/** A function that is known by its answer alone may do the work of one registered tool, whose name clients see. */
export function nameOfSoleRunner({ framework, definitions, fn }: Handler): string | undefined {
  const runners = framework || definitions.length > 0 ? [] : callSitesOf(fn).flatMap(handlersAbove);
  const [name, ...others] = new Set(
    runners.map(({ handler, branch }) => (serverSdkOf(handler) && !branch ? handler.name : undefined)),
  );
  return others.length === 0 ? name : undefined;
}

/** One function for all of a server's tools, or for a group of those that its file describes. */
const isOneOfMany = (handler: Handler, call: Ref): boolean =>
  handler.spec.onlyNamed !== undefined ||
  (handler.definitions.length === 0 &&
    describedToolsIn(handler.fn.frame.file).has(branchAt(handler, call)?.name ?? ""));

export const serverSdkOf = ({ framework }: Handler): boolean => sdkNamed(framework)?.toolServers !== undefined;

const guardsNamed = (name: string): ((frame: Frame) => Ref<CallNode>[]) =>
  perFile((frame) =>
    frame.world.project.dependencyOn(frame.file.path, RUNTIME_PACKAGE).is !== "missing" ||
    frame.file.text.includes(RUNTIME_PACKAGE)
      ? runtimeCallsNear([frame], name)
      : [],
  );

export const toolGuardsNear = guardsNamed("guardTools");
const toolCallGuardsNear = guardsNamed("guardToolCall");

/** Whether some `guardToolCall` runs the tool, and no framework is seen to get it bare. */
const isRunByGuardedCall = (handler: Handler): boolean =>
  !serverSdkOf(handler) &&
  flowOfTool(handler.fn).hosts.length === 0 &&
  toolCallGuardsNear(handler.declaration.frame).some((guard) =>
    argumentsOf(guard.node)
      .slice(1)
      .flatMap((run) => findAll(run, isCall))
      .some((node) => mayRun(refTo(node, guard), handler)),
  );

/** The calls of `guardTools` that cover a tool. None if some framework is seen to get it bare. */
export function guardsOf(handler: Handler, operation: KnownOperation): readonly Ref<CallNode>[] {
  const near = toolGuardsNear(handler.declaration.frame);
  if (near.length === 0) return [];
  const covers = (guard: Ref<CallNode>): boolean => names(guard, "only", nameOfTool(handler, operation)) !== false;
  const { hosts, guards } = flowOfTool(handler.fn);
  if (hosts.length > 0) return [];
  if (guards.length > 0) return guards.every(covers) ? guards : [];
  // Its way is out of sight, so it may be in any set whose members are.
  const mayHold = (guard: Ref<CallNode>): boolean =>
    guardsServer(guard)
      ? serverSdkOf(handler) || !handler.framework
      : !serverSdkOf(handler) && isOpenSet(guardedBy(guard));
  return near.filter((guard) => mayHold(guard) && covers(guard));
}

const guardedBy = (guard: Ref<CallNode>): Ref => refTo(argumentsOf(guard.node)[0] ?? guard.node, guard);

export function guardsServer(guard: Ref<CallNode>): boolean {
  const origins = resolve(guardedBy(guard), [], { byType: true });
  if (origins.some((origin) => sdksOf(origin).some((sdk) => sdk.toolServers))) return true;
  // A set is of use only to whoever gets the guarded copy.
  return guard.node.parent.type === "ExpressionStatement" && flowFrom([guard]).turns.length === 0;
}

/** Whether a set may hold tools that are not written out in it. */
export function isOpenSet(tools: Ref): boolean {
  // Only an empty set that has a name can be filled later.
  if (/^(\[\s*\]|\{\s*\})$/.test(sourceOf(tools))) return false;
  return resolve(tools).some((origin) => {
    const node = origin.kind === "expression" && origin.path.length === 0 ? origin.ref.node : undefined;
    const parts =
      node?.type === "ObjectExpression"
        ? node.properties
        : node?.type === "ArrayExpression"
          ? node.elements
          : undefined;
    return origin.kind !== "absent" && (!parts?.length || parts.some((part) => part?.type === "SpreadElement"));
  });
}

/** Whether a list among a guard's options has the name. Undefined if there is no such option, or it cannot be read. */
function names(guard: Ref<CallNode>, option: string, name: string | undefined): boolean | undefined {
  const options = argumentsOf(guard.node)[1];
  const [list] = options ? select(refTo(options, guard), [option]) : [];
  if (list?.node.type === "Literal") return list.node.value === true;
  if (list?.node.type !== "ArrayExpression" || name === undefined) return undefined;
  const all = list.node.elements.map((one) => (one ? (stringOf(one) ?? constantString(refTo(one, list))) : undefined));
  return all.includes(name) || (all.includes(undefined) ? undefined : false);
}
