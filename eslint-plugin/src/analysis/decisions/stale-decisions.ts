import { wordsIn } from "../../catalog/conventions.ts";
import { entriesIn } from "../handlers/find.ts";
import type { Handler } from "../handlers/handler.ts";
import { isBookkeeping } from "../operations/bookkeeping.ts";
import { isOnFile, isPause, isRead, isSynchronous, isWrite } from "../operations/operation.ts";
import type { KnownOperation, Operation } from "../operations/operation.ts";
import { addressOf, fieldsOf, payloadOf } from "../operations/parts.ts";
import { operationsIn, sitesIn, type Site } from "../operations/reach.ts";
import { isInFile, oncePerPlace, showsInOtherFile } from "../ownership.ts";
import { canReach, catchAround, conditionsOn, isAwaited } from "../syntax/control.ts";
import { closest, contains, isLoop, startOf, type Body, type Node } from "../syntax/nodes.ts";
import { liftTo, trace } from "../values/flow.ts";
import { callersOf, remembered, routeTo, type Frame, type Ref } from "../values/frame.ts";
import { isProtected, type Act } from "./protection.ts";
import { relationOf, type Relation } from "./relation.ts";
import { canChange, onlyTestsPresence, readsIn, testsIn, usesOf, type Read, type Use } from "./uses.ts";

export interface Pause {
  readonly site: Site;
  readonly operation: Operation;
}

/** A read that a write depends on, and that nothing checks again. */
export interface Input extends Read {
  readonly relation: Relation;
  /** Undefined for a plain read-modify-write. */
  readonly pause: Pause | undefined;
  /** All that the decision takes from it. */
  readonly uses: readonly Use[];
}

export interface Decision {
  readonly body: Ref<Body>;
  readonly act: Act;
  readonly inputs: readonly [Input, ...Input[]];
  /** Further writes that rest on the same read. */
  readonly laterActs: Act[];
}

export interface StaleDecision extends Decision {
  /** Where to report it, in the checked file. */
  readonly at: Ref;
  readonly handler: Handler | undefined;
}

export function staleDecisionsIn(frame: Frame): StaleDecision[] {
  const actsIn = (program: Ref): Ref[] => foundIn(program).map(({ act }) => act.site.call);
  return oncePerPlace(
    foundIn({ node: frame.file.ast, frame }).filter(({ act }) => !showsInOtherFile(frame, act.site.call, actsIn)),
  );
}

const foundIn = remembered(({ frame }: Ref): StaleDecision[] => {
  const byAct = new Map<Node, StaleDecision>();
  for (const { body, handler } of entriesIn(frame)) {
    for (const decision of (handler ? withHelpers(body) : [body]).flatMap(decisionsIn)) {
      // Any function that waits on a model or a person can be raced. The others need a handler to show it.
      const canBeRaced =
        handler !== undefined ||
        decision.act.operation.known.sdk.isSharedByRuns ||
        decision.inputs.some(({ pause }) => pause && waitsLong(pause.operation));
      const { call } = decision.act.site;
      const at = routeTo(call).findLast((stop) => isInFile(frame, stop)) ?? handler?.declaration;
      if (canBeRaced && at && !byAct.has(call.node)) byAct.set(call.node, { ...decision, at, handler });
    }
  }
  return [...byAct.values()];
});

/** The function, and each one on the way to its writes. */
function withHelpers(body: Ref<Body>): Ref<Body>[] {
  const frames = new Set(
    operationsIn(body).flatMap((operation) => (isWrite(operation) ? callersOf(operation.call.frame) : [])),
  );
  return [
    body,
    ...[...frames].flatMap((frame) =>
      frame.call && frame.depth > body.frame.depth ? { node: frame.call.fn, frame } : [],
    ),
  ];
}

const waitsLong = ({ does }: Operation): boolean => does === "model" || does === "person";

function decisionsIn(body: Ref<Body>): Decision[] {
  const sites = sitesIn(body);
  const acts = sites.flatMap((site) => site.operations.filter(isWrite).map((operation) => ({ site, operation })));
  const reads = acts.length > 0 && sites.length > 1 ? readsIn(body) : [];
  const candidates = acts.flatMap((act): Decision[] => {
    if (catchAround(act.site.call.node, body.node) || isBookkeeping(act.operation)) return [];
    const inputs = reads.flatMap((read) => inputOf(body, read, act) ?? []);
    const [first, ...others] = inputs.sort((a, b) => Number(b.relation === "same") - Number(a.relation === "same"));
    return first ? [{ body, act, inputs: [first, ...others], laterActs: [] }] : [];
  });

  // One stale read is one fault, however many writes follow it. The write after the pause tells most.
  const kept: Decision[] = [];
  const hasPause = ({ inputs }: Decision): number => Number(inputs.some(({ pause }) => pause));
  for (const candidate of candidates.sort((a, b) => hasPause(b) - hasPause(a))) {
    const { node } = candidate.act.site.call;
    const twin = kept.find(({ inputs, act }) => {
      const onOnePath =
        act.site === candidate.act.site || canReach(act.site.end.node, node) || canReach(node, act.site.call.node);
      return onOnePath && candidate.inputs.every((input) => inputs.some(({ site }) => site === input.site));
    });
    if (!twin) kept.push(candidate);
    else if (twin.act.site !== candidate.act.site) twin.laterActs.push(candidate.act);
  }
  return kept;
}

