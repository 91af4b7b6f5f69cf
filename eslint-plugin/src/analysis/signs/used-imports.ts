import type { Node } from "../syntax/nodes.ts";

const IMPORT = /\bimport\s([^"'`;]*?)\bfrom\s*["']([^"'\n]+)["']/g;
const STATE_OR_RETRY = /\.json["'`]|retr[yi]|attempt|backoff/i;
const STARTS_STATEMENT = /([;}]|[^$]\{)\s*(await\s+)?$/;

/**
 * For a file that shows no effect itself: the imports whose effects it could turn into a fault. A fault that shows in a
 * helper alone is the helper's, so a file that only calls one and looks away has none.
 */
export function importsInUse(
  text: string,
  specifiers: readonly string[],
  hasContext: boolean,
  statements: Iterable<Node>,
): readonly string[] {
  if (hasContext && STATE_OR_RETRY.test(text)) return specifiers;
  // With no context, what is left is a decision, which waits and uses the result of a read.
  if (!hasContext && !text.includes("await")) return [];

  const code = text.replace(IMPORT, ";");
  const calledAtTop = hasContext ? namesCalledBy(statements) : [];
  const isUsed = (name: string): boolean => {
    const mentions = mentionsOf(name, code);
    if (hasContext) return mentions.length > calledAtTop.filter((called) => called === name).length;
    return mentions.some(
      (at) => code[at + name.length] !== "(" || !STARTS_STATEMENT.test(code.slice(Math.max(0, at - 40), at)),
    );
  };
  const inUse = [...specifiers];
  for (const [, clause = "", specifier = ""] of text.matchAll(IMPORT)) {
    const names = (clause.match(/[^\s,{}*/]+/g) ?? []).filter((name) => name !== "as" && name !== "type");
    // One mention goes, as a module may be imported twice.
    if (inUse.includes(specifier) && !names.some(isUsed)) inUse.splice(inUse.indexOf(specifier), 1);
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
