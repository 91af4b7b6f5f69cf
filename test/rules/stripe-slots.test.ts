import assert from "node:assert/strict";
import Stripe from "stripe";
import { stripe } from "../../eslint-plugin/src/catalog/sdks/stripe.ts";

/** Each method of the client, with its parameters' names. */
function* methodsOf(owner, path) {
  for (const [name, value] of Object.entries(owner)) {
    if (name.startsWith("_") || name === "stripe" || typeof value !== "object" || value === null) continue;
    const own = value instanceof Stripe.StripeResource ? Object.getOwnPropertyNames(Object.getPrototypeOf(value)) : [];
    for (const method of own.filter((one) => one !== "constructor"))
      yield { dotted: `${path}.${name}.${method}`, parameters: /\((.*?)\)/.exec(value[method])[1].split(", ") };
    if (path.split(".").length < 5) yield* methodsOf(value, `${path}.${name}`);
  }
}

describe("the catalog of Stripe", () =>
  it("puts each key in the argument that the real client takes for its options", () => {
    const keyed = [...methodsOf(new Stripe("sk_test_1"), "default")].flatMap(({ dotted, parameters }) => {
      const put = stripe.calls.find(({ match }) => match.test(dotted))?.key?.put;
      return put ? { dotted, isRight: parameters[Number.parseInt(put)] === "options" } : [];
    });
    assert.ok(keyed.length > 200);
    assert.deepEqual(
      keyed.filter(({ isRight }) => !isRight),
      [],
    );
  }));
