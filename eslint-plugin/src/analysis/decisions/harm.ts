import { FLAG_FIELD, STATE_FIELD } from "../../catalog/conventions.ts";
import {
  END_OF_RUN,
  OWN_STATE,
  OWN_UPKEEP,
  PUTS_BACK,
  SETTINGS_FILE,
  SETTINGS_HELPER,
} from "../../catalog/decision-names.ts";
import { attached } from "../attached.ts";
import type { Handler } from "../handlers/handler.ts";
import { isOneOff } from "../handoffs/state-files.ts";
import { sitesNear } from "../model/nearby.ts";
import { textOf } from "../operations/filters.ts";
import { isOnFile, isWrite, type KnownOperation } from "../operations/operation.ts";
import { payloadOf, resourceOf, subjectOf } from "../operations/parts.ts";
import { changesOf, isConditional, sameName, type Change } from "../operations/written.ts";
import { codeOf } from "../syntax/comments.ts";
import { canReach, conditionsOn, isDiscarded, leaves, statementsOf } from "../syntax/control.ts";
import {
  calleeName,
  closest,
  contains,
  findAll,
  isCall,
  isLoop,
  memberName,
  propertyNamed,
  variablesIn,
} from "../syntax/nodes.ts";
import type { Body, Node } from "../syntax/nodes.ts";
import { variableHolding } from "../syntax/scope.ts";
import { liftTo } from "../values/flow.ts";
import { callersOf, routeTo, sourceOf, type Ref } from "../values/frame.ts";
import { soleExpression } from "../values/resolve.ts";
import { gatesOn, type Gate } from "./gates.ts";
import { isNamedMode, replacedBySummary, type Input } from "./input.ts";
import { waitsLong, type Pause } from "./pauses.ts";
import { isReadModifyWrite } from "./read-modify-write.ts";
import { sameStore } from "./relation.ts";
import { canChange, usesOf, type Act } from "./uses.ts";

