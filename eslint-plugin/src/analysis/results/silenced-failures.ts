import type { TSESTree } from "@typescript-eslint/utils";
import { callsIn } from "../handlers/callbacks.ts";
import { isTimedRoute } from "../handlers/entry-points.ts";
import type { Handler } from "../handlers/handler.ts";
import { isRetryLoop, repeaterKind } from "../handlers/retries.ts";
import { MAY_FAIL } from "../heuristics/outcomes.ts";
import { consequenceOf } from "../model/consequence.ts";
import { failurePathOf } from "../model/failure-path.ts";
import { onlyLogs } from "../model/logging.ts";
import { statedHarm } from "../model/purpose.ts";
import { isSynchronous, type KnownOperation } from "../operations/operation.ts";
import { isInFile, oncePerPlace } from "../ownership.ts";
import { commentsAt } from "../syntax/comments.ts";
import { canReach, isAwaited, isDiscarded, isReturned, statementAround, statementsOf } from "../syntax/control.ts";
import { namesBoundBy } from "../syntax/file-index.ts";
import { closest, contains, findAll, functionAround, spellingsIn, type Node } from "../syntax/nodes.ts";
import { bindingOf, referencesTo } from "../syntax/scope.ts";
import { writtenIn } from "../syntax/wrappers.ts";
import { refTo, type Frame, type Ref } from "../values/frame.ts";
import { saysYes, vagueAnswer } from "./answer.ts";
import { isErrorStatus, statementAfter } from "./claims-of-success.ts";
import { finalBranchAround } from "./earlier.ts";
import {
  answeringHandlersIn,
  effectSitesIn,
  holdsAllWork,
  isPurposeOf,
  promisedEffectsOf,
  stopsTo,
} from "./effects.ts";
import { waysOut } from "./ways-out.ts";

/** A `catch` around all of a handler's work, after which the handler ends as if that work had been done. */
export interface SilencedFailure {
  readonly handler: Handler;
  readonly effect: KnownOperation;
  readonly clause: Ref<TSESTree.CatchClause>;
  /** The `return` that ends the clause, if one does. */
  readonly exit: TSESTree.ReturnStatement | undefined;
  /** Whether a job returns data that tells of the failure, which its queue does not read but a caller may. */
  readonly tellsInData: boolean;
  /** A step of a longer workflow is often allowed to fail on purpose, and a comment may say so. */
  readonly isDoubtful: boolean;
  /** The clause, or the call of a helper in another file that holds it. */
  readonly at: Ref;
}

export function silencedFailuresIn(frame: Frame): SilencedFailure[] {
  return oncePerPlace(
    answeringHandlersIn(frame)
      .filter(isJudgedByThrow)
      .flatMap((handler) =>
        [
          ...effectSitesIn(handler, handler.fn).flatMap(({ effects }) => effects),
          ...promisedEffectsOf(handler),
        ].flatMap((one) => silencing(handler, one)),
      )
      .filter(({ at }) => isInFile(frame, at)),
  );
}

/** A graph's node reports a failure in what it returns. */
const isJudgedByThrow = ({ spec }: Handler): boolean => spec.kind === "route" || !spec.failsInAnswer;

function silencing(handler: Handler, effect: KnownOperation): SilencedFailure[] {
  // Many a webhook gives up on work that would only fail again. To queue it could work the next time.
  const isRoute = handler.spec.kind === "route";
  if (isRoute && (!effect.known.sdk.isQueue || isTimedRoute(handler))) return [];
  const [site] = stopsTo(effect, handler.fn);
  const { caught } = failurePathOf(effect.end, handler.fn.node, isSynchronous(effect));
  const clause = caught?.by.node;
  if (!site || !caught || clause?.type !== "CatchClause" || closest(clause, isRetryLoop, functionAround(clause)))
    return [];
  const stop = caught.by.frame === site.frame ? site : caught.site;
  if (stop !== site && !hidesAllOf(handler, site, refTo(clause, stop))) return [];
  // What the failure skips in the handler itself.
  const [part, end] = stop === site ? [clause.parent, clause] : [statementAround(site.node), site.node];

  const last = clause.body.body.at(-1);
  const exit = last?.type === "ReturnStatement" ? last : undefined;
  if (!clause.body.body.every((statement) => statement === exit || onlyLogs(statement))) return [];
  // A step that returns after a failure is stored as done, whatever the other steps do.
  const step = exit && closest(end, (outer) => repeaterKind(refTo(outer, site)) === "step", handler.fn.node);
  // A job that gives up at its payment or its message has done nothing that it is for.
  const givesUp = !!exit && stop === site && handler.spec.kind === "job" && /money|message/.test(consequenceOf(effect));
  if (!holdsAllWork(handler, part, step, givesUp)) return [];

  const found = {
    handler,
    effect,
    clause: refTo(clause, stop),
    exit,
    tellsInData: false,
    isDoubtful: isCalledAsStep(handler) || isSaidToBeOptional(refTo(clause, stop)),
    at: stop.frame.file === site.frame.file ? refTo(clause, stop) : site,
  };
  if (isRoute) {
    // What is answered first cannot tell of the failure, and a test after the `catch` may.
    const next = statementAfter(clause.parent);
    const answers = !!next && !onlyLogs(next) && /^(Return|Expression)Statement$/.test(next.type);
    return stop === site && !exit && answers && findAll(next, isErrorStatus).length === 0 ? [found] : [];
  }
  if (handler.spec.kind === "tool") {
    const isAfter = (node: Node): boolean => node.type !== "BlockStatement" && canReach(end, node);
    const branch = finalBranchAround(end, handler.fn.node) ?? handler.fn.node;
    const answers = waysOut(handler.fn).filter((node) => contains(branch, node) && isAfter(node));
    // A helper that keeps its failure to itself leaves the tool one answer for both outcomes, unless it looks again.
    const isSameEitherWay =
      stop !== site && !callsIn(handler.fn).some((call) => isAwaited(call) && !contains(part, call) && isAfter(call));
    const claimsSuccess =
      answers.length === 1 &&
      answers.every((node) => isSameEitherWay || (vagueAnswer(refTo(node, site)) ?? saysYes(refTo(node, site))));
    return !exit && claimsSuccess && isPurposeOf(handler, effect) ? [found] : [];
  }
  // A job that takes no input is a sweep, and its next run finds the same work.
  if (handler.spec.kind === "job" && !step && !takesInput(handler)) return [];
  // With work left to do after the `catch`, the job may find another way.
  const rest = stop !== site && isReturned(site.node) ? [] : restOfRun(part);
  const ending = exit ?? rest?.find((statement) => !onlyLogs(statement));
  if (!rest || (ending && ending.type !== "ReturnStatement")) return [];
  const value = ending?.argument;
  const tellsInData = !!value && !saysYes(refTo(value, site)) && !vagueAnswer(refTo(value, site)) && !onlyLogs(value);
  // A step's value goes to its workflow, which can read it.
  const isRead = step ? !isDiscarded(step) && !isReturned(step) : isCalledAsStep(handler);
  return tellsInData && (isRead || stop !== site) ? [] : [{ ...found, tellsInData }];
}

