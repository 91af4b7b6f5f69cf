import type { ConfigFinder } from "../project/config.ts";
import { realPath } from "../project/paths.ts";
import { walk } from "../project/walk.ts";
import type { Folders } from "./folders.ts";
import type { Trouble } from "./protocol.ts";

export interface Listing {
  /** Sorted. A file and a link to it are one file, which goes by its own name. */
  readonly files: ReadonlySet<string>;
  /** What the configuration's `ignores` left out. */
  readonly ignored: ReadonlySet<string>;
  readonly unreadable: readonly Trouble[];
}

/** The files that the command would check in each of the workspace's folders. */
export function listFiles(folders: Folders, configIn: ConfigFinder): Listing {
  const [byRealPath, ignored] = [new Map<string, string>(), new Set<string>()];
  const unreadable: Trouble[] = [];
  for (const { path: root } of folders.all) {
    try {
      for (const path of walk(root, { looseRoot: root, configIn, ignored })) {
        const real = realPath(path);
        if (path === real || !byRealPath.has(real)) byRealPath.set(real, path);
      }
    } catch (error) {
      unreadable.push({ uri: folders.uriOf(root), reason: `The whole folder was left out. ${String(error)}` });
    }
  }
  return { files: new Set([...byRealPath.values()].sort()), ignored, unreadable };
}
