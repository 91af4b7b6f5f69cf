import { isObject } from "../core/arguments.ts";
import { hasToJson } from "../core/kinds.ts";
import { canonicalText } from "../keys/canonical.ts";
import { toJsonValue, type JsonValue } from "./json-value.ts";

/** What changed, by field. `from` is there only when the old value is known. */
export type Delta = { [field: string]: { from?: JsonValue; to: JsonValue } };

/** A delta whose values are not JSON yet. A field whose `to` is undefined was not written, and is left out. */
export type DeltaInput = { readonly [field: string]: { from?: unknown; to: unknown } | undefined };

export function toDelta(input: DeltaInput): Delta {
  return Object.fromEntries(
    Object.entries(input).flatMap(([field, change]) => {
      // Plain JavaScript may pass the value itself. The effect is over, so this is no time to throw.
      const isChange = isObject(change) && ("to" in change || "from" in change);
      const to = toJsonValue(isChange ? change.to : change);
      const from = isChange ? toJsonValue(change.from) : undefined;
      return to === undefined ? [] : [[field, from === undefined ? { to } : { from, to }]];
    }),
  );
}

/** The top-level fields that differ. A new field has no `from`; a removed one goes `to: null`. */
export function diff(before: object | null | undefined, after: object | null | undefined): Delta {
  const old = fieldsOf(before);
  const now = fieldsOf(after);
  const text = (value: unknown): string => canonicalText([value], "The value given to diff", { lenient: true });
  const changed = [...new Set([...old.keys(), ...now.keys()])].filter(
    (field) => text(old.get(field)) !== text(now.get(field)),
  );
  return toDelta(
    Object.fromEntries(changed.map((field) => [field, { from: old.get(field), to: now.get(field) ?? null }])),
  );
}

function fieldsOf(record: object | null | undefined): Map<string, unknown> {
  const data = isObject(record) && hasToJson(record) ? record.toJSON() : record;
  if (data instanceof Map) return new Map(Array.from(data, ([field, value]) => [String(field), value]));
  return new Map(Object.entries(isObject(data) ? data : (record ?? {})));
}
