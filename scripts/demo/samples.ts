import { existsSync, readdirSync } from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";
import type { Sample } from "../../samples/test/sample.ts";

export const root = path.join(import.meta.dirname, "..", "..");
const folder = path.join(root, "samples");
const setUpOf = (name: string): string => path.join(folder, name, "test", "integrity.ts");

/** Every folder of samples/ that has a world. */
export const sampleNames = readdirSync(folder)
  .filter((name) => existsSync(setUpOf(name)))
  .sort();

export const sourceOf = (name: string): string => path.join(folder, name, "src");

export async function loadSample(name: string): Promise<Sample> {
  return (await import(pathToFileURL(setUpOf(name)).href)).sample;
}
