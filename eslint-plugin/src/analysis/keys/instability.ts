import { RUNTIME_PACKAGE, sdksOfPackage } from "../../catalog/index.ts";
import type { Instability } from "../../catalog/key-facts.ts";
import { ID_OF_TOOL_CALL } from "../../catalog/repeats.ts";
import { handlerRegisteredBy } from "../handlers/declared.ts";
import { inputPathOf, parameterSlotOf, type Handler } from "../handlers/handler.ts";
import { isRetryLoop, repeaterKind, repeatersAround } from "../handlers/retries.ts";
import { fieldsNamed } from "../handlers/schema.ts";
import { ATTEMPT_NAME, RETRIES } from "../heuristics/attempts.ts";
import { ASKS_FOR_FRESH_VALUE, EXPLAINS_REUSE } from "../heuristics/keys.ts";
import { KEEPS_DIFFERENCE } from "../heuristics/pure-calls.ts";
import { dottedNames, namesOf, sdksOf } from "../operations/api.ts";
import { operationOf } from "../operations/operation.ts";
import { isCounter } from "../syntax/counters.ts";
import {
  accessPath,
  argumentsOf,
  callTaking,
  calleeName,
  closest,
  contains,
  isFunction,
  isLoop,
  unwrap,
} from "../syntax/nodes.ts";
import type { CallNode, Node } from "../syntax/nodes.ts";
import { bindingOf, isReassigned, writesTo } from "../syntax/scope.ts";
import { derivesFrom, trace } from "../values/flow.ts";
import { refTo, type Frame, type Ref } from "../values/frame.ts";
import { importedPackage } from "../values/modules.ts";
import { callsIn, isCallStep, stopsOn, type Origin, type Path, type Trail } from "../values/origin.ts";
import { resolve } from "../values/resolve.ts";
import { isCoarse, keepsPrecision } from "./clocks.ts";

/** A value that differs each time the code runs. `model` is an input that the model is told to make up,
 * and `default` one that its schema makes up. */
export interface Unstable {
  readonly is: Instability | "model" | "default";
  /** The `randomUUID()`, the `Date.now()`, the `toolCallId`. */
  readonly source: Ref;
  /** From the value that was asked about to the source. */
  readonly stops: readonly Trail[];
}

/** The unstable values that `value` is surely computed from. What passes through unknown code is left out. */
export function unstableIn(value: Ref, handler: Handler | undefined): Unstable[] {
  const found: Unstable[] = [];

  trace(
    value,
    (origin) => {
      const stops = stopsOn(origin.trail);
      const is = instabilityOf(origin, handler);
      const source = is && sourceOn(origin, stops, is);
      if (is && source && !(is === "clock" && isCoarse(origin, stops))) found.push({ is, source, stops });
      return !is && passesArgumentsOn(origin);
    },
    { until: isAttemptCounter },
  );
  return found;
}

function sourceOn(origin: Origin, stops: readonly Trail[], is: Unstable["is"]): Ref | undefined {
  if (origin.kind === "parameter") return mentionOf(stops);
  return is === "callId" ? stops.findLast(({ whole }) => whole)?.ref : (makingCall(origin.path) ?? mentionOf(stops));
}

/** The first call, or where that only gives a generator, as `customAlphabet(…)` does, the call of the generator. */
function makingCall(path: Path): Ref<CallNode> | undefined {
  return callsIn(path).find((call) => !isCallStep(path[path.indexOf(call) + 1]));
}

/** Whether any part of a value may differ on a retry, by any route: a date and a model's answer count too. */
export function changesOnRetry(value: Ref, handler: Handler | undefined): boolean {
  const isModelCall = (call: Ref<CallNode>): boolean => operationOf(call)?.does === "model";
  const changes = (origin: Origin): boolean =>
    (instabilityOf(origin, handler) !== undefined || callsIn(origin.path).some(isModelCall)) &&
    !isKeptByStep(origin, value);
  // What a store or a server gives back does not hold the request's own ids and times.
  const isComputed = ({ path }: Origin): boolean => !callsIn(path).some((call) => operationOf(call));
  return derivesFrom(value, changes, { until: isAttemptCounter }, isComputed);
}

/** A finished step is not run again: its result is stored. */
export function isKeptByStep({ path, trail }: Origin, value: Ref): boolean {
  const isEarlierStep = (fn: Ref): boolean => repeaterKind(fn) === "step" && !contains(fn.node, value.node);
  return (
    callsIn(path).some((call) => argumentsOf(call.node).some((node) => isEarlierStep(refTo(node, call)))) ||
    stopsOn(trail).some(({ ref }) => repeatersAround(ref).some((outer) => isEarlierStep(refTo(outer, ref))))
  );
}

/** The expression that names a parameter's member: `options.toolCallId`, and not just `options`. */
function mentionOf(stops: readonly Trail[]): Ref | undefined {
  let at = stops.length - 1;
  while (at > 0 && unwrap(stops[at - 1]?.ref.node as Node) === stops[at]?.ref.node.parent && isMember(stops[at - 1]))
    at--;
  return stops[at]?.ref;
}

const isMember = (stop: Trail | undefined): boolean =>
  stop !== undefined && unwrap(stop.ref.node).type === "MemberExpression";

export const isUnstable = (origin: Origin): boolean => instabilityOf(origin, undefined) !== undefined;

