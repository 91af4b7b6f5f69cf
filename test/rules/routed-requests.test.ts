import { itReports } from "./samples.ts";

const routedBy = (test, ...calls) => `
import Stripe from "stripe";
import { tool } from "ai";
const stripe = new Stripe("k");
async function api(method, path, body) {
  const [route] = path.split("?");
  if (${test}) return stripe.transfers.create(body);${calls.some((call) => call.includes("/send")) ? " // <- missing" : ""}
}
${calls.map((call, at) => `export const tool${at} = tool({ execute: async ({ id, body }) => api(${call}, body) });`).join("\n")}`;

describe("a helper that routes its callers' requests", () => {
  const others = ['"POST", "/prices"', '"POST", `/wallets/${id}/pause?now=1`', '"GET", `/wallets/${id}/balance`'];
  for (const test of [
    'method === "POST" && /^\\/wallets\\/[^/]+\\/send$/.test(route)',
    "route.match(/^\\/wallets?\\/(\\w+|me)\\/send$/)",
    '!(method !== "POST" || !route.endsWith("/send"))',
  ])
    itReports("require-idempotency-key", {
      [`does not pay for those that fail ${test}`]: routedBy(test, ...others),
      [`pays for one that may pass ${test}`]: routedBy(test, '"POST", `/wallets/${id}/send?fee=${id}`'),
    });

  itReports("require-idempotency-key", {
    "pays for one that passes either half of a pattern": routedBy("/^\\/pay|send$/.test(path)", '"POST", "/send"'),
  });
});
