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
      const [finding, ...others] = findings(name, faulty);
      assert.ok(finding && others.length === 0);
      assert.deepEqual(findings(name, repaired), []);
      if (finding.repair().refused) assert.match(page, /^There is none/m);
      else assert.equal(withoutLayout(fixed(faulty, { rule: name }).text), withoutLayout(repaired));
    });
  }
});
