import { attached } from "../attached.ts";
import { isToolOfDispatcher } from "../handlers/branches.ts";
import { isTimedRoute } from "../handlers/entry-points.ts";
import type { Handler } from "../handlers/handler.ts";
import { toolLoopAt } from "../handlers/tool-loops.ts";
import { isOneOff } from "../handoffs/file-accesses.ts";
import { pathUsedBy } from "../handoffs/paths.ts";
import { holdsSettings, isShared } from "../handoffs/state-files.ts";
import { PUTS_BACK, SETTINGS_HELPER } from "../heuristics/accessors.ts";
import { FLAG_FIELD, STATE_FIELD, TIME_FIELD } from "../heuristics/fields.ts";
import { CLOCK, WORTH } from "../heuristics/limits.ts";
import { ASKS_AT_TERMINAL, ONLY_TELLS } from "../heuristics/races.ts";
import {
  END_OF_RUN,
  HOW_IT_WENT,
  NOT_A_MARK,
  OWN_STATE,
  OWN_UPKEEP,
  TOUCHED,
  VERSION_COLUMN,
} from "../heuristics/records.ts";
import { wordsOf } from "../heuristics/spelling.ts";
import { SETTINGS, SIGN_IN } from "../heuristics/state-files.ts";
import { sitesNear } from "../model/nearby.ts";
import { textOf } from "../operations/filters.ts";
import { isOnFile, isSynchronous, isWrite, type Operation } from "../operations/operation.ts";
import { payloadOf, subjectOf } from "../operations/parts.ts";
import { changesOf, hasPlainChanges, isConditional, isSum, sameName, type Change } from "../operations/written.ts";
import { isOutward } from "../operations/summaries.ts";
import type { SourceFile } from "../source.ts";
import { canReach, conditionsOn, isDiscarded, leaves, statementsOf, turnsRunsAway } from "../syntax/control.ts";
import { indexOf } from "../syntax/file-index.ts";
import {
  argumentsOf,
  awaitsIn,
  bodyAround,
  calleeName,
  closest,
  contains,
  findAll,
  isCall,
  isLoop,
  keyName,
  memberName,
  propertyNamed,
  spells,
  stringOf,
  unwrap,
  variablesIn,
} from "../syntax/nodes.ts";
import type { Body, Node } from "../syntax/nodes.ts";
import { variableHolding } from "../syntax/scope.ts";
import { derivesFrom, liftTo } from "../values/flow.ts";
import { callersOf, routeTo, type Ref } from "../values/frame.ts";
import { resolve, soleExpression } from "../values/resolve.ts";
import { gatesBefore, type Gate } from "./gates.ts";
import { isNamedMode, replacedBySummary, type Input } from "./input.ts";
import { waitsLong, type Pause } from "./pauses.ts";
import { isReadModifyWrite } from "./read-modify-write.ts";
import { sameStore } from "./relation.ts";
import { canChange, isOrder, usesOf, type Act } from "./uses.ts";

/** A write, and one of the reads that it rests on. */
interface Case {
  readonly body: Ref<Body>;
  readonly input: Input;
  readonly act: Act;
  readonly handler: Handler | undefined;
  readonly changes: readonly Change[];
  /** The function's own expressions that go into the write. */
  readonly sent: readonly Node[];
  readonly gates: readonly Gate[];
}

/**
 * Whether the code shows that acting on an outdated input does harm. Much code has a model fill in one column from
 * others, such as a score from a description. An edit meanwhile is not lost then: the score is only a little old.
 */
export function isHarmful(body: Ref<Body>, inputs: readonly Input[], act: Act, handler: Handler | undefined): boolean {
  if (!inputs.some(({ relation }) => relation === "same") && isCallOfModel(body, act)) return false;
  if (act.operation.movesMoney) return true;
  if (!handler && isOneOff(body.frame.file.path)) return false;
  const sent = payloadOf(act.operation).flatMap((value) => liftTo(body, value));
  const cases = inputs.map((input): Case => {
    const gates = gatesBefore(body, input, act);
    return { body, input, act, handler, changes: changesOf(act.operation), sent, gates };
  });
  return !cases.some(fillsCache) && cases.some(doesHarm);
}

