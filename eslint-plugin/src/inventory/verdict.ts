export type Verdict = "yes" | "no" | "unknown" | "n/a";

/** One "no" spoils it, and "yes" needs every part to be known. */
export function worstOf(verdicts: readonly Verdict[]): Verdict {
  return (["no", "unknown", "yes"] as const).find((verdict) => verdicts.includes(verdict)) ?? "n/a";
}
