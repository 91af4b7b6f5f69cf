import { callsIn, isCallback } from "../../analysis/handlers/callbacks.ts";
import { isHandler } from "../../analysis/handlers/find.ts";
import {
  ACKNOWLEDGES,
  DELIVERY_ID,
  DOES_WORK,
  HELD_FOR_A_WHILE,
  LISTENS_TO_PERSON,
  MARKS,
  SENDS_RESPONSE,
  RELEASES,
  SEEN_BEFORE,
} from "../../analysis/heuristics/host-loop.ts";
import { RUNS_IN_TRANSACTION } from "../../analysis/heuristics/protections.ts";
import { WRITE_VERB } from "../../analysis/heuristics/verbs.ts";
import { isHarmfulTwice } from "../../analysis/keys/effects.ts";
import { isOnOwnStore } from "../../analysis/model/consequence.ts";
import { failurePathOf } from "../../analysis/model/failure-path.ts";
import { isProtectedBy } from "../../analysis/model/protection.ts";
import { wordsBehind } from "../../analysis/model/tool-calls.ts";
import { functionsCalledBy, isEveryday } from "../../analysis/operations/callees.ts";
import { isWrite, operationOf } from "../../analysis/operations/operation.ts";
import { operationsAt } from "../../analysis/operations/reach.ts";
import { isEffect } from "../../analysis/results/effects.ts";
import { codeOf } from "../../analysis/syntax/comments.ts";
import { canReach, isAwaited, isDiscarded, isReturned } from "../../analysis/syntax/control.ts";
import { indexOf } from "../../analysis/syntax/file-index.ts";
import {
  argumentsOf,
  callTaking,
  calleeName,
  closest,
  contains,
  dottedCalleeName,
  endOf,
  findAll,
  functionAround,
  isCall,
  isFunction,
  receiverOf,
  spellingsIn,
  startOf,
} from "../../analysis/syntax/nodes.ts";
import type { CallNode, FunctionNode, Node } from "../../analysis/syntax/nodes.ts";
import { bindingOf } from "../../analysis/syntax/scope.ts";
import { refTo, type Frame, type Ref } from "../../analysis/values/frame.ts";
import { wordsIn } from "../../catalog/words.ts";

/** An event that counts as seen before its work is done, and still does when that work fails. */
export interface EarlyMark {
  readonly kind: "seen" | "acknowledged";
  readonly at: Ref<CallNode>;
  readonly work: Ref<CallNode>;
  /** One claim before one call that does harm twice is a fair choice of "at most once". */
  readonly isDoubtful: boolean;
}

