import assert from "node:assert/strict";
import { CASES } from "../cases/cases.ts";
import { compiler } from "../rules/compile.ts";
import { assertNoFix, findings, fixed, OTHER_RULES } from "../rules/samples.ts";

/** The faults whose repair is their author's choice. */
const WITHOUT_FIX = new Set([
  "busy-flag-on-timer",
  "callback-write-in-async-job",
  "dedupe-behind-interface",
  "dispatcher-forces-success",
  "guard-without-a-store",
  "interrupt-caught-as-failure",
  "killed-command-exits-zero",
  "loan-rechecked-but-not-borrower",
  "mcp-client-recalls-after-reconnect",
  "record-saved-after-model",
  "slot-counted-then-inserted",
  "tool-batch-loses-results",
  "turn-without-a-scope",
  "voucher-read-then-marked-used",
  "whole-turn-retried",
]);

describe("the cases, fixed", () => {
  const programs = compiler(import.meta.dirname);
  for (const { name, rule, bad } of CASES) {
    if (WITHOUT_FIX.has(name)) {
      it(`${name} says why it has no fix`, () => assert.match(assertNoFix(rule, bad), /\w+ \w+/));
      continue;
    }
    it(`${name} lacks at most a scope or a store`, () => {
      const { text } = fixed(bad);
      assert.deepEqual(findings(OTHER_RULES, text), []);
      programs.add(text);
    });
  }
  it("compile against the real SDK types", () => programs.assertAllCompile());
});
