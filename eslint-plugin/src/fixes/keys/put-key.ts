import type { OperationSlot } from "../../analysis/keys/slots.ts";
import type { KnownOperation } from "../../analysis/operations/operation.ts";
import { argumentsOf, functionAround, type CallNode } from "../../analysis/syntax/nodes.ts";
import type { Ref } from "../../analysis/values/frame.ts";
import { addToArgument } from "../edit/arguments.ts";
import { need, type Rewrite } from "../edit/rewrite.ts";

/** The call whose arguments take the key. It has to be made where the request is sent, so that no other shares it. */
export function callForKey({ call, known: { api } }: KnownOperation): Ref<CallNode> {
  need(api.call.frame === call.frame && functionAround(api.call.node) === functionAround(call.node), "sharedRequest");
  return api.call;
}

/** Writes `code` into the operation's key slot. With `isOptional`, `code` is a name whose value may be undefined. */
export function putKey(
  rewrite: Rewrite,
  operation: KnownOperation,
  slot: OperationSlot,
  code: string,
  isOptional = false,
): void {
  const call = callForKey(operation);
  const place = slot.put ?? (slot.header && argumentsOf(call.node).length > 1 ? slot.at.at(-1) : slot.at[0]);
  need(slot.put !== null && place !== undefined && !(isOptional && slot.needs), "nestedSlot");
  const entry = (plain: string): string => {
    if (slot.needs) return `${plain}, ${slot.needs.split(".").at(-1)}: true`;
    // A header with no value would be sent as the text "undefined".
    return isOptional && slot.header ? `...(${code} ? { ${plain} } : {})` : plain;
  };
  addToArgument(rewrite, call, place, code, { padding: slot.padding, entry });
}
