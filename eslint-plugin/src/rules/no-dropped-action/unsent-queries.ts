import { linksAfter } from "../../analysis/operations/api.ts";
import { isWrite, operationOf, type KnownOperation } from "../../analysis/operations/operation.ts";
import { namedLike } from "../../analysis/results/outward.ts";
import { isLetGo } from "../../analysis/syntax/control.ts";
import { indexOf } from "../../analysis/syntax/file-index.ts";
import type { CallNode, Node } from "../../analysis/syntax/nodes.ts";
import { argumentsOf, isCall, isFunction, receiverOf, withoutCasts } from "../../analysis/syntax/nodes.ts";
import type { Frame } from "../../analysis/values/frame.ts";
import { SENDS_QUERY } from "../../catalog/outcome-words.ts";
import { entryAround, type LooseEffect } from "./loose-effects.ts";

const mayBuildWrite = namedLike(({ does }, { lazyQueries }) => does !== "read" && lazyQueries !== undefined);

/** The writes that are built as a statement of their own, by a client that sends nothing until it is waited for. */
export function unsentQueriesIn(frame: Frame): LooseEffect[] {
  return indexOf(frame.file).calls.flatMap((node): LooseEffect[] => {
    if (!isLetGo(node)) return [];
    const [effect] = chainOf(node).flatMap((link) => (mayBuildWrite(link) && operationOf({ node: link, frame })) || []);
    if (!effect || effect.end.node !== node || !isWrite(effect) || !isOnlyBuilt(effect)) return [];
    const entry = entryAround(effect.end);
    return entry ? [{ kind: "unsent", entry, effect, at: effect.end, isDoubtful: false }] : [];
  });
}

/** The calls of a chain, from its first to `last`. */
function chainOf(last: Node | undefined): CallNode[] {
  const link = last && withoutCasts(last);
  return isCall(link) ? [...chainOf(receiverOf(link)), link] : [];
}

function isOnlyBuilt({ call, known: { sdk, api } }: KnownOperation): boolean {
  // A shape alone does not show whose client it is, unless the package has that one.
  const isSure = api.sdks.includes(sdk) || call.frame.world.project.mayDependOn(call.frame.file.path, sdk.packages);
  return (
    sdk.lazyQueries?.test(api.dotted) === true &&
    !isFunction(argumentsOf(call.node).at(-1)) &&
    !linksAfter(call).some(({ name }) => SENDS_QUERY.test(name)) &&
    isSure
  );
}
