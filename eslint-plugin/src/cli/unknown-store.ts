import { statSync } from "node:fs";
import { fileStore } from "../../../runtime/src/stores/file.ts";
import { postgresStore } from "../../../runtime/src/stores/postgres.ts";
import { redisStore } from "../../../runtime/src/stores/redis.ts";
import type { Store } from "../../../runtime/src/stores/store.ts";
import { UsageError } from "./exit.ts";
import { causeOf, connectPostgres, connectRedis } from "./init-store/connect.ts";
import { shownPath } from "./terminal.ts";
import type { Place } from "./unknown-place.ts";

const UNDEFINED_TABLE = "42P01";

/** With no user and no password. */
export function nameOf({ kind, values, table = "surefoot_records", schema, prefix = "surefoot:" }: Place): string {
  if (kind === "file") return `the folder ${shownPath(values.folder ?? "")}`;
  // A password with a bare `/` or `#` in it would be taken for a part of the address.
  const address =
    values.url?.replace(/^[^:]*:\/\/(.*@)?/s, "").replace(/[?#].*/s, "") ??
    [values.host ?? "localhost", values.port].filter(Boolean).join(":");
  return kind === "redis"
    ? `Redis at ${address}, under ${values.keyPrefix ?? ""}${prefix}`
    : `the table ${schema ? `${schema}.` : ""}${table} at ${address}`;
}

/** Undefined if the store's table or folder does not exist. It is not made: this may be the wrong place. */
export async function withStore<T>(place: Place, work: (store: Store) => Promise<T>): Promise<T | undefined> {
  const { kind, values, root, table, schema, prefix = "surefoot:" } = place;
  let isMissing = false;
  try {
    if (kind === "file") {
      const folder = values.folder ?? "";
      return statSync(folder, { throwIfNoEntry: false })?.isDirectory() ? await work(fileStore(folder)) : undefined;
    }
    if (kind === "redis") {
      const { client, close } = await connectRedis(values, root);
      // Nothing here claims an effect, and so nothing depends on the server's durability.
      return await work(redisStore(client, { prefix: (values.keyPrefix ?? "") + prefix })).finally(close);
    }
    const { client, close } = connectPostgres(values, root);
    const query: typeof client.query = (text, given) =>
      client.query(text, given).catch((error: { code?: string }) => {
        isMissing = error.code === UNDEFINED_TABLE;
        throw isMissing ? new Error("There is no such table") : error;
      });
    return await Promise.resolve()
      .then(() => work(postgresStore({ query }, { table, schema })))
      .finally(close);
  } catch (error) {
    if (isMissing) return undefined;
    if (error instanceof UsageError) throw error;
    const cause = (error as Error).name === "StoreError" ? ((error as Error).cause ?? error) : error;
    const said = causeOf(cause, values).replace("Call listUnknown", "Run `surefoot unknown list`");
    throw new UsageError(`In ${nameOf(place)}: ${said}`);
  }
}
