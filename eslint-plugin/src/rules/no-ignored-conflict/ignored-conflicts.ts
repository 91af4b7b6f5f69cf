import { decidingFunctionsIn, ownFaults, placeFor } from "../../analysis/decisions/deciding-functions.ts";
import type { DecidingFunction } from "../../analysis/decisions/deciding-functions.ts";
import { isOutward } from "../../analysis/decisions/marks.ts";
import { sameResource } from "../../analysis/decisions/relation.ts";
import type { Act } from "../../analysis/decisions/uses.ts";
import { callsIn } from "../../analysis/handlers/callbacks.ts";
import { entriesIn } from "../../analysis/handlers/find.ts";
import type { Handler } from "../../analysis/handlers/handler.ts";
import { SUCCESS_FLAG } from "../../analysis/heuristics/failures.ts";
import { TIME_FIELD } from "../../analysis/heuristics/fields.ts";
import { locksRows } from "../../analysis/model/locks.ts";
import { sitesNear } from "../../analysis/model/nearby.ts";
import { isBookkeeping } from "../../analysis/operations/bookkeeping.ts";
import { isRead, isSynchronous, isWrite, operationOf } from "../../analysis/operations/operation.ts";
import type { KnownOperation } from "../../analysis/operations/operation.ts";
import { sitesIn, type Site } from "../../analysis/operations/reach.ts";
import { guardedChanges } from "../../analysis/operations/written.ts";
import { canReach, catchAround, conditionsOn, isDiscarded, isLetGo } from "../../analysis/syntax/control.ts";
import { returnedBy } from "../../analysis/syntax/file-index.ts";
import {
  argumentsOf,
  calleeName,
  contains,
  endOf,
  isCall,
  isFunction,
  propertyNamed,
  receiverOf,
  spells,
  startOf,
  unwrap,
} from "../../analysis/syntax/nodes.ts";
import type { Body, CallNode, Node } from "../../analysis/syntax/nodes.ts";
import { refTo, remembered, routeTo, type Frame, type Ref } from "../../analysis/values/frame.ts";
import { constantString } from "../../analysis/values/resolve.ts";
import { MAY_BE_CONDITIONAL, MAY_WRITE } from "../../catalog/queries.ts";
import { quietConditionOf, silenceOf, type Condition } from "./conditions.ts";
import { ALL_TELLS, resultUseOf } from "./result-use.ts";

/** A conditional write after which the code goes on alike whether or not it took effect. */
export interface IgnoredConflict {
  readonly body: Ref<Body>;
  readonly act: Act;
  readonly condition: Condition;
  /** What follows, and takes the write for done. */
  readonly sequel: Ref | undefined;
  /** Where to report it, in the checked file. */
  readonly at: Ref;
  readonly handler: Handler | undefined;
}

export const ignoredConflictsIn = (frame: Frame): IgnoredConflict[] =>
  ownFaults(frame, foundIn, ({ act }) => act.site.call);

const foundIn = remembered((program: Ref): IgnoredConflict[] => {
  const found = new Map<Node, IgnoredConflict>();
  for (const { body, handler } of [...decidingFunctionsIn(program), ...conditionalWriters(program.frame)]) {
    for (const site of sitesIn(body)) {
      const fault = found.has(site.call.node) ? undefined : faultAt(body, site, handler);
      const at = fault && placeFor(program.frame, site.call, handler);
      if (fault && at) found.set(site.call.node, { ...fault, body, at, handler });
    }
  }
  return [...found.values()];
});

/** A condition is itself the evidence that the code is raced, so any function may hold this fault. */
function conditionalWriters(frame: Frame): DecidingFunction[] {
  const mayWrite = (call: CallNode): boolean => {
    const name = calleeName(call) ?? "";
    return MAY_WRITE.test(name) && (name !== "set" || spells(call, /^NX$/i));
  };
  return entriesIn(frame).flatMap(({ body, handler }) => {
    const calls = handler || !isFunction(body.node) ? [] : callsIn(body).filter(mayWrite);
    const textsGiven = (call: CallNode): string[] =>
      [call, receiverOf(call)]
        .filter(isCall)
        .flatMap((one) => argumentsOf(one).map((node) => constantString(refTo(node, body)) ?? ""));
    const isConditional = (text: string): boolean => MAY_BE_CONDITIONAL.test(text);
    if (calls.length === 0 || !(spells(body.node, MAY_BE_CONDITIONAL) || calls.flatMap(textsGiven).some(isConditional)))
      return [];
    const writes = calls.flatMap((call) => operationOf(refTo(call, body)) ?? []).filter(isWrite);
    return writes.some((write) => isIgnoredAt(write) && quietConditionOf(body, write)) ? { body, handler } : [];
  });
}

