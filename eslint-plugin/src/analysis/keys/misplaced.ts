import { KEY_FIELD, KEY_HEADER } from "../../catalog/http.ts";
import { valuesIn } from "../operations/api.ts";
import type { KnownOperation } from "../operations/operation.ts";
import { payloadOf, withoutEncoding } from "../operations/parts.ts";
import { argumentsOf, keyName } from "../syntax/nodes.ts";
import type { Ref } from "../values/frame.ts";
import { refTo } from "../values/frame.ts";
import { select, soleExpression } from "../values/resolve.ts";
import { isFilled, isPresent, keySlotOf, lacksKey, sentKeysOf } from "./slots.ts";

/** A value that is meant as a key, and that the provider does not take for one. */
export interface MisplacedKey {
  readonly value: Ref;
  /** `elsewhere`: it has a slot. `nowhere`: the API takes no key. `off`: the slot needs a switch.
   * `versioned`: only older versions read it there. */
  readonly belongs: "elsewhere" | "nowhere" | "off" | "versioned";
}

const NO_REQUEST_OPTION =
  /^(?!(idempotencyKey|api(Key|Version)|stripe(Account|Context)|maxNetworkRetries|timeout|host)$)/;

export function misplacedKeyOf(operation: KnownOperation): MisplacedKey | undefined {
  const { api, spec, sdk } = operation.known;
  const slot = keySlotOf(operation);
  const first = (values: readonly Ref[], belongs: MisplacedKey["belongs"]): MisplacedKey | undefined => {
    const value = values.find(isPresent);
    return value && { value, belongs };
  };
  if (!slot) return sdk.takesNoKey ? first(valuesIn(api, ["*"], KEY_FIELD), "nowhere") : undefined;
  if (slot.needs && !isFilled(operation, slot.needs)) return first(valuesIn(api, slot.at), "off");
  if (!slot.header || !spec.http) {
    const ignored = valuesIn(api, slot.ignoredAt);
    if (lacksKey(operation)) return first(ignored, "elsewhere");
    // A place that is listed as both holds the options in older versions, provided that it holds nothing else.
    const [key, ...others] = sentKeysOf(operation);
    if (!key || others.length > 0 || !ignored.some(({ node }) => node === key.node)) return undefined;
    const holdsKey = (object: Ref | undefined): boolean =>
      object?.node.type === "ObjectExpression" && select(object, [KEY_FIELD]).some(({ node }) => node === key.node);
    const given = argumentsOf(api.call.node).map((node) => soleExpression(refTo(node, api.call)));
    const object = given.find(holdsKey) ?? refTo(key.node.parent?.parent ?? key.node, key);
    const isAmongParams = select(object, [NO_REQUEST_OPTION]).length > 0;
    return { value: key, belongs: isAmongParams ? "elsewhere" : "versioned" };
  }

  const header = new RegExp(`^${slot.header.replace(/\W/g, "\\$&")}$`, "i");
  if (valuesIn(api, spec.http.headers, header).length > 0) return undefined;
  const isSpelledOut = ({ node: { parent } }: Ref): boolean =>
    parent?.type === "Property" && keyName(parent) !== undefined;
  const inBody = payloadOf(operation)
    .flatMap(withoutEncoding)
    .flatMap((body) => select(body, [KEY_FIELD]));
  const options = spec.http.headers.map((headers) => headers.replace(/\.headers$/, ""));
  const inOptions = valuesIn(api, options, KEY_FIELD);
  return first(
    [...valuesIn(api, spec.http.headers, KEY_HEADER), ...inBody, ...inOptions].filter(isSpelledOut),
    "elsewhere",
  );
}
