import { CLAIMS_CHANGE } from "../../analysis/heuristics/answers.ts";
import { handlersIn } from "../../analysis/handlers/find.ts";
import type { Handler } from "../../analysis/handlers/handler.ts";
import { SECRET_PATH } from "../../analysis/heuristics/fields.ts";
import { LEVEL_OF_TROUBLE } from "../../analysis/heuristics/outcomes.ts";
import { addsUp } from "../../analysis/keys/effects.ts";
import { retryOfFailed } from "../../analysis/keys/retrying.ts";
import { callSitesOf } from "../../analysis/links/call-sites.ts";
import { failurePathOf } from "../../analysis/model/failure-path.ts";
import { TEXT, forwardUsesOf } from "../../analysis/model/forward-uses.ts";
import { onlyLogs } from "../../analysis/model/logging.ts";
import { harmOfCall, isOnOwnStore } from "../../analysis/model/consequence.ts";
import { isProtectedBy } from "../../analysis/model/protection.ts";
import { ownIdPickedBy } from "../../analysis/operations/filters.ts";
import { isWrite, operationOf, type KnownOperation } from "../../analysis/operations/operation.ts";
import { operationsIn, sitesIn } from "../../analysis/operations/reach.ts";
import { isOutward } from "../../analysis/operations/summaries.ts";
import { GRAPHQL_ERRORS, type FailureSign, type UnreadFailure } from "../../analysis/results/unread-failures.ts";
import {
  canReach,
  isAwaited,
  isDiscarded,
  isReturned,
  statementAround,
  statementsOf,
} from "../../analysis/syntax/control.ts";
import {
  accessPath,
  argumentsOf,
  closest,
  callOn,
  contains,
  declaredName,
  endOf,
  findAll,
  functionAround,
  isCall,
  isLoop,
  memberName,
  memberOn,
  namesVariable,
  offsetsOf,
  spells,
  startOf,
  stringOf,
  withWrappers,
} from "../../analysis/syntax/nodes.ts";
import type { Node } from "../../analysis/syntax/nodes.ts";
import { lookup, mentionsIn } from "../../analysis/syntax/scope.ts";
import { fileFrame, refTo, type Ref } from "../../analysis/values/frame.ts";
import { capitalised } from "../../catalog/words.ts";
import { errorLoggerAt } from "../edit/logger.ts";
import { resultOf } from "../edit/result-of.ts";
import { attempt, need, type Rewrite } from "../edit/rewrite.ts";
import { statementsAfter } from "../edit/statements.ts";
import { indentAt } from "../edit/style.ts";
import { unsafeBecause, type Description, type Repair } from "../fix.ts";
import { bodyAround } from "../keys/turns.ts";
import { refuse } from "../refusals.ts";
import { failuresOfLoop, loopOverItems } from "./after-loop.ts";
import { failureAnswerAround, type FailureAnswer } from "./failure-answer.ts";
import { formsBeside, soleForm } from "./forms.ts";
import {
  comesTooLateToThrow,
  followsUnseenWork,
  goesToOwnCatch,
  hasOwnCatch,
  isNoPlaceToThrow,
  isPartOfReplacing,
  isSafeToFail,
  mayEndProcess,
  onlyGoesWithWork,
} from "./late-throw.ts";
import { throughGuards } from "./outcome.ts";
import { noticeOfPage } from "./page-notice.ts";
import { isAnswerRead } from "./readers.ts";
import { mayHaveFixedForm } from "./shape.ts";
import { sendersOf, shieldOthers, type Senders } from "./shared-send.ts";
import { isPartOfCheckedChange } from "./sibling-checks.ts";
import { needNoCleanUpAfter, placeOfThrow, throwEndsRun } from "./throw-place.ts";

