import { existsSync } from "node:fs";
import { join } from "node:path";
import { pathBelow } from "./paths.ts";

const IN_OUTPUT_FOLDER = /^(.*\/)?(?:dist|build|out)\/(?:(?:esm|cjs)\/)?(.+)\.([cm]?)js$/;

/**
 * Whether a file in a build's folder below `root` has its TypeScript source at the matching place. Its findings would
 * repeat those of the source, and the next build would undo a fix.
 */
export function isCompiledCopy(path: string, root: string): boolean {
  const match = path.endsWith("js") ? IN_OUTPUT_FOLDER.exec(pathBelow(root, path) ?? "") : null;
  if (!match) return false;
  const [, project = "", stem = "", format = ""] = match;
  const extensions = format ? [`${format}ts`, "ts", "tsx"] : ["ts", "tsx"];
  return ["src", "."].some((sources) =>
    extensions.some((extension) => existsSync(join(root, project, sources, `${stem}.${extension}`))),
  );
}
