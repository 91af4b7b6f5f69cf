import { KEY_FIELD, KEY_HEADER, PRECONDITION_HEADER } from "../../catalog/http.ts";
import { attached } from "../attached.ts";
import { ENTITY_SUFFIX } from "../heuristics/records.ts";
import { indexOf, returnedBy } from "../syntax/file-index.ts";
import {
  accessPath,
  argumentsOf,
  calleeName,
  closest,
  functionAround,
  isCall,
  isClass,
  isFunction,
  keyName,
  receiverOf,
  startOf,
  stringOf,
  unwrap,
  type Node,
} from "../syntax/nodes.ts";
import { bindingOf } from "../syntax/scope.ts";
import { typeOfField } from "../values/classes.ts";
import { trace } from "../values/flow.ts";
import { refTo, type Ref } from "../values/frame.ts";
import { namesIn } from "../values/origin.ts";
import { constantString, resolve, select, soleExpression } from "../values/resolve.ts";
import { identityOf } from "../values/text.ts";
import { linksOf, valuesIn } from "./api.ts";
import { routeOf } from "./http.ts";
import { operationOf, type KnownOperation } from "./operation.ts";
import { columnsTested } from "./sql.ts";

/** What is written or sent. */
export const payloadOf = attached((operation: KnownOperation): readonly Ref[] => {
  const { api, spec, statement } = operation.known;
  if (spec.movesFrom) return stagedWrites(operation).flatMap(payloadOf);
  if (statement) return statement.valuesIn(statement.text.replace(statement.where, ""));
  return valuesIn(api, spec.http?.body ?? spec.payload ?? ["*"]);
});

/** The writes to the temporary file that a rename puts in place. */
function stagedWrites({ call, known: { api, spec } }: KnownOperation): KnownOperation[] {
  const sources = valuesIn(api, spec.movesFrom).map((source) => identityOf(source));
  const { file } = call.frame;
  const neighbours = indexOf(file).bodies.get(functionAround(call.node) ?? file.ast)?.calls ?? [];
  return neighbours.flatMap((node) => {
    const write = startOf(node) < startOf(call.node) ? operationOf(refTo(node, call)) : undefined;
    return write?.does === "replace" && sources.includes(resourceOf(write) ?? "") ? write : [];
  });
}

/** What picks the records within the table. */
export function filterOf({ known: { api, spec, statement } }: KnownOperation): Ref[] {
  return statement ? statement.valuesIn(statement.where) : valuesIn(api, spec.filter);
}

/** Everything that says where the operation goes: the URL, path or key, and the filter. */
export function addressOf(operation: KnownOperation): Ref[] {
  const { api, spec, request } = operation.known;
  if (request) return request.url ? [request.url] : [];
  const isTable = spec.filter !== undefined || spec.does === "sql";
  return isTable ? filterOf(operation) : valuesIn(api, spec.resource);
}

/** Names the table, file, key or URL, so that equal names mean the same one. Undefined where it is not known. */
export const resourceOf = attached(nameResource);

function nameResource({ known: { api, spec, statement, request } }: KnownOperation): string | undefined {
  if (spec.resourceName) return spec.resourceName;
  if (statement) return statement.table;
  if (request) return request.url && identityOf(request.url).replace(/\?.*/, "");
  const given = valuesIn(api, spec.resource);
  // In `knex(settings)("orders")`, both calls have no name.
  const values = spec.filter && spec.resource?.[0]?.includes("|:") ? given.slice(-1) : given;
  if (values.length > 0) return values.map((value) => (spec.filter ? tableName(value) : identityOf(value))).join("/");
  if (!spec.resource?.includes("^")) return undefined;
  const receiver = receiverOf(api.call.node);
  return (receiver && (entityOfField(receiver) ?? accessPath(receiver)?.names.at(-1))) ?? namesIn(api.path).at(-2);
}

/** The `Ticket` of `this.repo`, where that is a `Repository<Ticket>`. Each service may call its own by that name. */
function entityOfField(receiver: Node): string | undefined {
  const [self, field, ...deeper] = accessPath(receiver)?.names ?? [];
  const cls = self === "this" && field && deeper.length === 0 ? closest(receiver, isClass) : undefined;
  const type = cls && field ? typeOfField(cls, field) : undefined;
  const [entity] = type?.type === "TSTypeReference" ? (type.typeArguments?.params ?? []) : [];
  return entity?.type === "TSTypeReference" && entity.typeName.type === "Identifier"
    ? entity.typeName.name.replace(ENTITY_SUFFIX, "")
    : undefined;
}

/** The table, route or key, with `*` for what varies. It is the same in each function that uses that kind of record. */
export function subjectOf(operation: KnownOperation): string {
  const { request } = operation.known;
  return request ? routeOf(request) : (resourceOf(operation) ?? "").replace(/‹.*›/s, "*");
}

/** A helper for any table is told which by its caller. */
function tableName(table: Ref): string {
  const isOwn = ({ node, frame }: Ref): boolean =>
    node.type !== "Identifier" || bindingOf(frame.file, node)?.kind !== "parameter";
  const [origin] = resolve(table, [], { until: isOwn });
  const given = origin?.kind === "expression" && origin.path.length === 0 ? origin.ref : table;
  return constantString(table) ?? accessPath(given.node)?.names.at(-1) ?? identityOf(table);
}

