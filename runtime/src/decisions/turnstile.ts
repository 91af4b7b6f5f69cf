import { after } from "../core/timing.ts";

/** Lets the callers of one process through one at a time, in the order in which they came. */
export class Turnstile {
  private readonly waiting = new Set<() => void>();
  busy = false;

  /** False when the turn did not come in time. */
  enter(waitMs: number): Promise<boolean> {
    if (!this.busy) return Promise.resolve((this.busy = true));
    return new Promise((resolve) => {
      const admit = (): void => (cancel(), resolve(true));
      const cancel = after(waitMs, () => (this.waiting.delete(admit), resolve(false)));
      this.waiting.add(admit);
    });
  }

  leave(): void {
    const [next] = this.waiting;
    if (next) {
      this.waiting.delete(next);
      next();
    } else {
      this.busy = false;
    }
  }
}
