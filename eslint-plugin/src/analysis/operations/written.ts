import { wordsIn } from "../../catalog/conventions.ts";
import { valuesIn } from "./api.ts";
import type { KnownOperation } from "./operation.ts";
import { fieldsOf, payloadOf, preconditionsOf } from "./parts.ts";
import { argumentsOf, keyName, stringOf } from "../syntax/nodes.ts";
import { sourceOf, type Ref } from "../values/frame.ts";
import { constantString, soleExpression } from "../values/resolve.ts";
import { comparisonsOf } from "./filters.ts";

/** A column that a write changes. */
export interface Change {
  readonly name: string;
  /** Undefined where the new value is spelled in the store's own language. */
  readonly value: Ref | undefined;
  /** The string that it is set to, if that is fixed. */
  readonly constant: string | undefined;
  /** The store works the new value out from the old, as in `n = n + 1`. */
  readonly isRelative: boolean;
}

/** `sent_at` and `sentAt` are one column. */
export const sameName = (a: string | undefined, b: string | undefined): boolean =>
  a !== undefined && b !== undefined && wordsIn(a).join() === wordsIn(b).join();

const RELATIVE_VALUE = /^\{\s*(increment|decrement)\b|^sql\b.*[-+|]|\b(increment|raw|literal)\(|^\(?\w*\)? =>.*[-+]/s;

export function changesOf(write: KnownOperation): Change[] {
  const { statement, spec, api, sdk } = write.known;
  const relative = (name: string): Change => ({ name, value: undefined, constant: undefined, isRelative: true });
  if (statement) {
    return statement.assignments.map(({ column, value: sql }) => {
      const [value] = statement.valuesIn(sql);
      const isRelative = /[-+]/.test(sql) && sql.includes(column);
      return { name: column, value, constant: /^'(.*)'$/.exec(sql)?.[1] ?? constantString(value), isRelative };
    });
  }
  if (sdk.dialect === "dynamodb" && write.does === "update") return dynamoChanges(write);
  if (spec.adds)
    return payloadOf(write)
      .flatMap((value) => constantString(value) ?? [])
      .map(relative);
  const counted = sdk.dialect === "mongodb" ? valuesIn(api, ["1.$inc"]).flatMap(keysOf) : [];
  const named = fieldsOf(write).map(({ name, value }) => {
    return { name, value, constant: constantString(value), isRelative: RELATIVE_VALUE.test(sourceOf(value)) };
  });
  return [...named, ...counted.map(relative)];
}

function keysOf(object: Ref): string[] {
  const node = soleExpression(object)?.node;
  if (node?.type !== "ObjectExpression") return [];
  return node.properties.flatMap((entry) => (entry.type === "Property" ? (keyName(entry) ?? []) : []));
}

function dynamoChanges({ known: { api } }: KnownOperation): Change[] {
  const expression = constantString(valuesIn(api, ["0.UpdateExpression"])[0]) ?? "";
  return [...expression.matchAll(/(#?\w+) *(= *[^,:]*)?(:\w+)/g)].map(([, alias = "", operand, placeholder = ""]) => {
    const name = constantString(valuesIn(api, ["0.ExpressionAttributeNames"], alias)[0]) ?? alias;
    const [value] = valuesIn(api, ["0.ExpressionAttributeValues"], placeholder);
    return { name, value, constant: constantString(value), isRelative: operand === undefined || /[-+]/.test(operand) };
  });
}

/** A Redis `SET` that takes effect only if the key is absent, or still has some value. */
export const setsIfAbsent = (write: KnownOperation): boolean =>
  write.known.spec.refuses !== undefined &&
  (preconditionsOf(write).length > 0 ||
    argumentsOf(write.known.api.call.node).some((value) => /^(NX|IFEQ)$/i.test(stringOf(value) ?? "")));

/** An insert that does nothing where the row exists. */
export const insertsIfAbsent = ({ does, known, end }: KnownOperation): boolean =>
  does === "create" &&
  /\bdo ?nothing\b|^insert (or )?ignore\b|ConflictDoNothing|\.ignore\(\)|skipDuplicates: true/i.test(
    known.statement?.text ?? (known.sdk.dialect ? sourceOf(end) : ""),
  );

/** The columns that a write both tests and changes, so that of two equal writes only the first matches. */
export function guardedChanges(write: KnownOperation): Change[] {
  const tested = write.does === "create" ? [] : [...comparisonsOf(write).keys()];
  return tested.length === 0 ? [] : changesOf(write).filter(({ name }) => tested.some((one) => sameName(one, name)));
}

/** Whether the store itself decides which of two runs gets through. */
export const isConditional = (write: KnownOperation): boolean =>
  preconditionsOf(write).length > 0 ||
  setsIfAbsent(write) ||
  insertsIfAbsent(write) ||
  (write.does === "create" ? Boolean(write.known.statement?.where) : guardedChanges(write).length > 0);
