import { isLimit, type Race } from "../../analysis/decisions/check-then-act.ts";
import { attempt, need, type Rewrite } from "../edit/rewrite.ts";
import type { Description, Fix } from "../fix.ts";
import { actOnce } from "./act-once.ts";
import { countFirst } from "./count-first.ts";
import { guardLimit } from "./invariant.ts";
import { LOCK_NOTE, holdLock } from "./lock.ts";

export function protectCheck(race: Race): Fix[] {
  const repairs = isLimit(race) || !race.effect ? [countFirst, guardLimit, takeTurns] : [actOnce, takeTurns];
  return repairs.flatMap((repair) => attempt(race.at.frame, (rewrite) => repair(rewrite, race))).slice(0, 2);
}

/** Under one lock, the function's own test is the invariant, and a second caller meets its own refusal. */
function takeTurns(rewrite: Rewrite, race: Race): Description {
  const { body, read, mark, effect, handler } = race;
  const pauses = holdLock(rewrite, { body, handler, read: read.site, act: mark });
  need(pauses.every(({ does, known }) => does !== "person" && !known?.spec.durable));
  const title = "Hold a lock from the test to the write";
  if (pauses.length > 0)
    return { title, unsafe: `Other callers wait while this one does, for up to five minutes. ${LOCK_NOTE}` };
  const gap = effect && !isLimit(race) ? " A run that dies between the act and the mark still acts again." : "";
  return { title, note: LOCK_NOTE + gap };
}
