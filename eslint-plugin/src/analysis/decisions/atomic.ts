import { factsOfDialect } from "../../catalog/queries.ts";
import type { Handler } from "../handlers/handler.ts";
import { BOUNDS_RUNS, ISOLATES, ONE_RUN_PER_KEY, SETTLES_RACE } from "../heuristics/races.ts";
import { CLAIM } from "../heuristics/records.ts";
import { spellingsOf } from "../heuristics/spelling.ts";
import { changesOnRetry } from "../keys/instability.ts";
import { isInStep } from "../keys/workflows.ts";
import { operationsBehind } from "../model/claims.ts";
import { runtimeFunctionOf } from "../model/evidence.ts";
import { callsNear, sitesNear } from "../model/nearby.ts";
import { isProtectedBy } from "../model/protection.ts";
import { ownIdPickedBy } from "../operations/filters.ts";
import { isOnFile, isRead, isSynchronous, isWrite, type Operation } from "../operations/operation.ts";
import { keysOf, subjectOf } from "../operations/parts.ts";
import type { Site } from "../operations/reach.ts";
import { isConditional } from "../operations/written.ts";
import { canReach, conditionsOn, isAwaited, isDiscarded } from "../syntax/control.ts";
import { testsIn } from "../syntax/named-values.ts";
import {
  argumentsOf,
  calleeName,
  closest,
  contains,
  endOf,
  findAll,
  isCall,
  keyName,
  propertyNamed,
  startOf,
  type Node,
} from "../syntax/nodes.ts";
import { distanceTo } from "../values/distance.ts";
import { refTo, routeTo, type Ref } from "../values/frame.ts";
import { identityOf, piecesOf } from "../values/text.ts";
import { isLimit, type Check } from "./check.ts";
import { actsNear } from "./deciding-functions.ts";
import { sameResource } from "./relation.ts";
import { isGuarded, isLocked, testsMoreThanIdentity } from "./still-holds.ts";
import { isOrder, usesOf, type Act } from "./uses.ts";

/** The limit is on many records, and the lock is named after the one that this run changes. Another run has another. */
function locksOneOfMany({ asks, mark }: Check, { node, frame }: Ref): boolean {
  const id = asks === "records" ? ownIdPickedBy(mark.operation) : undefined;
  const [name] = id && isCall(node) ? argumentsOf(node) : [];
  if (!id || !name) return false;
  // `advance.id` is the id by which `advance` was read.
  const ids = [id, ...operationsBehind(id).flatMap((read) => ownIdPickedBy(read) ?? [])].map((one) => identityOf(one));
  return piecesOf({ node: name, frame }).some((piece) => typeof piece !== "string" && ids.includes(identityOf(piece)));
}

/** Whether something keeps two runs from both passing the test and both acting. */
export function isAtomic(check: Check, handler: Handler | undefined): boolean {
  const { body, read, mark, effect, asks } = check;
  const first = effect && canReach(effect.site.end.node, mark.site.call.node) ? effect : mark;
  // Runs that share a limit, or want one record, are different requests, which no key tells to be the same.
  const isRepeat = !isLimit(check) && asks !== "free";
  return (
    runsInOneGo(check) ||
    (handler !== undefined && runsAlone(handler)) ||
    isLocked(read, first, ({ kind, at }) => (kind === "lock" ? !locksOneOfMany(check, at) : isolates(check, at))) ||
    isRechecked(check, first) ||
    isOnlyFirstLook(check, first) ||
    actsNear(body, mark.site.call.node).some((act) => isClaim(check, act, first)) ||
    (isRepeat && effect !== undefined && (isDeduplicated(effect) || isProtectedBy(effect.operation, "refusal"))) ||
    (asks === "absent" && isDeduplicated(mark)) ||
    (asks === "waiting" && isSecondLook(check))
  );
}

/** A step stops a repeat of its own call or job, and not another one that wants the same. */
export const isDeduplicated = ({ operation }: Act): boolean =>
  isProtectedBy(operation, "key", "guard") &&
  !isInStep(operation) &&
  !keysOf(operation).some(({ value }) => value && changesOnRetry(value, undefined));

/** Nothing else in the process can come between two synchronous calls. Only a file is open to other processes. */
function runsInOneGo({ body, read, mark }: Check): boolean {
  const [from, to] = [endOf(read.site.end.node), startOf(mark.site.call.node)];
  const isAtOnce = ({ site, operation }: Act): boolean =>
    isSynchronous(operation) || (operation.known.statement !== undefined && !isAwaited(site.end.node));
  return (
    !isOnFile(mark.operation) &&
    [read, mark].every(isAtOnce) &&
    !callsNear(body, read.site.call.node).some((call) => isAwaited(call) && from <= startOf(call) && endOf(call) <= to)
  );
}

