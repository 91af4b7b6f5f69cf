import { changeInBody } from "../../analysis/keys/changing-body.ts";
import { unstableIn } from "../../analysis/keys/instability.ts";
import { UNKNOWN_PART, specimenOf } from "../../analysis/keys/key-text.ts";
import { keyedEffectsIn, placeOfValue } from "../../analysis/keys/keyed-effects.ts";
import { misplacedKeyOf } from "../../analysis/keys/misplaced.ts";
import type { Effect } from "../../analysis/keys/repeatable.ts";
import { keySlotOf, sentKeysOf, type OperationSlot } from "../../analysis/keys/slots.ts";
import { isProtectedBy } from "../../analysis/model/protection.ts";
import { valuesIn } from "../../analysis/operations/api.ts";
import { oncePerPlace, ownedBy } from "../../analysis/ownership.ts";
import { callersOf, perFile, sameRef, type Frame, type Ref } from "../../analysis/values/frame.ts";
import { stopsOn } from "../../analysis/values/origin.ts";
import { resolve } from "../../analysis/values/resolve.ts";

type Flaw =
  | { readonly is: "elsewhere" | "nowhere" | "off" | "versioned" | "notUuid" }
  | { readonly is: "tooLong"; readonly length: number }
  | { readonly is: "refused"; readonly what: string }
  | { readonly is: "changingBody"; readonly source: Ref };

export interface InvalidKey extends Effect {
  readonly key: Ref;
  readonly slot: OperationSlot | undefined;
  readonly flaw: Flaw;
}

export const invalidKeysIn = (frame: Frame): InvalidKey[] => oncePerPlace(ownedBy(frame, flawedIn));

const flawedIn = perFile((frame): InvalidKey[] =>
  keyedEffectsIn(frame).flatMap((effect) => {
    const { operation, entry } = effect;
    const slot = keySlotOf(operation);
    const invalid = (key: Ref, flaw: Flaw): InvalidKey => ({
      ...effect,
      at: placeOfValue(key, effect),
      key,
      slot,
      flaw,
    });
    const misplaced = misplacedKeyOf(operation);
    const isRandom = (key: Ref): boolean => unstableIn(key, entry.handler).length > 0;
    if (misplaced)
      return isProtectedBy(operation, "guard") || sentKeysOf(operation).some(isRandom)
        ? []
        : invalid(misplaced.value, { is: misplaced.belongs });
    // A key that differs on a retry is another rule's, whatever else is wrong with it.
    const keys = slot ? sentKeysOf(operation) : [];
    const [key] = keys;
    if (!slot || !key || keys.some(isRandom)) return [];
    const isInFirstSlot = valuesIn(operation.known.api, slot.at.slice(0, 1)).some((value) => sameRef(value, key));
    const flaw = flawOfText(specimenOf(key), isInFirstSlot ? slot : { ...slot, refuses: undefined });
    if (flaw) return invalid(writtenAs(key, operation.call), flaw);
    const change = isProtectedBy(operation, "guard") ? undefined : changeInBody(effect);
    return change ? invalid(key, { is: "changingBody", source: change.source }) : [];
  }),
);

/** Where the key is put together. The slot itself may serve other callers, whose keys are sound or absent. */
function writtenAs(key: Ref, call: Ref): Ref {
  const inSight = callersOf(call.frame);
  const stops = stopsOn(resolve(key).find(({ kind }) => kind !== "absent")?.trail).filter(({ whole }) => whole);
  return stops.findLast(({ ref }) => inSight.includes(ref.frame))?.ref ?? key;
}

export function flawOfText(
  specimen: string,
  { maxLength = Infinity, isUuid, refuses, header }: OperationSlot,
): Flaw | undefined {
  const known = specimen.replaceAll(UNKNOWN_PART, "");
  const isWhole = known === specimen;
  if (
    isUuid &&
    (isWhole ? !/^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i.test(known) : /[^\da-f-]/i.test(known) || known.length > 36)
  )
    return { is: "notUuid" };
  // An unknown part has one character at least.
  if (specimen.length > maxLength) return { is: "tooLong", length: specimen.length };
  if (refuses?.match.test(specimen)) return { is: "refused", what: refuses.what };
  return header && /[^ -\xff]/.test(known)
    ? { is: "refused", what: "a character that a header cannot hold" }
    : undefined;
}
