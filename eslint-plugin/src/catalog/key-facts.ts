import type { ParameterSlot, Slot } from "./slots.ts";

// What the catalog says about keys, retries and replays.

export type Instability = "random" | "clock" | "attempt" | "callId";

export interface KeySlot {
  /** Where the key goes. Where the place varies by method or version, each of them. */
  readonly at: readonly Slot[];
  /** Where a fix writes the key, if not in the first of those. Null where a key on one call is not sound. */
  readonly put?: Slot | null;
  /** The code for an argument that is left out before the key's. By default, `undefined`. */
  readonly padding?: string;
  /** Places where people put a key, and where the SDK does not take it for one. */
  readonly ignoredAt?: readonly Slot[];
  /** A missing key is reported only in `strict`, because a repeat is often harmless, or not at all. */
  readonly wanted?: "strict" | "never";
  /** The slot exists only where this one is filled. */
  readonly onlyWith?: Slot;
  /** Where this is filled, the key merges the requests of a span of time on purpose. */
  readonly window?: Slot;
  /** Unless this is filled the call uses up its subject, so a repeat is refused and not applied. */
  readonly repeatsWith?: Slot;
  /** Unless this is filled the call only prepares a payment. */
  readonly paysOnlyWith?: Slot;
  readonly maxLength?: number;
  /** The provider takes only UUIDs. */
  readonly isUuid?: true;
  /** Matches a key in the first slot that is refused. Each unknown part of the key is tested as `*`. */
  readonly refuses?: { readonly match: RegExp; readonly what: string };
  /** The provider refuses a known key that comes with other parameters. */
  readonly comparesBody?: true;
  /** The package that has the slot, and its first version that does. */
  readonly since?: readonly [name: string, version: string];
  /** For how long, at least, the provider remembers a key. */
  readonly keptMs?: number;
  /** The provider remembers a key only once it has acted. Others may answer each retry with the first try's error. */
  readonly keepsOnlySuccess?: true;
  /** The key merges runs of other work, which may have failed, and which a retry may be meant to start again. */
  readonly startsWork?: true;
  /** The slot removes duplicates only if this one is filled too. */
  readonly needs?: Slot;
  /** The slot is first of all a name for the work, so a random one is a fault only in code that is run again. */
  readonly namesWork?: true;
}

/** A function of the SDK that gives the scope, and a `part` that tells this work from the rest in that scope. */
export interface ScopeImport {
  readonly from: string;
  readonly name: string;
  /** Members of its result, each with its `.` or `?.`. */
  readonly scope: string;
  readonly part?: string;
}

/** A handler's own way to pause, after which it is run again from the top. */
export interface Suspension {
  /** The functions, among what it is given, that pause it. */
  readonly by?: readonly ParameterSlot[];
  /** What is set only in the run after the pause. */
  readonly resumed: RegExp;
  /** The call returns, so the lines after it run too. */
  readonly returns?: true;
}

export interface CallKeyFacts {
  readonly key?: KeySlot;
  /** Doing it twice does no harm: it makes something that expires unused, or the provider refuses the second. */
  readonly isRepeatable?: true;
  /** It makes several requests, so the refusal of one says nothing of those before it. */
  readonly isSeveral?: true;
  /** A read, by its label. Where the call pays out what that gave, a repeat finds nothing left. */
  readonly drains?: string;
  /** The workflow engine records the call, and does not make it again on a replay. */
  readonly isStep?: true;
  /** When the work goes on after this pause, its function runs again from the top, in this scope if it has one. */
  readonly restarts?: true | ScopeImport;
}

export interface HandlerKeyFacts {
  /** Parts of one parameter, which together are the same on each retry of this work, and new for other work. */
  readonly scope?: readonly ParameterSlot[];
  /** For a handler of several jobs at once: where their list is, and the member of each that a retry keeps. */
  readonly batch?: { readonly at: ParameterSlot; readonly id: string };
  /** The type to assert, where the SDK leaves the scope `unknown`. */
  readonly scopeType?: string;
  /** The SDK's own names for the types of its parameters. A type of the user's may lack the scope. */
  readonly contextType?: RegExp;
  /** Where that is not in reach, or there is none. */
  readonly scopeImport?: ScopeImport;
  /** Other work may get the same scope: a later run whose id the caller chose, or a run on another queue. */
  readonly reusesScope?: true;
  /** One run may hold several calls of this handler, and they all get its scope. */
  readonly sharesScope?: true;
  /** The methods by which code has it run again on purpose, in the same scope. */
  readonly rerunBy?: RegExp;
  /** A member of its definition, and the value by which that turns retries off. */
  readonly runsOnceWith?: readonly [path: string, value: number];
  /** Nothing repeats a run that failed, as with a timer inside the process. */
  readonly neverRepeats?: true;
  /** Its process goes on after a run, and nothing is told how that ended. So a wait in it changes nothing. */
  readonly outlivesRun?: true;
  /** A failed run is tried again only where its owner asks for that, which few do. */
  readonly seldomRetried?: true;
  /** Its code outside steps runs again whenever the workflow wakes. This is the function that makes a step. */
  readonly replaysAround?: ParameterSlot;
  readonly suspends?: Suspension;
  /** For a retry helper: the members of its definition that decide which errors are retried. */
  readonly retryFilter?: readonly string[];
  /** The handler is any function that starts with this directive. */
  readonly directive?: string;
  /** The id of the conversation. */
  readonly thread?: ParameterSlot;
  /** What differs each time that the handler runs. */
  readonly changing?: Readonly<Record<ParameterSlot, Instability>>;
}

export interface SdkKeyFacts {
  /** Values that differ each time, matched like a `CallSpec`, up to the first call or to the end. */
  readonly unstable?: readonly { readonly match: RegExp; readonly is: Instability }[];
  /** The client repeats a failed request by itself, so its last error says nothing of the earlier tries. */
  readonly retriesItself?: true;
  /** It retries by itself, but its error says how often, and `isRefusal` reads that. */
  readonly countsTries?: true;
  /** Its error for a broken connection looks like the server's refusal, so no error proves that nothing was applied. */
  readonly mimicsRefusal?: true;
  /** Its results have getters, which a stored copy lacks. */
  readonly hasLazyResults?: true;
  /** The members of its results that a stored copy has only as text, such as an ObjectId. */
  readonly liveMembers?: RegExp;
  /** Its API has no key at all, so one in a request's options is an invention. */
  readonly takesNoKey?: true;
  /** Its functions give the same result for the same arguments, as a hash does. */
  readonly deterministic?: true;
  /** In a file that imports it, clocks and random numbers give the same values when the code is replayed. */
  readonly replaysRandomness?: true;
}
