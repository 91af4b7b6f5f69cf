import { toolNameAt } from "../../analysis/handlers/branches.ts";
import { consequenceOf } from "../../analysis/model/consequence.ts";
import type { KnownOperation } from "../../analysis/operations/operation.ts";
import type { Hidden } from "../../analysis/results/hidden.ts";
import { vagueResultsIn, type VagueResult } from "../../analysis/results/vague-results.ts";
import { alwaysPrecedes } from "../../analysis/syntax/control.ts";
import { placeOf, routeTo } from "../../analysis/values/frame.ts";
import { refuse } from "../../fixes/refusals.ts";
import { answerInData } from "../../fixes/results/answer-in-data.ts";
import { callsDownTo, chain, link, quote } from "../chain.ts";
import { describeEffect } from "../effect-chain.ts";
import type { Finding, Rule } from "../rule.ts";

const CURE = "Return whether it applied and what changed, as data.";

const DOUBTS: Readonly<Record<Hidden, string>> = {
  miss: "the model is told the same when no record matched",
  id: "the model never learns the id of what was made",
  all: "the model has to guess what changed",
};

export const requireStructuredResult: Rule = {
  name: "require-structured-result",
  family: "results",
  level: "warn",
  description: "Require a tool that changes state to say in data what changed",
  summary: { reports: "A tool that changes state and answers in prose", repair: "A result that says what changed" },
  messages: {
    prose: `{{tool}} changes state through {{effect}} but answers in prose, so {{doubt}}. ${CURE}`,
    bare: `{{tool}} changes state through {{effect}} but answers only that it worked, so {{doubt}}. ${CURE}`,
    nothing: `{{tool}} changes state through {{effect}} but answers with nothing, so the model cannot tell whether it worked. ${CURE}`,
  },
  check: (facts, preset) =>
    facts
      .answer(vagueResultsIn)
      .filter(({ hides }) => preset === "strict" || hides)
      .map(findingFor),
};

/** The nearest change is named. A POST may only ask for something, so it yields to another change beside it. */
const remoteness = ({ call, does, known }: KnownOperation): number =>
  call.frame.depth + (known.request && does === "create" ? 0.5 : 0);

function findingFor(result: VagueResult): Finding {
  const { handler, exit, answer, changes } = result;
  const place = placeOf(result.at);
  const name = toolNameAt(handler, exit);
  const isSure = ({ call }: KnownOperation): boolean =>
    alwaysPrecedes(routeTo(call)[result.fn.frame.depth]?.node ?? exit.node, exit.node);
  const candidates = changes.some(isSure) ? changes.filter(isSure) : changes;
  const change = candidates.reduce((best, next) => (remoteness(next) < remoteness(best) ? next : best));
  return {
    messageId: answer.kind,
    consequence: consequenceOf(change, handler),
    data: {
      tool: name ? `The tool ${quote(name)}` : "This tool",
      effect: describeEffect(change),
      doubt: DOUBTS[result.hides ?? "all"],
    },
    place,
    related: chain(place, [
      link(handler.declaration, "The model calls this tool."),
      answer.kind === "nothing" && link(handler.fn, "This function returns nothing."),
      ...callsDownTo(change.call, handler.fn),
      link(change.call, `${quote(change.label)} changes state.`),
      exit.node.type !== "BlockStatement" && link(exit, "This is all that the model is told."),
    ]),
    repair: () => (exit.frame.file === place.file ? answerInData(result) : refuse("otherFile")),
  };
}
