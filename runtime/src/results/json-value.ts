import { hasToJson, kindOf } from "../core/kinds.ts";

export type JsonValue = null | boolean | number | string | JsonValue[] | { [name: string]: JsonValue };

/** The nearest JSON to any value. It never throws: it runs after an effect, where a throw would invite a retry. */
export function toJsonValue(value: unknown, ancestors: readonly object[] = []): JsonValue | undefined {
  switch (typeof value) {
    case "string":
    case "boolean":
      return value;
    case "number":
      // Adding zero turns -0 into 0, as JSON would.
      return Number.isFinite(value) ? value + 0 : String(value);
    case "bigint":
      return String(value);
    case "object":
      if (value === null) return null;
      if (ancestors.includes(value)) return "[circular]";
      try {
        return objectToJson(value, [...ancestors, value]);
      } catch {
        return "[unreadable]";
      }
    default:
      return undefined;
  }
}

function objectToJson(value: object, ancestors: readonly object[]): JsonValue | undefined {
  const kind = kindOf(value);
  if (ArrayBuffer.isView(value) || kind === "ArrayBuffer") return `[${(value as ArrayBuffer).byteLength} bytes]`;
  if (kind === "URLSearchParams" || kind === "RegExp") return String(value);
  if (hasToJson(value)) return toJsonValue(value.toJSON(), ancestors);
  if (kind === "Error") return (value as Error).message;
  if (Array.isArray(value) || kind === "Set" || kind === "Map") {
    return Array.from(value as Iterable<unknown>, (item) => toJsonValue(item, ancestors) ?? null);
  }
  return Object.fromEntries(
    Object.entries(value).flatMap(([name, field]) => {
      const json = toJsonValue(field, ancestors);
      return json === undefined ? [] : [[name, json]];
    }),
  );
}
