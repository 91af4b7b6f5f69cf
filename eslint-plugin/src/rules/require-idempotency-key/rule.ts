import { toolNameAt } from "../../analysis/handlers/branches.ts";
import { missingKeysIn, unguardedEffectsIn, type UnkeyedEffect } from "../../analysis/keys/missing-keys.ts";
import { isSurelyEmpty } from "../../analysis/keys/slots.ts";
import { placeOf } from "../../analysis/values/frame.ts";
import { addKey } from "./add-key.ts";
import { capitalised, chain, describeHandler, link, quote } from "../chain.ts";
import { describeRetry, linkToRetry, linksToEffect, nameOfSlot } from "../effect-chain.ts";
import type { Finding, Rule } from "../rule.ts";

const CURE = "Send {{slot}}, derived from the action and its parameters.";

export const requireIdempotencyKey: Rule = {
  name: "require-idempotency-key",
  family: "keys",
  level: "error",
  description: "Require an idempotency key on an effect that can be repeated",
  summary: { reports: "A repeatable effect that takes a key and gets none", repair: "`intentKey`, or `guardEffect`" },
  messages: {
    missing: `{{effect}} has no idempotency key, so it acts twice when {{repeat}}. ${CURE}`,
    refused: `{{effect}} has no idempotency key, so when {{repeat}} after a lost reply, it fails although the money has moved. ${CURE}`,
    noSlot:
      "{{effect}} has no idempotency key, so it acts twice when {{repeat}}. If its API takes none, wrap it in `guardEffect`.",
  },
  check: (facts, preset) =>
    [...facts.answer(missingKeysIn), ...(preset === "strict" ? facts.answer(unguardedEffectsIn) : [])].map(findingFor),
};

function findingFor(effect: UnkeyedEffect): Finding {
  const { at, operation, slot, retry, repeatedBy } = effect;
  const place = placeOf(at);
  const isRefused = slot?.repeatsWith !== undefined && isSurelyEmpty(operation, slot.repeatsWith);
  const named = repeatedBy && { ...repeatedBy, name: toolNameAt(repeatedBy, operation.call) };
  const repeat = retry
    ? `${describeRetry(retry)} tries again`
    : `${named ? describeHandler(named) : "the code"} is run again`;
  return {
    messageId: !slot ? "noSlot" : isRefused ? "refused" : "missing",
    data: { effect: quote(operation.label), repeat, slot: nameOfSlot(slot) },
    place,
    related: chain(place, [
      repeatedBy && link(repeatedBy.declaration, `${capitalised(describeHandler(repeatedBy))} can be run again.`),
      retry && linkToRetry(retry),
      ...linksToEffect(effect, "takes a retry for a new request."),
    ]),
    repair: () => addKey(effect),
  };
}
