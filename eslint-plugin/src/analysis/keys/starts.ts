import { RUNTIME_PACKAGE } from "../../catalog/index.ts";
import { TASK_QUEUES, type TaskQueue } from "../../catalog/task-queues.ts";
import { callsPicking } from "../handlers/by-flow.ts";
import { handlerRegisteredBy } from "../handlers/declared.ts";
import { handlersIn } from "../handlers/find.ts";
import { standsAlone, type Handler } from "../handlers/handler.ts";
import { outerCallsAround } from "../handlers/outer-calls.ts";
import { MOUNTS_ROUTE, ROUTE_EXPORT, SERVES_REQUESTS } from "../heuristics/routes.ts";
import { callSitesOf } from "../links/call-sites.ts";
import { nameOfFunction, usesOfFunction, usesOfVariable } from "../links/function-uses.ts";
import { functionsInSight, isEveryday } from "../operations/callees.ts";
import { operationsIn } from "../operations/reach.ts";
import { namesBoundBy } from "../syntax/file-index.ts";
import {
  ancestorsOf,
  argumentsOf,
  callTaking,
  calleeName,
  calleeOf,
  declaredName,
  functionAround,
  isFunction,
  stringOf,
  withWrappers,
} from "../syntax/nodes.ts";
import type { CallNode, FunctionNode, Node } from "../syntax/nodes.ts";
import { enter, fileFrame, refTo, routeTo, type Frame, type Ref } from "../values/frame.ts";
import { callsIn, type Origin } from "../values/origin.ts";
import { calleesOf } from "../values/resolve.ts";
import { isOlder } from "../versions.ts";
import { isRuntimeCall } from "./runtime-calls.ts";
import { turnsWith } from "./tool-turns.ts";

// Walks up from some code, through callers and callbacks, to where the program starts the work that runs it.

export interface Start {
  /** `script` is code at the top of a file. `queue` is no start, but what runs there has lost its caller's context. */
  readonly kind: "turn" | "tool" | "job" | "route" | "script" | "queue";
  /** The model call, the handler's declaration, the call at the top of the file, or the queue's task. */
  readonly at: Ref;
  readonly handler?: Handler;
  /** The calls from there down to the code, which comes last. */
  readonly way: readonly Ref[];
  /** Whether a package's code lies on the way, which may run it in a context of its own. */
  readonly passesUnknownCode: boolean;
}

type Walk = Pick<Start, "way" | "passesUnknownCode"> & { readonly turn?: Ref };

const MAX_FUNCTIONS = 300;

