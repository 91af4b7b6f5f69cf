import { callsIn as callsOfBody } from "../../analysis/handlers/callbacks.ts";
import { handlerRegisteredBy } from "../../analysis/handlers/declared.ts";
import { entriesIn, handlersIn } from "../../analysis/handlers/find.ts";
import { standsAlone, type Handler } from "../../analysis/handlers/handler.ts";
import { isHarmfulTwice } from "../../analysis/keys/effects.ts";
import { operationsInRetries } from "../../analysis/keys/retry-candidates.ts";
import type { Retry } from "../../analysis/keys/retry.ts";
import { retryOfFailed } from "../../analysis/keys/retrying.ts";
import { isRuntimeCall, mayPass } from "../../analysis/keys/runtime-calls.ts";
import { startsWithoutTurn } from "../../analysis/keys/starts.ts";
import { asCalled } from "../../analysis/links/as-called.ts";
import { inferredEffectsOf } from "../../analysis/model/inferred.ts";
import { isProtectedBy } from "../../analysis/model/protection.ts";
import { mayActAsTool } from "../../analysis/model/tool-calls.ts";
import { dottedNames, namesOf, sdksOf, valuesIn } from "../../analysis/operations/api.ts";
import type { Operation } from "../../analysis/operations/operation.ts";
import { operationsIn } from "../../analysis/operations/reach.ts";
import { isInFile, oncePerPlace } from "../../analysis/ownership.ts";
import { lastStopIn } from "../../analysis/results/effects.ts";
import { argumentsOf, calleeName, contains, isCall, receiverOf } from "../../analysis/syntax/nodes.ts";
import type { Body, CallNode, Node } from "../../analysis/syntax/nodes.ts";
import { spreadOf } from "../../analysis/values/flow.ts";
import { fileFrame, refTo, type Frame, type Ref } from "../../analysis/values/frame.ts";
import { callsIn, type Origin } from "../../analysis/values/origin.ts";
import { resolve, select } from "../../analysis/values/resolve.ts";
import { RUNTIME_PACKAGE, mayRunTurn } from "../../catalog/index.ts";

/** A turn that is run again from its start, with the tools that have already acted in it. */
export interface RetriedTurn {
  readonly turn: Operation;
  readonly retry: Retry;
  /** Undefined where what is run again is one call of another program's tool. */
  readonly tool: ActingTool | undefined;
  readonly at: Ref;
}

interface ActingTool {
  /** The write, or else the place where tools that are out of sight come in. */
  readonly at: Ref;
  readonly isSeen: boolean;
}

export function retriedTurnsIn(frame: Frame): RetriedTurn[] {
  const callbacks = new Map(
    handlersIn(frame).flatMap((one) => (standsAlone(one) ? [] : [[one.fn.node, one] as const])),
  );
  return oncePerPlace(
    entriesIn(frame).flatMap((entry) => {
      const operations = entry.handler
        ? operationsIn(entry.body)
        : [entry.body, ...(retriesGivenAgent(entry.body) ? asCalled(entry.body) : [])].flatMap((body) =>
            operationsInRetries({ ...entry, body }, callbacks),
          );
      const turns = operations.flatMap((turn): RetriedTurn[] => {
        const retry = turn.does === "model" ? retryOfFailed(turn.end) : undefined;
        if (!retry || !isInFile(frame, retry.by)) return [];
        const tool = toolsOf(turn) ?? relayedTool(operations, retry);
        return tool ? [{ turn, retry, tool, at: lastStopIn(frame, turn.call, entry.handler) }] : [];
      });
      return turns.length > 0 ? turns : operations.flatMap((call) => retriedRelay(frame, call) ?? []);
    }),
  );
}

function retriedRelay(frame: Frame, relay: Operation): RetriedTurn | undefined {
  const { known, call, end } = relay;
  const retry =
    known?.spec.runsTool && isInFile(frame, call) && mayActAsTool({ ...relay, known }) ? retryOfFailed(end) : undefined;
  return retry && isInFile(frame, retry.by) ? { turn: relay, retry, tool: undefined, at: call } : undefined;
}

/** Whether a function may retry a turn of an agent that only its callers know. */
const retriesGivenAgent = (body: Ref<Body>): boolean =>
  callsOfBody(body).some((call) => {
    const receiver = receiverOf(call);
    return (
      !!receiver &&
      mayRunTurn(calleeName(call) ?? "") &&
      resolve(refTo(receiver, body)).some(({ kind }) => kind === "parameter") &&
      retryOfFailed(refTo(call, body)) !== undefined
    );
  });

