// One way to send a command through either library's client.
import { check, isObject } from "../core/arguments.ts";

/** A client of `ioredis` or of `redis`, for one server. With `acceptDataLoss`, it may be behind Sentinel. */
export type RedisClient =
  | { call(command: string, ...args: string[]): Promise<unknown> }
  | { sendCommand(args: string[]): Promise<unknown> }
  | RedisSentinel;

interface RedisSentinel {
  getSentinelNode(): unknown;
  sendCommand(isReadonly: boolean, args: string[]): Promise<unknown>;
}

export type Send = (command: [string, ...string[]]) => Promise<unknown>;

export function senderOf(client: RedisClient): Send {
  const given: unknown = client;
  const usable = isObject(given) && (typeof given.call === "function" || typeof given.sendCommand === "function");
  check(usable, "The argument of redisStore", "a client of redis or ioredis", client);
  if (given.isCluster === true || "masters" in given) {
    throw new TypeError(
      "redisStore needs a client of one server, even with acceptDataLoss: a cluster can lose records in a failover, " +
        "and listUnknown would see only one of its nodes. Use one durable Redis server, or postgresStore.",
    );
  }
  if ("getSentinelNode" in client) return (command) => client.sendCommand(false, command);
  return "call" in client ? (command) => client.call(...command) : (command) => client.sendCommand(command);
}

export function isBehindSentinel(client: RedisClient): boolean {
  const { options } = client as { options?: { sentinels?: unknown } };
  return "getSentinelNode" in client || Boolean(options?.sentinels);
}
