// One run: the wire that the world gets, and the places on it where a fault can strike.
import { checkFunction, checkText } from "../core/arguments.ts";
import { callChainSlot } from "../core/call-chain.ts";
import { errorMessage } from "../core/error-text.ts";
import { after, sleep } from "../core/timing.ts";
import { Callers } from "./callers.ts";
import { changeBetween, describeChange, show } from "./changes.ts";
import type { CheckedWorld, Snapshot } from "./checked-world.ts";
import { copyOf } from "./copy.ts";
import { BrokenWorldError, InjectedFaultError, ToolHangError } from "./errors.ts";
import { Timeline, type Call, type History, type LandedWrite } from "./history.ts";
import type { CheckedTest } from "./options.ts";
import { seededRandom } from "./random.ts";
import type { Wire } from "./types.ts";

export interface Operation {
  kind: "read" | "write";
  name: string;
  hasMidway?: boolean;
  changedState?: boolean;
}

export interface HeldWrite {
  name: string;
  by: Call | undefined;
  land(midway?: () => void): Promise<unknown>;
}

const CURRENT_WRITE = "integrity-write.v1";
const never = (): Promise<never> => new Promise(() => {});

export class Stage {
  readonly timeline = new Timeline();
  readonly callers: Callers;
  readonly operations: Operation[] = [];
  /** By the number of the read or write, from 0. */
  readonly afterRead = new Map<number, () => Promise<void>>();
  readonly aroundWrite = new Map<number, (write: HeldWrite) => Promise<unknown>>();
  injected = false;
  /** What came on the wire when the run was over, and got no answer. */
  readonly late: Operation[] = [];

  readonly #id: string;
  readonly #test: CheckedTest;
  readonly #world: CheckedWorld;
  readonly #random: () => number;
  readonly #writes: LandedWrite[] = [];
  readonly #pending = new Set<Promise<unknown>>();
  #phase: "reset" | "running" | "over" = "reset";
  #base!: Snapshot;
  #last!: Snapshot;
  #turn: Promise<unknown> = Promise.resolve();
  #landing: object | undefined;
  #fail: (error: unknown) => void = () => {};

