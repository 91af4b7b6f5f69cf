import { linksOf, valuesIn } from "../../analysis/operations/api.ts";
import type { KnownOperation } from "../../analysis/operations/operation.ts";
import {
  accessPath,
  argumentsOf,
  calleeName,
  contains,
  endOf,
  propertyNamed,
  receiverOf,
  startOf,
  stringOf,
} from "../../analysis/syntax/nodes.ts";
import type { CallNode, Node } from "../../analysis/syntax/nodes.ts";
import type { Dialect } from "../../catalog/store-facts.ts";
import { need, type Rewrite } from "../edit/rewrite.ts";
import type { Column } from "./columns.ts";

/** Adds the columns to a write's filter, and raises the version if there is one. */
type WhereWriter = (rewrite: Rewrite, write: KnownOperation, columns: readonly Column[]) => void;

const bumped = (columns: readonly Column[]): Column | undefined => columns.find(({ needsBump }) => needsBump);
const valueOf = ({ old, nullness }: Column): string => (nullness === "null" ? "null" : old);

/** The calls of this name that are written in the write's own chain. */
function linksNamed({ known, end }: KnownOperation, name: RegExp): CallNode[] {
  return linksOf(known.api).flatMap((link) =>
    name.test(link.name) && link.call.frame === end.frame && contains(end.node, link.call.node) ? link.call.node : [],
  );
}

/** Adds entries to an object that the call alone uses. A variable may be shared with the read, so it is copied. */
function extend(rewrite: Rewrite, { end }: KnownOperation, object: Node | undefined, entries: readonly string[]): void {
  need(object && contains(end.node, object));
  if (object.type === "ObjectExpression") {
    need(entries.every((entry) => !propertyNamed(object, entry.split(":")[0] ?? "")));
    return rewrite.addEntry(object, entries.join(", "));
  }
  need(accessPath(object));
  const isShorthand = object.parent?.type === "Property" && object.parent.shorthand;
  rewrite.wrap(object, `${isShorthand ? `${rewrite.source(object)}: ` : ""}{ ...`, `, ${entries.join(", ")} }`);
}

const asEntries = (columns: readonly Column[]): string[] =>
  columns.map((column) => `${column.name}: ${valueOf(column)}`);

function raise(rewrite: Rewrite, write: KnownOperation, values: Node | undefined, columns: readonly Column[]): void {
  const version = bumped(columns);
  if (version) extend(rewrite, write, values, [`${version.name}: ${version.old} + 1`]);
}

const prisma: WhereWriter = (rewrite, write, columns) => {
  const { node: call } = write.call;
  const [options] = argumentsOf(call);
  need(/^update(Many)?$/.test(calleeName(call) ?? ""));
  extend(rewrite, write, propertyNamed(options, "where")?.value, asEntries(columns));
  const version = bumped(columns);
  if (version) extend(rewrite, write, propertyNamed(options, "data")?.value, [`${version.name}: { increment: 1 }`]);
};

const mongodb: WhereWriter = (rewrite, write, columns) => {
  const [filter, update, options] = argumentsOf(write.call.node);
  // With `upsert`, a filter that misses inserts a second document.
  need(calleeName(write.call.node) === "updateOne" && !options);
  extend(rewrite, write, filter, asEntries(columns));
  const version = bumped(columns);
  if (!version) return;
  need(propertyNamed(update, /^\$/));
  extend(rewrite, write, update, [`$inc: { ${version.name}: 1 }`]);
};

const drizzle: WhereWriter = (rewrite, write, columns) => {
  const [[table], wheres, [set]] = [
    argumentsOf(write.call.node),
    linksNamed(write, /^where$/),
    linksNamed(write, /^set$/),
  ];
  // A second `.where()` would replace the first, so the conditions are joined.
  const [old] = wheres.flatMap(argumentsOf);
  need(table && accessPath(table) && set && old && wheres.length === 1);
  const use = (name: string): string => rewrite.imported(name, old, "drizzle-orm");
  const tests = columns.map(({ name, old: value, nullness }) => {
    const column = `${rewrite.source(table)}.${name}`;
    const isNull = (): string => `${use("isNull")}(${column})`;
    const equals = (): string => `${use("eq")}(${column}, ${value})`;
    return nullness === "null"
      ? isNull()
      : nullness === "never"
        ? equals()
        : `${value} === null ? ${isNull()} : ${equals()}`;
  });
  rewrite.wrap(old, `${use("and")}(`, `, ${tests.join(", ")})`);
  raise(rewrite, write, argumentsOf(set)[0], columns);
};

