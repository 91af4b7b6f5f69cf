// What the records of earlier calls mean for a new one.
import type { Found } from "./call-record.ts";
import type { Turn } from "./turn.ts";

/** Where no turn and no doubt ties two calls together, the second counts as a repeat for this long. */
const SOON_MS = 10 * 60_000;

export interface NewCall {
  readonly key: string;
  /** A hash of the input. */
  readonly input: string;
  readonly turn: Turn | undefined;
  /** The caller means to act again. */
  readonly repeat: boolean;
  /** Whether the model knows of the call with this id. */
  readonly hasSeen: (callId: string) => boolean;
}

export type Course =
  { readonly is: "wait" | "start" } | { readonly is: "answer" | "resume" | "tell"; readonly from: Found };

export function courseOf(call: NewCall, own: Found | undefined, similar: readonly Found[]): Course {
  const { key, input, turn, repeat } = call;
  const isSameTurn = (other: Found): boolean => turn !== undefined && other.turn === turn.id;
  const isResent = (other: Found): boolean =>
    isSameTurn(other) && other.run !== turn?.run && !(other.callId !== undefined && call.hasSeen(other.callId));
  const mayBeThisCall = (other: Found): boolean => other.input === input || other.by === key || isResent(other);
  if (own?.isLive || similar.some((other) => other.isLive && mayBeThisCall(other))) return { is: "wait" };

  // A key can be sent again at no cost. Without one, a doubt about one message must not hold back all later ones.
  const isCarried = ({ doubt, ageMs, input: earlier }: Found): boolean =>
    ageMs < SOON_MS || doubt === "resendable" || (doubt === "blocked" && earlier === input);
  const mayResume = (other: Found): boolean =>
    isSameTurn(other) || (isCarried(other) && !(repeat && other.doubt === "blocked"));
  const same = own ?? similar.find((other) => other.by === key && other.input === input);
  if (same?.state === "done") {
    if (turn) return { is: same.answer === undefined ? "resume" : "answer", from: same };
    if (!repeat && same.ageMs < SOON_MS) return { is: "tell", from: same };
  } else if (same) return turn || mayResume(same) ? { is: "resume", from: same } : { is: "start" };

  const unfinished = similar.find((other) => other.state !== "done" && !other.isLive && mayResume(other));
  if (unfinished) return { is: "resume", from: unfinished };
  const reworded = similar.find((other) => other.state === "done" && isResent(other));
  return reworded ? { is: "tell", from: reworded } : { is: "start" };
}
