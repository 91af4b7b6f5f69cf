import { join } from "node:path";
import { manifestIn } from "../project/manifests.ts";
import { readSource } from "../project/read.ts";
import { UsageError } from "./exit.ts";
import { withManifest } from "./init-packages.ts";
import type { Step } from "./init-step.ts";
import { RUNTIME } from "./installed.ts";
import { replaceFile } from "./replace-file.ts";
import { shownPath } from "./terminal.ts";

/** Those who install a published package cannot get the runtime from its local path, so it must carry a copy. */
export function planBundling(folder: string): Step[] {
  const manifest = manifestIn(folder) ?? {};
  const list = "bundledDependencies" in manifest ? "bundledDependencies" : "bundleDependencies";
  const bundled = manifest[list] ?? [];
  // `npm init` gives every package a name, a version and a `main`.
  const isPublished = manifest.private !== true && Boolean(manifest.bin ?? manifest.files ?? manifest.publishConfig);
  if (!isPublished || !Array.isArray(bundled) || bundled.includes(RUNTIME)) return [];
  const path = join(folder, "package.json");
  function make(): void {
    const before = readSource(path).text ?? "";
    const after = withManifest(before, (now) => void (now[list] = [...(bundled as unknown[]), RUNTIME]));
    const failure = replaceFile(path, before, after);
    if (failure) throw new UsageError(`${shownPath(path)}: ${failure}`);
  }
  return [
    {
      change: { intent: `add ${RUNTIME} to ${list} in ${shownPath(path)}`, make },
      outcome: `${shownPath(path)} now bundles ${RUNTIME}, so that those who install this package get it.`,
    },
  ];
}
