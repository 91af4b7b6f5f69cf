import { outerCallsAround } from "./outer-calls.ts";
import { calleeName } from "../syntax/nodes.ts";
import { routeTo, type Ref } from "../values/frame.ts";

export type Verdict = "yes" | "no" | "unknown" | "n/a";

/** One "no" spoils it, and "yes" needs every part to be known. */
export function worstOf(verdicts: readonly Verdict[]): Verdict {
  return (["no", "unknown", "yes"] as const).find((verdict) => verdicts.includes(verdict)) ?? "n/a";
}

/** Whether the code at `ref` runs in the callback of one of the runtime's guards. */
export function isGuardedBy(guard: "guardEffect" | "guardDecision", ref: Ref): boolean {
  return outerCallsAround(ref).some(({ node }) => calleeName(node) === guard);
}

/** Whether `fault`, found in some function read on its own, is `ref` as that function sees it. */
export function endsIn(ref: Ref, fault: Ref): boolean {
  const [route, tail] = [routeTo(ref).reverse(), routeTo(fault).reverse()];
  return tail.every(({ node }, at) => route[at]?.node === node);
}
