// What one run leaves for the judge.
import type { Change } from "./changes.ts";
import type { Snapshot } from "./checked-world.ts";
import type { Claim } from "./types.ts";

export interface Call {
  number: number;
  /** An index into the run's inputs. */
  task: number;
  /** Absent if the call threw, crashed or answered when nobody was listening. */
  claim?: Claim;
  /** How many writes had landed when it answered. */
  answeredAfter?: number;
}

export interface LandedWrite {
  /** Absent if the write came over a socket while several calls were running. */
  by: Call | undefined;
  change: Change;
  after: Snapshot;
}

export interface History {
  inputs: unknown[];
  start: Snapshot;
  /** The state that the tasks should build on: the start, after any interference. */
  base: Snapshot;
  end: Snapshot;
  calls: Call[];
  writes: LandedWrite[];
}

export class Timeline {
  readonly #events: { who: string; what: string }[] = [];

  add(who: Call | "fault" | undefined, what: string): void {
    this.#events.push({ who: typeof who === "object" ? `call ${who.number}` : (who ?? "a call"), what });
  }

  toString(): string {
    return this.#events
      .map(({ who, what }, index) => `${String(index + 1).padStart(4)}  ${who.padEnd(7)} ${what}`)
      .join("\n");
  }
}
