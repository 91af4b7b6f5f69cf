import { createHash } from "node:crypto";
import { check, checkOptionNames, checkText, isObject } from "../core/arguments.ts";
import { errorMessage } from "../core/error-text.ts";
import { processWide } from "../core/process-wide.ts";
import { warn } from "../core/warn.ts";
import type { Store, StoreEntry } from "./store.ts";

/** A client of `ioredis` or of `redis`, for one server. */
export type RedisClient =
  { call(command: string, ...args: string[]): Promise<unknown> } | { sendCommand(args: string[]): Promise<unknown> };

export interface RedisStoreOptions {
  /** Put before every key. Default: "surefoot:". */
  prefix?: string | undefined;
}

type Send = (...command: [string, ...string[]]) => Promise<unknown>;

interface Script {
  source: string;
  sha: string;
}

// A value is "1 <revision> <written at> <data>", where 1 is its format. A reply puts the time of reading before that.
const NOW = `local time = redis.call('TIME')
local now = time[1] .. string.sub('00000' .. time[2], -6, -4)`;

const GET = script(`${NOW}
local value = redis.call('GET', KEYS[1])
return value and now .. ' ' .. value`);

const SWAP = script(`${NOW}
local value = redis.call('GET', KEYS[1])
local revision = value and (string.match(value, '^1 (%S+) ') or 'unreadable') or ''
if revision ~= ARGV[1] then return value and now .. ' ' .. value end
if not ARGV[2] then
  redis.call('DEL', KEYS[1])
  return false
end
value = '1 ' .. ARGV[2] .. ' ' .. now .. ' ' .. ARGV[3]
if ARGV[4] then redis.call('SET', KEYS[1], value, 'PX', ARGV[4]) else redis.call('SET', KEYS[1], value) end
return now`);

// The prefix comes as a key, so that a client's own key prefix is added to it.
const LIST = script(`${NOW}
local pattern = string.gsub(KEYS[1], '%p', '\\\\%0') .. '*'
local page = redis.call('SCAN', ARGV[1], 'MATCH', pattern, 'COUNT', 500, 'TYPE', 'string')
local reply = { page[1] }
for _, key in ipairs(page[2]) do
  if redis.call('PTTL', key) == -1 then
    table.insert(reply, string.sub(key, #KEYS[1] + 1))
    table.insert(reply, now .. ' ' .. redis.call('GET', key))
  end
end
return reply`);

const REPLY = /^(\d+) 1 (\S+) (\d+) /;
const SAFE_SETTINGS = { appendonly: "yes", appendfsync: "always", "maxmemory-policy": "noeviction" };

/** A store for many machines. The server needs `appendonly yes`, `appendfsync always` and `noeviction`. */
export function redisStore(client: RedisClient, options: RedisStoreOptions = {}): Store {
  const send = senderOf(client);
  checkOptionNames("The second argument of redisStore", options, ["prefix"]);
  const { prefix = "surefoot:" } = options;
  checkText("prefix", prefix);
  const checkedClients = processWide("redis-checked.v1", () => new WeakSet<object>());

  async function run({ source, sha }: Script, key: string, ...args: string[]): Promise<unknown> {
    const reply = await send("evalsha", sha, "1", prefix + key, ...args).catch((error: unknown) => {
      if (!errorMessage(error).startsWith("NOSCRIPT")) throw error;
      return send("eval", source, "1", prefix + key, ...args);
    });
    if (!checkedClients.has(client)) {
      checkedClients.add(client);
      await warnIfForgetful(send);
    }
    return reply;
  }

  return {
    async get(key) {
      const reply = await run(GET, key);
      return reply ? toEntry(key, reply) : null;
    },

    async swap(key, expected, next) {
      const write = next ? [next.revision, next.data, ...(next.ttlMs === null ? [] : [String(next.ttlMs)])] : [];
      const reply = await run(SWAP, key, expected ?? "", ...write);
      if (!reply) return null;
      // A write is answered with its time alone.
      if (!next || String(reply).includes(" ")) return toEntry(key, reply);
      const time = Number(String(reply));
      return { revision: next.revision, data: next.data, writtenAt: time, readAt: time };
    },

    async *listLasting() {
      let cursor = "0";
      do {
        const [next, ...found] = ((await run(LIST, "", cursor)) as unknown[]).map(String);
        for (let index = 0; index < found.length; index += 2) {
          const [key = "", reply = ""] = found.slice(index, index + 2);
          if (REPLY.test(reply)) yield { key, ...toEntry(key, reply) };
          else warn(unreadable(key).message);
        }
        cursor = next ?? "0";
      } while (cursor !== "0");
    },
  };
}

function script(source: string): Script {
  return { source, sha: createHash("sha1").update(source).digest("hex") };
}

function senderOf(client: RedisClient): Send {
  const given: unknown = client;
  const usable = isObject(given) && (typeof given.call === "function" || typeof given.sendCommand === "function");
  check(usable, "The argument of redisStore", "a client of redis or ioredis", client);
  if (isObject(given) && (given.isCluster === true || "masters" in given || "getSentinelNode" in given)) {
    throw new TypeError(
      "redisStore needs a client of one server. When a replica takes over, it may lack the latest records, and " +
        "their effects would run again. Use one durable Redis server, or postgresStore.",
    );
  }
  return "call" in client ? (...command) => client.call(...command) : (...command) => client.sendCommand(command);
}

function toEntry(key: string, reply: unknown): StoreEntry {
  const text = String(reply);
  const [head, readAt, revision, writtenAt] = REPLY.exec(text) ?? [];
  if (head === undefined || revision === undefined) throw unreadable(key);
  return { revision, data: text.slice(head.length), writtenAt: Number(writtenAt), readAt: Number(readAt) };
}

function unreadable(key: string): Error {
  return new Error(`The Redis key ${key} is damaged, or was written by a newer surefoot-runtime or another program`);
}

async function warnIfForgetful(send: Send): Promise<void> {
  const risk = "a restart or full memory can lose the record of an effect, which would then run again";
  const wanted = Object.entries(SAFE_SETTINGS).map((setting) => setting.join(" "));
  try {
    const found = await Promise.all(Object.keys(SAFE_SETTINGS).map((name) => readSetting(send, name)));
    const wrong = found.filter((setting) => !wanted.includes(setting));
    if (wrong.length > 0) warn(`Redis has ${wrong.join(", ")}, so ${risk}. Set ${wanted.join(", ")}.`);
  } catch (error) {
    warn(`Redis did not show its settings (${errorMessage(error)}). Without ${wanted.join(", ")}, ${risk}.`);
  }
}

/** "name value", from a reply that is a list, a Map or an object, depending on the client and its protocol. */
async function readSetting(send: Send, name: string): Promise<string> {
  const reply = await send("config", "get", name);
  const parts = Array.isArray(reply) || reply instanceof Map ? [...reply] : Object.entries(reply as object);
  return parts.flat().join(" ");
}
