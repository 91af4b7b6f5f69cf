// The adapters import no SDK, so they read its objects by shape.
import { isObject } from "../core/arguments.ts";

export type Members = Record<string, unknown>;
export type Method = (...values: unknown[]) => unknown;

export const membersOf = (value: unknown): Members => (isObject(value) ? value : {});
export const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
export const textOf = (value: unknown): string | undefined => (typeof value === "string" ? value : undefined);

/** The same tool, of the same class, with some members replaced. */
export function toolWith<T extends object>(tool: T, members: object): T {
  const descriptors = { ...Object.getOwnPropertyDescriptors(tool), ...Object.getOwnPropertyDescriptors(members) };
  return Object.create(Object.getPrototypeOf(tool) as object | null, descriptors) as T;
}
