import { callsIn } from "../../analysis/handlers/callbacks.ts";
import { MADE_IN_MEMORY } from "../../analysis/heuristics/outcomes.ts";
import { WRITE_VERB } from "../../analysis/heuristics/verbs.ts";
import { isBookkeeping } from "../../analysis/operations/bookkeeping.ts";
import { functionsInSight, isEveryday } from "../../analysis/operations/callees.ts";
import { isWrite } from "../../analysis/operations/operation.ts";
import { operationsAt } from "../../analysis/operations/reach.ts";
import { canReach, isAwaited, isReturned } from "../../analysis/syntax/control.ts";
import { argumentsOf, calleeName, closest, contains, isLoop, stringOf } from "../../analysis/syntax/nodes.ts";
import type { Body, CallNode, Node } from "../../analysis/syntax/nodes.ts";
import { refTo, type Ref } from "../../analysis/values/frame.ts";
import { wordsIn } from "../../catalog/words.ts";
import { need } from "../edit/rewrite.ts";

const MAX_HELPERS = 3;

/** A refusal says that nothing was done, and invites another try. So it must come before every effect. */
export const needNothingDone = (body: Ref<Body>, write: Node): void => need(!followsEffect(body, write), "afterEffect");

export function followsEffect(body: Ref<Body>, write: Node): boolean {
  const acts = (call: Ref<CallNode>, depth: number): boolean => {
    const operations = operationsAt(call);
    if (operations.some((one) => isWrite(one) && !isBookkeeping(one))) return true;
    const [procedure = ""] = wordsIn(stringOf(argumentsOf(call.node)[0]) ?? "");
    if (operations.some(({ does }) => does === "work") && WRITE_VERB.test(procedure)) return true;
    const name = calleeName(call.node) ?? "";
    if (!(isAwaited(call.node) || isReturned(call.node)) || isEveryday(call.node) || MADE_IN_MEMORY.test(name))
      return false;
    const helpers = depth < MAX_HELPERS && !operations.some(isWrite) ? functionsInSight(call) : [];
    const [verb = ""] = wordsIn(name);
    // A client that the catalog does not know, or a helper with work of its own. One that is given nothing makes a client.
    const isMaker = verb === "create" && argumentsOf(call.node).length === 0;
    if (operations.length === 0 && WRITE_VERB.test(verb) && !isMaker) return true;
    return helpers.some((fn) => callsIn(fn).some((inner) => acts(refTo(inner, fn), depth + 1)));
  };
  const isEarlier = (call: Node): boolean => !contains(call, write) && !contains(write, call) && canReach(call, write);
  return callsIn(body).some((call) => isEarlier(call) && acts(refTo(call, body), 0));
}

/** What a refusal changes for the caller. `how` ends a sentence that starts with the change. */
export function riskOfRefusal({ node: fn }: Ref<Body>, write: Node, how: string): string {
  const inLoop = closest(write, isLoop, fn) ? " That also ends the loop." : "";
  return `If the record has changed, ${how}, also where the change did no harm.${inLoop}`;
}
