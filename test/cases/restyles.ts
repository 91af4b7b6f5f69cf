import { edited, parsed } from "./disguises.ts";

// The same program as another team would write it. Each restyle takes a text and gives a text.

/** `edit` gives the edits for one node. It may add top-level code with `declare`, and gets unused names from `fresh`. */
const restyle = (edit) => (text) => {
  const { ast, scopeManager, nodes } = parsed(text);
  const parents = new Map(nodes.flatMap((node) => childrenOf(node).map((child) => [child, node])));
  const declared = new Set();
  let names = 0;
  const tools = {
    source: ({ range }) => text.slice(...range),
    parentOf: (node) => parents.get(node),
    usesOf: (node) => scopeManager.getDeclaredVariables(node).flatMap(({ references }) => references),
    scopeOf: (node) => scopeManager.acquire(node, true),
    isTopLevel: (node) => parents.get(node) === ast,
    isInBlock: (node) => /^(BlockStatement|Program)$/.test(parents.get(node)?.type),
    holds: ({ range }, type) =>
      nodes.some((node) => type.test(node.type) && node.range[0] >= range[0] && node.range[1] <= range[1]),
    declare: (code) => void declared.add(code),
    fresh: () => `z${names++}`,
  };
  const edits = [];
  const overlaps = (one) => edits.some((other) => one.start < other.end && other.start < one.end);
  for (const node of nodes) {
    const own = edit(node, tools) || [];
    if (!own.some(overlaps)) edits.push(...own);
  }
  if (edits.length === 0) return text;
  const ordered = edits.sort((a, b) => a.start - b.start || a.end - b.end);
  return [edited(text, ordered), ...declared].join("\n");
};

const childrenOf = (node) =>
  Object.values(node)
    .flat()
    .filter((value) => value?.type && value.range);

const replace = ({ range: [start, end] }, text) => ({ start, end, text });
const before = ({ range: [start] }, text) => ({ start, end: start, text });
const after = ({ range: [, end] }, text) => ({ start: end, end, text });
const isFunction = (node) => /^(Function(Declaration|Expression)|ArrowFunctionExpression)$/.test(node.type);
const isValueImport = (node) =>
  node.type === "ImportDeclaration" &&
  node.importKind !== "type" &&
  node.specifiers.length > 0 &&
  node.specifiers.every(({ importKind }) => importKind !== "type");

/** A use of a variable, which may be a shorthand. */
const replaceUse = (id, code, { parentOf }) => replace(id, parentOf(id)?.shorthand ? `${id.name}: ${code}` : code);

/** `load` spells a module, and `whole` what a default import takes of it. */
const loadedBy = (load, whole) =>
  restyle((node, { source, usesOf }) => {
    if (!isValueImport(node) || usesOf(node).some(({ isValueReference }) => !isValueReference)) return [];
    const from = load(source(node.source));
    const code = node.specifiers.map(({ type, imported, local: { name } }) =>
      imported
        ? `const { ${imported.name === name ? name : `${source(imported)}: ${name}`} } = ${from};`
        : `const ${type === "ImportDefaultSpecifier" ? whole(name) : name} = ${from};`,
    );
    return [replace(node, code.join(" "))];
  });

const clientIn = (node, { isTopLevel }) =>
  node.type === "VariableDeclaration" &&
  isTopLevel(node) &&
  node.declarations.length === 1 &&
  node.declarations[0].id.type === "Identifier" &&
  node.declarations[0].init?.type === "NewExpression" &&
  node.declarations[0];

/** The awaited call that is all that a statement does. */
function callOf(statement, { isInBlock }) {
  const value =
    statement.type === "VariableDeclaration"
      ? statement.declarations.length === 1 && statement.declarations[0].init
      : statement.type === "ReturnStatement"
        ? statement.argument
        : statement.type === "ExpressionStatement" && statement.expression;
  const call = value?.type === "AwaitExpression" && value.argument;
  return isInBlock(statement) && call?.type === "CallExpression" && call;
}

const aroundBodies = (open, close, helper) =>
  restyle((node, { declare }) => {
    if (!node.async || node.generator || node.body?.type !== "BlockStatement") return [];
    if (node.body.body.length === 0 || node.body.body[0].directive) return [];
    if (helper) declare(helper);
    return [before(node.body, `{ ${open} `), after(node.body, `${close} }`)];
  });

