// Plays the model or the queue: calls the tool, reads its answer, and tries again when the answer invites that.
import { AsyncLocalStorage } from "node:async_hooks";
import { callChainSlot } from "../core/call-chain.ts";
import { errorMessage } from "../core/error-text.ts";
import { show } from "./changes.ts";
import type { CheckedWorld } from "./checked-world.ts";
import { claimOf, invitesRetry, isClaim } from "./claims.ts";
import { BrokenWorldError } from "./errors.ts";
import type { Call, LandedWrite, Timeline } from "./history.ts";
import type { CheckedTest } from "./options.ts";
import type { Claim } from "./types.ts";

interface Surroundings {
  runId: string;
  test: CheckedTest;
  world: CheckedWorld;
  timeline: Timeline;
  writes: readonly LandedWrite[];
  random(): number;
}

interface Running {
  controller: AbortController;
  ended: Promise<void>;
  stopWaiting(): void;
  crashed?: boolean;
}

const CURRENT_CALL = "integrity-call.v1";

export class Callers {
  readonly calls: Call[] = [];
  readonly #running = new Map<Call, Running>();
  readonly #around: Surroundings;
  /** A fault starts a second call from inside the first, whose locks and intent scope it must not inherit. */
  readonly #inOwnContext = AsyncLocalStorage.snapshot();
  #stopped = false;

  constructor(around: Surroundings) {
    this.#around = around;
  }

  async pursue(task: number): Promise<void> {
    for (let tries = 0; tries < this.#around.test.attempts && !this.#stopped; tries++) {
      const { claim } = await this.#inOwnContext(() => this.#call(task));
      if (claim && !invitesRetry(claim)) return;
    }
  }

  /** The call behind a read or write. The chain of calls does not cross a socket, so there it must be the only one. */
  current(): Call | undefined {
    const known = callChainSlot<Call>(CURRENT_CALL)?.getStore();
    if (known && this.calls.includes(known)) return known;
    const possible = this.#running.size > 0 ? [...this.#running.keys()] : this.calls;
    return possible.length === 1 ? possible[0] : undefined;
  }

  get running(): Call[] {
    return [...this.#running.keys()];
  }

  /** From a crash until the crashed calls have unwound, nothing that they do may reach the world. */
  get isDown(): boolean {
    return [...this.#running.values()].some(({ crashed }) => crashed);
  }

  async ended(calls: readonly Call[] = this.running): Promise<void> {
    await Promise.all(calls.map((call) => this.#running.get(call)?.ended));
  }

  crash(): void {
    for (const running of this.#running.values()) {
      running.crashed = true;
      running.controller.abort(new Error("The process crashed."));
    }
  }

  /** The calls go on, but their answers reach nobody. */
  giveUpOn(calls: readonly Call[]): void {
    for (const call of calls) {
      const running = this.#running.get(call);
      if (!running) continue;
      this.#around.timeline.add(call, "is given up on by its caller");
      running.controller.abort(new DOMException("The caller stopped waiting.", "TimeoutError"));
      running.stopWaiting();
    }
  }

  stop(): void {
    this.#stopped = true;
    this.crash();
  }

  async #call(task: number): Promise<Call> {
    const { test, timeline, world, runId, random } = this.#around;
    const call: Call = { number: this.calls.length + 1, task };
    const attempt = this.calls.filter((earlier) => earlier.task === task).length + 1;
    const input = task === 0 ? test.input : test.rival;
    const controller = new AbortController();
    this.calls.push(call);
    timeline.add(call, `starts${attempt > 1 ? " again" : ""} with ${show(input)}`);

    const invoke = async (): Promise<unknown> =>
      test.tool(input, { id: `${runId}:task-${task + 1}`, attempt, signal: controller.signal, random });
    const answer = Promise.resolve().then(() => callChainSlot<Call>(CURRENT_CALL)?.run(call, invoke) ?? invoke());
    const ended = this.#listen(call, answer, controller.signal).finally(() => this.#running.delete(call));
    const running: Running = { controller, ended, stopWaiting() {} };
    this.#running.set(call, running);
    await new Promise<void>((resolve, reject) => {
      running.stopWaiting = resolve;
      ended.then(resolve, reject);
    });
    if (running.crashed && !this.#stopped) await world.restart();
    return call;
  }

  async #listen(call: Call, answer: Promise<unknown>, signal: AbortSignal): Promise<void> {
    const { timeline, writes } = this.#around;
    const [result] = await Promise.allSettled([answer]);
    if (signal.aborted) return;
    if (result.status === "rejected") return timeline.add(call, `throws ${show(errorMessage(result.reason))}`);
    call.claim = this.#read(result.value);
    call.answeredAfter = writes.length;
    timeline.add(call, `claims ${call.claim.outcome}: ${show(result.value)}`);
  }

  #read(answer: unknown): Claim {
    try {
      const read = (this.#around.test.claim ?? claimOf)(answer);
      const claim = typeof read === "string" ? { outcome: read } : read;
      if (isClaim(claim)) return claim;
      throw new TypeError(`it returned ${show(read)}, not applied, unchanged, failed, stale or unknown`);
    } catch (cause) {
      throw new BrokenWorldError(`claim failed on the answer ${show(answer)}: ${errorMessage(cause)}`, { cause });
    }
  }
}
