import { RUNS_TOOL_CALLS, TOOL_CALL_WORDS } from "../../catalog/entry-points.ts";
import type { HandlerSpec } from "../../catalog/types.ts";
import { wordsIn } from "../../catalog/words.ts";
import { isMethodOfData } from "../heuristics/member-names.ts";
import { isNameOfToolCall, mayBeNameOfBlock } from "../heuristics/tool-calls.ts";
import { HOLDS_INPUT, RUNS_ANY_TOOL, TOOL_NAME } from "../heuristics/tools.ts";
import { CONVERSATION_ID, SERVED_ID } from "../heuristics/turns.ts";
import { implementationsOf, isStub, resolveInProject } from "../links/linked-callees.ts";
import { namesOf, valuesIn } from "../operations/api.ts";
import { functionOf, functionsCalledBy, isEveryday } from "../operations/callees.ts";
import { codeOf } from "../syntax/comments.ts";
import { catchAround, isDiscarded, isReturned } from "../syntax/control.ts";
import { indexOf } from "../syntax/file-index.ts";
import {
  accessPath,
  argumentsOf,
  callOn,
  calleeName,
  calleeOf,
  contains,
  declaredName,
  isFunction,
  propertyNamed,
  receiverOf,
  unwrap,
  withWrappers,
} from "../syntax/nodes.ts";
import type { CallNode, FunctionNode, Node } from "../syntax/nodes.ts";
import { bindingOf, referencesTo, variableHolding } from "../syntax/scope.ts";
import { derivesFrom } from "../values/flow.ts";
import { refTo, type Frame, type Ref } from "../values/frame.ts";
import { isCallStep, isParameterOf, isUntraced, type Origin } from "../values/origin.ts";
import { resolve, soleExpression } from "../values/resolve.ts";
import { callsIn } from "./callbacks.ts";
import {
  handlerFunction,
  handlerRegisteredBy,
  hasRegisteringName,
  registersTable,
  registrationsAt,
  type Registration,
} from "./declared.ts";
import { delegationsIn, lookUpsAmong, targetOf } from "./dispatch.ts";
import { describesTool } from "./described.ts";
import type { Handler } from "./handler.ts";

/** A function, in any file, that one file hands to a framework or lets a model call. */
export interface Registered {
  readonly fn: Ref<FunctionNode>;
  readonly framework: string | undefined;
  readonly spec: HandlerSpec;
  /** It is named in the registration itself, so the file that registers it answers for it. */
  readonly isInSight: boolean;
  /** The call in the registered function that picks this one. */
  readonly pickedBy?: Ref<CallNode>;
}

/** Enough for a table of several hundred tools. */
const MAX_EXPRESSIONS = 10_000;
const MAX_SUBCLASS_FILES = 500;

interface Slot {
  readonly value: Ref;
  readonly framework: string | undefined;
  readonly spec: HandlerSpec;
  /** What gives the handler its name, its description and its schema. */
  readonly described: readonly Ref[];
}

export function registeredBy(frame: Frame): Registered[] {
  const { calls, objects } = indexOf(frame.file);
  const ofCalls = calls
    .map((node) => ({ node, frame }))
    .flatMap((call) =>
      hasRegisteringName(call)
        ? (registrationsAt(call)
            .map(slotsOf)
            .find(({ length }) => length > 0) ?? [])
        : [],
    );
  const ofObjects = objects
    .flatMap((node) => slotOfObject({ node, frame }))
    .filter(({ value }) => !ofCalls.some((slot) => slot.value.node === value.node));
  return [...[...ofCalls, ...ofObjects].flatMap(behind), ...chosenByModel(frame)];
}

/** A registration, and the value in it that should be the tool's function but leads to none. */
export interface LostTool {
  readonly call: Ref<CallNode>;
  readonly value: Ref;
}

