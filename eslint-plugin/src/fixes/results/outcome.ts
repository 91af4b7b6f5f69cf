import { callsIn } from "../../analysis/handlers/callbacks.ts";
import { linksOf } from "../../analysis/operations/api.ts";
import { isSynchronous, type KnownOperation } from "../../analysis/operations/operation.ts";
import { preconditionsOf } from "../../analysis/operations/parts.ts";
import { failureSignOf, type FailureSign } from "../../analysis/results/unread-failures.ts";
import type { VagueResult } from "../../analysis/results/vague-results.ts";
import {
  alwaysPrecedes,
  canReach,
  catchesFor,
  conditionsOn,
  isAwaited,
  isDiscarded,
  isReturned,
  leaves,
  provenBy,
  statementAround,
} from "../../analysis/syntax/control.ts";
import type { Condition } from "../../analysis/syntax/control.ts";
import { indexOf, namesBoundBy } from "../../analysis/syntax/file-index.ts";
import {
  ancestorsOf,
  callTaking,
  calleeName,
  closest,
  contains,
  endOf,
  functionAround,
  startOf,
  variablesIn,
  withWrappers,
} from "../../analysis/syntax/nodes.ts";
import type { Body, Node } from "../../analysis/syntax/nodes.ts";
import { routeTo, sourceOf, type Ref } from "../../analysis/values/frame.ts";
import { STATES_DONE, STATES_LESS_THAN_DONE } from "../../analysis/heuristics/outcomes.ts";
import { countOf, resultOf } from "../edit/result-of.ts";
import { need, type Rewrite } from "../edit/rewrite.ts";
import { returnsIn, statementsAfter } from "../edit/statements.ts";
import { flagsKnownAt, isRuledOutBy, type Flag } from "./flags.ts";
import { countInSentence } from "./sentence.ts";

/** How the code can know, at its exit, whether the change was made. Empty where getting there is proof. */
export interface Outcome {
  /** Code for the HTTP response. */
  readonly response?: string;
  /** Whether nobody has looked at its status. */
  readonly mayBeRefused?: boolean;
  /** Where the result may not be what the author means. */
  readonly risk?: string;
  /** Code for the number of records that matched. */
  readonly count?: string;
}

export function outcomeAt(rewrite: Rewrite, result: VagueResult, place: Node, named: Set<object>): Outcome {
  const { changes, exit, fn, answer } = result;
  need(
    !STATES_LESS_THAN_DONE.test(answer.words) && (answer.kind !== "prose" || STATES_DONE.test(answer.words)),
    "saysLess",
  );
  need(!changes.every(onlyEnqueues) && !mayRollBack(fn, place), "notDoneYet");
  const routes = changes.map((change) => [...routeTo(change.call).slice(0, -1), change.end].slice(fn.frame.depth));
  const sites = routes.map(([site]) => site?.node);
  need(
    routes.every(([site]) => site?.frame === exit.frame) &&
      alwaysRunsOne(
        sites.filter((site) => site !== undefined),
        place,
      ),
    "notAlways",
  );

  const outcomes = changes.map((change, at): Outcome => {
    const route = routes[at] ?? [];
    const [site] = route;
    const flags = site ? flagsKnownAt(site.node, place) : [];
    need(
      route.slice(1).every((stop, depth) => passesFailureOn(stop, depth === 0 ? flags : [])),
      "helperHides",
    );
    need(
      site && catchesFor(site.node, fn.node).every((clause) => leaves(clause.body) || contains(clause.parent, place)),
      "caught",
    );

    need(isAwaited(throughGuards(site.node)) || isSynchronous(change), "notAwaited");

    const outcome = outcomeOf(rewrite, result, change, route, place);
    // A second exit would name the result, or ask for its count, again.
    if (outcome.count ?? (outcome.response && isDiscarded(throughGuards(site.node)))) {
      need(!named.has(site.node), "severalExits");
      named.add(site.node);
    }
    return outcome;
  });
  const outcome = outcomes.find(({ count, response, risk }) => count ?? response ?? risk) ?? {};
  const count = outcome.count ?? countInSentence(rewrite, result, place);
  if (count === outcome.count) return outcome;
  need(changes.length === 1 && !changes[0].known.request, "unclearCount");
  return { ...outcome, ...(count && { count }) };
}

