import type { CallSpec, Sdk } from "../types.ts";

const key = { resource: ["0"] };
const onlyIf = (at: number): string[] => [`${at}.NX`, `${at}.nx`, `${at}.condition`];

const writes: readonly CallSpec[] = [
  // The JSON commands take a path before the value.
  { ...key, match: /\.json\.set$/, does: "replace", payload: ["2"], precondition: onlyIf(3), refuses: "ifAsked" },
  { ...key, match: /\.json\.merge$/, does: "update", payload: ["2"] },
  { ...key, match: /\.json\.(arrappend|numincrby)$/i, does: "create", payload: ["2"], adds: true },
  { ...key, match: /\.set$/, does: "replace", payload: ["1"], precondition: onlyIf(2), refuses: "ifAsked" },
  { ...key, match: /\.h?setnx$/i, does: "create", payload: ["1", "2"], precondition: ["0"], refuses: "always" },
  { ...key, match: /\.p?setex$/i, does: "replace", payload: ["2"] },
  { ...key, match: /\.hm?set$/i, does: "update", payload: ["1", "2"] },
  {
    ...key,
    match: /\.([hz]?incr(by(float)?)?|decr(by)?|[lr]push|sadd|zadd|xadd)$/i,
    does: "create",
    payload: ["1", "2"],
    adds: true,
  },
  { ...key, match: /\.publish$/i, does: "create", payload: ["1", "2"], adds: true, isNotice: true },
  { ...key, match: /\.(del|unlink|hdel|srem|zrem)$/i, does: "delete", payload: [], count: "" },
];

/** In a batch a command is only noted. `exec` sends them all. */
const queued = writes.map(({ match, does, payload, adds, isNotice }): CallSpec => {
  const inBatch = new RegExp(String.raw`\.(multi|pipeline)(\.\w+)*${match.source}`, match.flags);
  return { ...key, match: inBatch, does, payload, adds, isNotice, onResult: true, synchronous: true, sentBy: "exec" };
});

export const redis: Sdk = {
  name: "Redis",
  answersInWords: true,
  packages: ["redis", "@redis/client", "ioredis", "@upstash/redis", "@vercel/kv"],
  clientNames: /^redis$/i,
  calls: [
    ...queued,
    { ...key, match: /\.(get|hget|hmget|hgetall|lrange|smembers|sismember|h?exists|zscore)$/i, does: "read" },
    { ...key, match: /\.(llen|hlen|[sz]card|zcount)$/i, does: "read", tallies: true },
    ...writes,
  ],
};

/** The other clients throw where this one resolves: to an `[error, result]` pair for each command, or to null after `WATCH`. */
export const ioredis: Sdk = {
  name: "ioredis",
  answersInWords: true,
  packages: ["ioredis"],
  calls: [
    {
      match: /\.(multi|pipeline)(\.\w+)*\.exec$/,
      does: "update",
      payload: [],
      adds: true,
      refuses: "ifAsked",
      failsIn: ["0"],
    },
  ],
};
