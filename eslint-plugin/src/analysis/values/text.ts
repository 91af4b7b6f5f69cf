import { argumentsOf, startOf, stringOf, type Node } from "../syntax/nodes.ts";
import { spreadOf } from "./flow.ts";
import { refTo, remembered, type Ref } from "./frame.ts";
import { callsIn, isCallStep, namesIn, type Origin } from "./origin.ts";
import { resolve } from "./resolve.ts";

/** A piece of a string: text that is known, or an expression whose value is not. */
export type Piece = string | Ref;

const MAX_DEPTH = 8;
/** Calls that leave a string recognisably the same. */
const KEEPS_TEXT = /^(toString|trim|toUpperCase|toLowerCase|href|replace|replaceAll)$/;
const WRAPS_TEXT = /^(String|encodeURIComponent|encodeURI)$/;

/** A string as far as it can be known without running the code. */
export function piecesOf(ref: Ref, depth = 0): Piece[] {
  const origins = resolve(ref).filter(({ kind }) => kind !== "absent");
  const [origin] = origins;
  const pieces = origin && origins.length === 1 && depth < MAX_DEPTH ? piecesOfOrigin(origin, depth + 1) : undefined;
  return pieces ?? [ref];
}

export function piecesOfOrigin(origin: Origin, depth = 0): Piece[] | undefined {
  const onlyKeepsText = namesIn(origin.path).every((name) => KEEPS_TEXT.test(name));
  if (origin.kind === "global" && onlyKeepsText) {
    const [call] = callsIn(origin.path);
    const values = call ? argumentsOf(call.node).map((node) => refTo(node, call)) : [];
    if (origin.name === "URL") return values.reverse().flatMap((value) => piecesOf(value, depth));
    return WRAPS_TEXT.test(origin.name) && values[0] ? piecesOf(values[0], depth) : undefined;
  }
  if (origin.kind !== "expression" || !onlyKeepsText) return undefined;
  const { node } = origin.ref;
  const inner = (part: Node): Piece[] => piecesOf(refTo(part, origin.ref), depth);
  if (node.type === "Literal") return [String(node.value)];
  if (node.type === "BinaryExpression" && node.operator === "+") {
    const operands: Node[] = [];
    let left: Node = node;
    for (; left.type === "BinaryExpression" && left.operator === "+"; left = left.left) operands.push(left.right);
    return [left, ...operands.reverse()].flatMap(inner);
  }
  if (node.type !== "TemplateLiteral") return undefined;
  return node.quasis.flatMap((quasi, at) => {
    const expression = node.expressions[at];
    return [quasi.value.cooked ?? quasi.value.raw, ...(expression ? inner(expression) : [])];
  });
}

/** The known text, with `hole` in place of each unknown piece. */
export const sketch = (pieces: readonly Piece[], hole = "*"): string =>
  pieces.map((piece) => (typeof piece === "string" ? piece : hole)).join("");

/** A description of a value that is equal for two expressions only if they are built alike from the same things. */
export function identityOf(ref: Ref, depth = 0): string {
  return (identitiesByDepth(ref)[depth] ??= piecesOf(ref)
    .map((piece) => (typeof piece === "string" ? piece : `‹${identityOfUnknown(piece, depth)}›`))
    .join(""));
}

const identitiesByDepth = remembered((): (string | undefined)[] => []);

function identityOfUnknown(ref: Ref, depth: number): string {
  const origins = resolve(ref).filter(({ kind }) => kind !== "absent");
  return [...new Set(origins.slice(0, 3).map((origin) => identityOfOrigin(origin, depth + 1)))].join("|");
}

function identityOfOrigin(origin: Origin, depth: number): string {
  const list = (nodes: readonly (Node | null)[], owner: Ref): string =>
    depth > 3
      ? `@${startOf(owner.node)}`
      : nodes.map((node) => (node ? identityOf(refTo(spreadOf(node), owner), depth) : "")).join();
  const steps = origin.path.map((step) => (isCallStep(step) ? `(${list(argumentsOf(step.node), step)})` : `.${step}`));
  return rootIdentity(origin, list) + steps.join("");
}

function rootIdentity(origin: Origin, list: (nodes: readonly (Node | null)[], owner: Ref) => string): string {
  if (origin.kind === "absent") return "";
  if (origin.kind === "parameter") return `⟦${origin.fn.frame.file.path}@${startOf(origin.fn.node)}:${origin.index}⟧`;
  if (origin.kind !== "expression") return origin.name;
  const { node, frame } = origin.ref;
  if (node.type === "ArrayExpression") return `[${list(node.elements, origin.ref)}]`;
  if (node.type === "TemplateLiteral" && node.expressions.length > 0) {
    return `${node.quasis.map(({ value }) => value.raw).join("*")}(${list(node.expressions, origin.ref)})`;
  }
  return stringOf(node) ?? `⟦${frame.file.path}@${startOf(node)}⟧`;
}
