import type { Input } from "../../analysis/decisions/input.ts";
import type { StaleDecision } from "../../analysis/decisions/stale-decisions.ts";
import { canChange, type Read, type Use } from "../../analysis/decisions/uses.ts";
import { GIVES_ONE_ROW, ROW_WRAPPING, VERSIONS } from "../../analysis/heuristics/rows.ts";
import { changesOf } from "../../analysis/operations/written.ts";
import { valuesIn } from "../../analysis/operations/api.ts";
import { conditionsOn, provenBy } from "../../analysis/syntax/control.ts";
import {
  accessPath,
  argumentsOf,
  offsetsOf,
  propertyNamed,
  unwrap,
  withWrappers,
} from "../../analysis/syntax/nodes.ts";
import type { Node } from "../../analysis/syntax/nodes.ts";
import { writesTo } from "../../analysis/syntax/scope.ts";
import { sourceOf } from "../../analysis/values/frame.ts";
import { callsIn } from "../../analysis/values/origin.ts";
import { resolve, soleExpression } from "../../analysis/values/resolve.ts";
import { factsOfDialect } from "../../catalog/queries.ts";
import { accessesIn } from "../edit/callback.ts";
import { need, type Rewrite } from "../edit/rewrite.ts";
import { isIdentifierName } from "../edit/style.ts";
import { isDeclaredAt, rootBinding, safePartAt } from "../edit/visible.ts";

/** A column that must still hold what was read. */
export interface Column {
  readonly name: string;
  /** Code for the value that was read, valid at the write. */
  readonly old: string;
  readonly nullness: "null" | "maybe" | "never";
  /** A version that the write has to raise. */
  readonly needsBump: boolean;
}

/** The record's version, if the read gives one. Else the fields that the decision uses, if each is a plain value. */
export function columnsToCompare(rewrite: Rewrite, decision: StaleDecision, input: Input): Column[] {
  const readText = input.operation.known.statement?.text ?? sourceOf(input.operation.end);
  // With a join or an alias, a field of the result need not be a column of the table.
  need(!/join| as /i.test(readText.replace(/ as (const|[A-Z]\w*)/g, "")), "joined");
  const write = decision.act.site.call.node;
  const uses = input.uses.filter(canChange);
  const version = versionOf(rewrite, decision, input, readText);
  if (version) return [version];

  const columns = uses.map((use): Column => {
    const { field, node } = use;
    need(field && node && isIdentifierName(field) && isOwnField(use) && isReadable(rewrite, node, write), "notAColumn");
    const nullness = nullnessAt(node, decision);
    // A timestamp loses its microseconds on the way to a `Date`, and JSON goes back in another form. Neither matches.
    need(
      nullness !== undefined || uses.some((other) => other.field === field && isScalar(other, decision)),
      "inexactColumn",
    );
    return { name: field, old: rewrite.source(node), nullness: nullness ?? "maybe", needsBump: false };
  });
  return [...new Map(columns.map((column) => [column.name, column])).values()];
}

const isOwnField = ({ path, field }: Use): boolean =>
  path.at(-1) === field && path.slice(0, -1).every((name) => ROW_WRAPPING.test(name));

/** An `undefined` from `row?.version` would make some clients drop the condition. */
export function isReadable({ file }: Rewrite, node: Node, write: Node): boolean {
  const binding = rootBinding(file, node);
  const isSettled = binding !== undefined && isDeclaredAt(file, binding, write) && writesTo(file, binding).length === 0;
  return (
    isSettled && !file.text.slice(...offsetsOf(node)).includes("?.") && safePartAt(file, node, write, true) === node
  );
}

