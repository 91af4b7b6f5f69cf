import type { Race } from "../../analysis/decisions/check-then-act.ts";
import { isLimit } from "../../analysis/decisions/check.ts";
import { gatesOn } from "../../analysis/decisions/gates.ts";
import type { Input } from "../../analysis/decisions/input.ts";
import { changesOf } from "../../analysis/operations/written.ts";
import { attempt, need, type Rewrite } from "../../fixes/edit/rewrite.ts";
import { offer, type Description, type Repair } from "../../fixes/fix.ts";
import { refuse } from "../../fixes/refusals.ts";
import { countFirst } from "./count-first.ts";
import { guardLimit, onlyDecides } from "./invariant.ts";
import { addPrecondition } from "../../fixes/decisions/precondition.ts";

export function protectCheck(race: Race): Repair {
  // Two debits that both fit should both succeed. A precondition on the old value would refuse the second.
  const isRelative = changesOf(race.mark.operation).some((change) => change.isRelative);
  if (race.effect && !isLimit(race)) return refuse("claimFirst");
  const by = (repair: typeof guardLimit): Repair => attempt(race.at.frame, (rewrite) => repair(rewrite, race));
  const guarded = by(guardLimit);
  const fixes = [...by(countFirst).fixes, ...guarded.fixes, ...(isRelative ? [] : by(compareFirst).fixes)];
  return offer(fixes.slice(0, 2), guarded);
}

function compareFirst(rewrite: Rewrite, race: Race): Description {
  const { body, read, mark, pause } = race;
  need(race.asks === "record" && onlyDecides(race), "claimFirst");
  const uses = gatesOn(body, read, mark.site.call.node).flatMap((gate) =>
    gate.uses.filter(({ field }) => field !== undefined),
  );
  const input: Input = { ...read, relation: "same", pause, uses };
  need(uses.length > 0, "notAColumn");
  return addPrecondition(rewrite, { ...race, act: mark, inputs: [input], laterActs: [] });
}