/** The starts that are in sight. A way up is given up at a call that `endsWay` accepts, if it runs the code as a callback. */
export function startsOf(code: Ref, endsWay: (call: Ref<CallNode>) => boolean = () => false): Start[] {
  const starts: Start[] = [];
  const seen = new Map<Node, Set<Frame>>();

  function from(place: Ref, below: Walk): void {
    const walk = { ...below, way: [place, ...below.way] };
    const node = functionAround(place.node);
    if (!node) return void starts.push({ ...walk, kind: walk.turn ? "turn" : "script", at: walk.turn ?? place });
    const { call } = place.frame;
    if (call?.fn === node) return from(call.site, walk);
    const frames = seen.get(node) ?? new Set();
    if (frames.has(place.frame) || seen.set(node, frames.add(place.frame)).size > MAX_FUNCTIONS) return;
    fromFunction(refTo(node, place), walk);
  }

  function fromFunction(fn: Ref<FunctionNode>, walk: Walk): void {
    const sites = callSitesOf(fn);
    for (const site of sites) from(site, walk);
    const top = fileFrame(fn.frame.world, fn.frame.file);
    const handler = handlersIn(top).find((one) => one.fn.node === fn.node && standsAlone(one));
    // A handler that the program calls itself, as a wrapper does, starts nothing.
    if (handler) return sites.length === 0 ? fromHandler(handler, walk) : undefined;
    const uses = usesOfFunction(fn);
    for (const use of [fn, ...uses]) fromCallback(use, walk);
    if (sites.length > 0 || uses.length > 0 || !nameOfFunction(top.file, fn.node).binding) return;
    // Nothing in the package names it, so a platform or another package calls it.
    const turn = walk.turn ?? operationsIn(fn).find(({ does }) => does === "model")?.call;
    if (ROUTE_EXPORT.test(declaredName(fn.node) ?? "")) starts.push({ ...walk, kind: "route", at: fn });
    else if (turn && !top.world.project.isLibrary(top.file.path)) starts.push({ ...walk, kind: "turn", at: turn });
  }

  function fromHandler(handler: Handler, walk: Walk): void {
    const { kind, result } = handler.spec;
    // A server runs an MCP tool. Any other runs in the turn that is given it.
    if (kind === "tool" && result !== "mcp") for (const turn of turnsWith(handler)) from(turn, { ...walk, turn });
    else if (kind !== "step" && kind !== "retry" && !endsWherePicked(handler))
      starts.push({ ...walk, kind, handler, at: handler.declaration });
  }

  /** A job from a table is a start of its own, unless the call that picks it is already inside what ends the way. */
  function endsWherePicked({ spec, fn }: Handler): boolean {
    const isEnded = (pick: Ref): boolean =>
      ancestorsOf(pick.node).some((outer) => {
        const call = isFunction(outer) ? callTaking(outer) : undefined;
        return call !== undefined && endsWay(refTo(call, pick));
      });
    const picks = spec.kind === "job" ? callsPicking(fn) : [];
    return picks.length > 0 && picks.every(isEnded);
  }

  function fromCallback(callback: Ref, walk: Walk): void {
    const node = callTaking(callback.node);
    const call = node && refTo(node, callback);
    if (!call || endsWay(call)) return;
    const helpers = functionsInSight(call);
    // `callSitesOf` has found where a helper calls it. This finds where one hands it on.
    for (const helper of helpers) {
      const [frame, index] = [enter(helper, call), argumentsOf(call.node).indexOf(withWrappers(callback.node))];
      for (const id of namesBoundBy(helper.node.params[index] ?? null))
        for (const use of frame ? usesOfVariable({ node: id, frame }) : []) fromCallback(use, walk);
    }
    if (helpers.length > 0) return;
    if (mountsRoute(call.node))
      return void starts.push({ ...walk, kind: "route", at: refTo(calleeOf(call.node), call) });
    if (isSharedQueue(call)) starts.push({ ...walk, kind: "queue", at: callback });
    from(call, { ...walk, passesUnknownCode: walk.passesUnknownCode || !keepsContext(call) });
  }

  from(code, { way: [], passesUnknownCode: false });
  return starts;
}

export function mountsRoute(call: CallNode): boolean {
  const name = calleeName(call) ?? "";
  return SERVES_REQUESTS.test(name) || (MOUNTS_ROUTE.test(name) && !!stringOf(argumentsOf(call)[0])?.startsWith("/"));
}

const queueOf = (origin: Origin): TaskQueue | undefined =>
  TASK_QUEUES.find((queue) => origin.kind === "package" && origin.name === queue.package);

/** One that is made in a function serves that function's own tasks, which all have one context. */
function isSharedQueue(call: Ref<CallNode>): boolean {
  const { world, file } = call.frame;
  return calleesOf(call).some((origin) => {
    const [queue, [making]] = [queueOf(origin), callsIn(origin.path)];
    if (!queue || !making) return false;
    const maker = functionAround(
      (routeTo(making).findLast(({ frame }) => frame.depth <= call.frame.depth) ?? making).node,
    );
    if (maker && (maker.parent.type !== "MethodDefinition" || maker.parent.kind !== "constructor")) return false;
    const since = queue.keepsContextSince;
    return !since || isOlder(world.project.versionOf(file.path, queue.package), since);
  });
}

/** The language, Node, the runtime, a retry and a step all run a callback in the context of their caller. */
const keepsContext = (call: Ref<CallNode>): boolean =>
  isEveryday(call.node) ||
  handlerRegisteredBy(call) !== undefined ||
  calleesOf(call).some(
    (origin) =>
      origin.kind === "global" ||
      queueOf(origin) !== undefined ||
      (origin.kind === "package" && [RUNTIME_PACKAGE, "async_hooks"].includes(origin.name)),
  );

export const setsScope = (call: Ref<CallNode>): boolean =>
  ["withIntentScope", "withTurn", "guardJob"].some((name) => isRuntimeCall(call, name));

/** The ways to a model call on which nothing says whose turn it is. A tool passes its own turn on. */
export function startsWithoutTurn(turn: Ref): Start[] {
  const starts = startsOf(turn, setsScope).filter(({ kind }) => kind !== "queue" && kind !== "tool");
  const isSet = startsOf(turn).length > 0 || outerCallsAround(turn).some(setsScope);
  return starts.length > 0 || isSet ? starts : [{ kind: "turn", at: turn, way: [turn], passesUnknownCode: false }];
}
