// What every framework's adapter must do.
import assert from "node:assert/strict";
import { withTurn } from "../../../runtime/src/index.ts";
import { order, reworded } from "./script.ts";

/** One request of Alice's, or another's. */
export const turn = (id, run, owner = "alice") => withTurn({ owner: [owner, "chat"], turn: id }, run);

/** Gives the same object for the same script, as an app does that keeps its prompt in a constant. */
export function reused(make) {
  const made = new Map();
  return (script) => made.get(script) ?? made.set(script, make(script)).get(script);
}

/**
 * `start(execute)` makes one agent with a guarded tool, and gives a function that runs it on a script and returns the
 * model's last words. `withoutIds` wraps a run whose app knows no ids.
 */
export function keepsTheContract(api, start, withoutIds = (run) => run()) {
  const agent = (execute) => {
    const run = start(execute);
    return async (...script) => JSON.parse(await run(JSON.stringify(script)));
  };
  const idsIn = (results) => results.map((text) => Number(/"id": ?(\d+)/.exec(text)?.[1]));

  it("acts once in a turn and its resend, and again for the next turn or another user", async () => {
    const ask = agent(api.keyed);
    const twice = () => ask([order], [order]).then(idsIn);
    assert.deepEqual(
      [await turn("m1", twice), await turn("m1", twice)],
      [
        [1, 1],
        [1, 1],
      ],
    );
    const others = await Promise.all([turn("m2", twice), turn("m1", twice, "bob")]);
    assert.deepEqual(others.sort(), [
      [2, 2],
      [3, 3],
    ]);
  });

  it("tells the model of an unknown outcome, and completes it when the model rewords it", async () => {
    api.faults.push("lost");
    const [first, second] = await turn("m1", () => agent(api.keyed)([order], [reworded]));
    assert.match(first, /unknown.*Call again with the same input/);
    assert.match(second, /"id": ?1.*other wording/s);
    assert.deepEqual(api.acts, [order]);
  });

  it("holds back an unknown outcome with no key, and does not invite a retry", async () => {
    api.faults.push("lost");
    const ask = agent(api.unkeyed);
    for (const id of ["m1", "m2"]) {
      const [told] = await turn(id, () => ask([order]));
      assert.match(told, /unknown.*Do not call again/);
      assert.doesNotMatch(told, /try again|fix your mistakes/i);
    }
    assert.equal(api.keys.length, 1);
  });

  it("passes on a refusal, and acts on the next try", async () => {
    api.faults.push(402);
    const [first, second] = await turn("m1", () => agent(api.keyed)([order], [order]));
    assert.match(first, /HTTP 402|An error occurred while running the tool/);
    assert.deepEqual(idsIn([second]), [1]);
  });

  it("acts again in the next turn for a tool that returns nothing", async () => {
    const ask = agent(async (input) => void (await api.keyed(input)));
    for (const id of ["m1", "m2"]) await turn(id, () => ask([order], [order]));
    assert.equal(api.acts.length, 2);
  });

  it("with no ids, acts once in each run, though runs reuse their messages and context", async () => {
    const ask = agent(api.unkeyed);
    const other = { ...order, orderId: "o2" };
    const run = () => withoutIds(() => ask([order, order, reworded], [other], [order])).then(idsIn);
    const runs = [await run(), ...(await Promise.all([run(), run()]))];
    for (const ids of runs) assert.deepEqual([new Set(ids).size, ids.at(-1)], [3, ids[0]]);
    assert.deepEqual([new Set(runs.flat()).size, api.acts.length], [9, 9]);
  });
}
