// What the catalog says about how calls end and how handlers answer.

/** How a tool's answer must look: any JSON value, a string, or MCP's `{ content }`. */
export type ResultShape = "value" | "text" | "mcp";

export interface CallOutcomeFacts {
  /** It runs a tool of another program, and the rest of its result looks the same whether that worked or not. */
  readonly runsTool?: true;
  /** It returns at once, so there is nothing to await. */
  readonly synchronous?: true;
  /** The call resolves although it failed, in whole or in part. These members of its result tell, the surest first. */
  readonly failsIn?: readonly string[];
  /** The runtime cannot read that result, so a guard would store a call that was refused whole as done. */
  readonly hidesRefusal?: true;
  /** It resolves so only with this option, given as a slot and the source of its value. Without it, it throws. */
  readonly resolvesIf?: { readonly at: readonly string[]; readonly is: RegExp };
  /** It throws when each recipient is refused, so it resolves so only with a list in `to`, or with `copies`. */
  readonly recipients?: { readonly to: readonly string[]; readonly copies: readonly string[] };
  /** It reaches whoever is listening just then, or nobody, so no caller counts on it. */
  readonly isNotice?: true;
  /** It makes the folder of the file that it writes. */
  readonly makesFolder?: true;
  /** It replaces a file in one step. */
  readonly atomic?: true;
  /** The index of the options that take an `AbortSignal` as `signal`. */
  readonly signalIn?: number;
}

export interface HandlerOutcomeFacts {
  /** It tells of a failure in what it returns, for the next step to read. */
  readonly failsInAnswer?: true;
  readonly result?: ResultShape;
  /** Its plain answer becomes an MCP result, which the client takes for a success. */
  readonly answersOverMcp?: true;
  /** The code that runs it reads its answer, and makes up the one that the model gets. */
  readonly answersCaller?: true;
  /** A throw fails the whole run, and the model never hears of it. */
  readonly throwEndsRun?: true;
  /** The package and version from which it no longer does. */
  readonly throwEndsRunBefore?: readonly [string, string];
  /** The option of its definition that names the events which start it. Without one, its own name does. */
  readonly trigger?: string;
  /** The members that lead from what is sent to the job's input, where a fix can add to that. */
  readonly inputInPayload?: readonly string[];
  /** The first version whose `retryFilter` works. It has no build that `require` can load. */
  readonly filterSince?: string;
}

export interface SdkOutcomeFacts {
  /** The calls and errors that pause or redirect a run by a throw, which must reach the framework. Matched like a call. */
  readonly signals?: RegExp;
  /** The model calls that also run the tools, and the slots that hold those tools or what has them. */
  readonly turns?: {
    readonly call: RegExp;
    readonly tools: readonly string[];
    /** The slots may as well hold what it does not run, such as declarations, so only what is traced counts. */
    readonly needsToolSet?: true;
  };
  /** The calls that only build a query, which is sent once something waits for it. Matched like a call. */
  readonly lazyQueries?: RegExp;
  /** How a refused write shows. By default it throws. */
  readonly failure?: "status" | "errorField";
  /** A write gives a word such as "OK", and not a record. */
  readonly answersInWords?: true;
  /** It throws on an error status, and otherwise gives the whole response. */
  readonly resolvesToResponse?: true;
  /** The package that makes a client of it send any request again whose connection broke, and its option that decides instead. */
  readonly retryPlugin?: { readonly name: string; readonly condition: string };
}
