import { attached } from "../attached.ts";
import { DECODES, ENVELOPE, GIVES_RECORD, HOLDS_WRAPPING, TELLS_PRESENCE } from "../heuristics/accessors.ts";
import { FIXED_FIELD, ID_FIELD } from "../heuristics/fields.ts";
import { callOfSite, nearby } from "../model/nearby.ts";
import { functionsCalledBy, functionsLinkedTo } from "../operations/callees.ts";
import { isPause, isRead, type KnownOperation, type Operation } from "../operations/operation.ts";
import { filterOf, payloadOf } from "../operations/parts.ts";
import { sitesIn, type Site } from "../operations/reach.ts";
import { conditionsOn, isAwaitedOrJoined, isDiscarded, isReturned } from "../syntax/control.ts";
import { namesBoundBy } from "../syntax/file-index.ts";
import { testsIn } from "../syntax/named-values.ts";
import {
  argumentsOf,
  callOn,
  callTaking,
  calleeName,
  contains,
  endOf,
  functionAround,
  isCall,
  keyName,
  memberOn,
  stringOf,
  unwrap,
  withWrappers,
} from "../syntax/nodes.ts";
import type { Body, CallNode, Node } from "../syntax/nodes.ts";
import { ELEMENT, placeInPattern } from "../syntax/scope.ts";
import { liftTo, trace } from "../values/flow.ts";
import { callersOf, refTo, remembered, sameRef, type Ref } from "../values/frame.ts";
import { callsIn, isCallStep, stopsOn, type Origin, type Path, type Trail } from "../values/origin.ts";
import { calleesOf, resolve, soleExpression } from "../values/resolve.ts";

/** A call whose value comes from a read. */
export interface Read {
  readonly site: Site;
  readonly operation: KnownOperation;
}

export interface Act {
  readonly site: Site;
  readonly operation: KnownOperation;
}

export function readsIn(body: Ref<Body>): Read[] {
  return sitesIn(body).flatMap((site) => {
    const first = isDiscarded(site.end.node) ? undefined : site.operations.find(isRead);
    if (!first || sameRef(first.call, site.call)) return first ? [{ site, operation: first }] : [];
    return readsGiving(site, site.call).map((operation) => ({ site, operation }));
  });
}

/** Those of a helper's reads that a value is made from. */
function readsGiving({ operations }: Site, value: Ref): KnownOperation[] {
  const found = new Set<KnownOperation>();
  const madeAt = (place: Ref): Operation | undefined =>
    operations.find(({ call }) => call.frame === place.frame && call.node === unwrap(place.node));
  const visit = (origin: Origin): boolean => {
    const operation = origin.kind === "expression" ? madeAt(origin.ref) : undefined;
    if (operation && isRead(operation)) found.add(operation);
    return !operation;
  };
  // Where the client comes from is a long way, and tells nothing more.
  trace(value, visit, { byType: true, functionsRunBy: functionsLinkedTo, until: (ref) => !!madeAt(ref) });
  return [...found];
}

export const readsNear = nearby(readsIn, callOfSite);

/** A part of what was read that some expression depends on. */
export interface Use {
  /** The members that lead to it from the read's result, as far as they are exact. */
  readonly path: readonly string[];
  /** The record's field, where it is one and not the whole record. */
  readonly field: string | undefined;
  /** The expression that takes it. */
  readonly node: Node | undefined;
  /** The way from the expression that was asked about back to the read. */
  readonly trail: Trail | undefined;
}

const LIST_MEMBER = /^(\d+|\[\]|length|size)$/;

/** What of the read reaches the expressions: directly, or also by way of a model's or a person's answer. */
export function usesOf(body: Ref<Body>, read: Read, nodes: readonly Node[], throughPauses: boolean): Use[] {
  return usesAmong(read, resultsReaching(body, nodes, throughPauses));
}

/** The same for an expression that may lie in a helper, which is given what was read. */
export const usesAt = (body: Ref<Body>, read: Read, value: Ref): Use[] =>
  value.frame === body.frame ? usesOf(body, read, [value.node], false) : usesAmong(read, resultsIn(body, value, false));

/** What of the read reaches some parts of an operation, field by field also where a helper is given the whole record. */
export const usesIn = (body: Ref<Body>, read: Read, values: readonly Ref[]): Use[] =>
  values.flatMap((value) => {
    const uses = usesOf(body, read, liftTo(body, value), false);
    const isInHelper = value.frame !== body.frame && callersOf(value.frame).includes(body.frame);
    const exact = isInHelper && uses.length > 0 ? usesAt(body, read, value) : [];
    return exact.length > 0 ? exact : uses;
  });

