import type { Handler } from "../handlers/handler.ts";
import { callSitesOf } from "../links/call-sites.ts";
import { usesOfFunction, usesOfVariable } from "../links/function-uses.ts";
import { functionsInSight } from "../operations/callees.ts";
import { operationOf } from "../operations/operation.ts";
import { isReturned } from "../syntax/control.ts";
import { namesBoundBy } from "../syntax/file-index.ts";
import {
  argumentsOf,
  callOn,
  callTaking,
  functionAround,
  withWrappers,
  type CallNode,
  type Identifier,
  type Node,
} from "../syntax/nodes.ts";
import { refTo, type Frame, type Ref } from "../values/frame.ts";

/** The model calls that are given a tool, and so run it. It follows the tool's value forward, through sets and agents. */
export function turnsWith({ fn }: Handler): Ref<CallNode>[] {
  const turns: Ref<CallNode>[] = [];
  const seen = new Set<Node>();

  function follow(value: Ref): void {
    if (seen.has(value.node) || seen.add(value.node).size > MAX_STEPS) return;
    const outer = withWrappers(value.node);
    const { parent } = outer;
    const call = callTaking(outer) ?? callOn(outer);
    const factory = isReturned(outer) ? functionAround(outer) : undefined;
    if (call) followCall(refTo(call, value), outer);
    else if (factory) callSitesOf(refTo(factory, value)).forEach(follow);
    else if (parent?.type === "VariableDeclarator")
      namesBoundBy(parent.id).forEach((id) => followName(id, value.frame));
    else if (parent && HOLDS_VALUE.test(parent.type)) follow(refTo(parent, value));
  }

  function followCall(call: Ref<CallNode>, value: Node): void {
    if (operationOf(call)?.does === "model") return void turns.push(call);
    for (const { node, frame } of functionsInSight(call))
      for (const id of namesBoundBy(node.params[argumentsOf(call.node).indexOf(value)] ?? null)) followName(id, frame);
    follow(call);
  }

  function followName(id: Identifier, frame: Frame): void {
    for (const use of usesOfVariable({ node: id, frame })) follow(use);
  }

  [fn, ...usesOfFunction(fn)].forEach(follow);
  return turns;
}

const MAX_STEPS = 200;
const HOLDS_VALUE = /^(Property|SpreadElement|(Object|Array|Member|Conditional|Logical)Expression)$/;
