import type { TSESTree } from "@typescript-eslint/utils";
import { callsIn } from "../../analysis/handlers/callbacks.ts";
import { SUM_OF_MONEY } from "../../analysis/heuristics/harm.ts";
import { ANSWERS_REQUEST, MAY_SEND_OR_PAY } from "../../analysis/heuristics/host-loop.ts";
import { OWN_STATE } from "../../analysis/heuristics/records.ts";
import { PAGE_FILE } from "../../analysis/heuristics/routes.ts";
import { TELLS_OF_ERROR } from "../../analysis/heuristics/shape-checks.ts";
import { READ_VERB, RUNS_ANY_REQUEST, RUNS_WORK } from "../../analysis/heuristics/verbs.ts";
import { addsUp, isHarmfulTwice } from "../../analysis/keys/effects.ts";
import { callSitesOf } from "../../analysis/links/call-sites.ts";
import { isOnOwnStore } from "../../analysis/model/consequence.ts";
import { failurePathOf } from "../../analysis/model/failure-path.ts";
import { onlyLogs } from "../../analysis/model/logging.ts";
import { isProtectedBy } from "../../analysis/model/protection.ts";
import { sdksOf } from "../../analysis/operations/api.ts";
import { isBookkeeping } from "../../analysis/operations/bookkeeping.ts";
import { isWrite, type KnownOperation, type Operation } from "../../analysis/operations/operation.ts";
import { subjectOf } from "../../analysis/operations/parts.ts";
import { operationsAt, sitesIn } from "../../analysis/operations/reach.ts";
import { isOutward } from "../../analysis/operations/summaries.ts";
import { changesOf } from "../../analysis/operations/written.ts";
import { saysYes } from "../../analysis/results/answer.ts";
import { isErrorStatus, statementAfter } from "../../analysis/results/claims-of-success.ts";
import { optionalStepsAround, picksByAge } from "../../analysis/results/side-writes.ts";
import type { UnreadFailure } from "../../analysis/results/unread-failures.ts";
import { canReach, catchAround, catchesFor, isAwaited, isDiscarded } from "../../analysis/syntax/control.ts";
import {
  ancestorsOf,
  callTaking,
  calleeName,
  closest,
  contains,
  declaredName,
  findAll,
  functionAround,
  isCall,
  isFunction,
  isLoop,
  spells,
  type Body,
  type Node,
} from "../../analysis/syntax/nodes.ts";
import { fileFrame, refTo, routeTo, type Ref } from "../../analysis/values/frame.ts";
import { calleesOf } from "../../analysis/values/resolve.ts";
import { wordsIn } from "../../catalog/words.ts";
import { followsEffect } from "../decisions/refusal.ts";
import { bodyAround } from "../keys/turns.ts";
import { throughGuards } from "./outcome.ts";

/** Whether a throw at the call would end the process, go unseen, cut a batch short, or have a retry repeat what is already done. */
export function comesTooLateToThrow({ handler, operation }: UnreadFailure): boolean {
  const { end } = operation;
  const outermost = handler?.fn.node ?? ancestorsOf(end.node).findLast(isFunction);
  const path = outermost && failurePathOf(end, outermost);
  const clause = path?.caught?.by.node;
  // A `catch` that drops its error may still answer for it, but must not do so in place of what a model has made.
  const isUnseen =
    clause?.type === "CatchClause" && !clause.param && (!answersWithFailure(clause) || followsModel(end));
  if (path?.ends === "dropped" || (isUnseen && handler?.spec.kind !== "tool")) return true;
  const stops: Ref[] = routeTo(end).filter(({ frame }) => frame.depth >= (handler?.fn.frame.depth ?? 0));
  const fn = bodyAround(end);
  // The throw goes into the helper, for all its callers.
  const own = fileFrame(end.frame.world, end.frame.file);
  const sites = isFunction(fn.node) && fn.node !== handler?.fn.node ? callSitesOf({ node: fn.node, frame: own }) : [];
  const otherCallers: Ref[] = sites.filter((site) => stops.every(({ node }) => node !== site.node));
  stops.push(...otherCallers);
  if (!path?.caught && stops.some(isOnlyCounted)) return true;
  // A page that catches nothing is left as it was, with no word to its user.
  const breaksPage = (stop: Ref): boolean => {
    const caller =
      stop.frame.file !== end.frame.file && PAGE_FILE.test(stop.frame.file.path) && functionAround(stop.node);
    return !!caller && failurePathOf(stop, caller).caught === undefined;
  };
  if (!handler && !path?.caught && stops.some(breaksPage)) return true;
  const isTool = handler?.spec.kind === "tool" || handler?.spec.kind === "job";
  return stops.some((stop) => {
    const body = bodyAround(stop);
    const loop = closest(stop.node, isLoop, body.node);
    // A page that says "not saved" shows its user what to do again.
    const isShown =
      PAGE_FILE.test(stop.frame.file.path) && operation.does === "update" && isLastUnderAnswer(stop, body);
    if (loop && !isTool && !isShown && catchesFor(stop.node, loop).length === 0) return true;
    const earlier = sitesIn(body).filter(
      ({ end: other }) => other.node !== stop.node && canReach(other.node, stop.node),
    );
    return earlier
      .flatMap(({ operations }) => operations.filter(isHarmfulTwice))
      .some(
        (write) =>
          write.call.node !== operation.call.node &&
          !(isTool && isOnOwnStore(write) && !otherCallers.includes(stop)) &&
          !isProtectedBy(write, "key", "guard"),
      );
  });
}