/** The statements that follow one at the top of its function, of a `try` there, or of a `case`. */
function restOfRun(statement: Node): Node[] | undefined {
  const { parent } = statement;
  const siblings: readonly Node[] = (parent && statementsOf(parent)) ?? [];
  const rest = siblings.slice(siblings.indexOf(statement) + 1);
  if (parent === functionAround(statement)?.body) return rest;
  if (parent?.parent?.type === "TryStatement" && parent.parent.block === parent) {
    const afterTry = restOfRun(parent.parent);
    return afterTry && [...rest, ...afterTry];
  }
  const branch = parent?.type === "BlockStatement" ? parent.parent : parent;
  if (branch?.type !== "SwitchCase") return undefined;
  if (rest.at(-1)?.type !== "BreakStatement") return rest.at(-1)?.type === "ReturnStatement" ? rest : undefined;
  const afterSwitch = restOfRun(branch.parent);
  return afterSwitch && [...rest.slice(0, -1), ...afterSwitch];
}

const isSaidToBeOptional = ({ node, frame }: Ref<TSESTree.CatchClause>): boolean =>
  commentsAt(frame.file, node.parent, node).some((comment) => MAY_FAIL.test(comment));

const isCalledAsStep = ({ spec, fn }: Handler): boolean =>
  spec.kind === "step" || spellingsIn(fn.node).includes("use step");

/** Whether a helper on the handler's way ends in a `try`, and gives no sign of what its `catch` has met. */
function hidesAllOf(handler: Handler, site: Ref, { node: clause, frame }: Ref<TSESTree.CatchClause>): boolean {
  if (!frame.call) return false;
  const { fn, site: call } = frame.call;
  const effects = effectSitesIn(handler, handler.fn).find(({ call }) => call.node === site.node)?.effects ?? [];
  // A queue does not read what a job returns.
  const isJobsEnd = handler.spec.kind === "job" && isReturned(call.node) && isReturned(site.node);
  // A service between the two may look again, or only tell of its work, unless the tool is there for this message.
  const isLastOfService = (): boolean =>
    statedHarm(handler, site) === "message" &&
    call.frame.call?.site.node === site.node &&
    !callsIn({ node: call.frame.call.fn, frame: call.frame }).some(
      (one) => one !== call.node && isAwaited(one) && canReach(call.node, one),
    );
  const isInside = (effect: KnownOperation): boolean =>
    stopsTo(effect, handler.fn).some((stop) => stop.frame === frame && contains(clause.parent.block, stop.node));
  return (
    (call.node === site.node || isLastOfService()) &&
    writtenIn(clause) === fn &&
    restOfRun(clause.parent)?.every(onlyLogs) === true &&
    clause.body.body.length > 0 &&
    clause.body.body.every(onlyLogs) &&
    (isDiscarded(call.node) ? isAwaited(call.node) || !fn.async : isJobsEnd) &&
    effects.every(isInside)
  );
}

const takesInput = ({ fn: { node, frame } }: Handler): boolean =>
  node.params.flatMap(namesBoundBy).some((id) => {
    const binding = bindingOf(frame.file, id);
    return !!binding && referencesTo(frame.file, binding).length > 0;
  });
