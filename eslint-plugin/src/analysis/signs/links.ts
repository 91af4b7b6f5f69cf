/** A mention of another module, found without parsing. */
export interface Link {
  readonly specifier: string;
  /** What lies between the braces, where they hold all that is taken from it. */
  readonly list: string | undefined;
  readonly isReExport: boolean;
}

const SPECIFIER =
  /\b(?:from|import|_*require)(?:[\s(]|\/\*(?:[^*]|\*(?!\/)){0,500}\*\/|\/\/.{0,500}\r?\n)*["'`]([^"'`\n]+)/g;
const LIST_BEFORE = /(?<=\b(import|export)\s*(?:type\s*)?\{([\w$\s,]*)\}\s*)from/y;

export function linksIn(text: string): Link[] {
  const links: Link[] = [];
  for (let match; (match = SPECIFIER.exec(text));) {
    LIST_BEFORE.lastIndex = match.index;
    const before = LIST_BEFORE.exec(text);
    links.push({ specifier: match[1] ?? "", list: before?.[2], isReExport: before?.[1] === "export" });
  }
  return links;
}

/** For `a, type b as c`: `["a", "a"]` and `["b", "c"]`. */
export const namesIn = (list: string): [taken: string, given: string][] =>
  Array.from(list.matchAll(/([\w$]+)(?:\s+as\s+([\w$]+))?\s*(?:,|$)/g), ([, taken = "", given = taken]) => [
    taken,
    given,
  ]);
