// A further thread of `surefoot check`.
import { dirname } from "node:path";
import { parentPort, workerData } from "node:worker_threads";
import { createConfigFinder } from "../project/config.ts";
import { createResolver } from "../project/resolve.ts";
import type { Batch } from "./batches.ts";
import { BATCH_SIZE, firstUntaken, type Job } from "./job.ts";
import { createScout, isToBeChecked } from "./scout.ts";

const { job, isScout } = workerData as { job: Job; isScout: boolean };

/** Runs ahead of the others, and tells them which files to pass over. That takes little code, so it always pays. */
function scout(): void {
  const demandOf = createScout(job, createResolver());
  for (let at = 0; (at = Math.max(at, firstUntaken(job) + BATCH_SIZE)) < job.files.length; at++) demandOf(at);
}

/** How much longer the others will take, at their pace so far. */
function msLeft(): number {
  const toCheck = (from: number, to?: number): number => job.demands.slice(from, to).filter(isToBeChecked).length;
  const next = firstUntaken(job);
  return (performance.now() * toCheck(next)) / Math.max(BATCH_SIZE, toCheck(0, next));
}

async function join(): Promise<Batch[]> {
  const [{ batchChecker, takeBatches }, { rules }] = await Promise.all([
    import("./batches.ts"),
    import("../rules/index.ts"),
  ]);
  const configIn = createConfigFinder(
    rules.map(({ name }) => name),
    job.options,
  );
  return takeBatches(
    job,
    batchChecker(job, (at) => configIn(dirname(job.files[at]?.path ?? ""))),
  );
}

if (isScout) scout();
parentPort?.postMessage(!isScout || msLeft() > job.msWorthJoining ? await join() : []);
