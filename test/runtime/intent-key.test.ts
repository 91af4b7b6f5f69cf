import assert from "node:assert/strict";
import { createHash, createHmac } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { runInNewContext } from "node:vm";
import fc from "fast-check";
import { intentKey, withIntentScope } from "../../runtime/src/index.ts";
import { fixture } from "./support/helpers.ts";

const key = (params) => intentKey("charge", params, { scope: "job" });

class Cents {
  #amount;
  constructor(amount) {
    this.#amount = amount;
  }
  get amount() {
    return this.#amount;
  }
}

class Decimal {
  constructor(text) {
    this.text = text;
    this.cache = Math.random();
  }
  toJSON() {
    return this.text;
  }
}

const GOLDEN_PARAMS = {
  object: { b: [1, "1", true, null], a: { é: "🦶\ud800" }, skipped: undefined },
  numbers: [0, -0, 1.5, 1e21, NaN, -Infinity, 10n ** 20n, undefined],
  collections: {
    map: new Map([
      ["b", 2],
      ["a", 1],
    ]),
    set: new Set([2, 1]),
    floats: new Float32Array([0.5]),
  },
  builtIns: [new Date(86_400_000), Buffer.from([0, 255]), /a/g, new URL("https://a.test/?q=1"), new Error("no")],
  pairs: new URLSearchParams("b=2&a=9&a=1"),
  instances: [new Cents(5), new Decimal("1.50")],
};

