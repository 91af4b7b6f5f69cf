import { toolNameAt } from "../../analysis/handlers/branches.ts";
import type { Handler } from "../../analysis/handlers/handler.ts";
import { startsOf } from "../../analysis/keys/starts.ts";
import { hasOneCaller } from "../../analysis/links/call-sites.ts";
import { consequenceOf } from "../../analysis/model/consequence.ts";
import { forwardUsesOf } from "../../analysis/model/forward-uses.ts";
import type { KnownOperation } from "../../analysis/operations/operation.ts";
import { operationOf } from "../../analysis/operations/operation.ts";
import { silencedFailuresIn, type SilencedFailure } from "../../analysis/results/silenced-failures.ts";
import { unflaggedFailuresIn, type UnflaggedFailure } from "../../analysis/results/unflagged-failures.ts";
import { unreadFailuresIn, type UnreadFailure } from "../../analysis/results/unread-failures.ts";
import { returnedBy } from "../../analysis/syntax/file-index.ts";
import { answerMeantBy } from "../../analysis/syntax/named-values.ts";
import { calleeName, contains, startOf, type CallNode } from "../../analysis/syntax/nodes.ts";
import { fileFrame, placeOf, refTo, type Ref } from "../../analysis/values/frame.ts";
import { capitalised } from "../../catalog/words.ts";
import { offer, orInstead, unsafeBecause, type Repair } from "../../fixes/fix.ts";
import { refuse } from "../../fixes/refusals.ts";
import { answerInData } from "../../fixes/results/answer-in-data.ts";
import { checkResult, throwToRelying } from "../../fixes/results/check-result.ts";
import { flagFailure, rethrow, takesData } from "../../fixes/results/flag-failure.ts";
import { comesTooLateToThrow, mayEndProcess, onlyGoesWithWork } from "../../fixes/results/late-throw.ts";
import { throughGuards } from "../../fixes/results/outcome.ts";
import { callsDownTo, chain, describeHandler, link, quote } from "../chain.ts";
import { wanted, type Finding, type Rule } from "../rule.ts";
import { emptiedArgumentsIn, type EmptiedArguments } from "./emptied-arguments.ts";
import {
  flagHelper,
  helperResultAt,
  isLeftToHelper,
  unflaggedHelpersIn,
  type UnflaggedHelper,
} from "./error-helpers.ts";
import { checkVerdict, ignoredVerdictsIn, type IgnoredVerdict } from "./ignored-verdicts.ts";
import { killedCommandsIn, type KilledCommand } from "./killed-commands.ts";
import { mutedRejectionsIn, type MutedRejection } from "./muted-rejections.ts";
import { misreportedResultsIn, type MisreportedResult } from "./tool-result-blocks.ts";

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
    lost: "This `catch` drops the failure of {{effect}}, so {{handler}} tells its sender that the event was taken, and it is lost. Answer with a server error.",
    kept: "This helper catches the failure of {{effect}} and only logs it, so {{handler}} ends as a success with its work not done. Let the error through.",
    returned:
      "This `catch` turns the failure of {{effect}} into a value, so {{handler}} counts as a success and is not retried. Throw the error again.",
    status:
      "{{effect}} resolves even when the server refuses it, and nothing checks its status, so {{handler}} goes on as if it had worked. Check {{member}}.",
    unread:
      "{{effect}} does not throw when it fails, and nothing checks its {{member}}, so {{handler}} goes on as if it had worked. Check {{member}}.",
    verdict:
      "{{helper}} tells of a failure in what it returns, and nothing looks at that, so {{handler}} goes on as if {{effect}} had worked. Check its result.",
    relayed:
      "This result takes a tool's content and leaves its error flag behind, so each failure counts as a success. Pass {{flag}} on.",
    missing:
      "A tool call that fails gets no result here, so the model makes one up or its API refuses the next request. Give it a result that tells of the failure.",
    helper:
      "{{helper}} makes the results of failed tools and sets no `isError`, so each of those calls counts as a success. Set `isError: true`.",
    killed:
      "A command that a signal ends has no exit code, and this takes that for 0, so work that was cut off counts as a success. Treat a missing code as a failure.",
    emptied:
      "Arguments that do not parse, as after a cut at the token limit, become an empty object, and the tool is run with that. Give the model the error instead.",
    logged:
      "The failure of {{effect}} is only logged, so {{handler}} goes on as if it had worked. Throw, or return the failure.",
  },
  check(facts, preset) {
    const answers = facts.answer(unflaggedFailuresIn);
    const isNew = ({ at }: MisreportedResult): boolean => !answers.some(({ exit }) => contains(exit.node, at.node));
    const own = wanted(answers, preset).filter(({ exit, at }) => !isLeftToHelper(exit, at));
    const isUntold = ({ result }: UnflaggedHelper): boolean =>
      !own.some(({ exit }) => contains(exit.node, result.node));
    return [
      ...own.map(unflagged),
      ...facts.answer(unflaggedHelpersIn).filter(isUntold).map(inHelper),
      ...facts.answer(misreportedResultsIn).filter(isNew).map(misreported),
      ...facts.answer(mutedRejectionsIn).map(muted),
      ...wanted(facts.answer(unreadFailuresIn), preset).filter(isNotLeftToHandler).map(unread),
      ...facts.answer(ignoredVerdictsIn).map(ignored),
      ...wanted(facts.answer(silencedFailuresIn), preset).map(silenced),
      ...wanted(facts.answer(killedCommandsIn), preset).map(killed),
      ...facts.answer(emptiedArgumentsIn).map(emptied),
    ];
  },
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
    consequence: effect && consequenceOf(effect, handler),
    data: { tool: name ? `The tool ${quote(name)}` : "This tool", cure },
    place,
    related: chain(place, [
      link(handler.declaration, "The model calls this tool."),
      ...callsDownTo(exit, handler.fn),
      effect && link(effect.call, `${quote(effect.label)} is the change that it is asked for.`),
      link(exit, "This answer has the form of a success."),
    ]),
    repair() {
      const isFlag = answer.isMcp && !failure.claimsSuccess;
      if (exit.frame.file !== place.file && !isFlag) return refuse("otherFile");
      const shared = isFlag && helperResultAt(exit);
      const here = (): Repair => (takesData(failure) ? answerInData(failure) : flagFailure(failure));
      return shared ? orInstead(flagHelper(shared), here) : here();
    },
  };
}

