import { valuesIn } from "../operations/api.ts";
import { keysOf, payloadOf } from "../operations/parts.ts";
import { callersOf, routeTo, type Ref } from "../values/frame.ts";
import { changesOnRetry, unstableIn, type Unstable } from "./instability.ts";
import type { Effect } from "./repeatable.ts";
import { differsOnRetry } from "./repetition.ts";
import { keySlotOf } from "./slots.ts";

type Sending = Pick<Effect, "entry" | "operation">;

/** What the provider compares with the first request when it sees a key again. */
function comparedBy({ operation }: Sending): readonly Ref[] {
  const slot = keySlotOf(operation);
  if (!slot?.comparesBody) return [];
  if (slot.header) return payloadOf(operation);
  // The options that hold the key are not sent as parameters.
  const count = Math.max(1, Number.parseInt(slot.put ?? slot.at[0] ?? "0"));
  return valuesIn(
    operation.known.api,
    Array.from({ length: count }, (_, index) => String(index)),
  );
}

/** A value in the request that surely differs on each try, so that the provider refuses a retry. */
export function changeInBody(sending: Sending): Unstable | undefined {
  const { entry, operation } = sending;
  const keys = new Set(keysOf(operation).map(({ value }) => value.node));
  const inSight = callersOf(operation.call.frame);
  return comparedBy(sending).flatMap((value) =>
    unstableIn(value, entry.handler).filter((unstable) => {
      const site = routeTo(unstable.source).findLast(({ frame }) => inSight.includes(frame));
      const isKey = unstable.stops.some(({ ref }) => keys.has(ref.node));
      return site && !isKey && differsOnRetry({ ...unstable, entry, slot: value, operation, site }, false);
    }),
  )[0];
}

export const hasChangingBody = (sending: Sending): boolean => changeInBody(sending) !== undefined;

/** Also by a model's words, or through code that is out of sight. For a request that has no key yet. */
export const mayChangeBody = (sending: Sending): boolean =>
  sending.entry.handler !== undefined &&
  comparedBy(sending).some((value) => changesOnRetry(value, sending.entry.handler));