describe("intentKey", () => {
  for (const { name, params, options, text, key: expected } of fixture("keys.v1.json")) {
    it(`gives the golden key: ${name}`, () => {
      assert.equal(intentKey("charge", GOLDEN_PARAMS[params], options), expected);
      // The fixture agrees with the format as documented, by another implementation of SHA-256.
      const hash = (options.secret ? createHmac("sha256", options.secret) : createHash("sha256")).update(text).digest();
      if (options.maxLength) {
        const letters = [...hash].map((byte) => "abcdefghijklmnopqrstuvwxyz234567"[byte % 32]);
        assert.equal(letters.join("").slice(0, options.maxLength), expected);
      } else {
        hash[6] = (hash[6] & 0x0f) | 0x40;
        hash[8] = (hash[8] & 0x3f) | 0x80;
        assert.equal(hash.toString("hex", 0, 16), expected.replaceAll("-", ""));
      }
    });
  }

  it("is a version 4 UUID that is equal for equal values and for no others", () => {
    const value = fc.anything({
      key: fc.constantFrom("a", "b", "__proto__"),
      values: [fc.constantFrom(0, 1, "1", 1n, "", null, true, "true", "array", "bigint", '["bigint","1"]', 'a","b')],
      maxDepth: 2,
      maxKeys: 2,
    });
    fc.assert(
      fc.property(value, value, (a, b) => {
        assert.match(key(a), /^[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}$/);
        assert.equal(key(a) === key(b), isDeepStrictEqual(a, b));
      }),
      { seed: 1, numRuns: 3000 },
    );
  });

  it("sorts and quotes any names as the format says", () => {
    const name = fc.oneof(fc.string(), fc.string({ unit: "binary" }));
    const property = fc.property(fc.uniqueArray(name, { maxLength: 12 }), (names) => {
      const params = ["object", ...names.toSorted().flatMap((each) => [each, each])];
      const hash = createHash("sha256").update(JSON.stringify(["surefoot-key", 1, "charge", "job", params]));
      assert.equal(
        key(Object.fromEntries(names.map((each) => [each, each]))).slice(0, 8),
        hash.digest("hex").slice(0, 8),
      );
    });
    fc.assert(property, { seed: 1, numRuns: 500 });
  });

  it("keeps look-alikes apart", () => {
    const values = [
      ...[1, "1", 1n, [1], { 0: 1 }, new Set([1]), new Date(1), Buffer.from([1]), ["bigint", "1"], "01"],
      ...[null, undefined, NaN, Infinity, {}, [], new Map(), new Set(), "", [undefined], [null], { a: null }],
      ...[new Cents(1), new Cents(2), new Decimal("2"), new Decimal("3"), "\ud800", "\ud801", [1, 2], [2, 1]],
      ...[new URLSearchParams("a=1&a=2"), new URLSearchParams("a=2&a=1"), new Headers({ a: "3" })],
      ...[new URL("https://a.test/1"), new URL("https://a.test/2"), new Error("a"), new Error("b")],
    ];
    assert.equal(new Set(values.map(key)).size, values.length);
    assert.notEqual(intentKey("a", {}, { scope: "b c" }), intentKey("a b", {}, { scope: "c" }));
  });

  it("ignores order, undefined properties, sharing, classes and realms", () => {
    class Order {
      id = 1;
    }
    const shared = { id: 1 };
    assert.equal(key({ a: 1, b: 2, c: undefined }), key({ b: 2, a: 1 }));
    assert.equal(key([shared, shared]), key([{ id: 1 }, new Order()]));
    assert.equal(key(new Decimal("1.5")), key(new Decimal("1.5")));
    assert.equal(key(Buffer.from("abc").subarray(1)), key(new Uint8Array([98, 99])));
    assert.equal(key(runInNewContext("[new Date(5), new Set([1]), {}]")), key([new Date(5), new Set([1]), {}]));
  });

  it("refuses what it cannot read, and says where that is", () => {
    class Opaque {
      #id = 1;
      id() {
        return this.#id;
      }
    }
    const cycle = { items: [] };
    cycle.items.push(cycle);
    assert.throws(() => key(cycle), /params\.items\.0 is part of a cycle/);
    assert.throws(() => key({ onDone() {} }), /params\.onDone is a function/);
    assert.throws(() => key({ id: Promise.resolve(1) }), /params\.id is a promise/);
    assert.throws(() => key({ file: new Blob(["a"]) }), /params\.file is a Blob/);
    assert.throws(() => key([Symbol("a")]), /params\.0 is a symbol/);
    assert.throws(() => key({ id: new Opaque() }), /params\.id is an object with no public fields/);
    assert.throws(() => key(JSON.parse("[".repeat(5000) + "]".repeat(5000))), /more than 500 levels/);
  });

  it("refuses bad arguments", () => {
    assert.throws(() => intentKey("", {}), /action must be a non-empty string/);
    for (const scope of ["", NaN, {}, true]) assert.throws(() => intentKey("a", {}, { scope }), /A scope must be/);
    assert.throws(() => intentKey("a", {}, { maxLength: 15 }), /maxLength must be a whole number, 16 or more/);
    assert.throws(() => intentKey("a", {}, { scope: 1, secret: "" }), /secret must be/);
    assert.throws(() => withIntentScope(undefined, () => 1), /A scope must be .* undefined/);
  });

  it("fits every maxLength", () => {
    for (let maxLength = 16; maxLength <= 40; maxLength++) {
      const { length } = intentKey("a", {}, { scope: 1, maxLength });
      assert.equal(length, maxLength >= 36 ? 36 : Math.min(maxLength, 32));
    }
  });

  it("refuses a missing scope, and takes null for the key that no scope used to give", () => {
    assert.throws(() => intentKey("a", {}), { name: "MissingScopeError" });
    assert.throws(() => intentKey("a", {}, { scope: undefined }), { name: "MissingScopeError" });
    const hash = createHash("sha256").update('["surefoot-key",1,"a",null,["object"]]').digest("hex");
    assert.equal(intentKey("a", {}, { scope: null }).slice(0, 8), hash.slice(0, 8));
  });

  describe("withIntentScope", () => {
    const explicit = (scope) => intentKey("a", {}, { scope });

    it("follows await and keeps concurrent calls apart", async () => {
      const later = (scope, ms) => withIntentScope(scope, () => sleep(ms).then(() => intentKey("a", {})));
      assert.deepEqual(await Promise.all([later("x", 10), later(7, 1)]), [explicit("x"), explicit("7")]);
    });

    it("gives way to an explicit scope and to an inner one, but not to undefined", () => {
      const expected = [explicit("own"), explicit(null), explicit("outer"), explicit("inner")];
      const inner = () => withIntentScope("inner", () => intentKey("a", {}));
      assert.deepEqual(
        withIntentScope("outer", () => [explicit("own"), explicit(null), explicit(undefined), inner()]),
        expected,
      );
      assert.equal(new Set(expected).size, 4);
    });
  });
});