function misreported({ kind, at, cause, flag }: MisreportedResult): Finding {
  const place = placeOf(at);
  const step = {
    caught: "This can throw.",
    relayed: "Its result may tell of a failure.",
    missing: "A failure is passed over here.",
  };
  return {
    messageId: kind,
    data: { tool: "This dispatcher", cure: `Set \`${flag}: true\`.`, flag: quote(flag) },
    place,
    related: chain(place, [link(cause, step[kind])]),
    repair: () => refuse(kind === "caught" ? "resultBlock" : kind === "relayed" ? "relayedFlag" : "missingResult"),
  };
}

function inHelper(helper: UnflaggedHelper): Finding {
  return {
    messageId: "helper",
    data: { helper: quote(helper.name) },
    place: placeOf(helper.result),
    related: [link(helper.site, "A tool answers with it here.")],
    repair: () => flagHelper(helper.result),
  };
}

function killed({ at, command }: KilledCommand): Finding {
  const place = placeOf(at);
  return {
    messageId: "killed",
    data: {},
    place,
    related: chain(place, [link(command, "This gives no exit code after a signal.")]),
    repair: () => refuse("killedCommand"),
  };
}

function emptied({ at, parse, clause, empty, run }: EmptiedArguments): Finding {
  const place = placeOf(at);
  return {
    messageId: "emptied",
    data: {},
    place,
    related: chain(place, [
      link(parse, "This throws on arguments that were cut off."),
      link(clause, "The error goes no further."),
      link(empty, "This stands in for them."),
      run && link(run, "The tool is run all the same."),
    ]),
    repair: () => refuse("emptyArguments"),
  };
}

/** A handler in another file reports the lesser writes that it reaches. */
const isNotLeftToHandler = ({ isDoubtful, handler, at }: UnreadFailure): boolean =>
  !isDoubtful || !!handler || !startsOf(at).some((start) => start.handler ?? start.kind === "turn");

