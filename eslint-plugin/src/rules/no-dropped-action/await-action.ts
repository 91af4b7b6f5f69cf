import type { Handler } from "../../analysis/handlers/handler.ts";
import { isOnOwnStore } from "../../analysis/model/consequence.ts";
import { onlyLogs } from "../../analysis/model/logging.ts";
import { linksAfter } from "../../analysis/operations/api.ts";
import { functionsInSight } from "../../analysis/operations/callees.ts";
import { failureSignOf } from "../../analysis/results/unread-failures.ts";
import { catchesFor, isAwaited, statementAround } from "../../analysis/syntax/control.ts";
import {
  argumentsOf,
  calleeName,
  calleeOf,
  continuesPromise,
  endOf,
  functionAround,
  isCall,
  isFunction,
  receiverOf,
  startOf,
  unwrap,
  withWrappers,
} from "../../analysis/syntax/nodes.ts";
import type { FunctionNode, Node } from "../../analysis/syntax/nodes.ts";
import { factsOfDialect } from "../../catalog/queries.ts";
import { followsEffect } from "../../fixes/decisions/refusal.ts";
import { errorLoggerAt } from "../../fixes/edit/logger.ts";
import { attempt, need, type Rewrite } from "../../fixes/edit/rewrite.ts";
import { addToBlock } from "../../fixes/edit/statements.ts";
import { unsafeBecause, type Description, type Repair } from "../../fixes/fix.ts";
import { CHECK_RISK, addCheck } from "../../fixes/results/check-result.ts";
import { throwOf } from "../../fixes/results/flag-failure.ts";
import { precedesWrite } from "../../fixes/results/late-throw.ts";
import { isAnswerRead } from "../../fixes/results/readers.ts";
import type { DroppedAction } from "./dropped-actions.ts";
import { isServerless } from "./hosting.ts";
import { keepAlive } from "./keep-alive.ts";
import { isLeftRunning, mayHang } from "./may-hang.ts";
import { waitForEach } from "./wait-for-each.ts";
import { waitForList } from "./wait-for-list.ts";
import { endsRequest } from "./waiting-functions.ts";

const TAKES_LONGER = "The function now takes as long as this work does, so its caller may time out.";

export function awaitAction(drop: DroppedAction): Repair {
  const { kind, entry, effect, at } = drop;
  return attempt(at.frame, (rewrite): Description => {
    const { runsOnlyBy } = factsOfDialect(effect.known.sdk);
    need(!runsOnlyBy || linksAfter(effect.call).some(({ name }) => runsOnlyBy.test(name)), "neverRuns");
    const isWaitedFor = kind === "muted" || kind === "settled";
    const keptAlive = (drop.isAside || isLeftRunning(drop) || mayHang(drop)) && keepAlive(rewrite, drop);
    if (keptAlive) return keptAlive;
    need(isWaitedFor || ((kind === "unsent" || !isLeftRunning(drop)) && !mayHang(drop)), "mayHang");
    if (kind === "shelved") return waitForList(rewrite, drop);
    const fn = functionAround(at.node);
    const { parent } = withWrappers(at.node);
    need(fn && parent && /^(ExpressionStatement|UnaryExpression)$/.test(parent.type), "promiseInUse");
    if (kind === "settled") {
      const callee = calleeOf(at.node);
      need(isAwaited(at.node) && rewrite.source(callee).endsWith(".allSettled"), "promiseInUse");
      rewrite.replaceRange(endOf(callee) - "Settled".length, endOf(callee), "");
      return {
        title: "Fail when one of them fails",
        ...unsafeBecause(
          "The first failure now ends the wait while the others still run, and a retry repeats those that have no key.",
        ),
      };
    }
    if (standsBesideWork(drop)) return catchFailure(rewrite, drop, parent);
    // It was set apart on purpose, so that the work after it would not depend on it.
    need(!isFunction(unwrap(calleeOf(at.node))) || !precedesWrite(at), "mayHang");
    const wasAsync = fn.async;
    if (!wasAsync) makeAsync(rewrite, drop, fn);
    if (kind === "each") return waitForEach(rewrite, at, entry.handler);

    const sign = failureSignOf(effect);
    const needsCheck = sign && at.node === effect.end.node && entry.handler;
    if (needsCheck) {
      need(wasAsync, "notAsync");
      need(parent === statementAround(at.node), "resultInUse");
      addCheck(rewrite, entry.handler, effect, sign);
    } else if (parent.type === "UnaryExpression" || !isAwaited(at.node)) addAwait(rewrite, parent);

    const staysCaught = drop.isAside && calleeName(at.node) === "catch";
    if (!staysCaught) letErrorThrough(rewrite, drop);
    return {
      title: kind === "muted" ? "Let the error through" : "Wait for it",
      ...unsafeBecause(
        kind === "unsent" && "The write is now made, where it never was.",
        kind !== "muted" && TAKES_LONGER,
        needsCheck ? CHECK_RISK : !staysCaught && "A failure that went unseen now stops the code after it.",
      ),
    };
  });
}

