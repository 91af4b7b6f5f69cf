import { isFallback } from "../../analysis/keys/instability.ts";
import type { KeyUse } from "../../analysis/keys/repetition.ts";
import { consequenceOf } from "../../analysis/model/consequence.ts";
import { endOf, startOf } from "../../analysis/syntax/nodes.ts";
import { placeOf } from "../../analysis/values/frame.ts";
import { capitalised } from "../../catalog/words.ts";
import { refuse } from "../../fixes/refusals.ts";
import { callsDownTo, chain, describeHandler, link, quote, quoteCode } from "../chain.ts";
import type { Finding, Rule } from "../rule.ts";
import { deriveKey } from "./derive-key.ts";
import { randomKeysIn, type RandomKey } from "./random-keys.ts";

const CURE = "Derive the key from the action and its parameters.";

export const noRandomIdempotencyKey: Rule = {
  name: "no-random-idempotency-key",
  family: "keys",
  level: "error",
  description: "Disallow an idempotency key that differs on a retry",
  summary: { reports: "A key that differs on each retry", repair: "The key of a step, or `intentKey`" },
  messages: {
    random: `{{source}} gives {{effect}} a new idempotency key each time, so a retry acts twice. ${CURE}`,
    fallback: `When no key is given, {{source}} gives {{effect}} a new idempotency key each time, so a retry acts twice. ${CURE}`,
    clock: `The idempotency key of {{effect}} holds the time ({{source}}), so a retry gets a new key and acts twice. ${CURE}`,
    attempt: `The idempotency key of {{effect}} changes with each attempt ({{source}}), so a retry acts twice. ${CURE}`,
    callId: `{{source}} is new each time the model repeats the call, so {{effect}} gets a new idempotency key and acts twice. ${CURE}`,
    default: `When the model leaves {{source}} out, its schema makes one up, so a repeated call gives {{effect}} a new idempotency key and acts twice. ${CURE}`,
    model: `The model is asked to make up {{source}}, so when it repeats the call, {{effect}} gets a new idempotency key and acts twice. ${CURE}`,
  },
  check: (facts) => facts.answer(randomKeysIn).map(findingFor),
};

function findingFor(key: RandomKey): Finding {
  const [use] = key.uses;
  const place = placeOf(key.at);
  const effects = new Set(key.uses.map(({ operation }) => operation?.label));
  const effect = use.operation && effects.size === 1 ? quote(use.operation.label) : "the request";
  return {
    messageId: (use.is === "random" || use.is === "clock") && isFallback(use) ? "fallback" : use.is,
    consequence: use.operation && consequenceOf(use.operation, use.entry.handler),
    data: { source: quoteCode(use.source), effect },
    place,
    related: chain(place, linksOf(use)),
    standsFor: () => key.uses,
    repair: () => (use.is === "default" ? refuse("schemaDefault") : deriveKey(key)),
  };
}

function linksOf({ entry: { handler, body }, source, stops, slot, operation }: KeyUse): Parameters<typeof chain>[1] {
  // The `info.attempt` that is taken from an earlier `Context.current()`.
  const value = stops.findLast(({ whole }) => whole)?.ref ?? source;
  const isApart = value.frame === source.frame && startOf(value.node) >= endOf(source.node);
  return [
    handler && link(handler.declaration, `${capitalised(describeHandler(handler))} can be run again.`),
    ...callsDownTo(source, body),
    link(isApart ? value : source, "This value differs each time."),
    link(slot, "It becomes the idempotency key here."),
    ...(operation
      ? [
          ...callsDownTo(operation.call, body),
          link(operation.call, `${quote(operation.label)} takes a retry for a new request.`),
        ]
      : []),
  ];
}
