import { replayedEffectsIn, type ReplayedEffect } from "../../analysis/keys/replayed-effects.ts";
import { consequenceOf } from "../../analysis/model/consequence.ts";
import { calleeOf } from "../../analysis/syntax/nodes.ts";
import { placeOf, refTo } from "../../analysis/values/frame.ts";
import { chain, link, quote, quoteCode } from "../chain.ts";
import { linksToEffect } from "../effect-chain.ts";
import type { Finding, Preset, Rule } from "../rule.ts";
import { stopReplay } from "./stop-replay.ts";

export const noEffectBeforeInterrupt: Rule = {
  name: "no-effect-before-interrupt",
  family: "keys",
  level: "error",
  description: "Disallow an unguarded effect before a pause that runs the code again from the top",
  summary: { reports: "An effect that runs again when a workflow resumes", repair: "`guardEffect`" },
  messages: {
    before:
      "After {{pause}} this function runs again from the top, so {{effect}} acts twice. Move it after the pause or into a step of its own, or wrap it in `guardEffect`.",
    outside:
      "{{effect}} is outside any step, so it acts again when the workflow is replayed after {{pause}}. Move it into a step.",
    after:
      "{{pause}} does not stop this function, so {{effect}} acts before the answer comes, and again on resume. Return when it suspends.",
  },
  check: (facts, preset) => facts.answer(replayedEffectsIn).map((effect) => findingFor(effect, preset)),
};

function findingFor(effect: ReplayedEffect, preset: Preset): Finding {
  const { at, operation, pause, lies } = effect;
  const place = placeOf(at);
  const callee = refTo(calleeOf(pause.node), pause);
  return {
    messageId: lies,
    consequence: consequenceOf(operation),
    data: { effect: quote(operation.label), pause: quoteCode(callee) },
    place,
    related: chain(place, [
      ...linksToEffect(effect, "acts on each run."),
      link(callee, "After this pause, the function runs again from the top."),
    ]),
    repair: () => stopReplay(effect, preset === "strict"),
  };
}
