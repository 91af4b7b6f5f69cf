// A stored format (docs/formats.md): one record for an owner's calls of a tool that differ only in their wording.
import { isObject } from "../core/arguments.ts";
import { StoreError } from "../core/errors.ts";
import { backoff } from "../core/timing.ts";
import { newWrite } from "../stores/access.ts";
import type { Store } from "../stores/store.ts";
import { parsed } from "./answers.ts";

/** The steps' records last longer, and still stop a repeat of the same turn or job. */
const KEEP_MS = 24 * 60 * 60_000;
const MOST_ENDED = 32;
const MOST_CALLERS = 16;
const LONGEST_POLL_MS = 250;

/** One request for a call. */
export interface Caller {
  /** A hash of its input. */
  readonly input: string;
  readonly turn?: string | undefined;
  readonly run?: string | undefined;
  /** The model's id for it. */
  readonly callId?: string | undefined;
  /** It was taken for a rewording, and told so. If it insists, it is a call of its own. */
  readonly reworded?: true | undefined;
}

export interface StoredCall {
  /** The scope of its steps, which also names the call. */
  readonly steps: string;
  /** `open`: it has ended, but its work has not. */
  readonly state: "running" | "open" | "done";
  /** By the store's clock. A writer cannot know that, so it leaves this out and the next reader fills it in. */
  readonly at?: number | undefined;
  /** The token of the run that may end it. */
  readonly holder?: string | undefined;
  /** A hash of the input that it ran with. */
  readonly input: string;
  /** That input, encoded, while a step is in doubt. */
  readonly given?: string | undefined;
  /** An unknown outcome, with or without a key to send again; or other work that is surely left. */
  readonly left?: "resendable" | "blocked" | "work" | undefined;
  /** Encoded. Without one, the call is run again to make it, and its steps are answered from their records. */
  readonly answer?: string | undefined;
  readonly callers: readonly Caller[];
}

/** The record as it was last seen. It is taken for absent at first, which saves most calls a round trip. */
export class CallRecord {
  /** Newest first. */
  calls: readonly StoredCall[] = [];
  /** False after a lost write, which shows the calls but not their ages. */
  isTimed = true;
  readonly store: Store;
  readonly pause = backoff(LONGEST_POLL_MS);
  private readonly key: string;
  private revision: string | null = null;
  private readAt = 0;
  private losses = 0;

  constructor(store: Store, gist: string) {
    this.store = store;
    this.key = `calls:${gist}`;
  }

  ageOf({ at = this.readAt }: StoredCall): number {
    return this.readAt - at;
  }

  async read(): Promise<void> {
    const entry = await this.store.get(this.key);
    const calls = entry ? this.parse(entry.data) : [];
    [this.revision, this.readAt, this.isTimed] = [entry?.revision ?? null, entry?.readAt ?? 0, true];
    const timed = calls.map((call) => ({ ...call, at: call.at ?? entry?.writtenAt }));
    this.calls = timed.filter((call) => this.ageOf(call) < KEEP_MS);
  }

  /** Replaces or removes one call. False if it has learnt more of the record instead: look again, and try again. */
  async write(steps: string, call: StoredCall | undefined): Promise<boolean> {
    if (!this.isTimed) {
      if (++this.losses > 2) await this.pause();
      await this.read();
      return false;
    }
    const others = this.calls.filter((other) => other.steps !== steps);
    const calls = trimmed(call ? [call, ...others] : others);
    const next = calls.length > 0 ? newWrite(JSON.stringify({ format: 1, calls }), KEEP_MS) : null;
    const held = await this.store.swap(this.key, this.revision, next);
    const isWritten = held?.revision === next?.revision;
    this.calls = isWritten ? calls : held ? this.parse(held.data) : [];
    [this.revision, this.isTimed] = [held?.revision ?? null, isWritten];
    return isWritten;
  }

  private parse(data: string): StoredCall[] {
    const json = parsed(data);
    if (isObject(json) && json.format === 1 && Array.isArray(json.calls) && json.calls.every(isCall)) return json.calls;
    throw new StoreError(`The record ${this.key} is damaged, or from a later release of surefoot-runtime.`);
  }
}

const isCall = (call: unknown): call is StoredCall =>
  isObject(call) && typeof call.steps === "string" && Array.isArray(call.callers) && call.callers.every(isObject);

/** Finished calls are counted apart, so that they never push out a doubt. */
function trimmed(calls: readonly StoredCall[]): StoredCall[] {
  const counts = { running: -Infinity, open: 0, done: 0 };
  return calls.filter(({ state }) => ++counts[state] <= MOST_ENDED);
}

/** The first caller stays, since the scope of the steps is named after it. */
export function withCaller(callers: readonly Caller[], caller: Caller): Caller[] {
  return [...callers.slice(0, 1), ...callers.slice(1).slice(2 - MOST_CALLERS), caller];
}
