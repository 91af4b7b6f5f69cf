// What earlier calls with the same gist mean for a new one.
import type { Caller, CallRecord, StoredCall } from "./call-record.ts";
import { LEASE_MS } from "./step.ts";

/** Where no turn and no key ties two calls together, the second counts as a repeat for this long. */
const SOON_MS = 10 * 60_000;

export interface NewCall {
  readonly caller: Caller;
  /** The caller means to act again. */
  readonly repeat: boolean;
  /** Whether the model knows of the call with this id. */
  readonly hasSeen: (callId: string) => boolean;
  /** The calls of this run that were still going when it was made, so that it is no retry of them. */
  readonly beside: Set<string>;
}

export type Course =
  | { readonly is: "wait" | "start"; readonly from?: never }
  | { readonly is: "answer" | "resume" | "tell"; readonly from: StoredCall };

export function courseOf({ caller, repeat, hasSeen, beside }: NewCall, record: CallRecord): Course {
  const { turn, run, input } = caller;
  const inTurn = ({ callers }: StoredCall): Caller[] => callers.filter((one) => one.turn === turn);
  const isLive = (call: StoredCall): boolean => call.state === "running" && record.ageOf(call) <= LEASE_MS;
  const isSoon = (call: StoredCall): boolean => record.ageOf(call) < SOON_MS;
  const isOwn = (call: StoredCall): boolean =>
    inTurn(call).some((one) => one.input === input && !(turn && one.reworded));
  const isThisTurn = (call: StoredCall): boolean => turn !== undefined && inTurn(call).length > 0;
  // Another request for this turn made it, and this request has not accounted for it.
  const isResent = (call: StoredCall): boolean =>
    isThisTurn(call) && !inTurn(call).some((one) => one.run === run || (!!one.callId && hasSeen(one.callId)));

  const live = record.calls.filter(isLive);
  for (const call of live) if (isThisTurn(call) && !isResent(call)) beside.add(call.steps);
  if (live.some((call) => call.input === input || isOwn(call) || isResent(call))) return { is: "wait" };

  const own = record.calls.find(isOwn);
  if (own && turn !== undefined) return { is: own.answer === undefined ? "resume" : "answer", from: own };
  if (own?.state === "done" && !repeat && isSoon(own))
    return { is: own.answer === undefined ? "resume" : "tell", from: own };

  const newest = record.calls.find((call) => call.input === input);
  const isCarried = (call: StoredCall): boolean => {
    if (call.state === "done" || isLive(call) || beside.has(call.steps)) return false;
    // It died before its first step, or was only paused there.
    if (call.state === "running" && !call.left) return call === newest || isResent(call);
    if (repeat && call.left === "blocked") return false;
    if (call.input === input) return call === newest && (isSoon(call) || call.left !== undefined);
    // A key can be sent again at no cost. Without one, a doubt about one message must not hold back all later ones.
    return isThisTurn(call) || isSoon(call) || call.left === "resendable";
  };
  const unfinished = newest && isCarried(newest) ? newest : record.calls.find(isCarried);
  if (unfinished) return { is: "resume", from: unfinished };
  const reworded = record.calls.findLast((call) => call.state === "done" && isResent(call));
  return reworded ? { is: "tell", from: reworded } : { is: "start" };
}
