export type { PostgresPool } from "./stores/postgres-pool.ts";
export { postgresStore, type PostgresStoreOptions } from "./stores/postgres.ts";