export function checkResult(failure: UnreadFailure): Repair {
  const { handler, operation, sign, logged } = failure;
  if (sign === GRAPHQL_ERRORS) return refuse("ownFailure");
  if (operation.known.spec.recipients) return refuse("othersGotIt");
  return attempt(operation.call.frame, (rewrite) => {
    const isError = sign.members[0] === "error";
    const { node, frame } = operation.end;
    const answer =
      operation.known.sdk.failure === "errorField" &&
      isError &&
      !logged &&
      (handler?.spec.kind === "route" || functionAround(throughGuards(node)) !== handler?.fn.node) &&
      failureAnswerAround(operation.end);
    const senders = isError && !answer && !logged ? sendersOf(operation) : undefined;
    if (senders) return throwToSenders(rewrite, operation, sign, senders);
    // A helper has other callers than this handler.
    const endsProcess =
      (!handler || frame !== handler.fn.frame) && mayEndProcess({ node, frame: fileFrame(frame.world, frame.file) });
    need(!endsProcess || isError, "endsProcess");
    const isAnswered = !!answer || hasOwnCatch(operation.end);
    const isExpected =
      isError &&
      (goesToOwnCatch(operation) || isPartOfReplacing(failure) || (isAnswered && isPartOfCheckedChange(operation)));
    const isOwed = isError && isAnswered && isSafeToFail(failure);
    const isAside = !logged && !isExpected && !isOwed && onlyGoesWithWork(failure);
    const isSafeToRetry = (): boolean =>
      !addsUp(operation) || !retryOfFailed(operation.end) || isProtectedBy(operation, "key", "guard");
    if (answer && !isAside && isSafeToRetry()) return returnFailure(rewrite, operation, answer);
    const isTooLate =
      isAside ||
      (!logged && (endsProcess || (isError ? !isExpected && comesTooLateToThrow(failure) : isNoPlaceToThrow(failure))));
    if (isTooLate && isError && (!handler || handler.spec.kind === "route")) return logFailure(rewrite, operation);
    need(!isTooLate, "throwAfterEffect");
    const notice = isError && !handler ? noticeOfPage(operation.end) : undefined;
    if (notice) return showFailure(rewrite, operation, notice);
    need(isSafeToRetry(), "throwIsRetried");
    need(!(sign.kind === "status" || isError) || !othersReadRefusal(operation), "sharedRefusal");
    need(!logged || !handler || failurePathOf(operation.end, handler.fn.node).ends !== "swallowed", "loggedAgain");
    if (logged) throwAfterLog(rewrite, handler, operation, logged.node);
    else addCheck(rewrite, handler, operation, sign);
    return {
      title: sign.kind === "status" ? "Check the status" : "Throw when the result tells of a failure",
      ...unsafeBecause(
        !(logged === undefined && sign.members[0] === "error" && isAllThatToolsDo(operation)) && CHECK_RISK,
        handler && handler.spec.kind !== "tool" && "A job is then retried.",
      ),
    };
  });
}

/** For a helper whose callers cannot all take a throw. */
export function throwToRelying({ operation, sign, logged }: UnreadFailure): Repair | undefined {
  const isStatus = sign.kind === "status" && harmOfCall(operation) === "message" && !othersReadRefusal(operation);
  const senders = (isStatus || sign.members[0] === "error") && !logged ? sendersOf(operation) : undefined;
  return senders && attempt(operation.call.frame, (rewrite) => throwToSenders(rewrite, operation, sign, senders));
}

/** A log line would leave a tool or a job to say that the message went out. */
function throwToSenders(rewrite: Rewrite, send: KnownOperation, sign: FailureSign, senders: Senders): Description {
  shieldOthers(rewrite, send, senders);
  addCheck(rewrite.at(send.end), undefined, send, sign);
  const isOnlyWork = senders.others.length === 0 && isAllThatToolsDo(send);
  return {
    title: `Throw when the result tells of a failure${senders.others.length > 0 ? ", and log it where other work goes on" : ""}`,
    ...unsafeBecause(!isOnlyWork && CHECK_RISK),
  };
}

/** A helper hands the body of any reply to its callers, and some of them take the server's own error or status out of it. */
function othersReadRefusal({ call }: KnownOperation): boolean {
  const helper = call.frame.call;
  const sites = helper ? callSitesOf({ node: helper.fn, frame: fileFrame(call.frame.world, call.frame.file) }) : [];
  return sites.some((site) =>
    forwardUsesOf(site).some(({ members: [first = ""] }) => /^(error|ok|status)$/.test(first)),
  );
}

function logFailure(rewrite: Rewrite, operation: KnownOperation): Description {
  const call = throughGuards(operation.end.node);
  const later = sitesIn(bodyAround(operation.end)).filter(
    ({ end }) => startOf(end.node) > endOf(call) && canReach(call, end.node),
  );
  // What failed may be the copy of what is deleted next.
  need(
    operation.does === "delete" || !later.some(({ operations }) => operations.some(({ does }) => does === "delete")),
    "deletesNext",
  );
  const error = errorOf(rewrite, operation, call);
  rewrite.addAfter(statementAround(call), `if (${error}) ${logLine(rewrite, operation, call, error)}`);
  // A line that logs or counts the success must not follow the one that logs the failure.
  const [next] = statementsAfter(call);
  const isAdjacent = next && rewrite.file.text.slice(endOf(statementAround(call)), startOf(next)).trim() === "";
  // After other work, a count may be of that work, which was done.
  const counts = (code: Node): boolean => code.type === "UpdateExpression" && !followsOutwardWork(operation);
  const tellsOfSuccess = next?.type === "ExpressionStatement" && (logsSuccess(next) || counts(next.expression));
  if (isAdjacent && tellsOfSuccess) rewrite.insert(startOf(next), "else ");
  return { title: "Log the failure, as a throw here would stop or repeat other work", isStopgap: true };
}

