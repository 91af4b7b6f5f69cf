import { dirname } from "node:path";
import { findUp, pathBelow } from "./paths.ts";

const TEST_NAME = /\.(?:tests?|spec|test-d|e2e|e2e-spec|cy)\.(?:[cm]?[jt]s|[jt]sx|vue|svelte|astro)$/i;
const TEST_FOLDER = /(?:^|[/\\])(?:tests?|test[-_](?:utils|helpers)|e2e|__(?:tests?|mocks|fixtures)__)[/\\]/i;

export const isTestFolder = (name: string): boolean => TEST_FOLDER.test(`${name}/`);

/**
 * Folder names count only inside the file's own package or repository, so a project kept in `~/tests/` is still
 * checked. For a file in neither, they count below `looseRoot`.
 */
export function isTestFile(path: string, looseRoot: string): boolean {
  if (TEST_NAME.test(path)) return true;
  if (!TEST_FOLDER.test(path)) return false;
  const marker = findUp(dirname(path), ["package.json", ".git"]);
  return TEST_FOLDER.test(pathBelow(marker ? dirname(marker) : looseRoot, path) ?? "");
}