function usesAmong(read: Read, results: readonly Result[]): Use[] {
  return results.flatMap((origin) => {
    if (unwrap(origin.ref.node) !== read.site.end.node) return [];
    // In `const { order, customer } = await loadBoth()`, each member is a record of its own.
    const [member, ...path] = origin.path;
    const own = typeof member === "string" ? readsByMember(read.site).get(member) : undefined;
    if (!own) return useOf(read, origin.path.length > 0 ? origin : { ...origin, path: pathGivenBy(read) });
    return own.includes(read.operation) ? useOf(read, { ...origin, path }) : [];
  });
}

/** The part of the record that a helper such as `balanceOf` gives, if it always gives that one. */
function pathGivenBy({ site, operation }: Read): Path {
  const known = pathsGiven(site);
  if (sameRef(operation.call, site.call) || known.has(operation)) return known.get(operation) ?? [];
  const isResult = ({ node, frame }: Ref): boolean =>
    frame === operation.end.frame && unwrap(node) === operation.end.node;
  const paths = resolve(site.call, [], { until: isResult, byType: true, functionsRunBy: functionsLinkedTo }).flatMap(
    (origin) => (origin.kind === "expression" && isResult(origin.ref) ? [origin.path] : []),
  );
  const [first = []] = paths;
  const isOneField = paths.every((path) => membersIn(path).join() === membersIn(first).join());
  return known.set(operation, isOneField ? first : []).get(operation) ?? [];
}

const pathsGiven = attached<Site, Map<KnownOperation, Path>>(() => new Map());

const readsByMember = attached((site: Site): Map<string | undefined, KnownOperation[]> => {
  const object = site.operations.filter(isRead).length > 1 ? soleExpression(site.call) : undefined;
  const entries = object?.node.type === "ObjectExpression" ? object.node.properties : [];
  const found = entries.flatMap((entry) =>
    object && entry.type === "Property"
      ? [[keyName(entry), readsGiving(site, refTo(entry.value, object))] as const]
      : [],
  );
  return new Map(found.filter(([, reads]) => reads.length === 1));
});

function resultsReaching(body: Ref<Body>, nodes: readonly Node[], throughPauses: boolean): Result[] {
  const cache = resultsUsed(body)[throughPauses ? "throughPauses" : "direct"];
  return nodes.flatMap((node) => {
    let origins = cache.get(node);
    if (!origins) cache.set(node, (origins = resultsIn(body, refTo(node, body), throughPauses)));
    return origins;
  });
}

const LATEST = 12;

/** Of a long function's reads, those that an act can rest on: the latest, those that it sends, and those in its latest tests. */
export function readsBehind(body: Ref<Body>, { site, operation }: Act, reads: readonly Read[]): readonly Read[] {
  if (reads.length <= LATEST) return reads;
  const earlier = reads.filter((read) => endOf(read.site.call.node) <= endOf(site.call.node));
  const sent = [...payloadOf(operation), ...filterOf(operation)].flatMap((value) => liftTo(body, value));
  const tests = conditionsOn(site.call.node, body.node)
    .slice(0, LATEST)
    .flatMap(({ test }) => testsIn(test));
  const used = new Set(resultsReaching(body, [...sent, ...tests], true).map(({ ref }) => unwrap(ref.node)));
  return earlier.filter((read, at) => at >= earlier.length - LATEST || used.has(read.site.end.node));
}

type Result = Extract<Origin, { kind: "expression" }>;

const resultsUsed = remembered(() => ({ direct: new Map<Node, Result[]>(), throughPauses: new Map<Node, Result[]>() }));

const sitesByEnd = remembered(
  (body: Ref<Body>) => new Map<Node, Site>(sitesIn(body).map((site) => [site.end.node, site])),
);

/** The calls in the function whose results reach an expression. */
function resultsIn(body: Ref<Body>, value: Ref, throughPauses: boolean): Result[] {
  const sites = sitesByEnd(body);
  const helpers = callersOf(value.frame).filter(({ depth }) => depth > body.frame.depth);
  const isOutside = ({ node, frame }: Ref): boolean =>
    !helpers.includes(frame) && (frame !== body.frame || !contains(body.node, node));
  // A helper's result is taken to depend on all its arguments: its branches matter as much as its data.
  const until = (ref: Ref): boolean => {
    const node = unwrap(ref.node);
    if (
      isOutside(ref) ||
      node.type === "ConditionalExpression" ||
      (node.type === "LogicalExpression" && node.operator === "&&")
    )
      return true;
    return (
      isCall(node) && (sites.has(node) || isUnseen(refTo(node, ref)) || functionsCalledBy(refTo(node, ref)).length > 0)
    );
  };
  const results: Result[] = [];
  const visit = (origin: Origin): boolean => {
    // What another program answers is its own word, whatever it was asked.
    if (origin.kind !== "expression")
      return throughPauses || !callsIn(origin.path).some(({ node }) => isAwaitedOrJoined(node));
    const node = unwrap(origin.ref.node);
    if (isOutside(origin.ref) || !isCall(node)) return !isOutside(origin.ref);
    results.push(origin);
    const site = sites.get(node);
    return site ? throughPauses && site.operations.some(isPause) : throughPauses || !isAwaitedOrJoined(node);
  };
  trace(value, visit, { until });
  return results;
}