/** A version column in a select list, a table or a type. */
const HAS_VERSION = /[,;{.\n]\s*["']?(version|revision|__v|etag)["']?\s*([,}]|from\b|\??:\s*(number|true|int))/i;

/**
 * Whether the code shows that acting on an outdated input does harm. Much code has a model fill in one column from
 * others, such as a score from a description. An edit meanwhile is not lost then: the score is only a little old.
 */
export function isHarmful(body: Ref<Body>, inputs: readonly Input[], act: Act, handler: Handler | undefined): boolean {
  const fillsCache = (input: Input): boolean =>
    input.relation === "same" &&
    gatesOn(body, input, act.site.call.node).some((gate) => givesKeptValue(body, input, gate));
  return (
    (act.operation.movesMoney || !inputs.some(fillsCache)) &&
    inputs.some((input) => doesHarm(body, input, act, handler))
  );
}

function doesHarm(body: Ref<Body>, input: Input, act: Act, handler: Handler | undefined): boolean {
  const [{ pause, relation }, { site, operation: write }] = [input, act];
  const sent = payloadOf(write).flatMap((value) => liftTo(body, value));
  if (write.movesMoney) return true;
  if (!handler && isOneOff(body.frame.file.path)) return false;
  const changes = changesOf(write);
  // A refreshed token is as good as the one that it overwrites, and a job's progress has one writer.
  const names = [
    ...changes.map(({ name }) => name),
    ...(pause || isOnFile(write) ? [] : input.uses.flatMap(({ field }) => field ?? [])),
  ];
  if (names.some((name) => OWN_UPKEEP.test(name)) || changes.some(holdsToken)) return false;
  if (
    isOnFile(write) &&
    (isKeptInMemory(input, act) ||
      [SETTINGS_HELPER, PUTS_BACK].some((name) => name.test(calleeName(site.call.node) ?? "")))
  )
    return false;
  if (!pause) return isWithinSight(body, write, handler);
  const gates = gatesOn(body, input, site.call.node);
  if (!waitsLong(pause.operation) && !pause.operation.known?.spec.durable) {
    const isTested = ({ name }: Change): boolean =>
      gates.some(({ uses }) => uses.some(({ field }) => sameName(field, name)));
    const losesChange = relation === "same" && isReadModifyWrite(body, input, act, usesOf(body, input, sent, false));
    // A job that notes how its own request ended is the one writer of that status.
    const movesState = relation === "same" && handler?.spec.kind !== "job" && changes.some(isTested);
    return (losesChange || movesState) && isWithinSight(body, write, handler);
  }
  if (relation !== "same")
    return pause.operation.does === "person" || (allowsAct(input, write, gates) && !ownsRecord(body, input, act));
  // "Delete this one?" is about which record it is, and not about its state.
  const clearsSummed = (): boolean => replacedBySummary(body, input, act, pause).length > 0;
  if (write.does === "delete" && waitsLong(pause.operation) && !gates.some(testsState)) return clearsSummed();
  if (pause.operation.does === "person") {
    // One person at a terminal races nobody, unless the record has a state of its own.
    const isAtTerminal =
      !handler &&
      /question|confirm|prompt|input|select/i.test(pause.operation.label) &&
      !/approv/i.test(pause.operation.label);
    return !isAtTerminal || (!isOnFile(write) && gates.some(testsState));
  }
  const onlyNotesEnd = changes.some(({ name, constant }) => OWN_STATE.test(name) && END_OF_RUN.test(constant ?? ""));
  if (onlyNotesEnd && !usesOf(body, input, sent, false).some(canChange) && ownsRecord(body, input, act)) return false;
  // The model had no say in this write, and only happens to run before it.
  if (
    pause.operation.does === "model" &&
    !isOnFile(write) &&
    !gates.some(testsState) &&
    !restsOnAnswer(body, pause, act)
  )
    return false;
  if (write.does !== "update" || write.known.request || gates.some(testsState)) return true;

  const replaced = changes
    .filter(({ name, isRelative }) => !isRelative && !/^updated/i.test(name))
    .map(({ name }) => name);
  if (changes.length > 0 && replaced.length === 0) return false;
  // A verdict on the record allows an act on it, such as a merge, and the API could check that it is still the same.
  const isOnlyAllowed = usesOf(body, input, sent, true).length === 0;
  const isRewrittenWhole = changes.length === 0 && usesOf(body, input, sent, false).length > 0;
  const scopeOfRead = closest(
    input.site.call.node,
    (outer) => statementsOf(outer) !== undefined && contains(outer, site.call.node),
  );
  const isReplaced = (field: string | undefined): boolean => replaced.some((name) => sameName(name, field));
  const isOnPath = (node: Node): boolean => canReach(node, site.call.node) || canReach(site.end.node, node);
  const mentioned = (): Node[] =>
    membersIn(scopeOfRead ?? body.node).filter((member) => isReplaced(memberName(member)) && isOnPath(member));
  const looksAtOld =
    input.uses.some(({ field }) => isReplaced(field)) ||
    usesOf(body, input, mentioned(), false).some(({ field }) => isReplaced(field));
  return (
    isRewrittenWhole ||
    (write.known.spec.precondition !== undefined && isOnlyAllowed) ||
    looksAtOld ||
    handler?.spec.kind === "tool" ||
    replaced.some((name) => OWN_STATE.test(name)) ||
    [textOf(input.operation), codeOf(body.frame.file)].some((text) => HAS_VERSION.test(text))
  );
}

const membersIn = attached((scope: Node) => findAll(scope, (node) => node.type === "MemberExpression"));

const holdsToken = ({ value }: Change): boolean =>
  propertyNamed(value && soleExpression(value)?.node, /^(access|refresh)_?token$/i) !== undefined;

/** Whether another record is a condition of the act. Settings and context for a model are read in the same way. */
function allowsAct({ operation: read }: Input, write: KnownOperation, gates: readonly Gate[]): boolean {
  // A webhook tells of what has happened, and decides nothing.
  if (routeTo(write.call).some(({ node }) => isCall(node) && /webhook/i.test(calleeName(node) ?? ""))) return false;
  if (read.known.request) {
    const isOnRecord = write.known.request !== undefined && subjectOf(write).startsWith(subjectOf(read));
    return isOnRecord || ((write.does === "send" || !!write.known.request) && gates.some(testsState));
  }
  return gates.some(testsState) && (write.does === "send" || !!write.known.request || isConditional(write));
}

/** A run that moves the record on by itself, and then tells of that, no longer relies on the state that it first saw. */
const ownsRecord = (body: Ref<Body>, input: Input, { site }: Act): boolean =>
  sitesNear(body, site.call.node).some(
    ({ call, end, operations }) =>
      call !== site.call &&
      canReach(input.site.end.node, call.node) &&
      canReach(end.node, site.call.node) &&
      operations.some(
        (one) =>
          isWrite(one) &&
          (one.does === "update" || one.does === "replace") &&
          sameStore(one, input.operation) &&
          subjectOf(one) === subjectOf(input.operation),
      ),
  );

/** Whether the model's answer is written, or decides. Across a stream or a helper that cannot be told, so it may. */
function restsOnAnswer(body: Ref<Body>, { site, operation }: Pause, act: Act): boolean {
  if (isDiscarded(site.end.node) && !contains(site.end.node, act.site.call.node)) return false;
  const variable = variableHolding(body.frame.file, site.end.node);
  if (!variable || operation.call.node === site.call.node) return true;
  const tests = conditionsOn(act.site.call.node, body.node).map(({ test }) => test);
  const nodes = [...payloadOf(act.operation).flatMap((value) => liftTo(body, value)), ...tests];
  const input = { site, operation: act.operation };
  return (
    usesOf(body, input, nodes, true).length > 0 ||
    nodes.some((node) => variablesIn(node).some(({ name }) => name === variable.id.name))
  );
}

/**
 * A merge of settings or of a job's progress, in another file than its handler, mostly has one writer, and its report
 * would be far from it. A sum is always worth it, and so is a file that the handler itself asks to be changed.
 */
function isWithinSight(body: Ref<Body>, write: KnownOperation, handler: Handler | undefined): boolean {
  const away = callersOf(body.frame).filter(
    ({ file }) => handler && file !== handler.fn.frame.file && file !== handler.declaration.frame.file,
  );
  if (away.length === 0 || write.known.sdk.isSharedByRuns || write.known.sdk.isEditedByPeople) return true;
  if (isOnFile(write)) return away.length === 1 && !SETTINGS_FILE.test(resourceOf(write) ?? "");
  return [...changesOf(write).flatMap(({ value }) => value ?? []), ...payloadOf(write)].some(isSum);
}

function isSum(value: Ref): boolean {
  const { node } = soleExpression(value) ?? value;
  return node.type === "BinaryExpression" && /^[-+]$/.test(node.operator);
}

/** State that is loaded once, before an endless loop that saves it, has that loop for its one owner. */
function isKeptInMemory(input: Input, { site }: Act): boolean {
  const isEndless = (node: Node): boolean => isLoop(node) && leaves(node) && !contains(node, input.site.call.node);
  return closest(site.call.node, isEndless) !== undefined;
}

/** A status, a flag or an amount. A test of a record's name or kind only picks the records that the code is for. */
const testsState = ({ test: { node }, uses }: Gate): boolean =>
  uses.some(isNamedMode) ||
  uses.some(
    ({ field }) =>
      field !== undefined &&
      (STATE_FIELD.test(field) ||
        FLAG_FIELD.test(field) ||
        (node.type === "BinaryExpression" && /^[<>]/.test(node.operator))),
  );

/** `if (user.summary) return user.summary` is a cache. Filling it twice costs a call, and loses nothing. */
function givesKeptValue(body: Ref<Body>, input: Input, { condition, uses, holds }: Gate): boolean {
  const exit = condition?.test.parent;
  if (exit?.type !== "IfStatement" || condition?.encloses || holds !== false) return false;
  const answers = findAll(exit.consequent, (node) => node.type === "ReturnStatement").flatMap(
    ({ argument }) => argument ?? [],
  );
  const isPlain = answers.every((node) => !/^\{/.test(sourceOf({ ...body, node })));
  return isPlain && usesOf(body, input, answers, false).some(({ field }) => uses.some((use) => use.field === field));
}
