import { addsUp } from "../../analysis/keys/effects.ts";
import { consequenceOf } from "../../analysis/model/consequence.ts";
import { placeOf } from "../../analysis/values/frame.ts";
import { capitalised } from "../../catalog/words.ts";
import { refuse } from "../../fixes/refusals.ts";
import { callsDownTo, chain, describeHandler, link, quote } from "../chain.ts";
import { wanted, type Finding, type Rule } from "../rule.ts";
import { abandonedWritesIn, type AbandonedWrite } from "./abandoned-writes.ts";
import { admitDoubt } from "./admit-doubt.ts";
import { toolBatchesIn, type ToolBatch } from "./tool-batches.ts";

export const noAbandonedWrite: Rule = {
  name: "no-abandoned-write",
  family: "actions",
  level: "error",
  description: "Disallow a timeout that calls a write failed while it may still land",
  summary: { reports: "A timeout that calls a running write failed", repair: "A signal, and `unknown`" },
  messages: {
    aborted:
      "When the time is up, {{handler}} aborts {{effect}} and says that nothing has happened, but a request that has arrived may still land, so {{harm}}. Report the outcome as unknown.",
    batch:
      "When one of these tool calls throws, the results of the others are lost although they have acted, so the model repeats them. Catch each call's error, and make it that call's result.",
    abandoned:
      "When the time is up, {{handler}} stops waiting for {{effect}} and takes it for failed, but it runs on and may still land, so {{harm}}. Pass it an abort signal, and report the outcome as unknown.",
  },
  check: (facts, preset) => [
    ...facts.answer(abandonedWritesIn).map(findingFor),
    ...wanted(facts.answer(toolBatchesIn), preset).map(findingInBatch),
  ],
};

function findingFor(write: AbandonedWrite): Finding {
  const { entry, effect, deadline } = write;
  const place = placeOf(write.at);
  const handler = entry.handler ? describeHandler(entry.handler) : "this function";
  return {
    messageId: write.isAborted ? "aborted" : "abandoned",
    consequence: consequenceOf(effect, entry.handler),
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

function findingInBatch({ at, tool, from }: ToolBatch): Finding {
  const place = placeOf(at);
  return {
    messageId: "batch",
    data: {},
    place,
    related: chain(place, [...callsDownTo(tool, from), link(tool, "Nothing catches a throw from here.")]),
    repair: () => refuse("toolBatch"),
  };
}
