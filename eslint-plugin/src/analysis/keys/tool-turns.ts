import type { Sdk } from "../../catalog/types.ts";
import type { Handler } from "../handlers/handler.ts";
import { isOneOff } from "../handoffs/file-accesses.ts";
import { callSitesOf } from "../links/call-sites.ts";
import { usesOfFunction, usesOfVariable } from "../links/function-uses.ts";
import { importsOf, usesOfName } from "../links/mentions.ts";
import { apiCallsAt, valuesIn } from "../operations/api.ts";
import { functionsInSight } from "../operations/callees.ts";
import { operationOf } from "../operations/operation.ts";
import { isReturned } from "../syntax/control.ts";
import { namesBoundBy } from "../syntax/file-index.ts";
import {
  accessPath,
  argumentsOf,
  callOn,
  callTaking,
  calleeName,
  functionAround,
  keyName,
  memberName,
  propertyNamed,
  receiverOf,
  withWrappers,
  withoutCasts,
  type CallNode,
  type Identifier,
  type Node,
} from "../syntax/nodes.ts";
import { refTo, remembered, type Frame, type Ref } from "../values/frame.ts";
import { isRuntimeCall } from "./runtime-calls.ts";

/** Where a framework that `guardTools` knows is given the tools that it runs. */
export interface ToolHost {
  readonly call: Ref<CallNode>;
  readonly tools: Ref;
  readonly sdk: Sdk;
}

/** Where a tool goes, through sets and agents. */
export interface ToolFlow {
  /** The model calls that run it. */
  readonly turns: readonly Ref<CallNode>[];
  /** The hosts that it reaches without passing `guardTools`. */
  readonly hosts: readonly ToolHost[];
  /** The calls of `guardTools` that it passes. */
  readonly guards: readonly Ref<CallNode>[];
}

export const turnsWith = ({ fn }: Handler): readonly Ref<CallNode>[] => flowOfTool(fn).turns;

/** An evaluation or a script that also runs a tool is not the program, and must not write to its store. */
export const flowOfTool = remembered((fn: Handler["fn"]): ToolFlow => {
  const flow = flowFrom([fn, ...usesOfFunction(fn)]);
  const isLive = ({ frame }: Ref): boolean => !isOneOff(frame.file.path);
  const hosts = flow.hosts.filter(({ call }) => isLive(call));
  return hosts.length > 0 || flow.guards.some(isLive) ? { ...flow, hosts, turns: flow.turns.filter(isLive) } : flow;
});

/** `given` is where a helper that makes the host was handed its tools, if the helper's own code does not name them. */
export function hostAt(call: Ref<CallNode>, given?: Omit<ToolHost, "sdk">): ToolHost | undefined {
  for (const api of apiCallsAt(call)) {
    for (const sdk of api.isTraced ? api.sdks : []) {
      const slot = sdk.toolHosts?.find((host) => host.call.test(api.dotted))?.at;
      if (slot === undefined) continue;
      const [index, member] = slot.split(".");
      const argument = argumentsOf(call.node)[Number(index)];
      const written = argument && (member ? propertyNamed(withoutCasts(argument), member)?.value : argument);
      const tools = written ? refTo(written, call) : valuesIn(api, [slot])[0];
      if (tools ?? given) return tools ? { call, tools, sdk } : given && { ...given, sdk };
    }
  }
  return undefined;
}

