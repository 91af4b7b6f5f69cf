import type { StaleDecision } from "../../analysis/decisions/stale-decisions.ts";
import { attempt } from "../../fixes/edit/rewrite.ts";
import type { Fix } from "../../fixes/fix.ts";
import { guardWrite } from "./guard.ts";
import { addPrecondition } from "../../fixes/decisions/precondition.ts";

/** The store's own precondition leaves no gap between the check and the write, so it comes first. */
export function protectDecision(decision: StaleDecision): Fix[] {
  // With no pause to look across, reading again adds nothing, and a person's edit takes no lock.
  if (decision.act.operation.known.sdk.isEditedByPeople && decision.inputs.every(({ pause }) => !pause)) return [];
  return [addPrecondition, guardWrite].flatMap((repair) =>
    attempt(decision.at.frame, (rewrite) => repair(rewrite, decision)),
  );
}
