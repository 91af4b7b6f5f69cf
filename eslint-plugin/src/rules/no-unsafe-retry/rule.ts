import { unsafeRetriesIn, type UnkeyedEffect } from "../../analysis/keys/missing-keys.ts";
import { placeOf } from "../../analysis/values/frame.ts";
import { refuse } from "../../fixes/refusals.ts";
import { narrowRetry } from "./narrow-retry.ts";
import { capitalised, chain, quote } from "../chain.ts";
import { describeRetry, linkToRetry, linksToEffect } from "../effect-chain.ts";
import type { Finding, Rule } from "../rule.ts";

export const noUnsafeRetry: Rule = {
  name: "no-unsafe-retry",
  level: "error",
  description: "Disallow retrying an effect with no key after an error that leaves its outcome unknown",
  summary: { reports: "A retry, after any error, of an effect with no key", repair: "A key or a guard" },
  messages: {
    unsafe:
      "{{retry}} repeats {{effect}} after {{failure}}, when it may already have happened, and it has no idempotency key. Retry only on errors that prove nothing was applied.",
  },
  check: (facts) => facts.answer(unsafeRetriesIn).flatMap(findingFor),
};

function findingFor(effect: UnkeyedEffect): Finding[] {
  const { at, operation, retry } = effect;
  if (!retry) return [];
  const place = placeOf(at);
  const failure = retry.after === "lost" ? "a timeout or a lost reply" : "a server error";
  return [
    {
      messageId: "unsafe",
      data: { retry: capitalised(describeRetry(retry)), effect: quote(operation.label), failure },
      place,
      related: chain(place, [linkToRetry(retry), ...linksToEffect(effect, "acts again on each try.")]),
      repair: () => (retry.isInClient ? refuse("clientRetries") : narrowRetry(effect)),
    },
  ];
}
