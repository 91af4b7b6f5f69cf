import { callsIn } from "../../analysis/handlers/callbacks.ts";
import { isOneOff } from "../../analysis/handoffs/file-accesses.ts";
import { entriesIn } from "../../analysis/handlers/find.ts";
import type { Handler } from "../../analysis/handlers/handler.ts";
import { ADMITS_FAILURE } from "../../analysis/heuristics/answers.ts";
import { SUCCESS_FLAG } from "../../analysis/heuristics/failures.ts";
import { STATES_DONE } from "../../analysis/heuristics/outcomes.ts";
import { WRITE_VERB } from "../../analysis/heuristics/verbs.ts";
import { functionsCalledBy, isEveryday } from "../../analysis/operations/callees.ts";
import { isWrite, type KnownOperation } from "../../analysis/operations/operation.ts";
import { operationsAt } from "../../analysis/operations/reach.ts";
import { oncePerPlace } from "../../analysis/ownership.ts";
import { vagueAnswer } from "../../analysis/results/answer.ts";
import { isClaimedAsDone, statementAfter } from "../../analysis/results/claims-of-success.ts";
import { effectSitesIn, lastStopIn } from "../../analysis/results/effects.ts";
import { isSideWrite } from "../../analysis/results/side-writes.ts";
import { followsFailure, waysOut } from "../../analysis/results/ways-out.ts";
import { canReach, catchAround, isAwaited, isDiscarded, statementAround } from "../../analysis/syntax/control.ts";
import { answerMeantBy } from "../../analysis/syntax/named-values.ts";
import {
  calleeName,
  closest,
  functionAround,
  isCall,
  isFunction,
  isLoop,
  keyName,
  propertyNamed,
  spellingsIn,
  startOf,
  unwrap,
  withWrappers,
  withoutCasts,
  type CallNode,
  type FunctionNode,
  type Node,
} from "../../analysis/syntax/nodes.ts";
import { declaredValueOf } from "../../analysis/syntax/scope.ts";
import { writtenIn } from "../../analysis/syntax/wrappers.ts";
import { fileFrame, refTo, routeTo, type Frame, type Ref } from "../../analysis/values/frame.ts";
import { soleExpression } from "../../analysis/values/resolve.ts";
import { wordsIn } from "../../catalog/words.ts";
import { attempt, need } from "../../fixes/edit/rewrite.ts";
import { unsafeBecause, type Repair } from "../../fixes/fix.ts";
import { CHECK_RISK } from "../../fixes/results/check-result.ts";
import { precedesWrite } from "../../fixes/results/late-throw.ts";
import { throwEndsRun } from "../../fixes/results/throw-place.ts";

/** A helper tells of its failure in what it returns. Its caller drops that, and claims success or goes on as if it had paid. */
export interface IgnoredVerdict {
  readonly handler: Handler | undefined;
  readonly effect: KnownOperation;
  readonly at: Ref<CallNode>;
  /** The call that leads to it, where it lies in another file. */
  readonly shownAt?: Ref;
  /** One of the helper's returns after a failure. */
  readonly failure: Ref;
  /** The member that is false then. Undefined where the result itself is. */
  readonly flag: string | undefined;
  readonly claim: Ref | undefined;
}

export function ignoredVerdictsIn(frame: Frame): IgnoredVerdict[] {
  return entriesIn(frame).flatMap(({ body, handler }) => {
    const fn = isFunction(body.node) && body.frame === frame ? refTo(body.node, body) : undefined;
    if (!fn || isOneOff(frame.file.path)) return [];
    const own = callsIn(fn).flatMap(
      (node) => (isDropped(node, fn.node) && verdictAt(refTo(node, fn), fn, handler)) || [],
    );
    return handler ? [...own, ...verdictsBehindPorts(frame, handler)] : own;
  });
}

const isDropped = (call: CallNode, fn: Node): boolean =>
  isAwaited(call) && isDiscarded(call) && !isEveryday(call) && writtenIn(call) === fn;

/** What a service calls through an interface is known only on the way from a handler. */
function verdictsBehindPorts(frame: Frame, handler: Handler): IgnoredVerdict[] {
  const stops = effectSitesIn(handler, handler.fn).flatMap(({ effects }) =>
    effects.flatMap(({ call }) => routeTo(call)),
  );
  return oncePerPlace(stops.map((at) => ({ at }))).flatMap(({ at: stop }) => {
    const [{ node }, fn] = [stop, stop.frame.call?.fn];
    if (!fn?.async || stop.frame.depth <= handler.fn.frame.depth || !isCall(node) || !isDropped(node, fn)) return [];
    const at = refTo(node, stop);
    const isSeenThere = functionsCalledBy({ node, frame: fileFrame(frame.world, at.frame.file) }).length > 0;
    const verdict = isSeenThere ? undefined : verdictAt(at, refTo(fn, at), undefined);
    return verdict ? { ...verdict, handler, shownAt: lastStopIn(frame, at, handler) } : [];
  });
}

