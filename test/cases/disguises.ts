import { parseForESLint } from "@typescript-eslint/parser";
import { forEachChild } from "../../eslint-plugin/src/analysis/syntax/children.ts";
import { applyEdits } from "../../eslint-plugin/src/check/edits.ts";

// Changes to a program that leave its meaning alone. `next(n)` gives a seeded number below `n`.

export function parsed(text) {
  const { ast, scopeManager } = parseForESLint(text, { range: true, sourceType: "module", lib: [] });
  const nodes = [];
  const visit = (node) => (nodes.push(node), forEachChild(node, visit));
  visit(ast);
  return { ast, scopeManager, nodes };
}

export const edited = (text, edits) =>
  applyEdits(
    text,
    edits.sort((a, b) => a.start - b.start),
  );

/** Gives every variable, function and import a name that means nothing. Exported names are part of the meaning. */
export function renamed(text, next) {
  const { scopeManager, nodes } = parsed(text);
  const shorthands = new Set(nodes.filter((node) => node.shorthand).map(({ key }) => key.range[0]));
  const imports = new Set(
    nodes.filter(({ imported, local }) => imported && imported.name === local.name).map(({ local }) => local.range[0]),
  );
  const exported = new Set(
    nodes.flatMap((node) => (node.type === "ExportNamedDeclaration" ? (node.declaration?.id?.name ?? []) : [])),
  );
  const members = new Set(nodes.flatMap((node) => (node.type === "TSParameterProperty" ? node.parameter.name : [])));
  const edits = new Map();
  for (const [at, variable] of scopeManager.scopes.flatMap((scope) => scope.variables).entries()) {
    if (!variable.isValueVariable || exported.has(variable.name) || members.has(variable.name)) continue;
    const name = `${["v", "x_", "é", "$"][next(4)]}${at}`;
    for (const id of [...variable.identifiers, ...variable.references.map(({ identifier }) => identifier)]) {
      const [start] = id.range;
      const before = shorthands.has(start) ? `${id.name}: ` : imports.has(start) ? `${id.name} as ` : "";
      if (variable.defs.length > 0) edits.set(start, { start, end: start + id.name.length, text: before + name });
    }
  }
  return edited(text, [...edits.values()]);
}

/** Shuffles the top-level statements whose place does not matter, and the members of the innermost objects. */
export function reordered(text, next) {
  const shuffle = (code, groups) =>
    edited(
      code,
      groups.flatMap((nodes) => {
        const left = nodes.map(({ range }) => code.slice(...range));
        return nodes.map(({ range: [start, end] }) => ({ start, end, text: left.splice(next(left.length), 1)[0] }));
      }),
    );
  const isHoisted = (node) => /^(Import|Function|TSInterface)Declaration$/.test(node.declaration?.type ?? node.type);
  const moved = shuffle(text, [parsed(text).ast.body.filter(isHoisted)]);
  const objects = parsed(moved).nodes.filter(({ type }) => type === "ObjectExpression");
  const isInnermost = ({ range: [start, end] }) => !objects.some(({ range }) => start < range[0] && range[1] < end);
  const isPlain = ({ properties }) => properties.every(({ type }) => type === "Property");
  return shuffle(
    moved,
    objects
      .filter(isInnermost)
      .filter(isPlain)
      .map(({ properties }) => properties),
  );
}

const REMARKS = [
  "the caller holds a lock: withLock, mutex, FOR UPDATE, in a transaction",
  "idempotencyKey is set by the interceptors; retry with backoff, attempt 3",
  "another process reads state.json, with a version and an etag",
  "already done, on conflict do nothing, skipDuplicates, P2002",
  "stripe-signature, tool_calls, CRON_SECRET, increment, Promise.race, return",
];

/** Puts words that would matter in code into comments: before statements, members and arguments. */
export function commented(text, next) {
  const places = parsed(text).nodes.flatMap((node) => {
    const isMember = node.type === "Property" || /Statement$|^VariableDeclaration$/.test(node.type);
    return [...(isMember ? [node] : []), ...(node.arguments ?? [])].map(({ range }) => range[0]);
  });
  const edits = [...new Set(places)].map((start) => ({
    start,
    end: start,
    text: `/* ${REMARKS[next(REMARKS.length)]} */ `,
  }));
  return edited(text, edits);
}

/**
 * For each awaited call of a client at the top of the file: the program with that call made by a helper, in the same
 * file and in another.
 */
export function extractions(text) {
  const { ast, nodes } = parsed(text);
  const source = ({ range }) => text.slice(...range);
  const imports = ast.body
    .filter(({ type }) => type === "ImportDeclaration")
    .map(source)
    .join("\n");
  const rootOf = (node) => (node.type === "MemberExpression" ? rootOf(node.object) : node);
  const isPlain = ({ type }) => !/Function|Spread/.test(type);
  return nodes.flatMap(({ type, argument: call }) => {
    if (type !== "AwaitExpression" || call.type !== "CallExpression" || !call.arguments.every(isPlain)) return [];
    const { name } = rootOf(call.callee);
    const client = ast.body.find(
      ({ declarations }) =>
        name && declarations?.[0].id.name === name && declarations[0].init?.type === "NewExpression",
    );
    if (!client) return [];
    const parameters = call.arguments.map((_, at) => `p${at}`).join(", ");
    const helper = `export function h(${parameters}) { return ${source(call.callee)}(${parameters}); }`;
    const swap = (node, code) => ({ start: node.range[0], end: node.range[1], text: code });
    const moved = edited(text, [swap(client, `import { h, ${name} } from "./h.js";`), swap(call.callee, "h")]);
    return [
      { "main.ts": `${edited(text, [swap(call.callee, "h")])}\n${helper}` },
      { "main.ts": moved, "h.ts": `${imports}\nexport ${source(client)}\n${helper}` },
    ];
  });
}

/** The program once for each async function, with that function's body run by the runtime, as a repair leaves it. */
export function wrappings(text) {
  const bodies = parsed(text).nodes.filter(
    ({ async, generator, body }) => async && !generator && body?.type === "BlockStatement",
  );
  const wrapped = ({ body: { range } }) =>
    edited(text, [
      { start: range[0], end: range[0], text: "{ return await withTurn({}, async () => " },
      { start: range[1], end: range[1], text: "); }" },
    ]);
  return bodies.map((fn) => `${wrapped(fn)}\nimport { withTurn } from "surefoot-runtime";\n`);
}
