import assert from "node:assert/strict";
import {
  configure,
  guardStep,
  guardTools,
  intentKey,
  listUnknown,
  settleUnknown,
  withIntentScope,
  withTurn,
} from "../../runtime/src/index.ts";
import { useClock, wait } from "./support/clock.ts";
import { gate, never, rejection, useFreshRuntime, viewOf } from "./support/helpers.ts";
import { useProvider } from "./support/provider.ts";

const MINUTE = 60_000;
const HOUR = 60 * MINUTE;

describe("a guarded tool call", () => {
  const runtime = useFreshRuntime();
  const clock = useClock();
  const api = useProvider();
  const order = { orderId: "o1", cents: 500, reason: "damaged" };
  const reworded = { ...order, reason: "it arrived broken" };

  /** The guarded tool as a function. A guard's result comes back as `told`, and the tool's own error as `threw`. */
  function guarded(execute, options?) {
    const { tool } = guardTools({ tool: { execute } }, options);
    return (input = order, context = {}) =>
      tool
        .execute(input, context)
        .catch(({ message }) => (message.startsWith("{") ? { told: JSON.parse(message) } : { threw: message }));
  }
  const refund = guarded((input) => api.keyed(input));
  const post = guarded((input) => api.unkeyed(input));
  /** Each use is one request. */
  const turn = (id, run, owner = ["alice", "chat"], store?) => withTurn({ owner, turn: id, store }, run);
  const inOrder = (id, ...calls) =>
    turn(id, async () => {
      const answers = [];
      for (const call of calls) answers.push(await call());
      return answers;
    });
  const after = async (ms, work) => (await Promise.all([work, clock.pass(ms)]))[0];

  it("puts a doubt into the failure that the tool returns, and does not throw", async () => {
    api.faults.push("lost");
    const polite = guarded((input) => api.unkeyed(input).catch(() => ({ success: false, orderId: "o1" })));
    const { success, orderId, outcome } = await turn("m1", polite);
    assert.deepEqual([success, orderId, outcome], [false, "o1", "unknown"]);
  });

  it("carries a doubt out of a step that lies in another", async () => {
    api.faults.push("lost");
    const nested = guarded((input) => guardStep({ action: "item", ifUnknown: "retry" }, () => api.keyed(input)));
    assert.equal((await turn("m1", nested)).told.outcome, "unknown");
    assert.deepEqual([await turn("m2", nested), api.acts.length], [{ id: 1 }, 1]);
  });

  /** The store as a process sees it that can die or freeze. */
  function processView() {
    const view = { held: undefined };
    const through =
      (name) =>
      async (...values) => (await view.held, runtime.store[name](...values));
    return Object.assign(view, viewOf(runtime.store, { get: through("get"), swap: through("swap") }));
  }
  /** Runs a tool in a process that dies once `execute` has returned. */
  async function crashAfter(id, execute, input = order) {
    const [store, dead] = [processView(), gate()];
    const die = () => ((store.held = never()), dead.open(), never());
    void turn(id, () => guarded((given) => execute(given, die))(input), undefined, store);
    await dead.opened;
  }
  const dyingRefund = (input, die) =>
    guardStep({ action: "refund", params: input, keyed: true }, (key) => api.send(input, key).then(die));

  describe("in the same turn again", () => {
    it("is answered from its record, and the tool does not run", async () => {
      let runs = 0;
      const tool = guarded(async (input) => ({ ...(await api.keyed(input)), run: ++runs, at: new Date(0) }));
      const answers = [...(await inOrder("m1", tool, tool)), await turn("m1", tool)];
      assert.deepEqual(answers, Array(3).fill({ id: 1, run: 1, at: new Date(0) }));
    });

    it("waits for an equal call that is running, however long that takes", async () => {
      const slow = guarded((input) => wait(MINUTE).then(() => api.unkeyed(input)));
      const answers = await after(2 * MINUTE, Promise.all([turn("m1", slow), turn("m1", slow), turn("m1", slow)]));
      assert.deepEqual(answers, Array(3).fill({ id: 1 }));
    });

    it("goes on from where an unfinished one stopped", async () => {
      const both = guarded(async (input) => [await api.keyed(input), await api.unkeyed({ to: "support" })]);
      api.faults.push(undefined, 429);
      assert.deepEqual(await inOrder("m1", both, both), [{ threw: "HTTP 429" }, [{ id: 1 }, { id: 2 }]]);
    });

    it("runs again for an answer that a copy cannot stand for", async () => {
      class Command {
        goto = "next";
      }
      const tool = guarded(async (input) => Object.assign(new Command(), await api.keyed(input)));
      for (const answer of await inOrder("m1", tool, tool))
        assert.deepEqual(answer, Object.assign(new Command(), { id: 1 }));
    });

    it("tries again only the steps that a successful call passed over", async () => {
      const all = guarded(async () =>
        (await Promise.allSettled(["a", "b"].map((to) => api.unkeyed({ to })))).map(({ status }) => status),
      );
      api.faults.push(undefined, 429);
      assert.deepEqual((await inOrder("m1", all, all)).join(), "fulfilled,rejected,fulfilled,fulfilled");
      assert.deepEqual(api.acts, [{ to: "a" }, { to: "b" }]);
    });

    it("acts for each of several calls that differ only in their words, in turn or at once", async () => {
      const say = (text) => () => post({ to: "a", text });
      await inOrder("m1", say("one"), say("two"));
      const many = Array.from({ length: 40 }, (_, index) => say(`number ${index}`));
      await after(
        MINUTE,
        turn("m2", () => Promise.all(many.map((call) => call()))),
      );
      assert.equal(api.acts.length, 42);
      await after(
        MINUTE,
        turn("m2", () => Promise.all(many.map((call) => call()))),
      );
      assert.equal(api.acts.length, 42);
    });

    it("does not take a call for the retry of one that was made beside it", async () => {
      const store = viewOf(runtime.store, { get: (key) => runtime.store.get(key).then((entry) => wait(50, entry)) });
      api.faults.push("lost");
      const tool = guarded((input) => wait(10).then(() => api.keyed(input)));
      const [, second] = await after(
        1000,
        turn("m1", () => Promise.all([tool(order), tool(reworded)]), undefined, store),
      );
      assert.deepEqual(second, { id: 2 });
    });

    it("says so to a resent request that rewords a finished call, each time", async () => {
      await turn("m1", refund);
      for (let resend = 0; resend < 3; resend++) {
        const { id, notice } = await turn("m1", () => refund(reworded));
        assert.match(`${id} ${notice}`, /^1 This was already done/);
      }
      assert.equal(api.acts.length, 1);
    });

    it("acts if the model then insists", async () => {
      await turn("m1", refund);
      const [, second] = await inOrder(
        "m1",
        () => refund(reworded),
        () => refund(reworded),
      );
      assert.deepEqual(second, { id: 2 });
    });

    it("lets a resent request go on to the calls that the first never made", async () => {
      await turn("m1", post);
      assert.deepEqual(await inOrder("m1", post, () => post(reworded)), [{ id: 1 }, { id: 2 }]);
    });

    it("takes a request for a continuation if its model has seen the earlier call", async () => {
      await turn("m1", () => post(order, { toolCallId: "c1" }));
      const messages = [{ role: "user" }, { role: "tool", content: [{ toolCallId: "c1" }] }];
      assert.deepEqual(await turn("m1", () => post(reworded, { messages })), { id: 2 });
    });

    it("acts once for two requests at once with other words", async () => {
      const slow = guarded((input) => wait(100).then(() => api.unkeyed(input)));
      const answers = await after(1000, Promise.all([turn("m1", slow), turn("m1", () => slow(reworded))]));
      assert.deepEqual([answers.map(({ id }) => id), api.acts], [[1, 1], [order]]);
    });
  });

  describe("whose outcome is unknown", () => {
    beforeEach(() => api.faults.push("lost"));

    it("is sent again with its key", async () => {
      const [{ told }, second] = await inOrder("m1", refund, refund);
      assert.deepEqual(
        [told.outcome, told.safeToRetry, told.error, second],
        ["unknown", true, "socket hang up", { id: 1 }],
      );
      assert.equal(api.keys[0], api.keys[1]);
    });

    it("is not sent again without a key, in any words", async () => {
      const answers = [...(await inOrder("m1", post, post, () => post(reworded))), await turn("m2", post)];
      for (const { told } of answers)
        assert.deepEqual([told.ok, told.outcome, told.safeToRetry], [false, "unknown", false]);
      assert.equal(api.keys.length, 1);
    });

    it("is completed in its first words when the model rewords it, and says so", async () => {
      const [, { id, notice }] = await inOrder("m1", refund, () => refund(reworded));
      assert.match(`${id} ${notice}`, /^1 An earlier call with other wording/);
      assert.deepEqual(api.acts, [order]);
    });

    it("stores no credential of its input, and takes that from the retry", async () => {
      const apiKey = "sk-4711";
      const seen = [];
      const tool = guarded((input) => (seen.push(input), api.keyed(order)));
      let stored = "";
      const swap = (...values) => ((stored += JSON.stringify(values)), runtime.store.swap(...values));
      await turn("m1", () => tool({ ...order, apiKey }), undefined, viewOf(runtime.store, { swap }));
      assert.deepEqual([stored.includes("damaged"), stored.includes(apiKey)], [true, false]);
      await turn("m1", () => tool({ ...reworded, apiKey }));
      assert.deepEqual(seen[1], { ...order, apiKey });
    });

    it("carries into the owner's next turns, which may each be resent", async () => {
      api.faults.push("lost");
      await turn("m1", refund);
      await turn("m2", () => refund(reworded));
      await clock.pass(3 * HOUR);
      assert.deepEqual(await turn("m3", refund), { id: 1 });
      for (const id of ["m1", "m2", "m3"]) assert.equal((await turn(id, refund)).id, 1);
      assert.deepEqual(await turn("m4", refund), { id: 2 });
    });

    it("holds back other words for ten minutes, however often they are tried, and the same words for a day", async () => {
      await turn("m1", post);
      await clock.pass(9 * MINUTE);
      assert.equal((await turn("m2", () => post(reworded))).told.outcome, "unknown");
      await clock.pass(2 * MINUTE);
      assert.deepEqual(await turn("m3", () => post(reworded)), { id: 2 });
      await clock.pass(23 * HOUR);
      assert.equal((await turn("m4", post)).told.outcome, "unknown");
      await clock.pass(HOUR);
      assert.deepEqual(await turn("m5", post), { id: 3 });
    });

    it("is not sent again once the provider may have forgotten the key", async () => {
      await turn("m1", refund);
      await clock.pass(21 * HOUR);
      assert.equal((await turn("m2", refund)).told.safeToRetry, false);
      assert.equal(api.keys.length, 1);
    });

    it("stays unknown when the next try is refused, or never gets as far", async () => {
      api.faults.push(429);
      let isBroken = false;
      const tool = guarded((input) => (isBroken ? Promise.reject(new Error("no database")) : api.keyed(input)));
      assert.deepEqual(
        (await inOrder("m1", tool, tool)).map(({ told }) => told.outcome),
        ["unknown", "unknown"],
      );
      isBroken = true;
      assert.deepEqual(await turn("m2", tool), { threw: "no database" });
      isBroken = false;
      await clock.pass(HOUR);
      assert.deepEqual(await turn("m3", tool), { id: 1 });
    });

    it("holds back no other order or amount", async () => {
      const answers = await inOrder(
        "m1",
        post,
        () => post({ ...order, cents: 1 }),
        () => post({ ...order, orderId: "o2" }),
      );
      assert.deepEqual(answers.slice(1), [{ id: 2 }, { id: 3 }]);
    });

    it("is told as unknown though the tool claims success", async () => {
      const { told } = await turn(
        "m1",
        guarded((input) => api.unkeyed(input).catch(() => "Sent!")),
      );
      assert.deepEqual([told.outcome, told.error], ["unknown", undefined]);
    });

    it("is told with what the tool said of it", async () => {
      const told = await turn(
        "m1",
        guarded((input) => api.unkeyed(input).catch(() => "Error: the line is busy")),
      );
      assert.equal(JSON.parse(told).error, "Error: the line is busy");
    });

    it("goes on once a person has settled that it happened", async () => {
      await turn("m1", post);
      const [effect] = await listUnknown();
      assert.deepEqual([effect.action, effect.params], ["post", { orderId: "o1", cents: 500 }]);
      assert.match(effect.scope, /alice.*chat/);
      await settleUnknown(effect, { applied: true, value: { id: "by hand" } });
      assert.deepEqual([await turn("m2", post), await turn("m3", post)], [{ id: "by hand" }, { id: 2 }]);
    });

    it("is sent with a new key once a person has settled that it did not", async () => {
      await turn("m1", refund);
      await settleUnknown((await listUnknown())[0], { applied: false });
      await turn("m2", refund);
      assert.equal(new Set(api.keys).size, 2);
    });
  });

  describe("whose process died or froze", () => {
    it("is finished by the next turn, in its first words", async () => {
      await crashAfter("m1", dyingRefund);
      await clock.pass(MINUTE);
      assert.equal((await turn("m2", () => refund(reworded))).id, 1);
      assert.deepEqual(api.acts, [order]);
    });

    it("is finished by a resend that comes at once", async () => {
      await crashAfter("m1", dyingRefund);
      assert.deepEqual(await after(10_000, turn("m1", refund)), { id: 1 });
    });

    it("never lends its input to another call if it had reached no step", async () => {
      await crashAfter("m1", (_, die) => die());
      await clock.pass(MINUTE);
      for (const id of ["m2", "m1"])
        assert.equal(await turn(id, () => guarded(({ reason }) => reason)(reworded)), reworded.reason);
    });

    it("does not act when it wakes after a reworded resend has", async () => {
      const [store, frozen, thaw] = [processView(), gate(), gate()];
      const sleeper = guarded(
        async (input) => ((store.held = thaw.opened), frozen.open(), await thaw.opened, api.unkeyed(input)),
      );
      const first = turn("m1", sleeper, undefined, store);
      await frozen.opened;
      assert.deepEqual(
        await after(
          8000,
          turn("m1", () => post(reworded)),
        ),
        { id: 1 },
      );
      thaw.open();
      assert.deepEqual([await after(1000, first), api.acts], [{ id: 1 }, [reworded]]);
    });
  });

  describe("that had no effect", () => {
    for (const fault of ["down", 429, 402]) {
      it(`blocks nothing: ${fault}`, async () => {
        for (const [id, tool] of Object.entries({ m1: refund, m2: post })) {
          api.faults.push(fault);
          const [first, second] = await inOrder(id, tool, tool);
          assert.ok(first.threw && second.id);
        }
        assert.deepEqual([api.acts.length, await listUnknown()], [2, []]);
      });
    }

    it("gets a new key after each stored refusal, and keeps that while it is in doubt", async () => {
      api.faults.push(402, 402, "lost");
      await inOrder("m1", refund, refund, refund);
      assert.equal((await listUnknown())[0].sentKey, api.keys[2]);
      assert.deepEqual(await turn("m1", refund), { id: 1 });
      assert.equal(new Set(api.keys).size, 3);
    });

    it("keeps its key if the provider never took the request up, since the client's own earlier try may have acted", async () => {
      api.faults.push("down", 429);
      await inOrder("m1", refund, refund, refund);
      assert.equal(new Set(api.keys).size, 1);
    });

    it("passes on the tool's own error, and leaves no record", async () => {
      const keys = new Set();
      const store = viewOf(runtime.store, {
        swap: (key, ...rest) => (keys.add(key), runtime.store.swap(key, ...rest)),
      });
      const error = new Error("No such order");
      const { tool } = guardTools({ tool: { execute: () => Promise.reject(error) } }, { store });
      assert.equal(await rejection(turn("m1", () => tool.execute(order))), error);
      assert.deepEqual(await Promise.all([...keys].map((key) => store.get(key))), [null]);
    });

    it("is never answered from a record", async () => {
      let reads = 0;
      const read = guarded(() => ++reads);
      assert.deepEqual(await inOrder("m1", read, read), [1, 2]);
    });
  });

  describe("in a later turn", () => {
    it("acts again after a success, with a new key", async () => {
      assert.deepEqual([await turn("m1", refund), await turn("m2", refund)], [{ id: 1 }, { id: 2 }]);
    });

    it("finishes a call that failed after it had acted", async () => {
      let isBroken = true;
      const tool = guarded(async (input) => {
        const made = await api.keyed(input);
        if (isBroken) throw new Error("no database");
        return made;
      });
      await turn("m1", tool);
      await clock.pass(HOUR);
      isBroken = false;
      assert.deepEqual([await turn("m2", tool), await turn("m3", tool)], [{ id: 1 }, { id: 2 }]);
    });

    it("acts after an answer that only sounds like a failure", async () => {
      for (const [index, answer] of ["Error report filed", "Failed to mail it, but refunded"].entries()) {
        const tool = guarded((input) => api.keyed(input).then(() => answer));
        await turn(`a${index}`, () => tool({ index }));
        await clock.pass(index * 11 * MINUTE);
        await turn(`b${index}`, () => tool({ index }));
      }
      assert.equal(api.acts.length, 4);
    });

    it("acts after a success that the store was slow to record", async () => {
      const store = processView();
      const tool = guarded((input) =>
        api.keyed(input).finally(() => (store.held = Promise.reject(new Error("down"))).catch(() => {})),
      );
      assert.deepEqual(await after(11_000, turn("m1", tool, undefined, store)), { id: 1 });
      store.held = undefined;
      await clock.pass(2000);
      assert.deepEqual(await turn("m2", refund), { id: 2 });
    });
  });

  describe("of another owner", () => {
    const OWNERS = [["alice", "chat"], ["bob", "chat"], ["alice", "other"], ["alice:chat"], ["alice", "chat", 0]];

    it("shares no key, result or doubt", async () => {
      api.faults.push("lost");
      const answers = [];
      for (const owner of OWNERS) answers.push((await turn("m1", refund, owner)).id);
      assert.deepEqual([answers, new Set(api.keys).size], [[undefined, 2, 3, 4, 5], 5]);
    });

    it("shares nothing where a part of the owner is missing", async () => {
      for (const owner of [[undefined, "chat"], [null, "chat"], ["", "chat"], [], null]) {
        const count = api.acts.length;
        await turn("m1", () => refund().then(() => refund()), owner);
        await turn("m1", refund, owner);
        assert.equal(api.acts.length, count + 2);
      }
    });

    it("is kept apart inside a scope that does not name it", async () => {
      for (const owner of ["alice", "bob"]) await turn("m1", () => withIntentScope("step 1", refund), owner);
      assert.equal(api.acts.length, 2);
    });

    it("is kept apart by a set's own owner, inside a turn that many share", async () => {
      const set = (owner) => guarded((input) => api.keyed(input), { owner });
      assert.deepEqual(await inOrder("m1", set("ann"), set("bob"), set("ann")), [{ id: 1 }, { id: 2 }, { id: 1 }]);
    });
  });

  describe("while the store is down", () => {
    const broken = () => Promise.reject(new Error("db.example refused"));
    const STORES = {
      "and fails": () => viewOf(runtime.store, { get: broken, swap: broken }),
      "and silent": () => viewOf(runtime.store, { get: never, swap: never }),
      "or missing": () => undefined,
    };
    for (const [how, store] of Object.entries(STORES)) {
      it(`${how}: reads, does not act, and tells the model and the log`, async () => {
        configure({ store: store() });
        const [read, { told }] = await after(
          MINUTE,
          inOrder(
            "m1",
            guarded(() => "orders"),
            refund,
          ),
        );
        assert.deepEqual([read, told.outcome, api.keys], ["orders", "failed", []]);
        assert.doesNotMatch(JSON.stringify(told), /db\.example/);
        assert.match(runtime.warnings.join(), /store/);
      });
    }

    it("does not act if it cannot first record that it is about to", async () => {
      let writes = 0;
      const swap = (key, ...rest) =>
        key.startsWith("calls:") && ++writes === 2 ? broken() : runtime.store.swap(key, ...rest);
      configure({ store: viewOf(runtime.store, { swap }) });
      const [{ told }, second] = await inOrder("m1", post, post);
      assert.deepEqual([told.outcome, second], ["failed", { id: 1 }]);
    });

    it("does not take a record that it cannot read for a missing one", async () => {
      const later = { revision: "r", data: '{"format":2,"calls":[]}', writtenAt: 0, readAt: 0 };
      configure({ store: viewOf(runtime.store, { get: async () => later, swap: async () => later }) });
      assert.deepEqual([(await turn("m1", refund)).told.outcome, api.keys], ["failed", []]);
    });
  });

  describe("with no steps, that is said to act", () => {
    const theirs = (answer) => guarded(async (input) => (await api.send(input), answer), { acts: ["tool"] });
    const mcp = (text, isError) => ({ content: [{ type: "text", text }], isError });

    it("acts once in a turn, whatever state it echoes", async () => {
      const tool = theirs({ status: "rejected" });
      await inOrder("m1", tool, tool);
      assert.equal(api.acts.length, 1);
    });

    it("takes an error for unknown, and shows it", async () => {
      const tool = theirs(mcp("upstream timed out", true));
      const [first, second] = await inOrder("m1", tool, () => tool(reworded));
      assert.deepEqual([first.error, second.told.outcome, api.acts.length], ["upstream timed out", "unknown", 1]);
    });

    it("lets the model mend an invalid input", async () => {
      const refusal = mcp("MCP error -32602: Input validation error: reason", true);
      const [first, second] = await inOrder("m1", theirs(refusal), () => theirs("made")(reworded));
      assert.deepEqual([first, second], [refusal, "made"]);
    });
  });

  describe("finds its turn", () => {
    const message = (id, text = "Refund") => ({ id, role: "user", parts: [{ type: "text", text }] });
    const execute = (input) => api.keyed(input);

    it("in the user's last message, by its id and its words", async () => {
      const ids = [];
      const lists = [
        [message("1")],
        [message("1"), { id: "2", role: "assistant" }],
        [message("1", "Edited")],
        [message("1"), message("3")],
        [message()],
        [message()],
      ];
      for (const messages of lists) ids.push((await turn(messages, refund)).id);
      assert.deepEqual(ids, [1, 1, 2, 3, 4, 5]);
    });

    it("in the set's options, also where one set serves a list that grows", async () => {
      const messages = [message("1")];
      const tool = guarded(execute, { owner: "alice", turn: messages });
      const ids = [await tool(), await guarded(execute, { owner: "alice", turn: () => [message("1")] })()];
      messages.push(message("2"));
      assert.deepEqual([...ids, await tool()], [{ id: 1 }, { id: 1 }, { id: 2 }]);
    });

    it("in a scope", async () => {
      for (const scope of ["a", "a", "b"]) await withIntentScope(scope, refund);
      assert.equal(api.acts.length, 2);
    });

    it("and gives it to the keys inside, unless a scope that lasts is there already", async () => {
      const key = () => intentKey("a", {});
      const inSet = () => guarded(key, { owner: ["alice", "chat"], turn: "m1" })();
      assert.equal(await inSet(), turn("m1", key));
      assert.notEqual(turn("m1", key), turn("m2", key));
      for (const inner of [inSet, () => withTurn({}, key)])
        assert.equal(await withIntentScope("job", inner), withIntentScope("job", key));
    });

    it("or shares nothing", async () => {
      assert.deepEqual([await refund(), await refund()], [{ id: 1 }, { id: 2 }]);
    });
  });

  describe("is set up by guardTools, which", () => {
    it("leaves the given tools as they are, and those that it cannot or need not guard", () => {
      const tools = {
        refund: { execute() {}, description: "Refunds" },
        list: { execute() {} },
        search: { type: "provider" },
        off: undefined,
      };
      const { execute } = tools.refund;
      const copy = guardTools(tools, { only: ["refund", "search"] });
      assert.deepEqual(
        Object.keys(tools).filter((name) => copy[name] !== tools[name]),
        ["refund"],
      );
      assert.deepEqual(
        [tools.refund.execute, copy.refund.description, guardTools(undefined)],
        [execute, "Refunds", undefined],
      );
    });

    it("may guard a tool twice", async () => {
      const twice = guarded((input) => guardTools({ tool: { execute: api.keyed } }).tool.execute(input), {
        acts: true,
      });
      assert.deepEqual(await inOrder("m1", twice, twice), [{ id: 1 }, { id: 1 }]);
    });

    it("refuses what would leave tools unguarded without a word", () => {
      const wrong = [
        [Promise.resolve({})],
        [{ execute() {} }],
        [{ connect() {} }],
        [{}, { onyl: [] }],
        [{}, { only: "a" }],
        [{}, { acts: false }],
        [{}, { owner: { id: 1 } }],
        [{}, { store: {} }],
      ];
      for (const [tools, options] of wrong) assert.throws(() => guardTools(tools, options), TypeError);
    });
  });

  it("costs five writes, two of them side by side, and one request when it is repeated", async () => {
    const store = viewOf(runtime.store, {
      get: assert.fail,
      swap: (...values) => wait(100).then(() => (writes++, runtime.store.swap(...values))),
    });
    let writes = 0;
    const call = () => turn("m1", () => refund({ orderId: "o1" }), undefined, store);
    assert.deepEqual([await after(400, call()), writes], [{ id: 1 }, 5]);
    assert.deepEqual([await after(100, call()), writes], [{ id: 1 }, 6]);
  });
});
