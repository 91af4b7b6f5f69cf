// What the catalog says about how calls end and how handlers answer.

/** How a tool's answer must look: any JSON value, a string, or MCP's `{ content }`. */
export type ResultShape = "value" | "text" | "mcp";

export interface CallOutcomeFacts {
  /** It returns at once, so there is nothing to await. */
  readonly synchronous?: true;
  /** The call resolves although it failed, in whole or in part. These members of its result tell, the surest first. */
  readonly failsIn?: readonly string[];
  /** It resolves so only with this option, given as a slot and the source of its value. Without it, it throws. */
  readonly resolvesIf?: { readonly at: readonly string[]; readonly is: RegExp };
  /** It replaces a file in one step. */
  readonly atomic?: true;
  /** The index of the options that take an `AbortSignal` as `signal`. */
  readonly signalIn?: number;
}

export interface HandlerOutcomeFacts {
  readonly result?: ResultShape;
}

export interface SdkOutcomeFacts {
  /** How a refused write shows. By default it throws. */
  readonly failure?: "status" | "errorField";
}