function doesHarm(one: Case): boolean {
  const { pause, relation } = one.input;
  if (isUpkeep(one) || hasOneWriter(one)) return false;
  if (!pause) return isWithinSight(one) && !isQuickMerge(one) && !isCountOfTimedRun(one);
  if (!waitsLong(pause.operation) && !pause.operation.known?.spec.durable)
    return relation === "same" && (losesChange(one) || movesTestedState(one)) && isWithinSight(one);
  const asksPerson = pause.operation.does === "person";
  if (relation !== "same") return asksPerson || (allowsAct(one) && !ownsRecord(one) && !readsSettings(one));
  // "Delete this one?" is about which record it is, and not about its state.
  if (one.act.operation.does === "delete" && waitsLong(pause.operation) && !testsState(one))
    return replacedBySummary(one.body, one.input, one.act, pause).length > 0;
  if (asksPerson) return !isAloneAtTerminal(one, pause);
  return (
    !onlyStamps(one) && !onlyNotesRun(one) && !onlyNotesEnd(one) && !onlyFollowsModel(one, pause) && overwritesEdit(one)
  );
}

/** The act is whichever tool the model has picked. What was read before only went into its prompt. */
const isCallOfModel = (body: Ref<Body>, { site, operation }: Act): boolean =>
  toolLoopAt(body) !== undefined &&
  site.call.node !== operation.call.node &&
  routeTo(operation.call).some(isToolOfDispatcher);

/** A switch that its owner turns off takes effect with the next run, and nobody expects more. */
const readsSettings = ({ input }: Case): boolean => SETTINGS.test(wordsOf([subjectOf(input.operation)]));

/** When a schedule last ran, how that went and when it is due again. A person's edit changes none of these. */
const onlyNotesRun = ({ act, changes }: Case): boolean =>
  hasPlainChanges(act.operation) &&
  changes.some(({ name }) => HOW_IT_WENT.test(name) && TIME_FIELD.test(name)) &&
  changes.every(({ name }) => !WORTH.test(name) && (HOW_IT_WENT.test(name) || TIME_FIELD.test(name)));

/** `if (user.summary) return user.summary` is a cache. Filling it twice costs a call, and loses nothing. */
function fillsCache({ body, input, gates }: Case): boolean {
  const givesKeptValue = ({ condition, uses, holds }: Gate): boolean => {
    const exit = condition?.test.parent;
    if (!condition || exit?.type !== "IfStatement" || !turnsRunsAway(condition) || holds !== false) return false;
    const answers = findAll(exit.consequent, (node) => node.type === "ReturnStatement").flatMap(
      ({ argument }) => argument ?? [],
    );
    return (
      answers.every((node) => unwrap(node).type !== "ObjectExpression") &&
      usesOf(body, input, answers, false).some(({ field }) => uses.some((use) => use.field === field))
    );
  };
  return input.relation === "same" && gates.some(givesKeptValue);
}

/** A refreshed token is as good as the one that it overwrites, and a job's progress has one writer. */
function isUpkeep({ input, act, changes }: Case): boolean {
  const read = input.pause || isOnFile(act.operation) ? [] : input.uses.flatMap(({ field }) => field ?? []);
  return (
    [...changes.map(({ name }) => name), ...read].some((name) => OWN_UPKEEP.test(name)) ||
    changes.some(({ value }) => propertyNamed(value && soleExpression(value)?.node, SIGN_IN))
  );
}

/** A file of settings, one that is put back on purpose, or one that nothing else in the process can get at meanwhile. */
function hasOneWriter({ input, act: { site, operation } }: Case): boolean {
  if (!isOnFile(operation)) return false;
  const path = pathUsedBy(operation);
  const isEndless = (node: Node): boolean => isLoop(node) && leaves(node) && !contains(node, input.site.call.node);
  const waitsBetween = (node: Node): boolean => canReach(input.site.end.node, node) && canReach(node, site.call.node);
  const runsInOneGo =
    [input.operation, operation].every(isSynchronous) && !awaitsIn(bodyAround(site.call.node)).some(waitsBetween);
  return (
    holdsSettings(operation) ||
    [SETTINGS_HELPER, PUTS_BACK].some((name) => name.test(calleeName(site.call.node) ?? "")) ||
    // State that is loaded once, before an endless loop that saves it, has that loop for its one owner.
    closest(site.call.node, isEndless) !== undefined ||
    // Whoever puts a file in place by a rename expects another process.
    (runsInOneGo && !operation.known.spec.movesFrom && !(path && isShared(path)))
  );
}

/**
 * A merge of a job's progress, in another file than its handler, mostly has one writer, and its report would be far
 * from it. A sum is always worth it, and so is a file that the handler itself asks to be changed.
 */
