import { edited, parsed } from "./disguises.ts";

// Moves code into helpers and out of them, as an editor's "extract function" and "inline function" do.

const holds = ([start, end], { range }) => start <= range[0] && range[1] <= end;
const isFunction = ({ type }) => /^(Arrow)?Function(Expression|Declaration)$/.test(type);
const swap = ([start, end], text) => ({ start, end, text });

/** The nodes in a range that belong to no function inside it. */
function ownNodes(nodes, range) {
  const inside = nodes.filter((node) => holds(range, node));
  const functions = inside.filter(isFunction);
  return inside.filter((node) => !functions.some((fn) => fn !== node && holds(fn.range, node)));
}

/** For each run of statements that can leave its function: the program with a helper in the same file, and in another. */
export function withRunsExtracted(text) {
  const program = parsed(text);
  const blocks = program.nodes.filter(({ type }) => type === "BlockStatement");
  return blocks.flatMap((block) => {
    const isWholeBody = program.nodes.some((node) => isFunction(node) && node.body === block);
    return block.body.flatMap((first, at) =>
      block.body.slice(at).flatMap((last) => {
        const isTail = isWholeBody && last === block.body.at(-1);
        return extracted(text, program, [first.range[0], last.range[1]], isTail);
      }),
    );
  });
}

function extracted(text, { ast, nodes, scopeManager }, range, isTail) {
  const source = (node) => (node ? text.slice(...node.range) : "");
  const own = ownNodes(nodes, range);
  const has = (pattern) => own.some(({ type }) => pattern.test(type));
  const usesThis = nodes.some((node) => /^(ThisExpression|Super)$/.test(node.type) && holds(range, node));
  if (usesThis || has(/^(Break|Continue|Yield)/) || (has(/^Return/) && !isTail)) return [];

  const variables = scopeManager.scopes.flatMap((scope) => scope.variables).filter(({ defs }) => defs.length > 0);
  const isInside = ({ identifier }) => holds(range, identifier);
  const isDeclaredInside = ({ identifiers }) => holds(range, identifiers[0]);
  const outer = variables.filter((one) => !isDeclaredInside(one) && one.references.some(isInside));
  const isAssigned = ({ references }) => references.some((one) => isInside(one) && one.isWrite());
  const shared = outer.filter(({ scope }) => scope.type === "module");
  const inputs = outer.filter((one) => !shared.includes(one));
  const outputs = variables.filter((one) => isDeclaredInside(one) && !one.references.every(isInside));
  if (inputs.some(isAssigned) || outputs.some(({ defs }) => defs[0].parent?.kind !== "const")) return [];

  const names = (list) => list.map(({ name }) => name).join(", ");
  const result = outputs.length > 1 ? `{ ${names(outputs)} }` : names(outputs);
  const waits = has(/^Await/) || own.some((node) => node.await);
  const parameters = inputs.map(({ name, identifiers }) => name + source(identifiers[0].typeAnnotation));
  const helper = `${waits ? "async " : ""}function h(${parameters.join(", ")}) {
    ${text.slice(...range)}
    ${result && `return ${result};`}
  }`;
  const call = `${has(/^Return/) ? "return " : result && `const ${result} = `}${waits ? "await " : ""}h(${names(inputs)});`;
  const main = edited(text, [swap(range, call)]);
  if (shared.some(isAssigned)) return [{ "main.ts": `${main}\n${helper}` }];

  const imports = ast.body.filter(({ type }) => type === "ImportDeclaration").map(source);
  const lent = shared.filter(({ defs }) => defs[0].type !== "ImportBinding");
  const isExported = ({ identifiers }) =>
    ast.body.some((one) => one.type === "ExportNamedDeclaration" && holds(one.range, identifiers[0]));
  return [
    { "main.ts": `${main}\n${helper}` },
    {
      "main.ts": `import { h } from "./h.js";\n${main}\nexport { ${names(lent.filter((one) => !isExported(one)))} };`,
      "h.ts": `${imports.join("\n")}\nimport { ${names(lent)} } from "./main.js";\nexport ${helper}`,
    },
  ];
}

/** For each function that is called once, and returns only at its end: the program with its body at the call. No two variables may share a name. */
export function withHelpersInlined(text) {
  const { ast, nodes, scopeManager } = parsed(text);
  const source = (node) => text.slice(...node.range);
  const withoutAwait = (node) => (node?.type === "AwaitExpression" ? node.argument : node);
  const valueOf = (node) => node.expression ?? node.argument ?? node.declarations?.[0].init;
  const statements = nodes.flatMap((node) => (/^(BlockStatement|Program)$/.test(node.type) ? node.body : []));
  return ast.body.flatMap((fn) => {
    if (fn.type !== "FunctionDeclaration" || fn.params.some(({ type }) => /^(Rest|Assignment)/.test(type))) return [];
    const [use, ...others] = scopeManager.getDeclaredVariables(fn)[0].references;
    const statement = use && statements.find((one) => withoutAwait(valueOf(one))?.callee === use.identifier);
    const returns = ownNodes(nodes, fn.body.range).filter(({ type }) => type === "ReturnStatement");
    const value = statement && valueOf(statement);
    if (!statement || others.length > 0 || returns.some((one) => one !== fn.body.body.at(-1))) return [];
    if (fn.async && value.type !== "AwaitExpression") return [];

    const given = withoutAwait(value).arguments.map(source);
    const before = [
      ...fn.params.map((parameter, at) => `const ${source(parameter)} = ${given[at]};`),
      ...fn.body.body.filter((one) => one !== returns[0]).map(source),
    ];
    const result = returns[0]?.argument
      ? `${value === withoutAwait(value) ? "" : "await "}(${source(returns[0].argument)})`
      : "undefined";
    const rest = text.slice(statement.range[0], value.range[0]) + result;
    const inlined = swap([statement.range[0], value.range[1]], [...before, rest].join("\n"));
    return { "main.ts": edited(text, [swap(fn.range, ""), inlined]) };
  });
}
