import { PAUSE_NAMES } from "../../catalog/conventions.ts";
import { attached } from "../attached.ts";
import { isCallback } from "../handlers/callbacks.ts";
import type { SourceFile } from "../source.ts";
import { conditionsOn, isAwaited } from "../syntax/control.ts";
import { indexOf } from "../syntax/file-index.ts";
import {
  argumentsOf,
  calleeName,
  closest,
  endOf,
  isCall,
  isFunction,
  receiverOf,
  stringOf,
  unwrap,
} from "../syntax/nodes.ts";
import type { Body, CallNode, FunctionNode, Node } from "../syntax/nodes.ts";
import { enter, fileFrame, refTo, remembered, type Ref, type World } from "../values/frame.ts";
import { isCallStep, isUntraced, type Origin } from "../values/origin.ts";
import { calleesOf, constantString } from "../values/resolve.ts";
import { configuredOperation, operationOf, type Operation } from "./operation.ts";

/** How many calls away from a function its operations are looked for. */
const MAX_DISTANCE = 4;
const MAX_OPERATIONS_PER_CALL = 24;
/** A callee that can be more functions than this is picked from a table at run time, and is none of them. */
const MAX_ALTERNATIVES = 3;
/** A call on a parameter is followed for this many calls only: in code made of classes, nearly every call is one. */
const MAX_DISTANCE_BY_PARAMETER = 2;

/** A call in a function, with all that happens because of it, in order. */
export interface Site {
  readonly call: Ref<CallNode>;
  /** The expression whose value is the result: the end of the chain that the call starts. */
  readonly end: Ref<CallNode>;
  readonly operations: readonly Operation[];
}

export const operationsAt = remembered(
  (call: Ref<CallNode>) => expand(call, MAX_DISTANCE - call.frame.depth).operations,
);

/** The calls in a function, its callbacks included, that lead to an operation. In the order in which they finish. */
export const sitesIn = remembered((body: Ref<Body>): Site[] =>
  callsIn(body).flatMap((node) => {
    const call = refTo(node, body);
    const operations = operationsAt(call);
    const own = operations.find((operation) => operation.call.node === node);
    return operations.length > 0 ? [{ call, end: own?.end ?? call, operations }] : [];
  }),
);

export const operationsIn = (body: Ref<Body>): Operation[] => sitesIn(body).flatMap((site) => site.operations);

export const callsIn = remembered((body: Ref<Body>): readonly CallNode[] => {
  const index = indexOf(body.frame.file).bodies.get(body.node);
  const inCallbacks = index?.functions.flatMap((fn) => (isCallback(refTo(fn, body)) ? callsIn(refTo(fn, body)) : []));
  return [...(index?.calls ?? []), ...(inCallbacks ?? [])].sort((a, b) => endOf(a) - endOf(b));
});

/** The user's own functions that a call can run. */
export function functionsCalledBy(call: Ref<CallNode>): Ref<FunctionNode>[] {
  const functions = calleesOf(call).flatMap((origin) => functionOf(origin) ?? []);
  const distinct = functions.filter((fn, at) => functions.findIndex(({ node }) => node === fn.node) === at);
  const hasMore = calleesOf(call).some(isUntraced);
  return distinct.length > (hasMore ? 1 : MAX_ALTERNATIVES) ? [] : distinct;
}

/** The function that a value is, also when a library wraps it, as in `traceable(async () => …)`. */
export function functionOf(origin: Origin): Ref<FunctionNode> | undefined {
  if (origin.kind === "expression") {
    return origin.path.length === 0 && isFunction(origin.ref.node) ? refTo(origin.ref.node, origin.ref) : undefined;
  }
  const wrapping = origin.path.at(-1);
  const inner = isCallStep(wrapping) ? argumentsOf(wrapping.node).find(isFunction) : undefined;
  return inner && isCallStep(wrapping) ? refTo(inner, wrapping) : undefined;
}

interface Expansion {
  readonly operations: readonly Operation[];
  /** It calls something that comes from a parameter, so a caller may turn it into an operation. */
  readonly isOpen: boolean;
}

const NOTHING: Expansion = { operations: [], isOpen: false };

/** Methods of strings, arrays, promises and loggers. They are most of all calls, and never an operation. */
const EVERYDAY_METHOD =
  /^(map|flatMap|forEach|filter|reduce|some|every|includes|indexOf|slice|splice|concat|join|split|sort|reverse|push|pop|shift|has|keys|values|entries|trim|replace|replaceAll|startsWith|endsWith|substring|match|test|toString|toFixed|to(Lower|Upper)Case|toISOString|getTime|stringify|then|catch|finally|log|warn|error|info|debug|describe|optional|string|number|object|json|text)$/;

/** Later links of a query or a schema. The call that starts the chain speaks for them. */
const CHAIN_LINK =
  /^(where|andWhere|orderBy|groupBy|having|limit|offset|returning|values|(inner|left|right)Join|eq|in|is|order|single|maybeSingle|lean|as|onConflict\w+|min|max|int|positive|nullable|nullish|default|array|enum|extend|refine|transform|url|email)$/;

