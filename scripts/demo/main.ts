// Measures each sample, repairs a temporary copy with the real command, and measures that.
import { rmSync } from "node:fs";
import { Argument, Command, InvalidArgumentError } from "commander";
import { buildIfStale } from "./build.ts";
import * as print from "./print.ts";
import { copySample, makeWorkspace, repair } from "./repair.ts";
import { loadSample, sampleNames } from "./samples.ts";

function wholeNumber(text: string): number {
  if (!/^\d{1,15}$/.test(text)) throw new InvalidArgumentError("It must be a whole number.");
  return Number(text);
}

const command = new Command("npm run demo --")
  .description("Runs each sample under injected faults, before and after `surefoot fix --unsafe`.")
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

async function prove(name: string, workspace: string): Promise<print.Result> {
  // Loaded late, since it needs the built runtime.
  const { measure } = await import("./measure.ts");
  const sample = await loadSample(name);
  const choice = { seed: options.seed, replay: options.replay };
  progress(`[${names.indexOf(name) + 1}/${names.length}] ${name}: ${sample.title}`);
  const before = await measure(sample, copySample(name, workspace, "before"), choice);
  const copy = copySample(name, workspace, "after");
  const repaired = repair(name, sample, copy);
  const after = await measure(sample, copy, choice);
  progress(
    `      violations in ${before.violations} of ${before.runs.length} runs; after ${repaired.command}, in ${after.violations}`,
  );
  return { name, title: sample.title, before, repair: repaired, after };
}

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
  return `\n${[...details, print.table(results), ...results.map(print.setUpNote), hint].filter(Boolean).join("\n\n")}`;
}

buildIfStale(progress);
const workspace = makeWorkspace();
process.on("exit", () => rmSync(workspace, { recursive: true, force: true, maxRetries: 3 }));
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit(130));

const results: print.Result[] = [];
for (const name of names) {
  try {
    results.push(await prove(name, workspace));
  } catch (error) {
    console.error(`${name} could not be run: ${error instanceof Error ? error.message : String(error)}`);
    process.exit(2);
  }
}
console.log(report(results));

for (const result of options.replay ? [] : results) {
  const flaw = print.flawOf(result);
  if (!flaw) continue;
  console.error(`${result.name} is not cured: ${flaw}. See: npm run demo -- ${result.name} --diff --timeline`);
  process.exitCode = 1;
}
