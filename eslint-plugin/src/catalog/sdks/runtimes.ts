import { message } from "../shapes.ts";
import type { CallSpec, Sdk } from "../types.ts";
import { redis } from "./redis.ts";

const deno = { packages: [], globals: ["Deno"] };
const bun = { packages: ["bun"], globals: ["Bun"] };
// A binding has the name that its Worker gives it, in capitals by custom, and its type is often out of sight.
const workers = {
  packages: ["cloudflare:workers", "@cloudflare/workers-types", "agents", "@cloudflare/ai-chat", "hono"],
};
const binding = (type: string, name: string, method: string): Pick<CallSpec, "match" | "distinctive"> => ({
  match: new RegExp(String.raw`(^${type}|(^|\.)env\.(?=[A-Z\d_]+\.)\w*(${name})\w*)\.(${method})$`),
  distinctive: true,
});

const keyed = { resource: ["0"] };
const byParts = { resource: ["0.[]"] };
const file = { ...keyed, consequence: "file" } as const;
const lazyFile = { ...file, resource: ["file:0"] };
const write = { does: "replace", payload: ["1"] } as const;
const removal = { does: "delete", payload: [] } as const;
// A Durable Object holds other requests back while its storage works, and its answers until a write is safe.
const gated = { ...keyed, isSerialised: true, synchronous: true } as const;

export const RUNTIME_SERVICES: readonly Sdk[] = [
  {
    ...deno,
    name: "Deno",
    isQueue: true,
    calls: [{ match: /(openKv|Kv)\.enqueue$/, does: "send", payload: ["0"] }],
    handlers: [
      { kind: "route", call: /^Deno\.serve$/, at: "-1", onlyIn: /(webhook|cron)[^\\/]*([\\/]index\.\w+)?$/i },
      { kind: "job", call: /(openKv|Kv)\.listenQueue$/, at: "0" },
      // Its retries are set in the options, which come before the function.
      { kind: "job", call: /^Deno\.cron$/, at: "3", name: ["0"] },
      { kind: "route", call: /^Deno\.cron$/, at: "2", name: ["0"], neverRepeats: true },
    ],
  },
  {
    ...bun,
    name: "Bun",
    calls: [{ match: /^(Bun\.)?sleep$/, does: "wait" }],
    unstable: [{ match: /^(Bun\.)?randomUUIDv7$/, is: "random" }],
    handlers: [{ kind: "route", call: /^(Bun\.)?cron$/, at: "1", neverRepeats: true }],
  },
  {
    ...workers,
    name: "Workers' email",
    globals: ["SendEmail"],
    takesNoKey: true,
    calls: [{ ...message, ...binding("SendEmail", "MAIL(?!\\w*QUEUE)|SEB", "send") }],
  },
  {
    ...workers,
    name: "Workers' queues",
    globals: ["Queue", "Workflow"],
    isQueue: true,
    calls: [
      { ...binding("Queue", "", "send|sendBatch"), does: "send", payload: ["0"] },
      {
        ...binding("Workflow", "WORKFLOW", "create"),
        does: "send",
        key: { at: ["0.id"], put: null, namesWork: true, wanted: "strict" },
      },
    ],
  },
];

