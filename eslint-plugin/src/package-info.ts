import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { findUp } from "./project/paths.ts";

// This code runs from the source tree and from the bundles, which lie at different depths.
const manifestPath = findUp(dirname(fileURLToPath(import.meta.url)), ["package.json"]);
if (!manifestPath) throw new Error("eslint-plugin-surefoot cannot find its own package.json");

export const packageRoot = dirname(manifestPath);

export const { name: packageName, version } = JSON.parse(readFileSync(manifestPath, "utf8")) as {
  name: string;
  version: string;
};

/** The rule's page, as it ships in this package. */
export function rulePageUrl(ruleName: string): string {
  return pathToFileURL(join(packageRoot, "docs", "rules", `${ruleName}.md`)).href;
}
