import type { TSESTree } from "@typescript-eslint/utils";
import type { ParserOptions } from "oxc-parser";
import type { SourceFile } from "../analysis/source.ts";
import { positionAt, type Position } from "./lines.ts";
import { parseWithOxc } from "./oxc.ts";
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

/** Parses JavaScript or TypeScript, chosen by the file's extension. Never throws. */
export function parseSource(path: string, text: string): ParseResult {
  text = withoutBom(text);
  try {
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
  const result = parseWithOxc(path, text, { lang: languageOf(path), sourceType, preserveParens: false });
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
