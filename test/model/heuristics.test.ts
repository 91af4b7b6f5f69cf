import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

// A pattern's comment ends in its examples: ": `one`, `two`, but not `three`."

const folder = join(import.meta.dirname, "../../eslint-plugin/src/analysis/heuristics");
const quotedIn = (text) => [...text.matchAll(/`([^`]*)`/g)].map(([, example]) => example);

describe("each guess holds for its own examples", () => {
  for (const name of readdirSync(folder)) {
    it(name, async () => {
      const text = readFileSync(join(folder, name), "utf8");
      const patterns = Object.entries(await import(join(folder, name))).filter(([, value]) => value instanceof RegExp);
      const wrong = [];
      for (const [exported, pattern] of patterns) {
        const comment =
          new RegExp(`/\\*\\*((?:(?!\\*/)[^])*)\\*/\\s*export const ${exported}\\b`).exec(text)?.[1] ?? "";
        const flat = comment.replace(/\s*\n\s*\*\s*/g, " ");
        const [matching = "", others = ""] = (
          /: (`[^`]*`(?:(?:, |,? but not )`[^`]*`)*)\.\s*$/.exec(flat)?.[1] ?? ""
        ).split("but not");
        assert.notEqual(quotedIn(matching).length, 0, `${exported} has no examples`);
        for (const example of quotedIn(matching)) if (!pattern.test(example)) wrong.push(`${exported}: ${example}`);
        for (const example of quotedIn(others)) if (pattern.test(example)) wrong.push(`${exported}: ${example}`);
      }
      assert.deepEqual(wrong, []);
    });
  }
});
