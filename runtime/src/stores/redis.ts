import { sha1 } from "@noble/hashes/legacy.js";
import { bytesToHex } from "@noble/hashes/utils.js";
import { checkOptionNames, checkText } from "../core/arguments.ts";
import { errorMessage } from "../core/error-text.ts";
import { warn } from "../core/warn.ts";
import { acceptsDataLoss, dataLossError, type DataLossOption } from "./data-loss.ts";
import { isBehindSentinel, senderOf, type RedisClient } from "./redis-client.ts";
import { durabilityCheckOf } from "./redis-durability.ts";
import type { Store, StoreContent, StoreEntry, StoreWrite } from "./store.ts";

export interface RedisStoreOptions extends DataLossOption {
  /** Put before every key. Default: "surefoot:". */
  prefix?: string | undefined;
}

interface Script {
  source: string;
  sha: string;
}

// A value is "1 <revision> <time> <data>", where 1 is its format. <time> is when it was written or, if negative, how
// long before its expiry that was. So a plain SET, which cannot read the server's clock, is still timed by it.
const VALUE = /^1 (\S+) (-?\d+) /;
/** 10,000 years: the expiry that times a new entry which is to have none. */
const FOR_EVER_MS = 315_576_000_000_000;

const NOW = `local time = redis.call('TIME')
local now = time[1] .. string.sub('00000' .. time[2], -6, -4)`;

const READ = `${NOW}
local function read(key)
  local value = redis.call('GET', key)
  return value and { key, value, now, string.find(value, '^1 %S+ %-') and redis.call('PEXPIRETIME', key) or 0 }
end`;

const GET = script(`${READ}
return read(KEYS[1])`);

// The prefix comes as a key, so that a client's own key prefix is added to it.
const LIST = script(`${READ}
local pattern = string.gsub(KEYS[1], '%p', '\\\\%0') .. '*'
local page = redis.call('SCAN', ARGV[1], 'MATCH', pattern, 'COUNT', 500, 'TYPE', 'string')
local reply = { page[1] }
for _, key in ipairs(page[2]) do
  local ttl = redis.call('PTTL', key)
  if ttl == -1 or ttl > ${FOR_EVER_MS / 2} then
    local entry = read(key)
    entry[1] = string.sub(key, #KEYS[1] + 1)
    table.insert(reply, entry)
  end
end
return reply`);

// Each of these two answers with the value that stood in its way, or nothing once it has written.
const swapScript = (write: string): Script =>
  script(`local value = redis.call('GET', KEYS[1])
if (value and (value:match('^1 (%S+) ') or 'unreadable') or '') ~= ARGV[1] then return { value } end
${write}`);

const SWAP_EXPIRING = swapScript(`redis.call('SET', KEYS[1], ARGV[2], 'PX', ARGV[3])`);

const SWAP = swapScript(`if not ARGV[2] then redis.call('DEL', KEYS[1]) return end
${NOW}
redis.call('SET', KEYS[1], '1 ' .. ARGV[2] .. ' ' .. now .. ' ' .. ARGV[3], unpack(ARGV, 4))`);

