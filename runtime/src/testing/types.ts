import type { ToolResult } from "../results/result.ts";

type Awaitable<T> = T | PromiseLike<T>;

export type Fault = "lost-reply" | "delivered-twice" | "changed-after-read" | "two-agents" | "crash" | "timeout";

/** The way between a tool and its world. Faults are injected here, so every read and write must pass through it. */
export interface Wire {
  /** Two reads with one name count as reads of the same thing. */
  read<T>(name: string, read: () => Awaitable<T>): Promise<T>;
  /** A write that is not atomic calls `midway` between its parts. That throws if the crash comes there. */
  write<T>(name: string, write: (midway: () => void) => Awaitable<T>): Promise<T>;
}

export interface World<State, Input> {
  /** Puts the state back to its start, and connects the world to this run's wire. */
  reset(wire: Wire): unknown;
  /** The state that matters, as plain data with no generated ids or times. The order of a list is ignored. */
  snapshot(): Awaitable<State>;
  /** The state after doing the task once, or the same state if the task should be declined. It gets a copy. */
  expected(state: State, input: Input): Awaitable<State>;
  /** Someone else's change, made directly and not through the wire. Needed for `changed-after-read`. */
  interfere?: (() => unknown) | undefined;
  /** Called after a crash, to clear what the tool keeps in memory. */
  restart?: (() => unknown) | undefined;
}

export interface ToolCall {
  /** The task's id, like that of a job or a user's message: the same on a retry, and new for another task. */
  id: string;
  /** Counts the calls for this task, from 1. */
  attempt: number;
  /** Aborts when the caller stops waiting, or the tool crashes. */
  signal: AbortSignal;
  /** Like `Math.random`, but the same on a replay. */
  random(): number;
}

/** What an answer tells its reader. */
export interface Claim {
  outcome: ToolResult["outcome"];
  safeToRetry?: boolean | undefined;
}

export interface IntegrityTest<State, Input, Answer> {
  world: World<State, NoInfer<Input>>;
  input: Input;
  tool(input: NoInfer<Input>, call: ToolCall): Awaitable<Answer>;
  /** The input of a second agent. Needed for `two-agents`. */
  rival?: NoInfer<Input> | undefined;
  /** Reads an answer of your own shape. */
  claim?: ((answer: Answer) => Claim | Claim["outcome"]) | undefined;
  /** Default: all that the test has the parts for. A run with no fault always comes first. */
  faults?: readonly Fault[] | undefined;
  /** Runs per fault. Default: one for each moment at which the fault can strike, up to 20. */
  runs?: number | undefined;
  /** Default: 1. */
  seed?: number | undefined;
  /** The id of a run, to make that run alone. */
  replay?: string | undefined;
  /** How often the caller tries a task. Default: 3. */
  attempts?: number | undefined;
  /** Lets `interfere` come just before the write, where only a precondition can notice it. */
  lastMoment?: boolean | undefined;
  /** How long a write is held up. Set it above the tool's own deadline. Default: 50 ms. */
  slowMs?: number | undefined;
  /** How long the wire must be quiet before a run is judged. Default: 5 ms. */
  settleMs?: number | undefined;
  /** How long a run may take. Default: 4 seconds. */
  hangMs?: number | undefined;
}

export interface Counts {
  duplicateWrites: number;
  phantomWrites: number;
  lostWrites: number;
  staleWrites: number;
  falseClaims: number;
}

export interface IntegrityRun {
  /** For the option `replay`. */
  id: string;
  fault: Fault | "none";
  /** False if the tool never reached the moment of the fault. */
  injected: boolean;
  /** Whether the intended change was made, whatever else happened. */
  completed: boolean;
  /** Whether any count is above zero. */
  violated: boolean;
  counts: Counts;
  /** What happened, what is wrong with it and how to replay it, as text. */
  timeline: string;
}

export interface IntegrityReport {
  /** From 0 to 1: the share of runs that completed the task with no violation. */
  score: number;
  /** How many runs completed the task. */
  completed: number;
  /** How many runs had a violation. */
  violations: number;
  counts: Counts;
  runs: IntegrityRun[];
  /** Faults that were left out for want of `world.interfere` or `rival`. */
  skipped: Fault[];
}
