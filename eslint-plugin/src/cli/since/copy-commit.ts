import { existsSync, mkdirSync, readdirSync, symlinkSync, writeFileSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { isInNodeModules, isSourceFile } from "../../project/file-kinds.ts";
import { pathBelow, realPath } from "../../project/paths.ts";
import { commitNamed, contentsOf, entriesOf, ignoredIn } from "./git.ts";

const STEERS_A_CHECK = /(\.jsonc?|(^|\/)(\.gitignore|pnpm-workspace\.yaml))$/;

const isRead = (name: string): boolean => isSourceFile(name) || STEERS_A_CHECK.test(name);

export interface Copy {
  /** The files of the commit that a check may read, by their path in the work tree. */
  readonly files: ReadonlySet<string>;
  /** The files and folders of the work tree that git ignores. */
  readonly ignored: ReadonlySet<string>;
}

/**
 * Lays out a commit of the repository at `root` in the new folder `copy`. What git ignores, such as installed packages and
 * generated code, has no history, and is linked in as it is today.
 */
export function copyCommit(root: string, commit: string, copy: string): Copy {
  const [files, ignored, links] = [new Set<string>(), new Set<string>(), new Map<string, string>()];
  function inCopy(path: string): string | undefined {
    const steps = pathBelow(root, path);
    return steps === undefined ? undefined : join(copy, steps);
  }

  function addRepository(folder: string, commit: string): void {
    mkdirSync(join(inCopy(folder) ?? copy, ".git"), { recursive: true });
    const all = entriesOf(folder, commit).filter(({ name }) => pathBelow(folder, join(folder, name)));
    const entries = all.filter(({ kind, name }) => kind === "link" || (kind === "file" && isRead(name)));
    const contents = contentsOf(folder, entries);
    for (const [at, { kind, name }] of entries.entries()) {
      const [path, content = Buffer.alloc(0)] = [join(folder, name), contents[at]];
      const own = inCopy(path) ?? "";
      if (kind === "link") {
        const target = resolve(dirname(path), content.toString());
        links.set(own, inCopy(target) ?? target);
      } else {
        mkdirSync(dirname(own), { recursive: true });
        writeFileSync(own, content);
        files.add(path);
      }
    }
    for (const { kind, name, object } of all) {
      const inner = join(folder, name);
      if (kind === "submodule" && existsSync(join(inner, ".git")) && commitNamed(inner, object))
        addRepository(inner, object);
    }
    for (const name of ignoredIn(folder)) {
      const path = resolve(folder, name);
      ignored.add(path);
      if (basename(path) === "node_modules") linkPackages(path);
      else if (name.endsWith("/") || isRead(name)) links.set(inCopy(path) ?? "", path);
    }
  }

  /** One by one, so that a package of the same monorepo leads to its earlier self. */
  function linkPackages(folder: string): void {
    for (const name of namesIn(folder)) {
      const path = join(folder, name);
      const real = realPath(path);
      if (name.startsWith("@")) linkPackages(path);
      else links.set(inCopy(path) ?? "", (!isInNodeModules(real) && inCopy(real)) || real);
    }
  }

  addRepository(root, commit);
  // Links come last, so that nothing is ever written through one.
  for (const path of links.keys()) mkdirSync(dirname(path), { recursive: true });
  for (const [path, target] of links) link(path, target);
  return { files, ignored };
}

function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    return [];
  }
}

function link(path: string, target: string): void {
  try {
    symlinkSync(target, path, "junction");
  } catch (error) {
    // What the commit itself has there counts.
    if ((error as NodeJS.ErrnoException).code !== "EEXIST") throw error;
  }
}
