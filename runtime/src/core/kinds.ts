import { isObject } from "./arguments.ts";

/** "Date", "Map", "URL"…: unlike `instanceof`, this also knows values from another realm, such as a test sandbox. */
export function kindOf(value: unknown): string {
  return Object.prototype.toString.call(value).slice(8, -1);
}

export function isPlainObject(value: object): boolean {
  const prototype: unknown = Object.getPrototypeOf(value);
  return prototype === null || Object.getPrototypeOf(prototype) === null;
}

export function hasToJson(value: object): value is { toJSON(): unknown } {
  return typeof (value as { toJSON?: unknown }).toJSON === "function";
}

/** True for the Response of any fetch implementation. */
export function isResponse(value: unknown): value is Response {
  return (
    isObject(value) &&
    typeof value.clone === "function" &&
    typeof value.arrayBuffer === "function" &&
    typeof value.status === "number"
  );
}
