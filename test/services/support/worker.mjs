// A Worker whose paths are /<what>/<name>. With ?leave it answers at once, which ends what it has started.
import { configure, guardDecision, guardEffect, memoryStore } from "surefoot-runtime";
import { postgresStore } from "surefoot-runtime/postgres";
import { redisStore } from "surefoot-runtime/redis";

configure({ store: memoryStore() });
const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const locked = (lock, run, options) =>
  guardDecision({ action: "act", inputs: [], lock, leaseMs: 1000, waitMs: 20_000, ...options }, run);
const once = (scope, run) => guardEffect({ action: "act", params: {}, scope, leaseMs: 1000 }, run);
const counts = {};

async function count(name) {
  const before = counts[name] ?? 0;
  await sleep(50);
  return (counts[name] = before + 1);
}

const ROUTES = {
  lock: (name) => locked(name, () => count(name)),
  hold: (name) => locked(name, () => sleep(60_000)),
  nested: (name) => locked(name, () => locked(name, () => "inner", { waitMs: 0 })),
  within: (name) => locked(name, (within) => locked(name, () => "inner", { within })),
  effect: (name) => once(name, () => count(name)),
  slowEffect: (name) => once(name, () => sleep(60_000)),
  stores: async () => [typeof redisStore, typeof postgresStore],
};

export default {
  async fetch(request) {
    const { pathname, searchParams } = new URL(request.url);
    const [, what, name] = pathname.split("/");
    const answer = ROUTES[what](name).catch((error) => error.name);
    return Response.json(await (searchParams.has("leave") ? sleep(20).then(() => "left") : answer));
  },
};
