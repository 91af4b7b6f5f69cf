export { postgresStore, type PostgresPool, type PostgresStoreOptions } from "./stores/postgres.ts";
