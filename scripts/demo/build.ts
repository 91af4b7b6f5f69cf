import { execFileSync } from "node:child_process";
import { readdirSync, statSync } from "node:fs";
import path from "node:path";
import { root } from "./samples.ts";

const changedAt = (...parts: string[]): number =>
  statSync(path.join(root, ...parts), { throwIfNoEntry: false })?.mtimeMs ?? 0;

/** `npm ci` has built the command and the runtime. They are built again only if a source has changed since. */
export function buildIfStale(progress: (line: string) => void): void {
  const builtAt = Math.min(changedAt("dist/cli.js"), changedAt("runtime/dist/esm/testing.js"));
  const isStale = ["eslint-plugin/src", "runtime/src"].some((folder) =>
    readdirSync(path.join(root, folder), { recursive: true, encoding: "utf8" }).some(
      (file) => changedAt(folder, file) > builtAt,
    ),
  );
  if (!isStale) return;
  progress("Building Surefoot first");
  execFileSync(process.execPath, [path.join(root, "scripts", "build.mjs")], { stdio: ["ignore", "ignore", "inherit"] });
}
