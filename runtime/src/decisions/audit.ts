import { errorLabel, errorMessage } from "../core/error-text.ts";
import { warn } from "../core/warn.ts";
import { toJsonValue } from "../results/json-value.ts";
import { withinStoreTimeout } from "../stores/access.ts";
import type { AuditedInput, AuditRecord } from "./audit-record.ts";
import type { Inputs } from "./decision.ts";
import { DecisionRefusedError, StaleDecisionError, VerificationError } from "./errors.ts";
import type { Observation } from "./observe.ts";

/** Collects what happens to one decision, for its one audit record. */
export class AuditTrail {
  private readonly withValues: boolean;
  private readonly observed: AuditedInput[];
  private readonly decidedAt: string;
  private readonly notes: string[] = [];
  private atExecution: AuditedInput[] = [];
  private executedAt: string | null = null;
  private outcome: AuditRecord["outcome"] = "acted";

  constructor(inputs: Inputs, withValues: boolean) {
    this.withValues = withValues;
    this.observed = inputs.map((input) => this.describe(input));
    this.decidedAt = iso(inputs.length > 0 ? Math.max(...inputs.map((input) => input.observedAt)) : Date.now());
  }

  checked(inputs: Inputs): void {
    this.atExecution = inputs.map((input) => this.describe(input));
  }

  note(text: string): void {
    this.notes.push(text);
  }

  acting(): void {
    this.executedAt = iso(Date.now());
  }

  threw(error: unknown): void {
    if (error instanceof StaleDecisionError) {
      this.outcome = "stale";
      this.note(`changed: ${error.changed.join(", ")}`);
    } else if (error instanceof VerificationError && this.executedAt) {
      this.outcome = "unverified";
      this.note("the outcome was not confirmed");
    } else if (error instanceof DecisionRefusedError && !this.executedAt) {
      this.outcome = "refused";
      this.note(`refused by ${error.by}${error.invariant === undefined ? "" : ` ${error.invariant}`}`);
    } else {
      this.outcome = this.executedAt ? "unknown" : "failed";
      this.note(errorLabel(error));
    }
  }

  /** An audit that fails or hangs must not make a finished act look failed. */
  async send(audit: (record: AuditRecord) => unknown, id: string, action: string): Promise<void> {
    const { outcome, observed, atExecution, decidedAt, executedAt } = this;
    const reason = this.notes.join("; ") || "every check passed";
    const finishedAt = iso(Date.now());
    try {
      const record: AuditRecord = {
        format: 1,
        id,
        action,
        outcome,
        reason,
        observed,
        atExecution,
        decidedAt,
        executedAt,
        finishedAt,
      };
      await withinStoreTimeout(Promise.resolve(audit(record)));
    } catch (error) {
      warn(`The audit record ${id} of "${action}" (${outcome}) was not written: ${errorMessage(error)}`);
    }
  }

  private describe({ name, version, observedAt, value }: Observation): AuditedInput {
    const json = this.withValues ? toJsonValue(value) : undefined;
    return { name, version, readAt: iso(observedAt), ...(json !== undefined && { value: json }) };
  }
}

function iso(time: number): string {
  return new Date(time).toISOString();
}
