import type { TSESTree } from "@typescript-eslint/utils";
import { precedes } from "../decisions/round-trips.ts";
import { groupedBy } from "../grouped.ts";
import { branchAt } from "../handlers/branches.ts";
import { definedValues, type Handler } from "../handlers/handler.ts";
import { ADMITS_FAILURE, CLAIMS_CHANGE } from "../heuristics/answers.ts";
import {
  COMFORTS,
  ENDS_IN_SUCCESS,
  LABELS_ERROR,
  NAMES_SUCCESS,
  OPENS_WITH_FAILURE,
  STATES_DOUBT,
  STATES_FAILURE,
  STATES_PART,
} from "../heuristics/outcomes.ts";
import { consequenceOf } from "../model/consequence.ts";
import { inferredEffectsOf } from "../model/inferred.ts";
import { statedPurpose } from "../model/purpose.ts";
import { isOnFile, operationOf, type KnownOperation } from "../operations/operation.ts";
import { showsInOtherFile } from "../ownership.ts";
import { alwaysPrecedes, catchAround, catchesFor, conditionsOn } from "../syntax/control.ts";
import { awaitsIn, contains, isCall, spellingsIn, unwrap, variablesIn } from "../syntax/nodes.ts";
import type { FunctionNode, Node } from "../syntax/nodes.ts";
import { ELEMENT } from "../syntax/scope.ts";
import { distanceTo } from "../values/distance.ts";
import { refTo, remembered, type Frame, type Ref } from "../values/frame.ts";
import { resolve, select } from "../values/resolve.ts";
import { piecesOf, sketch } from "../values/text.ts";
import { speaksForItself, unflaggedAnswer, vagueAnswer, type VagueAnswer } from "./answer.ts";
import { earlierThan } from "./earlier.ts";
import {
  answeringHandlersIn,
  effectSitesIn,
  lastStopIn,
  promisedEffectsOf,
  stopsTo,
  type EffectSite,
} from "./effects.ts";
import { helperHandedTo, rejectionHandlerOf, wrappersOf } from "./stand-ins.ts";
import { followsFailure, meansFailure, waysOut } from "./ways-out.ts";

/** A way out of a tool that follows a failure, and that has the form of a success. */
export interface UnflaggedFailure {
  readonly handler: Handler;
  /** The handler, or the helper that it hands its work to. */
  readonly fn: Ref<FunctionNode>;
  readonly exit: Ref;
  readonly answer: VagueAnswer;
  readonly clause: TSESTree.CatchClause | undefined;
  /** Set where a throw leads here, although the exit lies in no `catch` clause. */
  readonly followsThrow?: boolean;
  /** Whether it claims that all went well. Otherwise only its words tell of the failure. */
  readonly claimsSuccess: boolean;
  /** Whether a change may have been under way when it failed. */
  readonly mayHaveActed: boolean;
  /** The change that the tool exists to make, where it can be traced. */
  readonly effect: KnownOperation | undefined;
  /** Whether successes take this way out too, so that it cannot just be flagged. */
  readonly isShared?: boolean;
  /** Its words tell the model of the failure, and a flag would say little more, or is not at hand. */
  readonly isDoubtful?: boolean;
  readonly at: Ref;
  /** The other such ways out of a helper in another file, which are reported at the same call. */
  readonly others?: readonly UnflaggedFailure[];
}

export function unflaggedFailuresIn(frame: Frame): UnflaggedFailure[] {
  const exitsOfFile = (program: Ref): Ref[] => foundIn(program).map(({ exit }) => exit);
  const found = foundIn({ node: frame.file.ast, frame })
    .filter(({ exit }) => !showsInOtherFile(frame, exit, exitsOfFile))
    .sort((a, b) => Number(a.isDoubtful ?? false) - Number(b.isDoubtful ?? false));
  return [...groupedBy(found, ({ at }) => at.node).values()].flatMap(([first, ...others]) =>
    first ? { ...first, others } : [],
  );
}

const foundIn = remembered(({ frame }: Ref): UnflaggedFailure[] =>
  answeringHandlersIn(frame)
    .filter((handler) => handler.spec.kind === "tool" && !handler.spec.answersCaller && !handler.fn.node.generator)
    .filter((handler) => definedValues(handler, "toModelOutput").length === 0)
    .flatMap((handler) => [
      ...failuresIn(handler, handler.fn, frame),
      ...wrappersOf(handler, frame).flatMap((fn) => failuresIn(handler, fn, frame).filter(({ clause }) => clause)),
    ]),
);

const MAX_HANDINGS_ON = 2;
const MAX_DISTANCE_OF_UNNAMED_CHANGE = 2;

