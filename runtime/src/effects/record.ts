// A stored format (docs/formats.md).
import { isObject } from "../core/arguments.ts";
import { hexDigest } from "../core/crypto.ts";
import { StoreError } from "../core/errors.ts";
import { quoted } from "../core/json-text.ts";
import { asUuid } from "../keys/intent-key.ts";
import type { JsonValue } from "../results/json-value.ts";
import type { StoreContent, StoreEntry, StoreWrite } from "../stores/store.ts";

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
  /** When done: the value, if it is plain JSON. */
  json?: JsonValue | undefined;
  /** Else the encoded value, or null if it could not be kept. */
  value?: string | null | undefined;
  /** The class, code and status of the last error. */
  error?: string | undefined;
  params?: JsonValue | undefined;
  /** Only in a step's record: how many keys a provider has refused. Each refusal gives the next try another. */
  spentKeys?: number | undefined;
}

export type ReadRecord = EffectRecord & { startedAt: number };

export function readRecord(key: string, entry: StoreEntry): ReadRecord {
  const record = parseRecord(key, entry);
  return { ...record, startedAt: record.startedAt ?? entry.writtenAt };
}

/** A record that cannot be read is never taken for a missing one: that would run its effect again. */
export function parseRecord(key: string, { data }: StoreContent): EffectRecord {
  let json: unknown;
  try {
    json = JSON.parse(data);
  } catch {
    // The parser's message quotes the record, which may hold personal data.
    throw damaged(key);
  }
  if (isObject(json) && typeof json.format === "number" && json.format > 1) {
    throw new StoreError(`The record ${key} has format ${json.format}, so nothing was run. Upgrade surefoot-runtime.`);
  }
  if (!isRecord(json)) throw damaged(key);
  return json;
}

export type Update = Partial<Pick<EffectRecord, "state" | "owner" | "attempts" | "value" | "error">> & {
  jsonText?: string;
  spendsKey?: boolean;
};

/** Spelt out, since spreading and stringifying records took much of a guarded call's own time. */
export function writeRecord(record: EffectRecord, revision: string, update: Update = {}): StoreWrite {
  const { action, scope, leaseMs, keepMs, startedAt, params, spentKeys } = record;
  const { state = record.state, owner = record.owner, attempts = record.attempts, jsonText, value, error } = update;
  const finished = state === "done" || state === "failed";
  let json =
    `{"format":1,"state":"${state}","action":${quoted(action)},"scope":${scope === null ? null : quoted(scope)},` +
    `"owner":"${owner}","attempts":${attempts},"leaseMs":${leaseMs},"keepMs":${keepMs}`;
  if (startedAt !== undefined) json += `,"startedAt":${startedAt}`;
  if (jsonText !== undefined) json += `,"json":${jsonText}`;
  if (value !== undefined) json += `,"value":${JSON.stringify(value)}`;
  if (error !== undefined) json += `,"error":${quoted(error)}`;
  if (spentKeys !== undefined) json += `,"spentKeys":${spentKeys + Number(update.spendsKey === true)}`;
  if (params !== undefined && !finished) json += `,"params":${JSON.stringify(params)}`;
  return { revision, data: `${json}}`, ttlMs: finished ? keepMs : null };
}

/** The key that a record's effect is given. */
export function sentKey(key: string, { spentKeys }: Pick<EffectRecord, "spentKeys">): string {
  return spentKeys ? asUuid(hexDigest(`${key}:${spentKeys}`)) : key;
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
    typeof json.leaseMs === "number" &&
    (json.scope === null || typeof json.scope === "string") &&
    (json.keepMs === null || typeof json.keepMs === "number") &&
    (json.startedAt === undefined || typeof json.startedAt === "number")
  );
}

function damaged(key: string): StoreError {
  return new StoreError(
    `The record ${key} is damaged, so nothing was run. Restore it, or delete it once you know that its effect did not happen.`,
  );
}
