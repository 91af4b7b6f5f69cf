import type { KnownOperation } from "./operation.ts";
import { columnsOf, filterOf } from "./parts.ts";
import { trace } from "../values/flow.ts";
import { sourceOf } from "../values/frame.ts";
import { callsIn } from "../values/origin.ts";

/** The statement, or the chain of calls, as it is written. */
export const textOf = ({ known, end }: KnownOperation): string => known.statement?.text ?? sourceOf(end);

/** The code that picks the records, with the constants that it is put together from. */
function filterText(operation: KnownOperation): string {
  if (operation.known.statement) return operation.known.statement.where;
  const parts = filterOf(operation).flatMap((value) => {
    const { parent } = value.node;
    // In `.neq("status", x)` the link's name is the operator.
    const link = parent?.type === "CallExpression" ? /\w*$/.exec(sourceOf({ ...value, node: parent.callee }))?.[0] : "";
    const texts = [
      `${link}(${parent?.type === "CallExpression" ? parent.arguments.map((node) => sourceOf({ ...value, node })).join() : sourceOf(value)})`,
    ];
    trace(value, (origin) => {
      const isObject =
        origin.kind === "expression" && origin.path.length === 0 && origin.ref.node.type === "ObjectExpression";
      const [call] =
        origin.kind === "package" && origin.name === "drizzle-orm" && origin.path.length === 2
          ? callsIn(origin.path)
          : [];
      const part = isObject ? origin.ref : call;
      if (part) texts.push(sourceOf(part));
      return call !== undefined && /^(and|or)\(/.test(sourceOf(call));
    });
    return texts;
  });
  return parts.join("\n");
}

/** How a filter tests a column. */
export type Comparison = "equal" | "order" | "list" | "unequal";

const COMPARISONS: readonly (readonly [Comparison, words: string, signs: string])[] = [
  ["unequal", "not|notIn|notInArray|whereNot|ne|neq|nin|is distinct", "!=|<>"],
  ["list", "in|inArray|whereIn", String.raw`= ?any\b`],
  ["order", "[lg]te?|(Less|More)Than\\w*", "[<>]"],
];

/** The columns that a filter tests, each with how. */
export function comparisonsOf(operation: KnownOperation): Map<string, Comparison> {
  const columns = columnsOf(operation);
  const text = columns.length > 0 ? filterText(operation) : "";
  return new Map(
    columns.flatMap((column) => {
      const name = String.raw`\b${column.replace(/\W/g, ".")}\b`;
      if (!new RegExp(name).test(text)) return [];
      const found = COMPARISONS.find(([, words, signs]) =>
        new RegExp(
          String.raw`${name}["'\x60\s:,{$]*(${signs}|(${words})\b(?![,}]| }))|\b(${words})\(["'\w.]*${name}`,
          "i",
        ).test(text),
      );
      return [[column, found?.[0] ?? "equal"] as const];
    }),
  );
}
