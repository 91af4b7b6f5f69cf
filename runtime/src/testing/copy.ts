import { isObject } from "../core/arguments.ts";
import { isPlainObject } from "../core/kinds.ts";

/** Copies plain objects and arrays, and keeps all else, such as a Response, as it is. */
export function copyOf<T>(value: T, copies = new Map<unknown, unknown>()): T {
  if (!isObject(value) || !(Array.isArray(value) || isPlainObject(value))) return value;
  if (copies.has(value)) return copies.get(value) as T;
  const copy = (Array.isArray(value) ? [] : {}) as Record<string, unknown>;
  copies.set(value, copy);
  for (const [name, field] of Object.entries(value)) copy[name] = copyOf(field, copies);
  return copy as T;
}