/** For a request's status: nobody would read the error, or a person would be told that a message which went out did not. */
export function isNoPlaceToThrow({ handler, operation }: UnreadFailure): boolean {
  const { end } = operation;
  const body = bodyAround(end);
  if (catchesFor(end.node, body.node).length === 0 && isOnlyCounted(end)) return true;
  const isRetried = handler?.spec.kind === "tool" || handler?.spec.kind === "job";
  const isSameKind = (one: KnownOperation): boolean => isOutward(one) && subjectOf(one) === subjectOf(operation);
  return (
    !isRetried &&
    isDiscarded(end.node) &&
    sitesIn(body).some(
      (site) =>
        canReach(site.end.node, end.node) &&
        !isDiscarded(site.end.node) &&
        site.operations.filter(isWrite).some(isSameKind),
    )
  );
}

const followsModel = (call: Ref): boolean =>
  sitesIn(bodyAround(call)).some(
    ({ end, operations }) => canReach(end.node, call.node) && operations.some(({ does }) => does === "model"),
  );

/** `allSettled` keeps each error in a `reason`, which this function never looks at. */
const isOnlyCounted = (call: Ref): boolean =>
  ancestorsOf(call.node).some(
    (outer) => isCall(outer) && calleeName(outer) === "allSettled" && catchesFor(call.node, outer).length === 0,
  ) && !spells(bodyAround(call).node, /^(reason|rejected)$/);

const operationsBefore = (call: Ref): Operation[] =>
  sitesIn(bodyAround(call)).flatMap(({ end, operations }) =>
    end.node !== call.node && canReach(end.node, call.node) ? operations : [],
  );

const writesAfter = (call: Ref): KnownOperation[] =>
  sitesIn(bodyAround(call)).flatMap(({ end, operations }) =>
    end.node !== call.node && canReach(call.node, end.node) ? operations.filter(isWrite) : [],
  );

const canBeMadeAgain = (write: KnownOperation): boolean =>
  isOnOwnStore(write) && write.does !== "create" && !addsUp(write);

/** A request that removes or replaces some records, and has a `catch` that answers for all its steps. It can be sent again. */
export function isPartOfReplacing({ operation, handler }: UnreadFailure): boolean {
  const { end } = operation;
  const body = bodyAround(end);
  const isRequest = handler ? handler.spec.kind === "route" : ANSWERS_REQUEST.test(declaredName(body.node) ?? "");
  if (!isRequest || !hasOwnCatch(end) || closest(end.node, isLoop, body.node)) return false;
  const [earlier, later] = [operationsBefore(end).filter(isWrite), writesAfter(end)];
  const replaces = (removal: KnownOperation, insert: KnownOperation): boolean =>
    removal.does === "delete" && insert.does === "create" && subjectOf(removal) === subjectOf(insert);
  return (
    isOnOwnStore(operation) &&
    !picksByAge(operation) &&
    !followsUnseenWork(end, body) &&
    earlier.every(canBeMadeAgain) &&
    ([...earlier, operation, ...later].every(({ does }) => does === "delete") ||
      later.some((one) => replaces(operation, one)) ||
      earlier.some((one) => replaces(one, operation)))
  );
}

