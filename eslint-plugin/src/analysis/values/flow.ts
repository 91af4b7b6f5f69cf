import { returnedBy } from "../syntax/file-index.ts";
import {
  accessPath,
  argumentsOf,
  contains,
  isCall,
  isFunction,
  receiverOf,
  unwrap,
  withoutCasts,
} from "../syntax/nodes.ts";
import type { Node } from "../syntax/nodes.ts";
import { bindingOf, writesTo } from "../syntax/scope.ts";
import { frameOwning, refTo, remembered, type Frame, type Ref } from "./frame.ts";
import { isCallStep, type Origin, type SearchOptions, type Trail } from "./origin.ts";
import { resolve } from "./resolve.ts";

const MAX_PARTS = 300;

/**
 * Visits the origins of a value and of all that it is computed from: the parts of templates, objects and operators,
 * and the arguments of calls that cannot be entered. `visit` returns false to leave an origin's parts alone.
 */
export function trace(start: Ref, visit: (origin: Origin) => boolean, options: SearchOptions = {}): void {
  derivesFrom(start, () => false, options, visit);
}

/** Whether `trace` would come to such an origin. It ends at the first, and looks into the others that `goesOn` accepts. */
export function derivesFrom(
  start: Ref,
  isSource: (origin: Origin) => boolean,
  options: SearchOptions = {},
  goesOn: (origin: Origin) => boolean = () => true,
): boolean {
  const seen = new Map<Node, Frame[]>();
  let remaining = MAX_PARTS;
  const explore = (ref: Ref, from: Trail | undefined): boolean => {
    const frames = seen.get(ref.node);
    if (frames?.includes(ref.frame) || remaining-- <= 0) return false;
    if (frames) frames.push(ref.frame);
    else seen.set(ref.node, [ref.frame]);
    for (const origin of resolve(ref, [], options, from)) {
      if (isSource(origin)) return true;
      if (!goesOn(origin) || remaining <= 0) continue;
      for (const part of partsOf(origin)) if (explore(part, origin.trail)) return true;
      for (const part of additionsOn(origin, from)) if (explore(part, origin.trail)) return true;
    }
    return false;
  };
  return explore(start, undefined);
}

function partsOf(origin: Origin): Ref[] {
  const parts: Ref[] = [];
  if (origin.kind === "expression")
    for (const node of operandsOf(refTo(unwrap(origin.ref.node), origin.ref))) parts.push(refTo(node, origin.ref));
  for (const step of origin.path)
    if (isCallStep(step)) for (const node of argumentsOf(step.node)) parts.push(refTo(spreadOf(node), step));
  return parts;
}

export const spreadOf = (node: Node): Node => (node.type === "SpreadElement" ? node.argument : node);

function operandsOf({ node, frame }: Ref): readonly Node[] {
  if (isFunction(node)) return returnedBy(frame.file, node);
  if (isCall(node)) return [receiverOf(node), ...argumentsOf(node).map(spreadOf)].filter((one) => one !== undefined);
  switch (node.type) {
    case "ConditionalExpression":
      return [node.test, node.consequent, node.alternate];
    case "LogicalExpression":
      return [node.left, node.right];
    case "TemplateLiteral":
      return node.expressions;
    case "BinaryExpression":
      return [node.left, node.right];
    case "UnaryExpression":
      return [node.argument];
    case "ArrayExpression":
      return node.elements.flatMap((element) => (element ? spreadOf(element) : []));
    case "ObjectExpression":
      return node.properties.map((property) => (property.type === "Property" ? property.value : property.argument));
    default:
      return [];
  }
}

/** What was put into the value later, through the variables that held it on the way. */
function additionsOn(origin: Origin, from: Trail | undefined): Ref[] {
  const additions: Ref[] = [];
  const holder = origin.kind === "expression" && origin.path.length > 0 ? origin.trail?.previous : undefined;
  for (let stop = origin.trail; stop && stop !== from; stop = stop.previous) {
    const node = stop.whole || stop === holder ? withoutCasts(stop.ref.node) : undefined;
    const binding = node?.type === "Identifier" ? bindingOf(stop.ref.frame.file, node) : undefined;
    const writes = binding && writesTo(stop.ref.frame.file, binding);
    if (!binding || !writes?.length) continue;
    const frame = frameOwning(binding.id, stop.ref.frame);
    additions.unshift(
      ...writes.flatMap(({ target, value }) => (target.length > 0 ? { node: spreadOf(value), frame } : [])),
    );
  }
  return additions;
}

/** Whether `ref` is code of `body` itself, or one of its variables that an inner function uses. */
export function isPartOf(body: Ref, { node, frame }: Ref): boolean {
  if (frame.file !== body.frame.file || !contains(body.node, node)) return false;
  const root = frame === body.frame ? undefined : accessPath(node)?.root;
  const binding = root?.type === "Identifier" ? bindingOf(frame.file, root) : undefined;
  return (binding ? frameOwning(binding.id, frame) : frame) === body.frame;
}

/** The expressions inside `body` that a value is made from, when it is put together in a helper that `body` calls. */
export function liftTo(body: Ref, value: Ref): Node[] {
  if (isPartOf(body, value)) return [value.node];
  const known = lifted(value);
  let nodes = known.get(body.node);
  if (!nodes) known.set(body.node, (nodes = partsInside(body, value)));
  return nodes;
}

const lifted = remembered(() => new Map<Node, Node[]>());

function partsInside(body: Ref, value: Ref): Node[] {
  const isInside = (ref: Ref): boolean => isPartOf(body, ref);
  const found = new Set<Node>();
  const collect = (origin: Origin): boolean => {
    if (origin.kind !== "expression" || !isInside(origin.ref)) return true;
    found.add(origin.ref.node);
    return false;
  };
  trace(value, collect, { until: isInside });
  return [...found];
}

/** Whether a value is made from what one of these calls gives. */
export function derivesFromCall(value: Ref, calls: readonly Node[]): boolean {
  const until = ({ node }: Ref): boolean => calls.includes(unwrap(node));
  return derivesFrom(value, (origin) => origin.kind === "expression" && until(origin.ref), { until });
}
