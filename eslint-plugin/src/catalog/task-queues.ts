/** A queue in memory that starts each task from the end of the one before it, and so in that one's async context. */
export interface TaskQueue {
  readonly package: string;
  /** The first version that keeps each task in its caller's context. */
  readonly keepsContextSince?: string;
}

export const TASK_QUEUES: readonly TaskQueue[] = [
  { package: "bottleneck" },
  { package: "p-limit", keepsContextSince: "5" },
  { package: "p-queue" },
];

/** The packages that run each function that they are given once: queues, locks and contexts. */
export const RUN_TASK_ONCE = ["p-limit", "p-queue", "async-mutex", "async-lock", "async_hooks", "@opentelemetry/api"];
