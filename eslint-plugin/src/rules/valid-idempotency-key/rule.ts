import { consequenceOf } from "../../analysis/model/consequence.ts";
import { placeOf } from "../../analysis/values/frame.ts";
import { chain, link, quote, quoteCode } from "../chain.ts";
import { linksToEffect, nameOfSlot } from "../effect-chain.ts";
import type { Finding, Rule } from "../rule.ts";
import { invalidKeysIn, type InvalidKey } from "./invalid-keys.ts";
import { mendKey } from "./mend-key.ts";

export const validIdempotencyKey: Rule = {
  name: "valid-idempotency-key",
  family: "keys",
  level: "error",
  description: "Require an idempotency key to be in the place and the form that its provider takes",
  summary: { reports: "A key that its provider ignores or refuses", repair: "Moves or hashes it" },
  messages: {
    elsewhere: "{{effect}} does not read an idempotency key here, so it protects nothing. Send {{slot}}.",
    versioned:
      "Newer versions of the SDK take this argument of {{effect}} for its parameters, and ignore the key. Send {{slot}}.",
    nowhere:
      "{{effect}} takes no idempotency key, so this one is ignored and a retry acts twice. Wrap the call in `guardEffect`.",
    off: "{{effect}} removes no duplicates by this value alone, so a retry acts twice. Set {{detail}} too.",
    tooLong:
      "This key has at least {{detail}} characters, and {{effect}} takes {{limit}} at most, so the request is refused. Hash it with `intentKey`.",
    notUuid: "{{effect}} takes only a UUID as its key, so the request is refused. Hash it with `intentKey`.",
    refused: "This key holds {{detail}}, for which {{effect}} can be refused. Hash it with `intentKey`.",
    changingBody:
      "The key of {{effect}} stays the same, but {{detail}} changes the request on each try, so a retry is refused as a mismatch. Make that value once, outside what is retried.",
  },
  check: (facts, preset) =>
    facts
      .answer(invalidKeysIn)
      .filter(({ flaw }) => preset === "strict" || flaw.is !== "versioned")
      .map(findingFor),
};

function detailOf({ flaw, slot }: InvalidKey): string {
  if (flaw.is === "tooLong") return String(flaw.length);
  if (flaw.is === "refused") return flaw.what;
  if (flaw.is === "changingBody") return quoteCode(flaw.source);
  return flaw.is === "off" ? quote(slot?.needs?.split(".").at(-1) ?? "") : "";
}

function findingFor(fault: InvalidKey): Finding {
  const { at, operation, slot, flaw } = fault;
  const place = placeOf(at);
  return {
    messageId: flaw.is,
    consequence: consequenceOf(operation),
    data: {
      effect: quote(operation.label),
      slot: nameOfSlot(slot),
      detail: detailOf(fault),
      limit: String(slot?.maxLength ?? ""),
    },
    place,
    related: chain(place, [
      flaw.is === "changingBody" && link(flaw.source, "This value differs on each try."),
      ...linksToEffect(fault, "sends the request."),
    ]),
    repair: () => mendKey(fault),
  };
}
