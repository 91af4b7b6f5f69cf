import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const SCHEMA = `generator client {
  provider = "prisma-client-js"
}
datasource db {
  provider = "postgresql"
}
model docs {
  id      String  @id
  body    String
  title   String?
  version Int
}`;

/** Gives `@prisma/client` the table `docs`. */
export function generatePrismaClient() {
  const folder = mkdtempSync(join(import.meta.dirname, "generated-"));
  const prisma = join(import.meta.dirname, "node_modules/prisma/build/index.js");
  // Generating needs no schema engine, so any file will do in place of the download.
  const env = { ...process.env, CHECKPOINT_DISABLE: "1", PRISMA_SCHEMA_ENGINE_BINARY: process.execPath };
  try {
    writeFileSync(join(folder, "schema.prisma"), SCHEMA);
    execFileSync(process.execPath, [prisma, "generate", "--schema", "schema.prisma"], {
      cwd: folder,
      env,
      stdio: "pipe",
    });
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
