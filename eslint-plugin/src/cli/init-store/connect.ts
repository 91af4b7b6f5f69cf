// Reaches a store's server from the command, with the client library that the user's project has.
import { createRequire } from "node:module";
import { join } from "node:path";
import type { PostgresPool } from "../../../../runtime/src/postgres.ts";
import type { RedisClient } from "../../../../runtime/src/redis.ts";
import { UsageError } from "../exit.ts";
import { valueOf, type Settings } from "./settings.ts";

/** By option, with the URL under `url`. */
export type Values = Readonly<Record<string, string | undefined>>;

export interface Connection<Client> {
  readonly client: Client;
  close(): Promise<unknown>;
}

const TIMEOUT_MS = 5000;
const ignore = (): void => {};

export const valuesOf = (settings: Settings): Values =>
  Object.fromEntries(
    [...settings]
      .map(([name, sources]) => [name, valueOf(sources)] as const)
      .filter(([, value]) => value !== undefined),
  );

/** The package as `folder` would load it, if it is installed. */
function load<T>(name: string, folder: string): T | undefined {
  const require = createRequire(join(folder, "package.json"));
  try {
    require.resolve(name);
  } catch {
    return undefined;
  }
  return require(name) as T;
}

type Pool = PostgresPool & { on(event: "error", listener: () => void): unknown; end(): Promise<void> };
type Sql = { unsafe(text: string, values?: unknown[]): Promise<unknown[]>; end(options: object): Promise<void> };
type Postgres = (...values: unknown[]) => Sql;

export function connectPostgres({ url, ssl, ...rest }: Values, folder: string): Connection<PostgresPool> {
  const options = { ...rest, ...(rest.port && { port: Number(rest.port) }), ...(ssl === "true" && { ssl: true }) };
  const pg = load<{ Pool: new (options: object) => Pool }>("pg", folder) ?? load("@neondatabase/serverless", folder);
  if (pg) {
    const pool = new pg.Pool({
      ...options,
      connectionString: url,
      connectionTimeoutMillis: TIMEOUT_MS,
      query_timeout: TIMEOUT_MS,
    });
    pool.on("error", ignore);
    return { client: { query: (text, values) => pool.query(text, values) }, close: () => pool.end() };
  }
  const loaded = load<Postgres | { default: Postgres }>("postgres", folder);
  const postgres = typeof loaded === "object" ? loaded.default : loaded;
  if (!postgres) throw new UsageError("Neither pg nor postgres is installed in this project. Add pg.");
  const sql = postgres(...(url ? [url] : []), {
    ...options,
    connect_timeout: TIMEOUT_MS / 1000,
    onnotice: ignore,
    prepare: false,
  });
  return {
    client: { query: async (text, values) => ({ rows: await sql.unsafe(text, values) }) },
    close: () => sql.end({ timeout: 0 }),
  };
}

interface Redis {
  on(event: "error", listener: (error: unknown) => void): unknown;
  connect(): Promise<unknown>;
  disconnect(): unknown;
}

/** `keyPrefix` is left to the caller, as the libraries differ in which commands get it. */
export async function connectRedis(values: Values, folder: string): Promise<Connection<RedisClient>> {
  const { url, host, username, password } = values;
  const [port, db] = [values.port, values.db].map((value) => (value === undefined ? undefined : Number(value)));
  const hasTls = values.tls === "true";
  const ioredis =
    load<{ default: new (...values: unknown[]) => Redis & RedisClient }>("ioredis", folder) ?? load("iovalkey", folder);
  const redis = ioredis
    ? undefined
    : (load<{ createClient(options: object): Redis & RedisClient }>("redis", folder) ?? load("@redis/client", folder));
  const given = (options: object): object =>
    Object.fromEntries(Object.entries(options).filter(([, value]) => value !== undefined));
  const client = ioredis
    ? new ioredis.default(
        ...(url ? [url] : []),
        given({
          host,
          port,
          username,
          password,
          db,
          tls: hasTls ? {} : undefined,
          lazyConnect: true,
          retryStrategy: () => null,
          connectTimeout: TIMEOUT_MS,
          disconnectTimeout: 0,
        }),
      )
    : redis?.createClient(
        given({
          url,
          username,
          password,
          database: db,
          socket: given({ host, port, tls: hasTls || undefined, reconnectStrategy: false, connectTimeout: TIMEOUT_MS }),
        }),
      );
  if (!client) throw new UsageError("Neither ioredis nor redis is installed in this project. Add one of them.");
  const close = (): Promise<unknown> =>
    Promise.resolve()
      .then(() => client.disconnect())
      .catch(ignore);
  try {
    // ioredis tells the cause only to a listener.
    await inTime(
      new Promise((resolve, reject) => (client.on("error", reject), client.connect().then(resolve, reject))),
    );
  } catch (error) {
    await close();
    throw error;
  }
  return { client, close };
}

export function inTime<T>(work: Promise<T>): Promise<T> {
  const late = new Promise<never>((_, reject) =>
    setTimeout(reject, TIMEOUT_MS, new Error(`no answer in ${TIMEOUT_MS / 1000} seconds`)).unref(),
  );
  return Promise.race([work, late]);
}

/** An error's text, which may quote the address, without the password. */
export function causeOf(error: unknown, { url = "", password }: Values): string {
  const { message, code } = error as { message?: string; code?: string };
  const inUrl = [/^[^/]*\/\/[^:/]*:(.*)@/s.exec(url)?.[1], /[?&]password=([^&]*)/.exec(url)?.[1]];
  const secrets = [
    url,
    password,
    ...inUrl,
    ...inUrl.map((secret) => new URLSearchParams(`a=${secret ?? ""}`).get("a")),
  ];
  return secrets.reduce<string>(
    (text, secret) => (secret ? text.replaceAll(secret, "…") : text),
    message || code || String(error),
  );
}
