import { isWordCode } from "./words.ts";

// The native parser takes up to 2 KB of stack per level, and a worker thread has 4 MB.
const SAFE_DEPTH = 800;

const STRING = /"[^"\\\n]*(?:\\(?:\r\n|[^])[^"\\\n]*)*"|'[^'\\\n]*(?:\\(?:\r\n|[^])[^'\\\n]*)*'/y;
const COMMENT = /\/\/.*|\/\*[^]*?\*\//y;
const REGEXP = /\/(?:[^/[\\\n]|\\.|\[(?:[^\]\\\n]|\\.)*\])+\//y;
const TEMPLATE_TEXT = /[^`$\\]*(?:(?:\\[^]|\$(?!\{))[^`$\\]*)*(?:`|\$\{)/y;

type Role = "statement" | "operator" | "beforeOperand";

const KEYWORDS: Readonly<Record<Role, string>> = {
  statement: "if for while do with",
  operator: "typeof void delete new await yield in instanceof as satisfies keyof readonly extends",
  beforeOperand: "return case throw",
};
const slotOf = (text: string, start: number, end: number): number =>
  ((text.charCodeAt(start) & 31) << 4) | Math.min(end - start, 15);

/** By first letter and length, so that most words need no comparison. */
const BY_SLOT = Array.from({ length: 512 }, (): [string, Role][] => []);
for (const [role, words] of Object.entries(KEYWORDS))
  for (const word of words.split(" ")) BY_SLOT[slotOf(word, 0, word.length)]?.push([word, role as Role]);

function roleOf(text: string, start: number, end: number): Role | undefined {
  for (const entry of BY_SLOT[slotOf(text, start, end)] ?? []) if (text.startsWith(entry[0], start)) return entry[1];
  return undefined;
}

function endOf(pattern: RegExp, text: string, at: number): number | undefined {
  pattern.lastIndex = at;
  return pattern.test(text) ? pattern.lastIndex : undefined;
}

/**
 * Whether the syntax tree of `text` could be deep enough to overflow the parser's stack, judged without parsing.
 * Every bracket and operator counts as a level until its expression ends, so it errs towards yes.
 */
export function mayNestDeeply(text: string): boolean {
  if (text.length <= SAFE_DEPTH) return false;
  const open: { depth: number; floor: number; isTemplate: boolean }[] = [];
  let depth = 0;
  let floor = 0; // What `depth` returns to when an expression ends.
  let afterOperand = false;
  let afterNewline = false;

  for (let at = 0; at < text.length;) {
    const code = text.charCodeAt(at);
    if (code <= 32) {
      if (code === 10) afterNewline = true;
      at++;
      continue;
    }
    const char = text[at];
    let end: number | undefined;
    let isOperand = true;
    let entersTemplate = false;
    switch (char) {
      case "(":
      case "[":
      case "{":
        open.push({ depth: ++depth, floor, isTemplate: false });
        floor = depth;
        isOperand = false;
        break;
      case ")":
      case "]":
      case "}": {
        const outer = open.pop();
        if (outer) ({ depth, floor } = outer);
        if (outer?.isTemplate) depth--;
        entersTemplate = outer?.isTemplate ?? false;
        break;
      }
      case ",":
      case ";":
        depth = floor;
        isOperand = false;
        break;
      case "<": // Type arguments and JSX elements stay open across commas.
        if (text[at + 1] !== "/") [depth, floor] = [depth + 1, floor + 1];
        isOperand = text[at + 1] === "/";
        break;
      case '"':
      case "'":
        end = endOf(STRING, text, at);
        break;
      case "`":
        depth++;
        entersTemplate = true;
        break;
      case "/":
        end = endOf(COMMENT, text, at);
        if (end !== undefined) {
          at = end;
          continue;
        }
        if (!afterOperand) end = endOf(REGEXP, text, at);
        if (end === undefined) depth++;
        isOperand = end !== undefined;
        break;
      default: {
        end = at;
        while (end < text.length && isWordCode(text.charCodeAt(end))) end++;
        const role = end === at ? "operator" : roleOf(text, at, end);
        end = Math.max(end, at + 1);
        isOperand = role === undefined || role === "statement";
        if (role === "operator") depth++;
        else if (afterOperand && afterNewline) depth = floor; // A statement without a semicolon has ended.
        if (role === "statement") {
          depth++;
          floor++;
        }
      }
    }
    if (entersTemplate) {
      end = endOf(TEMPLATE_TEXT, text, at + 1);
      if (end === undefined) return true;
      if (text[end - 1] === "{") {
        open.push({ depth: ++depth, floor, isTemplate: true });
        floor = depth;
        isOperand = false;
      }
    }
    if (depth > SAFE_DEPTH) return true;
    at = end ?? at + 1;
    afterOperand = isOperand;
    afterNewline = false;
  }
  return false;
}
