import { consequenceOf } from "../../analysis/model/consequence.ts";
import { placeOf } from "../../analysis/values/frame.ts";
import { refuse } from "../../fixes/refusals.ts";
import { chain, link, quote } from "../chain.ts";
import { linksFrom, linksTo, nameOf } from "../decision-words.ts";
import type { Finding, Rule } from "../rule.ts";
import { ignoredConflictsIn, type IgnoredConflict } from "./ignored-conflicts.ts";
import { reportConflict } from "./report-conflict.ts";

export const noIgnoredConflict: Rule = {
  name: "no-ignored-conflict",
  family: "decisions",
  level: "error",
  description: "Disallow a conditional write whose refusal nobody looks at",
  summary: { reports: "A conditional write whose refusal nobody looks at", repair: "A check of its count" },
  messages: {
    version:
      "{{write}} changes nothing, and throws nothing, when {{condition}} no longer matches, so the change is lost while the code goes on as if it were saved. Check the result, and report the conflict.",
    claim:
      "{{write}} lets one run through by {{condition}}, but nothing looks at its result, so a run that lost goes on as if it had won. Check the result, and stop when it did not match.",
  },
  check: (facts) => facts.answer(ignoredConflictsIn).map(findingFor),
};

function findingFor(conflict: IgnoredConflict): Finding {
  const { act, condition, sequel, handler, at } = conflict;
  const place = placeOf(at);
  return {
    messageId: condition.kind,
    consequence: consequenceOf(act.operation),
    data: { write: nameOf(act), condition: condition.name.includes(" ") ? condition.name : quote(condition.name) },
    place,
    related: chain(place, [
      ...linksFrom(handler, act),
      ...linksTo(act, "Nothing looks at whether this write matched."),
      sequel && link(sequel, "This follows either way."),
    ]),
    repair: () => (at === act.site.call ? reportConflict(conflict) : refuse("otherFile")),
  };
}