const followsOutwardWork = ({ end }: KnownOperation): boolean =>
  followsUnseenWork(end, bodyAround(end)) ||
  sitesIn(bodyAround(end)).some(
    (site) =>
      site.end.node !== end.node &&
      canReach(site.end.node, end.node) &&
      site.operations.some((one) => isWrite(one) && !isOnOwnStore(one)),
  );

/** A line about anything else, such as another failure, is still wanted. */
const logsSuccess = (line: Node): boolean =>
  onlyLogs(line) && spells(line, CLAIMS_CHANGE) && !spells(line, LEVEL_OF_TROUBLE);

function logLine(rewrite: Rewrite, operation: KnownOperation, call: Node, error: string): string {
  const id = idPickedBy(operation);
  const subject = `${nameInTemplate(operation)} failed${id ? ` for \${${rewrite.source(id)}}` : ""}`;
  return `${errorLoggerAt(rewrite, call)}(\`${subject}: \${${error}.message}\`)`;
}

/** The `order.id` of `.eq("id", order.id)`, by which a reader of the log finds the record. */
function idPickedBy(operation: KnownOperation): Node | undefined {
  const id = ownIdPickedBy(operation)?.node;
  return id && accessPath(id) && contains(operation.end.node, id) ? id : undefined;
}

/** The function's callers look for a failure in what it returns, and are not ready for a throw. */
function returnFailure(
  rewrite: Rewrite,
  operation: KnownOperation,
  { codeWith, showsCause }: FailureAnswer,
): Description {
  const call = throughGuards(operation.end.node);
  const error = errorOf(rewrite, operation, call);
  const answer = `return ${codeWith(showsCause ? `${error}.message` : rewrite.string("The change could not be made."))}`;
  // What the caller is not shown must still be on record.
  leaveOnError(rewrite, call, error, showsCause ? [answer] : [logLine(rewrite, operation, call, error), answer]);
  return { title: "Return the failure, as the function does its others", ...unsafeBecause(CHECK_RISK) };
}

function showFailure(rewrite: Rewrite, operation: KnownOperation, notice: string): Description {
  const call = throughGuards(operation.end.node);
  const error = errorOf(rewrite, operation, call);
  leaveOnError(rewrite, call, error, [`${notice}(${error}.message)`, "return"]);
  return { title: "Show the failure in place of the success", ...unsafeBecause(CHECK_RISK) };
}

function leaveOnError(rewrite: Rewrite, call: Node, error: string, lines: readonly string[]): void {
  const { newline, indent, semicolon } = rewrite.style;
  const place = placeOfThrow(statementAround(call), false);
  const margin = newline + indentAt(rewrite.file.text, startOf(place));
  const block = `{${lines.map((line) => margin + indent + line + semicolon).join("")}${margin}}`;
  rewrite.addAfter(place, `if (${error}) ${lines.length > 1 ? block : lines.join()}`);
}

/** Code for the result's `error`, which a discarded result is taken apart for. */
function errorOf(rewrite: Rewrite, operation: KnownOperation, call: Node): string {
  const statement = statementAround(call);
  if (!isDiscarded(call) || withWrappers(call).parent !== statement || !isAwaited(call))
    return resultOf(rewrite, call, "result", statement, "error");
  const name = rewrite.freshName(nameFor(rewrite, operation, "error"), call, statement.parent ?? undefined);
  rewrite.insert(startOf(statement), `const { ${name === "error" ? name : `error: ${name}`} } = `);
  return name;
}

/** `updateError` where `error` is taken. */
function nameFor({ file }: Rewrite, { call, does }: KnownOperation, kind: string): string {
  const block = statementAround(call.node).parent ?? file.ast;
  const isTaken = lookup(file, kind, call.node) !== undefined || mentionsIn(file, kind, block).some(namesVariable);
  return isTaken ? (does ?? "call") + capitalised(kind) : kind;
}

