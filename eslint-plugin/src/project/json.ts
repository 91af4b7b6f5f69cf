import { parse, type ParseError } from "jsonc-parser";
import { readSource, withoutBom } from "./read.ts";

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** The object in a file of JSON with comments, if it holds one. */
export function readJsonc(file: string): Record<string, unknown> | undefined {
  const errors: ParseError[] = [];
  const json: unknown = parse(withoutBom(readSource(file).text ?? ""), errors, { allowTrailingComma: true });
  return errors.length === 0 && isRecord(json) ? json : undefined;
}
