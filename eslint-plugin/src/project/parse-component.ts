import type { TSESTree } from "@typescript-eslint/utils";
import type { ParserOptions } from "oxc-parser";
import type { Script } from "../analysis/source.ts";
import { namesBoundBy } from "../analysis/syntax/file-index.ts";
import { scriptsIn } from "./component-scripts.ts";
import { parseWithOxc, type OxcResult } from "./oxc.ts";

const LANGUAGES = new Map<string, ParserOptions["lang"]>([
  ["js", "jsx"],
  ["jsx", "jsx"],
  ["ts", "ts"],
  ["tsx", "tsx"],
]);

/** Astro runs its frontmatter as the body of a function. */
const TOP_LEVEL_RETURN = /'return' statement can only be used within a function/;

export type ParsedComponent =
  (OxcResult & { readonly scripts: readonly Script[]; readonly unknown?: undefined }) | { readonly unknown: Script };

/** All the scripts of a component as one program, with the offsets that they have in the file. */
export function parseComponent(path: string, text: string): ParsedComponent {
  const scripts = scriptsIn(path, text);
  const unknown = scripts.find(({ language }) => !LANGUAGES.has(language));
  if (unknown) return { unknown };
  const parse = (offset: number, code: string, language: string): OxcResult =>
    parseWithOxc(path, " ".repeat(offset) + code, {
      lang: LANGUAGES.get(language),
      sourceType: "module",
      preserveParens: false,
    });
  const parts = scripts.map(({ start, end, language }) => parse(start, text.slice(start, end), language));
  const statements = parts.flatMap(({ program }) => program.body);

  // As a comment, the markup sways no test of the text.
  const markup = [...scripts, { start: text.length }].map(({ start: end }, at) => ({
    type: "Block" as const,
    value: "",
    start: scripts[at - 1]?.end ?? 0,
    end,
  }));
  // One more statement, past the end, uses each name that the markup may use. So no fix removes one, or adds a parameter
  // that an event would fill.
  const words = new Set(markup.flatMap(({ start, end }) => wordsOfMarkup(text.slice(start, end))));
  const used = (statements as unknown as TSESTree.Node[])
    .flatMap(namesDeclaredBy)
    .filter((name) => words.has(plain(name)));
  const { program } = parse(text.length, used.length > 0 ? `[${used.join()}]` : "", "js");
  return {
    program: { ...program, start: 0, body: [...statements, ...program.body] },
    comments: [...markup, ...parts.flatMap(({ comments }) => comments)].sort((a, b) => a.start - b.start),
    errors: parts
      .flatMap(({ errors }) => errors)
      .filter(({ message }) => !(/\.astro$/i.test(path) && TOP_LEVEL_RETURN.test(message))),
    scripts,
  };
}

/** `pay-button` is `PayButton`, and `$cart` is `cart`. */
const plain = (name: string): string => name.replace(/[-$]/g, "").toLowerCase();

const wordsOfMarkup = (markup: string): string[] =>
  (markup.match(/[\p{ID_Continue}$-]+/gu) ?? []).flatMap((word) => [word, ...word.split("-")]).map(plain);

function namesDeclaredBy(node: TSESTree.Node | null): string[] {
  switch (node?.type) {
    case "ImportDeclaration":
      return node.specifiers.map(({ local }) => local.name);
    case "ExportNamedDeclaration":
      return namesDeclaredBy(node.declaration);
    case "VariableDeclaration":
      return node.declarations.flatMap(({ id }) => namesBoundBy(id).map(({ name }) => name));
    case "FunctionDeclaration":
    case "ClassDeclaration":
      return node.id ? [node.id.name] : [];
    default:
      return [];
  }
}
