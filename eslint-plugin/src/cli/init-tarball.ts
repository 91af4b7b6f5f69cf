// A package that is on no registry is installed from a copy that stays in the user's project.
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join, relative, resolve, sep } from "node:path";
import { version } from "../package-info.ts";
import { findUp, pathBelow } from "../project/paths.ts";
import { readSource } from "../project/read.ts";
import { UsageError } from "./exit.ts";
import { adding, declaredRange, yarnWorkspaceAround } from "./init-packages.ts";
import type { Change } from "./init-step.ts";
import { workspaceAround } from "./init-workspace.ts";

const FOLDER = ".surefoot";

/** The file or folder that a package is installed from, if it is a local one. */
export function localSourceOf(folder: string, name: string): string | undefined {
  const range = declaredRange(folder, name) ?? "";
  const path = /^(?:file:(?:\/\/(?=\/))?|link:|(?=\.{0,2}\/))(.+)/.exec(range)?.[1];
  return path && resolve(folder, path);
}

export const isOurCopy = (path: string): boolean => basename(dirname(path)) === FOLDER && path.endsWith(".tgz");

/** Whether a clone of the project would lack it. */
export function liesOutside(folder: string, path: string): boolean {
  const git = findUp(folder, [".git"]);
  return pathBelow(git ? dirname(git) : (workspaceAround(folder) ?? folder), path) === undefined;
}

export interface Copy {
  readonly path: string;
  /** From the package, with forward slashes. */
  readonly way: string;
  readonly change: Change;
}

export async function planCopy(folder: string, name: string, tarball: Buffer, isDev = false): Promise<Copy> {
  // Package managers cache a tarball by its path, so other content needs another name.
  const digest = createHash("sha256").update(tarball).digest("hex").slice(0, 8);
  // Yarn 1 unpacks all copies of a tarball into one place, so its workspace shares one.
  const yarnRoot = await yarnWorkspaceAround(folder);
  const path = join(yarnRoot ?? folder, FOLDER, `${name}-${version}-${digest}.tgz`);
  const way = relative(folder, path).replaceAll(sep, "/");
  const earlier = localSourceOf(folder, name);
  const install = await adding(folder, [[name, `file:${way}`]], isDev);

  function make(): void {
    try {
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, tarball);
      writeFileSync(
        join(dirname(path), ".gitignore"),
        "# package.json installs from this folder, so commit it.\n!*.tgz\n",
      );
    } catch (error) {
      throw new UsageError(`Cannot write ${way} (${(error as NodeJS.ErrnoException).code}).`);
    }
    install.make();
    if (earlier && earlier !== path && isOurCopy(earlier) && existsSync(earlier) && !isUsedByOthers(earlier))
      rmSync(earlier);
  }

  function isUsedByOthers(copy: string): boolean {
    if (!yarnRoot) return dirname(copy) !== dirname(path);
    const lockfile = readSource(join(yarnRoot, "yarn.lock")).text;
    return lockfile?.includes(pathBelow(yarnRoot, copy) ?? "") ?? true;
  }
  return { path, way, change: { intent: `copy ${name} into ${dirname(way)}/ and ${install.intent}`, make } };
}
