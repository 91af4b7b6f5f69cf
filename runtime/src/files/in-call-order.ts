import { processWide } from "../core/process-wide.ts";

/** Runs this process's writes to one file one after another, so that the last one called is the one that stays. */
export function inCallOrder<T>(file: string, write: () => Promise<T>): Promise<T> {
  const latest = processWide("file-writes.v1", () => new Map<string, Promise<unknown>>());
  const mine = (latest.get(file) ?? Promise.resolve()).then(write, write);
  latest.set(file, mine);
  return mine.finally(() => {
    if (latest.get(file) === mine) latest.delete(file);
  });
}
