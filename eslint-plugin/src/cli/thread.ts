// A further thread of `surefoot check`.
import { dirname } from "node:path";
import { parentPort, workerData } from "node:worker_threads";
import { createConfigFinder } from "../project/config.ts";
import { rules } from "../rules/index.ts";
import { batchChecker, takeBatches } from "./batches.ts";
import type { Job } from "./job.ts";

const { job, thread } = workerData as { job: Job; thread: number };
const configIn = createConfigFinder(
  rules.map(({ name }) => name),
  job.options,
);
const check = batchChecker(job, (at) => configIn(dirname(job.files[at]?.path ?? "")));
parentPort?.postMessage(takeBatches(job, thread, check));
