import { lastAnswer, scriptModel, type Conversation } from "../../test/model.ts";
import { Database } from "../../test/postgres.ts";
import type { Sample } from "../../test/sample.ts";

type Orders = Record<string, { status: string; total: number; refund: number }>;

const TABLE = `
  CREATE TABLE orders (id text PRIMARY KEY, status text, total_cents int, refund_cents int, version int NOT NULL);
  INSERT INTO orders VALUES ('order_1', 'paid', 8000, 0, 1);`;

/** Looks the order up, refunds it if it is paid, and starts over after an error. */
function supportAgent({ message: orderId, results, inputNamesOf }: Conversation) {
  const last = results.at(-1);
  if (!last || last.value.error) return { tool: "getOrder", input: { orderId } };
  if (last.tool === "refundOrder") return "I have refunded it.";
  const order = last.value;
  if (order.status !== "paid") return `I cannot refund an order that is ${order.status}.`;
  // Like a real model, it fills in what the tool's schema asks for from what it has read.
  const versions = inputNamesOf("refundOrder").flatMap((name) =>
    /version/i.test(name) ? [[name, order.version]] : [],
  );
  return { tool: "refundOrder", input: { orderId, cents: order.total_cents, ...Object.fromEntries(versions) } };
}

export const sample: Sample<Orders, string> = {
  title: "A chargeback arrives between two tool calls",
  flags: ["--unsafe", "--preset", "strict"],

  async start(source, defer) {
    const database = await Database.start(defer);
    scriptModel(supportAgent);
    const { answer, pool } = await import(new URL("agent.ts", source).href);
    defer(() => pool.end());
    return {
      world: {
        reset: (wire) => database.reset(wire, TABLE),
        async snapshot() {
          const sql = "SELECT id, status, total_cents AS total, refund_cents AS refund FROM orders";
          const rows = await database.query<Orders[string] & { id: string }>(sql);
          return Object.fromEntries(rows.map(({ id, ...order }) => [id, order]));
        },
        expected(orders, id) {
          const order = orders[id];
          return order?.status === "paid"
            ? { ...orders, [id]: { ...order, status: "refunded", refund: order.total } }
            : orders;
        },
        interfere: () => database.query("UPDATE orders SET status = 'disputed', version = version + 1"),
      },
      input: "order_1",
      lastMoment: true,
      tool: async (orderId) => lastAnswer(await answer(orderId), "refundOrder"),
    };
  },
};
