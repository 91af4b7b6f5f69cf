import { BATCH_SIZE, type Job } from "./job.ts";
import type { RecordsData } from "./cache/records.ts";
import type { Checked } from "./checker.ts";

export interface Batch {
  readonly index: number;
  readonly results: readonly Checked[];
}

/** What a further thread hands back. */
export interface Share {
  readonly batches: readonly Batch[];
  readonly records?: RecordsData;
}

/**
 * Checks a thread's own stretch of the batches, then helps with the others from their far end. So two threads seldom
 * index the same package, or parse the same imports.
 */
export function takeBatches({ taken, threads }: Job, thread: number, check: (index: number) => Batch): Batch[] {
  const all = [...taken.keys()];
  const [start, end] = [thread, thread + 1].map((at) => Math.floor((at * all.length) / threads));
  const order = [...all.slice(start, end), ...[...all.slice(end), ...all.slice(0, start)].reverse()];
  return order.flatMap((index) => (Atomics.exchange(taken, index, 1) === 0 ? check(index) : []));
}

export const batchOf = <T>(files: readonly T[], index: number, check: (file: T) => Checked): Batch => ({
  index,
  results: files.slice(index * BATCH_SIZE, (index + 1) * BATCH_SIZE).map(check),
});
