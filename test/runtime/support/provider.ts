import { guardStep } from "../../../runtime/src/index.ts";

export const httpError = (status) => Object.assign(new Error(`HTTP ${status}`), { status });

/**
 * An API that treats keys as Stripe does: it replays the first answer, a stored refusal too, and refuses a known key on
 * another request. `faults` are for the next requests: "lost" (it acts, but no reply comes), "down", 429 or 402.
 */
export function provider() {
  const answers = new Map();
  const api = {
    acts: [],
    keys: [],
    faults: [],
    async send(request, key?) {
      api.keys.push(key);
      const fault = api.faults.shift();
      if (fault === "down") throw Object.assign(new Error("connect"), { code: "ECONNREFUSED" });
      if (fault === 429) throw httpError(429);
      const text = JSON.stringify(request);
      const known = answers.get(key);
      if (known && known.text !== text) throw httpError(400);
      const answer = known?.answer ?? (fault === 402 ? httpError(402) : { id: api.acts.push(request) });
      if (key) answers.set(key, { text, answer });
      if (fault === "lost") throw new Error("socket hang up");
      if (answer instanceof Error) throw answer;
      return answer;
    },
    keyed: (params) => guardStep({ action: "refund", params, keyed: true }, (key) => api.send(params, key)),
    unkeyed: (params) => guardStep({ action: "post", params }, () => api.send(params)),
  };
  return api;
}

/** Gives each test of the suite a new provider, behind one object. */
export function useProvider() {
  let api;
  beforeEach(() => (api = provider()));
  return new Proxy({} as ReturnType<typeof provider>, { get: (_, name) => api[name] });
}
