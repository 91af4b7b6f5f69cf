import { dirname } from "node:path";
import { createInterface } from "node:readline/promises";
import { findUp } from "../project/paths.ts";
import { planEslintSetup } from "./init-eslint.ts";
import { planRuntimeInstall } from "./init-runtime.ts";
import type { Step } from "./init-step.ts";
import { EXIT_CLEAN, UsageError } from "./exit.ts";

export async function init({ yes }: { readonly yes?: boolean }): Promise<number> {
  const manifest = findUp(process.cwd(), ["package.json"]);
  if (!manifest)
    throw new UsageError("There is no package.json here or above. Run this in your project, or `npm init` first.");
  const root = dirname(manifest);
  const steps: Step[] = [await planRuntimeInstall(root), planEslintSetup(root)];

  const intents = steps.flatMap(({ change }) => (change ? [`  - ${change.intent}`] : []));
  if (intents.length > 0 && !yes) {
    console.log(`surefoot init will:\n${intents.join("\n")}`);
    if (!(await isConfirmed())) {
      console.log("Nothing was changed.");
      return EXIT_CLEAN;
    }
  }
  for (const { change, outcome } of steps) {
    change?.make();
    console.log(outcome);
  }
  return EXIT_CLEAN;
}

async function isConfirmed(): Promise<boolean> {
  if (!process.stdin.isTTY)
    throw new UsageError("Nothing was changed: there is no terminal to ask in. Add --yes to go ahead.");
  const prompt = createInterface({ input: process.stdin, output: process.stdout });
  const closed = new Promise<string>((resolve) => prompt.once("close", () => resolve("no")));
  const answer = await Promise.race([prompt.question("Go ahead? [Y/n] ").catch(() => "no"), closed]);
  prompt.close();
  return /^(?:y|yes|)$/i.test(answer.trim());
}
