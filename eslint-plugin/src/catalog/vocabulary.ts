import type { CallSpec, HandlerSpec, Sdk } from "./types.ts";

/** What a guard keeps from happening to the code in its callback: a second run, or a run beside another. */
export type Hazard = "repeats" | "races";

/** The user's additions to the catalog, from `surefoot.config.json`. Their patterns match the end of a callee's name. */
export interface Vocabulary extends Sdk {
  readonly calls: readonly CallSpec[];
  readonly handlers: readonly HandlerSpec[];
  readonly guards: readonly { readonly match: RegExp; readonly against: readonly Hazard[] }[];
  /** By host, in lower case: the header in which it takes an idempotency key. */
  readonly keyHeaders: ReadonlyMap<string, string>;
}