/** Whether only tools make this send, wait for it, and change nothing else. Each run that fails then says "done" in error. */
function isAllThatToolsDo(send: KnownOperation): boolean {
  const isOnlyWrite = (handler: Handler): boolean => {
    const writes = operationsIn(handler.fn).filter(isWrite);
    return (
      handler.spec.kind === "tool" &&
      !throwEndsRun(handler) &&
      writes.length === 1 &&
      writes[0]?.call.node === send.call.node
    );
  };
  function isOnlyInTools(call: Ref, depth: number): boolean {
    const node = throughGuards(call.node);
    const fn = functionAround(node);
    if (!fn || depth > MAX_HELPERS || !(isAwaited(node) || isReturned(node)) || closest(node, isLoop, fn)) return false;
    const { world, file } = call.frame;
    const handler = handlersIn(fileFrame(world, file)).find((one) => one.fn.node === fn);
    if (handler) return isOnlyWrite(handler);
    const sites = callSitesOf(refTo(fn, call));
    return (
      sites.length > 0 && !world.project.isLibrary(file.path) && sites.every((site) => isOnlyInTools(site, depth + 1))
    );
  }
  // A lost reply is a failure too, and a model that is told of it sends again.
  return send.does === "send" && isProtectedBy(send, "key", "guard") && isOnlyInTools(send.end, 0);
}

const MAX_HELPERS = 4;

export const CHECK_RISK =
  "A refusal that was passed over, even a wanted one such as a 404 or a duplicate, is now a failure and stops the code after it.";

function throwAfterLog(rewrite: Rewrite, handler: Handler | undefined, operation: KnownOperation, test: Node): void {
  need(test.type === "IfStatement", "complexLog");
  need(mayThrow(handler, operation), "throwEndsRun");
  const code = `throw new Error(${rewrite.string(`${nameOf(operation)} failed`)})`;
  const last = statementsOf(test.consequent)?.at(-1);
  const exit = last ?? test.consequent;
  if (exit.type === "ReturnStatement") rewrite.replaceRange(...offsetsOf(exit), code + rewrite.style.semicolon);
  else if (last) rewrite.addAfter(last, code);
  else if (test.consequent.type === "BlockStatement") rewrite.insert(endOf(test.consequent) - 1, ` ${code} `);
  else
    rewrite.wrap(
      test.consequent,
      "{ ",
      `${rewrite.source(test.consequent).endsWith(";") ? "" : ";"} ${code}${rewrite.style.semicolon} }`,
    );
}

