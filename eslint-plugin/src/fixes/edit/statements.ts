import type { TSESTree } from "@typescript-eslint/utils";
import { statementAround, statementsOf } from "../../analysis/syntax/control.ts";
import { ancestorsOf, endOf, findAll, isFunction, isLoop, startOf, type Node } from "../../analysis/syntax/nodes.ts";
import { need, type Rewrite } from "./rewrite.ts";
import { endOfQuietLine, indentAt } from "./style.ts";

export const returnsIn = (node: Node): TSESTree.ReturnStatement[] =>
  findAll(node, (inner): inner is TSESTree.ReturnStatement => inner.type === "ReturnStatement");

/** The statements that follow the one that holds `node`, in its own block. */
export function statementsAfter(node: Node): readonly Node[] {
  const statement = statementAround(node);
  const siblings = (statement.parent && statementsOf(statement.parent)) ?? [];
  return siblings.slice(siblings.indexOf(statement) + 1);
}

/** Whether nothing but a `finally` runs once this code has come to its end. */
export function isLastInFunction(code: Node): boolean {
  const { parent } = code;
  if (!parent || isFunction(parent)) return true;
  if (parent.type === "BlockStatement") return parent.body.at(-1) === code && isLastInFunction(parent);
  const isBranch = parent.type === "IfStatement" || (parent.type === "TryStatement" && parent.block === code);
  return isBranch && isLastInFunction(parent);
}

/** The name of the caught error. A clause that has none is given one. */
export function errorNameOf(rewrite: Rewrite, clause: TSESTree.CatchClause): string {
  if (clause.param) {
    need(clause.param.type === "Identifier", "errorPattern");
    return clause.param.name;
  }
  const name = rewrite.freshName("error", clause);
  rewrite.insert(startOf(clause) + "catch".length, ` (${name})`);
  return name;
}

/** Adds a statement at the start or the end of a block, which may be empty. */
export function addToBlock(rewrite: Rewrite, block: Node, code: string, where: "first" | "last"): void {
  const statements = statementsOf(block) ?? [];
  const [first, last] = [statements[0], statements.at(-1)];
  if (first && where === "first") {
    const isOnOneLine = !rewrite.source(block).includes("\n");
    return isOnOneLine ? rewrite.insert(startOf(first), `${code}; `) : rewrite.addBefore(first, code);
  }
  if (last) return rewrite.addAfter(last, code);
  const { newline, indent, semicolon } = rewrite.style;
  const outer = indentAt(rewrite.file.text, endOf(block) - 1);
  const inside = rewrite.source(block).slice(1, -1);
  rewrite.replaceRange(
    startOf(block) + 1 + inside.trimEnd().length,
    endOf(block) - 1,
    `${newline}${outer}${indent}${code}${semicolon}${newline}${outer}`,
  );
}

/** Makes statements that follow each other the body of a callback. `head` ends with the callback's arrow. */
export function wrapStatements(rewrite: Rewrite, statements: readonly Node[], head: string): void {
  const [first, last] = [statements[0], statements.at(-1)];
  need(first && last, "conditional");
  const { newline, indent, semicolon } = rewrite.style;
  const outer = newline + rewrite.indentOf(first);
  // A comment above the first statement is about that statement.
  const above =
    /(?:^[ \t]*\/\/.*\r?\n)*[ \t]*$(?![^])/m.exec(rewrite.file.text.slice(0, startOf(first)))?.[0].trimStart() ?? "";
  const [start, end] = [startOf(first) - above.length, endOfQuietLine(rewrite.file.text, endOf(last)) ?? endOf(last)];
  rewrite.insert(start, `${head}{${outer}${indent}`);
  rewrite.indent(start, end);
  rewrite.close(start, end, `${outer}})${semicolon}`);
}

type Jump = TSESTree.BreakStatement | TSESTree.ContinueStatement;

/** Each `break` and `continue` that leaves the statement, and so could not move into a callback with it. */
export const jumpsOutOf = (statement: Node): Jump[] =>
  findAll(statement, (node): node is Jump => /^(Break|Continue)Statement$/.test(node.type)).filter(
    (jump) =>
      jump.label ??
      !ancestorsOf(jump, statement.parent).some(
        (outer) =>
          isLoop(outer) || isFunction(outer) || (outer.type === "SwitchStatement" && jump.type === "BreakStatement"),
      ),
  );
