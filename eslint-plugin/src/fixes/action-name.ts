import { toolNameAt } from "../analysis/handlers/branches.ts";
import type { Handler } from "../analysis/handlers/handler.ts";
import { ANY_HANDLER } from "../analysis/heuristics/key-values.ts";
import { ancestorsOf, contains, declaredName, isFunction } from "../analysis/syntax/nodes.ts";
import type { Ref } from "../analysis/values/frame.ts";

/** What to call the work that the code at `ref` is part of: its tool, else its function, else its file. */
export function ownerName(ref: Ref, handler: Handler | undefined): string {
  const isInHandler =
    handler !== undefined && handler.fn.frame.file === ref.frame.file && contains(handler.fn.node, ref.node);
  const functions = ancestorsOf(ref.node).filter(isFunction).map(declaredName);
  const fileName = ref.frame.file.path.replace(/^.*[\\/]|\.[^.]*$/g, "");
  const isTelling = (name: string | undefined): boolean => name !== undefined && !ANY_HANDLER.test(name);
  return (isInHandler ? toolNameAt(handler, ref) : undefined) ?? functions.find(isTelling) ?? fileName;
}