function failuresIn(handler: Handler, fn: Ref<FunctionNode>, checked: Frame): UnflaggedFailure[] {
  const sites = effectSitesIn(handler, fn);
  const sitesBefore = earlierThan(sites, ({ end }) => end.node, fn.node);
  const effectBeside = effectsByPlace(handler, sites);
  return waysOut(fn).flatMap((node): UnflaggedFailure[] => {
    if (node.type === "BlockStatement" || node.type === "ReturnStatement") return [];
    const exit = refTo(node, fn);
    const clause = catchAround(node, fn.node);
    const purpose = statedPurpose(handler, exit);
    if (purpose === "reads") return [];

    const rejection = rejectionHandlerOf(exit);
    if (rejection) return rejectionsIn(handler, rejection, purpose ? undefined : sites, checked);
    const helper = clause || (!purpose && sites.length === 0) ? undefined : helperHandedTo(exit);
    if (helper)
      return helper.frame.depth - handler.fn.frame.depth > MAX_HANDINGS_ON ? [] : failuresIn(handler, helper, checked);
    if (!clause && !conditionsOn(node, fn.node).some(({ encloses }) => encloses))
      return sharedExitFailure(handler, fn, exit, purpose ? undefined : effectBeside, checked);

    const effect = effectBeside(exit, clause);
    const isInTry = ({ call }: KnownOperation): boolean =>
      !!clause && call.frame === fn.frame && contains(clause.parent.block, call.node);
    const answer = purpose || effect || promisedEffectsOf(handler).some(isInTry) ? unflaggedAnswer(exit) : undefined;
    if (!answer || STATES_DOUBT.test(answer.words) || STATES_PART.test(answer.words)) return [];
    const words = answer.sentences[0] ? sketch(piecesOf(answer.sentences[0])) : "";
    // "Failed run deleted successfully" is about a failure, and is none.
    const admits =
      (STATES_FAILURE.test(words) || STATES_FAILURE.test(answer.words)) && (!!clause || !ENDS_IN_SUCCESS.test(words));
    const isReported = clause
      ? admits || endsInFailure(exit, clause, answer, effect)
      : admits || answersFailure(exit, fn.node, answer);
    // The work is done, and the answer adds that a later step failed.
    const followsWork =
      clause &&
      sitesBefore(clause.parent).some(
        ({ end }) => alwaysPrecedes(end.node, clause.parent) && !contains(clause.parent, end.node),
      );
    const isAddition =
      NAMES_SUCCESS.test(spellingsIn(node)[0] || (variablesIn(node)[0]?.name ?? "")) ||
      (followsWork && CLAIMS_CHANGE.test(answer.words) && !OPENS_WITH_FAILURE.test(words));
    if (!isReported || isAddition) return [];

    // Where no write can be traced, any wait in the `try` but a known read may have been one.
    const risky = clause?.parent.block;
    const mayHaveActed =
      sitesBefore(risky ?? node).length > 0 ||
      (risky
        ? waitsForMoreThanReads(refTo(risky, fn)) || sites.some(({ call }) => contains(risky, call.node))
        : sites.length === 0 && followsFailure(node, fn.node));
    const claimsSuccess = !admits && answer.kind === "bare";
    const at = lastStopIn(checked, exit, handler);
    const isOfPayment =
      !!effect && consequenceOf(effect, handler) === "money" && (!!clause || followsFailure(node, fn.node));
    // Hosts that pass a call's id first take MCP's form of answer, but only a throw for a failure.
    const hasFlag = (answer.isMcp && handler.spec.changing?.["0"] !== "callId") || handler.spec.answersOverMcp;
    // "No such order", before anything is tried, is an answer that the model acts on rightly.
    const isPlainRefusal =
      !clause &&
      !mayHaveActed &&
      !followsFailure(node, fn.node) &&
      !inferredEffectsOf(handler).some(({ call }) => precedes(call, exit));
    // A sentence that only a failure leads to tells of that, in whichever language.
    const isOwnSentence = (): boolean =>
      answer.kind === "prose" &&
      !CLAIMS_CHANGE.test(answer.words) &&
      waysOut(fn).every(
        (other) =>
          other === node ||
          followsFailure(other, fn.node) ||
          !!catchAround(other, fn.node) ||
          vagueAnswer(refTo(other, fn))?.words !== answer.words,
      );
    const isDoubtful = hasFlag
      ? admits && isPlainRefusal
      : !(handler.framework && isOfPayment) && (admits || isOwnSentence());
    return [{ handler, fn, exit, answer, clause, claimsSuccess, mayHaveActed, effect, isDoubtful, at }];
  });
}

/** `.catch((error) => "Failed: " + error)`. With no `sites`, the tool's name has shown that it writes. */
function rejectionsIn(
  handler: Handler,
  fn: Ref<FunctionNode>,
  sites: readonly EffectSite[] | undefined,
  checked: Frame,
): UnflaggedFailure[] {
  return (sites?.length === 0 ? [] : waysOut(fn)).flatMap((node) => {
    const exit = refTo(node, fn);
    const answer = /Statement$/.test(node.type) ? undefined : unflaggedAnswer(exit);
    const [error] = fn.node.params;
    const quotesError = error?.type === "Identifier" && variablesIn(node).some(({ name }) => name === error.name);
    const isForAnyError = quotesError && answer?.isMcp && conditionsOn(node, fn.node).length === 0;
    if (!answer || !(tellsOfFailure(answer) || (isForAnyError && !STATES_DOUBT.test(answer.words)))) return [];
    const at = lastStopIn(checked, exit, handler);
    return { ...AFTER_THROW, handler, fn, exit, answer, effect: sites?.[0]?.effects[0], at };
  });
}

