import { TOOL_CALL_WORDS } from "../../catalog/entry-points.ts";
import { attached } from "../attached.ts";
import { callsIn, isCallback } from "../handlers/callbacks.ts";
import { bareHandler } from "../handlers/declared.ts";
import { lookUpsAmong } from "../handlers/dispatch.ts";
import type { Handler } from "../handlers/handler.ts";
import { calledBy } from "../handlers/registered.ts";
import { INPUT_OF_CALL, TELLS_OF_CALLS } from "../heuristics/host-loop.ts";
import { callSitesOf } from "../links/call-sites.ts";
import { framesWith } from "../links/mentions.ts";
import { spellingsBehind } from "../model/tool-calls.ts";
import { functionsCalledBy, functionsInSight, mayBeWaitedFor } from "../operations/callees.ts";
import { conditionsOn } from "../syntax/control.ts";
import { indexOf, type Binding } from "../syntax/file-index.ts";
import {
  accessPath,
  ancestorsOf,
  argumentsOf,
  closest,
  contains,
  declaredName,
  findAll,
  functionAround,
  isFunction,
  isLoop,
  memberName,
  variablesIn,
} from "../syntax/nodes.ts";
import type { CallNode, FunctionNode, Identifier, Node } from "../syntax/nodes.ts";
import { bindingOf, placeInPattern, writesTo } from "../syntax/scope.ts";
import { enter, fileFrame, perFile, refTo, remembered, type Ref } from "../values/frame.ts";
import { isByCall } from "../values/origin.ts";

// A program may run a model's tool calls itself, in a loop that asks the model again until it makes none.

/** A call in such a loop that is given what the model chose as a tool's input. */
export interface LoopCall {
  readonly call: Ref<CallNode>;
  /** One run of it is one turn. */
  readonly loop: Node;
  /** Where the input is taken from the model's answer, such as `block.input`. */
  readonly source: Node;
}

const MAX_FILES = 60;

const loopCallsNear = perFile((frame): LoopCall[] => {
  const frames = new Set(TOOL_CALL_WORDS.flatMap((word) => framesWith(frame, { words: [word] }, MAX_FILES)));
  return [...frames].flatMap(loopCallsIn);
});

const loopCallsIn = perFile((frame): LoopCall[] =>
  indexOf(frame.file).calls.flatMap((node) => {
    const call = { node, frame };
    const loop = mayBeWaitedFor(node) ? turnLoopAround(call) : undefined;
    const [source] = loop ? argumentsOf(node).flatMap((value) => inputSourcesOf(refTo(value, call), loop)) : [];
    return loop && source ? { call, loop, source } : [];
  }),
);

/** The innermost loop of the function that ends when the model calls no tool. One that goes on would serve several turns. */
function turnLoopAround(call: Ref): Node | undefined {
  for (const outer of ancestorsOf(call.node)) {
    if (isFunction(outer) && !isCallback(refTo(outer, call))) return undefined;
    if (/^(For|While|DoWhile)Statement$/.test(outer.type) && endsWithTurn(refTo(outer, call))) return outer;
  }
  return undefined;
}

const endsWithTurn = remembered((loop: Ref): boolean => {
  const { node } = loop;
  const leavesLoop = (exit: Node): exit is Node =>
    exit.type === "ReturnStatement"
      ? functionAround(exit) === functionAround(node)
      : exit.type === "BreakStatement" &&
        closest(exit, (one) => isLoop(one) || one.type === "SwitchStatement") === node;
  // Only the nearest test says why it leaves. `i < calls.length` counts the calls of one answer.
  const reasons = findAll(node, leavesLoop).flatMap((exit) => conditionsOn(exit, node).slice(0, 1));
  const own = node.type !== "ForStatement" && "test" in node && node.test ? [node.test] : [];
  return [...own, ...reasons.map(({ test }) => test)].some((test) =>
    spellingsBehind(refTo(test, loop)).some((text) => TELLS_OF_CALLS.test(text)),
  );
});

/**
 * Where a value's data is taken from a tool call: a member, or a name that is destructured. Only the loop's own
 * variables are followed, since each answer of the model is made from the results before it.
 */
