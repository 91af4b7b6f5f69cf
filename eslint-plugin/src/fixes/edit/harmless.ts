import { sdksOf } from "../../analysis/operations/api.ts";
import { functionsCalledBy } from "../../analysis/operations/callees.ts";
import { operationOf } from "../../analysis/operations/operation.ts";
import { findAll, isCall, type FunctionNode, type Node } from "../../analysis/syntax/nodes.ts";
import { refTo, type Ref } from "../../analysis/values/frame.ts";
import type { Origin } from "../../analysis/values/origin.ts";
import { calleesOf, resolve } from "../../analysis/values/resolve.ts";

const MAX_HELPERS = 3;

/** Whether leaving out a call changes nothing, as with one that only makes an id or a path, or reads the clock. */
export function isHarmless({ node, frame }: Ref, depth = 0): boolean {
  const call = isCall(node) ? { node, frame } : undefined;
  if (!call || operationOf(call)) return false;
  const helpers = functionsCalledBy(call);
  if (helpers.length > 0 && depth < MAX_HELPERS && helpers.every((fn) => onlyGivesValue(fn, depth + 1))) return true;
  const callees = calleesOf(call);
  return (
    (callees.length > 0 && callees.every(makesPath)) ||
    resolve(call).every((origin) => sdksOf(origin).some((sdk) => sdk.unstable))
  );
}

const makesPath = (origin: Origin): boolean => origin.kind === "package" && origin.name === "path";

const changesSomething = (node: Node): node is Node => /^(Assignment|Update|Unary|Await)Expression$/.test(node.type);

function onlyGivesValue(fn: Ref<FunctionNode>, depth: number): boolean {
  const { body } = fn.node;
  return (
    (body.type !== "BlockStatement" || body.body.every(({ type }) => type === "ReturnStatement")) &&
    findAll(body, changesSomething).length === 0 &&
    findAll(body, isCall).every((call) => isHarmless(refTo(call, fn), depth))
  );
}
