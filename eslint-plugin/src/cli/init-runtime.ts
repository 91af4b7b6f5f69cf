import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { packageRoot, version } from "../package-info.ts";
import { UsageError } from "./exit.ts";
import { adding, declaredRange, inFolder } from "./init-packages.ts";
import type { Step } from "./init-step.ts";
import { isInstalled, RUNTIME } from "./installed.ts";

const FOLDER = ".surefoot";
const OUR_COPY = /\.surefoot\/surefoot-runtime-[\w.-]+\.tgz$/;

/** Installs the packed runtime that this package carries, from a copy that stays in the user's project. */
export async function planRuntimeInstall(root: string): Promise<Step> {
  const tarball = readFileSync(join(packageRoot, "dist", `${RUNTIME}.tgz`));
  // Package managers cache a tarball by its path, so other content needs another name.
  const digest = createHash("sha256").update(tarball).digest("hex").slice(0, 8);
  const copy = `${FOLDER}/${RUNTIME}-${version}-${digest}.tgz`;

  const declared = declaredRange(root, RUNTIME);
  const earlierCopy = declared?.match(OUR_COPY)?.[0];
  const isSettled = earlierCopy ? earlierCopy === copy && existsSync(join(root, copy)) : declared !== undefined;
  if (isSettled && isInstalled(RUNTIME, root)) return { outcome: `${RUNTIME} is already installed${inFolder(root)}.` };

  const install = await adding(root, [[RUNTIME, `file:${copy}`]]);
  function make(): void {
    try {
      mkdirSync(join(root, FOLDER), { recursive: true });
      writeFileSync(join(root, copy), tarball);
      writeFileSync(
        join(root, FOLDER, ".gitignore"),
        "# package.json installs from this folder, so commit it.\n!*.tgz\n",
      );
    } catch (error) {
      throw new UsageError(`Cannot write ${copy} (${(error as NodeJS.ErrnoException).code}).`);
    }
    install.make();
    if (earlierCopy && earlierCopy !== copy) rmSync(join(root, earlierCopy), { force: true });
  }
  return {
    change: { intent: `copy ${RUNTIME} into ${FOLDER}/ and ${install.intent}`, make },
    outcome: `Installed ${RUNTIME}${inFolder(root)} from ${copy}. Commit that folder: package.json refers to it.`,
  };
}
