export type { RedisClient } from "./stores/redis-client.ts";
export { redisStore, type RedisStoreOptions } from "./stores/redis.ts";
