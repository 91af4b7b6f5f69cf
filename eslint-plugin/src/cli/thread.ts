// A further thread of `surefoot check`.
import { dirname } from "node:path";
import { parentPort, workerData } from "node:worker_threads";
import { createConfigFinder } from "../project/config.ts";
import { rules } from "../rules/index.ts";
import { batchOf, takeBatches, type Share } from "./batches.ts";
import { createChecker } from "./checker.ts";
import type { Job } from "./job.ts";

const { job, thread } = workerData as { job: Job; thread: number };
const configIn = createConfigFinder(
  rules.map(({ name }) => name),
  job.options,
);
const { check, records } = createChecker(job.files, job.options);
const batches = takeBatches(job, thread, (index) =>
  batchOf(job.files, index, (file) => check({ ...file, config: configIn(dirname(file.path)) })),
);
parentPort?.postMessage({ batches, records } satisfies Share);