function isWithinSight({ body, act: { operation: write }, handler, changes }: Case): boolean {
  const away = callersOf(body.frame).filter(
    ({ file }) => handler && file !== handler.fn.frame.file && file !== handler.declaration.frame.file,
  );
  if (away.length === 0 || write.known.sdk.isSharedByRuns || write.known.sdk.isEditedByPeople) return true;
  if (isOnFile(write)) return away.length === 1;
  return [...changes.flatMap(({ value }) => value ?? []), ...payloadOf(write)].some((value) =>
    isSum((soleExpression(value) ?? value).node),
  );
}

/**
 * A key that is merged into one record's details, or a place in a document, straight after the read. It meets another
 * change far less often than a sum or a list does, to which each run adds.
 */
function isQuickMerge({ body, input, act: { site, operation: write }, changes }: Case): boolean {
  const values = changes.flatMap(({ value }) => value ?? []);
  const editsDocument = write.does === "replace" && write.known.sdk.isEditedByPeople;
  const merges = write.does === "update" && values.some(isMerge) && !values.some(accumulates);
  if (!editsDocument && !merges) return false;
  // A call to another service in between leaves time for a change.
  return !sitesNear(body, site.call.node).some(
    ({ call, end, operations }) =>
      operations.some(isOutward) && canReach(input.site.end.node, call.node) && canReach(end.node, site.call.node),
  );
}

/** A scheduler's runs lie far apart, so one that counts straight after its read meets no other. Money has other writers. */
const isCountOfTimedRun = ({ handler, changes }: Case): boolean =>
  handler?.spec.kind === "route" && isTimedRoute(handler) && !changes.some(({ name }) => WORTH.test(name));

const isMerge = (value: Ref): boolean =>
  resolve(value).some((origin) => origin.kind === "expression" && origin.ref.node.type === "ObjectExpression");

function accumulates(value: Ref): boolean {
  const adds = (node: Node): boolean =>
    isSum(node) || (node.type === "ArrayExpression" && node.elements.some((one) => one?.type === "SpreadElement"));
  return derivesFrom(
    value,
    (origin) => origin.kind === "expression" && origin.ref.frame === value.frame && adds(origin.ref.node),
  );
}

const losesChange = ({ body, input, act, sent }: Case): boolean =>
  isReadModifyWrite(body, input, act, usesOf(body, input, sent, false));

/** A job that notes how its own request ended is the one writer of that status. */
const movesTestedState = ({ handler, changes, gates }: Case): boolean =>
  handler?.spec.kind !== "job" &&
  changes.some(({ name }) => gates.some(({ uses }) => uses.some(({ field }) => sameName(field, name))));

/** A status, a flag or an amount. A test of a record's name or kind only picks the records that the code is for. */
const testsState = ({ gates }: Case): boolean =>
  gates.some(({ test: { node }, uses }) => {
    const isState = (field: string): boolean => isOrder(node) || STATE_FIELD.test(field) || FLAG_FIELD.test(field);
    return uses.some((use) => isNamedMode(use) || (use.field !== undefined && isState(use.field)));
  });

/** Whether another record is a condition of the act. Settings and context for a model are read in the same way. */
function allowsAct(one: Case): boolean {
  const [read, write] = [one.input.operation, one.act.operation];
  if (routeTo(write.call).some(({ node }) => isCall(node) && ONLY_TELLS.test(calleeName(node) ?? ""))) return false;
  if (read.known.request && write.known.request && subjectOf(write).startsWith(subjectOf(read))) return true;
  return (
    testsState(one) && (write.does === "send" || !!write.known.request || (!read.known.request && isConditional(write)))
  );
}

/** A run that moves the record on by itself, and then tells of that, no longer relies on the state that it first saw. */
function ownsRecord({ body, input, act: { site } }: Case): boolean {
  const movesOn = (one: Operation): boolean =>
    isWrite(one) &&
    (one.does === "update" || one.does === "replace") &&
    sameStore(one, input.operation) &&
    subjectOf(one) === subjectOf(input.operation);
  return sitesNear(body, site.call.node).some(
    ({ call, end, operations }) =>
      call !== site.call &&
      canReach(input.site.end.node, call.node) &&
      canReach(end.node, site.call.node) &&
      operations.some(movesOn),
  );
}

/** One person at a terminal races nobody, unless the record has a state of its own. */
const isAloneAtTerminal = (one: Case, { operation }: Pause): boolean =>
  !one.handler && ASKS_AT_TERMINAL.test(operation.label) && (isOnFile(one.act.operation) || !testsState(one));

/** When something was last done is as true after an edit as before. */
const onlyStamps = ({ act, changes }: Case): boolean =>
  changes.length > 0 &&
  hasPlainChanges(act.operation) &&
  changes.every(({ name }) => TIME_FIELD.test(name) && (TOUCHED.test(name) || !NOT_A_MARK.test(name))) &&
  changes.every(({ value }) => !!value && isNow((soleExpression(value) ?? value).node));

