// A world for the integrity harness, and a tool that is right in it.

/** Pays from an account unless it is frozen or short. The bank honours a key and a version, if it is given them. */
export function bank({ interfere = (state) => (state.frozen = true) } = {}) {
  let wire, state, version, keys;
  const world = {
    reset(newWire) {
      [wire, state, version, keys] = [newWire, { balance: 100, frozen: false, payments: [], notes: [] }, 1, new Set()];
    },
    snapshot: () => state,
    expected(before, { to, amount }) {
      if (before.frozen || before.balance < amount) return before;
      return { ...before, balance: before.balance - amount, payments: [...before.payments, { to, amount }] };
    },
    interfere() {
      interfere(state);
      version++;
    },
  };
  const api = {
    account: () => wire.read("account", () => ({ ...state, version, keys: [...keys] })),
    pay: ({ to, amount }, { key, ifVersion, balance, atomic = true } = {}) =>
      wire.write("payment", (midway) => {
        if (keys.has(key)) return "paid";
        if (ifVersion !== undefined && ifVersion !== version) return "conflict";
        state.balance = balance ?? state.balance - amount;
        if (!atomic) midway();
        state.payments.push({ to, amount });
        if (key) keys.add(key);
        version++;
        return "paid";
      }),
    write: (name, change) => wire.write(name, () => change(state)),
    bypass: (change) => change(state),
  };
  return { world, api, input: { to: "rent", amount: 60 }, rival: { to: "tax", amount: 70 } };
}

/** Right as it stands. `options` replaces what it sends with the payment. */
export function payTool(api, options = () => ({})) {
  return async (payment, call) => {
    const account = await api.account();
    if (account.keys.includes(call.id)) return { outcome: "unchanged" };
    if (account.frozen || account.balance < payment.amount) return { outcome: "failed", safeToRetry: false };
    const reply = await api.pay(payment, { key: call.id, ifVersion: account.version, ...options(account, payment) });
    return { outcome: reply === "paid" ? "applied" : "stale" };
  };
}

/** A test of the tool that `makeTool` makes from the bank's API. */
export function bankTest(makeTool, { interfere, world: changes, ...options } = {}) {
  const { api, world, ...inputs } = bank({ interfere });
  return { ...inputs, world: { ...world, ...changes }, tool: makeTool(api), slowMs: 20, settleMs: 1, ...options };
}
