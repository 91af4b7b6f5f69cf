import assert from "node:assert/strict";
import { findingsOf } from "../wiring/check.ts";
import { CASES } from "./cases.ts";
import { RESTYLES } from "./restyles.ts";

/** Known gaps: the cases whose findings a style still changes. */
const SWAYED = {
  "with arguments in variables": ["mcp-client-recalls-after-reconnect"],
  "with arguments spread": ["mcp-client-recalls-after-reconnect", "stripe-key-spread-into-params"],
  "with texts in a table": ["killed-command-exits-zero", "subagent-stdout-chunk-decoding"],
  "with reads in Promise.all": ["auto-title-clobbers-rename", "dispatcher-forces-success", "guard-without-parameters"],
  "with its work timed": ["langgraph-notify-before-interrupt"],
  "with a member taken by then": ["record-saved-after-model"],
};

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
      assert.deepEqual([...new Set(swayed.map(({ name }) => name))], SWAYED[style] ?? []);
    });
  }
});
