import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { pathBelow } from "./paths.ts";
import { readSource } from "./read.ts";

type Finder = (folder: string) => string | undefined;

const IN_OUTPUT_FOLDER = /^(.*\/)?(?:dist|build|out)\/(?:(?:esm|cjs)\/)?(.+)\.([cm]?)js$/;

/**
 * Whether a file in a build's folder below `root` has its TypeScript source at the matching place, or any file lies
 * beside its source or is a bundle of such sources. Its findings would repeat those of the source, and the next build would undo a fix.
 */
export function isCompiledCopy(path: string, root: string, tsconfigIn: Finder): boolean {
  const match = path.endsWith("js") ? IN_OUTPUT_FOLDER.exec(pathBelow(root, path) ?? "") : null;
  if (!match) return path.endsWith("js") && (isBesideItsSource(path) || isBundle(path, root, tsconfigIn));
  const [, project = "", stem = "", format = ""] = match;
  const extensions = format ? [`${format}ts`, "ts", "tsx"] : ["ts", "tsx"];
  return ["src", "."].some((sources) =>
    extensions.some((extension) => existsSync(join(root, project, sources, `${stem}.${extension}`))),
  );
}

/** With no `outDir`, tsc writes `a.js` and `a.d.ts` beside `a.ts`. */
const isBesideItsSource = (path: string): boolean =>
  [".$1ts", ".d.$1ts"].every((ending) => existsSync(path.replace(/\.([cm]?)js$/, ending)));

/** esbuild, and so tsup and Bun, start each module of a bundle with its path. */
function isBundle(path: string, root: string, tsconfigIn: Finder): boolean {
  const config = tsconfigIn(dirname(path));
  if (!config || pathBelow(root, config) === undefined) return false;
  const sources = [...(readSource(path).text ?? "").matchAll(/^\/\/ (\S+\.[cm]?tsx?)\r?$/gm)].map(
    ([, source = ""]) => source,
  );
  return new Set(sources.filter((source) => existsSync(join(dirname(config), source)))).size > 1;
}
