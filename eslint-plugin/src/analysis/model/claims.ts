import { STORES } from "../../catalog/stores.ts";
import { wordsIn } from "../../catalog/words.ts";
import { picksByName } from "../handlers/branches.ts";
import { ownerOf } from "../handlers/callbacks.ts";
import { CLOCK } from "../heuristics/limits.ts";
import {
  ALREADY_THERE,
  DONE_BEFORE,
  REFUSED_AS_EXISTING,
  SHOWS_A_FIND,
  SURELY_DONE_BEFORE,
  TELLS_OF_CALL,
  WON_CLAIM,
} from "../heuristics/protections.ts";
import { functionsLinkedTo, isEveryday } from "../operations/callees.ts";
import { textOf } from "../operations/filters.ts";
import { isRead, isWrite, operationOf, type KnownOperation } from "../operations/operation.ts";
import { subjectOf } from "../operations/parts.ts";
import { operationsIn } from "../operations/reach.ts";
import { isSum } from "../operations/written.ts";
import { conditionsOn, provenBy, statementsOf } from "../syntax/control.ts";
import { nameOfTest } from "../syntax/named-values.ts";
import {
  accessPath,
  ancestorsOf,
  awaitsIn,
  contains,
  endOf,
  findAll,
  functionAround,
  isCall,
  isFunction,
  memberName,
  spellingsIn,
  spells,
  startOf,
  unwrap,
} from "../syntax/nodes.ts";
import type { Node } from "../syntax/nodes.ts";
import { trace } from "../values/flow.ts";
import { refTo, remembered, routeTo, type Frame, type Ref } from "../values/frame.ts";
import { type Origin } from "../values/origin.ts";
import type { Evidence } from "./evidence.ts";
import { hopsFrom } from "./failure-path.ts";
import { forwardUsesOf } from "./forward-uses.ts";

// The tests by which code finds out that some work is its own to do.

export interface Proof {
  readonly test: Ref;
  readonly holds: boolean;
}

/** The simple tests whose result is known wherever `ref` runs, in its function and in those that call it, but for the choice of a tool. */
export function proofsOn(ref: Ref): Proof[] {
  return routeTo(ref).flatMap((stop) => {
    const limit = stop.frame.call?.fn ?? ancestorsOf(stop.node).findLast(isFunction) ?? stop.frame.file.ast;
    return conditionsOn(stop.node, limit)
      .flatMap(({ test, outcome }) => provenBy(test, outcome))
      .map(({ node, holds }) => ({ test: refTo(node, stop), holds }))
      .filter(({ test }) => !picksByName(test));
  });
}

const saysThat = (pattern: RegExp, { node }: Ref): boolean =>
  [...spellingsIn(node), nameOfTest(node) ?? ""].some((name) => pattern.test(wordsIn(name).join(" ")));

/** The test asks how a call went, and not what it found. */
export const isSaidOfCall = ({ test }: Proof): boolean => saysThat(TELLS_OF_CALL, test);

/** `null`, `undefined`, `0`, or the -1 of a search. */
const isAboutNothing = (node: Node): boolean =>
  node.type === "Literal" ? !node.value : node.type === "UnaryExpression" || accessPath(node)?.names[0] === "undefined";

const isAtLeastOne = ({ operator, right }: { operator: string; right: Node }): boolean =>
  right.type === "Literal" && right.value === 1 && /^(<|>=|[=!]==?)$/.test(operator);

/** Whether the test's subject was there, or was more than nothing. */
export function isAffirmed({ test: { node }, holds }: Proof): boolean {
  if (node.type !== "BinaryExpression") return holds;
  const { operator, right } = node;
  const isNothing = isAboutNothing(right);
  const denies = /^===?$/.test(operator) ? isNothing : /^!/.test(operator) ? !isNothing : operator.startsWith("<");
  return holds !== denies;
}

/** The operations whose results a value is made from. */
export const operationsBehind = remembered((value: Ref): readonly KnownOperation[] => {
  const found: KnownOperation[] = [];
  const madeAt = (place: Ref): KnownOperation | undefined => {
    const node = unwrap(place.node);
    return isCall(node) && !isEveryday(node) ? operationOf(refTo(node, place)) : undefined;
  };
  const visit = (origin: Origin): boolean => {
    const operation = origin.kind === "expression" ? madeAt(origin.ref) : undefined;
    if (operation) found.push(operation);
    return !operation;
  };
  trace(value, visit, { functionsRunBy: functionsLinkedTo, until: (ref) => !!madeAt(ref) });
  return found;
});

/** That `ref` runs only for the one caller that won: by a conditional write, a unique row, `SET NX`. */
export function claimBefore(ref: Ref, onlyIn?: Frame): Evidence | undefined {
  const isInSight = ({ frame }: Ref): boolean => !onlyIn || frame === onlyIn;
  const insert = routeTo(ref).filter(isInSight).flatMap(uniqueInsertsBefore)[0];
  if (insert) return { by: "flow", at: insert };
  for (const proof of proofsOn(ref).filter(({ test }) => isInSight(test))) {
    const at = proof.test;
    if (!isAffirmed(proof)) {
      if (spellingsIn(at.node).some((text) => /^(23505|P2002)$/.test(text))) return { by: "catalog", at };
    } else if (!saysThat(TELLS_OF_CALL, at)) {
      if (claimsBehind(proof).length > 0) return { by: "flow", at };
      if (saysThat(WON_CLAIM, at)) return { by: "name", at };
    }
  }
  return undefined;
}

/** The writes whose result a test on the way to `ref` takes for "this run has won". */
export const claimsBefore = (ref: Ref): KnownOperation[] => proofsOn(ref).flatMap(claimsBehind);

