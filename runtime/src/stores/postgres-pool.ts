// Reaches PostgreSQL even while the program holds every connection of its pool. Otherwise a slow query would cost a
// lock its lease, and guards inside transactions would wait for each other's connections.
import { isObject } from "../core/arguments.ts";
import { processWide } from "../core/process-wide.ts";

/** A `pg` Pool, or a Client that is never inside a transaction: a rollback would erase the record of an effect. */
export interface PostgresPool {
  query(text: string, values?: unknown[]): Promise<{ rows: unknown[] }>;
}

type Listener = (...args: unknown[]) => void;

interface Connection extends PostgresPool {
  on(event: "error", listener: Listener): unknown;
  off(event: "error", listener: Listener): unknown;
  release(broken: boolean): void;
}

/** The parts of pg's Pool that a spare one is made from. */
interface PgPool extends PostgresPool {
  options: { max: number };
  totalCount: number;
  idleCount: number;
  waitingCount: number;
  ending: boolean;
  connect(): Promise<Connection>;
  on(event: string, listener: Listener): unknown;
  listeners(event: string): Listener[];
  removeAllListeners(): unknown;
}

/** Idle connections close soon and do not keep the process alive, so nobody has to end the spare pool. */
const SPARE_OPTIONS = { max: 2, min: 0, idleTimeoutMillis: 1000, allowExitOnIdle: true };

const ignore = (): void => {};

export function queryPromptly(pool: PostgresPool, text: string, values?: unknown[]): Promise<{ rows: unknown[] }> {
  const spare = isExhausted(pool) && spareOf(pool);
  return spare ? queryFirstFree([pool, spare], text, values) : pool.query(text, values);
}

function isExhausted(pool: PostgresPool): pool is PgPool {
  const { options, totalCount, idleCount, waitingCount, ending } = pool as PgPool;
  return isObject(options) && !ending && totalCount - idleCount + waitingCount >= options.max;
}

/** Both are asked: the server may refuse one more connection, and a burst should not queue for the spare ones alone. */
async function queryFirstFree(pools: PgPool[], text: string, values?: unknown[]): Promise<{ rows: unknown[] }> {
  const asked = pools.map((pool) => pool.connect());
  const connection = await Promise.any(asked).catch((error: AggregateError) => Promise.reject(error.errors[0]));
  for (const other of asked) other.then((late) => late === connection || late.release(false), ignore);
  // A connection that breaks also rejects its query. An error event that nobody hears would end the process.
  connection.on("error", ignore);
  let broken = true;
  try {
    const result = await connection.query(text, values);
    broken = false;
    return result;
  } finally {
    connection.off("error", ignore);
    connection.release(broken);
  }
}

function spareOf(pool: PgPool): PgPool | undefined {
  const spares = processWide("postgres-spares.v1", () => new WeakMap<PgPool, PgPool | undefined>());
  if (!spares.has(pool)) spares.set(pool, newSpare(pool));
  return spares.get(pool);
}

function newSpare(pool: PgPool): PgPool | undefined {
  // By descriptors, since pg hides the password.
  const withOptions = (target: object): object =>
    Object.assign(Object.defineProperties(target, Object.getOwnPropertyDescriptors(pool.options)), SPARE_OPTIONS);
  try {
    const spare = new (pool.constructor as new (options: object) => PgPool)(withOptions({}));
    // A subclass may have ignored its argument, and added listeners that the pool has too.
    spare.options = withOptions({}) as PgPool["options"];
    spare.removeAllListeners();
    spare.on("error", ignore);
    // These may set the search path or the role.
    for (const event of ["connect", "acquire", "release", "remove"]) {
      spare.on(event, (...args) => pool.listeners(event).forEach((listener) => listener.apply(pool, args)));
    }
    return spare;
  } catch {
    return undefined;
  }
}
