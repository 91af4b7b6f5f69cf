// Prisma keeps its address in a schema file, and not in the code.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { readSource } from "../../project/read.ts";

const FOLDERS = [".", "prisma", "prisma/schema", "src/prisma", "db"];

function datasourceIn(root: string): string {
  const texts = FOLDERS.flatMap((folder) => schemasIn(join(root, folder))).map((path) => readSource(path).text ?? "");
  return /\bdatasource\s+\w+\s*\{([^}]*)\}/.exec(texts.join("\n").replace(/(^|\s)\/\/.*/gm, ""))?.[1] ?? "";
}

export const prismaProviderIn = (root: string): string | undefined =>
  /\bprovider\s*=\s*"(\w+)"/.exec(datasourceIn(root))?.[1];

/** The environment variable of a package's Prisma schema, if that is for PostgreSQL. */
export function prismaVariableIn(root: string): string | undefined {
  if (!prismaProviderIn(root)?.startsWith("postgres")) return undefined;
  const variable = (name: string): string | undefined =>
    new RegExp(`\\b${name}\\s*=\\s*env\\("(\\w+)"\\)`).exec(datasourceIn(root))?.[1];
  // With Accelerate, only the direct URL is PostgreSQL's own.
  const isProxied = readSource(join(root, "package.json")).text?.includes("@prisma/extension-accelerate");
  return isProxied ? variable("directUrl") : (variable("url") ?? "DATABASE_URL");
}

function schemasIn(folder: string): string[] {
  try {
    return readdirSync(folder).flatMap((name) => (name.endsWith(".prisma") ? join(folder, name) : []));
  } catch {
    return [];
  }
}