function inputOf(body: Ref<Body>, read: Read, act: Act): Input | undefined {
  const { operation } = act;
  if (read.site === act.site || !canReach(read.site.end.node, act.site.call.node)) return undefined;
  const sent = payloadOf(operation).flatMap((value) => liftTo(body, value));
  const tests = conditionsOn(act.site.call.node, body.node).flatMap(({ test }) => testsIn(test));
  const branchUses = (throughPauses: boolean): Use[] =>
    tests.flatMap((test) =>
      usesOf(body, read, [test], throughPauses).filter(
        (use) => !onlyTestsPresence(test, use) || (throughPauses && usesOf(body, read, [test], false).length === 0),
      ),
    );
  const [allSent, allTested] = [usesOf(body, read, sent, true), branchUses(true)];
  const uses = [...allSent, ...allTested];
  if (!uses.some(canChange)) return undefined;

  const relation = relationOf(body, read, operation);
  const pauses = pausesBetween(body, read, act);
  const pause = pauses.findLast((one) => waitsLong(one.operation)) ?? pauses.at(-1);
  const input: Input = { ...read, relation, pause, uses };
  const isFault =
    relation === "same"
      ? pause && (waitsLong(pause.operation) || !isOnFile(operation))
        ? true
        : isReadModifyWrite(body, input, act, usesOf(body, read, sent, false))
      : pause !== undefined && waitsLong(pause.operation) && isActOn(input, operation, allTested.some(canChange));
  return isFault && !isProtected(body, read, act, relation, pause?.site ?? read.site) ? input : undefined;
}

function pausesBetween(body: Ref<Body>, read: Read, act: Act): Pause[] {
  return sitesIn(body).flatMap((site) => {
    const { node } = site.call;
    const isBetween =
      site === act.site || (canReach(read.site.end.node, node) && canReach(site.end.node, act.site.call.node));
    // A loop that polls reads again after each wait.
    const loop = closest(node, isLoop, body.node);
    if (
      site === read.site ||
      !isBetween ||
      (loop && contains(loop, read.site.call.node) && !contains(loop, act.site.call.node))
    )
      return [];
    const operations =
      site === act.site ? site.operations.slice(0, site.operations.indexOf(act.operation)) : site.operations;
    // A helper that also reads or writes waits only to try again.
    const isOnlyPause = !operations.some((one) => isRead(one) || isWrite(one)) && site !== act.site;
    const operation = operations.find(
      (one) => waitsLong(one) || (isPause(one) && isOnlyPause && isAwaited(site.end.node)),
    );
    return operation ? [{ site, operation }] : [];
  });
}

function isReadModifyWrite(body: Ref<Body>, input: Input, { operation, site }: Act, sent: readonly Use[]): boolean {
  // Nothing else in the process can come between two synchronous calls, and only a file is open to other processes.
  if (isOnFile(operation) ? isChosenByCaller(operation) : isSynchronous(operation)) return false;
  if (startOf(site.call.node) < startOf(input.site.call.node)) return false;
  if (operation.does === "replace") return sent.some(canChange);
  const written = fieldsOf(operation);
  if (written.length === 0) return operation.does === "update" && sent.some(canChange) && !operation.known.statement;
  return written.some(({ name, value }) => {
    const isOwnOldValue = ({ field, path }: Use): boolean =>
      [field, ...path].some((part) => part !== undefined && wordsIn(part).join() === wordsIn(name).join());
    return usesOf(body, input, liftTo(body, value), false).some((use) => canChange(use) && isOwnOldValue(use));
  });
}

/** A file whose whole path is an input is the user's document, not state that agents share. */
function isChosenByCaller(operation: KnownOperation): boolean {
  let [hasInput, hasName] = [false, false];
  for (const path of addressOf(operation)) {
    trace(path, (origin) => {
      const node = origin.kind === "expression" ? origin.ref.node : undefined;
      hasInput ||= origin.kind === "parameter" && origin.fn.node.parent.type !== "MethodDefinition";
      hasName ||=
        (node?.type === "Literal" || node?.type === "TemplateLiteral") &&
        /\.\w{2,5}\W*$/.test(node.type === "Literal" ? String(node.value) : (node.quasis.at(-1)?.value.raw ?? ""));
      return true;
    });
  }
  return hasInput && !hasName;
}

/** Whether a write to something else is an act that the read allowed or sized. */
function isActOn({ relation, operation: read }: Input, write: KnownOperation, isBranchedOn: boolean): boolean {
  if (isOnFile(read) || isOnFile(write)) return false;
  if (write.movesMoney) return relation === "about" || isBranchedOn;
  const isAct = write.does !== "create" || write.known.request !== undefined;
  return isAct && relation === "about" && isBranchedOn;
}
