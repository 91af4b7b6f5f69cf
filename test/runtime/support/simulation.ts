// Processes that call guardEffect on one store, on a virtual clock, while things go wrong.
import assert from "node:assert/strict";
import fc from "fast-check";
import {
  guardEffect,
  intentKey,
  listUnknown,
  memoryStore,
  NotAppliedError,
  settleUnknown,
} from "../../../runtime/src/index.ts";
import { wait } from "./clock.ts";
import { never } from "./helpers.ts";

const LEASE_MS = 60;
export const STORE_TIMEOUT_MS = 150;
const KEYED_FOR_MS = 500;
const LONGEST_JUMP_MS = 60_000;
/** Longer than `keyed.forMs` by more than any clock error and freeze, as the guide asks. */
const PROVIDER_REMEMBERS_MS = 10 * 60_000;
const AFTER_PROVIDER_FORGOT_MS = 3 * PROVIDER_REMEMBERS_MS;

const often = (usual, ...rare) => fc.oneof({ arbitrary: usual, weight: 3 }, ...rare);
const delay = often(fc.nat(5), fc.nat(4 * LEASE_MS));
const moment = often(
  fc.nat(400),
  fc.nat(400).map((ms) => AFTER_PROVIDER_FORGOT_MS + ms),
);

/** What happens to one message, to the store or to the provider. */
const step = fc.record({
  there: delay,
  back: delay,
  fault: often(
    fc.constant("none"),
    fc.constantFrom("lost request", "lost reply", "sent twice", "freeze", "crash before", "crash after"),
  ),
});

const caller = fc.record({
  order: often(fc.constant(0), fc.constant(1)),
  startsAt: moment,
  role: often(fc.constant("plain"), fc.constant("reconcile"), fc.constant("person")),
  refused: often(fc.constant(false), fc.constant(true)),
  steps: fc.array(step, { maxLength: 8 }),
});

export const scenarios = fc.record({
  keyed: fc.boolean(),
  jitter: fc.nat(99),
  callers: fc.array(caller, { minLength: 2, maxLength: 6 }),
  jumps: fc.array(fc.record({ at: fc.nat(600), by: fc.integer({ min: -LONGEST_JUMP_MS, max: LONGEST_JUMP_MS }) }), {
    maxLength: 2,
  }),
});

/** The other side, with its own ledger of effects. */
class Provider {
  effects = new Map();
  /** The processes that hold a claim and may yet send. */
  senders = new Set();
  #firstSeen = new Map();

  constructor(keyed) {
    this.keyed = keyed;
  }

  charge(key) {
    const receipts = this.effects.get(key) ?? [];
    this.effects.set(key, receipts);
    if (this.keyed && performance.now() - this.#firstSeen.get(key) < PROVIDER_REMEMBERS_MS) return receipts.at(-1);
    this.#firstSeen.set(key, performance.now());
    receipts.push(`receipt ${receipts.length + 1} for ${key}`);
    return receipts.at(-1);
  }

  /** An honest answer. It says "not applied" only when no request can still be on its way. */
  lookUp(key) {
    const [value] = this.effects.get(key) ?? [];
    if (value) return { applied: true, value };
    return [...this.senders].some((sender) => sender.key === key) ? undefined : { applied: false };
  }
}

class Process {
  dead = false;
  #thawsAt = 0;

  constructor(plan, database, provider) {
    Object.assign(this, { plan, provider, steps: [...plan.steps] });
    this.intent = { action: "charge", params: { order: plan.order }, scope: "job" };
    this.key = intentKey("charge", this.intent.params, { scope: "job" });
    this.store = {
      get: (key) => this.send(() => database.get(key)),
      swap: (key, expected, next) =>
        this.send(async () => {
          const entry = await database.swap(key, expected, next);
          const claimed = entry?.revision === next.revision && JSON.parse(next.data).state === "running";
          if (claimed && !this.dead && !this.sent) provider.senders.add(this);
          return entry;
        }),
      listLasting: database.listLasting,
    };
  }

