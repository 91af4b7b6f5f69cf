// What a call is about, apart from the words that a model chooses anew on each try. A stored format (docs/formats.md).
import { isObject } from "../core/arguments.ts";
import { hexDigest } from "../core/crypto.ts";
import { isPlainObject } from "../core/kinds.ts";
import { canonicalText } from "../keys/canonical.ts";

const FREE_TEXT_NAME =
  /(^|_)(note|memo|reason|description|message|text|comment|subject|title|summary|body|html|content|markdown|caption|detail|explanation|justification)s?$/;
const SENTENCE = /^\s*(\S+\s+){5}\S/;
const DEEPEST = 12;

/** Never throws: a part that cannot be compared, such as a stream, is left out. */
export const digestOf = (value: unknown): string => hexDigest(canonicalText([value], "params", { lenient: true }));

/** The value less its free text: what a field's name says to be prose, and any text of six words or more. */
export function gistOf(value: unknown, depth = 0): unknown {
  if (typeof value === "string") return SENTENCE.test(value) ? undefined : value;
  if (!isObject(value) || depth > DEEPEST) return value;
  if (Array.isArray(value)) return value.map((item) => gistOf(item, depth + 1));
  if (!isPlainObject(value)) return value;
  const isFreeText = ([name, field]: [string, unknown]): boolean =>
    (typeof field === "string" || field === null) &&
    FREE_TEXT_NAME.test(name.replace(/(?<=[a-z])[A-Z]/g, "_$&").toLowerCase());
  const kept = Object.entries(value).filter((entry) => !isFreeText(entry));
  return Object.fromEntries(kept.map(([name, field]) => [name, gistOf(field, depth + 1)]));
}

export const hasFreeText = (value: unknown): boolean => digestOf(gistOf(value)) !== digestOf(value);
