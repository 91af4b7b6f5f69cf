export { durableObjectStore, type SqliteStorage } from "./stores/durable-object.ts";