  constructor(id: string, test: CheckedTest, world: CheckedWorld) {
    [this.#id, this.#test, this.#world, this.#random] = [id, test, world, seededRandom(id)];
    const random = seededRandom(`${id}:tool`);
    this.callers = new Callers({ runId: id, test, world, timeline: this.timeline, writes: this.#writes, random });
  }

  async perform(play: (stage: Stage) => Promise<unknown>): Promise<History> {
    const wire: Wire = {
      read: (name, read) => this.#read(name, read),
      write: (name, write) => this.#write(name, write),
    };
    const start = (this.#base = this.#last = await this.#world.reset(wire));
    this.#phase = "running";
    const failure = new Promise<never>((_, reject) => (this.#fail = reject));
    const cancel = after(this.#test.hangMs, () => this.#fail(this.#hangError()));
    try {
      await Promise.race([failure, play(this).then(() => this.quiet())]);
      await this.#assertNoBypass();
    } finally {
      cancel();
      this.#phase = "over";
      this.callers.stop();
    }
    const { calls } = this.callers;
    const inputs = calls.some(({ task }) => task === 1) ? [this.#test.input, this.#test.rival] : [this.#test.input];
    return { inputs, start, base: this.#base, end: this.#last, calls, writes: this.#writes };
  }

  inject(what: string): void {
    this.injected = true;
    this.timeline.add("fault", what);
  }

  /** Waits for the first of `events`, but no longer than `slowMs`. */
  async holdUntil(...events: Promise<unknown>[]): Promise<void> {
    let cancel = (): void => {};
    const tooLong = new Promise<void>((resolve) => (cancel = after(this.#test.slowMs, resolve)));
    await Promise.race([tooLong, ...events]).catch(this.#fail);
    cancel();
  }

  interfere(): Promise<void> {
    return this.#inTurn(async () => {
      const change = await this.#record(() => this.#world.interfere());
      if (change.size === 0) throw new BrokenWorldError("world.interfere changed nothing that the snapshot shows.");
      this.#base = this.#last;
      this.inject(`someone else changes the state: ${describeChange(change.values())}`);
    });
  }

  #read<T>(name: string, read: () => T | PromiseLike<T>): Promise<T> {
    return this.#carry("read", name, read, async (by, number) => {
      const value = await read();
      this.timeline.add(by, `reads ${name}`);
      const strike = this.afterRead.get(number);
      if (!strike) return value;
      // A world in memory may hand out its own objects, through which the tool would see the change for free.
      const asRead = copyOf(value);
      await strike();
      return asRead;
    });
  }

  #write<T>(name: string, write: (midway: () => void) => T | PromiseLike<T>): Promise<T> {
    return this.#carry("write", name, write, (by, number, operation) => {
      const land = (midway?: () => void): Promise<T> =>
        this.#land(by, operation, async () => write(() => ((operation.hasMidway = true), midway?.())));
      return (this.aroundWrite.get(number)?.({ name, by, land }) ?? land()) as Promise<T>;
    });
  }

  async #carry<T>(
    kind: Operation["kind"],
    name: string,
    direct: (midway: () => void) => T | PromiseLike<T>,
    carry: (by: Call | undefined, number: number, operation: Operation) => Promise<T>,
  ): Promise<T> {
    try {
      checkText("Its name", name);
      checkFunction("Its second argument", direct);
    } catch (cause) {
      this.#fail(new BrokenWorldError(`wire.${kind} was used wrongly. ${errorMessage(cause)}`));
      throw cause;
    }
    const isPartOfWrite = this.#landing && callChainSlot(CURRENT_WRITE)?.getStore() === this.#landing;
    if (this.#phase === "reset" || isPartOfWrite) return direct(() => {});
    if (this.#phase === "over") {
      this.late.push({ kind, name });
      return never();
    }
    const by = this.callers.current();
    const work = this.#travel().then(() => {
      if (this.callers.isDown) throw new InjectedFaultError("The connection was closed.");
      const number = this.operations.filter((earlier) => earlier.kind === kind).length;
      const operation = { kind, name };
      this.operations.push(operation);
      return carry(by, number, operation);
    });
    this.#pending.add(work);
    try {
      return await work;
    } catch (error) {
      // After a call has answered, a rejection may have no listener, and would end the test's process.
      if (!this.#isAwaited(by)) return never();
      throw error;
    } finally {
      this.#pending.delete(work);
    }
  }

  #isAwaited(by: Call | undefined): boolean {
    return this.callers.running.some((call) => call === (by ?? call));
  }

  /** Takes a seeded number of turns of the event loop, so that each run interleaves its calls in its own way. */
  async #travel(): Promise<void> {
    for (let turns = 1 + Math.floor(this.#random() * 3); turns > 0; turns--) await new Promise(setImmediate);
  }

  #land<T>(by: Call | undefined, operation: Operation, write: () => Promise<T>): Promise<T> {
    return this.#inTurn(async () => {
      let result!: PromiseSettledResult<T>;
      const change = await this.#record(async () => {
        const landing = (this.#landing = {});
        [result] = await Promise.allSettled([callChainSlot(CURRENT_WRITE)?.run(landing, write) ?? write()]);
        this.#landing = undefined;
      });
      operation.changedState = change.size > 0;
      this.#writes.push({ by, change, after: this.#last });
      const error =
        result.status === "rejected" && !(result.reason instanceof InjectedFaultError)
          ? `, and fails with ${show(errorMessage(result.reason))}`
          : "";
      this.timeline.add(by, `writes ${operation.name}: ${describeChange(change.values())}${error}`);
      if (result.status === "rejected") throw result.reason;
      return result.value;
    });
  }

  /** Changes land one at a time, so that each difference between two snapshots has one cause. */
  #inTurn<T>(run: () => Promise<T>): Promise<T> {
    const mine = this.#turn.then(() => (this.#phase === "over" ? never() : run()));
    // The tool would catch this error, and make a score of it.
    this.#turn = mine.catch((error: unknown) => error instanceof BrokenWorldError && this.#fail(error));
    return mine;
  }

  async #record(change: () => Promise<void>): Promise<LandedWrite["change"]> {
    await this.#assertNoBypass();
    await change();
    const before = this.#last;
    this.#last = await this.#world.snapshot();
    return changeBetween(before.facts, this.#last.facts);
  }

  #assertNoBypass(): Promise<void> {
    const remedy = "No fault can be injected there. Pass every write through the wire that world.reset gets.";
    return this.#world.assertStill(this.#last, "The state changed outside wire.write", remedy);
  }

  /** Waits until every call has ended, and the wire has been idle for `settleMs`. */
  async quiet(): Promise<void> {
    const isBusy = (): boolean => this.#pending.size > 0 || this.callers.running.length > 0;
    for (let seen = -1; isBusy() || seen < this.operations.length;) {
      await Promise.all([this.callers.ended(), Promise.allSettled(this.#pending)]);
      seen = this.operations.length;
      await sleep(this.#test.settleMs);
    }
  }

  #hangError(): Error {
    const { busyWith } = this.#world;
    const { hangMs } = this.#test;
    if (busyWith) return new BrokenWorldError(`world.${busyWith} was still running after the run's ${hangMs} ms.`);
    const who = this.callers.running.map(({ number }) => `call ${number}`).join(" and ") || "a read or write";
    return new ToolHangError(
      `The tool hangs: ${who} had not ended after ${hangMs} ms. If it is only slow, raise hangMs.\n\n` +
        `${this.timeline.toString()}\n\nTo replay this run, add  replay: "${this.#id}"  to the test.`,
    );
  }
}
