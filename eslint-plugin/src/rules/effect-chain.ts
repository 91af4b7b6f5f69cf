import type { Effect } from "../analysis/keys/repeatable.ts";
import type { Retry } from "../analysis/keys/retry.ts";
import type { OperationSlot } from "../analysis/keys/slots.ts";
import { isInferred } from "../analysis/model/inferred.ts";
import type { KnownOperation } from "../analysis/operations/operation.ts";
import { calleeOf, isCall, isLoop, startOf } from "../analysis/syntax/nodes.ts";
import { placeOf, refTo } from "../analysis/values/frame.ts";
import { callsDownTo, link, quote, quoteCode } from "./chain.ts";
import type { RelatedPlace } from "./rule.ts";

// The parts of a chain that the rules about repeated effects share.

export const linksToEffect = ({ entry, operation }: Effect, does: string): RelatedPlace[] => [
  ...callsDownTo(operation.call, entry.body),
  link(operation.call, `${quote(operation.label)} ${does}`),
];

export function describeRetry({ by }: Retry): string {
  if (isLoop(by.node)) return "a retry loop";
  return quoteCode(isCall(by.node) ? refTo(calleeOf(by.node), by) : by);
}

export function linkToRetry({ by }: Retry): RelatedPlace {
  const head = "body" in by.node && isLoop(by.node) ? by.node.body : undefined;
  const place = placeOf(isCall(by.node) ? refTo(calleeOf(by.node), by) : by);
  const end = head && !Array.isArray(head) && by.node.type !== "DoWhileStatement" ? startOf(head) : place.end;
  return { ...place, end, message: "This tries again after a failure." };
}

/** `idempotencyKey` in argument 2, or the header's name. */
export function nameOfSlot(slot: OperationSlot | undefined): string {
  if (slot?.header) return `the header ${quote(slot.header)}`;
  const [index = "", ...members] = (slot?.put ?? slot?.at[0])?.split(".") ?? [];
  if (!/^\d+$/.test(index)) return "a key";
  const argument = `argument ${Number(index) + 1}`;
  return members.length > 0 ? `${quote(members.join("."))} in ${argument}` : `a key as ${argument}`;
}

/** Says so where only names tell that the call is an effect. */
export const describeEffect = (operation: KnownOperation): string =>
  `${quote(operation.label)}${isInferred(operation) ? " (inferred to be an effect)" : ""}`;
