import { actsIn, ownFaults, placeFor, racedFunctionsIn } from "../../analysis/decisions/deciding-functions.ts";
import type { DecidingFunction } from "../../analysis/decisions/deciding-functions.ts";
import { gatesOn } from "../../analysis/decisions/gates.ts";
import { isState, type Input } from "../../analysis/decisions/input.ts";
import { isTally } from "../../analysis/decisions/limits.ts";
import { isQueued } from "../../analysis/decisions/marks.ts";
import { pauseBetween, waitsLong } from "../../analysis/decisions/pauses.ts";
import { relationOf } from "../../analysis/decisions/relation.ts";
import { canChange, readsNear, usesOf, type Act, type Read } from "../../analysis/decisions/uses.ts";
import { callsIn } from "../../analysis/handlers/callbacks.ts";
import { handlersIn } from "../../analysis/handlers/find.ts";
import type { Handler } from "../../analysis/handlers/handler.ts";
import { VERSION_FIELD } from "../../analysis/heuristics/fields.ts";
import { CARRIES_VERSION } from "../../analysis/heuristics/records.ts";
import { MONEY_URL } from "../../analysis/heuristics/requests.ts";
import { linksOf } from "../../analysis/operations/api.ts";
import { isOnFile, isRead, type KnownOperation } from "../../analysis/operations/operation.ts";
import { payloadOf, subjectOf } from "../../analysis/operations/parts.ts";
import { operationsIn } from "../../analysis/operations/reach.ts";
import { isConditional } from "../../analysis/operations/written.ts";
import { canReach, conditionsOn } from "../../analysis/syntax/control.ts";
import {
  argumentsOf,
  calleeName,
  closest,
  contains,
  findAll,
  isCall,
  keyName,
  spells,
} from "../../analysis/syntax/nodes.ts";
import type { Body, Node } from "../../analysis/syntax/nodes.ts";
import { liftTo } from "../../analysis/values/flow.ts";
import { fileFrame, refTo, remembered, type Frame, type Ref } from "../../analysis/values/frame.ts";
import { constantString, soleExpression } from "../../analysis/values/resolve.ts";

/** A decision that waits in a queue, with nothing by which its job could tell that it is outdated. */
export interface QueuedDecision extends DecidingFunction {
  readonly input: Input;
  readonly send: Act;
  /** The job and its act, where they are in sight. */
  readonly job: { readonly handler: Handler; readonly act: Act } | undefined;
  readonly at: Ref;
  readonly isDoubtful: boolean;
}

export const queuedDecisionsIn = (frame: Frame): QueuedDecision[] =>
  ownFaults(frame, foundIn, ({ send }) => send.site.call);

const foundIn = remembered((program: Ref): QueuedDecision[] =>
  racedFunctionsIn(program).flatMap(({ body, handler }) =>
    actsIn(body).flatMap((send) => {
      const reads = isQueued(send.operation) ? readsNear(body, send.site.call.node).toReversed() : [];
      const at = reads.length > 0 ? placeFor(program.frame, send.site.call, handler) : undefined;
      const [fault] = reads.flatMap((read) => faultOf({ body, handler }, read, send) ?? []);
      return at && fault ? { ...fault, body, handler, send, at } : [];
    }),
  ),
);

