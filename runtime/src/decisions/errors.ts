import { SurefootError } from "../core/surefoot-error.ts";

/** An input changed between the decision and the act, so the act did not happen. */
export class StaleDecisionError extends SurefootError {
  static {
    this.brand("StaleDecisionError");
  }

  readonly action: string;
  /** The names of the inputs that changed. */
  readonly changed: readonly string[];

  constructor(action: string, changed: readonly string[] = []) {
    super(
      `"${action}" was not done: ${changed.map((name) => `"${name}"`).join(" and ") || "an input"} changed after the ` +
        `decision was made. Read the current state and decide again.`,
    );
    this.action = action;
    this.changed = changed;
  }
}

/** Permission, an invariant or a person said no, so the act did not happen. */
export class DecisionRefusedError extends SurefootError {
  static {
    this.brand("DecisionRefusedError");
  }

  readonly action: string;
  readonly by: "authorize" | "invariant" | "approve";
  /** The name of the broken invariant. */
  readonly invariant: string | undefined;

  constructor(action: string, by: "authorize" | "invariant" | "approve", invariant?: string) {
    const reason = {
      authorize: "it is not permitted now",
      invariant: `it would break the invariant "${invariant}"`,
      approve: "its inputs changed, and going on was not approved",
    }[by];
    super(`"${action}" was not done: ${reason}. Do not retry it unchanged; choose another action or ask a person.`);
    this.action = action;
    this.by = by;
    this.invariant = invariant;
  }
}

/** The act ran, but `verify` did not confirm its outcome. */
export class VerificationError extends SurefootError {
  static {
    this.brand("VerificationError");
  }

  readonly action: string;
  /** What the act returned. */
  readonly value: unknown;

  constructor(action: string, value: unknown, options?: { cause?: unknown }) {
    super(`"${action}" ran, but its outcome was not confirmed. Do not retry it; look at the current state.`, options);
    this.action = action;
    this.value = value;
  }
}

/** The reason of a decision's aborted signal. It is also thrown when the lock is lost before the act. */
export class LockLostError extends SurefootError {
  static {
    this.brand("LockLostError");
  }

  readonly action: string;

  constructor(action: string) {
    super(
      `"${action}" lost its lock: the lease ran out while the process was paused or the store was away, and another ` +
        `caller may hold it now. Stop writing, read the current state and decide again.`,
    );
    this.action = action;
  }
}
