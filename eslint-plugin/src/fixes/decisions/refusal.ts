import { callsIn } from "../../analysis/handlers/callbacks.ts";
import { WRITE_VERB } from "../../analysis/heuristics/verbs.ts";
import { isBookkeeping } from "../../analysis/operations/bookkeeping.ts";
import { isEveryday } from "../../analysis/operations/callees.ts";
import { isWrite } from "../../analysis/operations/operation.ts";
import { operationsAt } from "../../analysis/operations/reach.ts";
import { canReach, isAwaited } from "../../analysis/syntax/control.ts";
import { calleeName, closest, contains, isLoop } from "../../analysis/syntax/nodes.ts";
import type { Body, CallNode, Node } from "../../analysis/syntax/nodes.ts";
import { refTo, type Ref } from "../../analysis/values/frame.ts";
import { wordsIn } from "../../catalog/words.ts";
import { need } from "../edit/rewrite.ts";

/** A refusal says that nothing was done, and invites another try. So it must come before every effect. */
export function needNothingDone(body: Ref<Body>, write: Node): void {
  const acts = (call: CallNode): boolean => {
    const operations = operationsAt(refTo(call, body));
    if (operations.length > 0) return operations.some((one) => isWrite(one) && !isBookkeeping(one));
    // A client that the catalog does not know.
    return isAwaited(call) && !isEveryday(call) && WRITE_VERB.test(wordsIn(calleeName(call) ?? "")[0] ?? "");
  };
  const isEarlier = (call: Node): boolean => !contains(call, write) && !contains(write, call) && canReach(call, write);
  need(!callsIn(body).some((call) => isEarlier(call) && acts(call)), "afterEffect");
}

/** What a refusal changes for the caller. `how` ends a sentence that starts with the change. */
export function riskOfRefusal({ node: fn }: Ref<Body>, write: Node, how: string): string {
  const inLoop = closest(write, isLoop, fn) ? " That also ends the loop." : "";
  return `If the record has changed, ${how}, also where the change did no harm.${inLoop}`;
}
