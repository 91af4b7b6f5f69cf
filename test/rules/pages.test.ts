import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { rules } from "../../eslint-plugin/src/rules/index.ts";
import { findings, fixed } from "./samples.ts";

describe("a rule's page", () => {
  for (const { name, description } of rules) {
    it(`shows what ${name} really does`, () => {
      const page = readFileSync(new URL(`../../docs/rules/${name}.md`, import.meta.url), "utf8");
      const [faulty, repaired] = [...page.matchAll(/^```ts\n(.*?)^```/gms)].map(([, code]) => code);
      const withoutLayout = (code) => code.replace(/,?\s*([})])/g, "$1").replace(/\s+/g, "");
      assert.ok(page.startsWith(`# ${name}\n\n${description}.`));
      assert.equal(findings(name, faulty).length, 1);
      assert.equal(withoutLayout(fixed(faulty).text), withoutLayout(repaired));
    });
  }
});
