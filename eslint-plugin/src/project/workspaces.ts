import { existsSync, readdirSync, type Dirent } from "node:fs";
import { dirname, join } from "node:path";
import { manifestIn } from "./manifests.ts";

const MAX_DEPTH = 4;
const NOT_A_PACKAGE = /^(node_modules|src|dist|build|out|\..*)$/;
// ESLint refreshes before every file, and a scan takes milliseconds.
const SCAN_KEPT_MS = 10_000;

export interface Workspaces {
  /** The folder of the package with this name in the monorepo around `folder`, whether or not it is installed. */
  packageFolder(folder: string, name: string): string | undefined;
  refresh(): void;
}

export function createWorkspaces(): Workspaces {
  const roots = new Map<string, string | undefined>();
  const packages = new Map<string, Map<string, string | undefined>>();
  let scannedAt = performance.now();

  function rootAround(folder: string): string | undefined {
    if (!roots.has(folder)) {
      const isRoot = existsSync(join(folder, "pnpm-workspace.yaml")) || manifestIn(folder)?.workspaces !== undefined;
      roots.set(folder, isRoot ? folder : dirname(folder) === folder ? undefined : rootAround(dirname(folder)));
    }
    return roots.get(folder);
  }

  return {
    packageFolder(folder, name) {
      const root = rootAround(folder);
      if (root === undefined) return undefined;
      if (!packages.has(root)) packages.set(root, packagesBelow(root));
      return packages.get(root)?.get(name);
    },
    refresh() {
      if (performance.now() - scannedAt < SCAN_KEPT_MS) return;
      roots.clear();
      packages.clear();
      scannedAt = performance.now();
    },
  };
}

/** By name. A name that two folders share, as templates often do, stands for neither. */
function packagesBelow(root: string): Map<string, string | undefined> {
  const found = new Map<string, string | undefined>();
  function visit(folder: string, depth: number): void {
    const entries = entriesOf(folder);
    const name = depth > 0 && entries.some(({ name }) => name === "package.json") && manifestIn(folder)?.name;
    if (typeof name === "string") found.set(name, found.has(name) ? undefined : folder);
    if (depth === MAX_DEPTH) return;
    for (const entry of entries)
      if (entry.isDirectory() && !NOT_A_PACKAGE.test(entry.name)) visit(join(folder, entry.name), depth + 1);
  }
  visit(root, 0);
  return found;
}

function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}
