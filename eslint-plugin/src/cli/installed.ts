import { createRequire } from "node:module";
import { join } from "node:path";
import { findUp } from "../project/paths.ts";

export const RUNTIME = "surefoot-runtime";

/** Whether code in `folder` can import the package. */
export function isInstalled(name: string, folder: string): boolean {
  if (findUp(folder, [join("node_modules", name, "package.json")])) return true;
  // Yarn's Plug'n'Play keeps no node_modules.
  if (!process.versions.pnp) return false;
  try {
    createRequire(join(folder, "index.js")).resolve(name);
    return true;
  } catch {
    return false;
  }
}
