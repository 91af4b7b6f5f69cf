import { checkObject, isObject } from "../core/arguments.ts";
import { randomId } from "../core/crypto.ts";
import { checkDecision, CHECKS, type Check, type Decision, type Inputs } from "./decision.ts";
import {
  checkSource,
  sourceOf,
  withSource,
  type Observation,
  type ObserveOptions,
  type OnChange,
  type Source,
  type Version,
} from "./observe.ts";

/** A decision as plain JSON: its inputs' versions, never their values. */
export type SavedDecision = {
  format: 1;
  id: string;
  action: string;
  lock?: string;
  /** The checks that it had. They cannot be saved, and must be given again. */
  needs?: Check[];
  inputs: SavedInput[];
};

type SavedInput = {
  name: string;
  version: Version;
  observedAt: number;
  /** Whether `observe` was given a `version`. */
  ownVersion: boolean;
  fields?: string[];
  onChange?: OnChange;
};

/** How to read an input again: the `read` of `observe`, with its `version` if it had one. */
export type Reader<T> = (() => T) | { read: () => T; version?: ObserveOptions<Awaited<T>>["version"] };

export interface RestoredDecision<T = unknown> {
  id: string;
  action: string;
  lock?: string;
  needs?: Check[];
  /** In the saved order. They have values only once `guardDecision` has read them again. */
  inputs: Observation<T>[];
}

/** The JSON form of a decision, to wait in a queue or for a person. Functions are not saved. */
export function saveDecision<const I extends Inputs, T>(decision: Decision<I, T>): SavedDecision {
  checkDecision(decision);
  const { id = randomId(), action, lock, inputs } = decision;
  if (new Set(inputs.map((input) => input.name)).size < inputs.length) {
    throw new TypeError(`Two inputs of "${action}" have the same name. A saved decision finds its inputs by name.`);
  }
  const needs = CHECKS.filter((name) => decision[name] !== undefined || decision.needs?.includes(name));
  return {
    format: 1,
    id,
    action,
    ...(lock !== undefined && { lock }),
    ...(needs.length > 0 && { needs }),
    inputs: inputs.map(saveInput),
  };
}

function saveInput(input: Observation): SavedInput {
  const { name, version, observedAt } = input;
  const source = sourceOf(input);
  return {
    name,
    version,
    observedAt,
    ownVersion: source.version !== undefined,
    ...(source.fields && { fields: [...source.fields] }),
    ...(source.onChange && { onChange: source.onChange }),
  };
}

/** Turns a saved decision, or its JSON text, into one for `guardDecision`. Each input needs a reader, by name. */
export function restoreDecision<Reads extends Record<string, unknown>>(
  saved: unknown,
  readers: { [Name in keyof Reads]: Reader<Reads[Name]> },
): RestoredDecision<Awaited<Reads[keyof Reads]>>;
export function restoreDecision(saved: unknown, readers: Record<string, Reader<unknown>>): RestoredDecision {
  checkObject("The readers of restoreDecision", readers);
  const { id, action, lock, needs, inputs } = parseSaved(saved);
  const decision = {
    id,
    action,
    ...(lock !== undefined && { lock }),
    ...(needs !== undefined && { needs }),
    inputs: inputs.map((input) => restoreInput(input, readers)),
  };
  checkDecision(decision);
  return decision;
}

function restoreInput(input: SavedInput, readers: Record<string, Reader<unknown>>): Observation {
  const { name, version, observedAt, ownVersion, fields, onChange } = input;
  const reader = Object.hasOwn(readers, name) ? readers[name] : undefined;
  if (!reader) throw new TypeError(`The saved decision has an input "${name}". Give restoreDecision a reader for it.`);
  const source: Source = { ...(typeof reader === "function" ? { read: reader } : reader), fields, onChange };
  checkSource(name, source);
  if (ownVersion !== (source.version !== undefined)) {
    const how = ownVersion ? "with" : "without";
    throw new TypeError(`The input "${name}" was observed ${how} a \`version\`. Restore it ${how} one too.`);
  }
  return withSource({ name, version, observedAt }, source) as Observation;
}

function parseSaved(saved: unknown): SavedDecision {
  const refusal = "This is not a saved decision. Pass what saveDecision returned, or its JSON text.";
  let json = saved;
  try {
    if (typeof saved === "string") json = JSON.parse(saved);
  } catch (cause) {
    throw new TypeError(refusal, { cause });
  }
  if (!isObject(json) || typeof json.format !== "number") throw new TypeError(refusal);
  if (json.format !== 1) {
    throw new TypeError(`This decision was saved in format ${json.format}. Upgrade surefoot-runtime to restore it.`);
  }
  if (typeof json.id !== "string" || !Array.isArray(json.inputs) || !json.inputs.every(isSavedInput)) {
    throw new TypeError(refusal);
  }
  return json as SavedDecision;
}

function isSavedInput(input: unknown): boolean {
  return (
    isObject(input) &&
    typeof input.name === "string" &&
    (typeof input.version === "string" || typeof input.version === "number") &&
    typeof input.observedAt === "number" &&
    !Number.isNaN(new Date(input.observedAt).getTime()) &&
    typeof input.ownVersion === "boolean"
  );
}