/** A store for many machines. It refuses a server without `appendonly yes`, `appendfsync always` and `noeviction`. */
export function redisStore(client: RedisClient, options: RedisStoreOptions = {}): Store {
  const send = senderOf(client);
  checkOptionNames("The second argument of redisStore", options, ["prefix", "acceptDataLoss"]);
  const { prefix = "surefoot:" } = options;
  checkText("prefix", prefix);
  const mustLast = !acceptsDataLoss(options);
  if (mustLast && isBehindSentinel(client)) {
    const finding = "Redis behind Sentinel can fail over to a replica that lags";
    throw dataLossError("redisStore", finding, "Use one durable Redis server or postgresStore");
  }
  const checkDurability = mustLast ? durabilityCheckOf(client, send) : undefined;
  /** Before version 7, Redis can neither create and read in one command, nor tell a key's exact expiry. */
  let hasVersion7: boolean | undefined;

  function run({ source, sha }: Script, key: string, args: string[] = []): Promise<unknown> {
    return send(["evalsha", sha, "1", prefix + key, ...args]).catch((error: unknown) => {
      if (!errorMessage(error).startsWith("NOSCRIPT")) throw error;
      return send(["eval", source, "1", prefix + key, ...args]);
    });
  }

  async function create(key: string, next: StoreWrite): Promise<StoreContent | null> {
    const ttlMs = next.ttlMs ?? FOR_EVER_MS;
    let found: unknown;
    try {
      found = await send(["set", prefix + key, timedByExpiry(next, ttlMs), "NX", "GET", "PX", `${ttlMs}`]);
      hasVersion7 = true;
    } catch (error) {
      if (!errorMessage(error).startsWith("ERR syntax")) throw error;
      hasVersion7 = false;
      return replace(key, "", next);
    }
    return found === null ? next : parseValue(key, found);
  }

  async function replace(key: string, expected: string, next: StoreWrite | null): Promise<StoreContent | null> {
    let reply: unknown;
    if (!next) {
      reply = await run(SWAP, key, [expected]);
    } else if (next.ttlMs !== null && hasVersion7) {
      reply = await run(SWAP_EXPIRING, key, [expected, timedByExpiry(next, next.ttlMs), `${next.ttlMs}`]);
    } else {
      const expiry = next.ttlMs === null ? [] : ["PX", `${next.ttlMs}`];
      reply = await run(SWAP, key, [expected, next.revision, next.data, ...expiry]);
    }
    if (reply === null) return next;
    const [found = null] = reply as unknown[];
    return found === null ? null : parseValue(key, found);
  }

  function swap(key: string, expected: string | null, next: StoreWrite | null): Promise<StoreContent | null> {
    return expected === null && next && hasVersion7 !== false ? create(key, next) : replace(key, expected ?? "", next);
  }

  return {
    async get(key) {
      const reply = await run(GET, key);
      return reply ? toEntry(key, reply as unknown[]) : null;
    },

    swap(key, expected, next) {
      const checking = next?.isClaim ? checkDurability?.() : undefined;
      return checking ? checking.then(() => swap(key, expected, next)) : swap(key, expected, next);
    },

    async *listLasting(onProgress) {
      let cursor = "0";
      do {
        const [next, ...found] = (await run(LIST, "", [cursor])) as [unknown, ...unknown[][]];
        for (const reply of found) {
          const key = String(reply[0]);
          if (VALUE.test(String(reply[1]))) yield { key, ...toEntry(key, reply) };
          else warn(unreadable(key).message);
        }
        onProgress?.();
        cursor = String(next);
      } while (cursor !== "0");
    },
  };
}

function script(source: string): Script {
  return { source, sha: bytesToHex(sha1(new TextEncoder().encode(source))) };
}

function timedByExpiry({ revision, data }: StoreWrite, ttlMs: number): string {
  return `1 ${revision} -${ttlMs} ${data}`;
}

function parseValue(key: string, value: unknown): StoreContent & { time: number } {
  const text = String(value);
  const [head, revision, time] = VALUE.exec(text) ?? [];
  if (head === undefined || revision === undefined) throw unreadable(key);
  return { revision, data: text.slice(head.length), time: Number(time) };
}

/** An entry whose expiry somebody removed has lost its time, and counts as written in 1970. */
function toEntry(key: string, [, value, now, expiresAt]: unknown[]): StoreEntry {
  const { revision, data, time } = parseValue(key, value);
  return { revision, data, writtenAt: Math.max(Number(String(expiresAt)) + time, 0), readAt: Number(String(now)) };
}

function unreadable(key: string): Error {
  return new Error(`The Redis key ${key} is damaged, or was written by a newer surefoot-runtime or another program`);
}
