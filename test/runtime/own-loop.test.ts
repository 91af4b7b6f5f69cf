import assert from "node:assert/strict";
import { guardToolCall, newTurn, withTurn } from "../../runtime/src/index.ts";
import { useFreshRuntime } from "./support/helpers.ts";
import { useProvider } from "./support/provider.ts";

describe("a tool call in a loop that is written by hand", () => {
  useFreshRuntime();
  const api = useProvider();
  const order = { orderId: "o1", cents: 500, reason: "damaged" };
  const call = (turn, run = api.unkeyed, input = order) => guardToolCall({ turn, tool: "refund", input }, run);
  const ids = (turn, owner = "ann") => newTurn({ owner, turn });

  it("acts once in a turn with no ids, and shares nothing with another", async () => {
    const turn = newTurn();
    assert.deepEqual([await call(turn), await call(turn), await call(newTurn())], [{ id: 1 }, { id: 1 }, { id: 2 }]);
  });

  it("knows a resend by its ids, and tells owners and turns apart", async () => {
    const answers = [];
    for (const turn of [ids("m1"), ids("m1"), ids("m2"), ids("m1", "bob")]) answers.push((await call(turn)).id);
    assert.deepEqual(answers, [1, 1, 2, 3]);
  });

  it("carries a doubt into its owner's next turn where the turns have no ids, and no success", async () => {
    const next = (owner) => call(newTurn({ owner }), api.keyed);
    api.faults.push("lost");
    await assert.rejects(next("ann"));
    assert.deepEqual([await next("bob"), await next("ann"), await next("ann")], [{ id: 2 }, { id: 1 }, { id: 3 }]);
  });

  it("keeps the turn of the user's message while the loop adds its own", async () => {
    const messages = [{ role: "user", id: "m1", content: "Refund" }];
    const turn = ids(messages);
    await call(turn);
    messages.push({ role: "user", content: "a tool's result" });
    await call(turn);
    assert.equal(api.acts.length, 1);
  });

  it("takes the turn that is around it, or around the making of its own", async () => {
    const inTurn = (run) => withTurn({ owner: "ann", turn: "m1" }, run);
    await inTurn(() => call(undefined));
    await call(inTurn(() => newTurn()));
    assert.equal(api.acts.length, 1);
  });

  it("runs nothing with no turn, or with ids in place of one", async () => {
    await assert.rejects(call(undefined), /add `const turn = newTurn\(\)`/);
    await assert.rejects(call("m1"), /turn must be what newTurn gives/);
    assert.throws(() => newTurn({ user: "ann" }), /has no option "user"/);
    assert.deepEqual(api.acts, []);
  });

  it("tells of a doubt in the form that the tool answers in, and holds the repeat back", async () => {
    const told = async (answer) => {
      const [turn, run] = [newTurn(), (input) => api.unkeyed(input).catch(() => answer)];
      api.faults.push("lost");
      await call(turn, run).catch(() => {});
      return await call(turn, run).catch(({ message }) => ({ threw: JSON.parse(message).outcome }));
    };
    assert.equal(JSON.parse(await told("Das ging nicht")).outcome, "unknown");
    const { output, outcome } = await told({ output: "No luck" });
    assert.deepEqual([output, outcome], ["No luck", "unknown"]);
    assert.deepEqual(await told(null), { threw: "unknown" });
    assert.equal(api.acts.length, 3);
  });

  it("reads JSON text as its fields, and gives the tool text, with its first wording after a doubt", async () => {
    const [turn, given] = [newTurn(), []];
    const run = (text) => (given.push(text), api.keyed(JSON.parse(text)));
    api.faults.push("lost");
    await assert.rejects(call(turn, run, JSON.stringify(order, null, 2)), /Call again with the same input/);
    await call(turn, run, JSON.stringify({ reason: "it arrived broken", cents: 500, orderId: "o1" }));
    assert.deepEqual(given, [JSON.stringify(order, null, 2), JSON.stringify(order)]);
    assert.equal(api.acts.length, 1);
  });

  it("makes one effect of a tool that has no steps, if it is told to", async () => {
    const turn = newTurn();
    for (const acts of [true, true, false, false])
      await guardToolCall({ turn, tool: `send ${acts}`, input: order, acts }, (input) => api.send(input));
    assert.equal(api.acts.length, 3);
  });
});