const ownOperation = remembered(operationOf);

function expand(call: Ref<CallNode>, distance: number): Expansion {
  const name = calleeName(call.node) ?? "";
  if (isTimer(call.node))
    return { operations: [{ call, end: call, does: "wait", label: "setTimeout", movesMoney: false }], isOpen: false };
  if (isEveryday(call.node) && !configuredOperation(call)) return NOTHING;
  const own = ownOperation(call);
  if (own) return { operations: [own], isOpen: false };

  const operations: Operation[] = [];
  let isOpen = calleesOf(call).some(({ kind }) => kind === "parameter");
  for (const fn of distance > 0 ? functionsCalledBy(call) : []) {
    // A callback's calls count where it is written.
    const calls = isCallback(fn) ? [] : summaryOf(fn, distance - 1);
    const frame = calls.length > 0 ? enter(fn, call) : undefined;
    for (const node of frame ? calls : []) {
      if (!frame || operations.length >= MAX_OPERATIONS_PER_CALL || isRuledOut({ node, frame }, fn.node)) continue;
      const inner = expand({ node, frame }, distance - 1);
      operations.push(...inner.operations);
      isOpen ||= inner.isOpen;
    }
  }
  const does = operations.length === 0 ? PAUSE_NAMES.find(([pattern]) => pattern.test(name))?.[1] : undefined;
  if (does && isAwaited(call.node)) operations.push({ call, end: call, does, label: name, movesMoney: false });
  return { operations, isOpen };
}

/** `new Promise((resolve) => setTimeout(resolve, ms))` */
function isTimer(call: CallNode): boolean {
  const [executor] = call.type === "NewExpression" && calleeName(call) === "Promise" ? call.arguments : [];
  const timer = isFunction(executor) && executor.params.length === 1 ? executor.body : undefined;
  return isCall(timer) && calleeName(timer) === "setTimeout";
}

export function isEveryday(call: CallNode): boolean {
  const [name = "", receiver] = [calleeName(call), receiverOf(call)];
  return (
    call.type === "NewExpression" ||
    (receiver !== undefined && (EVERYDAY_METHOD.test(name) || (isCall(receiver) && CHAIN_LINK.test(name))))
  );
}

type Summaries = Map<FunctionNode, (CallNode[] | undefined)[]>;

const summariesOfFile = attached<SourceFile, { era?: object; byFunction?: Summaries }>(() => ({}));

/** Stands for a check without keeping its trees alive. */
const tokenOf = attached<World, object>(() => ({}));

function summaries({ node, frame: { world, file } }: Ref<FunctionNode>): (CallNode[] | undefined)[] {
  const [kept, era] = [summariesOfFile(file), world.project.era ?? tokenOf(world)];
  if (kept.era !== era || !kept.byFunction) [kept.era, kept.byFunction] = [era, new Map()];
  let byDistance = kept.byFunction.get(node);
  if (!byDistance) kept.byFunction.set(node, (byDistance = []));
  return byDistance;
}

/** The calls in a function that matter to any caller. Worked out once, so that each caller looks only at those. */
function summaryOf(fn: Ref<FunctionNode>, distance: number): CallNode[] {
  const alone = { node: fn.node, frame: fileFrame(fn.frame.world, fn.frame.file) };
  return (summaries(alone)[distance] ??= callsIn(alone).filter((node) => {
    const { operations, isOpen } = expand(refTo(node, alone), distance);
    return operations.length > 0 || (isOpen && MAX_DISTANCE - distance <= MAX_DISTANCE_BY_PARAMETER);
  }));
}

/** Whether this caller's arguments choose another branch, as `request("GET", …)` does for `if (method === "POST")`. */
export function isRuledOut(call: Ref<CallNode>, fn: FunctionNode): boolean {
  return conditionsOn(call.node, fn).some(({ test, outcome }) => {
    if (outcome === undefined) return skipsCase(call, test);
    const comparison = unwrap(test);
    if (comparison.type !== "BinaryExpression" || !/^[=!]==?$/.test(comparison.operator)) return false;
    const wanted = stringOf(comparison.right);
    const actual = wanted === undefined ? undefined : valueTested(refTo(comparison.left, call));
    return actual !== undefined && ((actual === wanted) === comparison.operator.startsWith("=")) !== outcome;
  });
}

const valueTested = remembered((ref: Ref) => constantString(ref));

function skipsCase(call: Ref<CallNode>, subject: Node): boolean {
  const choice = subject.parent;
  const actual = valueTested(refTo(subject, call));
  if (actual === undefined || choice?.type !== "SwitchStatement") return false;
  const start = choice.cases.findIndex(({ test }) => stringOf(test) === actual);
  const taken = start < 0 ? undefined : choice.cases.slice(start).find(({ consequent }) => consequent.length > 0);
  return taken !== undefined && closest(call.node, (outer) => outer.parent === choice) !== taken;
}