  async send(deliver, { resendable = true } = {}) {
    const { there, back, fault } = this.steps.shift() ?? { there: 0, back: 0, fault: "none" };
    if (fault === "freeze") this.#thawsAt = performance.now() + 3 * LEASE_MS;
    await this.#pause(there);
    if (fault === "crash before") this.#die();
    if (this.dead) return resendable ? never() : assert.fail("dead");
    if (fault === "lost request") throw new Error("timeout");
    let answer = await deliver();
    if (fault === "crash after") this.#die();
    await this.#pause(back);
    if (fault === "sent twice" && resendable && !this.dead) answer = await deliver();
    if (this.dead) return resendable ? never() : assert.fail("dead");
    if (fault === "lost reply") throw new Error("timeout");
    return answer;
  }

  async run() {
    const { plan, provider, store } = this;
    const lookUp = (key) => this.send(() => provider.lookUp(key), { resendable: false });
    await wait(plan.startsAt);
    try {
      if (plan.role === "person") {
        for (const effect of await listUnknown({ store })) {
          const finding = await lookUp(effect.key);
          if (finding) await settleUnknown(effect, finding, { store });
          if (finding) return { outcome: "settled" };
        }
        return { outcome: "nothing to settle" };
      }
      const options = {
        ...{ store, leaseMs: LEASE_MS, waitMs: 5 * LEASE_MS },
        keyed: provider.keyed ? { forMs: KEYED_FOR_MS } : undefined,
        reconcile: plan.role === "reconcile" ? lookUp : undefined,
      };
      const value = await guardEffect({ ...this.intent, ...options }, (key) => this.#effect(key));
      return { outcome: this.sent ? "ran" : "repeated", key: this.key, value };
    } catch (error) {
      return { outcome: this.dead ? "crashed" : error.name };
    } finally {
      this.sent = true;
      provider.senders.delete(this);
    }
  }

  async #effect(key) {
    const charge = () => {
      if (this.plan.refused) throw new NotAppliedError();
      return this.provider.charge(key);
    };
    try {
      return await this.send(charge, { resendable: false });
    } finally {
      this.sent = true;
      this.provider.senders.delete(this);
    }
  }

  async #pause(ms) {
    if (ms > 0) await wait(ms);
    while (performance.now() < this.#thawsAt) await wait(this.#thawsAt - performance.now());
  }

  #die() {
    this.dead = true;
    this.provider.senders.delete(this);
  }
}

/** Plays one scenario, checks the promises, and returns how each caller ended. */
export async function simulate(scenario, clock, database = memoryStore()) {
  clock.reset();
  const provider = new Provider(scenario.keyed);
  for (const { at, by } of scenario.jumps) setTimeout(() => clock.setSystemTime(Date.now() + by), at);
  const processes = scenario.callers.map((plan) => new Process(plan, database, provider));
  const running = Promise.all(processes.map((process) => process.run()));

  const { random } = Math;
  Math.random = () => scenario.jitter / 100;
  try {
    for (let turns = 0; clock.countTimers() > 0; turns++) {
      assert.ok(turns < 100_000, "the callers never came to rest");
      clock.next();
      await new Promise(setImmediate);
    }
  } finally {
    Math.random = random;
  }

  const ends = await running;
  for (const { key, value, outcome } of ends) {
    assert.doesNotMatch(outcome, /TypeError|RangeError|ReferenceError/);
    if (key)
      assert.equal(value, provider.effects.get(key)?.[0], "a second effect, or a value that is not the effect's");
  }
  for (const [key, receipts] of provider.effects) {
    assert.equal(receipts.length, 1, "a second effect");
    const { intent } = processes.find((process) => process.key === key);
    const lastCall = guardEffect({ ...intent, store: database, waitMs: 0 }, () => "a second effect");
    assert.equal(await lastCall.catch(() => receipts[0]), receipts[0]);
  }
  return ends.map((end) => end.outcome);
}
