import { sendingOf } from "../operations/batches.ts";
import type { KnownOperation } from "../operations/operation.ts";
import { keysOf } from "../operations/parts.ts";
import { isConditional } from "../operations/written.ts";
import type { Ref } from "../values/frame.ts";
import { claimBefore, expectedRefusalOf, lookupBefore } from "./claims.ts";
import type { Evidence, Protection } from "./evidence.ts";
import { protectionAround } from "./locks.ts";

// All that code does so that a write happens once, or alone. Every rule asks here.

const FINDERS: Readonly<Record<Protection["kind"], (write: KnownOperation) => Evidence | undefined>> = {
  key: (write) => byCatalog(keysOf(write)[0]?.value),
  precondition: (write) => byCatalog(isConditional(write) ? write.call : undefined),
  claim: ({ call }) => claimBefore(call),
  lookup: (write) => lookupBefore(write.call, undefined, write),
  refusal: expectedRefusalOf,
  guard: (write) => protectionAround(sendingOf(write) ?? write.call, "guard"),
  recheck: ({ call }) => protectionAround(call, "recheck"),
  lock: ({ call }) => protectionAround(call, "lock"),
  transaction: ({ call }) => protectionAround(call, "transaction"),
};

const byCatalog = (at: Ref | undefined): Evidence | undefined => at && { by: "catalog", at };

export const isProtectedBy = (write: KnownOperation, ...kinds: readonly Protection["kind"][]): boolean =>
  kinds.some((kind) => FINDERS[kind](write));