export function lostToolsIn(frame: Frame): LostTool[] {
  return indexOf(frame.file).calls.flatMap((node) => {
    const call = { node, frame };
    if (!hasRegisteringName(call) || handlerRegisteredBy(call)) return [];
    const slots = registrationsAt(call)
      .filter(({ api, sdk, spec }) => spec.kind === "tool" && api.sdks.includes(sdk))
      .flatMap(slotsOf);
    return slots[0] && slots.every((slot) => behind(slot).length === 0) ? { call, value: slots[0].value } : [];
  });
}

/** Whether a registered function only stands for the entries of a table, each of which is a handler in its own place. */
export function standsForTable({ declaration, fn, name }: Handler): boolean {
  const call = name === undefined ? callOn(declaration.node) : undefined;
  const slots = call ? registrationsAt(refTo(call, declaration)).flatMap(slotsOf) : [];
  const isInSight = (delegation: Ref<CallNode>): boolean =>
    calledBy(delegation).length > 0 &&
    !resolveInProject(refTo(calleeOf(delegation.node), delegation), MAX_EXPRESSIONS).origins.some(
      (origin) => origin.kind === "package" || isUntraced(origin),
    );
  const delegations = slots.flatMap(({ described }) => delegationsIn(fn, described));
  return delegations.length > 0 && delegations.every(isInSight);
}

function slotsOf({ api, sdk, spec }: Registration): Slot[] {
  if ((spec.kind !== "tool" && spec.kind !== "job") || spec.methodAt) return [];
  // Only the registration shows that its job is never retried, so the job is not followed away from it.
  const [option = "", once] = spec.runsOnceWith ?? [];
  const isOnce = ({ node }: Ref): boolean => node.type === "Literal" && node.value === once;
  if (
    option &&
    valuesIn(api, spec.definition, ...option.split(".")).some((value) => isOnce(soleExpression(value) ?? value))
  )
    return [];
  return valuesIn(api, [spec.at ?? "-1"])
    .slice(0, registersTable(spec) ? undefined : 1)
    .map((value) => {
      const parts = argumentsOf(api.call.node).flatMap((node) => partsBeside(node, value.node));
      return { value, framework: sdk.name, spec, described: parts.map((node) => refTo(node, api.call)) };
    });
}

/** The AI SDK takes a plain object for a tool. */
function slotOfObject(object: Ref): Slot[] {
  const run = propertyNamed(object.node, "execute")?.value;
  if (!run || !describesTool(object.node)) return [];
  const described = partsBeside(object.node, run).map((node) => refTo(node, object));
  return [{ value: refTo(run, object), framework: undefined, spec: { kind: "tool" }, described }];
}

function partsBeside(argument: Node, handler: Node): Node[] {
  if (argument.type !== "ObjectExpression") return contains(argument, handler) ? [] : [argument];
  const values = argument.properties.map((entry) => (entry.type === "Property" ? entry.value : entry.argument));
  return values.filter((value) => !contains(value, handler));
}

function behind({ value, framework, spec, described }: Slot): Registered[] {
  const fn = handlerFunction(value);
  if (!fn) return functionsBehind(value).map((one) => ({ fn: one, framework, spec, isInSight: false }));
  const isOwnParameter = (origin: Origin): boolean => isParameterOf(origin, fn.node);
  const isGiven = (part: Ref): boolean => derivesFrom(part, isOwnParameter);
  // What is looked up by an account or a session is that one's client, and its methods are no handlers.
  const isOwner = (origin: Origin): boolean =>
    [SERVED_ID, CONVERSATION_ID].some((guess) => guess.test(namesOf(origin).slice(-2).flatMap(wordsIn).join(" ")));
  const isName = (part: Ref): boolean => resolve(part).some((origin) => isOwnParameter(origin) && !isOwner(origin));
  const servesMany = spec.kind === "job" || spec.onlyNamed !== undefined;
  const lookUps = servesMany
    ? lookUpsAmong(
        callsIn(fn).map((node) => refTo(node, fn)),
        isName,
      )
    : [];
  const dispatched = [...lookUps, ...delegationsIn(fn, described)].flatMap((call) => {
    const at = targetOf(call.node).values.findIndex((node) => isGiven(refTo(node, call)));
    if (at < 0 && !lookUps.includes(call)) return [];
    const own = specBehind(call, fn, spec, Math.max(at, 0));
    return calledBy(call).map((one) => ({
      fn: one,
      framework: own.kind === "job" ? framework : undefined,
      spec: own,
      isInSight: false,
      pickedBy: call,
    }));
  });
  const all = [{ fn, framework, spec, isInSight: !registersTable(spec) }, ...dispatched];
  return [...all, ...all.flatMap(overridesRunBy)];
}

