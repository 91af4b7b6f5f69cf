import { entriesIn } from "../handlers/find.ts";
import { isWrite } from "../operations/operation.ts";
import { operationsIn } from "../operations/reach.ts";
import { isInFile } from "../ownership.ts";
import { isFunction } from "../syntax/nodes.ts";
import { perFile, routeTo, type Ref } from "../values/frame.ts";
import { mayNameKey } from "./candidates.ts";
import type { Effect } from "./repeatable.ts";

/** The writes that may carry a key. A bad key is a fault in any function, so this is not limited to handlers. */
export const keyedEffectsIn = perFile((frame): Effect[] =>
  entriesIn(frame)
    // A function read alone stands for all its callers, so it comes first.
    .toSorted((a, b) => Number(a.handler !== undefined) - Number(b.handler !== undefined))
    .flatMap((entry) => {
      const operations =
        entry.handler || (isFunction(entry.body.node) && mayNameKey(entry.body)) ? operationsIn(entry.body) : [];
      return operations.filter(isWrite).flatMap((operation) => {
        const at = routeTo(operation.call).findLast((stop) => isInFile(frame, stop)) ?? entry.handler?.declaration;
        return at ? { entry, operation, at } : [];
      });
    }),
);

/** The place of a value, or else of the effect that sends it from another file. */
export const placeOfValue = (value: Ref, { at }: Effect): Ref => (isInFile(at.frame, value) ? value : at);
