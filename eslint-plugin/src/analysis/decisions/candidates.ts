import { GATHERS } from "../../catalog/queries.ts";
import { wordsIn } from "../../catalog/words.ts";
import { attached } from "../attached.ts";
import { callsIn } from "../handlers/callbacks.ts";
import { isOneOff } from "../handoffs/file-accesses.ts";
import { ASKS_STORE } from "../heuristics/accessors.ts";
import { HIGH_STAKES, MAY_BE_STORE } from "../heuristics/races.ts";
import { PAGE_FILE } from "../heuristics/routes.ts";
import { isLogger } from "../model/logging.ts";
import { isEveryday } from "../operations/callees.ts";
import { isRead } from "../operations/operation.ts";
import { operationsAt } from "../operations/reach.ts";
import type { SourceFile } from "../source.ts";
import { codeOf } from "../syntax/comments.ts";
import { isAwaitedOrJoined, isDiscarded, isReturned } from "../syntax/control.ts";
import { indexOf } from "../syntax/file-index.ts";
import {
  argumentsOf,
  calleeName,
  calleeOf,
  contains,
  endOf,
  functionAround,
  isCall,
  isFunction,
  memberOn,
  receiverOf,
} from "../syntax/nodes.ts";
import type { Body, CallNode } from "../syntax/nodes.ts";
import { refTo, sourceOf, type Ref } from "../values/frame.ts";

/** Whether a function reads something and then waits. In the others, no further call is followed. */
export function mayDecide(body: Ref<Body>): boolean {
  const all = callsIn(body);
  const calls = all.filter((call) => !isEveryday(call));
  // Of a query, it is the last link that is awaited, and that may be as plain as `eq` or `where`.
  const ends = all.filter((call) => !isEveryday(call) || isCall(receiverOf(call)));
  const awaited = ends.filter(isAwaitedOrJoined);
  const last = ends.findLast((call) => isAwaitedOrJoined(call) || isReturned(call));
  if (awaited.length === 0 || !last || calls.length < 2) return false;
  // The `openai("…")` in the arguments of an awaited call is a setting. In a list, as for `Promise.all`, it may be a read.
  const isSetting = (call: CallNode): boolean =>
    !isAwaitedOrJoined(call) &&
    awaited.some(
      (outer) =>
        !GATHERS.test(calleeName(outer) ?? "") &&
        functionAround(outer) === functionAround(call) &&
        argumentsOf(outer).some((value) => contains(value, call)),
    );
  const steps = calls.filter((call) => !isSetting(call) && !isLogger(calleeOf(call)));
  // A pause and a write must follow the read. On a shared store, or with much at stake, the write alone is enough.
  const reads = steps.slice(0, namesStore(body.frame.file) || namesStakes(body) ? -1 : -2);
  return reads.some(
    (call) =>
      endOf(call) < endOf(last) && !isDiscarded(call) && mayRead(call) && operationsAt(refTo(call, body)).some(isRead),
  );
}

const mayRead = (call: CallNode): boolean =>
  isAwaitedOrJoined(call) ||
  isReturned(call) ||
  memberOn(call) !== undefined ||
  wordsIn(calleeName(call) ?? "").some((word) => ASKS_STORE.test(word));

const namesStore = attached((file: SourceFile) =>
  [...indexOf(file).identifiers.keys()].some((name) => MAY_BE_STORE.test(name)),
);

const fileNamesStakes = attached(
  (file: SourceFile) => HIGH_STAKES.test(codeOf(file)) && !isOneOff(file.path) && !PAGE_FILE.test(file.path),
);

/** A server's function that deals in balances or bookings. Any two requests can meet in it, so it needs no handler to be raced. */
export const namesStakes = (body: Ref<Body>): boolean =>
  isFunction(body.node) && fileNamesStakes(body.frame.file) && HIGH_STAKES.test(sourceOf(body));
