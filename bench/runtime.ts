// Times guardEffect beside AWS Powertools idempotency, through one client on one Redis server.
import assert from "node:assert/strict";
import { cpus } from "node:os";
import { parseArgs } from "node:util";
import { IdempotencyConfig, makeIdempotent } from "@aws-lambda-powertools/idempotency";
import { CachePersistenceLayer } from "@aws-lambda-powertools/idempotency/cache";
import { createClient } from "redis";
import { guardEffect } from "surefoot-runtime";
import { redisStore } from "surefoot-runtime/redis";
import { startRedis } from "../test/services/support/servers.ts";

const { values } = parseArgs({
  options: { rounds: { type: "string", default: "301" }, calls: { type: "string", default: "10" } },
});
const [rounds, calls] = [Number(values.rounds), Number(values.calls)];
if (!(rounds >= 1 && calls >= 1)) {
  console.error("usage: npm run bench:runtime -- [--rounds N] [--calls N]");
  process.exit(2);
}

const WARM_UP_CALLS = 3000;

type Order = { orderId: string; cents: number; currency: string };
type Call = (order: Order) => Promise<unknown>;

let effects = 0;
const charge: Call = async (order) => (effects++, { id: `ch_${order.orderId}`, cents: order.cents, status: "paid" });
const newOrders = (count: number): Order[] =>
  Array.from({ length: count }, () => ({ orderId: crypto.randomUUID(), cents: 4200, currency: "eur" }));
const median = (numbers: number[]): number => numbers.toSorted((a, b) => a - b)[numbers.length >> 1];

function contenders(client: ReturnType<typeof createClient>, durable: boolean): [Call, Call] {
  const store = redisStore(client, { acceptDataLoss: !durable });
  const config = new IdempotencyConfig({});
  // Without a Lambda context, Powertools sets no lease and logs a warning on every call.
  config.registerLambdaContext({ getRemainingTimeInMillis: () => 30_000 });
  return [
    (order) => guardEffect({ action: "charge", params: order, scope: "job", store }, () => charge(order)),
    makeIdempotent(charge, { persistenceStore: new CachePersistenceLayer({ client }), config }),
  ];
}

/** Microseconds per call, one call at a time. */
async function time(call: Call, orders: Order[]): Promise<number> {
  const start = performance.now();
  for (const order of orders) await call(order);
  return ((performance.now() - start) * 1000) / orders.length;
}

/** Counts requests as the server does: by the times that it read from its clients, less the question itself. */
async function roundTrips(client: ReturnType<typeof createClient>, call: Call, orders: Order[]): Promise<number> {
  const reads = async (): Promise<number> =>
    Number(/total_reads_processed:(\d+)/.exec(await client.info("stats"))?.[1]);
  const before = await reads();
  await time(call, orders);
  return ((await reads()) - before - 1) / orders.length;
}

async function measure(durable: boolean): Promise<object[]> {
  const server = await startRedis({ durable });
  const client = await createClient({ socket: server.address }).connect();
  try {
    const pair = contenders(client, durable);
    const samples = pair.map(() => ({ first: [] as number[], repeat: [] as number[] }));
    for (const call of pair) await time(call, newOrders(WARM_UP_CALLS));
    for (let round = 0; round < rounds; round++) {
      for (const side of round % 2 === 0 ? [0, 1] : [1, 0]) {
        const orders = newOrders(calls);
        effects = 0;
        samples[side].first.push(await time(pair[side], orders));
        samples[side].repeat.push(await time(pair[side], orders));
        assert.equal(effects, calls);
      }
    }
    const orders = newOrders(50);
    const rows = [];
    for (const kind of ["first", "repeat"] as const) {
      const [ours, theirs] = samples.map((sample) => sample[kind]);
      const ratios = ours.map((each, round) => each / theirs[round]).sort((a, b) => a - b);
      const at = (share: number): string => ratios[Math.floor(share * rounds)].toFixed(2);
      rows.push({
        redis: durable ? "appendfsync always" : "no persistence",
        call: kind,
        trips: await roundTrips(client, pair[0], orders),
        "Powertools trips": await roundTrips(client, pair[1], orders),
        µs: Math.round(median(ours)),
        "Powertools µs": Math.round(median(theirs)),
        "time ratio (quartiles)": `${at(0.5)} (${at(0.25)}-${at(0.75)})`,
      });
    }
    return rows;
  } finally {
    client.destroy();
    await server.stop();
  }
}

console.log(`Node ${process.version}, ${cpus().length} x ${cpus()[0].model}, ${rounds} rounds of ${calls} calls`);
console.table([...(await measure(true)), ...(await measure(false))]);
