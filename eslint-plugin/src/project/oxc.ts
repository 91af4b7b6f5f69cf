// The only door to the native parser: a build for every platform replaces this file with one that loads WebAssembly.
import { parseSync, rawTransferSupported, type ParseResult, type ParserOptions } from "oxc-parser";

export type OxcResult = Pick<ParseResult, "program" | "comments" | "errors">;

/** Throws a RangeError when the code is nested too deeply. */
export function parseWithOxc(path: string, text: string, options: ParserOptions): OxcResult {
  return parseSync(path, text, { ...options, rawTransfer: rawTransferSupported() });
}
