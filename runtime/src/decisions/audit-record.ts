import type { JsonValue } from "../results/json-value.ts";
import type { Version } from "./observe.ts";

export interface AuditedInput {
  name: string;
  version: Version;
  readAt: string;
  /** Only with `auditValues`. */
  value?: JsonValue;
}

/** Plain JSON. Times are ISO 8601. */
export interface AuditRecord {
  format: 1;
  id: string;
  action: string;
  /** "acted": the act returned. "unknown": it threw. "failed": an error came before it. */
  outcome: "acted" | "stale" | "refused" | "unverified" | "unknown" | "failed";
  reason: string;
  /** The inputs on which the decision was first made. */
  observed: AuditedInput[];
  /** The inputs at the last check. */
  atExecution: AuditedInput[];
  /** When the newest of the observed inputs was read. */
  decidedAt: string;
  /** When the act began, if it did. */
  executedAt: string | null;
  finishedAt: string;
}