/** A queue has only taken the work on. */
const onlyEnqueues = ({ does, known: { sdk } }: KnownOperation): boolean =>
  does === "send" && (sdk.isQueue ?? !!sdk.handlers?.some(({ kind }) => kind === "job"));

/** A dry run writes, and then takes it back. */
const mayRollBack = (fn: Ref<Body>, place: Node): boolean =>
  callsIn(fn).some(
    (node) => /rollback/i.test(sourceOf({ node, frame: fn.frame })) && canReach(node, place) && !contains(node, place),
  );

/** Whether every way to the exit passes one of the calls, as when each side of an `if` has one. */
function alwaysRunsOne(calls: readonly Node[], place: Node): boolean {
  const runsIn = (branch: Node | null): boolean =>
    !!branch &&
    calls.some(
      (call) =>
        statementAround(call).parent === branch ||
        closest(call, (outer) => outer === branch && outer.type === "ExpressionStatement"),
    );
  const choices = calls.flatMap((call) =>
    ancestorsOf(call).filter(
      (outer) => outer.type === "IfStatement" && runsIn(outer.consequent) && runsIn(outer.alternate),
    ),
  );
  return [...calls.map(throughGuards), ...choices].some((node) => alwaysPrecedes(node, place));
}

/** The runtime's guards run their callback or throw, so a call in one counts as the guard's own. */
export function throughGuards(call: Node): Node {
  const callback = isReturned(call) ? functionAround(call) : undefined;
  const guard = callback && callTaking(callback);
  return guard && /^guard(Decision|Effect|Step)$/.test(calleeName(guard) ?? "") ? guard : call;
}

/** Whether a helper always makes this call, waits for it, and lets its failure reach the caller: as a throw or a flag. */
function passesFailureOn({ node: call, frame }: Ref, flags: readonly Flag[]): boolean {
  const node = throughGuards(call);
  const fn = frame.call?.fn;
  if (!fn || functionAround(node) !== fn) return false;
  const returnsEarlier = indexOf(frame.file)
    .bodies.get(fn)
    ?.returns.some((exit) => endOf(exit) <= startOf(node) && !isRuledOutBy(flags, { node: exit, frame }));
  const rethrows = catchesFor(node, fn).every(
    (clause) => leaves(clause.body) && returnsIn(clause).every((exit) => isRuledOutBy(flags, { node: exit, frame })),
  );
  const isWaitedFor = isAwaited(node) || isReturned(node) || !fn.async;
  return !returnsEarlier && rethrows && isWaitedFor && !conditionsOn(node, fn).some(({ encloses }) => encloses);
}

const hasReturn = (node: Node): boolean => returnsIn(node).length > 0;

const conditionsAt = (place: Node): readonly Condition[] => conditionsOn(place, functionAround(place) ?? place);

function canMatchNothing({ known: { spec, statement }, does }: KnownOperation): boolean {
  return statement ? does !== "create" || /on conflict|ignore|select/i.test(statement.text) : spec.count !== undefined;
}

/** Options with which a write may do nothing, or something else, and its count does not tell. */
const DECIDES_BY_ITSELF = /onConflict|onDuplicate|(skip|ignore)Duplicates|\bupsert\s*:/;

function hidesOutcome(change: KnownOperation): boolean {
  const { spec, statement } = change.known;
  const mayRefuse = spec.refuses === "always" || (spec.refuses === "ifAsked" && preconditionsOf(change).length > 0);
  // The count of a `WITH` is that of its last part.
  return mayRefuse || DECIDES_BY_ITSELF.test(sourceOf(change.end)) || /^with\b/i.test(statement?.text ?? "");
}

const ACCEPTED = "A 202 or 207 is now told as unknown, which counts as an error.";
const HIDDEN_STATUS = "It says `applied` whenever the request does not fail, also for a 202.";

