import type { ParameterSlot, Slot } from "./types.ts";

// What the catalog says about keys, retries and replays.

export type Instability = "random" | "clock" | "attempt" | "callId";

export interface KeySlot {
  /** Where the key goes. Where the place varies by method or version, each of them. */
  readonly at: readonly Slot[];
  readonly maxLength?: number;
  /** For how long, at least, the provider remembers a key. */
  readonly keptMs?: number;
  /** The slot removes duplicates only if this one is filled too. */
  readonly needs?: Slot;
  /** The slot is first of all a name for the work, so a random one is a fault only in code that is run again. */
  readonly namesWork?: true;
}

export interface CallKeyFacts {
  readonly key?: KeySlot;
}

export interface HandlerKeyFacts {
  /** An id that is the same on each retry of this work, and new for other work. */
  readonly scope?: ParameterSlot;
  /** The type to assert, where the SDK leaves the scope `unknown`. */
  readonly scopeType?: string;
  /** Or: a function of the SDK gives the scope, and a `part` that tells this work from the rest in that scope. */
  readonly scopeImport?: {
    readonly from: string;
    readonly name: string;
    readonly scope: string;
    readonly part: string;
  };
  /** The id of the conversation. */
  readonly thread?: ParameterSlot;
  /** What differs each time that the handler runs. */
  readonly changing?: Readonly<Record<ParameterSlot, Instability>>;
}

export interface SdkKeyFacts {
  /** Values that differ each time, matched like a `CallSpec`, up to the first call or to the end. */
  readonly unstable?: readonly { readonly match: RegExp; readonly is: Instability }[];
  /** Its functions give the same result for the same arguments, as a hash does. */
  readonly deterministic?: true;
  /** In a file that imports it, clocks and random numbers give the same values when the code is replayed. */
  readonly replaysRandomness?: true;
}
