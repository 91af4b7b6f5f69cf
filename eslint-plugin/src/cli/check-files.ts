import { availableParallelism } from "node:os";
import { join } from "node:path";
import { Worker } from "node:worker_threads";
import { packageRoot } from "../package-info.ts";
import type { ParseError } from "../project/parse.ts";
import { batchChecker, takeBatches, type Batch } from "./batches.ts";
import { BATCH_SIZE, jobFor, type Job, type RunOptions } from "./job.ts";
import { startProgress } from "./progress.ts";
import type { FileReport } from "./report.ts";
import type { Target } from "./targets.ts";

/** A thread has to compile the analysis and parse the shared imports anew. Fewer files do not repay that. */
const FILES_PER_THREAD = 1000;
/** V8 compiles and collects beside each thread. Only a much larger run gains by taking those cores too. */
const FILES_PER_THREAD_ON_BUSY_CORE = 5000;
const MAX_THREADS = 6;

export interface Run {
  /** One for each target, in their order. */
  readonly reports: readonly FileReport[];
  /** By real path, the imported files that could not be followed. */
  readonly unparsedImports: Map<string, ParseError>;
}

export async function checkFiles(targets: readonly Target[], options: RunOptions): Promise<Run> {
  const job = jobFor(targets, options);
  const { files } = job;
  const threads = options.threads ?? threadsFor(files.length);
  const helpers = Array.from({ length: threads - 1 }, () => inThread(job));

  const check = batchChecker(job, (at) => (targets[at] as Target).config);
  const progress = startProgress("Checking", files.length);
  const own = takeBatches(job, (index) => (progress.reach(index * BATCH_SIZE), check(index)));
  const done = new Map([own, ...(await Promise.all(helpers))].flat().map((batch) => [batch.index, batch]));
  // What a thread took and did not finish is done here.
  const batches = Array.from({ length: Math.ceil(files.length / BATCH_SIZE) }, (_, at) => done.get(at) ?? check(at));
  progress.end();
  return {
    reports: batches.flatMap(({ reports }) => reports),
    unparsedImports: new Map(batches.flatMap(({ unparsedImports }) => unparsedImports)),
  };
}

function threadsFor(files: number): number {
  const within = (cores: number, each: number): number => Math.min(cores, MAX_THREADS, 1 + Math.floor(files / each));
  const cores = availableParallelism();
  return Math.max(within(cores >> 1, FILES_PER_THREAD), within(cores, FILES_PER_THREAD_ON_BUSY_CORE));
}

function inThread(job: Job): Promise<Batch[]> {
  return new Promise((resolve) => {
    const thread = new Worker(join(packageRoot, "dist/thread.js"), { workerData: job });
    thread
      .once("message", resolve)
      .on("error", () => resolve([]))
      .once("exit", () => resolve([]));
  });
}
