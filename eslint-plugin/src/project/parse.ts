import type { TSESTree } from "@typescript-eslint/utils";
import type { ParserOptions } from "oxc-parser";
import type { SourceFile } from "../analysis/source.ts";
import { isComponentFile } from "./file-kinds.ts";
import { positionAt, type Position } from "./lines.ts";
import { parseWithOxc, type OxcResult } from "./oxc.ts";
import { parseComponent } from "./parse-component.ts";
import { withoutBom } from "./read.ts";

export interface Comment {
  readonly type: "Line" | "Block";
  readonly value: string;
  readonly start: number;
  readonly end: number;
}

export interface ParsedFile extends SourceFile {
  readonly comments: readonly Comment[];
}

export interface ParseError extends Position {
  readonly message: string;
  /** The text that holds the syntax error. Absent when the file was refused whole: too large, too deep, not text. */
  readonly text?: string;
}

export type ParseResult =
  { readonly file: ParsedFile; readonly error?: undefined } | { readonly file?: undefined; readonly error: ParseError };

/** A failure that concerns the file as a whole. */
export function refusal(message: string): ParseResult {
  return { error: { message, line: 1, column: 1 } };
}

/** Parses JavaScript, TypeScript or a component's scripts, chosen by the file's extension. Never throws. */
export function parseSource(path: string, text: string): ParseResult {
  text = withoutBom(text);
  try {
    if (isComponentFile(path)) return parseScripts(path, text);
    // Whether a file is a module depends on who loads it, so it is enough that it parses one way.
    const [usual, other] = /\.c[jt]s$/i.test(path)
      ? (["commonjs", "module"] as const)
      : (["module", "commonjs"] as const);
    const first = parseAs(path, text, usual);
    if (first.file) return first;
    const second = parseAs(path, text, other);
    return second.file ? second : first;
  } catch (error) {
    if (error instanceof RangeError) return refusal("The code is nested too deeply to check.");
    return refusal(`The parser failed: ${String(error)}`);
  }
}

function parseAs(path: string, text: string, sourceType: ParserOptions["sourceType"]): ParseResult {
  return resultOf(path, text, parseWithOxc(path, text, { lang: languageOf(path), sourceType, preserveParens: false }));
}

function parseScripts(path: string, text: string): ParseResult {
  const component = parseComponent(path, text);
  if (component.unknown) {
    const { language, start } = component.unknown;
    const message = `This script is in "${language}". Only JavaScript and TypeScript can be checked.`;
    return { error: { message, text, ...positionAt({ text }, start) } };
  }
  const result = resultOf(path, text, component);
  return result.file ? { file: { ...result.file, scripts: component.scripts } } : result;
}

function resultOf(path: string, text: string, result: OxcResult): ParseResult {
  const error = result.errors.find(({ severity }) => String(severity) === "Error");
  if (error) {
    const position = positionAt({ text }, error.labels[0]?.start ?? 0);
    return { error: { message: `Parsing error: ${error.message}`, text, ...position } };
  }
  return { file: { path, text, ast: result.program as unknown as TSESTree.Program, comments: result.comments } };
}

export function languageOf(path: string): ParserOptions["lang"] {
  if (/\.d\.[cm]?ts$/i.test(path)) return "dts";
  if (/\.[cm]?ts$/i.test(path)) return "ts";
  return /\.tsx$/i.test(path) ? "tsx" : "jsx";
}
