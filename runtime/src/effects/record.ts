// A stored format (docs/formats.md).
import { isObject } from "../core/arguments.ts";
import { StoreError } from "../core/errors.ts";
import type { JsonValue } from "../results/json-value.ts";
import { newWrite } from "../stores/access.ts";
import type { StoreEntry, StoreWrite } from "../stores/store.ts";

export const RECORD_PREFIX = "effect:";
const STATES: unknown[] = ["running", "done", "failed", "unknown"];

export interface EffectRecord {
  format: 1;
  state: "running" | "done" | "failed" | "unknown";
  action: string;
  scope: string | null;
  /** The token of the attempt, or of the settlement, that may write this record. */
  owner: string;
  attempts: number;
  leaseMs: number;
  /** How long it is kept once done or failed. Null: for ever. */
  keepMs: number | null;
  /** When the first attempt began, by the store's clock. The first claim cannot know that, and leaves it out. */
  startedAt?: number | undefined;
  /** When done: the encoded value, or null if it could not be kept. */
  value?: string | null | undefined;
  /** The class, code and status of the last error. */
  error?: string | undefined;
  params?: JsonValue | undefined;
}

export type ReadRecord = EffectRecord & { startedAt: number };

/** A record that cannot be read is never taken for a missing one: that would run its effect again. */
export function readRecord(key: string, entry: StoreEntry): ReadRecord {
  let json: unknown;
  try {
    json = JSON.parse(entry.data);
  } catch (cause) {
    throw damaged(key, { cause });
  }
  if (isObject(json) && typeof json.format === "number" && json.format > 1) {
    throw new StoreError(`The record ${key} has format ${json.format}, so nothing was run. Upgrade surefoot-runtime.`);
  }
  if (!isRecord(json)) throw damaged(key);
  json.startedAt ??= entry.writtenAt;
  return json as ReadRecord;
}

export type Update = Partial<Pick<EffectRecord, "state" | "owner" | "attempts" | "value" | "error">>;

/** Spelt out, since spreading records took a fifth of a guarded call's own time. */
export function writeRecord(record: EffectRecord, update: Update = {}): StoreWrite {
  const { action, scope, leaseMs, keepMs, startedAt } = record;
  const { state = record.state, owner = record.owner, attempts = record.attempts, value, error } = update;
  const finished = state === "done" || state === "failed";
  const params = finished ? undefined : record.params;
  const json = { format: 1, state, action, scope, owner, attempts, leaseMs, keepMs, startedAt, value, error, params };
  return newWrite(JSON.stringify(json), finished ? keepMs : null);
}

/** Why the outcome is unknown, or undefined if it is not. */
export function doubtAbout(record: EffectRecord, entry: StoreEntry): string | undefined {
  if (record.state === "unknown") return `an attempt ended with ${record.error}`;
  const silent = record.state === "running" && entry.readAt - entry.writtenAt > record.leaseMs;
  return silent ? "an attempt stopped without a result" : undefined;
}

function isRecord(json: unknown): json is EffectRecord {
  return (
    isObject(json) &&
    json.format === 1 &&
    STATES.includes(json.state) &&
    typeof json.action === "string" &&
    typeof json.owner === "string" &&
    typeof json.attempts === "number" &&
    typeof json.leaseMs === "number"
  );
}

function damaged(key: string, options?: { cause: unknown }): StoreError {
  return new StoreError(
    `The record ${key} is damaged, so nothing was run. Restore it, or delete it once you know that its effect did not happen.`,
    options,
  );
}