/** For the builders whose conditions are further links of the chain. */
function chained(
  filters: RegExp,
  setter: RegExp,
  condition: (rewrite: Rewrite, column: Column) => string,
): WhereWriter {
  return (rewrite, write, columns) => {
    const [last, [set]] = [linksNamed(write, filters).at(-1), linksNamed(write, setter)];
    // After an `or`, a new condition would bind to the last alternative only.
    need(last && set && linksNamed(write, /^or[A-Z]/).length === 0 && argumentsOf(set).length === 1);
    const receiver = receiverOf(last);
    const gap = receiver ? /^\s*/.exec(rewrite.file.text.slice(endOf(receiver), endOf(last)))?.[0] : "";
    rewrite.insert(endOf(last), columns.map((column) => `${gap}.${condition(rewrite, column)}`).join(""));
    raise(rewrite, write, argumentsOf(set)[0], columns);
  };
}

function operator(rewrite: Rewrite, { old, nullness }: Column, equals: string): string {
  const [is, plain] = [rewrite.string("is"), rewrite.string(equals)];
  return nullness === "null" ? is : nullness === "never" ? plain : `${old} === null ? ${is} : ${plain}`;
}

const kysely = chained(
  /^where$/,
  /^set$/,
  (rewrite, column) => `where(${rewrite.string(column.name)}, ${operator(rewrite, column, "=")}, ${valueOf(column)})`,
);
const knex = chained(
  /^(where|andWhere)$/,
  /^update$/,
  (rewrite, column) => `where(${rewrite.string(column.name)}, ${valueOf(column)})`,
);
const supabase = chained(/^(eq|match)$/, /^update$/, (rewrite, column) =>
  column.nullness === "never"
    ? `eq(${rewrite.string(column.name)}, ${column.old})`
    : `filter(${rewrite.string(column.name)}, ${operator(rewrite, column, "eq")}, ${valueOf(column)})`,
);

const pg: WhereWriter = (rewrite, write, columns) => {
  const { statement, api } = write.known;
  const [text, values] = argumentsOf(api.call.node);
  const last =
    values?.type === "ArrayExpression" && values.elements.every((value) => value?.type !== "SpreadElement")
      ? values.elements.at(-1)
      : undefined;
  need(
    statement &&
      text &&
      stringOf(text) !== undefined &&
      values?.type === "ArrayExpression" &&
      last &&
      valuesIn(api, ["2"]).length === 0,
  );
  const source = rewrite.source(text);
  need(
    !/\b(or|from|select|with)\b|--/i.test(statement.text) &&
      source.match(/\bwhere\b/gi)?.length === 1 &&
      !source.includes("--"),
  );

  const quoted = (name: string): string =>
    /^[a-z_][a-z\d_]*$/.test(name) && !SQL_KEYWORD.test(name)
      ? name
      : source.startsWith('"')
        ? `\\"${name}\\"`
        : `"${name}"`;
  const sent = columns.filter(({ nullness }) => nullness !== "null");
  const tests = columns.map((column) => {
    const parameter = `$${values.elements.length + sent.indexOf(column) + 1}`;
    const test =
      column.nullness === "null"
        ? "IS NULL"
        : column.nullness === "never"
          ? `= ${parameter}`
          : `IS NOT DISTINCT FROM ${parameter}`;
    return ` AND ${quoted(column.name)} ${test}`;
  });
  const version = bumped(columns);
  if (version)
    rewrite.insert(
      startOf(text) + source.search(/\s+where\b/i),
      `, ${quoted(version.name)} = ${quoted(version.name)} + 1`,
    );
  rewrite.insert(startOf(text) + source.search(/\s+returning\b|\s*;?\s*.$/is), tests.join(""));
  if (sent.length > 0) rewrite.insert(endOf(last), sent.map(({ old }) => `, ${old}`).join(""));
};

const SQL_KEYWORD = /^(limit|order|user|group|end|from|to|default|desc|offset|check|table|column|primary)$/;

export const WHERE_WRITERS: Readonly<Partial<Record<Dialect, WhereWriter>>> = {
  prisma,
  mongodb,
  drizzle,
  kysely,
  knex,
  supabase,
  pg,
};