export function flowFrom(values: readonly Ref[]): ToolFlow {
  const [turns, hosts, guards] = [
    new Map<Node, Ref<CallNode>>(),
    new Map<Node, ToolHost>(),
    new Map<Node, Ref<CallNode>>(),
  ];
  // Apart for the tool as it is, and as something that holds it.
  const [bare, held] = [new Set<Node>(), new Set<Node>()];
  const options: Omit<ToolHost, "sdk">[] = [];

  /** `key` is the member of this value that holds it, where that is known. */
  function follow(value: Ref, seen: Set<Node>, key?: string): void {
    if (seen.has(value.node) || seen.add(value.node).size > MAX_STEPS) return;
    const outer = withWrappers(value.node);
    const { parent } = outer;
    const next = (ref: Ref): void => follow(ref, seen);
    const call = callTaking(outer) ?? callOn(outer);
    const factory = isReturned(outer) ? functionAround(outer) : undefined;
    if (call) followCall(refTo(call, value), outer, seen);
    else if (factory) [...callSitesOf(refTo(factory, value)), ...resultOfCallback(refTo(factory, value))].forEach(next);
    else if (parent?.type === "VariableDeclarator")
      for (const id of namesBoundBy(parent.id)) followName(id, value.frame, seen, id === parent.id ? key : undefined);
    else if (parent?.type === "AssignmentExpression" && parent.right === outer)
      followStore(refTo(parent.left, value), seen);
    else if (parent?.type === "PropertyDefinition") usesOfName(value.frame, keyName(parent) ?? "").forEach(next);
    else if (parent?.type === "ExportDefaultDeclaration") importsOf(value.frame, undefined, value.node).forEach(next);
    else if (parent?.type === "Property") follow(refTo(parent.parent, value), seen, keyName(parent));
    else if (parent?.type === "MemberExpression") {
      const member = callOn(parent) ? undefined : memberName(parent);
      if (key === undefined || member === undefined || member === key) next(refTo(parent, value));
    } else if (parent && HOLDS_VALUE.test(parent.type)) next(refTo(parent, value));
  }

  function followCall(call: Ref<CallNode>, value: Node, seen: Set<Node>): void {
    const host = seen === bare ? hostAt(call, options.at(-1)) : undefined;
    if (host) hosts.set(host.call.node, host);
    if (operationOf(call)?.does === "model") return void turns.set(call.node, call);
    const isGuard = isRuntimeCall(call, "guardTools");
    if (isGuard) guards.set(call.node, call);
    const tools = propertyNamed(withoutCasts(value), "tools")?.value;
    if (tools) options.push({ call, tools: refTo(tools, call) });
    for (const { node, frame } of functionsInSight(call))
      for (const id of namesBoundBy(node.params[argumentsOf(call.node).indexOf(value)] ?? null))
        followName(id, frame, seen);
    if (tools) options.pop();
    const collection = /^(push|set|add)$/.test(calleeName(call.node) ?? "") ? receiverOf(call.node) : undefined;
    const target = collection ?? (calleeName(call.node) === "assign" ? argumentsOf(call.node)[0] : undefined);
    if (target && callTaking(value)) followStore(refTo(target, call), seen);
    follow(call, host || isGuard ? held : seen);
  }

  /** `tools[name] = …`, `this.tools = …` and `tools.push(…)` all put it into what the path starts with. */
  function followStore({ node, frame }: Ref, seen: Set<Node>): void {
    const { root, names = [] } =
      accessPath(node.type === "MemberExpression" && node.computed ? node.object : node) ?? {};
    if (root?.type === "Identifier") followName(root, frame, seen);
    else if (root) for (const use of usesOfName(frame, names[1] ?? "")) follow(use, seen);
  }

  function followName(id: Identifier, frame: Frame, seen: Set<Node>, key?: string): void {
    for (const use of usesOfVariable({ node: id, frame })) follow(use, seen, key);
  }

  for (const value of values) follow(value, bare);
  return { turns: [...turns.values()], hosts: [...hosts.values()], guards: [...guards.values()] };
}

/** What `map` and its kin give holds what their callback returns. */
function resultOfCallback(fn: Ref): Ref[] {
  const call = callTaking(fn.node);
  return call && /^(map|flatMap|reduce|then)$/.test(calleeName(call) ?? "") ? [refTo(call, fn)] : [];
}

const MAX_STEPS = 400;
const HOLDS_VALUE = /^(SpreadElement|(Object|Array|Conditional|Logical)Expression)$/;
