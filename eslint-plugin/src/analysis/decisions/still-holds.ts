import { ID_FIELD, STATE_FIELD, VERSION_FIELD } from "../heuristics/fields.ts";
import { runtimeFunctionOf, type Protection } from "../model/evidence.ts";
import { isUnderLock, locksRows } from "../model/locks.ts";
import { callsNear, sitesNear } from "../model/nearby.ts";
import { isProtectedBy } from "../model/protection.ts";
import { valuesIn } from "../operations/api.ts";
import { isOnFile, isRead, isWrite, type KnownOperation, type Operation } from "../operations/operation.ts";
import { columnsOf, filterOf, preconditionsOf, subjectOf } from "../operations/parts.ts";
import type { Site } from "../operations/reach.ts";
import { guardedChanges, setsIfAbsent } from "../operations/written.ts";
import { canReach } from "../syntax/control.ts";
import type { Binding } from "../syntax/file-index.ts";
import {
  argumentsOf,
  callTaking,
  contains,
  endOf,
  functionAround,
  propertyNamed,
  startOf,
  variablesIn,
} from "../syntax/nodes.ts";
import type { Body, CallNode } from "../syntax/nodes.ts";
import { bindingOf, variableHolding } from "../syntax/scope.ts";
import { refTo, type Ref } from "../values/frame.ts";
import { sameResource, type Relation } from "./relation.ts";
import { canChange, usesIn, type Act, type Read } from "./uses.ts";

/** Whether the code makes sure, in any way, that what it read still holds when it acts. `since` is the last pause. */
export function stillHolds(body: Ref<Body>, read: Read, act: Act, relation: Relation, since: Site): boolean {
  return (
    hasPrecondition(body, read, act, relation) ||
    isReadAgain(body, read, act, relation, since) ||
    isGuarded(body, read, act, since) ||
    isLocked(read, act) ||
    isClaimed(body, read, since) ||
    isConfirmed(body, read, act, since)
  );
}

/** Whether a lock is held from the read to the act. */
export const isLocked = ({ site, operation }: Read, act: Act, isolates?: (held: Protection) => boolean): boolean =>
  locksRows(operation) || isUnderLock(site.call, act.site.call.node, isolates);

function hasPrecondition(body: Ref<Body>, read: Read, { operation }: Act, relation: Relation): boolean {
  const [conditions, filter] = [preconditionsOf(operation), filterOf(operation)];
  if (
    relation === "same" &&
    (conditions.length > 0 ||
      testsMoreThanIdentity(read.operation, operation) ||
      setsIfAbsent(operation) ||
      guardedChanges(operation).some(({ name }) => !ID_FIELD.test(name)))
  )
    return true;
  // `AND EXISTS (SELECT … FROM suppliers …)` tests a second input in the same statement.
  const table = relation === "same" ? undefined : read.operation.known.statement?.table.replace(/\W/g, "");
  if (
    table &&
    new RegExp(String.raw`\b(from|join) ["\w.]*\b${table}\b`, "i").test(operation.known.statement?.text ?? "")
  )
    return true;
  // So does Prisma's `where: { supplier: { onHold: false } }`.
  const related = relation === "same" ? "" : subjectOf(read.operation);
  if (related && columnsOf(operation).includes(related)) return true;
  if (
    usesIn(body, read, [...conditions, ...filter]).some(
      (use) => use.field !== undefined && canChange(use) && !columnsOf(read.operation).includes(use.field),
    )
  )
    return true;
  // Where there is no filter and no slot for a condition, a version that is sent along can only be meant as a condition.
  return (
    filter.length === 0 &&
    (operation.known.request !== undefined || !operation.known.spec.precondition) &&
    usesIn(body, read, valuesIn(operation.known.api, ["*"])).some(({ field }) => VERSION_FIELD.test(field ?? ""))
  );
}

export function testsMoreThanIdentity(read: KnownOperation, write: KnownOperation): boolean {
  const [columns, picking] = [columnsOf(write), columnsOf(read)];
  return (
    columns.length > 1 &&
    columns.some((column) => !ID_FIELD.test(column) && (STATE_FIELD.test(column) || !picking.includes(column)))
  );
}

function isReadAgain(body: Ref<Body>, read: Read, act: Act, relation: Relation, since: Site): boolean {
  const isSameRead = (operation: Site["operations"][number]): boolean =>
    isRead(operation) && sameResource(operation, read.operation);
  const inHelper = act.site.operations.slice(0, act.site.operations.indexOf(act.operation));
  // One file's path can be spelled in many ways, so any file that the helper reads may be this one.
  if (inHelper.some((one) => isSameRead(one) || (isRead(one) && isOnFile(one) && isOnFile(read.operation))))
    return true;
  return sitesNear(body, act.site.call.node).some(
    (site) =>
      site !== read.site &&
      // What a model's own tools read is no second look by the code that overwrites the record.
      (site !== since || relation !== "same") &&
      site.operations.some(isSameRead) &&
      canReach(since.end.node, site.call.node) &&
      canReach(site.end.node, act.site.call.node),
  );
}

/** Whether a conditional write took the record for this run before the pause, as a job takes a queued row. */
function isClaimed(body: Ref<Body>, read: Read, since: Site): boolean {
  const claims = (one: Operation): boolean =>
    isWrite(one) && sameResource(one, read.operation) && testsMoreThanIdentity(read.operation, one);
  return sitesNear(body, since.call.node).some(
    ({ operations, end }) => endOf(end.node) <= startOf(since.call.node) && operations.some(claims),
  );
}

/** Whether a conditional write on the record comes between the pause and the act. Its refusal is another rule's. */
function isConfirmed(body: Ref<Body>, read: Read, act: Act, since: Site): boolean {
  return sitesNear(body, act.site.call.node).some(
    (site) =>
      site !== act.site &&
      site !== since &&
      since !== read.site &&
      canReach(since.end.node, site.call.node) &&
      canReach(site.end.node, act.site.call.node) &&
      site.operations
        .filter(isWrite)
        .some(
          (operation) =>
            operation.does !== "create" &&
            sameResource(operation, read.operation) &&
            hasPrecondition(body, read, { site, operation }, "same"),
        ),
  );
}

/** The `observe(…)` call around a read, and the variable that holds it. */
export function observationOf({ site }: Read): { call: CallNode; variable: Binding | undefined } | undefined {
  const callback = functionAround(site.call.node);
  const call = callback && callTaking(callback);
  return call && runtimeFunctionOf(refTo(call, site.call)) === "observe"
    ? { call, variable: variableHolding(site.call.frame.file, call) }
    : undefined;
}

export function isGuarded(body: Ref<Body>, read: Read, act: Act, since: Site): boolean {
  const observation = observationOf(read);
  if (!observation) return false;
  if (since === act.site) return isProtectedBy(act.operation, "recheck");
  return callsNear(body, act.site.call.node).some((guard) => {
    if (
      runtimeFunctionOf(refTo(guard, body)) !== "guardDecision" ||
      (since !== read.site && startOf(guard) < endOf(since.end.node))
    )
      return false;
    const inputs = propertyNamed(argumentsOf(guard)[0], "inputs")?.value;
    const isListed =
      inputs?.type !== "ArrayExpression" ||
      contains(inputs, observation.call) ||
      inputs.elements.some((input) => input?.type !== "Identifier") ||
      variablesIn(inputs).some((input) => bindingOf(body.frame.file, input) === observation.variable);
    return isListed && (contains(guard, act.site.call.node) || canReach(guard, act.site.call.node));
  });
}
