import { QuietFiles, type Demand } from "../check/quiet-files.ts";
import { RULE_PREFIX } from "../project/config.ts";
import { realPath } from "../project/paths.ts";
import { readSource } from "../project/read.ts";
import type { Resolver } from "../project/resolve.ts";
import { glanceAt } from "../project/syntax-check.ts";
import { isTestFile } from "../project/test-files.ts";
import type { Job } from "./job.ts";

/** In `Job.demands`, zero says that nobody has looked yet. */
const CODES: readonly (Demand | undefined)[] = [undefined, "nothing", "handlers", "everything"];

export const isToBeChecked = (code: number): boolean => CODES[code] !== "nothing";

export const realPathsOf = ({ files }: Job): ((path: string) => string) => {
  const known = new Map(files.map((file) => [file.path, file.realPath]));
  return (path) => known.get(path) ?? realPath(path);
};

/** Gives a function that tells what checking the job's file at an index takes, worked out once for all threads. */
export function createScout(job: Job, resolver: Resolver): (at: number) => Demand {
  const quietFiles = new QuietFiles(resolver, realPathsOf(job));

  function demandOf({ path, looseRoot }: Job["files"][number]): Demand {
    const { text } = readSource(path);
    if (text === undefined) return "everything";
    if (isTestFile(path, looseRoot) && !text.includes(RULE_PREFIX))
      return glanceAt<Demand>(path, text, () => "nothing") ?? "everything";
    return quietFiles.demandOf(path, text, (look) => glanceAt(path, text, look));
  }

  return (at) => {
    const demand = CODES[Atomics.load(job.demands, at)] ?? demandOf(job.files[at] as Job["files"][number]);
    Atomics.store(job.demands, at, CODES.indexOf(demand));
    return demand;
  };
}
