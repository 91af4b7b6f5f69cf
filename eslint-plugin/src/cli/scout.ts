import { QuietFiles, type Demand } from "../check/quiet-files.ts";
import { realPath } from "../project/paths.ts";
import { readSource } from "../project/read.ts";
import type { Resolver } from "../project/resolve.ts";
import { glanceAt } from "../project/syntax-check.ts";
import type { Job } from "./job.ts";

/** In `Job.demands`, zero says that nobody has looked yet. */
const CODES: readonly (Demand | undefined)[] = [undefined, "nothing", "handlers", "everything"];

export const realPathsOf = ({ files }: Job): ((path: string) => string) => {
  const known = new Map(files.map((file) => [file.path, file.realPath]));
  return (path) => known.get(path) ?? realPath(path);
};

/** Gives a function that tells what checking the job's file at an index takes, worked out once for all threads. */
export function createScout(job: Job, resolver: Resolver): (at: number) => Demand {
  const quietFiles = new QuietFiles(resolver, realPathsOf(job));
  return (at) => {
    const [known, path = ""] = [CODES[Atomics.load(job.demands, at)], job.files[at]?.path];
    if (known) return known;
    const { text } = readSource(path);
    const demand =
      text === undefined ? "everything" : quietFiles.demandOf(path, text, (look) => glanceAt(path, text, look));
    Atomics.store(job.demands, at, CODES.indexOf(demand));
    return demand;
  };
}
