import type { Handler } from "../handlers/handler.ts";
import { holdsSettings } from "../handoffs/state-files.ts";
import { CACHED } from "../heuristics/accessors.ts";
import { HOLDS_MONEY } from "../heuristics/harm.ts";
import { isBookkeeping } from "../operations/bookkeeping.ts";
import { isOnFile, isRead } from "../operations/operation.ts";
import { sitesIn, type Site } from "../operations/reach.ts";
import { changesOf, isSum } from "../operations/written.ts";
import { canReach, catchAround } from "../syntax/control.ts";
import { findAll, type Body, type Node } from "../syntax/nodes.ts";
import { remembered, type Frame, type Ref } from "../values/frame.ts";
import { soleExpression } from "../values/resolve.ts";
import { namesStakes } from "./candidates.ts";
import { canBeRaced, checksNear } from "./check-then-act.ts";
import { isLimit, type Check } from "./check.ts";
import { actsIn, ownFaults, placeFor, racedFunctionsIn } from "./deciding-functions.ts";
import { inFileStore } from "./file-stores.ts";
import { isHarmful } from "./harm.ts";
import { inputOf, type Decision, type Input } from "./input.ts";
import { isTally } from "./limits.ts";
import { lostEntriesIn } from "./lost-entries.ts";
import { isQueued } from "./marks.ts";
import { takesTurns } from "./overlap.ts";
import { waitsLong } from "./pauses.ts";
import { sameResource } from "./relation.ts";
import { canChange, readsBehind, readsNear, variableNameOf, type Act, type Read } from "./uses.ts";

export interface StaleDecision extends Decision {
  /** Where to report it, in the checked file. */
  readonly at: Ref;
  readonly handler: Handler | undefined;
  /** A change meanwhile would often do no harm. */
  readonly isDoubtful: boolean;
}

export const staleDecisionsIn = (frame: Frame): StaleDecision[] =>
  ownFaults(frame, foundIn, ({ act }) => act.site.call);

const foundIn = remembered((program: Ref): StaleDecision[] => {
  const byAct = new Map<Node, StaleDecision>();
  for (const { body, handler } of racedFunctionsIn(program)) {
    for (const decision of decisionsIn(body, handler)) {
      // Any function that waits on a model or a person can be raced. The others need a handler, or much at stake.
      const isRaced =
        handler !== undefined ||
        decision.act.operation.known.sdk.isSharedByRuns ||
        (namesStakes(body) && addsToBalance(decision.act)) ||
        decision.inputs.some(({ pause }) => pause && waitsLong(pause.operation));
      const { call } = decision.act.site;
      const at = placeFor(program.frame, call, handler);
      if (!isRaced || !at || byAct.has(call.node)) continue;
      // A file has no writers but the program, whose callers may queue up for it.
      if (isOnFile(decision.act.operation) && takesTurns(decision.inputs[0].site.call, "every")) continue;
      const isDoubtful = !isHarmful(body, decision.inputs, decision.act, handler);
      byAct.set(call.node, { ...decision, at, handler, isDoubtful });
    }
  }
  const alone = (body: Ref<Body>): Decision[] => decisionsIn(body, undefined);
  for (const decision of [...inFileStore(program.frame, alone), ...lostEntriesIn(program.frame, alone)]) {
    const { call } = decision.act.site;
    const isDoubtful = isOnFile(decision.act.operation) && holdsSettings(decision.act.operation);
    if (!byAct.has(call.node)) byAct.set(call.node, { ...decision, at: call, handler: undefined, isDoubtful });
  }
  return [...byAct.values()];
});

/** The new balance is worked out in the program, so of two payments at once only one is counted. */
const addsToBalance = ({ operation }: Act): boolean =>
  !isOnFile(operation) &&
  changesOf(operation).some(
    ({ name, value, isRelative }) =>
      HOLDS_MONEY.test(name) &&
      !isRelative &&
      !!value &&
      findAll((soleExpression(value) ?? value).node, isSum).length > 0,
  );

/** Limits and "already done?" tests have a rule of their own. What else the act takes from that read is left for this. */
function isSelfCheck(check: Check, input: Input, act: Act): boolean {
  if (check.read.site !== input.site) return false;
  if (isLimit(check) || check.mark.site === act.site || !act.operation.movesMoney) return true;
  return input.uses.filter(canChange).every(({ field }) => check.gate?.uses.some((use) => use.field === field));
}

/** A helper that reads more than this gathers the set-up for a run. */
const MAX_READS_FOR_RECORD = 5;

/** A cached copy is known to be old, and a count is a limit and not a record. */
const isRecord = (read: Read): boolean =>
  !CACHED.test(variableNameOf(read) ?? "") &&
  !isTally(read.operation) &&
  (isOnFile(read.operation) || read.site.operations.filter(isRead).length <= MAX_READS_FOR_RECORD);

function decisionsIn(body: Ref<Body>, handler: Handler | undefined): Decision[] {
  const acts = actsIn(body).filter(({ operation }) => !isQueued(operation));
  if (sitesIn(body).length < 2) return [];
  const isOwnFault = (input: Input, act: Act): boolean =>
    !checksNear(body, input.site.call.node).some(
      (check) => canBeRaced(check, handler) && isSelfCheck(check, input, act),
    );
  const candidates = acts.flatMap((act): Decision[] => {
    const reads = readsBehind(body, act, readsNear(body, act.site.call.node)).filter(isRecord);
    if (reads.length === 0 || catchAround(act.site.call.node, body.node)) return [];
    const inputs = reads
      .flatMap((read) => inputOf(body, read, act, reads) ?? [])
      .filter((input) => isOwnFault(input, act));
    const [first, ...others] = inputs.sort((a, b) => Number(b.relation === "same") - Number(a.relation === "same"));
    return first && !isBookkeeping(act.operation) ? [{ body, act, inputs: [first, ...others], laterActs: [] }] : [];
  });

  // One stale read is one fault, however many writes follow it. The write after the pause tells most.
  const kept: Decision[] = [];
  const byRead = new Map<Site, Decision[]>();
  const hasPause = ({ inputs }: Decision): number => Number(inputs.some(({ pause }) => pause));
  for (const candidate of candidates.sort((a, b) => hasPause(b) - hasPause(a))) {
    const { node } = candidate.act.site.call;
    const onOnePath = ({ site }: Act): boolean =>
      site === candidate.act.site || canReach(site.end.node, node) || canReach(node, site.call.node);
    const twin = byRead.get(candidate.inputs[0].site)?.find(({ inputs, act }) => {
      // One lock cures every branch of a load and save.
      const sharesLock =
        isOnFile(act.operation) &&
        sameResource(act.operation, candidate.act.operation) &&
        hasPause(candidate) === Number(inputs.some(({ pause }) => pause));
      return (
        (onOnePath(act) || sharesLock) &&
        candidate.inputs.every((input) => inputs.some(({ site }) => site === input.site))
      );
    });
    if (twin) {
      if (twin.act.site !== candidate.act.site) twin.laterActs.push(candidate.act);
      continue;
    }
    // A finding is named after its first input, which should be one that no other on its path has told of.
    const isTold = (input: Input): boolean =>
      input.relation !== "same" && (byRead.get(input.site) ?? []).some(({ act }) => onOnePath(act));
    const first = candidate.inputs.find((input) => !isTold(input)) ?? candidate.inputs[0];
    const decision: Decision = { ...candidate, inputs: [first, ...candidate.inputs.filter((one) => one !== first)] };
    kept.push(decision);
    for (const { site } of candidate.inputs) byRead.set(site, [...(byRead.get(site) ?? []), decision]);
  }
  return kept;
}
