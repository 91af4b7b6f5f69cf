import type { Sdk } from "../types.ts";

const key = { resource: ["0"] };
const onlyIf = ["2.NX", "2.nx", "2.condition"];

export const redis: Sdk = {
  name: "Redis",
  packages: ["redis", "@redis/client", "ioredis", "@upstash/redis", "@vercel/kv"],
  clientNames: /^redis$/i,
  calls: [
    { ...key, match: /\.(get|hget|hgetall|lrange|smembers)$/i, does: "read" },
    { ...key, match: /\.set$/, does: "replace", payload: ["1"], precondition: onlyIf },
    { ...key, match: /\.p?setex$/i, does: "replace", payload: ["2"] },
    { ...key, match: /\.hm?set$/i, does: "update", payload: ["1", "2"] },
    {
      ...key,
      match: /\.(incr|decr|incrby|decrby|hincrby|[lr]push|sadd|zadd|xadd|publish)$/i,
      does: "create",
      payload: ["1", "2"],
    },
    { ...key, match: /\.(del|unlink|hdel|srem|zrem)$/i, does: "delete", payload: [], count: "" },
  ],
};