const MAY_MARK =
  /\b(x?ack|xAck|ackAll|acknowledge|completeMessage)\(|DeleteMessage|seen|processed|handled|dedup|duplicate|idempoten|webhook_?event|\bnx\b|setnx/i;

export function earlyMarksIn(frame: Frame): EarlyMark[] {
  if (!frame.file.text.includes("async") || !MAY_MARK.test(codeOf(frame.file))) return [];
  const functions = new Set<Node>();
  return indexOf(frame.file).calls.flatMap((node) => {
    const [at, fn] = [{ node, frame }, functionAround(node)];
    const kind = fn?.async && !functions.has(fn) ? kindOf(at, fn) : undefined;
    if (!fn || !kind) return [];
    functions.add(fn);
    const later = callsIn(refTo(fn, at))
      .filter((call) => startOf(call) >= endOf(node))
      .map((call) => refTo(call, at));
    const [work, ...more] = later.filter((call) => canReach(node, call.node) && isWork(call, fn));
    if (!work || later.some((call) => givesAnotherChance(call, work, fn))) return [];
    const { ends, caught } = failurePathOf(work, fn);
    // A sender that is told of no failure sends nothing again.
    const isSentAgain = ends === "propagates" || (!!caught && answersWithFailure(caught.code));
    if (kind === "seen" && (!isSentAgain || isAnsweredBefore(work.node, fn, frame))) return [];
    // Earlier work is what the acknowledgement is for.
    if (
      kind === "acknowledged" &&
      callsIn(refTo(fn, at)).some(
        (call) => canReach(call, node) && !contains(node, call) && isWork(refTo(call, at), fn),
      )
    )
      return [];
    const effects = operationsAt(work).filter(isWrite);
    const isAtMostOnce =
      !isDiscarded(node) &&
      !caught &&
      more.length === 0 &&
      operationsAt(work).length === 1 &&
      effects.some((one) => isHarmfulTwice(one) && !isProtectedBy(one, "key"));
    return { kind, at, work, isDoubtful: kind === "seen" ? isAtMostOnce : !!caught };
  });
}

function kindOf(call: Ref<CallNode>, fn: FunctionNode): EarlyMark["kind"] | undefined {
  const { node } = call;
  const name = calleeName(node) ?? "";
  // A chat platform's own `ack()` must come at once, and is no method of a message.
  if (ACKNOWLEDGES.test(name)) return receiverOf(node) && !answersPerson(fn) ? "acknowledged" : undefined;
  if (
    name === "send" &&
    argumentsOf(node).some((one) => isCall(one) && /^DeleteMessage(Batch)?Command$/.test(calleeName(one) ?? ""))
  )
    return "acknowledged";
  if (node.type === "NewExpression" || argumentsOf(node).some(isFunction)) return undefined;
  const operation = operationOf(call);
  if (MARKS.test(name) ? operation?.does === "read" : !testsAndMarks(call)) return undefined;
  // A provider's call that is given a key is the work itself.
  if (operation && isWrite(operation) && !isOnOwnStore(operation)) return undefined;
  const own = spellingsIn(node).flatMap(wordsIn).join(" ");
  const given = argumentsOf(node)
    .map((one) => wordsBehind(refTo(one, call)))
    .join(" ");
  const isClaim = /\b(nx|setnx)\b/.test(own) && !HELD_FOR_A_WHILE.test(given);
  if (!isClaim && !SEEN_BEFORE.test(`${own} ${given}`)) return undefined;
  const isOfDelivery =
    DELIVERY_ID.test(given) || (!isCallback(refTo(fn, call)) && isHandler(refTo(fn, call)) && /\bid\b/.test(given));
  // It marks nothing as seen unless a test turns a second delivery away.
  const turnsAway = findAll(fn, (inner) => inner.type === "IfStatement" || inner.type === "CatchClause").some(
    (test) =>
      findAll(test, (inner) => inner.type === "ReturnStatement" || inner.type === "ContinueStatement").length > 0 &&
      (test.type === "CatchClause"
        ? contains(test.parent.block, node)
        : SEEN_BEFORE.test(wordsBehind(refTo(test.test, call))) || !isDiscarded(node)),
  );
  const isUndoneByThrow =
    operation?.known.spec.isSerialised ??
    closest(node, (outer) => isCall(outer) && RUNS_IN_TRANSACTION.test(dottedCalleeName(outer)));
  const isLocal = /^(add|set)$/.test(name) && isMadeIn(fn, call);
  return isOfDelivery && turnsAway && !isUndoneByThrow && !isLocal ? "seen" : undefined;
}

function answersPerson(listener: FunctionNode): boolean {
  const call = callTaking(listener);
  return !!call && LISTENS_TO_PERSON.test(calleeName(call) ?? "");
}

/** `isDuplicate(id)`, which also records the id. */
const testsAndMarks = (call: Ref<CallNode>): boolean =>
  SEEN_BEFORE.test(wordsIn(calleeName(call.node) ?? "").join(" ")) &&
  functionsCalledBy(call).some((helper) =>
    callsIn(helper).some(
      (node) =>
        MARKS.test(calleeName(node) ?? "") &&
        operationOf(refTo(node, helper))?.does !== "read" &&
        !isMadeIn(helper.node, refTo(node, helper)),
    ),
  );

/** A set that lives for one call only weeds a list out. */
const isMadeIn = (fn: FunctionNode, { node, frame }: Ref<CallNode>): boolean => {
  const receiver = receiverOf(node);
  const declaration = receiver?.type === "Identifier" ? bindingOf(frame.file, receiver)?.declaration : undefined;
  return (
    declaration?.type === "VariableDeclarator" &&
    declaration.init?.type === "NewExpression" &&
    contains(fn, declaration)
  );
};

function isWork(call: Ref<CallNode>, fn: FunctionNode): boolean {
  const { node } = call;
  if (!(isAwaited(node) || isReturned(node)) || isEveryday(node) || closest(node, isCleanUp, fn)) return false;
  if (operationsAt(call).some((one) => one.does === "model" || isEffect(undefined, one))) return true;
  const name = calleeName(node) ?? "";
  return (
    isAwaited(node) &&
    !operationOf(call) &&
    (DOES_WORK.test(name) || (functionsCalledBy(call).length === 0 && WRITE_VERB.test(wordsIn(name)[0] ?? "")))
  );
}

export const isCleanUp = (node: Node): boolean =>
  node.type === "CatchClause" ||
  (node.parent?.type === "TryStatement" && node.parent.finalizer === node) ||
  (isCall(node) && calleeName(node) === "catch");

/** A release after a failure, or a second write to the mark that tells finished work from begun. */
function givesAnotherChance(call: Ref<CallNode>, work: Ref, fn: FunctionNode): boolean {
  const { node } = call;
  const writes = (): boolean => operationsAt(call).some(isWrite);
  if (closest(node, isCleanUp, fn))
    return (
      RELEASES.test(calleeName(node) ?? "") || operationsAt(call).some((one) => isWrite(one) && one.does !== "send")
    );
  if (node === work.node) return false;
  const isOnMark =
    SEEN_BEFORE.test(wordsBehind(refTo(node, call))) &&
    (writes() || MARKS.test(calleeName(node) ?? "") || RELEASES.test(calleeName(node) ?? ""));
  return isOnMark && isDiscarded(node) && !isEveryday(node);
}

const answersWithFailure = (code: Node): boolean =>
  findAll(
    code,
    (node): node is Node =>
      node.type === "ThrowStatement" ||
      (node.type === "Literal" && typeof node.value === "number" && node.value >= 500 && node.value < 600) ||
      (isCall(node) && calleeName(node) === "next"),
  ).length > 0;

/** `res.sendStatus(200)` before the work. */
const isAnsweredBefore = (work: Node, fn: FunctionNode, frame: Frame): boolean =>
  callsIn({ node: fn, frame }).some((call) => SENDS_RESPONSE.test(dottedCalleeName(call)) && canReach(call, work));