function verdictAt(at: Ref<CallNode>, fn: Ref<FunctionNode>, handler: Handler | undefined): IgnoredVerdict | undefined {
  if (catchAround(at.node, fn.node) || closest(at.node, isLoop, fn.node)) return undefined;
  const [helper, other] = functionsCalledBy(at);
  const verdict = helper && !other ? failureReturnedBy(helper) : undefined;
  if (!verdict) return undefined;
  const isWork =
    handler?.spec.kind === "tool" || wordsIn(calleeName(at.node) ?? "").some((word) => WRITE_VERB.test(word));
  const claim = isWork ? claimAfter(at, handler) : undefined;
  const payment = operationsAt(at).find((one): one is KnownOperation => isWrite(one) && one.movesMoney);
  if (payment && precedesWrite(at)) return { handler, effect: payment, at, claim, ...verdict };
  if (!claim || isGivenWithNoWork(claim, fn, at)) return undefined;
  const sites = effectSitesIn(handler, fn);
  const effect = sites.find(({ call }) => call.node === at.node)?.effects.find((one) => !isSideWrite(one, []));
  // A notice beside the real work is often left to chance on purpose.
  const hasOtherWork = sites.some(({ call, end }) => call.node !== at.node && canReach(end.node, at.node));
  return effect && !hasOtherWork ? { handler, effect, at, claim, ...verdict } : undefined;
}

/** One answer for "done" and for "nothing to do" hides on purpose which it was, as a password reset does. */
const isGivenWithNoWork = (claim: Ref, fn: Ref<FunctionNode>, call: Ref): boolean =>
  waysOut(fn).some((exit) => !canReach(call.node, exit) && spellingsIn(exit).join() === spellingsIn(claim.node).join());

function claimAfter(call: Ref, handler: Handler | undefined): Ref | undefined {
  const next = statementAfter(call.node);
  if (next?.type !== "ReturnStatement" || !next.argument) return undefined;
  const answer = refTo(next.argument, call);
  const words = handler?.spec.kind === "tool" ? vagueAnswer(answer)?.words : undefined;
  const isClaim = words ? STATES_DONE.test(words) && !ADMITS_FAILURE.test(words) : isClaimedAsDone(call);
  // What a webhook answers only tells its sender to stop.
  return isClaim && handler?.spec.kind !== "route" ? answer : undefined;
}

const MAX_HELPERS = 3;

/** What a helper gives back, also where it passes on what another gave to it. */
function exitsOf(helper: Ref<FunctionNode>, depth = 0): Ref[] {
  return waysOut(helper).flatMap((node) => {
    const value = declaredValueOf(helper.frame.file, node);
    const [inner, other] = isCall(value) && depth < MAX_HELPERS ? functionsCalledBy(refTo(value, helper)) : [];
    return inner?.node.async && !other ? exitsOf(inner, depth + 1) : refTo(node, helper);
  });
}

/** The object that `ok(value)` or `err(reason)` makes. */
function shapeOf(exit: Ref): Node {
  const node = answerMeantBy(exit.node);
  return (isCall(node) ? soleExpression(exit)?.node : undefined) ?? node;
}

function failureReturnedBy(helper: Ref<FunctionNode>): Pick<IgnoredVerdict, "failure" | "flag"> | undefined {
  const isFalse = (node: Node | undefined): boolean => node?.type === "Literal" && node.value === false;
  for (const failure of exitsOf(helper)) {
    const [value, fn] = [shapeOf(failure), functionAround(failure.node)];
    if (!fn || !(isFalse(value) || value.type === "ObjectExpression")) continue;
    if (!catchAround(failure.node, fn) && !followsFailure(unwrap(failure.node), fn)) continue;
    const flag = propertyNamed(value, SUCCESS_FLAG);
    if (flag ? isFalse(withoutCasts(flag.value)) : isFalse(value)) return { failure, flag: flag && keyName(flag) };
  }
  return undefined;
}

export function checkVerdict({ handler, at, flag }: IgnoredVerdict): Repair {
  return attempt(at.frame, (rewrite) => {
    const statement = withWrappers(at.node).parent;
    need(statement?.type === "ExpressionStatement", "resultInUse");
    need(!handler || !throwEndsRun(handler), "throwEndsRun");
    const [helper] = functionsCalledBy(at);
    const exits = helper ? exitsOf(helper).map(shapeOf) : [];
    // The test must hold for no success.
    const tells = (exit: Node): boolean =>
      flag ? !!propertyNamed(exit, flag) : exit.type === "Literal" && typeof exit.value === "boolean";
    need(exits.length > 0 && exits.every(tells), "ownFailure");
    const name = rewrite.freshName(flag ? "result" : "worked", at.node, statement.parent ?? undefined);
    const text = rewrite.string(`${calleeName(at.node) ?? "The call"} failed`);
    const check = flag
      ? `if (!${name}.${flag}) throw new Error(${text}, { cause: ${name} })`
      : `if (!${name}) throw new Error(${text})`;
    if (statement === statementAround(at.node)) {
      rewrite.insert(startOf(statement), `const ${name} = `);
      rewrite.addAfter(statement, check);
    } else {
      const { newline, indent, semicolon } = rewrite.style;
      const margin = newline + rewrite.indentOf(statement);
      rewrite.wrap(
        statement,
        `{${margin}${indent}const ${name} = `,
        `${margin}${indent}${check}${semicolon}${margin}}`,
      );
    }
    return { title: "Throw when the result tells of a failure", ...unsafeBecause(CHECK_RISK) };
  });
}
