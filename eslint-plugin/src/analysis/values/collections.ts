import { returnedBy } from "../syntax/file-index.ts";
import { accessPath, argumentsOf, calleeName, calleeOf, isFunction, receiverOf } from "../syntax/nodes.ts";
import type { CallNode, Node } from "../syntax/nodes.ts";
import { ELEMENT, spelledName } from "../syntax/scope.ts";
import { refTo, type Ref } from "./frame.ts";
import { memberNamedBy, type Origin, type Path, type Search, type Trail } from "./origin.ts";

const PICKS_ELEMENT = /^(get|find|findLast|at)$/;
const KEEPS_ELEMENTS = /^(values|filter|slice|sort|toSorted|reverse|toReversed|concat|flat)$/;

/** What the language's own lists, maps, tables and proxies give back. Undefined for any other call. */
export function followCollection(search: Search, call: Ref<CallNode>, path: Path, trail: Trail): Origin[] | undefined {
  const next = (node: Node, steps: Path): Origin[] => search.follow(refTo(node, call), steps, trail);
  const [name = "", receiver, [first]] = [calleeName(call.node), receiverOf(call.node), argumentsOf(call.node)];
  const dotted = accessPath(calleeOf(call.node))?.names.join(".");
  const [step, ...rest] = path;
  const valueOfEntry = step === ELEMENT && rest[0] === "1" ? [ELEMENT, ...rest.slice(1)] : undefined;

  if (dotted === "Object.values" || dotted === "Set" || dotted === "Proxy") return first && next(first, path);
  if (dotted === "Object.entries") return first && valueOfEntry ? next(first, valueOfEntry) : [];
  if (dotted === "Object.fromEntries" || dotted === "Map")
    return first && step !== undefined ? next(first, [ELEMENT, "1", ...rest]) : undefined;
  if (!receiver) return undefined;

  // The user's own class may have a method of the same name.
  const orMethod = (held: Origin[]): Origin[] => [...held, ...next(calleeOf(call.node), [call, ...path])];
  if (PICKS_ELEMENT.test(name)) {
    // Only a key that the way here has settled counts, so its callers are not asked.
    const key =
      first && call.frame.call && name === "get" ? memberNamedBy(search.inSight(refTo(first, call))) : undefined;
    return orMethod(next(receiver, [spelledName(call.frame.file, first) ?? key ?? ELEMENT, ...path]));
  }
  if (step !== ELEMENT) return undefined;
  if (name === "entries") return valueOfEntry ? next(receiver, valueOfEntry) : [];
  if (KEEPS_ELEMENTS.test(name)) {
    const joined = name === "concat" ? argumentsOf(call.node) : [];
    return [receiver, ...joined].flatMap((list) => next(list, name === "flat" ? [ELEMENT, ...path] : path));
  }
  if (!isFunction(first) || (name !== "map" && name !== "flatMap")) return undefined;
  return returnedBy(call.frame.file, first).flatMap((value) => next(value, name === "map" ? rest : path));
}
