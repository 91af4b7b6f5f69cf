import { parseForESLint } from "@typescript-eslint/parser";
import { forEachChild } from "../../eslint-plugin/src/analysis/syntax/children.ts";
import { applyEdits } from "../../eslint-plugin/src/check/edits.ts";

// Changes to a program that leave its meaning alone. `next(n)` gives a seeded number below `n`.

function parsed(text) {
  const { ast, scopeManager } = parseForESLint(text, { range: true, sourceType: "module", lib: [] });
  const nodes = [];
  const visit = (node) => (nodes.push(node), forEachChild(node, visit));
  visit(ast);
  return { ast, scopeManager, nodes };
}

const edited = (text, edits) =>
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