export function runsAlone({ spec, declaration, fn }: Handler): boolean {
  const call = isCall(declaration.node) ? declaration.node : closest(declaration.node, isCall);
  const options = call && spec.kind === "job" ? findAll(call, (node) => node.type === "Property") : [];
  return options.some((option) => {
    const [name = "", { value }] = [keyName(option), option];
    const isOne = value.type === "Literal" && value.value === 1;
    return !contains(fn.node, option) && (ONE_RUN_PER_KEY.test(name) || (isOne && BOUNDS_RUNS.test(name)));
  });
}

/** At the default level of PostgreSQL and MySQL, two transactions can both read before either writes. */
function isolates({ body, read }: Check, transaction: Ref): boolean {
  if (!factsOfDialect(read.operation.known.sdk).readsCommitted) return true;
  const files = new Set([transaction, ...routeTo(read.operation.call)].map(({ frame }) => frame.file));
  // An earlier write takes its row's lock until the commit.
  const writesFirst = sitesNear(body, read.site.call.node).some(
    ({ end, operations }) => operations.some(isWrite) && canReach(end.node, read.site.call.node),
  );
  return writesFirst || [...files].some((file) => spellingsOf(file).some((text) => ISOLATES.test(text)));
}

/** `guardDecision` reads again. Only under a lock does that hold for a limit across records. */
function isRechecked({ body, read, asks }: Check, first: Act): boolean {
  const guards = callsNear(body, read.site.call.node).filter(
    (call) => contains(call, first.site.call.node) && runtimeFunctionOf(refTo(call, body)) === "guardDecision",
  );
  const has = (option: string): boolean => guards.some((guard) => propertyNamed(argumentsOf(guard)[0], option));
  if (has("lock") && has("invariants")) return true;
  return isGuarded(body, read, first, read.site) && (has("lock") || (asks !== "records" && asks !== "absent"));
}

/** An event that is stored deeper in helpers is their own trail, and claims nothing for their caller. */
const MAX_DISTANCE_OF_CLAIM = 1;

/** Whether a write, no later than the first act, lets only one run through. */
function isClaim(check: Check, act: Act, first: Act): boolean {
  const { body, read, mark, effect, asks, pause } = check;
  const { site, operation } = act;
  if (site !== first.site && !canReach(site.end.node, first.site.call.node)) return false;
  const isSame = sameResource(read.operation, operation);
  // Two runs that each win a claim of their own still share a limit.
  if (isConditional(operation)) return isSame || !isLimit(check);
  if (isSame && operation.does !== "create" && asks !== "records" && testsMoreThanIdentity(read.operation, operation))
    return true;
  // A unique index refuses the second insert.
  const isInsert = operation.does === "create" && !operation.known.spec.adds && !operation.known.request;
  if (isInsert && isSame && !effect && asks === "absent" && read.operation.known.spec.byUniqueKey) return true;
  if (isInsert && effect && act !== effect && !isLimit(check))
    return (
      isSame || (CLAIM.test(subjectOf(operation)) && distanceTo(operation.call, body.frame) <= MAX_DISTANCE_OF_CLAIM)
    );
  // `INCR` gives the new total, and a test of that is atomic.
  const after = (effect ?? (pause ? undefined : mark)) && act === mark && !isDiscarded(site.end.node);
  const tests = after ? testsAfter(body, site.end) : [];
  return tests.some((test) => isOrder(test) && usesOf(body, act, [test], false).length > 0);
}

function testsAfter(body: Check["body"], write: Ref): Node[] {
  const { node } = body;
  const last = node.type !== "Program" && node.body.type === "BlockStatement" ? node.body.body.at(-1) : undefined;
  const conditions = last ? conditionsOn(last, node) : [];
  return conditions.flatMap(({ test }) => (endOf(test) >= endOf(write.node) ? testsIn(test) : []));
}

/** A quick test is harmless where the real one follows: a claim, a transaction, or a second read under a lock. */
function isOnlyFirstLook(check: Check, first: Act): boolean {
  const { body, read } = check;
  const isBetween = (node: Node): boolean =>
    startOf(node) >= endOf(read.site.end.node) && endOf(node) <= startOf(first.site.call.node);
  const isLockedRead = (site: Site, operation: Operation): boolean =>
    isRead(operation) &&
    isLocked(
      { site, operation },
      first,
      ({ kind, at: transaction }) => kind === "lock" || isolates({ ...check, read: { site, operation } }, transaction),
    );
  return (
    callsNear(body, read.site.call.node).some(
      (call) => isBetween(call) && SETTLES_RACE.test(calleeName(call) ?? "") && isAwaited(call),
    ) ||
    sitesNear(body, read.site.call.node).some(
      (site) => isBetween(site.call.node) && site.operations.some((one) => isLockedRead(site, one)),
    )
  );
}

/** A second read just before the act is how a stale decision is cured. */
const isSecondLook = ({ body, read }: Check): boolean =>
  sitesNear(body, read.site.call.node).some(
    ({ end, operations }) =>
      canReach(end.node, read.site.call.node) &&
      end !== read.site.end &&
      operations.some((one) => isRead(one) && sameResource(one, read.operation)),
  );
