// Where a program runs, as far as its files tell.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { indexOf } from "../../analysis/syntax/file-index.ts";
import { calleeName, propertyNamed, stringOf } from "../../analysis/syntax/nodes.ts";
import type { Frame } from "../../analysis/values/frame.ts";
import { manifestIn } from "../../project/manifests.ts";
import { prismaProviderIn } from "./prisma.ts";
import { specifiersIn, type App } from "./survey.ts";

export interface Hosting {
  /** `workers` can share no connection between requests, and `spread` no disk. `unknown` may be one server or many. */
  readonly is: "local" | "workers" | "spread" | "unknown";
  /** Its Redis is then a hosted one. */
  readonly isServerless?: true;
  /** The evidence, as a clause. */
  readonly why: string;
}

const WORKERS_FILES = ["wrangler.toml", "wrangler.json", "wrangler.jsonc", "worker-configuration.d.ts"];
const SERVERLESS_FILES = [
  "vercel.json",
  ".vercel",
  "netlify.toml",
  "serverless.yml",
  "serverless.yaml",
  "serverless.ts",
  "sst.config.ts",
  "samconfig.toml",
  "cdk.json",
  "firebase.json",
  "trigger.config.ts",
  "Procfile",
  "app.yaml",
];
const SERVERLESS_PACKAGES =
  /^(next|convex|aws-lambda|firebase-functions|mcp-handler|@(vercel|netlify)\/.*|@mastra\/deployer-.*|@azure\/functions|@trigger\.dev\/sdk|@google-cloud\/functions-framework)(\/|$)/;
const LOCAL_DATABASES = /^(better-sqlite3|sqlite3?|(node|bun):sqlite|lowdb|level|@electric-sql\/pglite)(\/|$)/;
const SHARED_SERVICES =
  /^(pg|postgres|mysql2?|mongodb|mongoose|mssql|bull|bullmq|ioredis|redis|amqplib|kafkajs|sqs-consumer|firebase-admin|@(prisma|neondatabase|supabase|upstash|planetscale|temporalio)\/.*|@aws-sdk\/(client|lib)-(dynamodb|sqs))(\/|$)/;

export function hostingOf({ folder, files }: App): Hosting {
  const specifiers = files.flatMap(specifiersIn);
  const fileAmong = (names: readonly string[]): string | undefined =>
    names.find((name) => existsSync(join(folder, name)));
  const importOf = (pattern: RegExp): string | undefined => specifiers.find((specifier) => pattern.test(specifier));

  const workers = fileAmong(WORKERS_FILES) ?? importOf(/^cloudflare:/);
  if (workers) return { is: "workers", why: `it runs on Cloudflare Workers (${workers})` };
  const serverless = fileAmong(SERVERLESS_FILES) ?? importOf(SERVERLESS_PACKAGES);
  if (serverless)
    return { is: "spread", isServerless: true, why: `its instances share no lasting disk (${serverless})` };
  if (files.some(servesOverStdio)) return { is: "local", why: "it is an MCP server on standard input" };
  const database = importOf(LOCAL_DATABASES) ?? (prismaProviderIn(folder) === "sqlite" ? "SQLite" : undefined);
  if (database) return { is: "local", why: `it keeps its own data on this machine (${database})` };
  if (manifestIn(folder)?.bin) return { is: "local", why: "it is a command" };
  const service = importOf(SHARED_SERVICES);
  if (service) return { is: "spread", why: `it may run on several machines (${service})` };
  return { is: "unknown", why: "it uses no database server" };
}

function servesOverStdio({ file }: Frame): boolean {
  const { calls, objects } = indexOf(file);
  return (
    calls.some((call) => /^(StdioServerTransport|serveStdio|startStdio)$/.test(calleeName(call) ?? "")) ||
    objects.some((object) => stringOf(propertyNamed(object, "transportType")?.value) === "stdio")
  );
}
