import { availableParallelism } from "node:os";
import { join } from "node:path";
import { Worker } from "node:worker_threads";
import { packageRoot } from "../package-info.ts";
import type { ParseError } from "../project/parse.ts";
import { batchOf, takeBatches, type Batch, type Share } from "./batches.ts";
import { openCache } from "./cache/cache-file.ts";
import type { RecordsData } from "./cache/records.ts";
import { createChecker, type Checked, type Checker } from "./checker.ts";
import { BATCH_SIZE, jobFor, type Job, type RunOptions } from "./job.ts";
import { startProgress } from "./progress.ts";
import type { FileReport } from "./report.ts";
import type { Target } from "./targets.ts";

/** A thread has to compile the analysis and parse the shared imports anew. Fewer files do not repay that. */
const FILES_PER_THREAD = 1000;
/** V8 compiles and collects beside each thread. Only a larger run gains by taking those cores too. */
const FILES_PER_THREAD_ON_BUSY_CORE = 1500;
const MAX_THREADS = 6;

export interface Run {
  /** One for each target, in their order. */
  readonly reports: readonly FileReport[];
  /** By real path, the imported files that could not be followed. */
  readonly unparsedImports: Map<string, ParseError>;
}

export async function checkFiles(targets: readonly Target[], options: RunOptions): Promise<Run> {
  const cache = options.cache ? openCache(targets, options) : undefined;
  const settings = { ...options, cache: cache !== undefined };
  const checker = createChecker(targets, settings, cache?.earlier);
  const recalled = targets.map(checker.recall);
  const due = targets.filter((_, at) => !recalled[at]);
  const { batches, records } = await checkInThreads(due, settings, checker);
  cache?.save(records);

  const fresh = batches.flatMap(({ results }) => results).reverse();
  const results = recalled.map((result) => result ?? (fresh.pop() as Checked));
  return {
    reports: results.map(({ report }) => report),
    unparsedImports: new Map(results.flatMap(({ unparsedImports }) => unparsedImports)),
  };
}

async function checkInThreads(
  targets: readonly Target[],
  options: RunOptions,
  checker: Checker,
): Promise<{ batches: Batch[]; records: RecordsData[] }> {
  const job = jobFor(targets, options, options.threads ?? threadsFor(targets.length));
  const { taken } = job;
  const helpers = Array.from({ length: Math.min(job.threads, taken.length) - 1 }, (_, at) => inThread(job, at + 1));

  const check = (index: number): Batch => batchOf(targets, index, checker.check);
  const progress = startProgress("Checking", targets.length);
  const own = takeBatches(job, 0, (index) => {
    progress.reach((taken.reduce((count, one) => count + one) - 1) * BATCH_SIZE);
    return check(index);
  });
  const shares = [{ batches: own, records: checker.records }, ...(await Promise.all(helpers))];
  const done = new Map(shares.flatMap(({ batches }) => batches).map((batch) => [batch.index, batch]));
  // What a thread took and did not finish is done here.
  const batches = Array.from({ length: taken.length }, (_, at) => done.get(at) ?? check(at));
  progress.end();
  return { batches, records: shares.flatMap(({ records }) => records ?? []) };
}

function threadsFor(files: number): number {
  const within = (cores: number, each: number): number => Math.min(cores, MAX_THREADS, 1 + Math.floor(files / each));
  const cores = availableParallelism();
  return Math.max(within(cores >> 1, FILES_PER_THREAD), within(cores, FILES_PER_THREAD_ON_BUSY_CORE));
}

function inThread(job: Job, thread: number): Promise<Share> {
  return new Promise((resolve) => {
    const worker = new Worker(join(packageRoot, "dist/thread.js"), { workerData: { job, thread } });
    worker
      .once("message", resolve)
      .on("error", () => resolve({ batches: [] }))
      .once("exit", () => resolve({ batches: [] }));
  });
}
