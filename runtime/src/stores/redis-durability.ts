// Whether a Redis server keeps every write that it has acknowledged.
import { errorMessage } from "../core/error-text.ts";
import { requestsAreIsolated } from "../core/platform.ts";
import { processWide } from "../core/process-wide.ts";
import { dataLossError } from "./data-loss.ts";
import type { Send } from "./redis-client.ts";

const SAFE_SETTINGS = [
  ["appendonly", "yes"],
  ["appendfsync", "always"],
  ["no-appendfsync-on-rewrite", "no"],
  ["maxmemory-policy", "noeviction"],
] as const;
/** Settings can change while the server runs. */
const TRUSTED_MS = 1000;
/** A missing command or permission. Any other error is an outage, and says nothing about the settings. */
const NOT_SHOWN = /^(ERR|NOPERM)\b(?! max number)/;

/** Gives nothing while a recent check stands, which keeps a claim at one round trip. Else it rejects or passes. */
export type DurabilityCheck = () => Promise<void> | undefined;

/** One for each client, since a program may make a store for each call. */
export function durabilityCheckOf(client: object, send: Send): DurabilityCheck {
  const checks = processWide("redis-checks.v1", () => new WeakMap<object, DurabilityCheck>());
  const check = checks.get(client) ?? newCheck(client, send);
  checks.set(client, check);
  return check;
}

function newCheck(client: { on?(event: string, listener: () => void): unknown }, send: Send): DurabilityCheck {
  let passedAt = -Infinity;
  let underWay: Promise<void> | undefined;
  const check = (): Promise<void> => checkSettings(send).then(() => void (passedAt = performance.now()));
  // The next connection may reach a server that was started with other settings.
  for (const event of ["reconnecting", "end"]) client.on?.(event, () => (passedAt = -Infinity));
  return () => {
    if (performance.now() - passedAt < TRUSTED_MS) return undefined;
    return requestsAreIsolated() ? check() : (underWay ??= check().finally(() => (underWay = undefined)));
  };
}

async function checkSettings(send: Send): Promise<void> {
  const found = await Promise.all(SAFE_SETTINGS.map(([name]) => readSetting(send, name)));
  const wrong = SAFE_SETTINGS.filter(([, safe], index) => found[index] !== safe);
  if (wrong.length === 0) return;
  const has = SAFE_SETTINGS.flatMap(([name, safe], index) => (found[index] === safe ? [] : `${name} ${found[index]}`));
  throw dataLossError("redisStore", `Redis has ${has.join(", ")}`, `Set ${listed(wrong)}`);
}

async function readSetting(send: Send, name: string): Promise<string> {
  const reply = await send(["config", "get", name]).catch((error: unknown) => {
    throw NOT_SHOWN.test(errorMessage(error)) ? notShown(errorMessage(error).trim()) : error;
  });
  // A list, a Map or an object, depending on the client and its protocol.
  const [, value] = (Array.isArray(reply) || reply instanceof Map ? [...reply] : Object.entries(reply ?? {})).flat();
  if (value === undefined) throw notShown(`no ${name}`);
  return String(value);
}

function notShown(reason: string): Error {
  const remedy = `Set ${listed(SAFE_SETTINGS)} and allow CONFIG GET`;
  return dataLossError("redisStore", `Redis does not show its settings (${reason})`, remedy);
}

function listed(settings: readonly (readonly string[])[]): string {
  return settings.map((setting) => setting.join(" ")).join(", ");
}
