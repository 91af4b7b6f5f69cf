import { attached } from "../../analysis/attached.ts";
import { isDeduplicated, runsAlone } from "../../analysis/decisions/atomic.ts";
import { isFilled } from "../../analysis/decisions/gates.ts";
import { keptChangesIn, mentionsOf, type KeptChange } from "../../analysis/decisions/kept-values.ts";
import { isOutward } from "../../analysis/decisions/marks.ts";
import {
  handlerRunning,
  ownWaitsIn,
  runsOnEvents,
  runsSideBySide,
  takesTurns,
  waitsBetween,
} from "../../analysis/decisions/overlap.ts";
import { isMarker } from "../../analysis/decisions/round-trips.ts";
import { isOrder } from "../../analysis/decisions/uses.ts";
import { groupedBy } from "../../analysis/grouped.ts";
import { isOneOff } from "../../analysis/handoffs/file-accesses.ts";
import { SEQUENCE, TROUBLE_COUNT } from "../../analysis/heuristics/limits.ts";
import { MESSAGE_URL, UNDER_WAY } from "../../analysis/heuristics/records.ts";
import { functionsInSight } from "../../analysis/operations/callees.ts";
import { isWrite, type Operation } from "../../analysis/operations/operation.ts";
import { sitesIn, type Site } from "../../analysis/operations/reach.ts";
import { isInFile, oncePerPlace } from "../../analysis/ownership.ts";
import type { SourceFile } from "../../analysis/source.ts";
import { canReach, catchAround, conditionsOn, isAwaited, provenBy } from "../../analysis/syntax/control.ts";
import { indexOf, returnedBy } from "../../analysis/syntax/file-index.ts";
import { testsIn } from "../../analysis/syntax/named-values.ts";
import {
  accessPath,
  awaitsIn,
  bodyAround,
  callTaking,
  calleeName,
  calleeOf,
  closest,
  contains,
  declaredName,
  endOf,
  functionAround,
  isCall,
  isClass,
  isFunction,
  isSameAccess,
  spells,
  startOf,
  stringOf,
  unwrap,
  variablesIn,
} from "../../analysis/syntax/nodes.ts";
import type { CallNode, FunctionNode, Node } from "../../analysis/syntax/nodes.ts";
import { bindingOf } from "../../analysis/syntax/scope.ts";
import { derivesFrom } from "../../analysis/values/flow.ts";
import { fileFrame, refTo, type Frame, type Ref } from "../../analysis/values/frame.ts";
import { callsIn, type Origin } from "../../analysis/values/origin.ts";
import { resolve, soleExpression } from "../../analysis/values/resolve.ts";
import { dueItemRacesIn } from "./due-items.ts";
import type { MemoryRace } from "./memory-race.ts";

/** A test of a kept value, and the change that follows it too late. */
interface Gap {
  readonly fn: Ref<FunctionNode>;
  readonly change: KeptChange;
  /** The change, or the call of the helper that makes it. */
  readonly place: Node;
  readonly test: Node;
  /** Whether the test found nothing there. */
  readonly isEmpty: boolean;
  readonly wait: Node;
}

export function memoryRacesIn(frame: Frame): MemoryRace[] {
  const mayWait = [...indexOf(frame.file).bodies.keys()].some((body) => isFunction(body) && body.async);
  const changes = mayWait && !isOneOff(frame.file.path) ? keptChangesIn(frame) : [];
  const gaps = changes.flatMap((change) =>
    change.does === "clears"
      ? []
      : placesOf(frame, change).flatMap((place) => gapsBefore(refTo(place, { frame }), change)),
  );
  const tests = new Set<Node>();
  return oncePerPlace([...gaps.flatMap((gap) => raceIn(gap) ?? []), ...dueItemRacesIn(frame, changes)]).filter(
    ({ test }) => tests.size < tests.add(test.node).size,
  );
}

const callsByName = attached((file: SourceFile) => groupedBy(indexOf(file).calls, calleeName));

/** Where a change is made: at itself, and at each call of a helper that always makes it. */
function placesOf({ file }: Frame, { node }: KeptChange): Node[] {
  const fn = functionAround(node);
  const name = fn && conditionsOn(node, fn).length === 0 ? declaredName(fn) : undefined;
  return [node, ...((name === undefined ? undefined : callsByName(file).get(name)) ?? [])];
}

