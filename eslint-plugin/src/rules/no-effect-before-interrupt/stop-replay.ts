import { hasChangingBody } from "../../analysis/keys/changing-body.ts";
import type { ReplayedEffect } from "../../analysis/keys/replayed-effects.ts";
import { keySlotOf } from "../../analysis/keys/slots.ts";
import { sitesIn } from "../../analysis/operations/reach.ts";
import { isAwaited, isDiscarded } from "../../analysis/syntax/control.ts";
import { calleeName, endOf, functionAround, startOf, withWrappers } from "../../analysis/syntax/nodes.ts";
import { passAsCallback } from "../../fixes/edit/callback.ts";
import { attempt, need } from "../../fixes/edit/rewrite.ts";
import { offer, unsafeBecause, type Repair } from "../../fixes/fix.ts";
import { parameterCode } from "../../fixes/keys/context.ts";
import { guardEffect } from "../../fixes/keys/guard-effect.ts";
import { attemptIntent, intentAt, keyCode } from "../../fixes/keys/intent.ts";
import { putKey } from "../../fixes/keys/put-key.ts";
import { turnsAround } from "../../fixes/keys/turns.ts";
import { refuse } from "../../fixes/refusals.ts";

/** With `mustGuard`, a step is no cure for an effect that takes no key, as the step itself may be retried. */
export function stopReplay(effect: ReplayedEffect, mustGuard: boolean): Repair {
  if (effect.site.call.frame.file !== effect.at.frame.file) return refuse("otherFile");
  if (effect.lies === "after") return returnAtPause(effect);
  const guards = guardEffect(effect, { scopeImport: effect.scopeImport });
  return effect.lies === "outside"
    ? offer([...moveIntoStep(effect, mustGuard).fixes, ...guards.fixes], guards)
    : guards;
}

function returnAtPause({ pause, entry }: ReplayedEffect): Repair {
  return attempt(pause.frame, (rewrite) => {
    const value = withWrappers(pause.node);
    need(value.parent?.type === "ExpressionStatement" && functionAround(value) === entry.body.node, "pauseInUse");
    rewrite.insert(startOf(value), "return ");
    return { title: "Return when it suspends", unsafe: "The code after it no longer runs before the answer comes." };
  });
}

/** A step's result comes back as JSON, so only an effect whose result is not used can move as it is. */
function moveIntoStep(effect: ReplayedEffect, mustGuard: boolean): Repair {
  const {
    entry: { handler, body },
    operation,
    site,
  } = effect;
  const { node } = site.end;
  return attemptIntent(site.call.frame, (rewrite, options) => {
    const slot = keySlotOf(operation);
    const wantsKey = slot !== undefined && (mustGuard || slot.wanted === undefined);
    need(handler?.spec.replaysAround && isDiscarded(node) && isAwaited(node) && (wantsKey || !mustGuard), "stepResult");
    // Turns of a loop would share the step's name, and so its stored result.
    need(turnsAround(site.end, body.node).length === 0, "turns");
    const step = parameterCode(rewrite, handler, handler.spec.replaysAround, node);
    need(step !== undefined && step.includes("."), "stepResult");
    const risks: string[] = [];
    if (wantsKey) {
      need(node === operation.end.node && !hasChangingBody(effect), "changingBody");
      const intent = intentAt(rewrite, operation.call, effect, options);
      risks.push(...intent.risks);
      putKey(rewrite, operation, slot, keyCode(rewrite, intent, site.end));
    }
    const name = calleeName(site.call.node) ?? "effect";
    const alike = sitesIn(body).filter(({ call }) => calleeName(call.node) === name);
    const number = alike.findIndex(({ call }) => call.node === site.call.node) + 1;
    const label = `${site.call.node === operation.call.node ? operation.label : name}${number > 1 ? ` #${number}` : ""}`;
    rewrite.insert(endOf(node), ".then(() => null)");
    passAsCallback(rewrite, node, step, rewrite.string(label));
    return {
      title: "Move it into a step",
      ...unsafeBecause("A run that is under way makes the effect once more, as the step is new to it.", ...risks),
    };
  });
}
