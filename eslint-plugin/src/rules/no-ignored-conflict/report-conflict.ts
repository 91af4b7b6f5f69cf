import type { IgnoredConflict } from "./ignored-conflicts.ts";
import { nounOf } from "../../analysis/decisions/tool-loop.ts";
import { runsPerItem } from "../../analysis/handlers/retries.ts";
import { statementsOf } from "../../analysis/syntax/control.ts";
import { closest, contains, functionAround, isLoop } from "../../analysis/syntax/nodes.ts";
import { sameRef } from "../../analysis/values/frame.ts";
import { ownerName } from "../../fixes/action-name.ts";
import { attempt, need, type Rewrite } from "../../fixes/edit/rewrite.ts";
import { unsafeBecause, type Description, type Repair } from "../../fixes/fix.ts";
import { missOf, staleError, throwIfRefused } from "../../fixes/decisions/conflict-check.ts";
import { needNothingDone } from "../../fixes/decisions/refusal.ts";

const TITLE = "Stop if the write did not take effect";
const THROWS =
  "A write that matches nothing now throws a `StaleDecisionError`. So does a retry that meets its own earlier write, and the work after it is then never done.";

export const reportConflict = (conflict: IgnoredConflict): Repair =>
  attempt(conflict.at.frame, (rewrite) => addCheck(rewrite, conflict));

function addCheck(rewrite: Rewrite, { act, body, condition, handler, sequel }: IgnoredConflict): Description {
  const { operation: write, site } = act;
  need(sameRef(write.call, site.call), "inHelper");
  const statement = rewrite.statementRunning(write.end.node);
  need(statement.parent && statementsOf(statement.parent), "conditional");
  const error = (): string => {
    needNothingDone(body, write.end.node);
    return staleError(rewrite, statement, ownerName(site.call, handler), nounOf(write));
  };

  if (write.known.request) {
    throwIfRefused(rewrite, write, statement, error());
    return { title: TITLE, unsafe: THROWS };
  }
  const test = missOf(rewrite, write, statement);
  const loop = closest(statement, isLoop, functionAround(statement));
  if (condition.kind === "claim" && loop && runsPerItem(loop) && sequel && contains(loop, sequel.node)) {
    rewrite.addAfter(statement, `if (${test}) continue`);
    return {
      title: "Skip an item that another run has taken",
      unsafe: "An item whose first run died halfway is skipped too.",
    };
  }
  rewrite.addAfter(statement, `if (${test}) throw ${error()}`);
  return { title: TITLE, ...unsafeBecause(THROWS, loop && "One conflict ends the whole loop.") };
}
