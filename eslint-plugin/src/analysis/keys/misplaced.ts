import { KEY_FIELD, KEY_HEADER } from "../../catalog/http.ts";
import { valuesIn } from "../operations/api.ts";
import type { KnownOperation } from "../operations/operation.ts";
import { payloadOf, withoutEncoding } from "../operations/parts.ts";
import { keyName } from "../syntax/nodes.ts";
import type { Ref } from "../values/frame.ts";
import { select } from "../values/resolve.ts";
import { isFilled, isPresent, keySlotOf, lacksKey } from "./slots.ts";

/** A value that is meant as a key, and that the provider does not take for one. */
export interface MisplacedKey {
  readonly value: Ref;
  /** `elsewhere`: it has a slot. `nowhere`: the API takes no key. `off`: the slot needs a switch. */
  readonly belongs: "elsewhere" | "nowhere" | "off";
}

export function misplacedKeyOf(operation: KnownOperation): MisplacedKey | undefined {
  const { api, spec, sdk } = operation.known;
  const slot = keySlotOf(operation);
  const first = (values: readonly Ref[], belongs: MisplacedKey["belongs"]): MisplacedKey | undefined => {
    const value = values.find(isPresent);
    return value && { value, belongs };
  };
  if (!slot) return sdk.takesNoKey ? first(valuesIn(api, ["*"], KEY_FIELD), "nowhere") : undefined;
  if (slot.needs && !isFilled(operation, slot.needs)) return first(valuesIn(api, slot.at), "off");
  if (!slot.header || !spec.http)
    return lacksKey(operation) ? first(valuesIn(api, slot.ignoredAt), "elsewhere") : undefined;

  const header = new RegExp(`^${slot.header.replace(/\W/g, "\\$&")}$`, "i");
  if (valuesIn(api, spec.http.headers, header).length > 0) return undefined;
  const isSpelledOut = ({ node: { parent } }: Ref): boolean =>
    parent?.type === "Property" && keyName(parent) !== undefined;
  const inBody = payloadOf(operation)
    .flatMap(withoutEncoding)
    .flatMap((body) => select(body, [KEY_FIELD]));
  return first([...valuesIn(api, spec.http.headers, KEY_HEADER), ...inBody].filter(isSpelledOut), "elsewhere");
}
