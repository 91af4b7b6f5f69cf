import { valuesIn } from "../operations/api.ts";
import { keysOf, payloadOf } from "../operations/parts.ts";
import { callersOf, routeTo } from "../values/frame.ts";
import { unstableIn, type Unstable } from "./instability.ts";
import type { Effect } from "./repeatable.ts";
import { differsOnRetry } from "./repetition.ts";
import { keySlotOf } from "./slots.ts";

/** A value in the request that differs on each try, where the provider compares a retry with the first request. */
export function changeInBody({ entry, operation }: Pick<Effect, "entry" | "operation">): Unstable | undefined {
  const slot = keySlotOf(operation);
  if (!slot?.comparesBody) return undefined;
  const { api, spec } = operation.known;
  const keys = new Set(keysOf(operation).map(({ value }) => value.node));
  // The options that hold the key are not sent as parameters.
  const count = Math.max(1, Number.parseInt(slot.put ?? slot.at[0] ?? "0"));
  const body = spec.http
    ? payloadOf(operation)
    : valuesIn(
        api,
        Array.from({ length: count }, (_, index) => String(index)),
      );
  const inSight = callersOf(operation.call.frame);
  return body.flatMap((value) =>
    unstableIn(value, entry.handler).filter((unstable) => {
      const site = routeTo(unstable.source).findLast(({ frame }) => inSight.includes(frame));
      const isKey = unstable.stops.some(({ ref }) => keys.has(ref.node));
      return site && !isKey && differsOnRetry({ ...unstable, entry, slot: value, operation, site }, false);
    }),
  )[0];
}

export const hasChangingBody = (effect: Pick<Effect, "entry" | "operation">): boolean =>
  changeInBody(effect) !== undefined;
