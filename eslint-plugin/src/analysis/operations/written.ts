import { attached } from "../attached.ts";
import type { TSESTree } from "@typescript-eslint/utils";
import { wordsIn } from "../../catalog/words.ts";
import { SKIPS_DUPLICATES, factsOfDialect } from "../../catalog/queries.ts";
import type { Slot } from "../../catalog/slots.ts";
import { WORKS_FROM_OLD } from "../heuristics/limits.ts";
import {
  argumentsOf,
  calleeName,
  findAll,
  isCall,
  isFunction,
  keyName,
  propertyNamed,
  spells,
  stringOf,
  type CallNode,
  type Node,
} from "../syntax/nodes.ts";
import type { Ref } from "../values/frame.ts";
import { constantString, soleExpression } from "../values/resolve.ts";
import { valuesIn, type ApiCall } from "./api.ts";
import { comparisonsOf, turnsOn } from "./filters.ts";
import type { KnownOperation } from "./operation.ts";
import { fieldsOf, payloadOf, preconditionsOf } from "./parts.ts";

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

/** `{ increment: 1 }`, `increment(1)`, `eb("n", "+", 1)`, a piece of SQL that adds, or a function of the old value. */
function isRelativeValue(node: Node): boolean {
  if (node.type === "ObjectExpression") return propertyNamed(node, WORKS_FROM_OLD) !== undefined;
  if (node.type === "TaggedTemplateExpression") return spells(node.quasi, /[-+|]/);
  if (isFunction(node)) return spells(node.body, /[-+]/) || findAll(node.body, isSum).length > 0;
  const adds = (call: CallNode): boolean => /^[-+]$/.test(stringOf(argumentsOf(call)[1]) ?? "");
  return findAll(node, isCall).some((call) => WORKS_FROM_OLD.test(calleeName(call) ?? "") || adds(call));
}

export const isSum = (node: Node): node is TSESTree.BinaryExpression =>
  node.type === "BinaryExpression" && /^[-+]$/.test(node.operator);

export const changesOf = attached((write: KnownOperation): readonly Change[] => {
  const { statement, spec, api, sdk } = write.known;
  const relative = (name: string): Change => ({ name, value: undefined, constant: undefined, isRelative: true });
  if (statement) {
    return statement.assignments.map(({ column, value: sql }) => {
      const [value] = statement.valuesIn(sql);
      const isRelative = /[-+]/.test(sql) && sql.includes(column);
      return { name: column, value, constant: /^'(.*)'$/.exec(sql)?.[1] ?? constantString(value), isRelative };
    });
  }
  const { updateExpression, increments } = factsOfDialect(sdk);
  if (updateExpression && write.does === "update") return changesInExpression(api, updateExpression);
  if (spec.adds)
    return payloadOf(write)
      .flatMap((value) => constantString(value) ?? [])
      .map(relative);
  const counted = increments ? valuesIn(api, [increments]).flatMap(keysOf) : [];
  const named = fieldsOf(write).map(({ name, value }) => {
    return { name, value, constant: constantString(value), isRelative: isRelativeValue(value.node) };
  });
  return [...named, ...counted.map(relative)];
});

function keysOf(object: Ref): string[] {
  const node = soleExpression(object)?.node;
  if (node?.type !== "ObjectExpression") return [];
  return node.properties.flatMap((entry) => (entry.type === "Property" ? (keyName(entry) ?? []) : []));
}

function changesInExpression(
  api: ApiCall,
  { text, names, values }: Record<"text" | "names" | "values", Slot>,
): Change[] {
  const expression = constantString(valuesIn(api, [text])[0]) ?? "";
  return [...expression.matchAll(/(#?\w+) *(= *[^,:]*)?(:\w+)/g)].map(([, alias = "", operand, placeholder = ""]) => {
    const name = constantString(valuesIn(api, [names], alias)[0]) ?? alias;
    const [value] = valuesIn(api, [values], placeholder);
    return { name, value, constant: constantString(value), isRelative: operand === undefined || /[-+]/.test(operand) };
  });
}

/** A Redis `SET` that takes effect only if the key is absent, or still has some value. */
export const setsIfAbsent = (write: KnownOperation): boolean =>
  write.known.spec.refuses !== undefined &&
  (preconditionsOf(write).length > 0 ||
    argumentsOf(write.known.api.call.node).some((value) => /^(NX|IFEQ)$/i.test(stringOf(value) ?? "")));

/** An insert that does nothing where the row exists. */
export function insertsIfAbsent(write: KnownOperation): boolean {
  const { does, known, end } = write;
  if (does !== "create") return false;
  if (known.statement) return /\bdo nothing\b|^insert (or )?ignore\b/i.test(known.statement.text);
  const skips = (call: CallNode): boolean => SKIPS_DUPLICATES.test(calleeName(call) ?? "");
  return !!known.sdk.dialect && (findAll(end.node, isCall).some(skips) || turnsOn(write, SKIPS_DUPLICATES));
}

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

/** Whether `changesOf` has them all: nothing is spread in, or added to the object before it is sent. */
export const hasPlainChanges = (write: KnownOperation): boolean =>
  !!write.known.statement ||
  payloadOf(write).every(
    ({ node }) => node.type === "ObjectExpression" && node.properties.every(({ type }) => type === "Property"),
  );
