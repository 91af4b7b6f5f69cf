import { wordsIn } from "../../catalog/words.ts";
import { attached } from "../attached.ts";
import type { SourceFile } from "../source.ts";
import { spellingsIn } from "../syntax/nodes.ts";

/** The names and literals in a file. */
export const spellingsOf = attached((file: SourceFile) => [...new Set(spellingsIn(file.ast))]);

/** `["saveState", "jobs.json"]` gives `save state jobs json`. */
export const wordsOf = (names: readonly (string | undefined)[]): string => wordsIn(names.join(" ")).join(" ");

/** Matches where `wordsOf` gives one of these words. */
export const anyOf = (words: string): RegExp => new RegExp(`(^| )(${words.replaceAll(" ", "|")})( |$)`);
