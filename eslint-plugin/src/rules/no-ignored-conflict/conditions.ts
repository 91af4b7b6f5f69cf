import { callsIn } from "../../analysis/handlers/callbacks.ts";
import { ID_FIELD, TIME_FIELD } from "../../analysis/heuristics/fields.ts";
import { CLAIM, EXPECTED, HOLDER, OWN_ID, REVISION, UNIQUE_COLUMN } from "../../analysis/heuristics/records.ts";
import { linksAfter } from "../../analysis/operations/api.ts";
import { comparisonsOf, textOf, turnsOn } from "../../analysis/operations/filters.ts";
import type { KnownOperation } from "../../analysis/operations/operation.ts";
import { columnsOf, filterOf, preconditionsOf, subjectOf } from "../../analysis/operations/parts.ts";
import { changesOf, insertsIfAbsent, sameName, setsIfAbsent, type Change } from "../../analysis/operations/written.ts";
import { accessPath, calleeName, endOf, findAll, keyName, spells, startOf } from "../../analysis/syntax/nodes.ts";
import type { Body, Node } from "../../analysis/syntax/nodes.ts";
import type { Ref } from "../../analysis/values/frame.ts";
import { resolve, soleExpression } from "../../analysis/values/resolve.ts";
import { SETS_IF_EQUAL, SILENT_IN_RESULT, THROWS_ON_MISS, factsOfDialect } from "../../catalog/queries.ts";
import { ALL_TELLS, type Silence } from "./result-use.ts";

/** What a conditional write asks of the store. `version`: is it still as it was? `claim`: am I the first? */
export interface Condition {
  readonly kind: "version" | "claim";
  /** The column or option, for a message. */
  readonly name: string;
}

/** The condition of a write that resolves, and does not throw, when the condition fails. */
export function quietConditionOf(body: Ref<Body>, write: KnownOperation): Condition | undefined {
  const { spec, sdk, request } = write.known;
  if (request) {
    const isQuiet = sdk.failure === "status" && preconditionsOf(write).some(isGiven);
    return isQuiet ? { kind: "version", name: "If-Match" } : undefined;
  }
  if (calleeName(write.call.node) === "exec")
    return watches(body, write) ? { kind: "version", name: "WATCH" } : undefined;
  if (spec.count && preconditionsOf(write).some(isGiven)) return { kind: "version", name: "what was read" };
  const isClaimed = (): boolean => CLAIM.test(subjectOf(write));
  if (setsIfAbsent(write)) {
    if (spells(write.call.node, SETS_IF_EQUAL)) return { kind: "version", name: "the old value" };
    return !spec.synchronous && isClaimed() ? { kind: "claim", name: "NX" } : undefined;
  }
  if (insertsIfAbsent(write)) return isClaimed() ? { kind: "claim", name: "a unique key" } : undefined;
  if (write.does === "create" || spec.count === undefined || throwsOnMiss(write)) return undefined;

  const tests = comparisonsOf(write);
  const [version] =
    [...tests].find(([column, how]) => how === "equal" && REVISION.test(column) && isVersionTest(write, column)) ?? [];
  if (version) return { kind: "version", name: version };
  // A write to all rows in some state is a sweep, and finding none is normal.
  const isOneRecord = [...tests].some(([column, how]) => how === "equal" && UNIQUE_COLUMN.test(column));
  // "Unless it is done" only keeps a state from going back.
  const isExclusive = ({ name, isRelative, constant }: Change): boolean =>
    [...tests].some(
      ([column, how]) =>
        sameName(column, name) &&
        (how === "equal" ||
          (how === "order"
            ? isRelative
            : how === "unequal" && constant !== undefined && textOf(write).split(constant).length > 2)),
    );
  const guard = isOneRecord
    ? changesOf(write).find(
        (change) => (!ID_FIELD.test(change.name) || HOLDER.test(change.name)) && isExclusive(change),
      )
    : undefined;
  return guard && { kind: "claim", name: guard.name };
}

const isGiven = (value: Ref): boolean => resolve(value).some(({ kind }) => kind !== "absent");

const watches = (body: Ref<Body>, { call }: KnownOperation): boolean =>
  callsIn(body).some((node) => calleeName(node) === "watch" && endOf(node) <= startOf(call.node));

const linkNames = (write: KnownOperation): string[] => linksAfter(write.call).map(({ name }) => name);

function throwsOnMiss(write: KnownOperation): boolean {
  const links = linkNames(write);
  const hasLink = (pattern: RegExp): boolean => links.some((name) => pattern.test(name));
  // With `upsert`, a miss tries an insert, which the unique key refuses.
  return THROWS_ON_MISS.some((all) => all.every(hasLink)) || turnsOn(write, "upsert");
}

/** A `version` may also be part of the key, as in a table of releases. Then it is neither raised nor expected. */
function isVersionTest(write: KnownOperation, column: string): boolean {
  if (!TIME_FIELD.test(column) && changesOf(write).some(({ name }) => sameName(name, column))) return true;
  const values = filterOf(write).map((value) => soleExpression(value) ?? value);
  const paths = values.flatMap(({ node }) =>
    findAll(node, (inner): inner is Node => accessPath(inner) !== undefined).map((one) => accessPath(one)?.names ?? []),
  );
  const isByOwnId = columnsOf(write).some((name) => OWN_ID.test(name));
  return paths.some(
    (names) =>
      EXPECTED.test(names.at(-1) ?? "") ||
      (isByOwnId && names.length > 1 && sameName(names.at(-1), column) && !isColumn(write, names)),
  );
}

/** Drizzle's `docs.version` names the column, and is no value. */
const isColumn = (write: KnownOperation, names: readonly string[]): boolean =>
  factsOfDialect(write.known.sdk).hasColumnObjects === true && names.at(-2) === subjectOf(write);

export function silenceOf(write: KnownOperation): Silence {
  const { sdk, spec, request } = write.known;
  if (request) return { members: /^(json|text|headers|body)$/, isAlwaysTruthy: true };
  const { tellsOnlyWith } = factsOfDialect(sdk);
  if (!tellsOnlyWith) {
    return spec.count ? { members: SILENT_IN_RESULT, isAlwaysTruthy: spec.count !== "length" } : ALL_TELLS;
  }
  const options = findAll(write.end.node, (node) => node.type === "Property").map(keyName);
  const given = [...linkNames(write), ...options];
  const silent = Object.entries(tellsOnlyWith).flatMap(([member, part]) => (given.includes(part) ? [] : member));
  return { members: new RegExp(`^(${silent.join("|")})$`), isAlwaysTruthy: true };
}