/** `catch { text = "Failed" }`, and then one `return` for every outcome. */
function sharedExitFailure(
  handler: Handler,
  fn: Ref<FunctionNode>,
  exit: Ref,
  effectBeside: ReturnType<typeof effectsByPlace> | undefined,
  checked: Frame,
): UnflaggedFailure[] {
  const texts = select(exit, ["content", ELEMENT, "text"]);
  const isMcp = texts.length > 0;
  if (isMcp && (speaksForItself(unwrap(exit.node)) || resolve(exit, ["isError"]).some(({ kind }) => kind !== "absent")))
    return [];
  for (const origin of (isMcp ? texts : [exit]).flatMap((text) => resolve(text))) {
    const text = origin.kind === "expression" && origin.ref.frame === fn.frame ? origin.ref : undefined;
    const isAssigned = text?.node.parent?.type === "AssignmentExpression" && text.node.parent.operator === "=";
    const clause = isAssigned && catchAround(text.node, fn.node);
    const answer = clause && vagueAnswer(text);
    if (!clause || !answer || !tellsOfFailure(answer) || (effectBeside && !effectBeside(exit, clause))) continue;
    const at = lastStopIn(checked, exit, handler);
    return [{ ...AFTER_THROW, handler, fn, exit, answer: { ...answer, isMcp }, effect: undefined, isShared: true, at }];
  }
  return [];
}

const AFTER_THROW = { clause: undefined, claimsSuccess: false, mayHaveActed: true, followsThrow: true };

const tellsOfFailure = ({ words }: VagueAnswer): boolean =>
  STATES_FAILURE.test(words) && !STATES_DOUBT.test(words) && !STATES_PART.test(words);

/** Whether this is what the tool says when a test has found a failure, and is no word of comfort. */
function answersFailure({ node }: Ref, fn: FunctionNode, { kind, words }: VagueAnswer): boolean {
  if (!followsFailure(node, fn) || kind !== "prose" || COMFORTS.test(words)) return false;
  const nearest = conditionsOn(node, fn).find(({ encloses }) => encloses);
  const isForAnyFailure =
    nearest?.test.type !== "BinaryExpression" &&
    nearest?.test.type !== "LogicalExpression" &&
    nearest &&
    meansFailure(nearest.test) === nearest.outcome;
  return ADMITS_FAILURE.test(words) || (isForAnyFailure === true && !CLAIMS_CHANGE.test(words));
}

/** Finds the change that a way out stands in place of: one in its `try`, or else in its branch of the handler. */
function effectsByPlace(
  handler: Handler,
  sites: readonly EffectSite[],
): (exit: Ref, clause: TSESTree.CatchClause | undefined) => KnownOperation | undefined {
  const byPlace = new Map<Node | string | undefined, KnownOperation>();
  for (const { call, effects } of sites) {
    // A file, or a write deep in helpers, may be a means to an answer.
    const isNear = (one: KnownOperation): boolean => distanceTo(one.call, call.frame) <= MAX_DISTANCE_OF_UNNAMED_CHANGE;
    const effect = effects.find(
      (one) => (!isOnFile(one) && isNear(one)) || statedPurpose(handler, one.call) === "writes",
    );
    const places = effect ? [branchAt(handler, call)?.name, ...catchesFor(call.node, call.frame.file.ast)] : [];
    for (const place of places) if (effect && !byPlace.has(place)) byPlace.set(place, effect);
  }
  return (exit, clause) => (clause && byPlace.get(clause)) ?? byPlace.get(branchAt(handler, exit)?.name);
}

const waitsForMoreThanReads = (block: Ref): boolean =>
  awaitsIn(block.node).some(({ argument }) => {
    const call = unwrap(argument);
    return !isCall(call) || operationOf(refTo(call, block))?.does !== "read";
  });

/** Whether a `catch` gives this answer whatever the error was, or calls it an error, with no second try. */
function endsInFailure(
  exit: Ref,
  clause: TSESTree.CatchClause,
  answer: VagueAnswer,
  effect: KnownOperation | undefined,
): boolean {
  const isForAnyError = conditionsOn(exit.node, clause).every(
    ({ encloses, test }) => !encloses || !contains(clause, test),
  );
  const { param } = clause;
  const quotesError = param?.type === "Identifier" && variablesIn(exit.node).some(({ name }) => name === param.name);
  const isAboutEffect = effect !== undefined && contains(clause.parent.block, routeStart(effect, exit));
  const callsItError = quotesError && LABELS_ERROR.test(answer.words);
  return (
    (isForAnyError || callsItError) &&
    awaitsIn(clause).length === 0 &&
    (isAboutEffect || (quotesError && answer.kind === "prose"))
  );
}

const routeStart = (effect: KnownOperation, from: Ref): Node => stopsTo(effect, from)[0]?.node ?? effect.call.node;
