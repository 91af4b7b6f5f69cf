import type { Input } from "../../analysis/decisions/input.ts";
import { sameResource } from "../../analysis/decisions/relation.ts";
import type { StaleDecision } from "../../analysis/decisions/stale-decisions.ts";
import { variableNameOf } from "../../analysis/decisions/uses.ts";
import { isWrite } from "../../analysis/operations/operation.ts";
import { filterOf } from "../../analysis/operations/parts.ts";
import { sitesIn } from "../../analysis/operations/reach.ts";
import {
  canReach,
  isAwaited,
  isReturned,
  leaves,
  statementAround,
  statementsOf,
} from "../../analysis/syntax/control.ts";
import { namesBoundBy } from "../../analysis/syntax/file-index.ts";
import {
  ancestorsOf,
  argumentsOf,
  calleeName,
  contains,
  endOf,
  isLoop,
  variablesIn,
  withWrappers,
} from "../../analysis/syntax/nodes.ts";
import type { Node } from "../../analysis/syntax/nodes.ts";
import { isReassigned, variableHolding } from "../../analysis/syntax/scope.ts";
import { sameRef } from "../../analysis/values/frame.ts";
import type { Dialect } from "../../catalog/store-facts.ts";
import { ownerName } from "../action-name.ts";
import { countOf } from "../edit/result-of.ts";
import { need, type Rewrite } from "../edit/rewrite.ts";
import { isDeclaredAt } from "../edit/visible.ts";
import type { Description } from "../fix.ts";
import { columnsToCompare } from "./columns.ts";
import { WHERE_WRITERS } from "./where.ts";

const TITLE = "Write only if the record is still as it was read";

export function addPrecondition(rewrite: Rewrite, decision: StaleDecision): Description {
  const { act, inputs, body } = decision;
  const [input] = inputs;
  const { sdk, api } = act.operation.known;
  const write = act.operation.end.node;
  need(
    inputs.length === 1 &&
      input.relation === "same" &&
      sdk.dialect &&
      input.operation.known.sdk === sdk &&
      api.sdks.includes(sdk),
  );
  need(
    sameRef(act.operation.call, act.site.call) &&
      sameRef(input.operation.call, input.site.call) &&
      (isAwaited(write) || isReturned(write)),
  );
  // The function's own earlier write, or an earlier turn of a loop, would already have changed the record.
  need(![...ancestorsOf(write, body.node)].some((outer) => isLoop(outer) && !contains(outer, input.site.call.node)));
  const earlier = sitesIn(body).filter(
    ({ call, end }) =>
      canReach(input.site.end.node, call.node) && call.node !== act.site.call.node && canReach(end.node, write),
  );
  need(!earlier.some(({ operations }) => operations.some((one) => isWrite(one) && sameResource(one, act.operation))));

  if (sdk.dialect === "s3" || sdk.dialect === "firestore") return addToken(rewrite, decision, input, sdk.dialect);
  need(act.operation.does === "update" && filterOf(act.operation).length > 0);
  const addConditions = WHERE_WRITERS[sdk.dialect];
  need(addConditions);
  addConditions(rewrite, act.operation, columnsToCompare(rewrite, decision, input));
  if (sdk.dialect === "prisma" && calleeName(api.call.node) === "update") {
    return { title: TITLE, note: "If it has changed, Prisma throws an error with the code P2025." };
  }
  if (sdk.dialect === "supabase" || !isCheckedNext(write)) {
    const statement = rewrite.statementRunning(write);
    const names = [ownerName(act.site.call, decision.handler), variableNameOf(input) ?? input.operation.label].map(
      (name) => rewrite.string(name),
    );
    const count = countOf(rewrite, act.operation, statement).replace(/^\((\w+) \? 1 : 0\)$/, "!$1");
    const test = count.startsWith("!") ? count : `${count} === 0`;
    rewrite.addAfter(
      statement,
      `if (${test}) throw new ${rewrite.imported("StaleDecisionError", write)}(${names[0]}, [${names[1]}])`,
    );
    return { title: TITLE, note: "If it has changed, a `StaleDecisionError` is thrown." };
  }
  return { title: TITLE, note: "If it has changed, no row matches, which the test after the write already handles." };
}

/** Whether the next statement leaves when the write matched nothing. */
function isCheckedNext(write: Node): boolean {
  const statement = statementAround(write);
  const siblings = (statement.parent && statementsOf(statement.parent)) ?? [];
  const next = siblings[siblings.indexOf(statement) + 1];
  const { parent } = withWrappers(write);
  const names = parent?.type === "VariableDeclarator" ? namesBoundBy(parent.id).map(({ name }) => name) : [];
  if (
    next?.type !== "IfStatement" ||
    !leaves(next.consequent) ||
    !variablesIn(next.test).some(({ name }) => names.includes(name))
  )
    return false;
  const { test } = next;
  return (
    test.type === "UnaryExpression" ||
    (test.type === "BinaryExpression" &&
      test.right.type === "Literal" &&
      /^(===?0|!==?1|<1)$/.test(test.operator + String(test.right.value)))
  );
}

/** For the stores whose read gives a token, and whose write throws if it no longer fits. */
function addToken(rewrite: Rewrite, { act }: StaleDecision, input: Input, dialect: Dialect): Description {
  const { node: call } = act.operation.known.api.call;
  const record = variableHolding(rewrite.file, input.site.end.node);
  const [first, ...others] = argumentsOf(call);
  need(
    record &&
      isDeclaredAt(rewrite.file, record, call) &&
      !isReassigned(rewrite.file, record) &&
      first &&
      contains(act.site.call.node, call),
  );
  const { name } = record.id;
  if (dialect === "firestore") {
    need(calleeName(call) === "update" && others.length === 0);
    rewrite.insert(endOf(first), `, { lastUpdateTime: ${name}.updateTime }`);
    return { title: TITLE, note: "If it has changed, Firestore throws an error with the code 9." };
  }
  need(act.operation.does === "replace");
  if (first.type === "ObjectExpression") rewrite.addEntry(first, `IfMatch: ${name}.ETag`);
  else rewrite.wrap(first, "{ ...", `, IfMatch: ${name}.ETag }`);
  return { title: TITLE, note: "If it has changed, S3 throws an error with the status 412." };
}
