// Times guardEffect, a guarded tool and a guarded job beside AWS Powertools idempotency, through one client on one Redis server.
import assert from "node:assert/strict";
import { cpus } from "node:os";
import { parseArgs } from "node:util";
import { IdempotencyConfig, makeIdempotent } from "@aws-lambda-powertools/idempotency";
import { CachePersistenceLayer } from "@aws-lambda-powertools/idempotency/cache";
import { createClient } from "redis";
import { guardEffect, guardJob, guardStep, guardTools, withTurn } from "surefoot-runtime";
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
const NO_STEP = "tool with no step";

type Order = { orderId: string; cents: number; currency: string };
type Call = (order: Order) => Promise<unknown>;

let effects = 0;
const charge: Call = async (order) => (effects++, { id: `ch_${order.orderId}`, cents: order.cents, status: "paid" });
const newOrders = (count: number): Order[] =>
  Array.from({ length: count }, () => ({ orderId: crypto.randomUUID(), cents: 4200, currency: "eur" }));
const median = (numbers: number[]): number => numbers.toSorted((a, b) => a - b)[numbers.length >> 1];

/** Powertools comes first, and the others are compared with it. */
function contenders(client: ReturnType<typeof createClient>, durable: boolean): [string, Call][] {
  const store = redisStore(client, { acceptDataLoss: !durable });
  const config = new IdempotencyConfig({});
  // Without a Lambda context, Powertools sets no lease and logs a warning on every call.
  config.registerLambdaContext({ getRemainingTimeInMillis: () => 30_000 });
  const step: Call = (order) => guardStep({ action: "charge", params: order, keyed: true }, () => charge(order));
  const { pay, read } = guardTools({ pay: { execute: step }, read: { execute: charge } });
  const inTurn =
    (call: Call): Call =>
    (order) =>
      withTurn({ owner: "alice", turn: "m1", store }, () => call(order));
  return Object.entries({
    Powertools: makeIdempotent(charge, { persistenceStore: new CachePersistenceLayer({ client }), config }),
    guardEffect: (order) => guardEffect({ action: "charge", params: order, scope: "job", store }, () => charge(order)),
    "tool with one step": inTurn(pay.execute),
    "job with one step": (order) => guardJob(order.orderId, () => step(order), { store }),
    [NO_STEP]: inTurn(read.execute),
  } satisfies Record<string, Call>);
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
    const sides = contenders(client, durable).map(([name, call]) => ({
      name,
      call,
      first: [] as number[],
      repeat: [] as number[],
    }));
    for (const { call } of sides) await time(call, newOrders(WARM_UP_CALLS));
    for (let round = 0; round < rounds; round++) {
      const start = round % sides.length;
      for (const { name, call, first, repeat } of [...sides.slice(start), ...sides.slice(0, start)]) {
        const orders = newOrders(calls);
        effects = 0;
        first.push(await time(call, orders));
        repeat.push(await time(call, orders));
        assert.equal(effects, name === NO_STEP ? 2 * calls : calls);
      }
    }
    const rows = [];
    for (const side of sides) {
      const orders = newOrders(50);
      for (const kind of side.name === NO_STEP ? (["first"] as const) : (["first", "repeat"] as const)) {
        const ratios = side[kind].map((each, round) => each / sides[0][kind][round]).sort((a, b) => a - b);
        const at = (share: number): string => ratios[Math.floor(share * rounds)].toFixed(2);
        rows.push({
          redis: durable ? "appendfsync always" : "no persistence",
          guard: side.name,
          call: kind,
          trips: await roundTrips(client, side.call, orders),
          µs: Math.round(median(side[kind])),
          "time ratio (quartiles)": `${at(0.5)} (${at(0.25)}-${at(0.75)})`,
        });
      }
    }
    return rows;
  } finally {
    client.destroy();
    await server.stop();
  }
}

console.log(`Node ${process.version}, ${cpus().length} x ${cpus()[0].model}, ${rounds} rounds of ${calls} calls`);
console.table([...(await measure(true)), ...(await measure(false))]);
