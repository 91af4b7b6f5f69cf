import assert from "node:assert/strict";
import fc from "fast-check";
import { configure, memoryStore } from "../../runtime/src/index.ts";
import { installClock } from "./support/clock.ts";
import { useFreshRuntime, viewOf } from "./support/helpers.ts";
import { scenarios, simulate, STORE_TIMEOUT_MS } from "./support/simulation.ts";

const numRuns = Number(process.env.RUNS ?? 1000);
const seed = Number(process.env.SEED ?? 1);

describe("guardEffect among calls, crashes, lost messages and clock jumps", function () {
  this.timeout(60_000 + numRuns * 50);
  useFreshRuntime();
  let clock;
  beforeEach(() => {
    clock = installClock();
    configure({ storeTimeoutMs: STORE_TIMEOUT_MS, warn: () => {} });
  });
  afterEach(() => clock.uninstall());

  it(`has no second effect in ${numRuns} runs from seed ${seed}`, async () => {
    const seen = new Set();
    const property = fc.asyncProperty(scenarios, async (scenario) => {
      for (const outcome of await simulate(scenario, clock)) seen.add(outcome);
    });
    await fc.assert(property, { seed, numRuns });
    const endings = [
      "ran",
      "repeated",
      "crashed",
      "settled",
      "NotAppliedError",
      "StoreError",
      "OutcomeUnknownError",
      "OutcomeNotRecordedError",
    ];
    assert.deepEqual(
      endings.filter((ending) => !seen.has(ending)),
      [],
      "the scenarios must reach every ending",
    );
  });

  const faultyStores = {
    "erases a record after a throw": (store) => (key, expected, next) =>
      store.swap(key, expected, next.data.includes('"state":"unknown"') ? { ...next, ttlMs: 1 } : next),
    "frees the record of a dead owner": (store) => (key, expected, next) =>
      store.swap(key, expected, next.data.includes('"state":"running"') ? { ...next, ttlMs: 60 } : next),
  };
  for (const [fault, swapOf] of Object.entries(faultyStores)) {
    it(`finds the second effect when the store ${fault}`, async () => {
      const property = fc.asyncProperty(scenarios, async (scenario) => {
        const store = memoryStore();
        await simulate(scenario, clock, viewOf(store, { swap: swapOf(store) }));
      });
      const { errorInstance } = await fc.check(property, { seed: 1, numRuns: 1000, endOnFailure: true });
      assert.match(String(errorInstance), /a second effect/);
    });
  }
});