/** A base class runs each job through a method that it leaves open, and too many fill that in to follow them from there. */
function overridesRunBy({ fn, framework, spec }: Registered): Registered[] {
  const isOwnParameter = (origin: Origin): boolean => isParameterOf(origin, fn.node);
  return (spec.kind === "job" ? callsIn(fn) : []).flatMap((node) => {
    const call = refTo(node, fn);
    const isOpen = receiverOf(node)?.type === "ThisExpression" && !catchAround(node, fn.node);
    const at = isOpen ? argumentsOf(node).findIndex((value) => derivesFrom(refTo(value, fn), isOwnParameter)) : -1;
    const overrides = at >= 0 && functionsCalledBy(call).length === 0 ? calledBy(call) : [];
    const own = specBehind(call, fn, spec, at);
    return overrides.map((one) => ({ fn: one, framework, spec: own, isInSight: false }));
  });
}

/** The framework's slots hold for a function only if it gets the same first argument, and its answer only if that is passed on. */
function specBehind(call: Ref<CallNode>, outer: Ref<FunctionNode>, spec: HandlerSpec, input: number): HandlerSpec {
  const [first] = argumentsOf(call.node);
  const isFirstParameter = (origin: Origin): boolean =>
    origin.kind === "parameter" && origin.fn.node === outer.node && origin.index === 0 && origin.path.length === 0;
  if (spec.kind === "job" && first && resolve(refTo(first, call)).every(isFirstParameter))
    return { ...spec, call: undefined };
  return {
    kind: spec.kind,
    input: [String(input)],
    result: isReturned(call.node) ? spec.result : undefined,
    answersCaller: isTakenApart(call) || undefined,
  };
}

function isTakenApart({ node, frame: { file } }: Ref<CallNode>): boolean {
  const binding = variableHolding(file, node);
  const isRead = (use: Node): boolean => {
    const { parent } = withWrappers(use);
    return (
      parent?.type === "MemberExpression" ||
      (parent?.type === "VariableDeclarator" && parent.id.type === "ObjectPattern")
    );
  };
  return isDiscarded(node) || (binding ? referencesTo(file, binding) : [node]).some(isRead);
}

export function calledBy(call: Ref<CallNode>): Ref<FunctionNode>[] {
  const { callee } = targetOf(call.node);
  const behind = functionsBehind(refTo(calleeOf(call.node), call), calleeName(call.node));
  return behind.length > 0 || callee === calleeOf(call.node) ? behind : functionsBehind(refTo(callee, call));
}

function functionsBehind(value: Ref, member = accessPath(value.node)?.names.at(-1)): Ref<FunctionNode>[] {
  const { origins, types } = resolveInProject(value, MAX_EXPRESSIONS);
  const traced = origins.flatMap((origin) => {
    if (origin.kind !== "expression") {
      // A function that a library wraps.
      const wrapping = origin.path.at(-1);
      return (isCallStep(wrapping) && handlerFunction(wrapping)) || [];
    }
    return origin.path.length === 0 && isFunction(origin.ref.node) ? refTo(origin.ref.node, origin.ref) : [];
  });
  const implemented = member ? implementationsOf(member, value, types, MAX_SUBCLASS_FILES).map(({ fn }) => fn) : [];
  return [...traced.flatMap(innermost), ...implemented].filter(({ node }) => !isStub(node));
}

