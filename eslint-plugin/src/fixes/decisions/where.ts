import { linksOf } from "../../analysis/operations/api.ts";
import type { KnownOperation } from "../../analysis/operations/operation.ts";
import {
  accessPath,
  argumentsOf,
  calleeName,
  contains,
  endOf,
  propertyNamed,
  receiverOf,
  stringOf,
} from "../../analysis/syntax/nodes.ts";
import type { CallNode, Node } from "../../analysis/syntax/nodes.ts";
import type { Dialect, SqlDialect, TokenDialect } from "../../catalog/store-facts.ts";
import { extendObject } from "../edit/arguments.ts";
import { need, type Rewrite } from "../edit/rewrite.ts";
import type { Column } from "./columns.ts";
import { SqlText } from "./sql-text.ts";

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
  need(object && contains(end.node, object), "complexFilter");
  const isNew = (entry: string): boolean => !propertyNamed(object, entry.split(":")[0] ?? "");
  need(object.type === "ObjectExpression" ? entries.every(isNew) : accessPath(object), "complexFilter");
  extendObject(rewrite, object, entries.join(", "));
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
  need(/^update(Many)?$/.test(calleeName(call) ?? ""), "noPrecondition");
  extend(rewrite, write, propertyNamed(options, "where")?.value, asEntries(columns));
  const version = bumped(columns);
  if (version) extend(rewrite, write, propertyNamed(options, "data")?.value, [`${version.name}: { increment: 1 }`]);
};

const mongodb: WhereWriter = (rewrite, write, columns) => {
  const [filter, update, options] = argumentsOf(write.call.node);
  // With `upsert`, a filter that misses inserts a second document.
  need(/^(updateOne|findOneAndUpdate)$/.test(calleeName(write.call.node) ?? ""), "noPrecondition");
  need(
    !options ||
      (options.type === "ObjectExpression" && !/upsert|Metadata|rawResult|\.\.\./.test(rewrite.source(options))),
    "complexFilter",
  );
  extend(rewrite, write, filter, asEntries(columns));
  const version = bumped(columns);
  if (!version) return;
  const counters = propertyNamed(update, "$inc")?.value;
  // Mongoose takes plain fields beside an operator. The driver refuses them with or without one.
  need(update?.type === "ObjectExpression", "complexFilter");
  extend(rewrite, write, counters ?? update, [counters ? `${version.name}: 1` : `$inc: { ${version.name}: 1 }`]);
};

const sequelize: WhereWriter = (rewrite, write, columns) => {
  const [values, options] = argumentsOf(write.call.node);
  need(calleeName(write.call.node) === "update", "noPrecondition");
  extend(rewrite, write, propertyNamed(options, "where")?.value, asEntries(columns));
  raise(rewrite, write, values, columns);
};

const typeorm: WhereWriter = (rewrite, write, columns) => {
  const [criteria, values] = argumentsOf(write.call.node).slice(-2);
  // Criteria that are not written out may be a bare id, whose column only the entity knows.
  need(calleeName(write.call.node) === "update" && criteria?.type === "ObjectExpression", "complexFilter");
  // Before version 1, a plain null drops the condition.
  const isNull = (): string => `${rewrite.imported("IsNull", criteria, "typeorm")}()`;
  const tests = columns.map(
    ({ name, old, nullness }) =>
      `${name}: ${nullness === "never" ? old : nullness === "null" ? isNull() : `${old} ?? ${isNull()}`}`,
  );
  extend(rewrite, write, criteria, tests);
  raise(rewrite, write, values, columns);
};

const drizzle: WhereWriter = (rewrite, write, columns) => {
  const [[table], wheres, [set]] = [
    argumentsOf(write.call.node),
    linksNamed(write, /^where$/),
    linksNamed(write, /^set$/),
  ];
  // A second `.where()` would replace the first, so the conditions are joined.
  const [old] = wheres.flatMap(argumentsOf);
  need(table && accessPath(table) && set && old && wheres.length === 1, "complexFilter");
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
    need(last && set && linksNamed(write, /^or[A-Z]/).length === 0 && argumentsOf(set).length === 1, "complexFilter");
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

const inSql =
  (dialect: SqlDialect): WhereWriter =>
  (rewrite, write, columns) => {
    const text = new SqlText(rewrite, write, dialect);
    const version = bumped(columns);
    if (version) text.raise(version.name);
    for (const column of columns) text.require(text.test(column));
  };

/** For the document client, whose values are plain. An attribute that may be absent equals nothing. */
const dynamodb: WhereWriter = (rewrite, write, columns) => {
  const [input] = argumentsOf(write.known.api.call.node);
  need(
    calleeName(write.known.api.call.node) === "UpdateCommand" && input?.type === "ObjectExpression",
    "noPrecondition",
  );
  need(
    columns.every(({ name, nullness }) => nullness === "never" && /^\w+$/.test(name)) &&
      !/[#:]seen_|\.\.\./.test(rewrite.source(input)),
    "complexFilter",
  );
  const version = bumped(columns);
  const addTo = (key: string, entries: string[]): void => {
    const object = propertyNamed(input, key)?.value;
    if (object) extend(rewrite, write, object, entries);
    else rewrite.addEntry(input, `${key}: { ${entries.join(", ")} }`);
  };
  if (version) {
    const update = propertyNamed(input, "UpdateExpression")?.value;
    need(
      update && /Literal$/.test(update.type) && /^(?!.*\bADD\b)\s*SET /is.test(stringOf(update) ?? ""),
      "complexFilter",
    );
    rewrite.insert(endOf(update) - 1, ` ADD #seen_${version.name} :seen_step`);
  }
  addTo(
    "ExpressionAttributeNames",
    columns.map(({ name }) => `${rewrite.string(`#seen_${name}`)}: ${rewrite.string(name)}`),
  );
  addTo("ExpressionAttributeValues", [
    ...columns.map(({ name, old }) => `${rewrite.string(`:seen_${name}`)}: ${old}`),
    ...(version ? [`${rewrite.string(":seen_step")}: 1`] : []),
  ]);
  const tests = columns.map(({ name }) => `#seen_${name} = :seen_${name}`);
  rewrite.addEntry(input, `ConditionExpression: ${rewrite.string(tests.join(" AND "))}`);
};

export const WHERE_WRITERS: Readonly<Record<Exclude<Dialect, TokenDialect>, WhereWriter>> = {
  prisma,
  mongodb,
  drizzle,
  kysely,
  knex,
  supabase,
  dynamodb,
  sequelize,
  typeorm,
  pg: inSql("pg"),
  "postgres.js": inSql("postgres.js"),
  mysql: inSql("mysql"),
  sqlite: inSql("sqlite"),
  d1: inSql("d1"),
};