/** The `await`s of a helper, before it makes the change. */
const waitsInHelper = ({ node }: KeptChange, place: Node): Node[] =>
  place === node ? [] : ownWaitsIn(bodyAround(node)).filter((wait) => canReach(wait, node));

function gapsBefore({ node: place, frame }: Ref, change: KeptChange): Gap[] {
  const node = functionAround(place);
  if (!node || (!node.async && place === change.node)) return [];
  const fn = { node, frame };
  return conditionsOn(place, node).flatMap(({ test: whole, outcome }) =>
    testsIn(whole).flatMap((test): Gap[] => {
      const read = readOf(change.state, refTo(test, fn));
      const waits = read ? waitsBetween(read, place) : [];
      const [wait = waitsInHelper(change, place)[0], last] = [waits[0], waits.at(-1)];
      const looksAgain = (one: Node): boolean =>
        !!last && functionAround(one) === node && canReach(last, one) && canReach(one, place) && !contains(place, one);
      if (!read || !wait || mentionsOf(change.state, node).some(looksAgain)) return [];
      const holds = provenBy(whole, outcome).find((proof) => proof.node === test)?.holds;
      return [{ fn, change, place, test, wait, isEmpty: holds !== undefined && isFilled(test, holds) === false }];
    }),
  );
}

/** Where a test reads the value: in itself, in one of the function's variables, or by a helper that returns it. */
function readOf(state: Node, { node: test, frame }: Ref): Node | undefined {
  const [own] = mentionsOf(state, test);
  if (own) return own;
  const values = variablesIn(test).flatMap((id) => {
    const declaration = bindingOf(frame.file, id)?.declaration;
    const isLocal = declaration?.type === "VariableDeclarator" && functionAround(declaration) === functionAround(test);
    return isLocal && declaration.init && awaitsIn(declaration).length === 0 ? declaration.init : [];
  });
  const helpers = isCall(test) ? functionsInSight({ node: test, frame }).filter((one) => isInFile(frame, one)) : [];
  const returned = helpers.flatMap(({ node }) => (node.async ? [] : returnedBy(frame.file, node)));
  if (returned.some((value) => mentionsOf(state, value).length > 0)) return test;
  return values.flatMap((value) => mentionsOf(state, value))[0];
}

function raceIn(gap: Gap): MemoryRace | undefined {
  const { fn, change, place, test } = gap;
  const isLimit = change.does === "counts";
  if (isLimit && (!isOrder(test) || spells(change.node, TROUBLE_COUNT) || spells(change.node, SEQUENCE)))
    return undefined;
  const isBusy = !isLimit && isBusyFlag(gap);
  const act = !isBusy && (isLimit || gap.isEmpty) ? actOf(gap) : undefined;
  const isTwin = !isBusy && !isLimit && gap.isEmpty && keepsOwnObject(gap);
  if (!(isBusy || act || isTwin) || isReserved(gap) || takesTurns(refTo(gap.wait, fn), "every")) return undefined;
  const handler = handlerRunning(fn);
  if (handler && runsAlone(handler)) return undefined;
  return {
    kind: isBusy ? "busy" : act ? "once" : "twin",
    handler,
    state: change.state,
    test: refTo(test, fn),
    wait: act && canReach(act.end.node, place) ? act.call : refTo(gap.wait, fn),
    at: refTo(place, fn),
    // Two copies of a singleton can only be made as the program starts.
    isDoubtful: act ? !handler && !runsOnEvents(fn) && !(isLimit && runsSideBySide(fn)) : isTwin && !change.isKeyed,
  };
}

/** A value that is also changed before the first `await` has been reserved. */
const isReserved = ({ fn, change, test, wait }: Gap): boolean =>
  keptChangesIn(fn.frame).some(
    (other) =>
      isSameAccess(other.state, change.state) &&
      other.does !== "clears" &&
      placesOf(fn.frame, other).some(
        (one) =>
          functionAround(one) === fn.node &&
          canReach(test, one) &&
          canReach(one, wait) &&
          waitsInHelper(other, one).length === 0,
      ),
  );