/** The object that a request's body is made from, looking through `JSON.stringify` and the like. */
export function withoutEncoding(body: Ref): Ref[] {
  const isEncoding = ({ node }: Ref): boolean => {
    const call = unwrap(node);
    return isCall(call) && /^(stringify|URLSearchParams)$/.test(calleeName(call) ?? "");
  };
  const encoded = resolve(body, [], { until: isEncoding }).flatMap((origin) => {
    const call = origin.kind === "expression" && isEncoding(origin.ref) ? unwrap(origin.ref.node) : undefined;
    const value = isCall(call) ? argumentsOf(call)[0] : undefined;
    return value && origin.kind === "expression" ? refTo(value, origin.ref) : [];
  });
  return encoded.length > 0 ? encoded : [body];
}

export interface KeyValue {
  readonly value: Ref;
  /** A random value is a fault here only in code that is run again. */
  readonly needsRepeat: boolean;
}

/** What the operation sends as its idempotency key. */
export const keysOf = attached((operation: KnownOperation): readonly KeyValue[] => {
  const { api, spec } = operation.known;
  if (spec.http) {
    const inBody = payloadOf(operation)
      .flatMap(withoutEncoding)
      .flatMap((body) => select(body, [KEY_FIELD]));
    return [
      ...valuesIn(api, spec.http.headers, KEY_HEADER).map((value) => ({ value, needsRepeat: false })),
      ...inBody.map((value) => ({ value, needsRepeat: !operation.movesMoney })),
    ];
  }
  if (!spec.key || (spec.key.needs && valuesIn(api, [spec.key.needs]).length === 0)) return [];
  return valuesIn(api, spec.key.at).map((value) => ({ value, needsRepeat: spec.key?.namesWork === true }));
});

/** The options that make the store refuse the write if the record has changed. */
export function preconditionsOf({ known: { api, spec } }: KnownOperation): Ref[] {
  return spec.http ? valuesIn(api, spec.http.headers, PRECONDITION_HEADER) : valuesIn(api, spec.precondition);
}

const OPERATORS = /^(\$\w+|AND|OR|NOT|equals|not|in|notIn|lte?|gte?|where)$/;

/** The names of the columns that the filter tests. */
export const columnsOf: (operation: KnownOperation) => readonly string[] = attached(findColumns);

function findColumns(operation: KnownOperation): string[] {
  const { api, spec, statement } = operation.known;
  if (statement) return columnsTested(statement);
  const linkNames = spec.filter?.flatMap((slot) => (slot.endsWith(":*") ? slot.slice(0, -2).split("|") : [])) ?? [];
  const columns = linksOf(api).flatMap(({ name, call }) =>
    linkNames.includes(name) ? (stringOf(argumentsOf(call.node)[0]) ?? []) : [],
  );
  for (const filter of filterOf(operation)) {
    trace(filter, (origin) => {
      const node = origin.kind === "expression" ? origin.ref.node : undefined;
      if (node?.type === "ObjectExpression") {
        columns.push(...node.properties.flatMap((entry) => (entry.type === "Property" ? (keyName(entry) ?? []) : [])));
      }
      const isCondition = origin.kind === "package" && origin.name === "drizzle-orm" && origin.path.length === 2;
      const [, call] = origin.path;
      const column = isCondition && typeof call === "object" && "node" in call ? argumentsOf(call.node)[0] : undefined;
      if (column) columns.push(...(accessPath(column)?.names.slice(1).slice(-1) ?? []));
      return isCondition || node?.type === "ObjectExpression" || node?.type === "ArrayExpression";
    });
  }
  return [...new Set(columns)].filter((column) => !OPERATORS.test(column));
}

export interface WrittenField {
  readonly name: string;
  readonly value: Ref;
}

/** The named values in the payload, as far as its object literals or its SQL spell them out. */
export const fieldsOf = attached((operation: KnownOperation): readonly WrittenField[] => {
  const { statement } = operation.known;
  if (!statement) {
    const objects = payloadOf(operation)
      .flatMap(withoutEncoding)
      // A query builder may take its values from a callback.
      .flatMap((value) =>
        isFunction(value.node) && !operation.known.request
          ? returnedBy(value.frame.file, value.node).map((node) => refTo(node, value))
          : value,
      )
      .map((value) => fieldsIn(value));
    // Among all of a call's arguments, an object after the first holds options.
    return operation.known.spec.payload || operation.known.request
      ? objects.flat()
      : (objects.find((fields) => fields.length > 0) ?? []);
  }
  return statement.assignments.flatMap(({ column, value }) =>
    /^\$\d+(::\w+)?$/.test(value) ? statement.valuesIn(value).map((one) => ({ name: column, value: one })) : [],
  );
});

function fieldsIn(value: Ref, depth = 0): WrittenField[] {
  const object = depth < 4 ? soleExpression(value) : undefined;
  if (object?.node.type !== "ObjectExpression") return [];
  return object.node.properties.flatMap((entry) => {
    if (entry.type === "SpreadElement") return fieldsIn(refTo(entry.argument, object), depth + 1);
    const [name, inner] = [keyName(entry), refTo(entry.value, object)];
    if (name === "$set") return fieldsIn(inner, depth + 1);
    return name === undefined || name.startsWith("$") ? [] : [{ name, value: inner }];
  });
}