const isIgnoredAt = (write: KnownOperation): boolean => resultUseOf(write.end, silenceOf(write)) === "ignored";

function faultAt(
  body: Ref<Body>,
  site: Site,
  handler: Handler | undefined,
): Pick<IgnoredConflict, "act" | "condition" | "sequel"> | undefined {
  for (const operation of site.operations.filter(isWrite)) {
    const act = { site, operation };
    const condition = isIgnored(body, act) && quietConditionOf(body, operation);
    if (!condition || isReadBack(body, act) || isHeld(body, act)) continue;
    const sequel = sequelOf(body, act, handler);
    // Losing a claim is often fine: the other run does the work. It is a fault if this run goes on as the winner.
    // A test of `updatedAt` often guards mere tidying up, which may as well be skipped.
    const isSure = condition.kind === "version" && !TIME_FIELD.test(condition.name);
    if (isSure || (sequel && !catchAround(site.call.node, body.node))) return { act, condition, sequel };
  }
  return undefined;
}

/** Whether each helper hands the result on, and this function then drops it. */
function isIgnored(body: Ref<Body>, { site, operation }: Act): boolean {
  const { spec, sdk } = operation.known;
  if (spec.count === undefined && !spec.refuses && sdk.failure !== "status") return false;
  const [own, ...inner] = [...routeTo(operation.call).slice(body.frame.depth, -1), operation.end];
  // A promise that nobody awaits is another rule's fault.
  const isDropped = isLetGo(site.end.node) && !isSynchronous(operation);
  return (
    own !== undefined &&
    !isDropped &&
    resultUseOf(own, inner.length > 0 ? ALL_TELLS : silenceOf(operation)) === "ignored" &&
    inner.every((stop) => resultUseOf(stop, ALL_TELLS) === "returned")
  );
}

const isReadBack = (body: Ref<Body>, { site, operation }: Act): boolean =>
  sitesNear(body, site.call.node).some(
    ({ call, operations }) =>
      call !== site.call &&
      canReach(site.end.node, call.node) &&
      operations.some((one) => isRead(one) && sameResource(one, operation)),
  );

/** A row that this run has locked and read cannot have changed since. */
const isHeld = (body: Ref<Body>, { site, operation }: Act): boolean =>
  sitesNear(body, site.call.node).some(
    ({ end, operations }) =>
      endOf(end.node) <= startOf(site.call.node) &&
      canReach(end.node, site.call.node) &&
      !isDiscarded(end.node) &&
      operations.some((one) => isRead(one) && locksRows(one) && sameResource(one, operation)),
  );

function sequelOf(body: Ref<Body>, { site, operation }: Act, handler: Handler | undefined): Ref | undefined {
  // After a debit that was refused, even a row in the ledger is wrong.
  const isDebit = guardedChanges(operation).some(({ isRelative }) => isRelative);
  // What is done whether or not the write is tried does not rest on it.
  const branch = conditionsOn(site.call.node, body.node).find(({ encloses }) => encloses)?.test.parent;
  const follows = (node: Node): boolean => canReach(site.end.node, node) && (!branch || contains(branch, node));
  const act = sitesNear(body, site.call.node).find(
    (other) =>
      other !== site &&
      follows(other.call.node) &&
      other.operations.some(
        (one) => one.does === "model" || (isWrite(one) && (isOutward(one, body) || (isDebit && !isBookkeeping(one)))),
      ),
  );
  if (act || !isFunction(body.node)) return act?.call;
  const isTool = handler?.spec.kind === "tool" && handler.fn.node === body.node;
  const saysDone = (value: Node): boolean => {
    const flag = propertyNamed(unwrap(value), SUCCESS_FLAG)?.value;
    return flag ? flag.type === "Literal" && flag.value === true : isTool;
  };
  const mayAnswer =
    handler !== undefined || sitesIn(body).some(({ operations }) => operations.some(({ does }) => does === "model"));
  const answer = mayAnswer
    ? returnedBy(body.frame.file, body.node).find((value) => follows(value) && saysDone(value))
    : undefined;
  return answer && refTo(answer, body);
}
