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

const FILES_PER_THREAD = 1500;
/** Starting a scout takes as long as checking about this many files. */
const FILES_WORTH_SCOUTING = 300;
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
  const wanted = files.length < FILES_WORTH_SCOUTING ? 1 : 2 + Math.floor(files.length / FILES_PER_THREAD);
  const threads = options.threads ?? Math.min(availableParallelism(), MAX_THREADS, wanted);
  const helpers = Array.from({ length: threads - 1 }, (_, at) => inThread(job, at === 0));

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

function inThread(job: Job, isScout: boolean): Promise<Batch[]> {
  return new Promise((resolve) => {
    const thread = new Worker(join(packageRoot, "dist/thread.js"), { workerData: { job, isScout } });
    thread
      .once("message", resolve)
      .on("error", () => resolve([]))
      .once("exit", () => resolve([]));
  });
}
