import { readFileSync, statSync } from "node:fs";
import { packageName } from "../package-info.ts";
import { isRecord } from "../project/json.ts";
import { manifestIn } from "../project/manifests.ts";
import { inFolder } from "./init-packages.ts";
import type { Step } from "./init-step.ts";
import { liesOutside, localSourceOf, planCopy } from "./init-tarball.ts";
import { workspaceAround } from "./init-workspace.ts";
import { shownPath } from "./terminal.ts";

/** Surefoot's own tarball was installed from wherever it lay, which CI and colleagues cannot reach. */
export async function planOwnTarball(root: string): Promise<Step[]> {
  const steps: Step[] = [];
  for (const folder of new Set([workspaceAround(root) ?? root, root])) {
    const source = localSourceOf(folder, packageName);
    if (source && liesOutside(folder, source)) steps.push(await planMove(folder, source));
  }
  return steps;
}

async function planMove(folder: string, source: string): Promise<Step> {
  if (!statSync(source, { throwIfNoEntry: false })?.isFile()) {
    return {
      outcome:
        `package.json${inFolder(folder)} installs ${packageName} from ${shownPath(source)}, which a clone will lack, and which is ` +
        "no tarball that can be copied. Install Surefoot's tarball, and run `surefoot init` again.",
    };
  }
  const { dependencies } = manifestIn(folder) ?? {};
  const isDev = !(isRecord(dependencies) && packageName in dependencies);
  const { way, change } = await planCopy(folder, packageName, readFileSync(source), isDev);
  return {
    change,
    outcome: `${packageName} is now installed${inFolder(folder)} from ${way}, and not from outside the repository.`,
  };
}
