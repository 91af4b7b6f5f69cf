// What can be done at once, where the environment names the server.
import { postgresStore } from "../../../../runtime/src/postgres.ts";
import { senderOf } from "../../../../runtime/src/stores/redis-client.ts";
import { durabilityCheckOf } from "../../../../runtime/src/stores/redis-durability.ts";
import { StoreError } from "../../../../runtime/src/core/errors.ts";
import { printable } from "../terminal.ts";
import { causeOf, connectPostgres, connectRedis, inTime, valuesOf } from "./connect.ts";
import { variablesOf, type Settings } from "./settings.ts";
import type { StoreOptions } from "./wiring.ts";

const REDIS_NEEDS =
  "Redis must have `appendonly yes`, `appendfsync always`, `no-appendfsync-on-rewrite no` and `maxmemory-policy noeviction`, and allow `CONFIG GET`. Otherwise it can lose a record, so the guards refuse to run.";

/** An address that only the code gives is a default for some other machine, or may be production's. */
function isNamedByEnvironment(settings: Settings): boolean {
  const variables = variablesOf([...(settings.get("url") ?? settings.get("host") ?? [])]);
  return variables.some((name) => process.env[name]);
}

/** Gives the sentence that says how it went. */
export async function makeTable(settings: Settings, { schema }: StoreOptions, folder: string): Promise<string> {
  const table = `${schema ? `${schema}.` : ""}surefoot_records`;
  if (!isNamedByEnvironment(settings)) return `Its table, ${table}, is made on first use.`;
  const values = valuesOf(settings);
  try {
    const { client, close } = connectPostgres(values, folder);
    await inTime(postgresStore(client, { schema }).get("init")).finally(close);
    return `Its table, ${table}, is ready.`;
  } catch (error) {
    return `Its table, ${table}, could not be made now (${printable(causeOf(error, values))}). It is made on first use.`;
  }
}

/** Whether the server keeps what it has acknowledged, and the sentence that says so. Unknown if it cannot be asked. */
export async function checkRedis(settings: Settings, folder: string): Promise<{ isDurable?: boolean; said: string }> {
  if (!isNamedByEnvironment(settings)) return { said: REDIS_NEEDS };
  try {
    const { client, close } = await connectRedis(valuesOf(settings), folder);
    await inTime(Promise.resolve(durabilityCheckOf(client, senderOf(client))())).finally(close);
    return { isDurable: true, said: `${REDIS_NEEDS} This server has them.` };
  } catch (error) {
    return error instanceof StoreError
      ? { isDurable: false, said: `${REDIS_NEEDS} This server does not.` }
      : { said: REDIS_NEEDS };
  }
}
