import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("..", import.meta.url));

/** Runs npm in the checkout and returns what it printed. */
export function npm(...args) {
  // Through npm's own script where it is known: on Windows, `npm` needs a shell.
  const cli = process.env.npm_execpath?.endsWith("npm-cli.js") ? [process.execPath, process.env.npm_execpath] : ["npm"];
  return execFileSync(cli[0], [...cli.slice(1), ...args], {
    cwd: root,
    encoding: "utf8",
    stdio: ["ignore", "pipe", "inherit"],
  });
}

/** Packs a package into `folder` as it stands, and returns the tarball's name. */
export function pack(folder, ...args) {
  // The flags overrule those that an outer `npm pack --dry-run --json` passes down.
  const flags = ["--dry-run=false", "--json=false", "--ignore-scripts", "--loglevel=error"];
  return npm("pack", ...flags, `--pack-destination=${folder}`, ...args)
    .trim()
    .split("\n")
    .at(-1);
}
