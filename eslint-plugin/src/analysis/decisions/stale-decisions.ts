import { entriesIn } from "../handlers/find.ts";
import type { Handler } from "../handlers/handler.ts";
import { isBookkeeping } from "../operations/bookkeeping.ts";
import { isWrite } from "../operations/operation.ts";
import { operationsIn, sitesIn } from "../operations/reach.ts";
import { isInFile, oncePerPlace, showsInOtherFile } from "../ownership.ts";
import { canReach, catchAround } from "../syntax/control.ts";
import type { Body, Node } from "../syntax/nodes.ts";
import { callersOf, remembered, routeTo, type Frame, type Ref } from "../values/frame.ts";
import { mayDecide } from "./candidates.ts";
import { inputOf, type Input } from "./input.ts";
import { waitsLong } from "./pauses.ts";
import type { Act } from "./protection.ts";
import { readsIn, variableNameOf, type Read } from "./uses.ts";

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
    if (!handler && !mayDecide(body)) continue;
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

/** Deeper helpers are the plumbing that every tool shares, and one fault there would be reported at each of them. */
const MAX_DISTANCE_IN_OTHER_FILE = 2;

/** The function, and each one on the way to its writes. */
function withHelpers(body: Ref<Body>): Ref<Body>[] {
  const frames = new Set(
    operationsIn(body).flatMap((operation) => (isWrite(operation) ? callersOf(operation.call.frame) : [])),
  );
  const isNear = ({ file, depth }: Frame): boolean =>
    depth > body.frame.depth && (file === body.frame.file || depth - body.frame.depth <= MAX_DISTANCE_IN_OTHER_FILE);
  return [body, ...[...frames].flatMap((frame) => (frame.call && isNear(frame) ? { node: frame.call.fn, frame } : []))];
}

/** A cached copy is known to be old, and a count is a limit and not a record. */
function isRecord(read: Read): boolean {
  const { label, known } = read.operation;
  return (
    !/cache/i.test(variableNameOf(read) ?? "") &&
    !/\.(count\w*|aggregate)$/.test(label) &&
    !/^select count\(/i.test(known.statement?.text ?? "")
  );
}

function decisionsIn(body: Ref<Body>): Decision[] {
  const sites = sitesIn(body);
  // What a helper writes around its own model call is that helper's business: usage, errors, history.
  const acts = sites
    .filter(({ operations }) => !operations.some(waitsLong))
    .flatMap((site) => site.operations.filter(isWrite).map((operation) => ({ site, operation })));
  const reads = acts.length > 0 && sites.length > 1 ? readsIn(body).filter(isRecord) : [];
  const candidates = acts.flatMap((act): Decision[] => {
    if (reads.length === 0 || catchAround(act.site.call.node, body.node)) return [];
    const inputs = reads.flatMap((read) => inputOf(body, read, act, reads) ?? []);
    const [first, ...others] = inputs.sort((a, b) => Number(b.relation === "same") - Number(a.relation === "same"));
    return first && !isBookkeeping(act.operation) ? [{ body, act, inputs: [first, ...others], laterActs: [] }] : [];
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
