import { staleDecisionsIn, type StaleDecision } from "../../analysis/decisions/stale-decisions.ts";
import { nounOf } from "../../analysis/decisions/tool-loop.ts";
import { toolNameAt } from "../../analysis/handlers/branches.ts";
import { consequenceOf } from "../../analysis/model/consequence.ts";
import { dottedCalleeName } from "../../analysis/syntax/nodes.ts";
import { placeOf, type Ref } from "../../analysis/values/frame.ts";
import { capitalised } from "../../catalog/words.ts";
import { canRepairAt } from "../../fixes/decisions/other-writers.ts";
import { refuse } from "../../fixes/refusals.ts";
import { chain, link, quote } from "../chain.ts";
import { describeInput, linksFrom, linksFromCaller, linksTo, nameOf } from "../decision-words.ts";
import type { Finding, Rule } from "../rule.ts";
import { passVersion } from "./pass-version.ts";
import { orLock, protectDecision } from "./protect-decision.ts";
import { queuedDecisionsIn, type QueuedDecision } from "./queued.ts";
import { sendDecisionAlong } from "./save-decision.ts";
import { staleSavesIn, type StaleSave } from "./stale-saves.ts";
import { blindWritesIn, type BlindWrite } from "./tool-sets.ts";

export const noUnversionedDecision: Rule = {
  name: "no-unversioned-decision",
  family: "decisions",
  level: "error",
  description: "Disallow a write that rests on an earlier read which is not checked again",
  summary: {
    reports: "A write that rests on a read which may have changed",
    repair: "A lock, a precondition or `guardDecision`",
  },
  messages: {
    acrossPause:
      "{{write}} acts on {{input}}, which was read before {{pause}} and may have changed since. Make the write conditional on what was read, or check it again just before.",
    freshVersion:
      "{{write}} acts on {{input}}, which was read before {{pause}}, but takes its version from a later read, so it overwrites a change made meanwhile. Pass the version of the first read.",
    readModifyWrite:
      "{{write}} stores a value made from {{input}}, so a change that another run makes after that read is lost. Make the write conditional on what was read, or hold a lock from the read to the write.",
    queued:
      "{{write}} queues work that was decided from {{input}} without its version, so the job acts even if it has changed by then. Send the version along, and have the job check it before it acts.",
    acrossTools:
      "{{write}} acts on the {{record}} as the model last saw it in {{reader}}, and it may have changed since. Pass its version from that tool's result to this write, or read and check it again here.",
  },
  check(facts, preset) {
    const isWanted = ({ isDoubtful }: { isDoubtful: boolean }): boolean => preset === "strict" || !isDoubtful;
    const decisions = facts.answer(staleDecisionsIn).filter(isWanted);
    const blind = preset === "strict" ? facts.answer(blindWritesIn) : [];
    const isNew = ({ at }: { at: Ref }): boolean => decisions.every((other) => other.at.node !== at.node);
    return [
      ...decisions.map(findingFor),
      ...facts.answer(staleSavesIn).filter(isNew).map(findingInOwnStore),
      ...facts.answer(queuedDecisionsIn).filter(isWanted).map(findingInQueue),
      ...blind.filter(isNew).map(findingAcrossTools),
    ];
  },
};

const PAUSES: Readonly<Record<string, string>> = {
  model: "a model call",
  person: "waiting for a person",
  wait: "a wait",
  work: "other work",
};

function findingFor(decision: StaleDecision): Finding {
  const { handler, body, act, inputs, laterActs } = decision;
  const place = placeOf(decision.at);
  const pause = inputs.find((input) => input.pause)?.pause;
  const hasFreshVersion = inputs.some((input) => input.hasFreshVersion);
  return {
    messageId: hasFreshVersion ? "freshVersion" : pause ? "acrossPause" : "readModifyWrite",
    consequence: consequenceOf(act.operation, handler),
    data: {
      write: nameOf(act),
      input: describeInput(inputs.find((input) => input.pause) ?? inputs[0]),
      pause: PAUSES[pause?.operation.does ?? ""] ?? "",
    },
    place,
    related: chain(place, [
      ...(handler ? linksFrom(handler, act) : linksFromCaller(body)),
      ...inputs.flatMap((input) => linksTo(input, `${capitalised(describeInput(input))} is read here.`)),
      pause && link(pause.site.call, `Time passes in ${nameOf(pause)}.`),
      ...linksTo(act, "The write does not check it again."),
      ...laterActs.map(({ site }) => link(site.call, "This write rests on the same read.")),
    ]),
    repair: () =>
      orLock(
        decision,
        pause?.site === act.site
          ? refuse("pauseInHelper")
          : canRepairAt(decision.at, act, body)
            ? protectDecision({ ...decision, at: act.site.call })
            : refuse("otherFile"),
      ),
  };
}

function findingInOwnStore({ read, write, pause, at }: StaleSave): Finding {
  const place = placeOf(at);
  const input = `the result of ${quote(dottedCalleeName(read.node))}`;
  return {
    messageId: pause ? "acrossPause" : "readModifyWrite",
    data: { write: quote(dottedCalleeName(write.node)), input, pause: PAUSES[pause?.waitsFor ?? ""] ?? "" },
    place,
    related: chain(place, [
      link(read, "The record is read here."),
      pause && link(pause.call, `Time passes in ${quote(dottedCalleeName(pause.call.node))}.`),
    ]),
    repair: () => refuse("ownStore"),
  };
}

function findingAcrossTools(write: BlindWrite): Finding {
  const { act, lookup, at } = write;
  const [place, reader] = [placeOf(at), toolNameAt(lookup.tool, lookup.site.call)];
  return {
    messageId: "acrossTools",
    consequence: consequenceOf(act.operation),
    data: {
      write: nameOf(act),
      record: quote(nounOf(lookup.operation)),
      reader: reader ? quote(reader) : "another tool",
    },
    place,
    related: chain(place, [
      ...linksTo(lookup, "The model reads it here, and decides in a later turn."),
      ...linksTo(act, "The write takes no version, and does not check again."),
    ]),
    repair: () => passVersion(write),
  };
}

function findingInQueue(decision: QueuedDecision): Finding {
  const { body, handler, input, send, job, at } = decision;
  const place = placeOf(at);
  return {
    messageId: "queued",
    consequence: job && consequenceOf(job.act.operation),
    data: { write: nameOf(send), input: describeInput(input) },
    place,
    related: chain(place, [
      ...linksFrom(handler, send),
      ...linksTo(input, `${capitalised(describeInput(input))} is read here.`),
      ...linksTo(send, "The job's data holds no version."),
      ...(job ? linksTo(job.act, "The job acts without reading it again.") : []),
    ]),
    repair: () =>
      at === send.site.call && body.frame.file === place.file ? sendDecisionAlong(decision) : refuse("otherFile"),
  };
}