function toolsOf({ known }: Operation): ActingTool | undefined {
  const turns = known?.sdk.turns;
  if (!known || !turns?.call.test(known.api.dotted)) return undefined;
  const seen = new Set<Node>();
  const given = valuesIn(known.api, turns.tools).filter((value) => !isGuardedAsOneTurn(value, known.api.call));
  const tools = given.flatMap((value) => actingToolsIn(value, seen, !turns.needsToolSet));
  return tools.find(({ isSeen }) => isSeen) ?? tools[0];
}

/** Whether `guardTools` knows a second run for the same turn. What it leaves unguarded is another rule's finding. */
function isGuardedAsOneTurn(tools: Ref, turn: Ref<CallNode>): boolean {
  const isGuard = ({ node, frame }: Ref): boolean => isCall(node) && isRuntimeCall({ node, frame }, "guardTools");
  const origins = resolve(tools, [], { until: isGuard });
  return origins.every((origin) => {
    const guard = origin.kind === "expression" && isGuard(origin.ref) ? (origin.ref as Ref<CallNode>) : undefined;
    return !!guard && (mayPass(guard, 1, "turn") || startsWithoutTurn(turn).length === 0);
  });
}

/** A hand-written loop, whose calls of another program's tools the same retry repeats. */
function relayedTool(operations: readonly Operation[], { by }: Retry): ActingTool | undefined {
  const call = operations.find(
    ({ known, end }) => known?.spec.runsTool && retryOfFailed(end)?.by.node === by.node,
  )?.call;
  return call && { at: call, isSeen: false };
}

/** Looks through lists, sets, agents and nodes. With `mayBeTools`, what cannot be followed counts as tools. */
function actingToolsIn(value: Ref, seen: Set<Node>, mayBeTools: boolean): ActingTool[] {
  if (seen.size === seen.add(value.node).size) return [];
  const within = (parts: readonly Ref[], isSure = mayBeTools): ActingTool[] =>
    parts.flatMap((part) => actingToolsIn(part, seen, isSure));
  const unseen = [{ at: value, isSeen: false }];

  return resolve(value).flatMap((origin: Origin): ActingTool[] => {
    if (origin.kind === "absent" || (origin.kind === "package" && origin.name === RUNTIME_PACKAGE)) return [];
    const handler = callsIn(origin.path).map(handlerRegisteredBy).find(Boolean);
    if (handler) return actsOf(handler);
    if (origin.kind === "expression") {
      const { node, frame } = origin.ref;
      const own = handlersIn(fileFrame(frame.world, frame.file)).filter(
        ({ spec, fn }) => spec.kind === "tool" && fn.frame.file === frame.file && contains(node, fn.node),
      );
      const parts =
        node.type === "ArrayExpression"
          ? node.elements
          : node.type === "ObjectExpression"
            ? node.properties.map((one) => (one.type === "Property" ? one.value : one))
            : [];
      // An object with text of its own describes one tool, and its schema is no set of tools.
      const isOneTool = parts.some((part) => part?.type === "Literal") && node.type === "ObjectExpression";
      return [
        ...own.flatMap(actsOf),
        ...(isOneTool ? [] : within(parts.flatMap((part) => (part ? refTo(spreadOf(part), origin.ref) : [])))),
      ];
    }
    const sdks = sdksOf(origin);
    if (sdks.some(({ toolSets }) => toolSets?.test(dottedNames(namesOf(origin))))) return unseen;
    if (sdks.length === 0) return mayBeTools ? unseen : [];
    // An agent, a server or a node of a known SDK has the tools that it was made with.
    const [given] = callsIn(origin.path).flatMap((call) => argumentsOf(call.node).map((node) => refTo(node, call)));
    if (!given) return [];
    return given.node.type === "ObjectExpression"
      ? within(select(given, [/^(tools|mcpServers|handoffs)$/]), true)
      : within([given], false);
  });
}

const actsOf = (tool: Handler): ActingTool[] =>
  [...operationsIn(tool.fn), ...inferredEffectsOf(tool)]
    .filter((write) => isHarmfulTwice(write) && !isProtectedBy(write, "key", "guard", "claim", "lookup"))
    .map(({ call }) => ({ at: call, isSeen: true }));
