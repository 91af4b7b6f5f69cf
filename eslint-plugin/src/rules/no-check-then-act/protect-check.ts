import { isLimit, type Race } from "../../analysis/decisions/check-then-act.ts";
import { gatesOn } from "../../analysis/decisions/gates.ts";
import type { Input } from "../../analysis/decisions/input.ts";
import { changesOf } from "../../analysis/decisions/written.ts";
import { attempt, need, type Rewrite } from "../../fixes/edit/rewrite.ts";
import type { Description, Fix } from "../../fixes/fix.ts";
import { countFirst } from "./count-first.ts";
import { guardLimit, onlyDecides } from "./invariant.ts";
import { addPrecondition } from "../../fixes/decisions/precondition.ts";

export function protectCheck(race: Race): Fix[] {
  // Two debits that both fit should both succeed. A precondition on the old value would refuse the second.
  const isRelative = changesOf(race.mark.operation).some((change) => change.isRelative);
  const repairs = isLimit(race) || !race.effect ? [countFirst, guardLimit, ...(isRelative ? [] : [compareFirst])] : [];
  return repairs.flatMap((repair) => attempt(race.at.frame, (rewrite) => repair(rewrite, race))).slice(0, 2);
}

function compareFirst(rewrite: Rewrite, race: Race): Description {
  const { body, read, mark, pause } = race;
  need(race.asks === "record" && onlyDecides(race));
  const uses = gatesOn(body, read, mark.site.call.node).flatMap((gate) =>
    gate.uses.filter(({ field }) => field !== undefined),
  );
  const input: Input = { ...read, relation: "same", pause, uses };
  need(uses.length > 0);
  return addPrecondition(rewrite, { ...race, act: mark, inputs: [input], laterActs: [] });
}
