import { COMPARISONS, type Comparison } from "../../catalog/queries.ts";
import { attached } from "../attached.ts";
import { OWN_ID } from "../heuristics/records.ts";
import {
  accessPath,
  argumentsOf,
  callTaking,
  calleeName,
  findAll,
  isCall,
  keyName,
  propertyNamed,
  spellingsIn,
  stringOf,
  type Node,
} from "../syntax/nodes.ts";
import { trace } from "../values/flow.ts";
import { refTo, type Ref } from "../values/frame.ts";
import { callsIn } from "../values/origin.ts";
import type { KnownOperation } from "./operation.ts";
import { columnsOf, filterOf } from "./parts.ts";

/** The statement, or the names and literals in the chain of calls. */
export const textOf = ({ known, end }: KnownOperation): string =>
  known.statement?.text ?? spellingsIn(end.node).join(" ");

/** Whether the query sets an option to `true`. */
export const turnsOn = ({ end }: KnownOperation, option: string | RegExp): boolean =>
  findAll(end.node, (node) => node.type === "ObjectExpression").some((object) => {
    const value = propertyNamed(object, option)?.value;
    return value?.type === "Literal" && value.value === true;
  });

/** The code that picks the records, with the objects and conditions that it is put together from. */
function filterParts(operation: KnownOperation): Node[] {
  return filterOf(operation).flatMap((value) => {
    const parts = [value.node];
    trace(value, (origin) => {
      const node = origin.kind === "expression" && origin.path.length === 0 ? origin.ref.node : undefined;
      const [call] = origin.kind === "package" && origin.path.length === 2 ? callsIn(origin.path) : [];
      const part = node?.type === "ObjectExpression" ? node : call?.node;
      if (part) parts.push(part);
      return call !== undefined && /^(and|or)$/.test(calleeName(call.node) ?? "");
    });
    return parts;
  });
}

const lastName = (node: Node): string => stringOf(node) ?? accessPath(node)?.names.at(-1) ?? "";

/** The operators with which a node tests a column: in `{ n: { lt } }`, `{ n: Not(…) }`, `lt(t.n, …)` and `where("n", "<", …)`. */
function operatorsAt(node: Node, column: string): string[] | undefined {
  if (node.type === "Property" && keyName(node) === column) {
    const { value } = node;
    if (value.type !== "ObjectExpression") return isCall(value) ? [calleeName(value) ?? ""] : [];
    return value.properties.flatMap((entry) => (entry.type === "Property" ? lastName(entry.key) : []));
  }
  const call = callTaking(node);
  const [first, operator, value] = call ? argumentsOf(call) : [];
  if (call && first === node && lastName(node) === column)
    return [calleeName(call) ?? "", ...(operator && value ? [stringOf(operator) ?? ""] : [])];
  return undefined;
}

function operatorsInSql(sql: string, column: string): string[] | undefined {
  const test = String.raw`\b${column.replace(/\W/g, ".")}\b["\x60\s]*(!=|<>|[<>]=?|= ?any\b|(?:not|in|is distinct)\b)?`;
  const found = [...sql.matchAll(new RegExp(test, "gi"))];
  return found.length > 0 ? found.map(([, operator = ""]) => operator) : undefined;
}

/** The columns that a filter tests, each with how. */
export const comparisonsOf = attached((operation: KnownOperation): ReadonlyMap<string, Comparison> => {
  const [columns, { statement }] = [columnsOf(operation), operation.known];
  const parts = statement || columns.length === 0 ? [] : filterParts(operation);
  const nodes = parts.flatMap((part) => findAll(part, (node): node is Node => node.type !== "TemplateElement"));
  return new Map(
    columns.flatMap((column) => {
      const tests = statement
        ? [operatorsInSql(statement.where, column)]
        : nodes.map((node) => operatorsAt(node, column));
      const operators = tests.filter((test) => test !== undefined);
      const found = COMPARISONS.find(([, pattern]) => operators.flat().some((operator) => pattern.test(operator)));
      return operators.length > 0 ? [[column, found?.[0] ?? "equal"] as const] : [];
    }),
  );
});

/** The value that a filter demands of the record's own id. */
export function ownIdPickedBy(operation: KnownOperation): Ref | undefined {
  const [column] = [...comparisonsOf(operation)].find(([name, how]) => how === "equal" && OWN_ID.test(name)) ?? [];
  if (column === undefined) return undefined;
  const { statement } = operation.known;
  if (statement)
    return statement.valuesIn(/(?<![\w.])(?:\w+\.)?"?_?id"?\s*=\s*\S+/.exec(statement.where)?.[0] ?? "")[0];
  const valueAt = (node: Node): Node | undefined => {
    if (node.type === "Property") return keyName(node) === column ? node.value : undefined;
    const values = isCall(node) ? argumentsOf(node) : [];
    return values.length > 1 && values[0] && lastName(values[0]) === column ? values.at(-1) : undefined;
  };
  const [test] = findAll(operation.end.node, (node): node is Node => valueAt(node) !== undefined);
  const value = test && valueAt(test);
  return value && refTo(value, operation.end);
}
