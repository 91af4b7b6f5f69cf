import assert from "node:assert/strict";
import { CASES } from "../cases/cases.ts";
import { compiler } from "../rules/compile.ts";
import { findings, fixed } from "../rules/samples.ts";

describe("the cases, fixed", () => {
  const programs = compiler(import.meta.dirname);
  for (const { name, bad } of CASES) {
    it(`${name} is clean`, () => {
      const { text } = fixed(bad);
      assert.deepEqual(findings(undefined, text), []);
      programs.add(text);
    });
  }
  it("compile against the real SDK types", () => programs.assertAllCompile());
});
