import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { packageRoot } from "../package-info.ts";
import { declaredRange, inFolder } from "./init-packages.ts";
import type { Step } from "./init-step.ts";
import { isOurCopy, liesOutside, localSourceOf, planCopy } from "./init-tarball.ts";
import { isInstalled, RUNTIME } from "./installed.ts";

/** Installs the packed runtime that this package carries. */
export async function planRuntimeInstall(root: string): Promise<Step> {
  const { path, way, change } = await planCopy(
    root,
    RUNTIME,
    readFileSync(join(packageRoot, "dist", `${RUNTIME}.tgz`)),
  );
  const source = localSourceOf(root, RUNTIME);
  const isOursToKeep =
    source !== undefined && (isOurCopy(source) || (source.endsWith(".tgz") && liesOutside(root, source)));
  const isSettled = isOursToKeep ? source === path && existsSync(path) : declaredRange(root, RUNTIME) !== undefined;
  if (isSettled && isInstalled(RUNTIME, root))
    return {
      ...(source === path && { tarballs: dirname(path) }),
      outcome: `${RUNTIME} is already installed${inFolder(root)}.`,
    };
  return {
    change,
    tarballs: dirname(path),
    outcome: `Installed ${RUNTIME}${inFolder(root)} from ${way}. Commit that folder: package.json refers to it.`,
  };
}
