import { wordsIn } from "../../catalog/words.ts";
import { CHAT_HOOK } from "../../catalog/outcome-words.ts";
import { NAMES_CHAT, RECORDING_STEP } from "../heuristics/outcomes.ts";
import { callsIn } from "../handlers/callbacks.ts";
import type { Handler } from "../handlers/handler.ts";
import { repeaterKind } from "../handlers/retries.ts";
import type { Operation } from "../operations/operation.ts";
import { operationsIn } from "../operations/reach.ts";
import { argumentsOf, callTaking, closest, declaredName, isCall, spellingsIn, stringOf } from "../syntax/nodes.ts";
import { refTo, type Ref } from "../values/frame.ts";
import { isEffect, stopsTo } from "./effects.ts";

/** A word to the team, or a step that keeps a log, in a job or a route that has other work to do. */
export function isAfterthought(handler: Handler, operation: Operation): boolean {
  if (handler.spec.kind === "tool") return false;
  const isNote = (one: Operation): boolean => postsToChat(one) || RECORDING_STEP.test(stepNameOf(handler, one));
  if (!isNote(operation)) return false;
  return (
    operationsIn(handler.fn).some((other) => !isNote(other) && isEffect(handler, other)) ||
    (!postsToChat(operation) && callsIn(handler.fn).filter((call) => isStep(refTo(call, handler.fn))).length > 1)
  );
}

export function postsToChat({ known, call }: Operation): boolean {
  const { address = "", url } = known?.request ?? {};
  if (CHAT_HOOK.test(address)) return true;
  if (!url || /\w\/\w/.test(address)) return false;
  const sender = call.frame.call && declaredName(call.frame.call.fn);
  return NAMES_CHAT.test(wordsIn(`${spellingsIn(url.node).join(" ")} ${sender ?? ""}`).join(" "));
}

const isStep = (call: Ref): boolean =>
  isCall(call.node) && argumentsOf(call.node).some((node) => repeaterKind(refTo(node, call)) === "step");

function stepNameOf(handler: Handler, operation: Operation): string {
  const [site] = stopsTo(operation, handler.fn);
  const step = site && closest(site.node, (outer) => repeaterKind(refTo(outer, site)) === "step", handler.fn.node);
  const call = step && callTaking(step);
  return (call && stringOf(argumentsOf(call)[0])) ?? "";
}
