import type { Input } from "../analysis/decisions/input.ts";
import { staleDecisionsIn, type StaleDecision } from "../analysis/decisions/stale-decisions.ts";
import { variableNameOf } from "../analysis/decisions/uses.ts";
import type { Operation } from "../analysis/operations/operation.ts";
import type { Site } from "../analysis/operations/reach.ts";
import { calleeName } from "../analysis/syntax/nodes.ts";
import { placeOf, sameRef } from "../analysis/values/frame.ts";
import { protectDecision } from "../fixes/decisions/protect-decision.ts";
import { callsDownTo, capitalised, chain, describeHandler, link, quote } from "./chain.ts";
import type { Finding, RelatedPlace, Rule } from "./rule.ts";

export const noUnversionedDecision: Rule = {
  name: "no-unversioned-decision",
  level: "error",
  description: "Disallow a write that rests on an earlier read which is not checked again",
  messages: {
    acrossPause:
      "{{write}} acts on {{input}}, which was read before {{pause}} and may have changed since. Make the write conditional on what was read, or check it again just before.",
    readModifyWrite:
      "{{write}} stores a value made from {{input}}, so a change that another run makes after that read is lost. Make the write conditional on what was read, or hold a lock from the read to the write.",
  },
  check: (facts) => facts.answer(staleDecisionsIn).map(findingFor),
};

const PAUSES: Readonly<Record<string, string>> = {
  model: "a model call",
  person: "waiting for a person",
  wait: "a wait",
  work: "other work",
};

const nameOf = ({ site, operation }: { site: Site; operation: Operation }): string =>
  quote(sameRef(site.call, operation.call) ? operation.label : (calleeName(site.call.node) ?? operation.label));

function describeInput(input: Input): string {
  const name = variableNameOf(input);
  return name ? quote(name) : `the result of ${nameOf(input)}`;
}

function findingFor(decision: StaleDecision): Finding {
  const { handler, body, act, inputs, laterActs } = decision;
  const place = placeOf(decision.at);
  const pause = inputs.find((input) => input.pause)?.pause;
  const steps = ({ site, operation }: { site: Site; operation: Operation }, what: string): RelatedPlace[] => [
    link(site.call, what),
    link(operation.call, `That is ${quote(operation.label)}, here.`),
  ];
  return {
    messageId: pause ? "acrossPause" : "readModifyWrite",
    data: {
      write: nameOf(act),
      input: describeInput(inputs.find((input) => input.pause) ?? inputs[0]),
      pause: PAUSES[pause?.operation.does ?? ""] ?? "",
    },
    place,
    related: chain(place, [
      handler &&
        link(handler.declaration, `${capitalised(describeHandler(handler))} can run while other work goes on.`),
      ...(handler ? callsDownTo(act.site.call, handler.fn) : []),
      ...inputs.flatMap((input) => steps(input, `${capitalised(describeInput(input))} is read here.`)),
      pause && link(pause.site.call, `Time passes in ${nameOf(pause)}.`),
      ...steps(act, "The write does not check it again."),
      ...laterActs.map(({ site }) => link(site.call, "This write rests on the same read.")),
    ]),
    fixes: () => (decision.at === act.site.call && body.frame.file === place.file ? protectDecision(decision) : []),
  };
}
