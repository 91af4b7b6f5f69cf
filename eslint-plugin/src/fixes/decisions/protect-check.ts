import { isLimit, type Race } from "../../analysis/decisions/check-then-act.ts";
import { gatesOn } from "../../analysis/decisions/gates.ts";
import type { MemoryRace } from "../../analysis/decisions/in-memory.ts";
import type { Input } from "../../analysis/decisions/input.ts";
import { changesOf } from "../../analysis/decisions/written.ts";
import type { Operation } from "../../analysis/operations/operation.ts";
import { canReach } from "../../analysis/syntax/control.ts";
import { attempt, need, type Rewrite } from "../edit/rewrite.ts";
import type { Description, Fix } from "../fix.ts";
import { actOnce } from "./act-once.ts";
import { countFirst } from "./count-first.ts";
import { guardLimit, onlyDecides } from "./invariant.ts";
import { LOCK_NOTE, holdLock } from "./lock.ts";
import { addPrecondition } from "./precondition.ts";

export function protectCheck(race: Race): Fix[] {
  // Two debits that both fit should both succeed. A precondition on the old value would refuse the second.
  const isRelative = changesOf(race.mark.operation).some((change) => change.isRelative);
  const forLimit = [countFirst, guardLimit, ...(isRelative ? [takeTurns, compareFirst] : [compareFirst, takeTurns])];
  const repairs = isLimit(race) || !race.effect ? forLimit : [actOnce, takeTurns];
  return repairs.flatMap((repair) => attempt(race.at.frame, (rewrite) => repair(rewrite, race))).slice(0, 2);
}

function compareFirst(rewrite: Rewrite, race: Race): Description {
  const { body, read, mark, effect, pause } = race;
  need(race.asks === "record" && onlyDecides(race) && !(effect && canReach(effect.site.end.node, mark.site.call.node)));
  const uses = gatesOn(body, read, mark.site.call.node).flatMap((gate) =>
    gate.uses.filter(({ field }) => field !== undefined),
  );
  const input: Input = { ...read, relation: "same", pause, uses };
  need(uses.length > 0);
  return addPrecondition(rewrite, { ...race, act: mark, inputs: [input], laterActs: [] });
}

const TITLE = "Hold a lock from the test to the write";

/** Under one lock, the function's own test is the invariant, and a second caller meets its own refusal. */
function takeTurns(rewrite: Rewrite, race: Race): Description {
  const { body, read, mark, effect, handler } = race;
  const writes = [mark.site.call] as const;
  const pauses = holdLock(rewrite, { body, handler, read: read.site.call.node, writes, target: mark.operation });
  const gap = effect && !isLimit(race) ? " A run that dies between the act and the mark still acts again." : "";
  return describeLock(pauses, LOCK_NOTE + gap);
}

export function protectVariable({ handler, read, at, variable }: MemoryRace): Fix[] {
  return attempt(at.frame, (rewrite) => {
    const pauses = holdLock(rewrite, {
      body: handler.fn,
      handler,
      read: read.node,
      writes: [at],
      target: variable.id.name,
    });
    return describeLock(pauses, "The variable still counts for this process only, and until it restarts.");
  });
}

function describeLock(pauses: readonly Operation[], note: string): Description {
  need(pauses.every(({ does, known }) => does !== "person" && !known?.spec.durable));
  if (pauses.length === 0) return { title: TITLE, note };
  return { title: TITLE, unsafe: `Other callers wait while this one does, for up to five minutes. ${note}` };
}
