import { fork } from "node:child_process";
import { once } from "node:events";
import { Database } from "../../test/postgres.ts";
import { type Defer, type Sample } from "../../test/sample.ts";

type Request = { customerId: string; orderId: string; cents: number };
type Approvals = { approvals: { order: string; cents: number }[] };

const LIMIT_CENTS = 1_000_000;
const TABLE = "CREATE TABLE credit_approvals (order_id text PRIMARY KEY, customer_id text, cents int)";

async function startAgent(source: URL, defer: Defer): Promise<(input: Request) => Promise<unknown>> {
  const execArgv = ["--import", import.meta.resolve("tsx")];
  const child = fork(new URL("agent.ts", import.meta.url), [source.href], { cwd: source, execArgv });
  const exited = once(child, "exit");
  defer(() => (child.kill(), exited));
  const died = exited.then(() => Promise.reject(new Error("The agent's process ended.")));
  child.on("message", (reply: { id: string }) => child.emit(reply.id, reply));
  await Promise.race([once(child, "ready"), died]);
  return async (input) => {
    const id = crypto.randomUUID();
    child.send({ id, input });
    const [{ answer, error }] = await Promise.race([once(child, id), died]);
    if (error) throw new Error(error);
    return answer;
  };
}

export const sample: Sample<Approvals, Request> = {
  title: "Two agents approve credit against one limit",
  needsStore: true,

  async start(source, defer) {
    const database = await Database.start(defer);
    const [sales, support] = await Promise.all([startAgent(source, defer), startAgent(source, defer)]);
    const input = { customerId: "acme", orderId: "order_1", cents: 600_000 };
    return {
      world: {
        reset: (wire) => database.reset(wire, TABLE),
        snapshot: async () => ({
          approvals: await database.query('SELECT order_id AS "order", cents FROM credit_approvals'),
        }),
        expected({ approvals }, { orderId, cents }) {
          const used = approvals.reduce((sum, approval) => sum + approval.cents, 0);
          return { approvals: used + cents > LIMIT_CENTS ? approvals : [...approvals, { order: orderId, cents }] };
        },
        interfere: () => database.query("INSERT INTO credit_approvals VALUES ('by_hand', 'acme', 500000)"),
      },
      input,
      rival: { customerId: "acme", orderId: "order_2", cents: 700_000 },
      tool: (request) => (request === input ? sales : support)(request),
    };
  },
};
