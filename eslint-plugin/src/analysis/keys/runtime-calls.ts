import { RUNTIME_PACKAGE } from "../../catalog/index.ts";
import { outerCallsAround } from "../handlers/outer-calls.ts";
import { framesWith } from "../links/mentions.ts";
import { isEveryday } from "../operations/callees.ts";
import { isWrite, type KnownOperation } from "../operations/operation.ts";
import { operationsAt } from "../operations/reach.ts";
import { indexOf } from "../syntax/file-index.ts";
import { argumentsOf, callTaking, findAll, isCall, type CallNode } from "../syntax/nodes.ts";
import { fileFrame, refTo, type Frame, type Ref } from "../values/frame.ts";
import { callsIn, type Origin } from "../values/origin.ts";
import { calleesOf, resolve, select } from "../values/resolve.ts";
import { sentKeysOf } from "./slots.ts";

// The program's calls of our own runtime.

/** Whether a call surely runs one of the runtime's functions, under whatever name it was imported. */
export const isRuntimeCall = (call: Ref<CallNode>, name: string): boolean =>
  !isEveryday(call.node) &&
  calleesOf(call).some(
    (origin) =>
      origin.kind === "package" &&
      origin.name === RUNTIME_PACKAGE &&
      origin.path.at(-1) === name &&
      callsIn(origin.path).length === 0,
  );

export function runtimeCallsIn(frame: Frame, name: string): Ref<CallNode>[] {
  const calls = frame.file.text.includes(name) ? indexOf(frame.file).calls : [];
  return calls.map((node) => ({ node, frame })).filter((call) => isRuntimeCall(call, name));
}

/** The calls in the packages of these files, and of those that they import: set-up often has a package of its own. */
export function runtimeCallsNear(frames: readonly Frame[], name: string): Ref<CallNode>[] {
  const near = frames.flatMap(({ world, file }) =>
    [
      file,
      ...indexOf(file).imports.flatMap(({ source }) => world.project.importFile(file.path, source.value) ?? []),
    ].map((one) => fileFrame(world, one)),
  );
  const holding = near.flatMap((frame) => framesWith(frame, { words: [name] }, Infinity));
  return [...new Set(holding)].flatMap((frame) => runtimeCallsIn(frame, name));
}

/** Whether a call may pass an option in its argument at `index`. What cannot be seen into may hold it. */
export function mayPass(call: Ref<CallNode>, index: number, option: string): boolean {
  const values = argumentsOf(call.node);
  if (values.some(({ type }) => type === "SpreadElement")) return true;
  const options = values[index];
  return !!options && resolve(refTo(options, call), [option]).some(({ kind }) => kind !== "absent");
}

/** The value of one option of a guard, if it is written in one place. */
export function optionOf(guard: Ref<CallNode>, name: string): Ref | undefined {
  const [options] = argumentsOf(guard.node);
  const [value, ...others] = options ? select(refTo(options, guard), [name]) : [];
  return others.length === 0 ? value : undefined;
}

/** The `guardEffect` around an effect, if its key is all that stops a repeat: the effect sends that key, or none. */
export function soleGuardOf(operation: KnownOperation): Ref<CallNode> | undefined {
  const guard = outerCallsAround(operation.call).find((call) => isRuntimeCall(call, "guardEffect"));
  const isGuardsKey = (origin: Origin): boolean =>
    origin.kind === "parameter" && callTaking(origin.fn.node) === guard?.node;
  return guard && sentKeysOf(operation).every((key) => resolve(key).every(isGuardsKey)) ? guard : undefined;
}

/** The scope that a guard is given, or else that of the `withIntentScope` which is seen to be around it. */
export function scopeOf(guard: Ref<CallNode>): Ref | undefined {
  if (mayPass(guard, 0, "scope")) return optionOf(guard, "scope");
  return ambientScopeAt(guard);
}

export function ambientScopeAt(place: Ref): Ref | undefined {
  const around = outerCallsAround(place).find((call) => isRuntimeCall(call, "withIntentScope"));
  const [scope] = around ? argumentsOf(around.node) : [];
  return around && scope && refTo(scope, around);
}

/** The known writes that a guard's callback makes. */
export function writesInside(guard: Ref<CallNode>): KnownOperation[] {
  const [, run] = argumentsOf(guard.node);
  const calls = run ? findAll(run, isCall) : [];
  return calls.flatMap((call) => operationsAt(refTo(call, guard))).filter(isWrite);
}
