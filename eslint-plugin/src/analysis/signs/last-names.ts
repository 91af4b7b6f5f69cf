/** What a text must spell before one of the catalog's patterns can match a call in it. */
export interface Spelling {
  /** The source of a pattern for the method. Undefined where it need not be spelled, as for a default import. */
  readonly name: string | undefined;
  /** One of these lies on the way to it. Empty where none has to. */
  readonly before: readonly string[];
}

/** One for each alternative of a pattern for names that are joined by dots. */
export function spellingsOf({ source }: RegExp): Spelling[] {
  return alternativesOf(source).map((alternative) => {
    const [, way, last = ""] = /^(.*\\\.(?:\)[?*]?)?)?\^?(.*)\$$/.exec(alternative) ?? [];
    if (!isFixed(last)) return { name: undefined, before: [] };
    const isOpenEnded = way === undefined && !alternative.startsWith("^");
    return {
      name: isOpenEnded ? `\\w*${last}` : last,
      before:
        way === undefined || /[?*]|\\w\+/.test(way) ? [] : (way.replaceAll("\\w", " ").match(/[a-z]{2,}/gi) ?? []),
    };
  });
}

function alternativesOf(source: string): string[] {
  const alternatives: string[] = [];
  for (const piece of source.split("|")) {
    const last = alternatives.at(-1);
    alternatives.push(last === undefined || isWhole(last) ? piece : `${alternatives.pop()}|${piece}`);
  }
  return alternatives;
}

/** Whether each group that it opens or closes lies within it. */
function isWhole(source: string): boolean {
  let depth = 0;
  for (const char of source) if ((depth += Number(char === "(") - Number(char === ")")) < 0) return false;
  return depth === 0;
}

const isFixed = (source: string): boolean =>
  isWhole(source) && !["", "default"].some((name) => new RegExp(`^(?:${source})$`).test(name));