/** A factory's own function may only pass the call on to what the factory was given. */
function innermost(fn: Ref<FunctionNode>): Ref<FunctionNode>[] {
  const site = fn.frame.call?.site;
  const calls = callsIn(fn).filter((node) => !isEveryday(node));
  // A function that takes its input apart does work of its own.
  const passesOn = (call: CallNode): boolean =>
    fn.node.params[0]?.type !== "ObjectPattern" && argumentsOf(call)[0]?.type !== "MemberExpression";
  const isGiven = (call: CallNode, { node, frame }: Ref): boolean => {
    const root = accessPath(calleeOf(call))?.root;
    const binding = root?.type === "Identifier" ? bindingOf(fn.frame.file, root) : undefined;
    const isWrittenInCall =
      frame === site?.frame && argumentsOf(site.node).some((argument) => contains(argument, node));
    return (
      binding?.kind === "parameter" && (isWrittenInCall || (calls.length === 1 && isReturned(call) && passesOn(call)))
    );
  };
  const inner = calls.flatMap((call) =>
    resolve(refTo(calleeOf(call), fn)).flatMap((origin) => {
      const callee = functionOf(origin);
      return callee && isGiven(call, callee) ? callee : [];
    }),
  );
  return inner.length === 1 ? inner : [fn];
}

/** The members of `tools` in `tools[call.function.name](input)`, where code runs a model's calls itself. */
function chosenByModel(frame: Frame): Registered[] {
  return [...lookUpsInLoop(frame), ...lookUpsInDispatchers(frame)].flatMap((call) => {
    const isInput = (node: Node): boolean => HOLDS_INPUT.test(accessPath(node)?.names.at(-1) ?? "");
    const input = targetOf(call.node).values.findIndex(isInput);
    const spec: HandlerSpec = input > 0 ? { kind: "tool", input: [String(input)] } : { kind: "tool" };
    return calledBy(call).map((fn) => ({ fn, framework: undefined, spec, isInSight: false }));
  });
}

/** A function such as `executeTool` shows by itself what its table holds, wherever the model's loop is. */
function lookUpsInDispatchers(frame: Frame): Ref<CallNode>[] {
  return [...indexOf(frame.file).bodies.keys()].filter(isFunction).flatMap((fn) => {
    if (!RUNS_ANY_TOOL.test(declaredName(fn) ?? "")) return [];
    const isName = (value: Ref): boolean =>
      resolve(value).some((origin) => isParameterOf(origin, fn) && TOOL_NAME.test(namesOf(origin).at(-1) ?? ""));
    return lookUpsAmong(
      callsIn({ node: fn, frame }).map((node) => ({ node, frame })),
      isName,
    );
  });
}

function lookUpsInLoop(frame: Frame): Ref<CallNode>[] {
  const text = codeOf(frame.file);
  if (!TOOL_CALL_WORDS.some((word) => text.includes(word))) return [];
  const readsBlocks = RUNS_TOOL_CALLS.test(text);
  const isName = (value: Ref): boolean =>
    /^(Identifier|MemberExpression)$/.test(unwrap(value.node).type) &&
    resolve(value).some((origin) => {
      const all = origin.kind === "expression" || origin.kind === "absent" ? [] : namesOf(origin);
      // A name that is trimmed is still that name.
      const members = all.slice(0, all.findLastIndex((name) => name === "name" || !isMethodOfData(name)) + 1);
      return isNameOfToolCall(members) || (readsBlocks && mayBeNameOfBlock(members));
    });
  const calls = indexOf(frame.file).calls.map((node) => ({ node, frame }));
  return lookUpsAmong(calls, isName);
}
