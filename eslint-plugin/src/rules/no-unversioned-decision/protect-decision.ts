import type { StaleDecision } from "../../analysis/decisions/stale-decisions.ts";
import { holdLock } from "../../fixes/decisions/hold-lock.ts";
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
  const conditional = attempt(decision.at.frame, (rewrite) => addPrecondition(rewrite, decision));
  const guarded = attempt(decision.at.frame, (rewrite) => guardWrite(rewrite, decision));
  return offer([...conditional.fixes, ...guarded.fixes], guarded);
}

/** Where nothing is waited for in between, a lock changes no answer, so it comes first. */
export function orLock({ at, body, inputs, act, laterActs }: StaleDecision, atWrite: Repair): Repair {
  const [read, ...others] = inputs;
  if (
    others.length > 0 ||
    read.pause ||
    read.relation !== "same" ||
    act.operation.known.request ||
    act.operation.known.sdk.isEditedByPeople
  )
    return atWrite;
  const locked = holdLock(at.frame, { body, read, mark: act, effect: laterActs.at(-1) });
  return offer([...locked.fixes, ...atWrite.fixes], atWrite);
}
