import { hasChangingBody, mayChangeBody } from "../../analysis/keys/changing-body.ts";
import type { Effect, RepeatableEffect } from "../../analysis/keys/repeatable.ts";
import { keySlotOf, type OperationSlot } from "../../analysis/keys/slots.ts";
import { isInStep } from "../../analysis/keys/workflows.ts";
import { isInferred } from "../../analysis/model/inferred.ts";
import { keysOf } from "../../analysis/operations/parts.ts";
import { need } from "../../fixes/edit/rewrite.ts";
import { offer, orInstead, type Repair } from "../../fixes/fix.ts";
import { guardEffect, guardOnIds } from "../../fixes/keys/guard-effect.ts";
import { attemptKey, fillKey, keyFor } from "../../fixes/keys/hand-down.ts";
import { callForKey, putKey } from "../../fixes/keys/put-key.ts";
import { isCalledOnce } from "../../fixes/keys/turns.ts";
import { refuse } from "../../fixes/refusals.ts";
import { makeWorkflow, wholeOr } from "../../fixes/workflow/workflow.ts";

export function addKey(effect: RepeatableEffect): Repair {
  // A step sees one call, however often the client then sends it.
  const isBeyondStep = effect.retry?.isInClient && !keySlotOf(effect.operation);
  const whole = isBeyondStep ? refuse("clientRetries") : makeWorkflow(effect);
  return isInferred(effect.operation) || isInStep(effect.operation) ? whole : wholeOr(whole, () => keyOrGuard(effect));
}

/** A key in the effect's slot, or where that cannot be had, a guard around it. */
function keyOrGuard(effect: RepeatableEffect): Repair {
  const slot = keySlotOf(effect.operation);
  const canKey = slot !== undefined && !hasChangingBody(effect);
  // A guard sees one call, however often the client then sends it.
  if (effect.retry?.isInClient) return canKey ? keyFixes(effect, slot) : refuse("clientRetries");
  if (!slot) return withGuardOnIds(effect, guardEffect(effect));
  // Where neither can be had, it is the key that the user has to write, so its reason is given.
  const keyed = canKey ? keyFixes(effect, slot) : refuse("changingBody");
  const repair = withGuardOnIds(
    effect,
    keyed.refused || mayChangeBody(effect) ? offer(guardEffect(effect).fixes, keyed) : keyed,
  );
  return canKey ? orInstead(repair, () => keyInHelper(effect, slot)) : repair;
}

const withGuardOnIds = (effect: Effect, repair: Repair): Repair =>
  repair.refused === undefined ? { fixes: [...repair.fixes, ...guardOnIds(effect).fixes] } : repair;

const TITLE = "Send a key that is derived from the intent";

function keyFixes(effect: Effect, slot: OperationSlot): Repair {
  const { operation, entry } = effect;
  return attemptKey(effect, TITLE, (rewrite, make) => {
    const isInHelper = operation.call.frame !== entry.body.frame;
    const keys = keysOf(operation).map(({ value }) => value);
    if (isInHelper && keys.length > 0) return fillKey(rewrite, effect, keys, make);
    const call = callForKey(operation);
    putKey(rewrite.at(call), operation, slot, keyFor(rewrite, effect, call, make), isInHelper);
  });
}

/** Where no key can be handed down to a helper of this file, it makes its own, from what it sends alone. */
function keyInHelper(effect: Effect, slot: OperationSlot): Repair {
  const { operation, entry } = effect;
  return attemptKey(effect, TITLE, (rewrite, make) => {
    const isDeep = operation.call.frame.depth > entry.body.frame.depth + 1;
    // A request function serves other routes too, and a job's runs differ by more than they send.
    need(isDeep && !operation.known.request && entry.handler?.spec.kind === "tool", "deepHelper");
    need(keysOf(operation).length === 0, "ownKey");
    need(isCalledOnce(entry.body, operation), "calledOften");
    putKey(rewrite, operation, slot, make(callForKey(operation)));
  });
}
