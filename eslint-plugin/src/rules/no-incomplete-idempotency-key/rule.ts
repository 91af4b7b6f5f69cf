import { consequenceOf } from "../../analysis/model/consequence.ts";
import { placeOf, sourceOf } from "../../analysis/values/frame.ts";
import { chain, link, quote, quoteCode } from "../chain.ts";
import { linksToEffect } from "../effect-chain.ts";
import type { Finding, Rule } from "../rule.ts";
import { completeKey } from "./complete-key.ts";
import { incompleteKeysIn, type IncompleteKey } from "./incomplete-keys.ts";

const HARM = "so a second action with another {{missing}} is dropped or refused as a repeat. Put that in the key.";

export const noIncompleteIdempotencyKey: Rule = {
  name: "no-incomplete-idempotency-key",
  family: "keys",
  level: "warn",
  description: "Disallow an idempotency key that different actions share",
  summary: { reports: "A key that two different actions share", repair: "The missing parameters" },
  messages: {
    constant: `The idempotency key of {{effect}} is always the same, ${HARM}`,
    shared:
      "{{effect}} gets the same idempotency key as an earlier request, so it is dropped or refused as a repeat. Give each a key of its own.",
    coarse: `The idempotency key of {{effect}} holds only {{parts}}, ${HARM}`,
  },
  check: (facts) => facts.answer(incompleteKeysIn).map(findingFor),
};

const listed = (values: readonly string[], word: string): string => [...new Set(values)].slice(0, 3).join(` ${word} `);

function findingFor(fault: IncompleteKey): Finding {
  const { at, operation, parts, missing, missingMembers, sharedWith } = fault;
  const place = placeOf(at);
  return {
    messageId: sharedWith ? "shared" : parts.length > 0 ? "coarse" : "constant",
    consequence: consequenceOf(operation),
    data: {
      effect: quote(operation.label),
      parts: listed(
        parts.map(({ mention }) => quoteCode(mention)),
        "and",
      ),
      missing: listed(
        missing.map((mention, index) => quote(missingMembers[index] ?? sourceOf(mention))),
        "or",
      ),
    },
    place,
    related: chain(place, [
      ...parts.map(({ mention }) => link(mention, "The key is made from this.")),
      ...missing.slice(0, 3).map((mention) => link(mention, "This is sent, and is not in the key.")),
      sharedWith && link(sharedWith.call, "This request has the same key."),
      ...linksToEffect(fault, "takes the second action for a retry."),
    ]),
    repair: () => completeKey(fault),
  };
}
