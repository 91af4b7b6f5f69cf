import { callsIn } from "../handlers/callbacks.ts";
import { isRead, isWrite, type Operation } from "../operations/operation.ts";
import { payloadOf } from "../operations/parts.ts";
import { sitesIn, type Site } from "../operations/reach.ts";
import { canReach, conditionsOn, isAwaitedOrJoined, isLetGo, statementAround } from "../syntax/control.ts";
import { testsIn } from "../syntax/named-values.ts";
import {
  argumentsOf,
  callOn,
  calleeName,
  closest,
  contains,
  endOf,
  isFunction,
  isLoop,
  withWrappers,
  type Body,
  type Node,
} from "../syntax/nodes.ts";
import { liftTo } from "../values/flow.ts";
import { refTo, type Ref } from "../values/frame.ts";
import { callOfSite, nearby, sitesNear } from "../model/nearby.ts";
import { sameResource } from "./relation.ts";
import { canChange, isUnseen, onlyTestsPresence, usesOf, type Act, type Read, type Use } from "./uses.ts";

export interface Pause {
  readonly site: Site;
  readonly operation: Operation;
}

export const waitsLong = ({ does }: Operation): boolean => does === "model" || does === "person";

/** The longest kind of pause between a read and a write, and of those the last. */
export function pauseBetween(body: Ref<Body>, read: Read, act: Act): Pause | undefined {
  const inHelper = pauseInside(act);
  if (inHelper) return { site: act.site, operation: inHelper };
  const [from, to] = [endOf(read.site.call.node), endOf(act.site.call.node)];
  const liesBetween = ({ call }: Site): boolean => from <= endOf(call.node) && endOf(call.node) <= to;
  const isBetween = ({ call, end }: Site): boolean => {
    // A loop that polls reads again after each wait.
    const loop = closest(call.node, isLoop, body.node);
    const polls = loop && contains(loop, read.site.call.node) && !contains(loop, act.site.call.node);
    const isLeftRunning = (outer: Node): boolean =>
      isFunction(outer) && !contains(outer, act.site.call.node) && isLetGo(callOn(withWrappers(outer)) ?? outer);
    return (
      !polls &&
      !closest(call.node, isLeftRunning, body.node) &&
      canReach(read.site.end.node, call.node) &&
      canReach(end.node, act.site.call.node)
    );
  };
  const pauses = sitesNear(body, act.site.call.node)
    .filter(liesBetween)
    .flatMap((site): Pause[] => {
      if (site === read.site || site === act.site || !isBetween(site)) return [];
      // A helper that also reads or writes waits only to try again.
      const onlyWaits = isAwaitedOrJoined(site.end.node) && site.operations.every(({ does }) => does === "wait");
      const operation = site.operations.find((one) => waitsLong(one) || onlyWaits);
      return operation && !(operation.does === "model" && runsBeside(site)) ? [{ site, operation }] : [];
    });
  return (
    pauses.findLast(({ operation }) => waitsLong(operation)) ??
    pauses.at(-1) ??
    consultationsNear(body, act.site.call.node)
      .filter(({ site }) => liesBetween(site) && isBetween(site))
      .find(({ site }) => decides(body, read, site, act))
  );
}

/** The model or person that a helper waits for before it writes. */
export const pauseInside = ({ site: { operations }, operation }: Act): Operation | undefined =>
  operations.slice(0, Math.max(0, operations.indexOf(operation))).findLast(waitsLong);

/** A call that is started as a statement of its own, and that nothing waits for. */
function runsBeside({ end: { node } }: Site): boolean {
  const statement = statementAround(node);
  const waits = (outer: Node): boolean => /^(Await|Yield|Assignment)Expression$/.test(outer.type);
  return statement.type === "ExpressionStatement" && !closest(node, waits, statement);
}

/** The awaited requests to other services, and the calls of functions that cannot be seen into. */
const consultationsNear = nearby(consultationsIn, callOfSite);

function consultationsIn(body: Ref<Body>): Pause[] {
  const sites = new Map(sitesIn(body).map((site) => [site.call.node, site]));
  return callsIn(body).flatMap((node) => {
    const call = refTo(node, body);
    const site = sites.get(node) ?? { call, end: call, operations: [] };
    const asks = ({ does, known, movesMoney }: Operation): boolean =>
      does === "work" || (!!known?.request && !movesMoney && (does === "read" || does === "create"));
    if (!isAwaitedOrJoined(node) || !(site.operations.length > 0 ? site.operations.every(asks) : isUnseen(call)))
      return [];
    const label = site.operations[0]?.label ?? calleeName(node) ?? "";
    return [{ site, operation: { call, end: call, does: "work" as const, label, movesMoney: false } }];
  });
}

/** Whether a call is asked about what was read, and its answer decides the write, or is what gets written back. */
function decides(body: Ref<Body>, read: Read, site: Site, act: Act): boolean {
  const isShown = (use: Use): boolean =>
    canChange(use) && (use.field !== undefined || (!!use.node && contains(site.call.node, use.node)));
  if (!usesOf(body, read, argumentsOf(site.call.node), false).some(isShown)) return false;
  const tests = conditionsOn(act.site.call.node, body.node).flatMap(({ test }) => testsIn(test));
  const answer: Read = {
    site,
    operation: site.operations.find(isRead) ?? site.operations.find(isWrite) ?? read.operation,
  };
  const sent = sameResource(read.operation, act.operation)
    ? payloadOf(act.operation).flatMap((value) => liftTo(body, value))
    : [];
  return (
    (site.operations.length > 0 && usesOf(body, answer, sent, false).length > 0) ||
    tests.some((test) =>
      usesOf(body, answer, [test], false).some(
        (use) => !onlyTestsPresence(test, use) || (site.operations.length === 0 && use.path.length === 0),
      ),
    )
  );
}
