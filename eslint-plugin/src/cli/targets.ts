import { statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { ConfigError } from "../project/config-error.ts";
import { NO_CONFIG, createConfigFinder, type Config } from "../project/config.ts";
import { pathBelow, realPath } from "../project/paths.ts";
import { walk } from "../project/walk.ts";
import { rules } from "../rules/index.ts";
import { UsageError } from "./exit.ts";

export interface Target {
  /** Absolute, but with links as the user sees them. */
  readonly path: string;
  readonly realPath: string;
  readonly config: Config;
  readonly looseRoot: string;
}

interface TargetOptions {
  readonly baseline: boolean;
  /** See `WalkOptions`. */
  readonly ignored?: Set<string>;
  /** A bad configuration counts as none, as in an earlier commit, where nobody can mend it. */
  readonly isLenient?: boolean;
}

/** The files that the arguments stand for, each once and in a fixed order. */
export function findTargets(args: readonly string[], { baseline, ignored, isLenient }: TargetOptions): Target[] {
  const cwd = process.cwd();
  const strictly = createConfigFinder(
    rules.map(({ name }) => name),
    { baseline },
  );
  function configIn(folder: string): Config {
    try {
      return strictly(folder);
    } catch (error) {
      if (isLenient && error instanceof ConfigError) return NO_CONFIG;
      throw error;
    }
  }
  const targets = new Map<string, Target>();
  for (const arg of args.length > 0 ? args : ["."]) {
    const root = resolve(arg);
    try {
      const isFolder = statSync(arg).isDirectory();
      const looseRoot = isFolder && pathBelow(cwd, root) === undefined ? root : cwd;
      const [realRoot, links] = [realPath(root), new Set<string>()];
      for (const path of isFolder ? walk(root, { looseRoot, configIn, links, ignored }) : [root]) {
        const real = links.has(path)
          ? realPath(path)
          : realRoot === root
            ? path
            : join(realRoot, path.slice(root.length));
        // A file and a link to it are one file, which goes by its own name.
        if (path === real || !targets.has(real))
          targets.set(real, { path, realPath: real, config: configIn(dirname(path)), looseRoot });
      }
    } catch (error) {
      const { code, path = arg } = error as NodeJS.ErrnoException;
      if (code === undefined) throw error;
      throw new UsageError(code === "ENOENT" ? `No such file or folder: ${path}` : `Cannot read ${path} (${code}).`);
    }
  }
  return [...targets.values()].sort((a, b) => (a.path < b.path ? -1 : 1));
}
