import { linksOf } from "../../analysis/operations/api.ts";
import { isSynchronous, type KnownOperation } from "../../analysis/operations/operation.ts";
import { isAwaited, isDiscarded } from "../../analysis/syntax/control.ts";
import { calleeName, startOf, withWrappers, type Node } from "../../analysis/syntax/nodes.ts";
import type { Dialect } from "../../catalog/store-facts.ts";
import { factsOfDialect } from "../../catalog/queries.ts";
import { countOf, resultOf } from "../edit/result-of.ts";
import { need, type Rewrite } from "../edit/rewrite.ts";

/** A client of SQLite or D1 that cannot be traced still shows what it is by how it is called. */
export function dialectOf({ known: { sdk, api, statement }, end }: KnownOperation): Dialect | undefined {
  if (sdk.dialect || !statement) return sdk.dialect;
  const links = linksOf(api).map(({ name }) => name);
  if (!links.includes("prepare") || links.at(-1) !== "run") return undefined;
  return isAwaited(end.node) ? (links.includes("bind") ? "d1" : undefined) : "sqlite";
}

/** Code that is true, after the write's statement, if the write matched nothing. */
export function missOf(rewrite: Rewrite, write: KnownOperation, statement: Node): string {
  const { spec, sdk } = write.known;
  const { node: end } = write.end;
  const [method = "", wanted] = [calleeName(write.call.node), write.does === "delete" ? "removed" : "updated"];
  const hold = (pattern: (name: string) => string): string => {
    need(isDiscarded(end) && withWrappers(end).parent === statement, "resultInUse");
    const name = rewrite.freshName(wanted, end);
    rewrite.insert(startOf(statement), `const ${pattern(name)} = `);
    return name;
  };
  if (spec.refuses) return `!${resultOf(rewrite, end, "accepted", statement)}`;
  if (/^findOneAnd/.test(method)) return `!${resultOf(rewrite, end, wanted, statement)}`;
  if (method.startsWith("$executeRaw")) return `${resultOf(rewrite, end, wanted, statement)} === 0`;
  if (factsOfDialect(sdk).countsInList && method === "update")
    return `${resultOf(rewrite, end, wanted, statement)}[0] === 0`;
  switch (dialectOf(write)) {
    case "mysql": {
      const name = hold((header) => `[${header}]`);
      const isHeader = rewrite.style.isTypeScript ? `${rewrite.string("affectedRows")} in ${name} && ` : "";
      return `${isHeader}${name}.affectedRows === 0`;
    }
    case "d1":
      need(method === "run", "noCount");
      return `${resultOf(rewrite, end, wanted, statement, "meta")}.changes === 0`;
    case "sqlite":
      need(method === "run", "noCount");
      return `${isSynchronous(write) ? `${hold((name) => name)}.changes` : countOf(rewrite, write, statement)} === 0`;
    default: {
      const count = countOf(rewrite, write, statement);
      return /^\((\w+) \? 1 : 0\)$/.test(count) ? count.replace(/^\((\w+).*/, "!$1") : `${count} === 0`;
    }
  }
}

export const staleError = (rewrite: Rewrite, near: Node, action: string, input: string): string =>
  `new ${rewrite.imported("StaleDecisionError", near)}(${rewrite.string(action)}, [${rewrite.string(input)}])`;

export function throwIfMissed(rewrite: Rewrite, write: KnownOperation, action: string, input: string): void {
  const statement = rewrite.statementRunning(write.end.node);
  const test = missOf(rewrite, write, statement);
  rewrite.addAfter(statement, `if (${test}) throw ${staleError(rewrite, statement, action, input)}`);
}

/** For a request with `If-Match`. Other failures are thrown too, unless the code already holds the response. */
export function throwIfRefused(rewrite: Rewrite, write: KnownOperation, statement: Node, error: string): void {
  const response = resultOf(rewrite, write.end.node, "response", statement);
  rewrite.addAfter(statement, `if (${response}.status === 412) throw ${error}`);
  if (isDiscarded(write.end.node))
    rewrite.addAfter(statement, `if (!${response}.ok) throw new Error(\`HTTP \${${response}.status}\`)`);
}
