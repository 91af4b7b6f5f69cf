import { addOptionalParameter } from "../../fixes/edit/parameters.ts";
import type { AbandonedWrite } from "./abandoned-writes.ts";
import { isWrite } from "../../analysis/operations/operation.ts";
import { operationsAt } from "../../analysis/operations/reach.ts";
import { accessPath, argumentsOf, calleeName, isCall, propertyNamed } from "../../analysis/syntax/nodes.ts";
import { refTo, sourceOf, type Ref } from "../../analysis/values/frame.ts";
import { callsIn } from "../../analysis/values/origin.ts";
import { resolve } from "../../analysis/values/resolve.ts";
import { setArgument } from "../../fixes/edit/arguments.ts";
import { need, type Rewrite } from "../../fixes/edit/rewrite.ts";
import { isDeclaredAt, rootBinding } from "../../fixes/edit/visible.ts";

/** Hands a signal that fires with the deadline down to the write, through the helpers of this file. */
export function passSignal(rewrite: Rewrite, { effect, deadline, work }: AbandonedWrite): void {
  const [first] = work;
  const { signalIn } = effect.known.spec;
  need(
    first && deadline.milliseconds && signalIn !== undefined && work.every(({ frame }) => frame.file === rewrite.file),
    "noSignal",
  );
  // An abort between two writes would leave the work half done.
  need(isCall(first.node) && operationsAt(refTo(first.node, first)).filter(isWrite).length === 1, "noSignal");
  need(isWholeNumber(deadline.milliseconds), "noSignal");
  let signal = `AbortSignal.timeout(${durationAt(rewrite, deadline.milliseconds, first)})`;
  for (const [at, stop] of work.slice(0, -1).entries()) {
    const frame = work[at + 1]?.frame;
    const helper = frame?.call?.fn;
    need(helper && isCall(stop.node) && argumentsOf(stop.node).length === helper.params.length, "noParameter");
    setArgument(rewrite, stop.node, helper.params.length, signal);
    signal = addOptionalParameter(rewrite, frame, "signal", "AbortSignal", helper.body);
  }

  const values = argumentsOf(effect.call.node);
  const entry = signal === "signal" ? signal : `signal: ${signal}`;
  const options = values[signalIn];
  if (!options) {
    need(values.length === signalIn, "noSignal");
    return setArgument(rewrite, effect.call.node, signalIn, `{ ${entry} }`);
  }
  need(
    options.type === "ObjectExpression" &&
      !propertyNamed(options, "signal") &&
      options.properties.every(({ type }) => type === "Property"),
    "unseenOptions",
  );
  rewrite.addEntry(options, entry);
}

/** `setTimeout` takes a string or a fraction, but `AbortSignal.timeout` throws. */
function isWholeNumber(duration: Ref): boolean {
  return resolve(duration).every((origin) => {
    const [call] = callsIn(origin.path);
    if (origin.kind === "global")
      return !!call && /^(Number|parseInt|round|ceil|floor)$/.test(calleeName(call.node) ?? "");
    if (origin.kind !== "expression" || origin.path.length > 0) return false;
    const { node } = origin.ref;
    if (node.type === "Literal") return Number.isInteger(node.value);
    const isProduct = node.type === "BinaryExpression" && /^[*+]$/.test(node.operator);
    return isProduct && [node.left, node.right].every((side) => isWholeNumber(refTo(side, origin.ref)));
  });
}

/** Code for the deadline's duration that is valid where the work starts. */
function durationAt(rewrite: Rewrite, duration: Ref, start: Ref): string {
  const isUsable = ({ node, frame }: Ref): boolean => {
    if (node.type === "Literal") return typeof node.value === "number";
    if (node.type === "BinaryExpression")
      return isUsable({ node: node.left, frame }) && isUsable({ node: node.right, frame });
    const binding = frame.file === rewrite.file && accessPath(node) ? rootBinding(rewrite.file, node) : undefined;
    return binding !== undefined && isDeclaredAt(rewrite.file, binding, start.node);
  };
  const [origin, ...others] = resolve(duration, [], { until: (ref, path) => path.length === 0 && isUsable(ref) });
  need(origin?.kind === "expression" && others.length === 0 && isUsable(origin.ref), "noSignal");
  return sourceOf(origin.ref);
}
