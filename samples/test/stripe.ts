// The three Stripe endpoints that the samples use, with Stripe's rules for idempotency keys.
import type { Wire } from "surefoot-runtime/testing";
import { serve, type Reply, type Request } from "./http.ts";
import type { Defer } from "./sample.ts";

export interface Account {
  payments: { customer: string; cents: number }[];
  charges: Record<string, { amount: number; description: string; disputed: boolean; refunded: boolean }>;
  refunds: { charge: string; cents: number }[];
}

const refusal = (type: string, message: string): Reply => [400, { error: { type, message } }];

export class FakeStripe {
  account!: Account;
  #wire!: Wire;
  readonly #replies = new Map<unknown, { params: string; reply: Reply }>();

  static async start(defer: Defer): Promise<FakeStripe> {
    const stripe = new FakeStripe();
    process.env.STRIPE_API_BASE = await serve(defer, (request) => stripe.#answer(request));
    process.env.STRIPE_SECRET_KEY = "sk_test_sample";
    return stripe;
  }

  reset(wire: Wire, charges: Account["charges"] = {}): void {
    this.#wire = wire;
    this.account = { payments: [], charges, refunds: [] };
    this.#replies.clear();
  }

  #answer(request: Request): Promise<Reply> {
    const { route, headers, body } = request;
    if (route.startsWith("GET /v1/charges/")) {
      const id = route.slice("GET /v1/charges/".length);
      return this.#wire.read(route, () => [200, { id, ...this.account.charges[id] }]);
    }
    return this.#wire.write(route, () => {
      const key = headers["idempotency-key"] ?? Symbol();
      const params = JSON.stringify([route, body]);
      const first = this.#replies.get(key) ?? { params, reply: this.#apply(request) };
      this.#replies.set(key, first);
      return first.params === params ? first.reply : refusal("idempotency_error", "This key had other parameters.");
    });
  }

  #apply({ route, body: { customer = "", charge = "", amount } }: Request): Reply {
    const cents = Number(amount);
    if (route === "POST /v1/payment_intents") {
      return [200, { id: `pi_${this.account.payments.push({ customer, cents })}`, amount: cents, status: "succeeded" }];
    }
    const refunded = this.account.charges[charge];
    if (route !== "POST /v1/refunds" || !refunded) return refusal("invalid_request_error", `No such thing: ${route}`);
    if (refunded.refunded) return refusal("invalid_request_error", "This charge has already been refunded.");
    refunded.refunded = true;
    return [200, { id: `re_${this.account.refunds.push({ charge, cents })}`, amount: cents, status: "succeeded" }];
  }
}