const earlyExitIn = (node, { parentOf }) => {
  const last = node.type === "IfStatement" && !node.alternate && (node.consequent.body?.at?.(-1) ?? node.consequent);
  const block = parentOf(node);
  const isEarly = /^(Return|Throw)Statement$/.test(last?.type) && block.type === "BlockStatement";
  return isEarly && block.body.at(-1) !== node && block.body.at(-1);
};

export const RESTYLES = {
  "with require": loadedBy(
    (from) => `require(${from})`,
    (name) => name,
  ),

  "with import()": loadedBy(
    (from) => `await import(${from})`,
    (name) => `{ default: ${name} }`,
  ),

  "with namespaces": restyle((node, tools) => {
    if (!isValueImport(node) || !node.specifiers.every(({ imported }) => imported)) return [];
    const name = tools.fresh();
    const uses = node.specifiers.flatMap((one) =>
      tools.usesOf(one).map(({ identifier }) => replaceUse(identifier, `${name}.${one.imported.name}`, tools)),
    );
    return [replace(node, `import * as ${name} from ${tools.source(node.source)};`), ...uses];
  }),

  "with clients from a container": restyle((node, tools) => {
    const { id } = clientIn(node, tools) || {};
    const make = tools.fresh();
    const end = `; return { ${id?.name} }; } const { ${id?.name} } = ${make}();`;
    return id && [before(node, `function ${make}() { `), after(node, end)];
  }),

  "with clients made on first use": restyle((node, tools) => {
    const { id, init } = clientIn(node, tools) || {};
    if (!id || node.kind !== "const") return [];
    const get = tools.fresh();
    const uses = tools.usesOf(node).filter((use) => !use.init);
    const code = `let ${id.name}; function ${get}() { if (!${id.name}) ${id.name} = ${tools.source(init)}; return ${id.name}; }`;
    return [replace(node, code), ...uses.map(({ identifier }) => replaceUse(identifier, `${get}()`, tools))];
  }),

  "with arguments in variables": restyle((node, tools) =>
    (callOf(node, tools).arguments ?? []).flatMap((value) => {
      if (!/^(ObjectExpression|TemplateLiteral)$/.test(value.type)) return [];
      const name = tools.fresh();
      return [before(node, `const ${name} = ${tools.source(value)}; `), replace(value, name)];
    }),
  ),

  "with arguments spread": restyle((node, tools) =>
    (callOf(node, tools).arguments ?? []).flatMap((value) => {
      if (value.type !== "ObjectExpression") return [];
      const name = tools.fresh();
      return [before(node, `const ${name} = ${tools.source(value)}; `), replace(value, `{ ...${name} }`)];
    }),
  ),

  "with texts in a table": restyle((node, { parentOf, source, declare, fresh }) => {
    const call = parentOf(node);
    if (typeof node.value !== "string" || !call.arguments?.includes(node) || call.callee.name === "require") return [];
    const name = fresh();
    declare(`const ${name} = Object.freeze({ A: ${source(node)} });`);
    return [replace(node, `${name}.A`)];
  }),

  "with texts joined by +": restyle((node, { parentOf, source }) => {
    if (node.type !== "TemplateLiteral" || parentOf(node).quasi) return [];
    const parts = node.quasis.flatMap(({ value }, at) => {
      const next = node.expressions[at];
      return [
        ...(value.cooked || at === 0 ? [JSON.stringify(value.cooked)] : []),
        ...(next ? [`(${source(next)})`] : []),
      ];
    });
    return [replace(node, `(${parts.join(" + ")})`)];
  }),

  "with tests in variables": restyle((node, { isInBlock, source, fresh }) => {
    if (node.type !== "IfStatement" || !isInBlock(node)) return [];
    const name = fresh();
    return [before(node, `const ${name} = ${source(node.test)}; `), replace(node.test, name)];
  }),

  "with answers in variables": restyle((node, { isInBlock, source, fresh }) => {
    if (node.type !== "ReturnStatement" || !node.argument || !isInBlock(node)) return [];
    const name = fresh();
    return [replace(node, `const ${name} = (${source(node.argument)}); return ${name};`)];
  }),

  "with reads in Promise.all": restyle((node, tools) => {
    const call = callOf(node, tools);
    const { id } = (call && node.declarations?.[0]) || {};
    return (
      id &&
      !id.typeAnnotation && [
        replace(id, `[${tools.source(id)}]`),
        replace(call, `Promise.all([${tools.source(call)}])`),
      ]
    );
  }),

  "with results declared first": restyle((node, tools) => {
    const { id, init } = (callOf(node, tools) && node.declarations?.[0]) || {};
    return id?.type === "Identifier" && [replace(node, `let ${tools.source(id)}; ${id.name} = ${tools.source(init)};`)];
  }),

  "with results taken apart later": restyle((node, tools) => {
    const { id, init } = (callOf(node, tools) && node.declarations?.[0]) || {};
    const name = tools.fresh();
    const code = () => `const ${name} = ${tools.source(init)}; ${node.kind} ${tools.source(id)} = ${name};`;
    return /Pattern$/.test(id?.type) && [replace(node, code())];
  }),

  "with parameters taken apart later": restyle((node, { source, fresh }) => {
    const [first] = isFunction(node) && node.body.type === "BlockStatement" ? node.params : [];
    if (first?.type !== "ObjectPattern" || node.body.body[0]?.directive) return [];
    const [name, range] = [fresh(), [first.range[0], first.typeAnnotation?.range[0] ?? first.range[1]]];
    const start = node.body.range[0] + 1;
    return [replace({ range }, name), { start, end: start, text: ` const ${source({ range })} = ${name};` }];
  }),

  "with else after an early exit": restyle((node, tools) => {
    const last = earlyExitIn(node, tools);
    return last && [after(node, " else {"), after(last, " }")];
  }),

  "with the early exit last": restyle((node, tools) => {
    const last = earlyExitIn(node, tools);
    const { test, consequent } = node;
    if (!last) return [];
    const opposite = test.operator === "!" ? tools.source(test.argument) : `!(${tools.source(test)})`;
    const rest = tools.source({ range: [node.range[1], last.range[1]] });
    const code = `if (${opposite}) {${rest} } else ${tools.source(consequent)}`;
    return [replace({ range: [node.range[0], last.range[1]] }, code)];
  }),

  "with errors logged and thrown again": aroundBodies("try", " catch (z) { console.error(z); throw z; }"),

  "with a line logged at the end": aroundBodies("try", ` finally { console.debug("end"); }`),

  "with its work timed": aroundBodies(
    "return zz(async () =>",
    ");",
    "async function zz(a) { console.time(); try { return await a(); } finally { console.timeEnd(); } }",
  ),

  "with blocks for arrows": restyle(
    (node, { source }) =>
      node.type === "ArrowFunctionExpression" &&
      node.expression && [
        replace(
          node,
          `${node.async ? "async " : ""}(${node.params.map(source).join(", ")}) => { return ${source(node.body)}; }`,
        ),
      ],
  ),

  "with callbacks by name": restyle((node, { parentOf, scopeOf, holds, source, declare, fresh }) => {
    if (node.type !== "ArrowFunctionExpression" || !node.async || holds(node, /^(ThisExpression|Super)$/)) return [];
    const isOuter = ({ resolved }) => !resolved || resolved.scope.type === "module";
    if (parentOf(node).type === "VariableDeclarator" || !scopeOf(node).through.every(isOuter)) return [];
    const [name, body] = [fresh(), node.expression ? `{ return ${source(node.body)}; }` : source(node.body)];
    declare(`async function ${name}(${node.params.map(source).join(", ")}) ${body}`);
    return [replace(node, name)];
  }),

  "with comparisons turned round": restyle((node, { source }) => {
    const mirrored = { "<": ">", ">": "<", "<=": ">=", ">=": "<=" }[node.operator];
    return (
      mirrored &&
      node.right.type !== "Literal" && [replace(node, `(${source(node.right)}) ${mirrored} (${source(node.left)})`)]
    );
  }),

  "with sums written out": restyle((node, { source }) => {
    const isSum = node.type === "AssignmentExpression" && /^[+-]=$/.test(node.operator);
    return (
      isSum && [
        replace(node, `${source(node.left)} = ${source(node.left)} ${node.operator[0]} (${source(node.right)})`),
      ]
    );
  }),

  "with a line logged after each step": restyle(
    (node, { isInBlock, isTopLevel }) =>
      /^(ExpressionStatement|VariableDeclaration|IfStatement|TryStatement)$/.test(node.type) &&
      !node.directive &&
      isInBlock(node) &&
      !isTopLevel(node) && [after(node, `\nconsole.debug("step");`)],
  ),

  "with each result logged": restyle((node, tools) => {
    const { id } = (callOf(node, tools) && node.declarations?.[0]) || {};
    return id?.type === "Identifier" && [after(node, `\nconsole.debug("got", ${id.name});`)];
  }),

  "with braces": restyle((node) =>
    [node.consequent, node.alternate, /^(For|While)/.test(node.type) && node.body]
      .filter((part) => /^(Expression|Return|Throw|Continue|Break)Statement$/.test(part?.type))
      .flatMap((part) => [before(part, "{ "), after(part, " }")]),
  ),

  "with members for patterns": restyle((node, tools) => {
    const pattern = isFunction(node)
      ? node.params[0]
      : node.type === "VariableDeclarator" && node.init?.type === "AwaitExpression" && node.id;
    const isPlain = ({ type, computed, key, value }) =>
      type === "Property" && !computed && key.type === "Identifier" && value.type === "Identifier";
    if (pattern?.type !== "ObjectPattern" || !pattern.properties.every(isPlain)) return [];
    const [name, range] = [tools.fresh(), [pattern.range[0], pattern.typeAnnotation?.range[0] ?? pattern.range[1]]];
    const uses = tools.usesOf(node).flatMap(({ identifier, init }) => {
      const entry = !init && pattern.properties.find(({ value }) => value.name === identifier.name);
      return entry ? replaceUse(identifier, `${name}.${entry.key.name}`, tools) : [];
    });
    return [replace({ range }, name), ...uses];
  }),

  "with optional chains": restyle((node, { parentOf, source }) => {
    const isRead =
      node.type === "MemberExpression" && !node.computed && !node.optional && node.object.type === "Identifier";
    let outer = node;
    while (isRead && (parentOf(outer).object === outer || parentOf(outer).callee === outer)) outer = parentOf(outer);
    const { type, left } = (isRead && parentOf(outer)) || {};
    const isPlain =
      isRead &&
      left !== outer &&
      !/^(Update|TaggedTemplate)|Decorator|Class/.test(type) &&
      outer.type !== "NewExpression";
    return isPlain && [replace(node, `${source(node.object)}?.${source(node.property)}`)];
  }),

  "with casts": restyle((node, tools) => {
    const { init } = (callOf(node, tools) && node.declarations?.[0]) || {};
    const values = [
      ...(init ? [init] : []),
      ...(callOf(node, tools).arguments ?? []).filter(({ type }) => type === "ObjectExpression"),
    ];
    return values.flatMap((value) => [before(value, "(("), after(value, ") as any)")]);
  }),

  "with if for a choice": restyle((node, { source, isInBlock }) => {
    const { test, consequent, alternate } = (node.type === "ReturnStatement" && isInBlock(node) && node.argument) || {};
    return test && [replace(node, `if (${source(test)}) return ${source(consequent)}; return ${source(alternate)};`)];
  }),

  "with a member taken by then": restyle((node, tools) => {
    const { id, init } = (callOf(node, tools) && node.declarations?.[0]) || {};
    const [entry, other] = id?.properties ?? [];
    if (!entry?.shorthand || other || entry.value.type !== "Identifier") return [];
    return [replace(id, entry.key.name), after(init, `.then((z) => z.${entry.key.name})`)];
  }),

  "with a return at the end": restyle((node, tools) => {
    const block = tools.parentOf(node);
    const isLast = node.type === "ExpressionStatement" && callOf(node, tools) && block.body.at(-1) === node;
    return isLast && isFunction(tools.parentOf(block) ?? block) && [after(node, "\nreturn;")];
  }),

  "with functions as constants": restyle((node, { source, parentOf }) => {
    if (node.type !== "FunctionDeclaration" || node.generator || /Default/.test(parentOf(node).type)) return [];
    const head = `const ${node.id.name} = ${node.async ? "async " : ""}(${node.params.map(source).join(", ")})`;
    const range = [node.range[0], node.body.range[0]];
    return [replace({ range }, `${head}${node.returnType ? source(node.returnType) : ""} => `), after(node, ";")];
  }),

  "with exports at the end": restyle((node, { isTopLevel }) => {
    const { declaration } = (node.type === "ExportNamedDeclaration" && isTopLevel(node) && node) || {};
    const { name } =
      declaration?.declarations?.[0].id ?? (declaration?.type === "FunctionDeclaration" && declaration.id) ?? {};
    const range = [node.range[0], declaration?.range[0]];
    return name && [replace({ range }, ""), after(node, `\nexport { ${name} };`)];
  }),

  "with module.exports": restyle((node, { isTopLevel }) => {
    const { declaration } = (node.type === "ExportNamedDeclaration" && isTopLevel(node) && node) || {};
    const { name } =
      declaration?.declarations?.[0].id ?? (declaration?.type === "FunctionDeclaration" && declaration.id) ?? {};
    const range = [node.range[0], declaration?.range[0]];
    return name && [replace({ range }, ""), after(node, `\nmodule.exports.${name} = ${name};`)];
  }),
};
