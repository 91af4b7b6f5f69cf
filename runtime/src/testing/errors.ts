import { SurefootError } from "../core/surefoot-error.ts";
import type { IntegrityReport } from "./types.ts";

/** The test's own set-up is at fault, so a score would mean nothing. */
export class BrokenWorldError extends SurefootError {
  static {
    this.brand("BrokenWorldError");
  }
}

/** A run did not end within `hangMs`. */
export class ToolHangError extends SurefootError {
  static {
    this.brand("ToolHangError");
  }
}

/** What the wire throws in place of a reply. To a tool it looks like a broken connection. */
export class InjectedFaultError extends SurefootError {
  static {
    this.brand("InjectedFaultError");
  }

  readonly code = "ECONNRESET";
}

/** The failure of `assertIntegrity`. */
export class IntegrityError extends SurefootError {
  static {
    this.brand("IntegrityError");
  }

  declare readonly report: IntegrityReport;

  constructor(message: string, report: IntegrityReport) {
    super(message);
    // Runners print an error's enumerable fields, which would bury the message under every run's timeline.
    Object.defineProperty(this, "report", { value: report });
  }
}
