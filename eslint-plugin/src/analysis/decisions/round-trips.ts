import { wordsIn } from "../../catalog/words.ts";
import { groupedBy } from "../grouped.ts";
import { isOneOff } from "../handoffs/file-accesses.ts";
import { ASKS_STORE, MAY_BE_REFUSED, SAYS_NO_KIND, SERIALISED_STORE, TELLS_STORE } from "../heuristics/accessors.ts";
import { claimBefore } from "../model/claims.ts";
import { functionsInSight, isEveryday } from "../operations/callees.ts";
import { isWrite } from "../operations/operation.ts";
import { withoutEncoding } from "../operations/parts.ts";
import { operationsAt } from "../operations/reach.ts";
import { isConditional, isSum } from "../operations/written.ts";
import { canReach, isAwaited, isAwaitedOrJoined, isDiscarded, isReturned } from "../syntax/control.ts";
import { indexOf } from "../syntax/file-index.ts";
import {
  accessPath,
  argumentsOf,
  calleeName,
  dottedCalleeName,
  endOf,
  functionAround,
  isCall,
  isFunction,
  isSameAccess,
  receiverOf,
  spells,
  unwrap,
  variablesIn,
  type CallNode,
  type FunctionNode,
  type Node,
} from "../syntax/nodes.ts";
import { trace } from "../values/flow.ts";
import { enter, perFile, refTo, routeTo, type Frame, type Ref } from "../values/frame.ts";
import { namesIn, type Origin } from "../values/origin.ts";
import { soleExpression } from "../values/resolve.ts";
import { identityOf } from "../values/text.ts";
import { runsAlone } from "./atomic.ts";
import { keptChangesIn } from "./kept-values.ts";
import { handlerRunning, takesTurns, waitsBetween } from "./overlap.ts";
import { isOrder } from "./uses.ts";

// A store behind an interface, or of an unknown package, is in no catalog. A read and a write of it still show as a pair.

/** `await store.get(id)`, and later `await store.set(id, …)` with nothing that the store could refuse. */
export interface RoundTrip {
  readonly fn: Ref<FunctionNode>;
  /** In the function, or in a helper that it calls. */
  readonly read: Ref<CallNode>;
  readonly write: Ref<CallNode>;
  /** All the calls that the two wait for, in order. */
  readonly steps: readonly Ref<CallNode>[];
}

const LATEST_READS = 16;

export const roundTripsIn = perFile((frame): RoundTrip[] =>
  (isOneOff(frame.file.path) ? [] : [...indexOf(frame.file).bodies.keys()]).flatMap((node) => {
    if (!isFunction(node) || !node.async) return [];
    const fn = { node, frame };
    const steps = stepsOf(fn);
    const named = (verb: RegExp): Ref<CallNode>[] => steps.filter((call) => verb.test(calleeName(call.node) ?? ""));
    const reads = groupedBy(named(ASKS_STORE), (call) => kindOf(call).slice(0, 3));
    return named(TELLS_STORE).flatMap((write) => {
      if (!isDiscarded(write.node) || spells(write.node, MAY_BE_REFUSED)) return [];
      const kind = kindOf(write).slice(0, 3);
      const alike = kind === "" ? [...reads.values()].flat() : [...(reads.get("") ?? []), ...(reads.get(kind) ?? [])];
      return alike
        .filter(
          (read) =>
            endOf(placeIn(read).node) <= endOf(placeIn(write).node) &&
            (read.frame === frame || read.frame !== write.frame),
        )
        .slice(-LATEST_READS)
        .reverse()
        .filter((read) => precedes(read, write) && isSameStore(read, write))
        .map((read) => ({ fn, read, write, steps }));
    });
  }),
);

/** The same on a `Map` that outlives the function, with an `await` between the two. */
export const tripsInMemory = (frame: Frame): RoundTrip[] =>
  keptChangesIn(frame).flatMap(({ node: write, state, value }) => {
    const node = functionAround(write);
    if (!node?.async || !value || !isCall(write)) return [];
    const isGet = (call: CallNode): boolean =>
      calleeName(call) === "get" && isSameAccess(receiverOf(call) ?? call, state);
    const read = indexOf(frame.file)
      .bodies.get(node)
      ?.calls.findLast((call) => endOf(call) <= endOf(write) && isGet(call));
    if (!read || isAwaited(read) || waitsBetween(read, write).length === 0) return [];
    const fn = { node, frame };
    return { fn, read: refTo(read, fn), write: refTo(write, fn), steps: stepsOf(fn) };
  });

