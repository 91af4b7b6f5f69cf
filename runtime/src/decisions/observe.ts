import { check, checkFunction, checkLimit, checkOptionNames, checkText, isObject } from "../core/arguments.ts";
import { kindOf } from "../core/kinds.ts";
import { fingerprint } from "./fingerprint.ts";

export type OnChange = "refuse" | "refresh" | "replan" | "approve";
export type Version = string | number;

type FieldOf<T> = unknown extends T ? string : keyof NonNullable<T> & string;

export interface ObserveOptions<T> {
  /** Picks or names the record's own version, such as a counter or an ETag. Where it gives none, a fingerprint is used. */
  version?: ((value: NonNullable<T>) => Version | bigint | Date | null | undefined) | FieldOf<T> | undefined;
  /**
   * Dotted paths such as "rows.0.total". Only they, and whether the value is there at all, are compared. Paths that
   * match nothing are an error: end one in `?` if its field may be absent.
   */
  fields?: readonly string[] | undefined;
  /** For this long the input counts as fresh and is not read again, except under a lock. */
  maxAgeMs?: number | undefined;
  /** What `guardDecision` does when the input has changed. Default: "refuse", a StaleDecisionError. */
  onChange?: OnChange | undefined;
}

export interface Observation<T = unknown> {
  readonly name: string;
  readonly value: T;
  readonly version: Version;
  /** When the read began, in milliseconds since 1970. */
  readonly observedAt: number;
}

/** How to read an input again. */
export interface Source extends ObserveOptions<unknown> {
  read: () => unknown;
}

const SOURCE = Symbol.for("surefoot.source.v1");
const ON_CHANGE: unknown[] = ["refuse", "refresh", "replan", "approve"];

/** Reads an input of a decision and notes its version. `guardDecision` calls `read` again, so it must have no effects. */
export async function observe<T>(
  name: string,
  read: () => T,
  options: ObserveOptions<Awaited<T>> = {},
): Promise<Observation<Awaited<T>>> {
  checkOptionNames("The third argument of observe", options, ["version", "fields", "maxAgeMs", "onChange"]);
  const source = { ...options, read } as Source;
  checkSource(name, source);
  if (source.fields?.length === 0) {
    throw new TypeError(
      `The fields of "${name}" are empty, so no change would be noticed. Name some, or leave them out.`,
    );
  }
  return (await readSource(name, source, true)) as Observation<Awaited<T>>;
}

export function checkSource(name: string, { read, version, fields, maxAgeMs, onChange }: Source): void {
  checkText("The name of an input", name);
  checkFunction(`The read of "${name}"`, read);
  check(
    ["undefined", "function", "string"].includes(typeof version),
    "version",
    "a function or a field's name",
    version,
  );
  if (maxAgeMs !== undefined) checkLimit("maxAgeMs", maxAgeMs);
  if (onChange !== undefined)
    check(ON_CHANGE.includes(onChange), "onChange", `one of ${ON_CHANGE.join(", ")}`, onChange);
  if (fields !== undefined) {
    check(Array.isArray(fields), "fields", "an array of dotted paths", fields);
    for (const field of fields) checkText("Each of fields", field);
  }
}

export async function readSource(name: string, source: Source, isFirstRead = false): Promise<Observation> {
  const { read, fields } = source;
  const observedAt = Date.now();
  const value = await read();
  const version = ownVersion(name, value, source) ?? (await fingerprint(name, value, fields, isFirstRead));
  return withSource({ name, value, version, observedAt }, source);
}

export function withSource<T extends object>(observation: T, source: Source): T {
  return Object.defineProperty(observation, SOURCE, { value: source });
}

export function sourceOf(observation: unknown): Source {
  const source = isObject(observation) && (observation as Record<symbol, Source | undefined>)[SOURCE];
  if (source) return source;
  throw new TypeError(
    "Each of inputs must be what `await observe(…)` returned, not its value or a copy. " +
      "To send a decision to another process, use saveDecision and restoreDecision.",
  );
}

function ownVersion(name: string, value: unknown, { version: pick }: Source): Version | undefined {
  if (value === null || value === undefined) return undefined;
  const version = typeof pick === "string" ? (value as Record<string, unknown>)[pick] : pick?.(value);
  if (version === null || version === undefined) return undefined;
  if (typeof version === "bigint") return String(version);
  if (kindOf(version) === "Date") return (version as Date).toISOString();
  const valid = typeof version === "string" || Number.isFinite(version);
  check(valid, `The version of "${name}"`, "a string, a finite number, a BigInt or a Date", version);
  return version as Version;
}