export function inputSourcesOf(value: Ref, loop: Node, seen = new Set<Binding>()): Node[] {
  const { file } = value.frame;
  const inLoop = (id: Node | undefined): Binding | undefined => {
    const binding = id?.type === "Identifier" ? bindingOf(file, id) : undefined;
    return binding && contains(loop, binding.id) ? binding : undefined;
  };
  const isSource = (node: Node): node is Node =>
    node.type === "MemberExpression" && INPUT_OF_CALL.test(memberName(node) ?? "") && !!inLoop(accessPath(node)?.root);
  const behind = (id: Identifier): Node[] => {
    const binding = inLoop(id);
    if (!binding || seen.size === seen.add(binding).size) return [];
    if (INPUT_OF_CALL.test(placeInPattern(binding.id).path.at(-1) ?? "")) return [id];
    const { declaration } = binding;
    const init = declaration.type === "VariableDeclarator" ? declaration.init : undefined;
    return [init ?? [], writesTo(file, binding).map((write) => write.value)]
      .flat()
      .flatMap((node) => (isFunction(node) ? [] : inputSourcesOf(refTo(node, value), loop, seen)));
  };
  const sources = findAll(value.node, isSource);
  const others = variablesIn(value.node).filter((id) => !sources.some((source) => contains(source, id)));
  return [...sources, ...others.flatMap(behind)];
}

/** The calls in the package's own loops that may run a tool. */
export const loopCallsTo = attached((handler: Handler): LoopCall[] =>
  loopCallsNear(fileFrame(handler.fn.frame.world, handler.fn.frame.file)).filter(({ call }) => mayRun(call, handler)),
);

/** The functions that such loops call, each of which stands for the tools behind it. */
export const dispatchersNear = perFile((frame): Handler[] =>
  loopCallsNear(frame)
    .flatMap(({ call }) => functionsInSight(call))
    .filter(({ node }, at, all) => all.findIndex((other) => other.node === node) === at)
    .map((fn) => bareHandler(undefined, { kind: "tool" }, fn, declaredName(fn.node))),
);

const MAX_HELPERS_BETWEEN = 3;

/** Whether a call runs the tool: by itself, through a few helpers, or by looking it up. */
export function mayRun(call: Ref<CallNode>, { fn }: Handler): boolean {
  const above = callersOfTool(fn);
  return runBy(call).some(({ node }) => above.has(node));
}

const callersOfTool = remembered((fn: Ref<FunctionNode>): ReadonlySet<Node> => {
  let level = [fn];
  const found = new Set<Node>([fn.node]);
  for (let depth = 0; depth < MAX_HELPERS_BETWEEN; depth++) {
    level = level
      .flatMap((one) => callSitesOf(one).filter(isByCall))
      .flatMap((site) => ancestorsOf(site.node).flatMap((node) => (isFunction(node) ? refTo(node, site) : [])))
      .filter(({ node }) => found.size < found.add(node).size);
  }
  return found;
});

/** The callee, and the functions that it or its helpers pick from a table. */
const runBy = remembered((call: Ref<CallNode>): Ref<FunctionNode>[] => [
  ...functionsInSight(call),
  ...pickingCallsAt(call).flatMap(calledBy),
]);

function pickingCallsAt(call: Ref<CallNode>, depth = MAX_HELPERS_BETWEEN): Ref<CallNode>[] {
  if (lookUpsAmong([call], ({ node }) => node.type !== "Literal")[0]?.node === call.node) return [call];
  return (depth > 0 ? [...new Set([...functionsCalledBy(call), ...calledBy(call)])].slice(0, 3) : []).flatMap((fn) => {
    const frame = enter(fn, call);
    const inner = frame ? callsIn({ node: fn.node, frame }).map((node) => ({ node, frame })) : [];
    // A dispatcher with a branch for each tool names them, so they have it among their callers.
    const waitedFor = inner.filter(({ node }) => mayBeWaitedFor(node));
    return waitedFor.slice(0, MAX_CALLS_IN_HELPER).flatMap((one) => pickingCallsAt(one, depth - 1));
  });
}

const MAX_CALLS_IN_HELPER = 12;
