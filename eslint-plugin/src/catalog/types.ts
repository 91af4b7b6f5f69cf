import type { CallKeyFacts, HandlerKeyFacts, SdkKeyFacts } from "./key-facts.ts";
import type { CallOutcomeFacts, HandlerOutcomeFacts, SdkOutcomeFacts } from "./outcome-facts.ts";
import type { ParameterSlot, Slot } from "./slots.ts";
import type { CallStoreFacts, SdkStoreFacts } from "./store-facts.ts";

export type WriteAction = "create" | "update" | "replace" | "delete" | "send";
/** Time passing: a model, a person, a timer, or some other program's work. */
export type PauseAction = "model" | "person" | "wait" | "work";
export type Action = "read" | WriteAction | PauseAction;

/** What a write touches: it moves money or trades, reaches a person, or changes a record, or a file or blob. */
export type Consequence = "money" | "message" | "record" | "file";

export interface HttpShape {
  readonly url: readonly Slot[];
  /** Where the method is given. Without it, the function's name is the method. */
  readonly method?: readonly Slot[];
  readonly headers: readonly Slot[];
  readonly body: readonly Slot[];
}

export interface CallSpec extends CallKeyFacts, CallStoreFacts, CallOutcomeFacts {
  /** Tested against the members that lead from the import to the method, joined by dots. */
  readonly match: RegExp;
  /** The text in this slot must match too, where an argument says what the call does. Unknown parts read `*`. */
  readonly when?: readonly [Slot, RegExp];
  /** With `http` and `sql`, the method or the statement decides. */
  readonly does: Action | "http" | "sql";
  /** On a client that cannot be traced, the match is proof enough: always, or when this slot is filled. */
  readonly distinctive?: true | Slot;
  /** Called on what an earlier call gave, like a loaded document's `save`. */
  readonly onResult?: true;
  /** It is only noted in a batch, which a call of this method sends. */
  readonly sentBy?: string;
  /** For a write. By default, `record`. */
  readonly consequence?: Consequence;
  /** A repeat makes a second thing that a person must find and undo, such as an issue, an order or a booking. */
  readonly duplicatesHarm?: true;
  /** The table, file or key. `^` is the member before the method, as in `prisma.order.update`. */
  readonly resource?: readonly Slot[];
  /** Or: the resource is always this one. */
  readonly resourceName?: string;
  /** What picks the records within the resource. */
  readonly filter?: readonly Slot[];
  /** What is written or sent. By default, every argument. */
  readonly payload?: readonly Slot[];
  /** For a rename: the file whose content is what gets written. */
  readonly movesFrom?: readonly Slot[];
  readonly http?: HttpShape;
  /** The process may end here, and the code go on in another. */
  readonly durable?: true;
}

export interface HandlerSpec extends HandlerKeyFacts, HandlerOutcomeFacts {
  /** A `step` is part of a job and keeps its result. A `retry` callback is part of the function around it. */
  readonly kind: "tool" | "job" | "route" | "step" | "retry";
  /** The call that registers the handler, matched like a `CallSpec`. */
  readonly call?: RegExp;
  readonly distinctive?: true;
  /** Where the function is in that call. With `[]` in it, each member of a table is a handler. */
  readonly at?: Slot;
  /** Or: where the call has the name of a method of its own class, which is the handler. */
  readonly methodAt?: Slot;
  /** Or: the handler is this method of a class whose base matches. */
  readonly subclass?: { readonly of: RegExp; readonly method: string };
  /** Or: the handler is a method with this decorator, matched like `call`. */
  readonly decorator?: RegExp;
  /** Or: the handler is the first of these members, in any object that has them all. */
  readonly members?: readonly string[];
  /** Or: the handler is any function with a parameter of this type. */
  readonly parameterType?: RegExp;
  /** Which parameter that is, for the slots to hold. By default, the first. */
  readonly typedParameter?: number;
  /** Or: the handler is any function whose variable has this type. */
  readonly functionType?: RegExp;
  /** Or: the handlers are the exported functions of a file whose path matches. */
  readonly exportsOf?: RegExp;
  /** Or: it is the default export of such a file, and is named after that. */
  readonly defaultExportOf?: RegExp;
  readonly name?: readonly Slot[];
  /** The name must match, where the call registers other things too. */
  readonly onlyNamed?: RegExp;
  /** Or the path of its file must. */
  readonly onlyIn?: RegExp;
  /** The objects that hold the description, the annotations and the output schema. */
  readonly definition?: readonly Slot[];
  readonly inputSchema?: readonly Slot[];
  /** With no input schema, the other parameters move up by one. */
  readonly dropsInputWithoutSchema?: true;
  /** The first of these that the handler's own parameters allow is its input. By default, the first parameter. */
  readonly input?: readonly ParameterSlot[];
}

export interface Sdk extends SdkKeyFacts, SdkStoreFacts, SdkOutcomeFacts {
  readonly name: string;
  /** A name that ends in `*` stands for all that start so. */
  readonly packages: readonly string[];
  readonly globals?: readonly string[];
  /**
   * What people call a client that cannot be traced to its import, such as one that arrives by parameter.
   * `getStripeClient` and `_stripeApi` are tested as `Stripe` and `stripe`.
   */
  readonly clientNames?: RegExp;
  /** The export that makes a client which is itself called, as `sql` is in `const sql = neon(url)`. */
  readonly makesCallableClient?: string;
  readonly calls?: readonly CallSpec[];
  readonly handlers?: readonly HandlerSpec[];
  /** The calls that give a model tools whose code is not in the project, matched like a `CallSpec`. */
  readonly toolSets?: RegExp;
  /** The calls that are given tools to run, in a form that `guardTools` knows, and where. */
  readonly toolHosts?: readonly { readonly call: RegExp; readonly at: Slot }[];
  /** Its tools are told nothing of the run that calls them, so only `withTurn` ties their calls together. */
  readonly needsTurn?: true;
  /** The classes of its servers, which `guardTools` guards in place. */
  readonly toolServers?: RegExp;
}
