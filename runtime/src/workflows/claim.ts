// The right to run a call, from taking it to recording how the call ended.
import { errorMessage } from "../core/error-text.ts";
import { everyInBackground } from "../core/timing.ts";
import { warn } from "../core/warn.ts";
import { persist, withinStoreTimeout } from "../stores/access.ts";
import type { CallRecord, StoredCall } from "./call-record.ts";
import { LEASE_MS } from "./step.ts";

/** A finished call that looks unfinished would take a later, wanted one for its retry. */
const KEEP_OFFERING_MS = 5 * 60_000;

export class Claim {
  private readonly record: CallRecord;
  private running: StoredCall;
  private writing: Promise<unknown> = Promise.resolve();
  private isRenewing = false;
  private readonly stopRenewing = everyInBackground(LEASE_MS / 3, () => void this.renew());

  /** `running` has just been written to the record. */
  constructor(record: CallRecord, running: StoredCall) {
    this.record = record;
    this.running = running;
  }

  /** From now on, a crash may be in the middle of a step. */
  begin(given: string | undefined): Promise<void> {
    this.running = { ...this.running, left: this.running.left === "blocked" ? "blocked" : "resendable", given };
    return this.change(this.running);
  }

  /** Undefined: it left nothing behind. It never throws, since the steps have their own records. */
  async end(tool: string, ended: StoredCall | undefined): Promise<void> {
    this.stopRenewing();
    await withinStoreTimeout(persist(KEEP_OFFERING_MS, () => this.change(ended))).catch((error: unknown) =>
      warn(`The store did not record the end of "${tool}": ${errorMessage(error)}`),
    );
  }

  private async renew(): Promise<void> {
    if (this.isRenewing) return;
    this.isRenewing = true;
    await this.change(this.running).catch(() => {});
    this.isRenewing = false;
  }

  /** One write at a time. A holder that was taken for dead may only finish what its successor could not. */
  private change(next: StoredCall | undefined): Promise<void> {
    const { steps, holder } = this.running;
    const write = async (): Promise<void> => {
      for (;;) {
        const now = this.record.calls.find((call) => call.steps === steps);
        if (now && now.holder !== holder && !(now.state === "open" && next?.state === "done")) return;
        if (await this.record.write(steps, next && { ...next, callers: (now ?? next).callers })) return;
      }
    };
    const written = this.writing.then(write);
    this.writing = written.catch(() => {});
    return written;
  }
}