/** Waits for the call if nobody does, and leaves the function when its result tells of a failure. */
export function addCheck(
  rewrite: Rewrite,
  handler: Handler | undefined,
  operation: KnownOperation,
  sign: FailureSign,
): void {
  // A guard tells these two kinds of failure from success by itself. Any other must be thrown inside it.
  const isKnownToGuards = sign.kind === "status" || sign.members[0] === "error";
  const call = isKnownToGuards ? throughGuards(operation.end.node) : operation.end.node;
  const wanted = nameFor(rewrite, operation, sign.kind === "field" ? "result" : "response");
  const check = (name: string, canReturn: boolean): string[] =>
    checkCode(rewrite, { handler, canReturn, operation, sign, call }, name);
  const value = withWrappers(call);
  const { parent } = value;
  const statement = statementAround(call);
  const { semicolon, newline } = rewrite.style;
  const isAsync = functionAround(call)?.async === true;

  if (parent?.type === "ExpressionStatement" && parent !== statement && isAsync) {
    const name = rewrite.freshName(wanted, call);
    const end = `${rewrite.source(parent).endsWith(";") ? "" : ";"} ${check(name, true).join("; ")}${semicolon} }`;
    return rewrite.wrap(parent, `{ const ${name} = ${isAwaited(call) ? "" : "await "}`, end);
  }
  const pattern = parent?.type === "VariableDeclarator" && parent.parent === statement ? parent.id : undefined;
  if (isAwaited(call) && pattern?.type === "ObjectPattern") {
    need(sign.members[0] === "error", "resultInUse");
    need(mayThrow(handler, operation), "throwEndsRun");
    return checkError(rewrite, operation, statement, resultOf(rewrite, call, wanted, statement, "error"));
  }
  if (sign.members[0] === "error" && isDiscarded(call) && isAwaited(call) && parent === statement) {
    need(mayThrow(handler, operation), "throwEndsRun");
    return checkError(rewrite, operation, statement, errorOf(rewrite, operation, call));
  }
  const isAssigned = parent?.type === "AssignmentExpression" && parent.parent === statement && accessPath(parent.left);
  if ((isDiscarded(call) && parent === statement) || (isAwaited(call) && (pattern ?? isAssigned))) {
    const name = isAssigned ? rewrite.source(parent.left) : resultOf(rewrite, call, wanted, statement);
    const lines = check(name, true);
    const place = placeOfThrow(statement, lines.join().includes("await "));
    return lines.forEach((line) => rewrite.addAfter(place, line));
  }

  needNoCleanUpAfter(statement);
  const name = rewrite.freshName(wanted, call);
  if (
    isAsync &&
    (isAwaited(call) || isReturned(call)) &&
    functionAround(statement) === functionAround(call) &&
    findAll(statement, isCall).every((other) => endOf(other) > startOf(call))
  ) {
    rewrite.statementRunning(call);
    const awaited = call.parent?.type === "AwaitExpression" ? call.parent : call;
    for (const line of [`const ${name} = await ${rewrite.source(call)}`, ...check(name, true)])
      rewrite.addBefore(statement, line);
    const { text } = rewrite.file;
    const isInBrackets =
      text[startOf(awaited) - 1] === "(" && text[endOf(awaited)] === ")" && memberOn(awaited) !== undefined;
    return rewrite.moveOut(
      isInBrackets ? { ...awaited, range: [startOf(awaited) - 1, endOf(awaited) + 1] } : awaited,
      name,
    );
  }
  const next = memberOn(call);
  const catching = next && memberName(next) === "catch" ? callOn(next) : undefined;
  need(!catching || !argumentsOf(catching).every(onlyLogs), "loggedAgain");
  const indent = indentAt(rewrite.file.text, endOf(call));
  const lines = [...check(name, false), `return ${name}`];
  const body = lines.map((line) => `${newline}${indent}${rewrite.style.indent}${line}${semicolon}`).join("");
  rewrite.insert(
    endOf(call),
    `.then(${body.includes("await ") ? "async " : ""}(${name}) => {${body}${newline}${indent}})`,
  );
}

interface Subject {
  readonly handler: Handler | undefined;
  /** Whether a `return` in the check would leave the function around the call. */
  readonly canReturn: boolean;
  readonly operation: KnownOperation;
  readonly sign: FailureSign;
  readonly call: Node;
}

const mayThrow = (handler: Handler | undefined, { end }: KnownOperation): boolean =>
  !handler || !throwEndsRun(handler) || failurePathOf(end, handler.fn.node).ends === "answered";

/** A helper's error must also fit its other callers, who send elsewhere. */
function nameOf({ call: { node, frame }, label, does, known: { request } }: KnownOperation): string {
  const procedure = does === "work" && !request ? stringOf(argumentsOf(node)[0]) : undefined;
  if (procedure && /^[\w.-]+$/.test(procedure)) return procedure;
  const alone = request && frame.call ? operationOf({ node, frame: fileFrame(frame.world, frame.file) }) : undefined;
  const [own, method] = alone ? [alone.label, alone.known.request?.method] : [label, request?.method];
  const helper = declaredName(bodyAround({ node, frame }).node);
  // An address that is mostly unknown parts tells a reader less than the name of its function.
  if (request && helper && own.split("*").length > 2) return helper;
  return request && (SECRET_PATH.test(own) || own === "request") ? `${method ?? "The"} request` : own;
}