/** The calls that a function waits for, with those of each helper to which it passes a store that it also uses itself. */
function stepsOf(fn: Ref<FunctionNode>): Ref<CallNode>[] {
  const waitedIn = ({ node, frame }: Ref<FunctionNode>): Ref<CallNode>[] =>
    (indexOf(frame.file).bodies.get(node)?.calls ?? [])
      .filter((call) => isAwaitedOrJoined(call) || (isReturned(call) && !isEveryday(call)))
      .sort((a, b) => endOf(a) - endOf(b))
      .map((call) => ({ node: call, frame }));
  const own = waitedIn(fn);
  const isAccess = ({ node }: Ref<CallNode>): boolean =>
    [ASKS_STORE, TELLS_STORE].some((verb) => verb.test(calleeName(node) ?? ""));
  const stores = new Set(own.filter(isAccess).map(({ node }) => accessPath(receiverOf(node) ?? node)?.names.join()));
  return own.flatMap((call) => {
    const passesStore = argumentsOf(call.node).some((value) => stores.has(accessPath(value)?.names.join() ?? ""));
    const [helper] = passesStore ? functionsInSight(call) : [];
    const frame = helper && enter(helper, call);
    return frame ? waitedIn({ node: helper.node, frame }) : call;
  });
}

/** The function's own call that leads to a step. */
export const placeIn = (step: Ref): Ref => routeTo(step)[0] ?? step;

/** Whether one run can finish `first` and then come to `second`, in whatever helpers they lie. */
export function precedes(first: Ref, second: Ref): boolean {
  const [from, to] = [routeTo(first), routeTo(second)];
  const at = from.findIndex((stop, depth) => stop.node !== to[depth]?.node);
  const [a, b] = [from[at], to[at]];
  return !!a && !!b && canReach(a.node, b.node);
}

/** The `job` of `getJob` and `updateJobStatus`, and the `seen` of `markAsSeen`. Empty for a store's plain `get`. */
const kindOf = ({ node }: Ref<CallNode>): string =>
  wordsIn(calleeName(node) ?? "")
    .slice(1)
    .filter((word) => !SAYS_NO_KIND.test(word))
    .join("");

function isSameStore(read: Ref<CallNode>, write: Ref<CallNode>): boolean {
  const [asked, told, from, to] = [kindOf(read), kindOf(write), receiverOf(read.node), receiverOf(write.node)];
  if (!asked.startsWith(told) && !told.startsWith(asked)) return false;
  if (!from || !to) return from === to && asked !== "" && told !== "";
  if (read.frame === write.frame && isSameAccess(from, to)) return true;
  const mayBeAlias = read.frame !== write.frame || [from, to].some(({ type }) => type === "Identifier");
  return mayBeAlias && /\w/.test(identityOf(refTo(from, read))) && isSameValue(refTo(from, read), refTo(to, write));
}

const isSameValue = (a: Ref, b: Ref): boolean => identityOf(a) === identityOf(b);

/** Whether the write is given all that the read was. */
export const hasSameKey = ({ read, write }: RoundTrip): boolean =>
  argumentsOf(read.node).every((key, at) => {
    const other = argumentsOf(write.node)[at];
    return !!other && isSameValue(refTo(key, read), refTo(other, write));
  });

/** The members of a read's result that a value is made from. An empty list stands for the whole. */
export function takenFrom(read: Ref<CallNode>, value: Ref): string[][] {
  const taken: string[][] = [];
  const visit = (origin: Origin): boolean => {
    const node = origin.kind === "expression" ? unwrap(origin.ref.node) : undefined;
    if (node === read.node) taken.push(namesIn(origin.path));
    return !!node && !isAwaitedOrJoined(node);
  };
  const helper = read.frame.call?.site.node;
  const gives = (node: Node): boolean => isCall(node) && node !== helper && dottedCalleeName(node) !== "Promise.all";
  trace(value, visit, { until: ({ node }) => gives(unwrap(node)) });
  return taken;
}

/** The new values, such as `old + 1` and `[...old, item]`, that the write is given in place of what was read. */
export const valuesRemadeBy = ({ read, write }: RoundTrip): Node[] =>
  argumentsOf(write.node)
    .flatMap((value) => withoutEncoding(refTo(value, write)))
    .flatMap((value) => soleExpression(value) ?? [])
    .filter((value) => /^(Binary|Array|Object)Expression$/.test(value.node.type) && takenFrom(read, value).length > 0)
    .map(({ node }) => node);

/** Whether a test compares what was read with a bound, and the write then adds to it. */
export const isLimitOn = (trip: RoundTrip, test: Ref): boolean =>
  isOrder(test.node) && takenFrom(trip.read, test).length > 0 && valuesRemadeBy(trip).some(isSum);

/** Whether the catalog, a lock or a claim shows that nothing comes between the two. */
export function isKeptApart({ fn, read, write }: RoundTrip): boolean {
  const handler = handlerRunning(fn);
  return (
    SERIALISED_STORE.test(dottedCalleeName(read.node)) ||
    operationsAt(write).some((one) => isWrite(one) && (one.known.spec.isSerialised ?? isConditional(one))) ||
    claimBefore(write) !== undefined ||
    takesTurns(read, "every") ||
    (!!handler && runsAlone(handler))
  );
}

/** A value that says only "this is there": `true`, `"1"`, the time, or nothing at all. */
export const isMarker = (value: Node | undefined): boolean =>
  !value || variablesIn(value).every(({ name }) => /^(Date|JSON|String)$/.test(name));
