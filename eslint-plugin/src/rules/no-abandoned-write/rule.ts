import { refuse } from "../../fixes/refusals.ts";
import { abandonedWritesIn, type AbandonedWrite } from "./abandoned-writes.ts";
import { addsUp } from "../../analysis/keys/effects.ts";
import { placeOf } from "../../analysis/values/frame.ts";
import { admitDoubt } from "./admit-doubt.ts";
import { callsDownTo, capitalised, chain, describeHandler, link, quote } from "../chain.ts";
import type { Finding, Rule } from "../rule.ts";

export const noAbandonedWrite: Rule = {
  name: "no-abandoned-write",
  family: "actions",
  level: "error",
  description: "Disallow a timeout that calls a write failed while it may still land",
  summary: { reports: "A timeout that calls a running write failed", repair: "A signal, and `unknown`" },
  messages: {
    aborted:
      "When the time is up, {{handler}} aborts {{effect}} and says that nothing has happened, but a request that has arrived may still land, so {{harm}}. Report the outcome as unknown.",
    abandoned:
      "When the time is up, {{handler}} stops waiting for {{effect}} and takes it for failed, but it runs on and may still land, so {{harm}}. Pass it an abort signal, and report the outcome as unknown.",
  },
  check: (facts) => facts.answer(abandonedWritesIn).map(findingFor),
};

function findingFor(write: AbandonedWrite): Finding {
  const { entry, effect, deadline } = write;
  const place = placeOf(write.at);
  const handler = entry.handler ? describeHandler(entry.handler) : "this function";
  return {
    messageId: write.isAborted ? "aborted" : "abandoned",
    data: {
      effect: quote(effect.label),
      handler,
      harm: addsUp(effect) ? "a second try acts twice" : "that answer may be false",
    },
    place,
    related: chain(place, [
      entry.handler && link(entry.handler.declaration, `${capitalised(handler)} starts here.`),
      link(deadline.timer, "This timer ends the wait."),
      ...callsDownTo(effect.call, entry.body),
      link(effect.call, `${quote(effect.label)} may still land.`),
    ]),
    repair: () => (write.at === deadline.call ? admitDoubt(write) : refuse("otherFile")),
  };
}
