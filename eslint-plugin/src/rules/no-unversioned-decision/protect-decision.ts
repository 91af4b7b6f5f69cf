import type { StaleDecision } from "../../analysis/decisions/stale-decisions.ts";
import { gatesBefore, isFilled, type Gate } from "../../analysis/decisions/gates.ts";
import { TOUCHED } from "../../analysis/heuristics/records.ts";
import { sitesIn } from "../../analysis/operations/reach.ts";
import { changesOf, sameName } from "../../analysis/operations/written.ts";
import { canReach } from "../../analysis/syntax/control.ts";
import { holdLock } from "../../fixes/decisions/hold-lock.ts";
import { hasBlindWriter } from "../../fixes/decisions/other-writers.ts";
import { attempt } from "../../fixes/edit/rewrite.ts";
import { offer, type Repair } from "../../fixes/fix.ts";
import { refuse } from "../../fixes/refusals.ts";
import { guardWrite } from "./guard.ts";
import { addPrecondition } from "../../fixes/decisions/precondition.ts";

/** The store's own precondition leaves no gap between the check and the write, so it comes first. */
export function protectDecision(decision: StaleDecision): Repair {
  if (decision.inputs.some(({ hasFreshVersion }) => hasFreshVersion)) return refuse("freshVersion");
  // With no pause to look across, reading again adds nothing, and a person's edit takes no lock.
  if (decision.act.operation.known.sdk.isEditedByPeople && decision.inputs.every(({ pause }) => !pause))
    return refuse("editedByPeople");
  if (onlyFillsInOnTheWay(decision)) return refuse("stopsRequest");
  const conditional = attempt(decision.at.frame, (rewrite) => addPrecondition(rewrite, decision));
  const guarded = attempt(decision.at.frame, (rewrite) => guardWrite(rewrite, decision));
  return offer([...conditional.fixes, ...guarded.fixes], guarded);
}

/** A request sets an empty column, and goes on to its real work. Nothing would try it again after a refusal. */
function onlyFillsInOnTheWay({ body, handler, inputs, act }: StaleDecision): boolean {
  if (handler?.spec.kind === "tool" || handler?.spec.kind === "job" || act.operation.does !== "update") return false;
  const [change, ...others] = changesOf(act.operation).filter(({ name }) => !TOUCHED.test(name));
  const isEmpty = ({ test, holds, uses }: Gate): boolean =>
    holds !== undefined &&
    isFilled(test.node, holds) === false &&
    uses.some(({ field }) => sameName(field, change?.name));
  return (
    others.length === 0 &&
    gatesBefore(body, inputs[0], act).some(isEmpty) &&
    sitesIn(body).some(({ call }) => call !== act.site.call && canReach(act.site.end.node, call.node))
  );
}

/** Where nothing is waited for in between, a lock changes no answer, so it comes first. */
export function orLock({ at, body, inputs, act, laterActs }: StaleDecision, atWrite: Repair): Repair {
  const [read, ...others] = inputs;
  if (
    others.length > 0 ||
    read.pause ||
    read.relation !== "same" ||
    act.operation.known.request ||
    act.operation.known.sdk.isEditedByPeople ||
    hasBlindWriter(act.operation)
  )
    return atWrite;
  const locked = holdLock(at.frame, { body, read, mark: act, effect: laterActs.at(-1) });
  return offer([...locked.fixes, ...atWrite.fixes], atWrite);
}