export const RUNTIME_STORES: readonly Sdk[] = [
  {
    name: "the file system",
    packages: ["bun"],
    globals: ["Bun", "Deno"],
    isFileSystem: true,
    calls: [
      { ...file, ...write, match: /^(Bun\.)?write$/, makesFolder: true },
      { ...file, ...write, match: /^Deno\.write(Text)?File$/, when: ["2.append", /^/], does: "create" },
      {
        ...file,
        ...write,
        match: /^Deno\.write(Text)?FileSync$/,
        when: ["2.append", /^/],
        does: "create",
        synchronous: true,
      },
      { ...file, ...write, match: /^Deno\.write(Text)?File$/ },
      { ...file, ...write, match: /^Deno\.write(Text)?FileSync$/, synchronous: true },
      { ...lazyFile, ...write, match: /^(Bun\.)?file\.write$/, payload: ["0"] },
      { ...file, match: /^Deno\.read(Text)?File$/, does: "read" },
      { ...file, match: /^Deno\.read(Text)?FileSync$/, does: "read", synchronous: true },
      { ...lazyFile, match: /^(Bun\.)?file\.(text|json)$/, does: "read" },
      { ...file, ...removal, match: /^Deno\.remove$/ },
      { ...lazyFile, ...removal, match: /^(Bun\.)?file\.(delete|unlink)$/ },
      { ...file, match: /^Deno\.rename$/, does: "replace", resource: ["1"], movesFrom: ["0"] },
      { ...file, match: /^Deno\.renameSync$/, does: "replace", resource: ["1"], movesFrom: ["0"], synchronous: true },
    ],
  },
  {
    ...deno,
    name: "Deno KV",
    calls: [
      { ...byParts, match: /(openKv|Kv)\.get$/, does: "read", data: "value" },
      { ...byParts, ...write, match: /(openKv|Kv)\.set$/ },
      { ...byParts, ...removal, match: /(openKv|Kv)\.delete$/ },
      {
        match: /\.atomic(\.\w+)*\.commit$/,
        does: "update",
        resource: ["set|delete|sum:0.[]"],
        payload: ["set|sum:1"],
        precondition: ["check:0"],
        count: "ok",
      },
    ],
  },
  {
    ...bun,
    name: "Bun's SQL",
    calls: [{ match: /^(Bun\.)?(sql|postgres|SQL)(\.unsafe)?$/, does: "sql", count: null }],
  },
  {
    ...redis,
    ...bun,
    clientNames: undefined,
    calls: redis.calls?.map((spec) => ({ ...spec, match: new RegExp(`(redis|RedisClient)${spec.match.source}`, "i") })),
  },
  {
    ...bun,
    name: "Bun's S3",
    calls: [
      { ...file, ...write, match: /(s3|S3Client)\.write$/ },
      { ...lazyFile, ...write, match: /(s3|S3Client)\.file\.write$/, payload: ["0"] },
      { ...lazyFile, match: /(s3|S3Client)\.file\.(text|json)$/, does: "read" },
      { ...file, ...removal, match: /(s3|S3Client)(\.file)?\.(delete|unlink)$/, resource: ["0", "file:0"] },
    ],
  },
  {
    ...workers,
    name: "Workers' storage",
    globals: ["R2Bucket", "DurableObjectState", "DurableObjectStorage", "SqlStorage"],
    calls: [
      { ...binding("R2Bucket", "R2|BUCKET", "get"), ...file, does: "read", data: null },
      { ...binding("R2Bucket", "R2|BUCKET", "put"), ...file, ...write, precondition: ["2.onlyIf"], refuses: "ifAsked" },
      { ...binding("R2Bucket", "R2|BUCKET", "delete"), ...file, ...removal },
      { ...binding("KVNamespace", "KV|CACHE|STORE", "get"), ...keyed, does: "read" },
      { ...binding("KVNamespace", "", "put"), ...keyed, ...write },
      { ...binding("KVNamespace", "", "delete"), ...keyed, ...removal },
      { ...keyed, match: /[sS]torage(\.kv)?\.get$/, does: "read" },
      { ...gated, ...write, match: /[sS]torage(\.kv)?\.put$/ },
      { ...gated, ...removal, match: /[sS]torage(\.kv)?\.delete(All)?$/ },
      {
        ...gated,
        match: /([sS]torage\.sql|SqlStorage)\.exec$/,
        does: "sql",
        resource: undefined,
        count: "rowsWritten",
      },
    ],
  },
];

/** Globals whose methods for whole files have names that are too common to look at elsewhere. */
export const FILE_GLOBALS = [{ name: "Bun", methods: ["write", "json", "text"] }];
