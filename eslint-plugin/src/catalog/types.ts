/**
 * A place in a call: an argument's index, then members, as in `1.idempotencyKey`. `-1` is the last argument and `*`
 * is each one. A prefix names another call in the same chain: `where:0`, or `eq|match:*` for either name.
 */
export type Slot = string;

/** A place in a handler's parameters: an index, then members, with `?.` where the types make one optional. */
export type ParameterSlot = string;

export type WriteAction = "create" | "update" | "replace" | "delete" | "send";
/** Time passing: a model, a person, a timer, or some other program's work. */
export type PauseAction = "model" | "person" | "wait" | "work";
export type Action = "read" | WriteAction | PauseAction;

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

export interface HttpShape {
  readonly url: readonly Slot[];
  /** Where the method is given. Without it, the function's name is the method. */
  readonly method?: readonly Slot[];
  readonly headers: readonly Slot[];
  readonly body: readonly Slot[];
}

export interface CallSpec {
  /** Tested against the members that lead from the import to the method, joined by dots. */
  readonly match: RegExp;
  /** With `http` and `sql`, the method or the statement decides. */
  readonly does: Action | "http" | "sql";
  /** On a client that cannot be traced, the match is proof enough: always, or when this slot is filled. */
  readonly distinctive?: true | Slot;
  /** Called on what an earlier call gave, like a loaded document's `save`. */
  readonly onResult?: true;
  readonly movesMoney?: true;
  /** The table, file or key. `^` is the member before the method, as in `prisma.order.update`. */
  readonly resource?: readonly Slot[];
  /** What picks the records within the resource. */
  readonly filter?: readonly Slot[];
  /** What is written or sent. By default, every argument. */
  readonly payload?: readonly Slot[];
  /** For a rename: the file whose content is what gets written. */
  readonly movesFrom?: readonly Slot[];
  /** Filling one of these makes the write conditional. */
  readonly precondition?: readonly Slot[];
  readonly key?: KeySlot;
  readonly http?: HttpShape;
  /**
   * For a write that can match nothing: the member of its result that counts the matches (empty for the result
   * itself), or null where the result does not say.
   */
  readonly count?: string | null;
  /** A read's data is this member of its result. Null where the result is not plain data. */
  readonly data?: string | null;
  /** It returns at once, so there is nothing to await. */
  readonly synchronous?: true;
  /** The process may end here, and the code go on in another. */
  readonly durable?: true;
}

/** How a tool's answer must look: any JSON value, a string, or MCP's `{ content }`. */
export type ResultShape = "value" | "text" | "mcp";

export interface HandlerSpec {
  /** A `step` is part of a job and keeps its result. A `retry` callback is part of the function around it. */
  readonly kind: "tool" | "job" | "route" | "step" | "retry";
  /** The call that registers the handler, matched like a `CallSpec`. */
  readonly call?: RegExp;
  readonly distinctive?: true;
  /** Where the function is in that call. */
  readonly at?: Slot;
  /** Or: the handler is this method of a class whose base matches. */
  readonly subclass?: { readonly of: RegExp; readonly method: string };
  /** Or: the handler is any function with a parameter of this type. */
  readonly parameterType?: RegExp;
  /** Or: the handlers are the exported functions of a file whose path matches. */
  readonly exportsOf?: RegExp;
  readonly name?: readonly Slot[];
  /** The name must match, where the call registers other things too. */
  readonly onlyNamed?: RegExp;
  /** The objects that hold the description, the annotations and the output schema. */
  readonly definition?: readonly Slot[];
  readonly inputSchema?: readonly Slot[];
  /** With no input schema, the other parameters move up by one. */
  readonly dropsInputWithoutSchema?: true;
  readonly result?: ResultShape;
  /** The first of these that the handler's own parameters allow is its input. By default, the first parameter. */
  readonly input?: readonly ParameterSlot[];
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

export type Instability = "random" | "clock" | "attempt" | "callId";

/** The writers of native preconditions in `fixes/`. */
export type Dialect = "prisma" | "drizzle" | "kysely" | "knex" | "pg" | "mongodb" | "supabase" | "s3" | "firestore";

export interface Sdk {
  readonly name: string;
  /** A name that ends in `*` stands for all that start so. */
  readonly packages: readonly string[];
  readonly globals?: readonly string[];
  /**
   * What people call a client that cannot be traced to its import, such as one that arrives by parameter.
   * `getStripeClient` and `_stripeApi` are tested as `Stripe` and `stripe`.
   */
  readonly clientNames?: RegExp;
  /** How a refused write shows. By default it throws. */
  readonly failure?: "status" | "errorField";
  readonly dialect?: Dialect;
  /** Its store exists to be shared by concurrent runs, so any code that uses it can be raced. */
  readonly isSharedByRuns?: true;
  /** People change its records by hand, so a lock in the code protects nothing. */
  readonly isEditedByPeople?: true;
  readonly calls?: readonly CallSpec[];
  readonly handlers?: readonly HandlerSpec[];
  /** Values that differ each time, matched like a `CallSpec`, up to the first call or to the end. */
  readonly unstable?: readonly { readonly match: RegExp; readonly is: Instability }[];
  /** Its functions give the same result for the same arguments, as a hash does. */
  readonly deterministic?: true;
  /** In a file that imports it, clocks and random numbers give the same values when the code is replayed. */
  readonly replaysRandomness?: true;
}
