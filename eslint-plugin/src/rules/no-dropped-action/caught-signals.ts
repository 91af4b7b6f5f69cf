import { callsIn } from "../../analysis/handlers/callbacks.ts";
import { entriesIn, handlersIn } from "../../analysis/handlers/find.ts";
import { parameterSlotOf, type Handler } from "../../analysis/handlers/handler.ts";
import { TESTS_FOR_SIGNAL } from "../../analysis/heuristics/host-loop.ts";
import { hopsFrom, type Caught } from "../../analysis/model/failure-path.ts";
import { footprintOf } from "../../analysis/model/footprint.ts";
import { isFromToolCalls, isPickedAtRunTime } from "../../analysis/model/tool-calls.ts";
import { indexOf } from "../../analysis/syntax/file-index.ts";
import { apiCallsAt } from "../../analysis/operations/api.ts";
import { functionsInSight } from "../../analysis/operations/callees.ts";
import { isInFile, oncePerPlace } from "../../analysis/ownership.ts";
import { wrappersOf } from "../../analysis/results/stand-ins.ts";
import { isAwaited } from "../../analysis/syntax/control.ts";
import { codeOf } from "../../analysis/syntax/comments.ts";
import { calleeName, calleeOf, findAll, isCall, isFunction, spellingsIn, unwrap } from "../../analysis/syntax/nodes.ts";
import type { CallNode, FunctionNode, Node } from "../../analysis/syntax/nodes.ts";
import { originalNames } from "../../analysis/syntax/scope.ts";
import { refTo, type Frame, type Ref } from "../../analysis/values/frame.ts";
import { calleesOf } from "../../analysis/values/resolve.ts";
import { SDKS } from "../../catalog/all.ts";

/** A `catch` that takes the throw by which a framework pauses a run for an error. */
export interface CaughtSignal {
  readonly signal: Ref<CallNode>;
  readonly from: Ref;
  readonly at: Caught["by"];
}

const NAMES = SDKS.flatMap(({ signals }) => signals?.source ?? []);
const SIGNAL = new RegExp(NAMES.join("|"));
const MENTIONS_SIGNAL = new RegExp(NAMES.join("|").replace(/[$^]/g, "\\b"));

export function caughtSignalsIn(frame: Frame): CaughtSignal[] {
  const text = codeOf(frame.file);
  if (!text.includes("catch")) return [];
  const isMentioned = MENTIONS_SIGNAL.test(text);
  const found = entriesIn(frame).flatMap(({ body, handler }) => {
    if (!isFunction(body.node) || !(handler ?? isMentioned)) return [];
    return [refTo(body.node, body), ...(handler ? wrappersOf(handler, frame) : [])].filter(hasCatch).flatMap((from) =>
      footprintOf(from)
        .functions.flatMap((fn) => callsIn(fn).map((node) => refTo(node, fn)))
        .filter((call) => isSignal(call, handler))
        .flatMap((signal) => {
          const at = catchOf(signal);
          return at && isInFile(frame, at) ? { signal, from, at } : [];
        }),
    );
  });
  return oncePerPlace([...found, ...(isMentioned ? inDispatchers(frame) : [])]);
}

/** The file's own loop over tool calls, where one of its tools pauses. */
function inDispatchers(frame: Frame): CaughtSignal[] {
  const [signal] = handlersIn(frame)
    .filter(({ spec }) => spec.kind === "tool")
    .flatMap((tool) =>
      callsIn(tool.fn)
        .map((node) => refTo(node, tool.fn))
        .filter((call) => isSignal(call, tool) && !catchOf(call)),
    );
  return (signal ? indexOf(frame.file).calls : []).flatMap((node) => {
    const call = { node, frame };
    const at = isAwaited(node) && isPickedAtRunTime(call) && isFromToolCalls(call) ? catchOf(call) : undefined;
    return signal && at ? { signal, from: signal, at } : [];
  });
}

const hasCatch = ({ node }: Ref<FunctionNode>): boolean =>
  findAll(
    node,
    (inner): inner is Node => inner.type === "CatchClause" || (isCall(inner) && calleeName(inner) === "catch"),
  ).length > 0;

function isSignal(call: Ref<CallNode>, handler: Handler | undefined): boolean {
  const name = originalNames(call.frame.file, calleeOf(call.node)).at(-1) ?? "";
  const { by = [], returns } = handler?.spec.suspends ?? {};
  if (handler && !returns && by.some((slot) => slot.endsWith(`.${name}`)))
    return calleesOf(call).some((origin) => by.includes(parameterSlotOf(handler, origin) ?? ""));
  return (
    SIGNAL.test(name) &&
    apiCallsAt(call).some(({ sdks, dotted, isTraced }) => isTraced && sdks.some(({ signals }) => signals?.test(dotted)))
  );
}

function catchOf(signal: Ref<CallNode>): Caught["by"] | undefined {
  const { node } = signal;
  if (node.type === "NewExpression" && node.parent.type !== "ThrowStatement") return undefined;
  for (const hop of hopsFrom(signal, !isAwaited(node))) if (hop.is === "caught" && !letsPass(hop)) return hop.by;
  return undefined;
}

/** Whether it may throw what it caught, itself or in a helper, or knows such an error when it sees one. */
function letsPass({ code, by }: Caught): boolean {
  const throwsAsItIs = (part: Node): boolean =>
    findAll(part, (node) => node.type === "ThrowStatement").some(({ argument }) => !isCall(unwrap(argument))) ||
    spellingsIn(part).some((name) => !name.includes(" ") && TESTS_FOR_SIGNAL.test(name));
  const helpers = findAll(code, isCall).flatMap((node) => functionsInSight(refTo(node, by)));
  return code.type === "Identifier" || [code, ...helpers.map(({ node }) => node)].some(throwsAsItIs);
}
