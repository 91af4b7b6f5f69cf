import { unsafeRetriesIn, type UnsafeRetry } from "../../analysis/keys/missing-keys.ts";
import { toolNameAt } from "../../analysis/handlers/branches.ts";
import { consequenceOf } from "../../analysis/model/consequence.ts";
import { isInferred } from "../../analysis/model/inferred.ts";
import { isInFile } from "../../analysis/ownership.ts";
import { calleeOf } from "../../analysis/syntax/nodes.ts";
import { placeOf, refTo, routeTo } from "../../analysis/values/frame.ts";
import { capitalised } from "../../catalog/words.ts";
import { refuse } from "../../fixes/refusals.ts";
import { chain, link, quote } from "../chain.ts";
import { describeEffect, describeRetry, linkToRetry, linksToEffect } from "../effect-chain.ts";
import type { Finding, Rule } from "../rule.ts";
import { narrowGuard, narrowRetry } from "./narrow-retry.ts";
import { openGuardsIn, type OpenGuard } from "./open-guards.ts";
import { retriedStepsIn, type RetriedStep } from "./retried-steps.ts";
import { retriedTurnsIn, type RetriedTurn } from "./retried-turns.ts";

export const noUnsafeRetry: Rule = {
  name: "no-unsafe-retry",
  family: "keys",
  level: "error",
  description: "Disallow retrying an effect with no key after an error that leaves its outcome unknown",
  summary: { reports: "A retry, after any error, of an effect with no key", repair: "A step, or a narrower retry" },
  messages: {
    unsafe:
      "{{retry}} repeats {{effect}} after {{failure}}, when it may already have happened, and it has no idempotency key. Retry only on errors that prove nothing was applied.",
    turn: "{{retry}} runs the whole turn again, so the tools that have acted in it act again. Retry only the model's request, or guard the tools within one scope.",
    items:
      "{{retry}} runs every item again when one fails, so {{effect}} acts again for those that had worked. A step does not prevent that within one run. Retry each item by itself.",
    relayed:
      "{{retry}} calls another program's tool again after {{failure}}, when that may already have acted. Retry only on errors that prove nothing was sent.",
    openGuard:
      "This `notApplied` takes a timeout or a server error for proof that nothing happened, so the guard lets a retry act twice. Accept only a refusal.",
  },
  check: (facts) => [
    ...facts.answer(unsafeRetriesIn).flatMap(findingFor),
    ...facts.answer(retriedStepsIn).map(findingInList),
    ...facts.answer(openGuardsIn).map(findingInGuard),
    ...facts.answer(retriedTurnsIn).map(findingInTurn),
  ],
};

function findingFor(effect: UnsafeRetry): Finding[] {
  const { at, operation, retry } = effect;
  if (!retry) return [];
  const place = placeOf(at);
  const failure = retry.after === "lost" ? "a timeout or a lost reply" : "a server error";
  return [
    {
      messageId: "unsafe",
      consequence: consequenceOf(operation, effect.entry.handler),
      data: { retry: capitalised(describeRetry(retry)), effect: describeEffect(operation), failure },
      place,
      related: chain(place, [
        linkToRetry(retry),
        ...linksToEffect(effect, "acts again on each try."),
        ...linksToOthers(effect),
      ]),
      repair: () =>
        retry.isInClient ? refuse("clientRetries") : isInferred(operation) ? refuse("inferred") : narrowRetry(effect),
    },
  ];
}

function findingInList({ at, operation, retry }: RetriedStep): Finding {
  const place = placeOf(at);
  return {
    messageId: "items",
    consequence: consequenceOf(operation),
    data: { retry: capitalised(describeRetry(retry)), effect: describeEffect(operation) },
    place,
    related: chain(place, [linkToRetry(retry), link(operation.call, "This is the step.")]),
    repair: () => refuse("retriesList"),
  };
}

const MAX_OTHERS = 10;

const linksToOthers = ({ others }: UnsafeRetry): ReturnType<typeof link>[] =>
  others.slice(0, MAX_OTHERS).map(({ entry, operation }) => {
    const name = entry.handler && toolNameAt(entry.handler, operation.call);
    const call = routeTo(operation.call)[entry.body.frame.depth] ?? operation.call;
    return link(call, `The same retry repeats ${name ? `what ${quote(name)} does` : "this"} too.`);
  });

function findingInGuard(open: OpenGuard): Finding {
  const { guard, test } = open;
  const callee = refTo(calleeOf(guard.node), guard);
  const place = placeOf(isInFile(guard.frame, test) ? test : callee);
  return {
    messageId: "openGuard",
    data: {},
    place,
    related: chain(place, [
      link(test, "This is true although the request may have arrived."),
      link(callee, "The guard then runs the effect again."),
    ]),
    repair: () => narrowGuard(open),
  };
}

function findingInTurn({ turn, retry, tool, at }: RetriedTurn): Finding {
  const place = placeOf(at);
  if (!tool) {
    const failure = retry.after === "lost" ? "a timeout or a lost reply" : "a server error";
    const data = { retry: capitalised(describeRetry(retry)), failure };
    const related = chain(place, [linkToRetry(retry)]);
    return { messageId: "relayed", data, place, related, repair: () => refuse("unclearErrors") };
  }
  return {
    messageId: "turn",
    data: { retry: capitalised(describeRetry(retry)) },
    place,
    related: chain(place, [
      linkToRetry(retry),
      link(turn.call, "The model calls tools here, and may fail after that."),
      link(tool.at, tool.isSeen ? "This acts again on each try." : "These tools are out of sight, and may act."),
    ]),
    repair: () => refuse("wholeTurn"),
  };
}
