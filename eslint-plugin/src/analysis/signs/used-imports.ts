import type { Node } from "../syntax/nodes.ts";
import type { Link } from "./links.ts";

const IMPORT = /\bimport\s([^"'`;]{0,2000}?)\bfrom\s*["']([^"'\n]+)["']/g;
const STATE_OR_RETRY = /\.json["'`]|retr[yi]|attempt|backoff/i;
const STARTS_STATEMENT = /([;}]|[^$]\{)\s*(await\s+)?$/;
/** Each name is searched for in the whole text, and a larger file uses its imports anyway. */
const MAX_SEARCHED = 50_000;

/**
 * For a file that shows no effect itself: the imports whose effects it could turn into a fault. A fault that shows in a
 * helper alone is the helper's, so a file that only calls one and looks away has none.
 */
export function importsInUse(
  text: string,
  links: readonly Link[],
  hasContext: boolean,
  statements: Iterable<Node>,
): readonly Link[] {
  if (text.length > MAX_SEARCHED || (hasContext && STATE_OR_RETRY.test(text))) return links;

  const code = text.replace(IMPORT, ";");
  const calledAtTop = hasContext ? namesCalledBy(statements) : [];
  const isUsed = (name: string): boolean => {
    const mentions = mentionsOf(name, code);
    if (hasContext) return mentions.length > calledAtTop.filter((called) => called === name).length;
    return mentions.some(
      (at) => code[at + name.length] !== "(" || !STARTS_STATEMENT.test(code.slice(Math.max(0, at - 40), at)),
    );
  };
  const inUse = [...links];
  for (const [, clause = "", specifier = ""] of text.matchAll(IMPORT)) {
    const names = (clause.match(/[^\s,{}*/]+/g) ?? []).filter((name) => name !== "as" && name !== "type");
    // One mention goes, as a module may be imported twice.
    const list = /^\s*(?:type\s*)?\{([\w$\s,]*)\}\s*$/.exec(clause)?.[1];
    const at = inUse.findIndex((link) => link.specifier === specifier && link.list === list && !link.isReExport);
    if (at >= 0 && !names.some(isUsed)) inUse.splice(at, 1);
  }
  return inUse;
}

/** A call at the top of a module is made once, as in `run(async () => { … })`. */
function namesCalledBy(statements: Iterable<Node>): string[] {
  return [...statements].flatMap((statement) => {
    const call = statement.type === "ExpressionStatement" ? statement.expression : undefined;
    // A lazy tree has other names for the kinds of identifier.
    return call?.type === "CallExpression" && "name" in call.callee ? String(call.callee.name) : [];
  });
}

function mentionsOf(name: string, code: string): number[] {
  const found: number[] = [];
  for (let at = code.indexOf(name); at >= 0; at = code.indexOf(name, at + 1))
    if (!/[\w$]/.test(code.charAt(at - 1) + code.charAt(at + name.length))) found.push(at);
  return found;
}
