import assert from "node:assert/strict";
import { findingsOf } from "./check.ts";
import { ABOUT } from "./parts.ts";

/** Nothing but the import shows that this call is Stripe's, and that it writes. */
const foundWith = (specifier, others = {}) =>
  findingsOf({
    ...others,
    "app/main.ts": `import { tool } from "npm:ai@5"; import Client from "${specifier}"; const it = new Client();
export const act = tool({ ${ABOUT}, execute: async ({ id }) => { await it.customers.update(id, {}); return "Done!"; } });`,
  }).includes("app/main.ts require-structured-result");

describe("a package as Deno names it", () => {
  for (const specifier of [
    "npm:stripe",
    "npm:stripe@^17.1.0",
    "npm:/stripe@17/esm/worker.js",
    "jsr:@stripe/stripe@17",
    "https://esm.sh/stripe?target=denonext",
    "https://esm.sh/v135/stripe@14.1.0/deno/stripe.mjs",
    "https://esm.sh/*stripe@14",
    "https://modules.example/x/stripe@v1/mod.ts",
    "https://cdn.example/npm/stripe@17/+esm",
  ])
    it(`is known as ${specifier}`, () => assert.ok(foundWith(specifier)));

  it("is not taken for one with another name", () => assert.ok(!foundWith("https://esm.sh/@ai-sdk/stripe@1")));
});

describe("an import map", () => {
  const IMPORTS = `{ "imports": { "pay": "npm:stripe@17", "~/": "./lib/" } }`;
  const maps = {
    "deno.json": { "deno.json": IMPORTS },
    "deno.jsonc, with comments": { "deno.jsonc": `// pinned\n${IMPORTS}` },
    "a file that deno.json names": { "deno.json": `{ "importMap": "./map.json" }`, "map.json": IMPORTS },
    "the root of a workspace": { "deno.json": IMPORTS, "app/deno.json": `{ "imports": { "other": "npm:zod" } }` },
  };
  for (const [title, files] of Object.entries(maps)) {
    it(`in ${title} leads to a package, and to the project's own files`, () => {
      for (const specifier of ["pay", "pay/worker", "~/client.ts"])
        assert.ok(foundWith(specifier, { ...files, "lib/client.ts": `export { default } from "pay";` }), specifier);
    });
  }

  it("yields to a nearer one", () => {
    const nearer = {
      "app/deno.json": `{ "imports": { "pay": "./fake.ts" } }`,
      "app/fake.ts": "export default class { customers = { update() {} } }",
    };
    assert.ok(!foundWith("pay", { "deno.json": IMPORTS, ...nearer }));
  });
});
