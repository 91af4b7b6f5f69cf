import type { TSESTree } from "@typescript-eslint/utils";
import { parseSync, rawTransferSupported, type ParseResult } from "oxc-parser";
import { mayNestDeeply } from "./nesting.ts";
import { languageOf } from "./parse.ts";
import { withoutBom } from "./read.ts";

let isSupported = rawTransferSupported();

/**
 * Lets `look` see the statements of a text that has no syntax error, with no tree built: a node is made only when it is
 * asked for, and none may be kept. Undefined for any other text, and where this machine cannot parse so.
 */
export function glanceAt<T>(
  path: string,
  text: string,
  look: (statements: Iterable<TSESTree.Node>) => T,
): T | undefined {
  if (!isSupported || /\.c[jt]s$/i.test(path) || mayNestDeeply(text)) return undefined;
  let result: ParseResult & { dispose(): void };
  try {
    const options = { lang: languageOf(path), sourceType: "module", experimentalLazy: true } as const;
    result = parseSync(path, withoutBom(text), options) as typeof result;
  } catch {
    isSupported = false; // It reserves gigabytes of address space, which some machines refuse.
    return undefined;
  }
  try {
    return result.errors.length === 0 ? look(result.program.body as unknown as TSESTree.Node[]) : undefined;
  } finally {
    result.dispose();
  }
}