/** A `catch` of the call's own function answers for a failure, so a throw gets no further. */
export function hasOwnCatch(call: Ref): boolean {
  const [clause] = catchesFor(call.node, bodyAround(call).node);
  return !!clause && answersWithFailure(clause) && !closest(call.node, isLoop, clause.parent);
}

/** The function does nothing before this update that it cannot do again, and what it does after rests on the update. */
export function isSafeToFail({ operation }: UnreadFailure): boolean {
  const { end } = operation;
  const body = bodyAround(end);
  const sets = (kind: RegExp): boolean => changesOf(operation).some(({ name }) => kind.test(name));
  const isOptional =
    optionalStepsAround(operation.call).length > 0 && statementAfter(end.node)?.type !== "ReturnStatement";
  return (
    operation.does === "update" &&
    isOnOwnStore(operation) &&
    !followsUnseenWork(end, body) &&
    operationsBefore(end).every(
      (one) => one.does !== "model" && (!isWrite(one) || isBookkeeping(one) || canBeMadeAgain(one)),
    ) &&
    !picksByAge(operation) &&
    (!isOptional || sets(SUM_OF_MONEY)) &&
    (sets(OWN_STATE) || writesAfter(end).every(isBookkeeping))
  );
}

/** Whether the write only goes with other work: it follows a change that stays, tidies up before one, or keeps a copy of what is read. */
export function onlyGoesWithWork({ operation, handler }: UnreadFailure): boolean {
  const body = bodyAround(operation.end);
  if (isOutward(operation)) return false;
  const tidiesUp = operation.does === "delete" || picksByAge(operation);
  if (followsUnseenWork(operation.end, body) || (tidiesUp && precedesWrite(operation.end))) return true;
  if (!handler && isFunction(body.node) && callSitesOf(refTo(body.node, body)).some(isBesideCallersWork)) return true;
  // A request that answers the same with or without the write only brings a copy up to date.
  if (!handler && operation.does === "update" && optionalStepsAround(operation.call).length > 0) return true;
  if (precedesOtherWork(operation.end)) return true;
  if (endsOwnChanges(operation, body)) return false;
  const name = declaredName(body.node) ?? "";
  const [verb = ""] = ANSWERS_REQUEST.test(name) ? [] : wordsIn(name);
  return READ_VERB.test(verb) || followsEffect(body, operation.end.node);
}

/** The call is an optional step, and a request that is made with or without it follows. */
export function precedesOtherWork(call: Ref): boolean {
  const optional = optionalStepsAround(call);
  const goesOnAnyway = (later: KnownOperation): boolean =>
    !isOnOwnStore(later) && optional.some((step) => routeTo(later.call).every(({ node }) => !contains(step, node)));
  return writesAfter(call).some(goesOnAnyway);
}

export const precedesWrite = (call: Ref): boolean =>
  sitesIn(bodyAround(call)).some(
    ({ call: later, operations }) =>
      !contains(call.node, later.node) && canReach(call.node, later.node) && operations.some(isWrite),
  );

/** A helper that notes a status around its caller's work, or after its failure, must not take that work's place. */
function isBesideCallersWork(site: Ref): boolean {
  const body = bodyAround(site);
  return (
    !!catchAround(site.node, body.node) ||
    followsEffect(body, site.node) ||
    (isDiscarded(site.node) && precedesWrite(site))
  );
}

/** The write sets the state that the answer speaks of, after changes that do no harm when a failure has them made again. */
function endsOwnChanges(write: KnownOperation, body: Ref<Body>): boolean {
  const earlier = sitesIn(body).filter(({ end }) => end.node !== write.end.node && canReach(end.node, write.end.node));
  return (
    write.does === "update" &&
    changesOf(write).some(({ name }) => OWN_STATE.test(name)) &&
    earlier.every(({ call, operations }) =>
      operations.filter(isWrite).every((one) => one.call.node === call.node && isOnOwnStore(one) && !addsUp(one)),
    ) &&
    isLastUnderAnswer(write.end, body)
  );
}