/** Before a statement, or in place of a `void`. */
function addAwait(rewrite: Rewrite, holder: Node): void {
  if (holder.type === "UnaryExpression")
    rewrite.replaceRange(startOf(holder), startOf(holder) + "void".length, "await");
  else rewrite.insert(startOf(holder), "await ");
}

/** A request has made its change by now, or has yet to. A throw would be taken for the failure of that, or cause it. */
function standsBesideWork({ kind, entry: { handler, body }, effect, at }: DroppedAction): boolean {
  if (
    kind !== "floating" ||
    continuesPromise(calleeName(at.node)) ||
    effect.movesMoney ||
    (handler && handler.spec.kind !== "route")
  )
    return false;
  const isHelper = functionsInSight(at).some(({ node }) => node.async);
  return (
    isHelper &&
    functionAround(at.node)?.async === true &&
    (followsEffect(body, at.node) || (!isOnOwnStore(effect) && precedesWrite(at)))
  );
}

function catchFailure(rewrite: Rewrite, { entry: { body }, at }: DroppedAction, statement: Node): Description {
  const error = rewrite.localName("error", at.node);
  const name = (calleeName(at.node) ?? "The call").replaceAll("$", "\\$");
  const log = `${errorLoggerAt(rewrite, at.node)}(\`${name} failed: \${String(${error})}\`)`;
  const mustWait = endsRequest(body) || isServerless(body.frame);
  // Once it is waited for, a `try` that was written for it alone does the logging.
  const [clause] = catchesFor(at.node, body.node);
  const isLogged =
    mustWait && !!clause && onlyLogs(clause.body) && clause.parent.block.body.at(-1) === statementAround(at.node);
  if (!isLogged) rewrite.insert(endOf(at.node), `.catch((${error}) => ${log})`);
  if (!mustWait) return { title: "Log its failure, which would end the process" };
  addAwait(rewrite, statement);
  return { title: "Wait for it, and log its failure", ...unsafeBecause(TAKES_LONGER) };
}

/** Only a handler that is written in place: its framework waits for what it returns, and nobody else calls it. */
function makeAsync(rewrite: Rewrite, { entry: { handler } }: DroppedAction, fn: FunctionNode): void {
  const holder = fn.parent;
  const isInPlace = holder.type === "Property" || holder.type === "CallExpression" || holder.type === "NewExpression";
  need(handler?.framework && fn === handler.fn.node && isInPlace && !fn.returnType && !fn.generator, "notAsync");
  need(!isAnswerRead(handler, handler.fn, "", false), "answerIsRead");
  rewrite.insert(startOf(holder.type === "Property" && holder.method ? holder : fn), "async ");
}

/** Has a `.catch(…)` that hides the error throw after it has logged, or takes it away. */
function letErrorThrough(rewrite: Rewrite, { at: { node: call }, entry: { handler } }: DroppedAction): void {
  const [receiver, [callback]] = [receiverOf(call), argumentsOf(call)];
  if (calleeName(call) !== "catch" || !receiver || !callback || !onlyLogs(callback)) return;
  const body = isFunction(callback) ? callback.body : undefined;
  const [error] = isFunction(callback) ? callback.params : [];
  if (body?.type === "BlockStatement" && body.body.length > 0 && error?.type === "Identifier")
    return addToBlock(rewrite, body, throwOf(rewrite, handler, error.name), "last");
  need(!rewrite.file.text.slice(endOf(receiver), startOf(callback)).includes(")"), "hiddenError");
  // The model must not be shown an error that was kept from it.
  if (handler?.spec.kind === "tool") return logAndThrow(rewrite, handler, callback);
  rewrite.replaceRange(endOf(receiver), endOf(call), "");
  rewrite.drop(callback);
}

/** For `.catch(console.error)` and `.catch((error) => log(error))`. */
function logAndThrow(rewrite: Rewrite, handler: Handler, callback: Node): void {
  const [parameter] = isFunction(callback) ? callback.params : [];
  const name = parameter?.type === "Identifier" ? parameter.name : rewrite.localName("error", callback);
  const { newline, indent, semicolon } = rewrite.style;
  const margin = newline + rewrite.indentOf(statementAround(callback));
  const [open, close] = [
    `{${margin}${indent}`,
    `${semicolon}${margin}${indent}${throwOf(rewrite, handler, name)}${semicolon}${margin}}`,
  ];
  if (!isFunction(callback)) return rewrite.wrap(callback, `(${name}) => ${open}`, `(${name})${close}`);
  need(parameter?.type === "Identifier" && isCall(callback.body), "hiddenError");
  rewrite.wrap(callback.body, open, close);
}
