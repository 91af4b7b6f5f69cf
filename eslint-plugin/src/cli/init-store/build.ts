// Where a source file is when it runs.
import { dirname, relative, resolve, sep } from "node:path";
import type { Frame } from "../../analysis/values/frame.ts";
import { styleOf } from "../../fixes/edit/style.ts";
import { isRecord, readJsonc } from "../../project/json.ts";
import { manifestIn } from "../../project/manifests.ts";
import { findUp } from "../../project/paths.ts";
import { packageOf } from "./survey.ts";

const BUNDLES =
  /\b(esbuild|tsup|tsdown|webpack|rollup|rolldown|vite|ncc|parcel|unbuild|pkgroll|swc|babel|(bun|next|nest|nuxt|mastra|xmcp) build)\b/;
const MAX_BASES = 8;

/** Of the nearest tsconfig.json and the files that it extends by path. `outDir` and `rootDir` are absolute. */
export function compilerOptionsOf(path: string): Record<string, unknown> {
  const config = findUp(dirname(path), ["tsconfig.json"]);
  return config ? optionsIn(config, 0) : {};
}

function optionsIn(path: string, depth: number): Record<string, unknown> {
  const config = depth < MAX_BASES ? (readJsonc(path) ?? readJsonc(`${path}.json`)) : undefined;
  const own = isRecord(config?.compilerOptions) ? { ...config.compilerOptions } : {};
  for (const name of ["outDir", "rootDir"])
    if (typeof own[name] === "string") own[name] = resolve(dirname(path), own[name]);
  const bases = [config?.extends].flat().filter((base) => typeof base === "string");
  return Object.assign(
    {},
    ...bases.map((base) => optionsIn(resolve(dirname(path), base), depth + 1)),
    own,
  ) as typeof own;
}

/** Whether a file lies as deep in its package when it runs as it does now, whether or not it is compiled first. */
export function keepsItsDepth(frame: Frame): boolean {
  const folder = packageOf(frame);
  const { scripts } = manifestIn(folder) ?? {};
  if (isRecord(scripts) && Object.values(scripts).some((script) => BUNDLES.test(String(script)))) return false;
  const { outDir, rootDir, noEmit, allowJs } = compilerOptionsOf(frame.file.path);
  if (typeof outDir !== "string" || noEmit === true || !(styleOf(frame.file).isTypeScript || allowJs)) return true;
  const depthOf = (path: string): number => relative(folder, path).split(sep).filter(Boolean).length;
  return typeof rootDir === "string" && depthOf(rootDir) === depthOf(outDir);
}
