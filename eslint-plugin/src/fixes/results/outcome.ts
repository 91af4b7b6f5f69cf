import { isSynchronous, type KnownOperation } from "../../analysis/operations/operation.ts";
import type { VagueResult } from "../../analysis/results/vague-results.ts";
import {
  alwaysPrecedes,
  catchesFor,
  conditionsOn,
  isAwaited,
  isDiscarded,
  isReturned,
  leaves,
  statementAround,
} from "../../analysis/syntax/control.ts";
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
import type { Node } from "../../analysis/syntax/nodes.ts";
import { routeTo, sourceOf, type Ref } from "../../analysis/values/frame.ts";
import { countOf, resultOf } from "../edit/result-of.ts";
import { need, type Rewrite } from "../edit/rewrite.ts";
import { returnsIn, statementsAfter } from "../edit/statements.ts";
import { flagsKnownAt, isRuledOutBy, type Flag } from "./flags.ts";

/** How the code can know, at its exit, whether the change was made. Empty where getting there is proof. */
interface Outcome {
  /** Code for an HTTP response whose status nobody has looked at. */
  readonly response?: string;
  /** Code for the number of records that matched. */
  readonly count?: string;
}

export function outcomeAt(rewrite: Rewrite, { changes, exit, fn }: VagueResult, place: Node): Outcome {
  const routes = changes.map((change) => [...routeTo(change.call).slice(0, -1), change.end].slice(fn.frame.depth));
  const sites = routes.map(([site]) => site?.node);
  need(
    routes.every(([site]) => site?.frame === exit.frame) &&
      alwaysRunsOne(
        sites.filter((site) => site !== undefined),
        place,
      ),
  );

  const outcomes = changes.map((change, at): Outcome => {
    const route = routes[at] ?? [];
    const isDirect = route.length === 1;
    const [site] = route;
    const flags = site ? flagsKnownAt(site.node, place) : [];
    need(route.slice(1).every((stop, depth) => passesFailureOn(stop, depth === 0 ? flags : [])));
    need(
      site && catchesFor(site.node, fn.node).every((clause) => leaves(clause.body) || contains(clause.parent, place)),
    );

    const outcome = isDirect
      ? directOutcome(rewrite, change, place, changes.length === 1)
      : indirectOutcome(rewrite, change, route, place, changes.length === 1);
    if (isAwaited(throughGuards(site.node)) || isSynchronous(change) || outcome.count || outcome.response)
      return outcome;
    need(
      isDiscarded(site.node) &&
        site.node.parent?.type === "ExpressionStatement" &&
        functionAround(site.node) === fn.node &&
        fn.node.async,
    );
    if (sites.indexOf(site.node) === at) rewrite.insert(startOf(site.node), "await ");
    return outcome;
  });
  return outcomes[0] ?? {};
}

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
    [...ancestorsOf(call)].filter(
      (outer) => outer.type === "IfStatement" && runsIn(outer.consequent) && runsIn(outer.alternate),
    ),
  );
  return [...calls.map(throughGuards), ...choices].some((node) => alwaysPrecedes(node, place));
}

/** The runtime's guards run their callback or throw, so a call in one counts as the guard's own. */
export function throughGuards(call: Node): Node {
  const callback = isReturned(call) ? functionAround(call) : undefined;
  const guard = callback && callTaking(callback);
  return guard && /^guard(Decision|Effect)$/.test(calleeName(guard) ?? "") ? guard : call;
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

function canMatchNothing({ known: { spec, statement }, does }: KnownOperation): boolean {
  return statement ? does !== "create" || /on conflict|ignore/i.test(statement.text) : spec.count !== undefined;
}

function directOutcome(rewrite: Rewrite, change: KnownOperation, place: Node, isOnlyChange: boolean): Outcome {
  const { failure } = change.known.sdk;
  const call = throughGuards(change.end.node);
  const tests = conditionsOn(place, functionAround(place) ?? place).map(({ test }) => test);
  const checks = testsOfResult(call, tests).map((node) => sourceOf({ node, frame: change.end.frame }));
  if (failure && !checks.some((check) => SHOWS_FAILURE[failure].test(check))) {
    need(failure === "status" && isOnlyChange);
    return { response: resultOf(rewrite, call, "response", place) };
  }
  if (!canMatchNothing(change) || checks.some((check) => !/error/.test(check))) return {};
  need(isOnlyChange && call === change.end.node);
  return { count: countOf(rewrite, change, place) };
}

const SHOWS_FAILURE = { status: /\bok\b|status\s*(>=?|<|!==?|===?\s*2)/, errorField: /error|resultCode/ } as const;

function indirectOutcome(
  rewrite: Rewrite,
  change: KnownOperation,
  route: readonly Ref[],
  place: Node,
  isOnlyChange: boolean,
): Outcome {
  const { failure } = change.known.sdk;
  // A helper checks a result by throwing. Where it hands the result on instead, its caller may check it.
  const checks = route.flatMap(({ node, frame }, at) => {
    const throwing = statementsAfter(node).flatMap((other) =>
      other.type === "IfStatement" && leaves(other.consequent) && !hasReturn(other.consequent) ? other.test : [],
    );
    const tests = at === 0 ? conditionsOn(place, functionAround(place) ?? place).map(({ test }) => test) : throwing;
    const holdsResult = route.slice(at + 1).every((inner) => isReturned(inner.node));
    return holdsResult ? testsOfResult(node, tests).map((test) => sourceOf({ node: test, frame })) : [];
  });
  if (failure && !checks.some((check) => SHOWS_FAILURE[failure].test(check))) {
    const [site, ...inner] = route;
    need(failure === "status" && isOnlyChange && site && inner.every(({ node }) => isReturned(node)));
    return { response: resultOf(rewrite, throughGuards(site.node), "response", place) };
  }
  need(!canMatchNothing(change) || !isOnlyChange || checks.some((check) => !/error/.test(check)));
  return {};
}

/** Those of the tests that look at the call's result. */
function testsOfResult(call: Node, tests: readonly Node[]): Node[] {
  const { parent } = withWrappers(call);
  const pattern =
    parent?.type === "VariableDeclarator" ? parent.id : parent?.type === "AssignmentExpression" ? parent.left : null;
  const names = namesBoundBy(pattern).map(({ name }) => name);
  return tests.filter(
    (test) => startOf(test) > startOf(call) && variablesIn(test).some(({ name }) => names.includes(name)),
  );
}
