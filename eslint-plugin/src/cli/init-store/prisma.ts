// Prisma keeps its address in a schema file, and not in the code.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { readSource } from "../../project/read.ts";

const FOLDERS = [".", "prisma", "prisma/schema", "src/prisma", "db"];

/** The environment variable of a package's Prisma schema, if that is for PostgreSQL. */
export function prismaVariableIn(root: string): string | undefined {
  for (const path of FOLDERS.flatMap((folder) => schemasIn(join(root, folder)))) {
    const code = (readSource(path).text ?? "").replace(/^\s*\/\/.*/gm, "");
    const source = /\bdatasource\s+\w+\s*\{([^}]*)\}/.exec(code)?.[1] ?? "";
    if (!/\bprovider\s*=\s*"postgres(ql)?"/.test(source)) continue;
    const variable = (name: string): string | undefined =>
      new RegExp(`\\b${name}\\s*=\\s*env\\("(\\w+)"\\)`).exec(source)?.[1];
    // With Accelerate, only the direct URL is PostgreSQL's own.
    const isProxied = readSource(join(root, "package.json")).text?.includes("@prisma/extension-accelerate");
    return isProxied ? variable("directUrl") : (variable("url") ?? "DATABASE_URL");
  }
  return undefined;
}

function schemasIn(folder: string): string[] {
  try {
    return readdirSync(folder).flatMap((name) => (name.endsWith(".prisma") ? join(folder, name) : []));
  } catch {
    return [];
  }
}
