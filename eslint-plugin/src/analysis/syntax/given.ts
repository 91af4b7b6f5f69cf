import type { SourceFile } from "../source.ts";
import { conditionsOn } from "./control.ts";
import type { CallNode, Node } from "./nodes.ts";
import { callTaking, calleeName, closest, endOf, functionAround, isFunction, isLoop, startOf } from "./nodes.ts";
import { lookup, referencesTo, variableHolding } from "./scope.ts";

export const TAKES_EACH_ELEMENT = /^(map|forEach|flatMap|filter|find|findLast|findIndex|some|every)$/;

/**
 * The call that a function is given to: in place, or by the name that it gets just before, as in
 * `const send = () => …; await retry(send)`. Its code counts where it is written, so no test may lie between the two.
 */
export function callGiven(file: SourceFile, fn: Node): CallNode | undefined {
  const [inPlace, outer] = [callTaking(fn), functionAround(fn)];
  if (inPlace || !outer || !isFunction(fn)) return inPlace;
  const binding =
    fn.type === "FunctionDeclaration" && fn.id ? lookup(file, fn.id.name, fn.parent) : variableHolding(file, fn);
  const [use, other] = binding && binding.kind !== "let" ? referencesTo(file, binding) : [];
  const call =
    use && !other && functionAround(use) === outer && endOf(fn) <= startOf(use) ? callTaking(use) : undefined;
  const isAsWritten = (given: CallNode): boolean =>
    conditionsOn(given, outer).length === conditionsOn(fn, outer).length &&
    closest(given, isLoop) === closest(fn, isLoop);
  return call && !TAKES_EACH_ELEMENT.test(calleeName(call) ?? "") && isAsWritten(call) ? call : undefined;
}
