import type { TSESTree } from "@typescript-eslint/utils";
import { endOf, offsetsOf, startOf } from "../analysis/syntax/nodes.ts";
import { applyEdits } from "../check/edits.ts";
import type { TextEdit } from "../fixes/fix.ts";
import { packageName } from "../package-info.ts";
import { parseSource, type ParsedFile } from "../project/parse.ts";

// Functions that take configs as their arguments.
const CONFIG_HELPER = /^(?:defineConfig|(?:tseslint|tsEslint|tsESLint|typescriptEslint|ts)\.config)$/;

export function newConfig(typescriptParser: "typescript-eslint" | "@typescript-eslint/parser" | undefined): string {
  const isWhole = typescriptParser === "typescript-eslint";
  const parserImport = `import ${isWhole ? "tseslint" : "parser"} from "${typescriptParser}";`;
  const parserEntry = `  { files: ["**/*.{ts,tsx,mts,cts}"], languageOptions: { parser${isWhole ? ": tseslint.parser" : ""} } },`;
  return [
    `import surefoot from "${packageName}";`,
    ...(typescriptParser ? [parserImport] : []),
    "",
    "export default [",
    '  { files: ["**/*.{js,jsx}"], languageOptions: { parserOptions: { ecmaFeatures: { jsx: true } } } },',
    ...(typescriptParser ? [parserEntry] : []),
    "  surefoot.configs.recommended,",
    "];",
    "",
  ].join("\n");
}

/**
 * The text of a flat config with our preset first in its list, so that the user's own entries overrule it.
 * Undefined if the list cannot be found. Only insertions are made.
 */
export function addPreset(path: string, saved: string): string | undefined {
  const { file } = parseSource(path, saved);
  const exported = file && exportedConfig(file);
  const list = exported && listOf(file, exported.value, new Set());
  if (!list) return undefined;

  const { text } = file;
  const newline = text.includes("\r\n") ? "\r\n" : "\n";
  let name = "surefoot";
  while (new RegExp(`\\b${name}\\b`).test(text)) name += "Plugin";
  const edits = [importEdit(file, name, exported.isModule, newline), entryEdit(text, list, name, newline)];
  const edited = applyEdits(text, edits);
  const bom = saved.slice(0, saved.length - text.length);
  return parseSource(path, edited).file ? bom + edited : undefined;
}

function textOf({ text }: ParsedFile, node: TSESTree.Node): string {
  return text.slice(...offsetsOf(node));
}

function exportedConfig(file: ParsedFile): { value: TSESTree.Node; isModule: boolean } | undefined {
  for (const statement of file.ast.body) {
    if (statement.type === "ExportDefaultDeclaration") return { value: statement.declaration, isModule: true };
    if (statement.type !== "ExpressionStatement" || statement.expression.type !== "AssignmentExpression") continue;
    const { left, right } = statement.expression;
    if (textOf(file, left) === "module.exports") return { value: right, isModule: false };
  }
  return undefined;
}

interface List {
  /** Just after the opening bracket. */
  readonly start: number;
  readonly isEmpty: boolean;
}

function listOf(file: ParsedFile, node: TSESTree.Node, seen: Set<string>): List | undefined {
  switch (node.type) {
    case "ArrayExpression":
      return { start: startOf(node) + 1, isEmpty: node.elements.length === 0 };
    case "TSAsExpression":
    case "TSSatisfiesExpression":
      return listOf(file, node.expression, seen);
    case "CallExpression": {
      const afterCallee = endOf(node.callee);
      if (!CONFIG_HELPER.test(textOf(file, node.callee)) || file.text[afterCallee] !== "(") return undefined;
      const [first] = node.arguments;
      if (first?.type === "ArrayExpression") return listOf(file, first, seen);
      return { start: afterCallee + 1, isEmpty: !first };
    }
    case "Identifier": {
      if (seen.has(node.name)) return undefined;
      const init = file.ast.body
        .flatMap((statement) =>
          statement.type === "VariableDeclaration" && statement.kind === "const" ? statement.declarations : [],
        )
        .find(({ id }) => id.type === "Identifier" && id.name === node.name)?.init;
      // Code that goes on to use the list, as in `config[0].rules = …`, would meet a different one.
      const isReadAgain = new RegExp(`(?<![\\w$./-])${node.name.replaceAll("$", "\\$")}\\[\\d`).test(file.text);
      return init && !isReadAgain ? listOf(file, init, seen.add(node.name)) : undefined;
    }
    default:
      return undefined;
  }
}

function importEdit(file: ParsedFile, name: string, isModule: boolean, newline: string): TextEdit {
  const quote = /(?:from |require\()'/.test(file.text) ? "'" : '"';
  const source = quote + packageName + quote;
  const statements = file.ast.body.filter((statement) => !("directive" in statement && statement.directive));
  const first = statements[0] as TSESTree.Node;
  const semicolon = statements.some((statement) => textOf(file, statement).endsWith(";")) ? ";" : "";
  const line = (isModule ? `import ${name} from ${source}` : `const ${name} = require(${source})`) + semicolon;
  // Above a comment that describes the first statement, such as its type, but below those that are about the file.
  const described = file.comments.findLast(({ end }) => end <= startOf(first));
  const at = described?.value.includes("@type") ? described.start : startOf(first);
  const isAmongImports = first.type === "ImportDeclaration" || textOf(file, first).includes("= require(");
  return { start: at, end: at, text: line + newline + (isAmongImports ? "" : newline) };
}

function entryEdit(text: string, { start, isEmpty }: List, name: string, newline: string): TextEdit {
  const entry = `${name}.configs.recommended`;
  const nextLine = /^([ \t]*(?:\/\/.*)?)\r?\n\s*?([ \t]*)\S/.exec(text.slice(start));
  if (!nextLine) return { start, end: start, text: isEmpty ? entry : `${entry}, ` };
  const [, restOfLine = "", indent = ""] = nextLine;
  const at = start + restOfLine.length;
  return { start: at, end: at, text: `${newline}${indent || "  "}${entry},` };
}
