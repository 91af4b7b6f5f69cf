import type { Input } from "../../analysis/decisions/input.ts";
import { observationOf } from "../../analysis/decisions/protection.ts";
import { sameResource } from "../../analysis/decisions/relation.ts";
import type { StaleDecision } from "../../analysis/decisions/stale-decisions.ts";
import { variableNameOf } from "../../analysis/decisions/uses.ts";
import { repeatersAround } from "../../analysis/handlers/retries.ts";
import { changesOnRetry } from "../../analysis/keys/instability.ts";
import { isRead, isSynchronous, isWrite } from "../../analysis/operations/operation.ts";
import { sitesIn } from "../../analysis/operations/reach.ts";
import { canReach, isAwaited } from "../../analysis/syntax/control.ts";
import {
  ancestorsOf,
  argumentsOf,
  contains,
  endOf,
  functionAround,
  isFunction,
  isLoop,
  propertyNamed,
  startOf,
  stringOf,
} from "../../analysis/syntax/nodes.ts";
import type { Node } from "../../analysis/syntax/nodes.ts";
import { sameRef } from "../../analysis/values/frame.ts";
import { ownerName } from "../action-name.ts";
import { holds, passAsCallback, pinAccesses, withContinuations } from "../edit/callback.ts";
import { need, type Rewrite } from "../edit/rewrite.ts";
import { isDeclaredAt } from "../edit/visible.ts";
import type { Description } from "../fix.ts";
import { LOCK_NOTE, lockName, mayLockInside } from "./lock.ts";

/** Observes each input, and reads it again just before the write. */
export function guardWrite(rewrite: Rewrite, decision: StaleDecision): Description {
  const { act, inputs, handler } = decision;
  const write = withContinuations(act.site.end.node);

  const observed = [...new Map(inputs.map((input) => [input.site, input])).values()].map((input) =>
    observe(rewrite, decision, input, write),
  );

  const needsLock = inputs.some(({ relation }) => relation === "same");
  need(!needsLock || !mayLockInside(act.site, act.operation));
  const entries = [
    `action: ${rewrite.string(ownerName(act.site.call, handler))}`,
    `inputs: [${observed.join(", ")}]`,
    ...(needsLock ? [`lock: ${rewrite.string(lockName(act.operation))}`] : []),
  ];
  need(isAwaited(write) || act.site.operations.every(isSynchronous) || write.parent?.type === "ReturnStatement");
  passAsCallback(rewrite, write, `${rewrite.imported("guardDecision", write)}({ ${entries.join(", ")} }, `);
  const note = "If it has changed, the write is not made and a `StaleDecisionError` is thrown.";
  return { title: "Check what was read again before the write", note: needsLock ? `${note} ${LOCK_NOTE}` : note };
}

/** Gives the name of the observation. */
function observe(rewrite: Rewrite, decision: StaleDecision, input: Input, write: Node): string {
  need(canReadAgain(decision, input));
  const fields = fieldsOf(input);
  const existing = observationOf(input);
  if (existing) {
    need(existing.variable && isDeclaredAt(rewrite.file, existing.variable, write));
    widenFields(rewrite, existing.call, fields);
    return existing.variable.id.name;
  }

  const read = withContinuations(input.site.end.node);
  const value = read.parent?.type === "AwaitExpression" ? read.parent : read;
  need(value !== read || input.site.operations.every(isSynchronous));
  const statement = rewrite.statementRunning(value);
  need(
    functionAround(read)?.async &&
      statement.parent &&
      contains(statement.parent, write) &&
      !holds(read, /^(Await|Yield)Expression$/),
  );
  // The read moves to the front of its statement, so nothing else there may come first.
  need(!sitesIn(decision.body).some(({ call }) => contains(statement, call.node) && endOf(call.node) <= startOf(read)));

  let code = rewrite.source(read);
  for (const { access, code: name } of pinAccesses(rewrite, read).sort(
    (a, b) => startOf(b.access) - startOf(a.access),
  )) {
    code = code.slice(0, startOf(access) - startOf(read)) + name + code.slice(endOf(access) - startOf(read));
  }
  const label = variableNameOf(input) ?? "input";
  const name = rewrite.freshName(`${label}Seen`, read);
  const options = fields ? `, { fields: [${fields.map((field) => rewrite.string(field)).join(", ")}] }` : "";
  rewrite.addBefore(
    statement,
    `const ${name} = await ${rewrite.imported("observe", read)}(${rewrite.string(label)}, () => ${code}${options})`,
  );
  rewrite.moveOut(value, `${name}.value`);
  return name;
}

function canReadAgain({ body, act }: StaleDecision, input: Input): boolean {
  const { site, operation } = input;
  const [read, write] = [site.call.node, act.site.call.node];
  const between = sitesIn(body).filter(
    (other) =>
      other !== site &&
      other !== act.site &&
      canReach(site.end.node, other.call.node) &&
      canReach(other.end.node, write),
  );
  const runsAgain = (outer: Node): boolean => (isLoop(outer) || isFunction(outer)) && !contains(outer, read);
  return (
    // A read that has effects is never repeated.
    site.operations.every((one) => isRead(one) || one.does === "work" || one.does === "wait") &&
    (operation.known.spec.data !== null || !sameRef(operation.call, site.call)) &&
    // After a durable pause, the process that holds the observation may be gone.
    between.every(({ operations }) => operations.every((one) => !one.known?.spec.durable)) &&
    repeatersAround(site.call).every((outer) => contains(outer, write)) &&
    // The function's own writes would make each later check fail.
    !between.some(({ operations }) => operations.some((one) => isWrite(one) && sameResource(one, operation))) &&
    ![...ancestorsOf(write, body.node)].some(runsAgain) &&
    (fieldsOf(input) !== undefined || !changesOnRetry(site.end, undefined))
  );
}

/** The members that the decision uses, or undefined if it uses the whole value. */
function fieldsOf({ uses, operation, site }: Input): string[] | undefined {
  const isDirect = sameRef(operation.call, site.call);
  const data = isDirect ? operation.known.spec.data : undefined;
  const paths = uses.map(({ path }) => (path.length === 0 && data ? data : path.join(".")));
  if (paths.includes("")) return undefined;
  // A response's status is always compared, and its fields are those of its body.
  const fields = [...new Set(paths)].filter(
    (path) => path !== "id" && !(isDirect && operation.known.request && path === "ok"),
  );
  const outermost = fields.filter((path) => !fields.some((other) => path.startsWith(`${other}.`)));
  return outermost.length > 0 ? outermost.sort() : undefined;
}

/** An observation that another write already uses must cover this decision's fields too. */
function widenFields(
  rewrite: Rewrite,
  call: Parameters<typeof argumentsOf>[0],
  fields: readonly string[] | undefined,
): void {
  const list = propertyNamed(argumentsOf(call)[2], "fields")?.value;
  if (list?.type !== "ArrayExpression") return;
  const last = list.elements.at(-1);
  need(fields && last);
  const missing = fields.filter((field) => !list.elements.some((element) => stringOf(element) === field));
  if (missing.length > 0) rewrite.insert(endOf(last), missing.map((field) => `, ${rewrite.string(field)}`).join(""));
}