function muted({ handler, effect, at }: MutedRejection): Finding {
  const place = placeOf(at);
  return {
    messageId: "silenced",
    consequence: consequenceOf(effect, handler),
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
    consequence: consequenceOf(operation, handler),
    data: { effect: quote(operation.label), handler: handler ? describeHandler(handler) : "this function", member },
    place,
    related: chain(place, [
      ...(handler ? [start(handler), ...callsDownTo(operation.call, handler.fn)] : []),
      link(operation.call, "This call resolves although it failed."),
      operation.known.spec.runsTool && linkToRelay(operation),
      logged && link(logged, "The failure is logged, and that is all."),
    ]),
    repair() {
      if (operation.call.frame.file === place.file || (member === "error" && hasOneCaller(operation.call)))
        return checkResult(failure);
      const call = takerOfResponse(operation.end);
      const isOwn = call !== operation.end && hasOneCaller(call);
      return isOwn
        ? checkResult({ ...failure, operation: { ...operation, call, end: call } })
        : checkInSharedHelper(failure);
    },
  };
}

/** A request function hands each response on, so it is for its caller to check. */
function takerOfResponse(call: Ref<CallNode>): Ref<CallNode> {
  const helper = call.frame.call;
  const node = throughGuards(call.node);
  const [answer, other] = helper ? returnedBy(call.frame.file, helper.fn) : [];
  return helper && answer && !other && answerMeantBy(answer) === node ? takerOfResponse(helper.site) : call;
}

function linkToRelay({ end }: KnownOperation): ReturnType<typeof link> | undefined {
  const relay = forwardUsesOf(end).findLast(({ ref }) => ref.node.type === "ObjectExpression");
  return relay && link(relay.ref, "Its content goes on as a success.");
}

function ignored(verdict: IgnoredVerdict): Finding {
  const { handler, effect, at, failure, claim, shownAt = at } = verdict;
  const place = placeOf(shownAt);
  return {
    messageId: "verdict",
    consequence: consequenceOf(effect, handler),
    data: {
      helper: quote(calleeName(at.node) ?? ""),
      effect: quote(effect.label),
      handler: handler ? describeHandler(handler) : "this function",
    },
    place,
    related: chain(place, [
      handler && start(handler),
      shownAt.node !== at.node && link(at, "Its result is dropped here."),
      link(failure, "The failure is returned here."),
      claim && link(claim, "This answer has the form of a success."),
    ]),
    repair: () => checkVerdict(verdict),
  };
}

function silenced(failure: SilencedFailure): Finding {
  const { handler, effect, clause, exit, at } = failure;
  const isHere = at.node === clause.node;
  const place = isHere ? { ...placeOf(clause), end: startOf(clause.node.body) + 1 } : placeOf(at);
  return {
    messageId:
      handler.spec.kind === "route" ? "lost" : !isHere ? "kept" : failure.tellsInData ? "returned" : "silenced",
    consequence: consequenceOf(effect, handler),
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
    repair: () => (isHere || hasOneCaller(clause) ? rethrow(failure) : refuse("sharedCatch")),
  };
}

/** A helper that is there for this one write throws for all its callers, if each of them can take that. */
function checkInSharedHelper(failure: UnreadFailure): Repair {
  const { call, label } = failure.operation;
  const operation = operationOf({ node: call.node, frame: fileFrame(call.frame.world, call.frame.file) });
  if (call.frame.world.project.isLibrary(call.frame.file.path)) return refuse("otherFile");
  // A helper for any request is as good, while this is its only one.
  if (operation?.label !== label) return hasOneCaller(call) ? checkResult(failure) : refuse("otherFile");
  const alone = { ...failure, operation, handler: undefined };
  if (mayEndProcess(operation.end) || comesTooLateToThrow(alone) || onlyGoesWithWork(alone))
    return throwToRelying(failure) ?? refuse("sharedThrow");
  const repair = checkResult(failure);
  const risk = "The helper now throws for its other callers too.";
  return offer(
    repair.fixes.map((fix) => ({ ...fix, ...unsafeBecause(risk, fix.unsafe) })),
    repair,
  );
}
