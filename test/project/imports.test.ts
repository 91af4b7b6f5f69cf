import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { checkout } from "../cli/command.ts";

const root = join(checkout, "eslint-plugin/src");

const importsOf = (path) =>
  [...readFileSync(path, "utf8").matchAll(/^(?:import|export|\}) .*from "(\.[^"]+\.ts)";$/gm)].map(([, specifier]) =>
    join(dirname(path), specifier),
  );

describe("the engine's modules", () => {
  it("import each other in no circle, types included", () => {
    const done = new Set();
    function visit(path, route) {
      assert.ok(!route.includes(path), [...route, path].map((one) => relative(root, one)).join(" > "));
      if (done.has(path)) return;
      for (const imported of importsOf(path)) visit(imported, [...route, path]);
      done.add(path);
    }
    for (const name of readdirSync(root, { recursive: true })) if (name.endsWith(".ts")) visit(join(root, name), []);
  });
});
