import { droppedActionsIn, type DroppedAction } from "./dropped-actions.ts";
import { placeOf } from "../../analysis/values/frame.ts";
import { awaitAction } from "./await-action.ts";
import { callsDownTo, capitalised, chain, describeHandler, link, quote } from "../chain.ts";
import type { Finding, Rule } from "../rule.ts";

export const noDroppedAction: Rule = {
  name: "no-dropped-action",
  family: "actions",
  level: "error",
  description: "Disallow an effect that nobody waits for, or whose failure is thrown away",
  summary: { reports: "An effect that nobody waits for", repair: "`await`" },
  messages: {
    floating:
      "Nothing waits for {{effect}}, so {{handler}} can end before it has happened and never learns if it fails. Await it.",
    each: "Nothing waits for the callbacks of this loop, so {{handler}} can end before {{effect}} has happened and never learns if it fails. Use `for…of` with `await`.",
    shelved:
      "Nothing waits for the list that this promise is put in, so {{handler}} can end before {{effect}} has happened and never learns if it fails. Await `Promise.all` of the list.",
    settled:
      "Nothing reads what `allSettled` gives, so {{handler}} ends as a success even if every {{effect}} failed. Look at the results, or use `Promise.all`.",
    muted:
      "This `catch` throws the failure of {{effect}} away, so {{handler}} ends as a success with its work not done. Let the error through.",
  },
  check: (facts) => facts.answer(droppedActionsIn).map(findingFor),
};

function findingFor(drop: DroppedAction): Finding {
  const { entry, effect } = drop;
  const place = placeOf(drop.at);
  const handler = entry.handler ? describeHandler(entry.handler) : "this function";
  return {
    messageId: drop.kind,
    data: { effect: quote(effect.label), handler },
    place,
    related: chain(place, [
      entry.handler && link(entry.handler.declaration, `${capitalised(handler)} starts here.`),
      ...callsDownTo(effect.call, entry.body),
      link(effect.call, `${quote(effect.label)} changes state.`),
    ]),
    repair: () => awaitAction(drop),
  };
}