function instabilityOf(origin: Origin, handler: Handler | undefined): Unstable["is"] | undefined {
  if (origin.kind === "expression")
    return isAttemptCounter(origin.ref) || countsCalls(origin.ref, handler) ? "attempt" : undefined;
  if (!handler && ID_OF_TOOL_CALL.test(dottedNames(namesOf(origin)))) return "callId";
  if (origin.kind === "parameter") return instabilityOfParameter(origin, handler);

  const [call, names] = [callsIn(origin.path)[0], namesOf(origin)];
  if (!call) return undefined;
  const spellings = [namesOf({ ...origin, path: origin.path.slice(0, origin.path.indexOf(call)) }), names].map(
    dottedNames,
  );
  const known = sdksOf(origin).flatMap((sdk) => sdk.unstable ?? []);
  const is = known.find(({ match }) => spellings.some((spelling) => match.test(spelling)))?.is;
  // `new Date(order.createdAt)` is no clock.
  if (is === "clock" && argumentsOf(call.node).length > 0) return undefined;
  return is && origin.kind === "global" && replaysRandomness(call.frame) ? undefined : is;
}

function instabilityOfParameter(
  origin: Extract<Origin, { kind: "parameter" }>,
  outer: Handler | undefined,
): Unstable["is"] | undefined {
  const outerCall = callTaking(origin.fn.node);
  const inner = outerCall && handlerRegisteredBy(refTo(outerCall, origin.fn));
  for (const handler of [outer, inner]) {
    const slot = handler && parameterSlotOf(handler, origin);
    if (!handler || slot === undefined) continue;
    const changing = Object.entries(handler.spec.changing ?? {}).find(([known]) => `${slot}.`.startsWith(`${known}.`));
    if (changing) return changing[1];
    const input = inputPathOf(handler, origin);
    const made = input && handler.spec.kind === "tool" ? freshnessOf(handler, input) : undefined;
    if (made) return made;
  }
  const isRetryCallback = outerCall !== undefined && RETRIES.test(calleeName(outerCall) ?? "");
  return isRetryCallback && ATTEMPT_NAME.test(origin.name) ? "attempt" : undefined;
}

/** Whether a tool's schema has the model make an input up, or does so itself. */
function freshnessOf(handler: Handler, input: readonly string[]): "model" | "default" | undefined {
  const fields = fieldsNamed(handler, input);
  const asks = fields.map(
    ({ description }) => ASKS_FOR_FRESH_VALUE.test(description) && !EXPLAINS_REUSE.test(description),
  );
  if (asks.length > 0 && asks.every(Boolean)) return "model";
  const defaults = fields
    .flatMap(({ property }) => resolve(refTo(property.node.value, property)))
    .flatMap(({ path }) => callsIn(path).filter(({ node }) => calleeName(node) === "default"))
    .flatMap((call) =>
      argumentsOf(call.node)
        .filter(isFunction)
        .map((node) => refTo(node, call)),
    );
  return defaults.some((value) => unstableIn(value, undefined).length > 0) ? "default" : undefined;
}

/** `this.sequence++` in a tool, which goes up when the model repeats a call as it does for a new one. */
function countsCalls({ node, frame }: Ref, handler: Handler | undefined): boolean {
  const root =
    node.type === "UpdateExpression" && handler?.spec.kind === "tool" ? accessPath(node.argument)?.root : undefined;
  return root?.type === "Identifier" ? bindingOf(frame.file, root)?.scope === frame.file.ast : root !== undefined;
}

function isAttemptCounter({ node, frame }: Ref): boolean {
  const binding = node.type === "Identifier" ? bindingOf(frame.file, node) : undefined;
  const loop = binding?.kind === "let" && isReassigned(frame.file, binding) ? closest(node, isLoop) : undefined;
  if (!binding || !loop) return false;
  // The counter of a loop around the retry tells pieces of work apart.
  const isStepped = writesTo(frame.file, binding).some((write) => contains(loop, write.node));
  return ATTEMPT_NAME.test(binding.id.name) || (isStepped && isRetryLoop(loop) && isCounter(frame.file, binding));
}

function replaysRandomness(frame: Frame): boolean {
  return frame.file.ast.body.some(
    (statement) =>
      statement.type === "ImportDeclaration" &&
      sdksOfPackage(importedPackage(frame, statement.source.value)).some((sdk) => sdk.replaysRandomness),
  );
}

function passesArgumentsOn(origin: Origin): boolean {
  if (origin.kind === "expression")
    return origin.ref.node.type !== "BinaryExpression" || /^[-+*/|]$/.test(origin.ref.node.operator);
  if (origin.kind === "global")
    return KEEPS_DIFFERENCE.test(origin.name) && (origin.name !== "Date" || keepsPrecision(origin));
  if (origin.kind !== "package") return false;
  return origin.name === RUNTIME_PACKAGE
    ? origin.path[0] === "intentKey"
    : sdksOf(origin).some((sdk) => sdk.deterministic);
}

/** Whether the unstable value is used only when no other key is given. */
export const isFallback = ({ stops }: Unstable): boolean => stops.some(isFallbackStop);

export function isFallbackStop({ ref: { node }, previous }: Trail): boolean {
  const { parent } = node;
  if (!previous) return false;
  if (parent?.type === "LogicalExpression" || parent?.type === "AssignmentPattern") return parent.right === node;
  if (parent?.type === "ConditionalExpression") return parent.test !== node;
  return parent?.type === "AssignmentExpression" && parent.left.type === "Identifier" && parent.right === node;
}
