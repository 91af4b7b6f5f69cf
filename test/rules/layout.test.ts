import assert from "node:assert/strict";
import fc from "fast-check";
import { format } from "prettier";
import { PROGRAMS } from "../repaired/programs.ts";
import { findings, fixed } from "./samples.ts";

const samples = Object.values(PROGRAMS).flatMap((files) => Object.values(files));
const layouts = fc.record({
  printWidth: fc.integer({ min: 20, max: 200 }),
  useTabs: fc.boolean(),
  semi: fc.boolean(),
  singleQuote: fc.boolean(),
  trailingComma: fc.constantFrom("all", "none"),
  arrowParens: fc.constantFrom("always", "avoid"),
  endOfLine: fc.constantFrom("lf", "crlf"),
});

describe("a file's layout", () => {
  it("changes neither the findings nor what the fix does", async () => {
    const canonical = (code) => format(code, { parser: "typescript", printWidth: 400, objectWrap: "collapse" });
    const reported = (code) => findings(undefined, code).map(({ messageId, data }) => [messageId, data]);
    const property = fc.asyncProperty(fc.constantFrom(...samples), layouts, async (sample, layout) => {
      const variant = await format(sample, { parser: "typescript", ...layout });
      const { text } = fixed(variant);
      assert.deepEqual(reported(variant), reported(sample));
      assert.equal(await canonical(text), await canonical(fixed(sample).text));
      assert.equal(/(?<!\r)\n/.test(text), layout.endOfLine === "lf");
    });
    await fc.assert(property, { seed: 1, numRuns: 15 });
  });
});
