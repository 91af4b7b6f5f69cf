// Measures each sample, repairs a temporary copy with the real commands, and measures that.
import { fork, type ChildProcess } from "node:child_process";
import { once } from "node:events";
import { rmSync } from "node:fs";
import { availableParallelism } from "node:os";
import { Argument, Command, InvalidArgumentError } from "commander";
import { buildIfStale } from "./build.ts";
import * as print from "./print.ts";
import { makeWorkspace } from "./repair.ts";
import { sampleNames } from "./samples.ts";
import type { Order } from "./worker.ts";

const MOST_LANES = 4;

function wholeNumber(text: string): number {
  if (!/^\d{1,15}$/.test(text)) throw new InvalidArgumentError("It must be a whole number.");
  return Number(text);
}

const command = new Command("npm run demo --")
  .description("Runs each sample under injected faults, before and after Surefoot repairs it.")
  .addArgument(new Argument("[samples...]", "only these").choices(sampleNames))
  .option("--diff", "show what the fix said and changed")
  .option("--timeline", "show one failure, and the same run after the fix")
  .option("--json", "print the counts as JSON, and nothing else")
  .option("--seed <number>", "vary the runs", wholeNumber)
  .option("--replay <run>", "make one run of one sample, and show its timeline")
  .exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? 0 : 2))
  .parse();
const options = command.opts<{ diff?: true; timeline?: true; json?: true; seed?: number; replay?: string }>();
const names = command.args.length > 0 ? [...new Set(command.args)] : sampleNames;
if (options.replay && names.length > 1) command.error("error: --replay needs the name of one sample");
if (options.json && (options.diff || options.timeline)) command.error("error: --json cannot show a diff or a timeline");

const progress = (line: string): void => void (options.json || console.error(line));

function report(results: readonly print.Result[]): string {
  if (options.json) {
    const counts = ({ violations, completed }: print.Result["before"]) => ({ violations, completed });
    const rows = results.map(({ name, before, after }) => ({
      sample: name,
      before: counts(before),
      after: counts(after),
    }));
    return JSON.stringify(rows, null, 2);
  }
  const details = results.flatMap((result) => {
    const parts = [options.diff && print.diff(result), (options.timeline || options.replay) && print.timelines(result)];
    return parts.some(Boolean) ? [print.heading(result), ...parts] : [];
  });
  const hint = details.length === 0 && `For the repair and a failure: npm run demo -- ${names[0]} --diff --timeline`;
  return `\n${[...details, print.table(results), hint].filter(Boolean).join("\n\n")}`;
}

/** Proves waiting samples one after another in a process of its own. */
async function lane(waiting: string[], results: print.Result[]): Promise<void> {
  const worker = fork(new URL("worker.ts", import.meta.url), { stdio: ["ignore", 2, 2, "ipc"] });
  workers.push(worker);
  const died = once(worker, "exit").then(() => [{ error: "its process ended" }]);
  await Promise.race([once(worker, "message"), died]);
  for (let name; (name = waiting.shift());) {
    worker.send({ name, workspace, seed: options.seed, replay: options.replay } satisfies Order, () => {});
    const [reply] = (await Promise.race([once(worker, "message"), died])) as [print.Result | { error: string }];
    if ("error" in reply) {
      console.error(`${name} could not be run: ${reply.error}`);
      process.exit(2);
    }
    progress(`[${results.push(reply)}/${names.length}] ${print.progressOf(reply)}`);
  }
  worker.disconnect();
}

buildIfStale(progress);
const workspace = makeWorkspace();
const workers: ChildProcess[] = [];
process.on("exit", () => {
  for (const worker of workers) worker.kill();
  rmSync(workspace, { recursive: true, force: true, maxRetries: 3 });
});
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit(130));

progress("Running each sample under faults, then `surefoot init` and `fix` on a copy, then the copy");
const [waiting, results] = [[...names], [] as print.Result[]];
await Promise.all(names.slice(0, Math.min(availableParallelism(), MOST_LANES)).map(() => lane(waiting, results)));
results.sort((a, b) => names.indexOf(a.name) - names.indexOf(b.name));
console.log(report(results));

for (const result of options.replay ? [] : results) {
  const flaw = print.flawOf(result);
  if (!flaw) continue;
  console.error(`${result.name} is not cured: ${flaw}. See: npm run demo -- ${result.name} --diff --timeline`);
  process.exitCode = 1;
}
