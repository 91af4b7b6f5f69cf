import type { IgnoredConflict } from "../../analysis/decisions/ignored-conflicts.ts";
import { nounOf } from "../../analysis/decisions/tool-loop.ts";
import { runsPerItem } from "../../analysis/handlers/retries.ts";
import { statementsOf } from "../../analysis/syntax/control.ts";
import { closest, contains, functionAround, isLoop } from "../../analysis/syntax/nodes.ts";
import { sameRef } from "../../analysis/values/frame.ts";
import { ownerName } from "../action-name.ts";
import { attempt, need, type Rewrite } from "../edit/rewrite.ts";
import type { Description, Fix } from "../fix.ts";
import { missOf, staleError, throwIfRefused } from "./conflict-check.ts";

const TITLE = "Stop if the write did not take effect";
const THROWS = "A conflict then throws a `StaleDecisionError`, which tells the caller to read again.";

export const reportConflict = (conflict: IgnoredConflict): Fix[] =>
  attempt(conflict.at.frame, (rewrite) => addCheck(rewrite, conflict));

function addCheck(rewrite: Rewrite, { act, condition, handler, sequel }: IgnoredConflict): Description {
  const { operation: write, site } = act;
  need(sameRef(write.call, site.call));
  const statement = rewrite.statementRunning(write.end.node);
  need(statement.parent && statementsOf(statement.parent));
  const error = (): string => staleError(rewrite, statement, ownerName(site.call, handler), nounOf(write));

  if (write.known.request) {
    throwIfRefused(rewrite, write, statement, error());
    return { title: TITLE, note: THROWS };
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
  if (condition.kind === "claim")
    return {
      title: TITLE,
      unsafe: "A retry of a run that died after this write is stopped too, with a `StaleDecisionError`.",
    };
  return loop
    ? { title: TITLE, unsafe: "One conflict ends the whole loop, with a `StaleDecisionError`." }
    : { title: TITLE, note: THROWS };
}
