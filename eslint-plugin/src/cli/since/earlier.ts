import { existsSync, mkdtempSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import { isSourceFile } from "../../project/file-kinds.ts";
import { foldersUpFrom, pathBelow, realPath } from "../../project/paths.ts";
import { readSource } from "../../project/read.ts";
import { UsageError } from "../exit.ts";
import { findTargets, type Target } from "../targets.ts";
import { copyCommit } from "./copy-commit.ts";
import { forkPoint, rootAround } from "./git.ts";

/** The commit that a run is compared with. */
export interface Fork {
  /** As the user gave it. */
  readonly ref: string;
  readonly root: string;
  readonly commit: string;
  /** The real paths that the run was asked about. */
  readonly paths: readonly string[];
}

/** Throws a UsageError, before any time has gone into a check. The paths exist. */
export function findFork(ref: string, args: readonly string[]): Fork {
  const paths = (args.length > 0 ? args : ["."]).map((arg) => realPath(resolve(arg)));
  const [first = "."] = paths;
  const root = rootAround(statSync(first).isDirectory() ? first : dirname(first));
  const outside = paths.find((path) => pathBelow(root, path) === undefined);
  if (outside) throw new UsageError(`--since compares one repository, and ${outside} lies outside ${root}.`);
  return { ref, root, commit: forkPoint(root, ref), paths };
}

/** The project at a fork, in a temporary folder. Other than in `targets`, paths are the real ones of the work tree. */
export interface Earlier {
  /** The files at the paths that were asked about, and those elsewhere that have since been moved or deleted. */
  readonly targets: readonly Target[];
  inWorkTree(path: string): string;
  wasAskedAbout(path: string): boolean;
  /** Whether a file has come, gone or been edited. */
  isChanged(path: string): boolean;
  /** Whether git ignores a file, which is then no part of any change. */
  isIgnored(path: string): boolean;
}

export async function withEarlier<T>(fork: Fork, use: (earlier: Earlier) => Promise<T> | T): Promise<T> {
  const temporary = inTemporaryFolder(() => realPath(mkdtempSync(join(tmpdir(), "surefoot-"))));
  try {
    // Some guesses go by the names of folders.
    return await use(layOut(fork, join(temporary, basename(fork.root))));
  } finally {
    rmSync(temporary, { recursive: true, force: true });
  }
}

function inTemporaryFolder<T>(write: () => T): T {
  try {
    return write();
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    throw code ? new UsageError(`--since cannot copy the earlier commit to ${tmpdir()} (${code}).`) : error;
  }
}

function layOut({ root, commit, paths }: Fork, copy: string): Earlier {
  const { files, ignored } = inTemporaryFolder(() => copyCommit(root, commit, copy));
  const moved = (path: string, from: string, to: string): string => {
    const steps = pathBelow(from, path);
    return steps === undefined ? path : join(to, steps);
  };
  const inCopy = (path: string): string => moved(path, root, copy);
  const wasAskedAbout = (path: string): boolean => paths.some((asked) => pathBelow(asked, path) !== undefined);
  const gone = [...files].filter((path) => isSourceFile(path) && !wasAskedAbout(path) && !existsSync(path));
  const present = [...paths, ...gone].map(inCopy).filter(existsSync);
  // Git may have changed the line ends on the way out.
  const textOf = (path: string): string | undefined => {
    const { text, refused } = readSource(path);
    return text?.replaceAll("\r\n", "\n") ?? refused;
  };
  const changes = new Map<string, boolean>();
  return {
    targets: present.length > 0 ? findTargets(present, { baseline: false, isLenient: true }) : [],
    inWorkTree: (path) => moved(path, copy, root),
    wasAskedAbout,
    isChanged: (path) =>
      (changes.has(path) ? changes : changes.set(path, textOf(path) !== textOf(inCopy(path)))).get(path) ?? true,
    isIgnored: (path) => !files.has(path) && [...foldersUpFrom(path)].some((one) => ignored.has(one)),
  };
}