function versionOf(rewrite: Rewrite, { body, act }: StaleDecision, input: Input, readText: string): Column | undefined {
  const write = act.site.call.node;
  const row = input.uses
    .map((use) => rowOf(use, GIVES_ONE_ROW.test(readText)))
    .find((node) => node && isReadable(rewrite, node, write));
  if (!row) return undefined;
  const code = rewrite.source(row);
  const mentioned = accessesIn(rootBinding(rewrite.file, row)?.scope ?? body.node).map((access) =>
    rewrite.source(access),
  );
  const name = VERSIONS.find((candidate) => {
    const kind = declaredKind(input, candidate);
    const isSelected = new RegExp(`\\b${candidate}\\b`).test(readText) || mentioned.includes(`${code}.${candidate}`);
    const isOtherType = new RegExp(`\\b${candidate}(\\?:|: *(string|\\w+ *\\| *null))`).test(
      sourceOf(input.operation.end),
    );
    return kind === "integer" || (kind === undefined && isSelected && !isOtherType);
  });
  if (!name) return undefined;
  const change = changesOf(act.operation).find((one) => one.name === name);
  // A version that the write sets to anything but the next number is data, such as a release's name.
  if (change && !change.isRelative && !(change.value && /\+ ?1\b/.test(sourceOf(change.value)))) return undefined;
  if (declaredKind(input, name) !== "integer")
    rewrite.risks.add(`\`${name}\` must be an integer that is never null, and that every writer raises.`);
  return { name, old: `${code}.${name}`, nullness: "never", needsBump: !change };
}

/** The expression for the whole record, in a use such as `order.status` or `JSON.stringify(order)`. */
function rowOf(use: Use, givesOneRow: boolean): Node | undefined {
  const node = use.node && unwrap(use.node);
  if (use.field !== undefined) return isOwnField(use) && node?.type === "MemberExpression" ? node.object : undefined;
  const isRecord = (use.path.at(-1) === "0" || givesOneRow) && use.path.every((name) => ROW_WRAPPING.test(name));
  return isRecord && node && accessPath(node) ? node : undefined;
}

/** What a Drizzle table says about a column, where the read takes all its columns. */
export function declaredKind({ operation }: Read, name: string): "integer" | "other" | undefined {
  if (!factsOfDialect(operation.known.sdk).hasColumnObjects || argumentsOf(operation.call.node).length > 0)
    return undefined;
  const [table] = valuesIn(operation.known.api, ["from:0"]).flatMap((value) => resolve(value));
  const [definition] = callsIn(table?.path ?? []);
  const column = definition && propertyNamed(argumentsOf(definition.node)[1], name);
  if (!definition || !column) return undefined;
  return /^(integer|smallint|int)\(.*notNull\(/s.test(sourceOf({ node: column.value, frame: definition.frame }))
    ? "integer"
    : "other";
}

/** What the tests before the write prove about a field: that it is null, or some other empty value. */
function nullnessAt(field: Node, { act, body }: StaleDecision): Column["nullness"] | undefined {
  const same = (node: Node): boolean => accessPath(node)?.names.join(".") === accessPath(field)?.names.join(".");
  for (const { test, outcome } of conditionsOn(act.site.call.node, body.node)) {
    for (const { node, holds } of provenBy(test, outcome)) {
      if (same(node) && !holds) return "maybe";
      if (node.type !== "BinaryExpression" || !same(node.left) || node.right.type !== "Literal") continue;
      if (/^[=!]==?$/.test(node.operator) && node.operator.startsWith("=") === holds)
        return node.right.value === null ? "null" : "never";
    }
  }
  return undefined;
}

/** Whether a use proves that the column holds a text, a boolean or a number. A place in a sentence proves nothing. */
function isScalar({ node, field }: Use, { act: { operation } }: StaleDecision): boolean {
  const parent = node && withWrappers(node).parent;
  const sides = parent?.type === "BinaryExpression" ? [parent.left, parent.right] : [];
  const literal = sides.find((side) => side.type === "Literal")?.value;
  const isEquality = parent?.type === "BinaryExpression" && /^[=!]==?$/.test(parent.operator);
  if (literal !== undefined && literal !== null && (isEquality || Number.isInteger(literal))) return true;

  // A sum that goes back into its own column.
  const written = changesOf(operation).find(({ name }) => name === field)?.value;
  const sum = written && soleExpression(written)?.node;
  const isOwnSum =
    sum?.type === "BinaryExpression" && /^[-+*]$/.test(sum.operator) && accessPath(sum.left)?.names.at(-1) === field;
  return isOwnSum && !factsOfDialect(operation.known.sdk).roundsFloats;
}
