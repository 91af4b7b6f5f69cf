import { toolNameAt } from "../../analysis/handlers/branches.ts";
import type { Handler } from "../../analysis/handlers/handler.ts";
import { refuse } from "../../fixes/refusals.ts";
import { mutedRejectionsIn, type MutedRejection } from "./muted-rejections.ts";
import { silencedFailuresIn, type SilencedFailure } from "../../analysis/results/silenced-failures.ts";
import { unflaggedBlocksIn, type UnflaggedBlock } from "./tool-result-blocks.ts";
import { unflaggedFailuresIn, type UnflaggedFailure } from "../../analysis/results/unflagged-failures.ts";
import { unreadFailuresIn, type UnreadFailure } from "../../analysis/results/unread-failures.ts";
import { startOf } from "../../analysis/syntax/nodes.ts";
import { placeOf, refTo } from "../../analysis/values/frame.ts";
import { answerInData } from "../../fixes/results/answer-in-data.ts";
import { checkResult } from "../../fixes/results/check-result.ts";
import { flagFailure, rethrow, takesData } from "../../fixes/results/flag-failure.ts";
import { callsDownTo, capitalised, chain, describeHandler, link, quote } from "../chain.ts";
import type { Finding, Rule } from "../rule.ts";

export const noSwallowedFailure: Rule = {
  name: "no-swallowed-failure",
  family: "results",
  level: "error",
  description: "Disallow a failure that reaches the model or the queue as a success",
  summary: {
    reports: "A failure that reaches the model or the queue as success",
    repair: "`isError`, `failed`, or a throw",
  },
  messages: {
    caught: "{{tool}} catches an error and returns it as an ordinary answer, so the call counts as a success. {{cure}}",
    refused:
      "{{tool}} tells of a failure only in the words of an ordinary answer, so the call counts as a success. {{cure}}",
    denied:
      "{{tool}} catches an error and answers that it worked, so the model reports a change that was not made. {{cure}}",
    silenced:
      "This `catch` drops the failure of {{effect}}, so {{handler}} ends as a success with its work not done. Throw the error again.",
    returned:
      "This `catch` turns the failure of {{effect}} into a value, so {{handler}} counts as a success and is not retried. Throw the error again.",
    status:
      "{{effect}} resolves even when the server refuses it, and nothing checks its status, so {{handler}} goes on as if it had worked. Check {{member}}.",
    unread:
      "{{effect}} does not throw when it fails, and nothing checks its {{member}}, so {{handler}} goes on as if it had worked. Check {{member}}.",
    logged:
      "The failure of {{effect}} is only logged, so {{handler}} goes on as if it had worked. Throw, or return the failure.",
  },
  check: (facts, preset) => [
    ...facts.answer(unflaggedFailuresIn).map(unflagged),
    ...facts.answer(unflaggedBlocksIn).map(unflaggedBlock),
    ...facts.answer(mutedRejectionsIn).map(muted),
    ...facts.answer(unreadFailuresIn).map(unread),
    ...facts
      .answer(silencedFailuresIn)
      .filter(({ isDoubtful }) => preset === "strict" || !isDoubtful)
      .map(silenced),
  ],
};

const start = (handler: Handler): ReturnType<typeof link> =>
  link(handler.declaration, `${capitalised(describeHandler(handler))} starts here.`);

function unflagged(failure: UnflaggedFailure): Finding {
  const { handler, exit, answer, clause, effect } = failure;
  const place = placeOf(failure.at);
  const name = toolNameAt(handler, exit);
  const cure = answer.isMcp ? "Set `isError: true`." : "Throw, or return the failure as data.";
  return {
    messageId: failure.claimsSuccess ? "denied" : clause || failure.followsThrow ? "caught" : "refused",
    data: { tool: name ? `The tool ${quote(name)}` : "This tool", cure },
    place,
    related: chain(place, [
      link(handler.declaration, "The model calls this tool."),
      ...callsDownTo(exit, handler.fn),
      effect && link(effect.call, `${quote(effect.label)} is the change that it is asked for.`),
      link(exit, "This answer has the form of a success."),
    ]),
    repair: () =>
      exit.frame.file !== place.file
        ? refuse("otherFile")
        : takesData(failure)
          ? answerInData(failure)
          : flagFailure(failure),
  };
}

function unflaggedBlock({ block, effect }: UnflaggedBlock): Finding {
  const place = placeOf(block);
  return {
    messageId: "caught",
    data: { tool: "This loop", cure: "Set `is_error: true`." },
    place,
    related: chain(place, [link(effect.call, `${quote(effect.label)} can throw.`)]),
    repair: () => refuse("resultBlock"),
  };
}

function muted({ handler, effect, at }: MutedRejection): Finding {
  const place = placeOf(at);
  return {
    messageId: "silenced",
    data: { effect: quote(effect.label), handler: describeHandler(handler) },
    place,
    related: chain(place, [start(handler), ...callsDownTo(effect.call, handler.fn)]),
    repair: () => refuse("catchCallback"),
  };
}

function unread(failure: UnreadFailure): Finding {
  const { handler, operation, sign, logged } = failure;
  const place = placeOf(failure.at);
  const member =
    sign.kind === "body"
      ? `${quote(sign.members[0] ?? "")} in the body`
      : sign.members[0] === "0"
        ? "list of errors"
        : quote(sign.members[0] ?? "");
  return {
    messageId: logged ? "logged" : sign.kind === "status" ? "status" : "unread",
    data: { effect: quote(operation.label), handler: describeHandler(handler), member },
    place,
    related: chain(place, [
      start(handler),
      ...callsDownTo(operation.call, handler.fn),
      link(operation.call, "This call resolves although it failed."),
      logged && link(logged, "The failure is logged, and that is all."),
    ]),
    repair: () => (operation.call.frame.file === place.file ? checkResult(failure) : refuse("otherFile")),
  };
}

function silenced(failure: SilencedFailure): Finding {
  const { handler, effect, clause, exit } = failure;
  const place = { ...placeOf(clause), end: startOf(clause.node.body) + 1 };
  return {
    messageId: failure.tellsInData ? "returned" : "silenced",
    data: { effect: quote(effect.label), handler: describeHandler(handler) },
    place,
    related: chain(place, [
      start(handler),
      ...callsDownTo(effect.call, handler.fn),
      link(effect.call, `${quote(effect.label)} can throw.`),
      ...clause.node.body.body
        .slice(-1)
        .map((last) => link(refTo(last, clause), exit ? "It returns normally." : "The error goes no further.")),
    ]),
    repair: () => rethrow(failure),
  };
}
