// A stored format (docs/formats.md): one record for a call, and a list of the calls that differ only in their wording.
import { isObject } from "../core/arguments.ts";
import { errorMessage } from "../core/error-text.ts";
import { StoreError } from "../core/errors.ts";
import { everyInBackground } from "../core/timing.ts";
import { warn } from "../core/warn.ts";
import { beforeActing, newWrite, withinStoreTimeout } from "../stores/access.ts";
import type { Store, StoreContent } from "../stores/store.ts";
import { LEASE_MS } from "./step.ts";

/** The steps' records last longer, and still stop a repeat of the same turn or job. */
const KEEP_MS = 24 * 60 * 60_000;
const MOST_SIMILAR = 16;

export interface CallRecord {
  format: 1;
  /** `open`: it has ended, but its work has not. */
  state: "running" | "open" | "done";
  /** The scope of its steps. */
  steps: string;
  /** A hash of the input. */
  input: string;
  /** The input itself, encoded, until the call is done. */
  given?: string | undefined;
  doubt?: "resendable" | "blocked" | undefined;
  /** Encoded. Without one, the call is run again to make it, and its steps are answered from their records. */
  answer?: string | undefined;
  /** The last call to run it: its key, turn and request, and the model's id for it. */
  by: string;
  turn?: string | undefined;
  run?: string | undefined;
  callId?: string | undefined;
}

export interface Found extends CallRecord {
  readonly key: string;
  readonly revision: string;
  readonly ageMs: number;
  readonly isLive: boolean;
}

export async function readCall(store: Store, tool: string, key: string): Promise<Found | undefined> {
  const entry = await beforeActing(tool, store.get(`call:${key}`));
  if (!entry) return undefined;
  const record = parse(key, entry, ({ steps }) => typeof steps === "string") as CallRecord;
  const ageMs = entry.readAt - entry.writtenAt;
  const isLive = record.state === "running" && ageMs <= LEASE_MS;
  // Its process died, perhaps in the middle of a step.
  const doubt = record.state === "running" ? (record.doubt ?? "resendable") : record.doubt;
  return { ...record, doubt, key, revision: entry.revision, ageMs, isLive };
}

/** The calls with this gist that have reached a step, newest first. */
export async function readSimilar(store: Store, tool: string, gist: string): Promise<Found[]> {
  const keys = keysIn(gist, await beforeActing(tool, store.get(`calls:${gist}`)));
  return (await Promise.all(keys.map((key) => readCall(store, tool, key)))).filter((found) => found !== undefined);
}

export async function listAsSimilar(store: Store, tool: string, gist: string, key: string): Promise<void> {
  for (let entry = null as StoreContent | null; ;) {
    const keys = [key, ...keysIn(gist, entry).filter((other) => other !== key)].slice(0, MOST_SIMILAR);
    const write = newWrite(JSON.stringify({ format: 1, keys }), KEEP_MS);
    entry = await beforeActing(tool, store.swap(`calls:${gist}`, entry?.revision ?? null, write));
    if (entry?.revision === write.revision) return;
  }
}

const keysIn = (gist: string, entry: StoreContent | null): string[] =>
  entry ? (parse(gist, entry, ({ keys }) => Array.isArray(keys)) as { keys: string[] }).keys : [];

function parse(key: string, { data }: StoreContent, isValid: (json: Record<string, unknown>) => boolean): unknown {
  try {
    const json: unknown = JSON.parse(data);
    if (isObject(json) && json.format === 1 && isValid(json)) return json;
  } catch {
    // The parser's message quotes the record, which may hold personal data.
  }
  throw new StoreError(`The record of the call ${key} is damaged, or from a later release, so nothing was run.`);
}

/** Writes how the call ended. Null: it left nothing behind. It never throws, since the steps have their own records. */
export type Release = (record: CallRecord | null) => Promise<void>;

/** Makes the record this caller's, and keeps it alive until it is released. Undefined if a rival came first. */
export async function claimCall(
  store: Store,
  tool: string,
  key: string,
  expected: string | null,
  running: CallRecord,
): Promise<Release | undefined> {
  let revision = expected;
  async function write(record: CallRecord | null): Promise<boolean> {
    const next = record && newWrite(JSON.stringify(record), KEEP_MS);
    const written = await store.swap(`call:${key}`, revision, next);
    if (written?.revision !== next?.revision) return false;
    revision = next?.revision ?? null;
    return true;
  }
  if (!(await beforeActing(tool, write(running)))) return undefined;

  let renewal: Promise<unknown> | undefined;
  const stopRenewing = everyInBackground(LEASE_MS / 3, () => {
    renewal ??= write(running)
      .catch(() => {})
      .finally(() => (renewal = undefined));
  });
  return async (record) => {
    stopRenewing();
    await withinStoreTimeout(Promise.resolve(renewal).then(() => write(record))).catch((error: unknown) =>
      warn(`The store did not record the end of "${tool}": ${errorMessage(error)}`),
    );
  };
}
