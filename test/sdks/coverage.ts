import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { analyse } from "../../eslint-plugin/src/analysis/facts.ts";
import { handlersIn } from "../../eslint-plugin/src/analysis/handlers/find.ts";
import { operationOf } from "../../eslint-plugin/src/analysis/operations/operation.ts";
import { indexOf } from "../../eslint-plugin/src/analysis/syntax/file-index.ts";
import { SDKS } from "../../eslint-plugin/src/catalog/all.ts";
import { parseSource } from "../../eslint-plugin/src/project/parse.ts";
import { createProject } from "../../eslint-plugin/src/project/project.ts";

const { devDependencies } = JSON.parse(readFileSync(new URL("package.json", import.meta.url), "utf8"));

/** Whether the SDK's types are here. For the others, the catalog has no fact that a fix writes code from. */
export const isInstalled = ({ packages }) => packages.some((name) => name in devDependencies);

/** The catalog's calls and handlers that a program uses. */
function specsIn(text, name = "main.ts") {
  const { file } = parseSource(`/nowhere/${name}`, text);
  return analyse(file, createProject().viewFrom(file)).answer((frame) => [
    ...indexOf(file).calls.flatMap((node) => operationOf({ node, frame })?.known.spec ?? []),
    ...handlersIn(frame).map(({ spec }) => spec),
  ]);
}

/**
 * Fails when the catalog has a fact that a fix relies on, and none of the samples uses it. `factOf(spec, sdk)` names the
 * fact of one call or handler, if it has one. Two with one name in one SDK need one sample.
 */
export function assertCovers(samples, factOf) {
  const used = new Set(
    samples.flatMap((sample) =>
      typeof sample === "string"
        ? specsIn(sample)
        : Object.entries(sample).flatMap(([name, text]) => specsIn(text, name)),
    ),
  );
  const facts = SDKS.flatMap((sdk) =>
    [...(sdk.calls ?? []), ...(sdk.handlers ?? [])].flatMap((spec) => {
      const fact = factOf(spec, sdk);
      return fact ? { name: `${sdk.name}: ${fact}`, isUsed: used.has(spec) } : [];
    }),
  );
  assert.notEqual(facts.length, 0);
  const covered = new Set(facts.filter(({ isUsed }) => isUsed).map(({ name }) => name));
  const missing = new Set(facts.map(({ name }) => name).filter((name) => !covered.has(name)));
  assert.deepEqual([...missing], [], "no sample compiles a fix for these");
}
