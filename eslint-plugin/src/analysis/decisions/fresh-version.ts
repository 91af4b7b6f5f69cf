import { VERSION_FIELD } from "../heuristics/fields.ts";
import { filterOf, payloadOf, preconditionsOf } from "../operations/parts.ts";
import type { Site } from "../operations/reach.ts";
import { canReach, conditionsOn } from "../syntax/control.ts";
import { testsIn } from "../syntax/named-values.ts";
import type { Body } from "../syntax/nodes.ts";
import { liftTo } from "../values/flow.ts";
import type { Ref } from "../values/frame.ts";
import { sameResource } from "./relation.ts";
import { canChange, onlyTestsPresence, readsNear, usesOf, type Act, type Read, type Use } from "./uses.ts";

/**
 * Whether the write's condition is a version that was fetched after the pause, and for nothing else.
 * It always matches, so it lets the old decision overwrite whatever was saved meanwhile.
 */
export function takesFreshVersion(body: Ref<Body>, read: Read, { site, operation }: Act, pause: Site): boolean {
  const lifted = (values: readonly Ref[]): Ref["node"][] => values.flatMap((value) => liftTo(body, value));
  const isVersion = ({ field }: Use): boolean => VERSION_FIELD.test(field ?? "");
  const later = readsNear(body, site.call.node).filter(
    (other) =>
      sameResource(other.operation, read.operation) &&
      canReach(pause.end.node, other.site.call.node) &&
      canReach(other.site.end.node, site.call.node),
  );
  if (later.length === 0) return false;
  const conditions = lifted([...preconditionsOf(operation), ...filterOf(operation)]);
  const payload = lifted(payloadOf(operation));
  const tests = conditionsOn(site.call.node, body.node).flatMap(({ test }) => testsIn(test));
  const onlyGivesVersion = (other: Read): boolean =>
    usesOf(body, other, conditions, false).some(isVersion) &&
    usesOf(body, other, payload, false).filter(canChange).every(isVersion) &&
    tests.every((test) => usesOf(body, other, [test], false).every((use) => onlyTestsPresence(test, use)));
  return (
    later.every(onlyGivesVersion) &&
    !usesOf(body, read, conditions, false).some(canChange) &&
    usesOf(body, read, payload, true).some(canChange)
  );
}