/** `new Date()`, `Date.now()`, and either as text. */
const isNow = (node: Node): boolean =>
  isCall(node) && spells(node, CLOCK) && findAll(node, isCall).every((call) => argumentsOf(call).length === 0);

/** The run took the record for itself, and now sets it to `done` or `failed`. */
const onlyNotesEnd = (one: Case): boolean =>
  one.changes.some(({ name, constant }) => OWN_STATE.test(name) && END_OF_RUN.test(constant ?? "")) &&
  !usesOf(one.body, one.input, one.sent, false).some(canChange) &&
  ownsRecord(one);

/** The model had no say in this write, and only happens to run before it. */
const onlyFollowsModel = (one: Case, pause: Pause): boolean =>
  pause.operation.does === "model" && !isOnFile(one.act.operation) && !testsState(one) && !restsOnAnswer(one, pause);

/** Whether the model's answer is written, or decides. Across a stream or a helper that cannot be told, so it may. */
function restsOnAnswer({ body, act, sent }: Case, { site, operation }: Pause): boolean {
  if (site === act.site) return true;
  if (isDiscarded(site.end.node) && !contains(site.end.node, act.site.call.node)) return false;
  const variable = variableHolding(body.frame.file, site.end.node);
  if (!variable || operation.call.node === site.call.node) return true;
  const nodes = [...sent, ...conditionsOn(act.site.call.node, body.node).map(({ test }) => test)];
  const input = { site, operation: act.operation };
  return (
    usesOf(body, input, nodes, true).length > 0 ||
    nodes.some((node) => variablesIn(node).some(({ name }) => name === variable.id.name))
  );
}

/** Whether the write replaces something that somebody else may have changed, and does not just fill in a column. */
function overwritesEdit(one: Case): boolean {
  const { body, input, act, handler, changes, sent } = one;
  const { does, known } = act.operation;
  if (does !== "update" || known.request || testsState(one)) return true;
  const replaced = changes.flatMap(({ name, isRelative }) => (isRelative || TOUCHED.test(name) ? [] : name));
  if (changes.length > 0 && replaced.length === 0) return false;
  const isRewrittenWhole = changes.length === 0 && usesOf(body, input, sent, false).length > 0;
  // A verdict on the record allows an act on it, such as a merge, and the API could check that it is still the same.
  const isOnlyAllowed = known.spec.precondition !== undefined && usesOf(body, input, sent, true).length === 0;
  return (
    isRewrittenWhole ||
    isOnlyAllowed ||
    handler?.spec.kind === "tool" ||
    replaced.some((name) => OWN_STATE.test(name)) ||
    looksAtOld(one, replaced) ||
    hasVersionColumn(one)
  );
}

const membersIn = attached((scope: Node) => findAll(scope, (node) => node.type === "MemberExpression"));

/** The function reads a column that it then replaces. */
function looksAtOld({ body, input, act: { site } }: Case, replaced: readonly string[]): boolean {
  const isReplaced = (field: string | undefined): boolean => replaced.some((name) => sameName(name, field));
  const scope = closest(input.site.call.node, (outer) => !!statementsOf(outer) && contains(outer, site.call.node));
  const mentions = membersIn(scope ?? body.node).filter(
    (node) => isReplaced(memberName(node)) && (canReach(node, site.call.node) || canReach(site.end.node, node)),
  );
  return [...input.uses, ...usesOf(body, input, mentions, false)].some(({ field }) => isReplaced(field));
}

/** Whoever keeps a version, in a select list, a table or a type, expects edits to meet. */
const hasVersionColumn = ({ body, input }: Case): boolean =>
  textOf(input.operation)
    .split(/\W+/)
    .some((word) => VERSION_COLUMN.test(word)) || declaresVersion(body.frame.file);

const declaresVersion = attached((file: SourceFile): boolean => {
  const { objects, types } = indexOf(file);
  const members = [...types.values()].flatMap((type) =>
    type.type === "TSInterfaceDeclaration"
      ? type.body.body
      : type.typeAnnotation.type === "TSTypeLiteral"
        ? type.typeAnnotation.members
        : [],
  );
  return (
    members.some((one) => one.type === "TSPropertySignature" && VERSION_COLUMN.test(keyName(one) ?? "")) ||
    objects
      .flatMap((object) => propertyNamed(object, VERSION_COLUMN) ?? [])
      .some(({ value }) => stringOf(value) === undefined)
  );
});
