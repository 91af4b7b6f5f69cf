import { parseSync, rawTransferSupported, type ParseResult } from "oxc-parser";
import { isComponentFile } from "./file-kinds.ts";
import { mayNestDeeply } from "./nesting.ts";
import { languageOf } from "./parse.ts";
import { withoutBom } from "./read.ts";

let isSupported = rawTransferSupported();

/** Whether a text surely has no syntax error. It builds no tree, and so takes a fraction of a parse. */
export function surelyParses(path: string, text: string): boolean {
  if (!isSupported || isComponentFile(path) || mayNestDeeply(text)) return false;
  try {
    const options = { lang: languageOf(path), sourceType: "module", experimentalLazy: true } as const;
    const result = parseSync(path, withoutBom(text), options) as ParseResult & { dispose(): void };
    const isClean = result.errors.length === 0;
    result.dispose();
    return isClean;
  } catch {
    return (isSupported = false); // It reserves gigabytes of address space, which some machines refuse.
  }
}
