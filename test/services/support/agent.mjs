// A process that makes guarded calls when told to. Its reads and effects are requests to the test, which keeps the ledger.
import { configure, guardDecision, guardEffect, observe, restoreDecision, saveDecision } from "surefoot-runtime";
import { connect } from "./connect.mjs";

const { client, address, clockErrorMs = 0 } = JSON.parse(process.argv[2]);
const trueNow = Date.now;
Date.now = () => trueNow() + clockErrorMs;
configure({ store: (await connect[client](address)).store });

let answer;
function ask(question, detail) {
  process.send({ question, detail });
  return new Promise(
    (resolve, reject) => (answer = ({ value, error }) => (error ? reject(new Error(error)) : resolve(value))),
  );
}

const commands = {
  configure,
  charge: (intent) => guardEffect({ action: "charge", params: {}, ...intent }, (key) => ask("effect", key)),

  async approve({ amount, limit, ...options }) {
    const total = await observe("total", () => ask("read"), { onChange: "refresh" });
    await ask("think");
    const invariants = { limit: ({ inputs: [now] }) => now.value + amount <= limit };
    return guardDecision({ action: "approve", inputs: [total], invariants, ...options }, () => ask("effect", amount));
  },

  hold: (options) =>
    guardDecision({ action: "hold", inputs: [], ...options }, async ({ signal }) => {
      await ask("effect");
      return signal.reason?.name ?? "held";
    }),

  decide: async () =>
    JSON.stringify(saveDecision({ action: "refund", inputs: [await observe("order", () => ask("read"))] })),
  carryOut: (saved) => guardDecision(restoreDecision(saved, { order: () => ask("read") }), () => ask("effect")),
};

process.on("disconnect", () => process.exit());
process.on("message", async ({ command, argument, reply }) => {
  if (reply) return answer(reply);
  try {
    process.send({ end: { value: await commands[command](argument) } });
  } catch (error) {
    process.send({ end: { ...error, error: error.name, message: error.message } });
  }
});
process.send({ end: "ready" });
