import { sitesNear } from "../../analysis/model/nearby.ts";
import { sameResource } from "../../analysis/decisions/relation.ts";
import type { StaleDecision } from "../../analysis/decisions/stale-decisions.ts";
import { variableNameOf } from "../../analysis/decisions/uses.ts";
import { isSynchronous, isWrite, type KnownOperation } from "../../analysis/operations/operation.ts";
import { filterOf } from "../../analysis/operations/parts.ts";
import { canReach, isAwaited, isReturned, leaves } from "../../analysis/syntax/control.ts";
import { namesBoundBy } from "../../analysis/syntax/file-index.ts";
import { accessPath, ancestorsOf, contains, isLoop, variablesIn, withWrappers } from "../../analysis/syntax/nodes.ts";
import type { Node } from "../../analysis/syntax/nodes.ts";
import { sameRef } from "../../analysis/values/frame.ts";
import type { Dialect } from "../../catalog/store-facts.ts";
import { factsOfDialect, isPostgres } from "../../catalog/queries.ts";
import { ownerName } from "../action-name.ts";
import { need, type Rewrite } from "../edit/rewrite.ts";
import { statementsAfter } from "../edit/statements.ts";
import { unsafeBecause, type Description } from "../fix.ts";
import { columnsToCompare, isReadable, type Column } from "./columns.ts";
import { dialectOf, throwIfMissed } from "./conflict-check.ts";
import { needNothingDone, riskOfRefusal } from "./refusal.ts";
import { SqlText } from "./sql-text.ts";
import { TOKEN_WRITERS, takesToken } from "./tokens.ts";
import { WHERE_WRITERS } from "./where.ts";

const TITLE = "Write only if the record is still as it was read";

export function addPrecondition(rewrite: Rewrite, decision: StaleDecision): Description {
  const { act, inputs, body } = decision;
  const [input] = inputs;
  const { sdk, api } = act.operation.known;
  const [write, dialect] = [act.operation.end.node, dialectOf(act.operation)];
  need(
    dialect && inputs.every(({ operation }) => operation.known.sdk === sdk) && (api.sdks.includes(sdk) || !sdk.dialect),
    "noPrecondition",
  );
  need(
    [act, ...inputs].every(({ site, operation }) => sameRef(operation.call, site.call)),
    "inHelper",
  );
  need(isAwaited(write) || isReturned(write) || isSynchronous(act.operation), "notAwaited");
  for (const { site, operation } of inputs) {
    // The function's own earlier write, or an earlier turn of a loop, would already have changed the record.
    need(!ancestorsOf(write, body.node).some((outer) => isLoop(outer) && !contains(outer, site.call.node)), "ownWrite");
    const earlier = sitesNear(body, write).filter(
      ({ call, end }) =>
        canReach(site.end.node, call.node) && call.node !== act.site.call.node && canReach(end.node, write),
    );
    need(
      !earlier.some(({ operations }) => operations.some((one) => isWrite(one) && sameResource(one, operation))),
      "ownWrite",
    );
  }

  needNothingDone(body, write);

  const refusing = (how: string): Description => ({ title: TITLE, unsafe: riskOfRefusal(body, write, how) });
  if (inputs.length > 1 || input.relation !== "same") requireInputs(rewrite, decision, dialect);
  else if (takesToken(dialect)) {
    const { conflict, risk } = TOKEN_WRITERS[dialect](rewrite, decision, input);
    return { title: TITLE, ...unsafeBecause(riskOfRefusal(body, write, conflict), risk) };
  } else if (addConditions(rewrite, act.operation, columnsToCompare(rewrite, decision, input)) === "throws") {
    return refusing(`${sdk.name} throws ${factsOfDialect(sdk).conflictError ?? "an error"}`);
  }
  if (!factsOfDialect(sdk).tellsOnlyWith && exitOnMiss(write))
    return refusing("the code answers as it does when no row matches");
  throwIfMissed(
    rewrite,
    act.operation,
    ownerName(act.site.call, decision.handler),
    variableNameOf(input) ?? input.operation.label,
  );
  return refusing("a `StaleDecisionError` is thrown");
}

/** Adds the columns to an update's filter, and says how the store then shows a conflict. */
export function addConditions(
  rewrite: Rewrite,
  write: KnownOperation,
  columns: readonly Column[],
): "throws" | "counts" {
  const dialect = dialectOf(write);
  need(dialect && !takesToken(dialect) && write.does === "update" && filterOf(write).length > 0, "noPrecondition");
  WHERE_WRITERS[dialect](rewrite, write, columns);
  return write.known.spec.count === undefined ? "throws" : "counts";
}

/** In PostgreSQL, one statement can test other rows too, and hold them until it commits. */
function requireInputs(rewrite: Rewrite, decision: StaleDecision, dialect: Dialect): void {
  const { operation: write } = decision.act;
  need(isPostgres(dialect) && write.does === "update", "otherRecords");
  const text = new SqlText(rewrite, write, dialect);
  for (const input of decision.inputs) {
    const columns = columnsToCompare(rewrite, decision, input);
    if (input.relation === "same") {
      for (const { name } of columns.filter(({ needsBump }) => needsBump)) text.raise(name);
      for (const column of columns) text.require(text.test(column));
      continue;
    }
    const { statement } = input.operation.known;
    const [, table, where] =
      /^select [^()]* from ([\w."]+) where ((?:\w+ = \$\d+(?: and )?)+)(?: limit 1)?;?$/i.exec(statement?.text ?? "") ??
      [];
    need(statement && table && where, "otherRecords");
    const picks = where.replace(/\$\d+/g, (mark) => {
      const [value] = statement.valuesIn(mark);
      need(
        value?.frame === write.call.frame && accessPath(value.node) && isReadable(rewrite, value.node, write.call.node),
        "otherRecords",
      );
      return text.parameter(rewrite.source(value.node));
    });
    const tests = [picks, ...columns.map((column) => text.test(column))];
    text.require(`EXISTS (SELECT 1 FROM ${text.escaped(table)} WHERE ${tests.join(" AND ")} FOR SHARE)`);
  }
}

/** The branch of the next statement by which the code leaves when the write matched nothing. */
export function exitOnMiss(write: Node): Node | undefined {
  const [next] = statementsAfter(write);
  const { parent } = withWrappers(write);
  const names = parent?.type === "VariableDeclarator" ? namesBoundBy(parent.id).map(({ name }) => name) : [];
  if (
    next?.type !== "IfStatement" ||
    !leaves(next.consequent) ||
    !variablesIn(next.test).some(({ name }) => names.includes(name))
  )
    return undefined;
  const { test } = next;
  const isMiss =
    (test.type === "UnaryExpression" && !/^(error|err)$/.test(accessPath(test.argument)?.names.at(-1) ?? "")) ||
    (test.type === "BinaryExpression" &&
      test.right.type === "Literal" &&
      /^(===?0|!==?1|<1)$/.test(test.operator + String(test.right.value)));
  return isMiss ? next.consequent : undefined;
}
