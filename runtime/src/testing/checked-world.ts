// The user's world, with each way in which it can be broken turned into an error that says what to mend.
import { errorMessage } from "../core/error-text.ts";
import { within } from "../core/timing.ts";
import { changeBetween, describeChange, factsOf, type Facts } from "./changes.ts";
import { BrokenWorldError } from "./errors.ts";
import type { Wire, World } from "./types.ts";

export interface Snapshot {
  state: unknown;
  facts: Facts;
}

export class CheckedWorld {
  /** The world's function that is running now. */
  busyWith: string | undefined;
  readonly #world: World<unknown, unknown>;
  readonly #hangMs: number;
  #firstStart: Snapshot | undefined;

  constructor(world: World<unknown, unknown>, hangMs: number) {
    this.#world = world;
    this.#hangMs = hangMs;
  }

  async reset(wire: Wire): Promise<Snapshot> {
    await this.#call("reset", () => this.#world.reset(wire));
    const start = await this.snapshot();
    await this.assertStill(
      start,
      "Two snapshots in a row differ",
      "Leave times and random values out of world.snapshot.",
    );
    assertSame(
      (this.#firstStart ??= start),
      start,
      "world.reset did not bring back the state that the first run began with",
      "Reset all that the snapshot shows, and leave generated ids and times out of it.",
    );
    return start;
  }

  snapshot(): Promise<Snapshot> {
    return this.#state("snapshot", () => this.#world.snapshot());
  }

  expected({ state }: Snapshot, input: unknown): Promise<Snapshot> {
    return this.#state("expected", () => this.#world.expected(structuredClone(state), input));
  }

  async interfere(): Promise<void> {
    await this.#call("interfere", () => this.#world.interfere?.());
  }

  async restart(): Promise<void> {
    await this.#call("restart", () => this.#world.restart?.());
  }

  async assertStill(last: Snapshot, problem: string, remedy: string): Promise<void> {
    assertSame(last, await this.snapshot(), problem, remedy);
  }

  #state(name: string, get: () => unknown): Promise<Snapshot> {
    return this.#call(name, async () => {
      // A copy, since a world may hand out the very objects that it goes on changing.
      const state: unknown = structuredClone(await get());
      if (state === undefined) throw new TypeError("it returned nothing, and must return the state");
      return { state, facts: factsOf(state) };
    });
  }

  async #call<T>(name: string, run: () => T | Promise<T>): Promise<T> {
    this.busyWith = name;
    try {
      const explain = (cause: unknown): Error =>
        new BrokenWorldError(`world.${name} failed: ${errorMessage(cause)}`, { cause });
      return await within(this.#hangMs, Promise.resolve().then(run), explain);
    } finally {
      this.busyWith = undefined;
    }
  }
}

function assertSame(before: Snapshot, after: Snapshot, problem: string, remedy: string): void {
  const change = changeBetween(before.facts, after.facts);
  if (change.size > 0) throw new BrokenWorldError(`${problem}: ${describeChange(change.values())}. ${remedy}`);
}
