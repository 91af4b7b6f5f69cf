import { READ_VERB, WRITE_VERB, wordsIn } from "../../catalog/conventions.ts";
import { branchAt } from "../handlers/branches.ts";
import { definedValues, type Handler } from "../handlers/handler.ts";
import { isBookkeeping } from "../operations/bookkeeping.ts";
import { isWrite, type KnownOperation, type Operation } from "../operations/operation.ts";
import { declaredName, functionAround } from "../syntax/nodes.ts";
import type { Ref } from "../values/frame.ts";

/** What the tool's own declaration says that the code at `ref` does. */
export function statedPurpose(handler: Handler, ref: Ref): "reads" | "writes" | undefined {
  const hints = [...definedValues(handler, "annotations", "readOnlyHint"), ...definedValues(handler, "readOnlyHint")];
  if (hints.some(({ node }) => node.type === "Literal" && node.value === true)) return "reads";
  for (const name of [branchAt(handler, ref)?.name, ownName(handler)]) {
    const words = wordsIn(name ?? "");
    const verb = words.find((word) => READ_VERB.test(word) || WRITE_VERB.test(word));
    // "get or create" writes, but in "get post" the second word is a noun.
    const alsoWrites = words.some((word, at) => WRITE_VERB.test(word) && /^(or|and)$/.test(words[at - 1] ?? ""));
    if (verb) return WRITE_VERB.test(verb) || alsoWrites ? "writes" : "reads";
  }
  return undefined;
}

/** A tool that is named after its factory, such as `createSearchTool`, creates nothing by that. */
function ownName({ name, declaration }: Handler): string | undefined {
  const factory = functionAround(declaration.node);
  const isFactoryName =
    factory !== undefined &&
    factory.params.every((one) => one !== declaration.node) &&
    factory.id !== declaration.node &&
    declaredName(factory) === name;
  return isFactoryName ? name?.replace(/^(create|make|build|get)(?=[A-Z]\w*Tool$)/, "") : name;
}

/** Whether an operation is a change that the tool exists to make. */
export function isToolsChange(handler: Handler, operation: Operation): operation is KnownOperation {
  return isWrite(operation) && statedPurpose(handler, operation.call) !== "reads" && !isBookkeeping(operation);
}