/** Whether a call is of a function that is only declared, or whose file is missing. */
export function isUnseen(call: Ref<CallNode>): boolean {
  const { node } = call;
  return (
    node.type === "CallExpression" &&
    node.callee.type === "Identifier" &&
    calleesOf(call).every(({ kind }) => kind === "opaque")
  );
}

function useOf({ site, operation }: Read, origin: Origin): Use {
  const isResponse = operation.known.request !== undefined && sameRef(operation.call, site.call);
  const isStatus = isResponse && origin.path[0] === "status";
  const names = membersIn(origin.path);
  const inexact = names.findIndex((name) => name === ELEMENT || name.includes("."));
  const taking = stopsOn(origin.trail).findLast(({ ref, whole }) => whole && !isCall(unwrap(ref.node)));
  return {
    path: isStatus ? ["ok"] : inexact < 0 ? names : names.slice(0, inexact),
    field: isStatus
      ? undefined
      : names.findLast((name, at) => !LIST_MEMBER.test(name) && !(at === 0 && ENVELOPE.test(name))),
    node: taking?.ref.node,
    trail: origin.trail,
  };
}

/** The members of the data itself: a method's name is none, and what follows a search is any element's. */
function membersIn(path: Path): string[] {
  const names: string[] = [];
  for (const step of path) {
    if (!isCallStep(step)) {
      names.push(String(step));
      continue;
    }
    const method = names.pop() ?? "";
    const field = method === "get" && names.at(-1) !== "headers" ? stringOf(argumentsOf(step.node)[0]) : undefined;
    if (field !== undefined) names.push(field);
    else if (/^(find|at|findLast)$/.test(method)) names.push(ELEMENT);
    else if (!DECODES.test(method)) break;
  }
  return names;
}

/** Whether the used part can change while the record stays the same record. */
export const canChange = ({ field }: Use): boolean =>
  field === undefined || !(ID_FIELD.test(field) || FIXED_FIELD.test(field));

export const isOrder = (test: Node): boolean => test.type === "BinaryExpression" && /^[<>]=?$/.test(test.operator);

/** Whether a test asks only if the record was found, or the read worked. */
export function onlyTestsPresence(test: Node, { field, path }: Use): boolean {
  if (field !== undefined) return false;
  if (TELLS_PRESENCE.test(path.at(-1) ?? "")) return true;
  if (test.type !== "BinaryExpression") return !isCall(test);
  const isNothing = (side: Node): boolean =>
    (side.type === "Literal" && side.value === null) || (side.type === "Identifier" && side.name === "undefined");
  return isNothing(test.left) || isNothing(test.right);
}

/** What the code calls the value that was read: `order` in `const order = …` and in `const [order] = …`. */
export function variableNameOf({ site }: Read): string | undefined {
  let value = withWrappers(site.end.node);
  // Also from inside `step.run(() => …)`, `observe(…)` and `(await …).rows[0]`.
  for (let outer = outerValue(value); outer; outer = outerValue(value)) value = withWrappers(outer);
  const { parent } = value;
  const pattern =
    parent?.type === "VariableDeclarator" ? parent.id : parent?.type === "AssignmentExpression" ? parent.left : null;
  // In `const { status } = …` no name stands for the whole record.
  const wholes = namesBoundBy(pattern).filter((id) =>
    placeInPattern(id).path.every((name) => ENVELOPE.test(name) || LIST_MEMBER.test(name)),
  );
  const fromHelper = GIVES_RECORD.exec(calleeName(site.call.node) ?? "");
  const name = wholes.find((id) => !HOLDS_WRAPPING.test(id.name))?.name;
  return (
    name ??
    (fromHelper && site.operations[0]?.call.node !== site.call.node
      ? `${fromHelper[1]?.toLowerCase()}${fromHelper[2]}`
      : undefined)
  );
}

function outerValue(node: Node): Node | undefined {
  const callback = isReturned(node) ? functionAround(node) : undefined;
  return memberOn(node) ?? callOn(node) ?? (callback && callTaking(callback));
}