/** The function sets it, waits for its work, and takes it back: it is there to keep a second run out. */
function isBusyFlag({ fn, change, place, test, isEmpty }: Gap): boolean {
  const word = stringOf(change.value);
  if (word === undefined ? !isEmpty : !UNDER_WAY.test(word) || test.type !== "BinaryExpression") return false;
  // What is looked up and then kept is a cache, unless it is the promise of work that has only begun.
  const isAwaitedValue = (origin: Origin): boolean => callsIn(origin.path).some(({ node }) => isAwaited(node));
  const kept = change.value && refTo(change.value, fn);
  if (kept && !isRunning(kept) && derivesFrom(kept, isAwaitedValue)) return false;
  const takesBack = (other: KeptChange): boolean =>
    isSameAccess(other.state, change.state) &&
    (other.does === "clears" || (word !== undefined && other !== change)) &&
    placesOf(fn.frame, other).some((one) => [place, change.node].some((from) => endsWork(from, one)));
  return keptChangesIn(fn.frame).some(takesBack);
}

const followsSuccess = (call: CallNode): boolean => /^(then|finally)$/.test(calleeName(call) ?? "");

function isRunning(value: Ref): boolean {
  const until = ({ node }: Ref): boolean => isCall(node) && followsSuccess(node) && !isAwaited(node);
  return resolve(value, [], { until }).some((origin) => origin.kind === "expression" && until(origin.ref));
}

/** Whether `end` follows work that is begun after `start`, when that has gone well too. */
function endsWork(start: Node, end: Node): boolean {
  const [body, inner] = [bodyAround(start), bodyAround(end)];
  if (!contains(body, end) || catchAround(end, body)) return false;
  const taker = inner === body ? undefined : callTaking(inner);
  if (taker) return followsSuccess(taker);
  return ownWaitsIn(body).some((wait) => endOf(wait) > endOf(start) && startOf(wait) < startOf(end));
}

/** The act that the test allows, and that two runs would both make. */
function actOf({ fn, change, place, test }: Gap): Site | undefined {
  const isLimit = change.does === "counts";
  const counts = (site: Site, operation: Operation): boolean =>
    isWrite(operation)
      ? isOutward(operation, fn) &&
        (isLimit ||
          (!isDeduplicated({ site, operation }) &&
            (isNote || !operation.known.request || MESSAGE_URL.test(operation.known.request.address))))
      : isLimit && operation.does === "model";
  // What is kept of a request may be a token or some other copy, which it does no harm to fetch twice.
  const isNote = isMarker(change.value);
  const isAllowed = ({ call, end }: Site): boolean =>
    canReach(test, call.node) &&
    conditionsOn(call.node, fn.node).some((condition) => testsIn(condition.test).includes(test)) &&
    (canReach(end.node, place) ? isAwaited(end.node) : (isLimit || isNote) && canReach(place, call.node));
  return sitesIn(fn).find((site) => isAllowed(site) && site.operations.some((one) => counts(site, one)));
}

/** The entry is an object of one of the project's classes that changes as it is used, so two of them drift apart. */
function keepsOwnObject({ fn, change: { value }, test }: Gap): boolean {
  const isMadeHere = ({ node, frame }: Ref): boolean => {
    const made = unwrap(node);
    return made.type === "NewExpression" && frame === fn.frame && contains(fn.node, made) && canReach(test, made);
  };
  const changesItself = ({ node: cls, frame }: Ref): boolean =>
    keptChangesIn(fileFrame(frame.world, frame.file)).some(({ node, state }) => {
      const method = closest(node, (outer) => outer.type === "MethodDefinition");
      return contains(cls, node) && accessPath(state)?.names[0] === "this" && method?.kind !== "constructor";
    });
  return (value ? resolve(refTo(value, fn), [], { until: isMadeHere }) : []).some((origin) => {
    const made = origin.kind === "expression" && isMadeHere(origin.ref) ? unwrap(origin.ref.node) : undefined;
    const cls = isCall(made) ? soleExpression(refTo(calleeOf(made), fn)) : undefined;
    return !!cls && isClass(cls.node) && changesItself(cls);
  });
}
