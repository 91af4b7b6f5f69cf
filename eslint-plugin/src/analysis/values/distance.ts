import { unwrap, type FunctionNode, type Node } from "../syntax/nodes.ts";
import { routeTo, type Frame, type Ref } from "./frame.ts";

/** How many helpers with work of their own lie between a frame and `ref`. A layer that only passes the call on is none. */
export const distanceTo = (ref: Ref, from: Frame): number =>
  routeTo(ref).filter(({ node, frame }) => frame.depth > from.depth && !(frame.call && onlyMakes(frame.call.fn, node)))
    .length;

function onlyMakes({ body }: FunctionNode, call: Node): boolean {
  const [first, ...others] = body.type === "BlockStatement" ? body.body : [body];
  const value =
    first?.type === "ReturnStatement"
      ? first.argument
      : first?.type === "ExpressionStatement"
        ? first.expression
        : first;
  return others.length === 0 && !!value && unwrap(value) === call;
}
