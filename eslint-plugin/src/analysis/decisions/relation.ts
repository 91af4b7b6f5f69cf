import { NOT_AN_ID } from "../heuristics/accessors.ts";
import { ID_FIELD } from "../heuristics/fields.ts";
import { ONLY_ADDS_REMARKS, OWN_ID } from "../heuristics/records.ts";
import { operationsBehind } from "../model/claims.ts";
import { sitesNear } from "../model/nearby.ts";
import { functionsCalledBy } from "../operations/callees.ts";
import { routeOf } from "../operations/http.ts";
import { isWrite, type KnownOperation } from "../operations/operation.ts";
import { addressOf, columnsOf, filterOf, payloadOf, resourceOf, subjectOf } from "../operations/parts.ts";
import type { Site } from "../operations/reach.ts";
import { isAwaited } from "../syntax/control.ts";
import { argumentsOf, calleeName, isCall, spells, startOf, unwrap, type Body, type Node } from "../syntax/nodes.ts";
import { derivesFrom, liftTo, trace } from "../values/flow.ts";
import { refTo, remembered, sameRef, type Ref } from "../values/frame.ts";
import { callsIn, namesIn, type Origin } from "../values/origin.ts";
import { usesIn, usesOf, type Read, type Use } from "./uses.ts";

/** `same`: the write changes the record that was read. `about`: it is an act that concerns that record. */
export type Relation = "same" | "about" | "none";

export const sameStore = ({ known: a }: KnownOperation, { known: b }: KnownOperation): boolean =>
  a.sdk === b.sdk || Boolean((a.request && b.request) || (a.statement && b.statement));

export const sameResource = (a: KnownOperation, b: KnownOperation): boolean =>
  sameStore(a, b) &&
  resourceOf(a) !== undefined &&
  (resourceOf(a) === resourceOf(b) || putsBack(a, b) || putsBack(b, a));

/** A record that is read under `key(id)`, and stored whole under `key(record.id)`. */
function putsBack(read: KnownOperation, write: KnownOperation): boolean {
  if (read.does !== "read" || write.does !== "replace" || subjectOf(read) !== subjectOf(write)) return false;
  const isOwnId = (origin: Origin): boolean =>
    OWN_ID.test(namesIn(origin.path).at(-1) ?? "") &&
    callsIn(origin.path).some(
      (call) =>
        sameRef(call, read.call) ||
        (isCall(call.node) &&
          argumentsOf(call.node).some((node) => operationsBehind(refTo(node, call)).includes(read))),
    );
  return /\w/.test(subjectOf(read)) && addressOf(write).some((part) => derivesFrom(part, isOwnId));
}

export function relationOf(body: Ref<Body>, read: Read, write: KnownOperation): Relation {
  if (sameResource(read.operation, write)) {
    const picksRecords = filterOf(write).length > 0 && filterOf(read.operation).length > 0;
    if (write.does !== "create" && (!picksRecords || picksSameRecord(body, read, write))) return "same";
  } else if (write.known.request && !ONLY_ADDS_REMARKS.test(routeOf(write.known.request))) {
    // `POST /orders/7/cancel` changes what `GET /orders/7` gave.
    const { request } = read.operation.known;
    const isOneRecord = request !== undefined && /\w\/\*$/.test(routeOf(request));
    if (isOneRecord && resourceOf(write)?.startsWith(`${resourceOf(read.operation)}/`)) return "same";
  }
  return sharesId(body, read, [...addressOf(write), ...payloadOf(write)]) ? "about" : "none";
}

/** The inputs of the function that the values are made from. */
const inputsIn = (body: Ref<Body>, values: readonly Ref[]): Set<string> =>
  new Set(values.flatMap((value) => liftTo(body, value)).flatMap((node) => inputsOf(refTo(node, body))));

const inputsOf = remembered((value: Ref): string[] => {
  const inputs: string[] = [];
  const visit = (origin: Origin): boolean => {
    if (origin.kind === "parameter") {
      const members = namesIn(origin.path);
      if (!NOT_AN_ID.test(members.at(-1) ?? origin.name))
        inputs.push([startOf(origin.fn.node), origin.index, ...members].join("."));
    }
    // An operation's arguments are not in its result.
    const calls =
      origin.kind === "expression"
        ? [refTo(unwrap(origin.ref.node), origin.ref), ...callsIn(origin.path)]
        : callsIn(origin.path);
    return !calls.some(({ node }) => isCall(node) && isAwaited(node));
  };
  // A helper's result is taken to hold its arguments.
  const until = (ref: Ref): boolean => {
    const node = unwrap(ref.node);
    return ref.frame === value.frame && isCall(node) && functionsCalledBy(refTo(node, ref)).length > 0;
  };
  trace(value, visit, { until });
  return inputs;
});

/** `rows.map((row) => row.id)` */
const listsIds = (node: Node): boolean => isCall(node) && calleeName(node) === "map" && spells(node, OWN_ID);

/** By ids that the read was given, or by the id of a record that it gave. A further id means another record. */
function picksSameRecord(body: Ref<Body>, read: Read, write: KnownOperation): boolean {
  const [before, now] = [inputsIn(body, filterOf(read.operation)), inputsIn(body, filterOf(write))];
  const nodes = filterOf(write).flatMap((value) => liftTo(body, value));
  const isOwnId = ({ field = "" }: Use): boolean => OWN_ID.test(field) || columnsOf(write).includes(field);
  const isJustAdded = (site: Site): boolean =>
    site.operations.some(
      (operation) =>
        operation.does === "create" &&
        isWrite(operation) &&
        sameResource(operation, write) &&
        usesOf(body, { site, operation }, nodes, false).length > 0,
    );
  if (sitesNear(body, read.site.call.node).some((site) => site !== read.site && isJustAdded(site))) return false;
  return (
    ((before.size === 0 || now.size > 0) && [...now].every((input) => before.has(input))) ||
    usesIn(body, read, filterOf(write)).some(isOwnId) ||
    (nodes.some(listsIds) && usesIn(body, read, filterOf(write)).length > 0)
  );
}

function sharesId(body: Ref<Body>, read: Read, values: readonly Ref[]): boolean {
  const ids = inputsIn(body, addressOf(read.operation));
  if ([...inputsIn(body, values)].some((input) => ids.has(input))) return true;
  const nodes = values.flatMap((value) => liftTo(body, value));
  return usesOf(body, read, nodes, false).some(({ field }) => field !== undefined && ID_FIELD.test(field));
}
