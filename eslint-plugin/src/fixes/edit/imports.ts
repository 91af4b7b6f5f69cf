import type { TSESTree } from "@typescript-eslint/utils";
import type { SourceFile } from "../../analysis/source.ts";
import { indexOf } from "../../analysis/syntax/file-index.ts";
import { endOf, keyName, startOf, stringOf, type Identifier, type Node } from "../../analysis/syntax/nodes.ts";
import type { TextEdit } from "../fix.ts";
import { endOfQuietLine, marginOf, stringLiteral, styleOf } from "./style.ts";

/** The named imports that a file already takes from a module, by `import` or by `require`. */
export function importsFrom(file: SourceFile, module: string): { name: string; local: Identifier; node: Node }[] {
  return importingStatements(file).flatMap((statement) => {
    if (statement.type === "ImportDeclaration") {
      if (statement.source.value !== module || statement.importKind === "type") return [];
      return statement.specifiers.flatMap((node) =>
        node.type === "ImportSpecifier"
          ? { name: keyName({ key: node.imported, computed: false }) ?? "", local: node.local, node: node as Node }
          : [],
      );
    }
    const declarators = statement.type === "VariableDeclaration" ? statement.declarations : [];
    return declarators.flatMap(({ id, init }) =>
      id.type === "ObjectPattern" && requiredModule(init) === module
        ? id.properties.flatMap((node) =>
            node.type === "Property" && node.value.type === "Identifier"
              ? { name: keyName(node) ?? "", local: node.value, node: node as Node }
              : [],
          )
        : [],
    );
  });
}

/** In the order of the text. A bundle has thousands of other statements, and each fix asks. */
function importingStatements(file: SourceFile): Node[] {
  const { imports, identifiers } = indexOf(file);
  const requires = (identifiers.get("require") ?? []).flatMap(({ parent }) => {
    const statement = parent.parent?.parent;
    return statement?.parent === file.ast ? statement : [];
  });
  return [...new Set([...imports, ...requires])].sort((a, b) => startOf(a) - startOf(b));
}

export function requiredModule(node: Node | null): string | undefined {
  const isRequire =
    node?.type === "CallExpression" && node.callee.type === "Identifier" && node.callee.name === "require";
  return isRequire ? stringOf(node.arguments[0]) : undefined;
}

/** Adds names, given as imported name to local name, to the file's import of a module or as a new one. */
export function addImports(
  file: SourceFile,
  module: string,
  names: ReadonlyMap<string, string>,
  typeNames: ReadonlySet<string>,
): TextEdit {
  const style = styleOf(file);
  const present = importsFrom(file, module);
  const last = present.at(-1)?.node;
  const isRequire = last ? last.type === "Property" : style.isCommonJs;
  const added = [...names].sort(([a], [b]) => byName(a, b));
  const list = added
    .map(
      ([name, local]) =>
        (typeNames.has(name) ? "type " : "") + (name === local ? name : `${name}${isRequire ? ":" : " as"} ${local}`),
    )
    .join(", ");
  const next = nameAfter(present, added[0]?.[0] ?? "");
  if (next) return { start: startOf(next), end: startOf(next), text: `${list}, ` };
  if (last) return { start: endOf(last), end: endOf(last), text: `, ${list}` };

  const neighbour = indexOf(file).imports.at(-1)?.source.raw;
  const source = stringLiteral(module, neighbour ? { ...style, quote: neighbour.startsWith("'") ? "'" : '"' } : style);
  const [bare, named] = isRequire
    ? [`require(${source})`, `const { ${list} } = require(${source})`]
    : [`import ${source}`, `import { ${list} } from ${source}`];
  const line = marginOf(file) + (list ? named : bare) + style.semicolon;
  const { at, isFirst } = placeForImport(file, module);
  const startsLine = at === 0 || file.text[at - 1] === "\n";
  const text = startsLine
    ? `${line}${style.newline.repeat(isFirst ? 2 : 1)}`
    : `${style.newline}${line}${style.newline}`;
  return { start: at, end: at, text };
}

const byName = (a: string, b: string): number => a.localeCompare(b, "en", { sensitivity: "base" });

/** Many projects lint the order of their imports. So a list that is sorted stays so. */
function nameAfter(present: readonly { name: string; node: Node }[], name: string): Node | undefined {
  const isSorted = present.every((one, at) => at === 0 || byName(present[at - 1]?.name ?? "", one.name) <= 0);
  return isSorted ? present.find((one) => byName(one.name, name) > 0)?.node : undefined;
}

const OWN_MODULE = /^(\.|[@~]\/)/;

function isOwnImport(statement: Node): boolean {
  const [first] = statement.type === "VariableDeclaration" ? statement.declarations : [];
  const module = statement.type === "ImportDeclaration" ? statement.source.value : requiredModule(first?.init ?? null);
  return OWN_MODULE.test(module ?? "");
}

const isImport = (statement: Node): boolean =>
  statement.type === "ImportDeclaration" ||
  (statement.type === "VariableDeclaration" &&
    statement.declarations.every(({ init }) => requiredModule(init) !== undefined));

const isDirective = (statement: Node): boolean =>
  statement.type === "ExpressionStatement" && stringOf(statement.expression) !== undefined;

function placeForImport(
  { ast, text, scripts: [script] = [] }: SourceFile,
  module: string,
): { at: number; isFirst: boolean } {
  const statements: readonly TSESTree.Node[] = ast.body;
  const firstCode = statements.findIndex((statement) => !isImport(statement) && !isDirective(statement));
  const head = firstCode < 0 ? statements : statements.slice(0, firstCode);
  // A package goes with the other packages, above the project's own modules.
  const lastPackage = OWN_MODULE.test(module) ? undefined : head.findLast((one) => isImport(one) && !isOwnImport(one));
  const previous = lastPackage ?? head.at(-1);
  if (previous) {
    const lineEnd = endOfQuietLine(text, endOf(previous));
    return {
      at: lineEnd === undefined ? endOf(previous) : text.indexOf("\n", lineEnd) + 1 || text.length,
      isFirst: false,
    };
  }
  // A shebang, a pragma and a licence stay on top. The comment that describes the first statement stays with it.
  const header =
    /^(#!.*\r?\n)?(\s*(\/\/.*|\/\*[^]*?\*\/)[ \t]*\r?\n(?=\s*?\n)|\s*(\/\/\/.*|\/\/\s*@ts-(no)?check.*|\/\*+\s*(eslint|@jsx|@flow)[^]*?\*\/)[ \t]*\r?\n|(\/\/.*\r?\n)+(?=\s*?\n))*(\r?\n)*/;
  const top = script?.start ?? 0;
  const before = text.slice(top, statements[0] ? startOf(statements[0]) : 0);
  return { at: top + (header.exec(before)?.[0].length ?? 0), isFirst: true };
}