function faultOf(
  { body, handler }: DecidingFunction,
  read: Read,
  send: Act,
): Pick<QueuedDecision, "input" | "job" | "isDoubtful"> | undefined {
  const { node } = send.site.call;
  if (isOnFile(read.operation) || isTally(read.operation) || !canReach(read.site.end.node, node)) return undefined;
  const pause = pauseBetween(body, read, send);
  const wasJudged = pause !== undefined && waitsLong(pause.operation);
  if ((!handler && !wasJudged) || relationOf(body, read, send.operation) !== "about") return undefined;

  const sent = payloadOf(send.operation).flatMap((value) => liftTo(body, value));
  if (carriesVersion(body, read, sent)) return undefined;
  const carried = usesOf(body, read, sent, true).filter(canChange);
  const states = gatesOn(body, read, node).flatMap(({ uses }) => uses.filter(isState));
  const tests = conditionsOn(node, body.node).map(({ test }) => test);
  const direct = usesOf(body, read, tests, false);
  const judged = wasJudged
    ? usesOf(body, read, tests, true).filter((use) => canChange(use) && !direct.some((one) => one.node === use.node))
    : [];
  if (states.length + judged.length === 0 && !(wasJudged && carried.length > 0)) return undefined;

  const input: Input = { ...read, relation: "about", pause, uses: [...carried, ...states, ...judged] };
  const names = namesOf(send.operation);
  const consumer = consumerOf(send.operation, names, handler);
  if (consumer) {
    const act = blindActOf(consumer, read.operation, carried.length > 0 || judged.length > 0);
    return act && { input, job: { handler: consumer, act }, isDoubtful: false };
  }
  // A job that is given only ids has to read for itself.
  if (carried.length === 0) return undefined;
  const isWeighty = names.some((name) => MONEY_URL.test(name)) && states.length + judged.length > 0;
  return { input, job: undefined, isDoubtful: !(wasJudged && (isWeighty || (states.length > 0 && judged.length > 0))) };
}

function carriesVersion(body: Ref<Body>, read: Read, sent: readonly Node[]): boolean {
  return (
    sent.some((node) => spells(soleExpression(refTo(node, body))?.node ?? node, CARRIES_VERSION)) ||
    usesOf(body, read, sent, false).some(({ field }) => VERSION_FIELD.test(field ?? ""))
  );
}

/** What the queue, the event or the task is called. */
const namesOf = ({ known: { api } }: KnownOperation): string[] =>
  linksOf(api).flatMap(({ call }) =>
    argumentsOf(call.node)
      .slice(0, 2)
      .flatMap((node) =>
        [[], ["name"], ["id"], ["QueueUrl"]].flatMap((path) => constantString(refTo(node, call), path) ?? []),
      ),
  );

function consumerOf(
  send: KnownOperation,
  names: readonly string[],
  producer: Handler | undefined,
): Handler | undefined {
  const files = new Set(linksOf(send.known.api).map(({ call }) => call.frame.file));
  const jobs = [...files].flatMap((file) => handlersIn(fileFrame(send.call.frame.world, file)));
  return jobs.find(({ spec, framework, name, declaration, fn }) => {
    if (spec.kind !== "job" || framework !== send.known.sdk.name || fn.node === producer?.fn.node) return false;
    const call = isCall(declaration.node) ? declaration.node : closest(declaration.node, isCall);
    if (!spec.trigger) return name !== undefined && names.includes(name);
    const options = (call ? argumentsOf(call) : []).filter(
      (node) => !contains(node, fn.node) || fn.frame !== declaration.frame,
    );
    const own = options
      .flatMap((node) => findAll(node, (inner) => inner.type === "Property"))
      .flatMap((entry) => (keyName(entry) === spec.trigger ? constantString(refTo(entry.value, declaration)) : []));
    return names.some((one) => own.includes(one));
  });
}

/** The job's act on account of the record, if the job never looks at that record itself. */
function blindActOf({ fn }: Handler, read: KnownOperation, isDecided: boolean): Act | undefined {
  const acts = actsIn(fn);
  const isOnRecord = (one: KnownOperation): boolean => subjectOf(one) === subjectOf(read);
  const checks =
    operationsIn(fn).some((one) => isRead(one) && isOnRecord(one)) ||
    acts.some(({ operation }) => isOnRecord(operation) && isConditional(operation)) ||
    callsIn(fn).some((call) => calleeName(call) === "guardDecision");
  if (checks) return undefined;
  return acts.find(
    ({ operation }) => operation.movesMoney || (isDecided && operation.does !== "create" && isOnRecord(operation)),
  );
}
