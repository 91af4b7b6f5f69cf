import { linksAfter, valuesIn } from "../../analysis/operations/api.ts";
import type { KnownOperation } from "../../analysis/operations/operation.ts";
import { isAwaited, isDiscarded, statementAround } from "../../analysis/syntax/control.ts";
import {
  argumentsOf,
  endOf,
  functionAround,
  propertyNamed,
  startOf,
  withWrappers,
} from "../../analysis/syntax/nodes.ts";
import type { Node } from "../../analysis/syntax/nodes.ts";
import { bindingOf, isReassigned, lookup } from "../../analysis/syntax/scope.ts";
import { resolve } from "../../analysis/values/resolve.ts";
import { factsOfDialect } from "../../catalog/queries.ts";
import { need, type Rewrite } from "./rewrite.ts";
import { isIdentifierName } from "./style.ts";

/**
 * Code for the result of a call, or for one of its members, that is valid at `place`.
 * A result that was thrown away gets a variable, and is awaited.
 */
export function resultOf(rewrite: Rewrite, call: Node, wanted: string, place: Node, member?: string): string {
  const value = withWrappers(call);
  const { parent } = value;
  const statement = statementAround(call);
  need(
    statement.parent && startOf(statement.parent) <= startOf(place) && endOf(place) <= endOf(statement.parent),
    "resultOutOfReach",
  );
  const withMember = (name: string): string => (member ? `${name}.${member}` : name);

  if (isDiscarded(call)) {
    need(parent === statement, "resultInUse");
    need(functionAround(call)?.async, "notAsync");
    const name = rewrite.freshName(
      wanted,
      call,
      statement.parent.type === "BlockStatement" ? statement.parent : undefined,
    );
    rewrite.insert(startOf(statement), `const ${name} = ${isAwaited(call) ? "" : "await "}`);
    return withMember(name);
  }
  need(isAwaited(call) && parent?.type === "VariableDeclarator" && parent.parent === statement, "resultInUse");
  const held =
    parent.id.type === "Identifier" ? parent.id : member ? propertyNamed(parent.id, member)?.value : undefined;
  if (held) {
    const binding = held.type === "Identifier" ? bindingOf(rewrite.file, held) : undefined;
    need(
      binding && !isReassigned(rewrite.file, binding) && lookup(rewrite.file, binding.id.name, place) === binding,
      "resultOutOfReach",
    );
    return held === parent.id ? withMember(binding.id.name) : binding.id.name;
  }
  need(
    member && isIdentifierName(member) && parent.id.type === "ObjectPattern" && !parent.id.typeAnnotation,
    "resultInUse",
  );
  const name = rewrite.freshName(member, call);
  rewrite.addEntry(parent.id, name === member ? name : `${member}: ${name}`);
  return name;
}

/** Code for how many records a write matched, valid at `place`. The write is made to say so where it has to be asked. */
export function countOf(rewrite: Rewrite, operation: KnownOperation, place: Node): string {
  const { sdk, spec, api } = operation.known;
  const { node: end } = operation.end;
  const links = linksAfter(operation.call).map(({ name }) => name);
  const wanted = operation.does === "delete" ? "removed" : "updated";
  switch (sdk.dialect) {
    case "drizzle": {
      if (!links.includes("returning")) {
        // MySQL has no RETURNING.
        const tables = valuesIn(api, ["0"]).flatMap((table) => resolve(table));
        need(
          isDiscarded(end) &&
            links.at(-1) === "where" &&
            tables.some(({ path }) => path[0] === "pgTable" || path[0] === "sqliteTable"),
          "noCount",
        );
        rewrite.insert(endOf(end), ".returning()");
      } else need(links.at(-1) === "returning", "noCount");
      const { parent } = withWrappers(end);
      const [row] =
        parent?.type === "VariableDeclarator" && parent.id.type === "ArrayPattern" ? parent.id.elements : [];
      return row?.type === "Identifier" ? `(${row.name} ? 1 : 0)` : resultOf(rewrite, end, wanted, place, "length");
    }
    case "kysely": {
      need(!links.some((name) => name.startsWith("returning")) && /^execute/.test(links.at(-1) ?? ""), "noCount");
      const result = resultOf(rewrite, end, wanted, place) + (links.at(-1) === "execute" ? "[0]?" : "");
      return `Number(${result}.${operation.does === "delete" ? "numDeletedRows" : "numUpdatedRows"})`;
    }
    case "supabase": {
      const values = argumentsOf(operation.call.node);
      need(values.length === (operation.does === "delete" ? 0 : 1), "noCount");
      const option = `{ count: ${rewrite.string("exact")} }`;
      rewrite.insert(values[0] ? endOf(values[0]) : endOf(operation.call.node) - 1, values[0] ? `, ${option}` : option);
      return resultOf(rewrite, end, wanted, place, "count");
    }
    default:
      need(typeof spec.count === "string" && !links.includes("returning"), "noCount");
      need(
        !factsOfDialect(sdk).takesColumnsToReturn ||
          argumentsOf(operation.call.node).at(-1)?.type !== "ArrayExpression",
        "noCount",
      );
      return resultOf(rewrite, end, wanted, place, spec.count || undefined);
  }
}
