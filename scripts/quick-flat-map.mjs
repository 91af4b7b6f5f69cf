// V8's own `flatMap` adds each item through a call into its runtime. That is a quarter of an edit's check in the editor,
// and a plugin must not patch its host's arrays. So the bundles call a plain loop in its place.
import { readFile } from "node:fs/promises";
import { parseSync, Visitor } from "oxc-parser";

const MODULE = "quick-flat-map";
const LOOP = `export function flatMap(list, map) {
  const all = [];
  for (let at = 0; at < list.length; at++) {
    const made = map(list[at], at, list);
    if (!Array.isArray(made)) all.push(made);
    else for (let inner = 0; inner < made.length; inner++) all.push(made[inner]);
  }
  return all;
}`;

/** `list.flatMap(map)` becomes `__flatMap(list, map)`. A call in an optional chain stays, as it may be skipped. */
export function withQuickFlatMap(path, text) {
  const edits = [];
  const isOptional = (node) => !!node && (node.optional || isOptional(node.callee ?? node.object ?? node.expression));
  const CallExpression = (call) => {
    const { object, property, computed } = call.callee;
    if (property?.name !== "flatMap" || computed || call.arguments.length !== 1 || isOptional(call)) return;
    edits.push([call.start, call.start, "__flatMap("], [object.end, call.arguments[0].start, ", "]);
  };
  new Visitor({ CallExpression }).visit(parseSync(path, text, { preserveParens: true }).program);
  if (edits.length === 0) return text;
  let rewritten = text;
  for (const [start, end, code] of edits.sort((a, b) => b[0] - a[0]))
    rewritten = rewritten.slice(0, start) + code + rewritten.slice(end);
  return `${rewritten}\nimport { flatMap as __flatMap } from "${MODULE}";\n`;
}

export const quickFlatMap = {
  name: MODULE,
  setup(build) {
    build.onResolve({ filter: new RegExp(`^${MODULE}$`) }, ({ path }) => ({ path, namespace: MODULE }));
    build.onLoad({ filter: /^/, namespace: MODULE }, () => ({ contents: LOOP }));
    build.onLoad({ filter: /eslint-plugin[\\/]src[\\/].*\.ts$/ }, async ({ path }) => ({
      contents: withQuickFlatMap(path, await readFile(path, "utf8")),
      loader: "ts",
    }));
  },
};