const claimsBehind = (proof: Proof): KnownOperation[] =>
  isAffirmed(proof) && !isSaidOfCall(proof)
    ? operationsBehind(proof.test).filter((write) => canBeLost(write) && isOfSameRun(write.call, proof.test))
    : [];

/** A write that another module only sets up, such as in the options of a session, is no claim of this run's. */
const isOfSameRun = (a: Ref, b: Ref): boolean => routeTo(a)[0]?.frame === routeTo(b)[0]?.frame;

/** The earlier `try` statements whose `catch` leaves when a row with this key is already there. */
const uniqueInsertsBefore = (stop: Ref): Ref[] =>
  [stop.node, ...ancestorsOf(stop.node, functionAround(stop.node))]
    .flatMap((node) => (node.parent ? (statementsOf(node.parent) ?? []) : []))
    .flatMap((one) => {
      const clause = one.type === "TryStatement" && endOf(one) <= startOf(stop.node) ? one.handler : null;
      const isExit = (node: Node): node is Node => node.type === "ReturnStatement" || node.type === "ContinueStatement";
      const isClaim = clause && spellingsIn(clause).some((name) => ALREADY_THERE.test(name));
      return isClaim && findAll(clause, isExit).length > 0 ? refTo(one, stop) : [];
    });

/** Whether, of two runs that make this write, one can learn that the other came first. */
function canBeLost(write: KnownOperation): boolean {
  if (!isWrite(write) || write.known.request || write.known.spec.key || write.does === "send") return false;
  const { does, known } = write;
  return (
    does === "update" ||
    does === "delete" ||
    known.spec.adds === true ||
    /conflict|ignore|duplicate|nx\b/i.test(textOf(write))
  );
}

/** That the code expects the service to refuse a second one: the call has a `try` of its own that tests for that. */
export function expectedRefusalOf({ end, does, movesMoney, known }: KnownOperation): Evidence | undefined {
  if (movesMoney || (does !== "create" && !known.request)) return undefined;
  for (const hop of hopsFrom(end)) {
    const clause = hop.is === "caught" && hop.by.node.type === "CatchClause" ? hop.by.node : undefined;
    if (!clause || awaitsIn(clause.parent.block).length > 1) continue;
    const tests = findAll(clause, (node) => node.type === "IfStatement").map(({ test }) => test);
    const test = tests.find((node) => spellingsIn(node).some((text) => REFUSED_AS_EXISTING.test(text)));
    if (test) return { by: "flow", at: refTo(test, hop.at) };
  }
  // A client that resolves when it fails has its `error` tested instead.
  const tests =
    known.sdk.failure === "errorField" ? forwardUsesOf(end).filter(({ members }) => members[0] === "error") : [];
  const use = tests.find(
    ({ ref }) => ref.node.parent?.type === "BinaryExpression" && spells(ref.node.parent, ALREADY_THERE),
  );
  return use && { by: "flow", at: use.ref };
}

/** That `ref` runs only if a look at something outside the run did not find it done. With `within`, a look in there. */
export function lookupBefore(ref: Ref, within?: Ref, write?: KnownOperation): Evidence | undefined {
  // A look at another table of the same store is for something else, such as the customer of an order. So is one at
  // records that the run never writes, such as a list of blocked numbers.
  const isTelling = (read: KnownOperation): boolean =>
    isRead(read) &&
    (!write || read.known.sdk === write.known.sdk
      ? !(write?.known.spec.filter && subjectOf(read) !== subjectOf(write))
      : !STORES.includes(read.known.sdk) || otherWritesOf(write).some((one) => subjectOf(one) === subjectOf(read)));
  const isInside = ({ node, frame }: Ref): boolean =>
    !within || frame.depth > within.frame.depth || (frame === within.frame && contains(within.node, node));
  for (const proof of proofsOn(ref)) {
    const at = proof.test;
    if (isAffirmed(proof) || !isInside(at)) continue;
    const subject = unwrap(at.node.type === "BinaryExpression" ? at.node.left : at.node);
    const saysDone = saysThat(DONE_BEFORE, at) && !isSumAgainstLimit(at.node);
    if (saysDone && (findAll(at.node, isCall).length > 0 || saysThat(SURELY_DONE_BEFORE, at)))
      return { by: "name", at };
    const asksIfFound =
      !saysThat(TELLS_OF_CALL, at) &&
      (subject.type !== "MemberExpression" || SHOWS_A_FIND.test(memberName(subject) ?? "")) &&
      (at.node.type !== "BinaryExpression" || isAboutNothing(at.node.right) || isAtLeastOne(at.node));
    // What was read before a retry began is as old on each try.
    const reads =
      saysDone || asksIfFound ? operationsBehind(at).filter(({ call }) => routeTo(call).some(isInside)) : [];
    if (reads.some(saysDone ? isRead : isTelling)) return { by: "flow", at };
  }
  return undefined;
}

/** In `refunded + amount > total`, a repeat passes while there is room for it. */
const isSumAgainstLimit = (test: Node): boolean =>
  test.type === "BinaryExpression" &&
  /^[<>]/.test(test.operator) &&
  [test.left, test.right].some(isSum) &&
  !spells(test, CLOCK);

/** The other writes of the function from which a write is reached. */
export function otherWritesOf(write: KnownOperation): KnownOperation[] {
  const fn = ownerOf(routeTo(write.call)[0] ?? write.call);
  return (fn ? operationsIn(fn) : []).filter(isWrite).filter(({ call }) => call.node !== write.call.node);
}