function outcomeOf(
  rewrite: Rewrite,
  { changes, answer }: VagueResult,
  change: KnownOperation,
  route: readonly Ref[],
  place: Node,
): Outcome {
  const [site, ...inner] = route;
  need(site && !hidesOutcome(change), "decidesItself");
  const call = throughGuards(site.node);
  const isAtHand = changes.length === 1 && inner.every(({ node }) => isReturned(node));
  const checks = checksOn(route, place);
  const sign = failureSignOf(change);
  const isChecked = !sign || checks.some((check) => rulesOutFailure(check, sign));

  if (change.known.request) {
    // Code that picks out a status such as 404 may take it for a success, which `httpResult` would not.
    need(!checks.some(({ test }) => PICKS_STATUS.test(test)), "picksStatus");
    const { sdk, api } = change.known;
    // An instance of axios may have an interceptor that gives the body in place of the response.
    const givesStatus =
      sdk.failure === "status"
        ? sign?.kind === "status"
        : sdk.resolvesToResponse && api.isTraced && linksOf(api).length === 1;
    if (isAtHand && givesStatus) {
      const response = resultOf(rewrite, call, "response", place);
      return { response, mayBeRefused: !isChecked, risk: ACCEPTED };
    }
    // With no status to go by, the result claims only what the old answer did.
    need(isChecked && answer.kind !== "nothing", "unchecked");
    return { risk: HIDDEN_STATUS };
  }
  need(isChecked, "unchecked");
  if (!canMatchNothing(change) || checks.some((check) => provesMatch(check, change))) return {};
  need(changes.length === 1 && call === change.end.node, "noCount");
  return { count: countOf(rewrite, change, place) };
}

const PICKS_STATUS = /[!=]=\s*[345]\d\d\b|\b(includes|has)\(|<\s*500|>=\s*500/;

/** A test of a write's result that the way to the exit has passed. */
interface Check {
  readonly test: string;
  /** What its outcome proves, each as the code of a simple test, with `!` before one that did not hold. */
  readonly proven: readonly string[];
}

/** A helper checks a result by throwing. Where it hands the result on instead, its caller may check it. */
function checksOn(route: readonly Ref[], place: Node): Check[] {
  return route.flatMap(({ node, frame }, at) => {
    const throwing = statementsAfter(node).flatMap((other) =>
      other.type === "IfStatement" && leaves(other.consequent) && !hasReturn(other.consequent)
        ? { test: other.test, outcome: false, encloses: false }
        : [],
    );
    const holdsResult = route.slice(at + 1).every((inner) => isReturned(inner.node));
    const conditions = holdsResult ? testsOfResult(node, at === 0 ? conditionsAt(place) : throwing) : [];
    return conditions.map(({ test, outcome }) => ({
      test: sourceOf({ node: test, frame }),
      proven: provenBy(test, outcome).map((one) => (one.holds ? "" : "!") + sourceOf({ node: one.node, frame })),
    }));
  });
}

const PROVES_2XX =
  /^[^!]*(\.ok|^ok|status ===? 20[014]|status < (300|400))$|^!.*status (>= (300|400)|> 299|!==? 20[014])$/;

function rulesOutFailure({ proven }: Check, { kind, members: [member = ""] }: FailureSign): boolean {
  if (kind === "status") return proven.some((code) => PROVES_2XX.test(code));
  const isAbsent = new RegExp(`^![\\w$.?]*${member}(\\??\\.length( > 0)?)?$`, "i");
  return kind === "field" && member !== "ok" && proven.some((code) => isAbsent.test(code));
}

const COUNT = String.raw`[\w$.?]*(count|changes|affected\w*|length|rows\[0\])`;
const PROVES_COUNT = new RegExp(`^${COUNT}( (> 0|>= 1|===? 1|!==? 0))?$|^!${COUNT} (===? 0|< 1|!==? 1)$`, "i");

function provesMatch({ proven }: Check, { known: { api, spec } }: KnownOperation): boolean {
  const isItsOwnProof = spec.count === "" || /And(Update|Replace|Delete)$/.test(api.dotted);
  return proven.some((code) => PROVES_COUNT.test(code) || (isItsOwnProof && /^[\w$]+$/.test(code)));
}

/** Those of the conditions that look at the call's result. */
function testsOfResult(call: Node, conditions: readonly Condition[]): Condition[] {
  const { parent } = withWrappers(throughGuards(call));
  const pattern =
    parent?.type === "VariableDeclarator" ? parent.id : parent?.type === "AssignmentExpression" ? parent.left : null;
  const names = namesBoundBy(pattern).map(({ name }) => name);
  return conditions.filter(
    ({ test }) => startOf(test) > startOf(call) && variablesIn(test).some(({ name }) => names.includes(name)),
  );
}
