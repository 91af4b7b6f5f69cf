import { consequenceOf } from "../../analysis/model/consequence.ts";
import { calleeName, dottedCalleeName, startOf } from "../../analysis/syntax/nodes.ts";
import { placeOf } from "../../analysis/values/frame.ts";
import { capitalised } from "../../catalog/words.ts";
import { refuse } from "../../fixes/refusals.ts";
import { callsDownTo, chain, describeHandler, link, quote } from "../chain.ts";
import { wanted, type Finding, type Rule } from "../rule.ts";
import { awaitAction } from "./await-action.ts";
import { caughtSignalsIn, type CaughtSignal } from "./caught-signals.ts";
import { closedEarlyIn, waitBeforeClosing, type ClosedEarly } from "./closed-early.ts";
import { droppedActionsIn, type DroppedAction } from "./dropped-actions.ts";
import { earlyMarksIn, type EarlyMark } from "./early-marks.ts";
import { keepClaim } from "./keep-claim.ts";
import { strandedWorkIn, type StrandedWork } from "./stranded-work.ts";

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
    callback:
      "Nothing waits for the callback of {{effect}}, so {{handler}} resolves before it has happened and never learns if it fails. Await its promise instead.",
    unsent:
      "{{effect}} is only built here: its client sends a query when something waits for it, and nothing does. So it never happens. Await it.",
    closed:
      "Nothing waits for {{work}} before the `finally` runs {{closing}}, so {{effect}} comes too late for its connection. Await it.",
    signal:
      "{{signal}} pauses the run by a throw, and this `catch` takes that for an error, so the run goes on and what it waited for never happens. Throw it again.",
    seen: "The event is marked as seen before {{work}} has run, and stays so when that fails, so its next delivery is dropped and the work is never done. Mark it afterwards, or release the mark on a failure.",
    stranded:
      "{{claim}} claims the work before {{work}}, and stays when that fails, so the retry is turned away and the work is never done. Make both steps of a guarded call, or release the claim on a refusal.",
    acknowledged:
      "The message is acknowledged before {{work}} has run, so when that fails it is not delivered again and the work is never done. Acknowledge it afterwards.",
    muted:
      "This `catch` throws the failure of {{effect}} away, so {{handler}} ends as a success with its work not done. Let the error through.",
  },
  check(facts, preset) {
    const drops = wanted(facts.answer(droppedActionsIn), preset);
    const isNew = ({ at }: ClosedEarly): boolean => drops.every((drop) => drop.at.node !== at.node);
    return [
      ...drops.map(findingFor),
      ...facts.answer(closedEarlyIn).filter(isNew).map(findingAtClosing),
      ...facts.answer(caughtSignalsIn).map(findingInCatch),
      ...wanted(facts.answer(earlyMarksIn), preset).map(findingAtMark),
      ...wanted(facts.answer(strandedWorkIn), preset).map(findingAtClaim),
    ];
  },
};

function findingFor(drop: DroppedAction): Finding {
  const { entry, effect } = drop;
  const place = placeOf(drop.shownAt ?? drop.at);
  const handler = entry.handler ? describeHandler(entry.handler) : "this function";
  return {
    messageId: drop.kind,
    consequence: consequenceOf(effect, entry.handler),
    data: { effect: quote(effect.label), handler },
    place,
    related: chain(place, [
      entry.handler && link(entry.handler.declaration, `${capitalised(handler)} starts here.`),
      ...callsDownTo(effect.call, entry.body),
      link(effect.call, `${quote(effect.label)} changes state.`),
    ]),
    repair: () => (drop.kind === "callback" ? refuse("takesCallback") : awaitAction(drop)),
  };
}

function findingAtClosing(early: ClosedEarly): Finding {
  const { at, effect, closing } = early;
  const place = placeOf(at);
  return {
    messageId: "closed",
    consequence: consequenceOf(effect),
    data: {
      work: quote(calleeName(at.node) ?? ""),
      closing: quote(dottedCalleeName(closing.node)),
      effect: quote(effect.label),
    },
    place,
    related: chain(place, [
      link(closing, "This runs first."),
      link(effect.call, `${quote(effect.label)} changes state.`),
    ]),
    repair: () => waitBeforeClosing(early),
  };
}

function findingInCatch({ signal, from, at }: CaughtSignal): Finding {
  const place = { ...placeOf(at), ...(at.node.type === "CatchClause" && { end: startOf(at.node.body) + 1 }) };
  return {
    messageId: "signal",
    data: { signal: quote(calleeName(signal.node) ?? "") },
    place,
    related: chain(place, [...callsDownTo(signal, from), link(signal, "This throws to pause the run.")]),
    repair: () => refuse("caughtSignal"),
  };
}

function findingAtMark({ kind, at, work }: EarlyMark): Finding {
  const place = placeOf(at);
  return {
    messageId: kind,
    data: { work: quote(calleeName(work.node) ?? "the work") },
    place,
    related: chain(place, [link(work, "This can fail after that.")]),
    repair: () => refuse("earlyMark"),
  };
}

function findingAtClaim(stranded: StrandedWork): Finding {
  const { handler, claim, work, at } = stranded;
  const place = placeOf(at);
  return {
    messageId: "stranded",
    consequence: consequenceOf(work, handler),
    data: { claim: quote(claim.label), work: quote(work.label) },
    place,
    related: chain(place, [
      link(handler.declaration, `${capitalised(describeHandler(handler))} is run again after a failure.`),
      link(claim.call, "Only the first run gets past this write."),
      link(work.call, `${quote(work.label)} can fail after that.`),
    ]),
    repair: () => keepClaim(stranded),
  };
}