/** The code ends in success right after the write, and has a `catch` that answers for a failure. So it counts on a throw. */
function isLastUnderAnswer(write: Ref, body: Ref<Body>): boolean {
  const [clause] = catchesFor(write.node, body.node);
  if (!clause) return false;
  const isLater = (node: Node): boolean =>
    contains(clause.parent.block, node) && canReach(write.node, node) && node !== write.node;
  const claims = findAll(clause.parent.block, (node): node is Node => /^(Return|Expression)Statement$/.test(node.type));
  return (
    answersWithFailure(clause) &&
    claims.some((one) => isLater(one) && !contains(one, write.node) && !onlyLogs(one)) &&
    !sitesIn(body).some(({ end, operations }) => isLater(end.node) && operations.some(isWrite))
  );
}

const answersWithFailure = (clause: TSESTree.CatchClause): boolean =>
  clause.body.body.some(
    (one) => !onlyLogs(one) && (spells(one, TELLS_OF_ERROR) || findAll(one, isErrorStatus).length > 0),
  );

/** Other code was asked to act, out of sight or in too many ways to follow, and a failure would have that asked again. */
export const followsUnseenWork = (write: Ref, body: Ref<Body>): boolean =>
  callsIn(body).some((call) => {
    const name = calleeName(call) ?? "";
    if (!isAwaited(call) || contains(write.node, call) || !canReach(call, write.node)) return false;
    const isUnseen = (): boolean => operationsAt(refTo(call, body)).length === 0;
    return RUNS_WORK.test(name) || ((MAY_SEND_OR_PAY.test(name) || RUNS_ANY_REQUEST.test(name)) && isUnseen());
  });

/** The write opens a `try` that was written for its failure, and whose `catch` calls no earlier work failed. */
export function goesToOwnCatch(write: KnownOperation): boolean {
  const { end } = write;
  const body = bodyAround(end);
  const [clause] = catchesFor(end.node, body.node);
  if (!clause?.param || closest(end.node, isLoop, clause.parent)) return false;
  const beside = sitesIn(body).filter(
    ({ call }) => contains(clause.parent.block, call.node) && !contains(end.node, call.node),
  );
  const others = beside.filter(({ operations }) => operations.some(isWrite));
  // A `catch` that only logs may be there for what is read first, and a throw would lose that too.
  const followsRead = beside.some(({ call }) => canReach(call.node, end.node));
  const makesDo = (exit: Node): boolean =>
    exit.type === "ReturnStatement" && !!exit.argument && saysYes(refTo(exit.argument, body));
  const exits = findAll(clause, (node): node is Node => /^(Return|Throw)Statement$/.test(node.type));
  // The message is all of the function's work, and the `catch` is how it says that none went out.
  const isItsAnswer = (exit: Node): boolean =>
    exit.type === "ReturnStatement" &&
    write.does === "send" &&
    others.length === 0 &&
    !followsEffect(body, end.node) &&
    !followsUnseenWork(end, body);
  return (
    (onlyLogs(clause.body)
      ? others.length === 0 && !followsRead
      : exits.length > 0 && exits.every((one) => makesDo(one) || isItsAnswer(one))) &&
    !others.some(({ call }) => canReach(call.node, end.node))
  );
}

const MAX_CALLERS_UP = 4;

/** Whether a throw at the call can get out of a listener, a timer or a promise that nobody holds, which ends the process. */
export function mayEndProcess(guarded: Ref, depth = 0): boolean {
  const call = refTo(throughGuards(guarded.node), guarded);
  const fn = functionAround(call.node);
  const { ends } = fn ? failurePathOf(call, fn) : { ends: "unknown" };
  if (!fn || ends !== "propagates") return ends === "dropped";
  const runner = callTaking(fn);
  if (
    runner &&
    /^(on|once|addListener|addEventListener|setTimeout|setInterval|setImmediate)$/.test(calleeName(runner) ?? "")
  )
    return calleesOf(refTo(runner, call)).every((origin) => !sdksOf(origin).some(({ handlers }) => handlers));
  const { world, file } = call.frame;
  const own = { node: fn, frame: fileFrame(world, file) };
  return (
    depth < MAX_CALLERS_UP && !world.isHandler(own) && callSitesOf(own).some((site) => mayEndProcess(site, depth + 1))
  );
}
