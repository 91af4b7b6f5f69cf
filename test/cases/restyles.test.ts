import assert from "node:assert/strict";
import { findingsOf } from "../wiring/check.ts";
import { CASES } from "./cases.ts";
import { RESTYLES } from "./restyles.ts";

describe("the cases give the same findings", () => {
  const known = new Map();
  function rulesIn(text) {
    if (!known.has(text)) known.set(text, findingsOf({ "main.ts": text }).join());
    return known.get(text);
  }

  for (const [style, restyled] of Object.entries(RESTYLES)) {
    it(style, () => {
      const variants = CASES.flatMap(({ name, bad, good }) =>
        [bad, good].map((text) => ({ name, text, variant: restyled(text) })),
      ).filter(({ text, variant }) => variant !== text);
      assert.notEqual(variants.length, 0, "The style applies to no case.");
      const swayed = variants.filter(({ text, variant }) => rulesIn(variant) !== rulesIn(text));
      assert.deepEqual([...new Set(swayed.map(({ name }) => name))], []);
    });
  }
});