const nameInTemplate = (operation: KnownOperation): string => nameOf(operation).replace(/[`\\]|\$(?=\{)/g, "\\$&");

/** An error whose text is the operation's name and then `detail`, which is the inside of a template. */
const throwing = (operation: KnownOperation, detail: string): string =>
  `throw new Error(\`${nameInTemplate(operation).replace(/\s+/g, " ")} ${detail}\`)`;

function errorCheck(operation: KnownOperation, error: string): string {
  const text = operation.known.sdk.failure === "errorField" ? `${error}.message` : `JSON.stringify(${error})`;
  return `if (${error}) ${throwing(operation, `failed: \${${text}}`)}`;
}

/** In a loop over people, the others are still served, and the throw comes at its end. */
function checkError(rewrite: Rewrite, operation: KnownOperation, statement: Node, error: string): void {
  const place = placeOfThrow(statement, false);
  const loop = isOutward(operation) && operation.known.sdk.failure === "errorField" && loopOverItems(statement);
  if (!loop) return rewrite.addAfter(place, errorCheck(operation, error));
  const { newline, indent, semicolon } = rewrite.style;
  const margin = newline + rewrite.indentOf(statement);
  const note = `${failuresOfLoop(rewrite, loop)}.push(\`${nameInTemplate(operation)} failed: \${${error}.message}\`)`;
  const lines = [note, ...(statementsAfter(place).length > 0 ? ["continue"] : [])];
  rewrite.addAfter(
    place,
    `if (${error}) {${lines.map((line) => margin + indent + line + semicolon).join("")}${margin}}`,
  );
}

function checkCode(rewrite: Rewrite, subject: Subject, name: string): string[] {
  const { operation, sign, call } = subject;
  const [member = ""] = sign.members;
  const shown = (code: string): string => throwing(operation, `failed: \${JSON.stringify(${code})}`);
  if (sign.kind === "status") return [statusCheck(rewrite, subject, name)];
  need(mayThrow(subject.handler, operation), "throwEndsRun");
  if (sign.kind === "body") {
    const body = rewrite.freshName("answer", call);
    const read = `await ${name}.clone().json()`;
    return [
      `const ${body} = ${rewrite.style.isTypeScript ? `(${read}) as { ok: boolean; error?: string }` : read}`,
      `if (!${body}.ok) ${throwing(operation, `failed: \${${body}.error}`)}`,
    ];
  }
  const field = `${name}.${member}`;
  const checks: Record<string, string> = {
    error: errorCheck(operation, field),
    ok: `if (!${field}) throw ${name}.error`,
    isError: `if (${field}) ${shown(`${name}.content`)}`,
    Failed: `if (${field}?.length) ${shown(field)}`,
    Errors: `if (${field}?.length) ${shown(field)}`,
    UnprocessedItems: `if (Object.keys(${field} ?? {}).length > 0) ${throwing(operation, "left items unprocessed")}`,
    resultCode: `if (/^(Refused|Error|Cancelled)$/.test(String(${field}))) ${shown(`${name}.refusalReason`)}`,
    0: `for (const [error] of ${name} ?? []) if (error) throw error`,
  };
  const code = checks[member];
  need(code, "ownFailure");
  return [code];
}

/** A tool answers with what the status proves, which keeps "failed" apart from "unknown". Other code throws. */
function statusCheck(rewrite: Rewrite, subject: Subject, response: string): string {
  const { handler, operation, sign } = subject;
  if (sign.members[0] === "status") {
    need(mayThrow(handler, operation), "throwEndsRun");
    return `if (${response}.status >= 300) ${throwing(operation, `answered \${${response}.status}`)}`;
  }
  need(operation.known.sdk.failure === "status", "ownFailure");
  // Where the whole body of a refusal was the answer, the model should still see it. Elsewhere it may not.
  const showsBody = forwardUsesOf(operation.end).some(
    ({ kind, members: [first = "", ...rest] }) =>
      kind === "return" && /^(json|text)$/.test(first) && rest.every((name) => name === TEXT),
  );
  const answer = showsBody ? undefined : refusalAnswer(rewrite, subject, response);
  if (answer) return `if (!${response}.ok) return ${answer}`;
  need(mayThrow(handler, operation), "throwEndsRun");
  const detail = `answered \${${response}.status}${showsBody ? `: \${await ${response}.text()}` : ""}`;
  return `if (!${response}.ok) ${throwing(operation, detail)}`;
}

/** Only in the shape of the tool's other answers, and only where the model alone gets it. */
function refusalAnswer(rewrite: Rewrite, subject: Subject, response: string): string | undefined {
  const { handler, canReturn, operation, call } = subject;
  if (handler?.spec.kind !== "tool" || !canReturn || functionAround(call) !== handler.fn.node) return undefined;
  if (handler.fn.node.returnType || handler.fn.node.generator || mayHaveFixedForm(handler)) return undefined;
  const result = (): string => `${rewrite.imported("httpResult", call)}(${response})`;
  if (handler.spec.result === "mcp") return `${rewrite.imported("toMcp", call)}(${result()})`;
  // Its own `catch` words its failures.
  if (failurePathOf(operation.end, handler.fn.node).ends === "answered") return undefined;
  const form = handler.spec.result === "value" && soleForm(formsBeside(handler, operation.call, []));
  if (!form || form === "mcp" || isAnswerRead(handler, operation.call, "", false)) return undefined;
  return form === "json" ? `JSON.stringify(${result()})` : result();
}
