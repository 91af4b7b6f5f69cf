import type { Input } from "../../analysis/decisions/input.ts";
import type { StaleDecision } from "../../analysis/decisions/stale-decisions.ts";
import { observationOf } from "../../analysis/decisions/still-holds.ts";
import { variableNameOf } from "../../analysis/decisions/uses.ts";
import { runtimeFunctionOf } from "../../analysis/model/evidence.ts";
import { isSynchronous } from "../../analysis/operations/operation.ts";
import { isAwaited } from "../../analysis/syntax/control.ts";
import {
  accessPath,
  argumentsOf,
  callTaking,
  endOf,
  isFunction,
  propertyNamed,
  stringOf,
  withWrappers,
} from "../../analysis/syntax/nodes.ts";
import type { Node } from "../../analysis/syntax/nodes.ts";
import { refTo, sameRef } from "../../analysis/values/frame.ts";
import { GUARDS_EFFECT } from "../../catalog/index.ts";
import { ownerName } from "../../fixes/action-name.ts";
import { OTHER_WRITERS, lockEntry } from "../../fixes/decisions/lock.ts";
import { canReadAgain, comparesReliably, fieldsOption, observeRead } from "../../fixes/decisions/observe.ts";
import { needNothingDone, riskOfRefusal } from "../../fixes/decisions/refusal.ts";
import { passAsCallback, withContinuations } from "../../fixes/edit/callback.ts";
import { need, type Rewrite } from "../../fixes/edit/rewrite.ts";
import { isDeclaredAt } from "../../fixes/edit/visible.ts";
import { unsafeBecause, type Description } from "../../fixes/fix.ts";

/** Observes each input, and reads it again just before the write. */
export function guardWrite(rewrite: Rewrite, decision: StaleDecision): Description {
  const { act, inputs, handler, body } = decision;
  const call = withContinuations(act.site.end.node);
  // Thrown inside `guardEffect`, a refusal would count as an unknown outcome.
  const guard = isFunction(call.parent) ? callTaking(call.parent) : undefined;
  const write = guard && GUARDS_EFFECT.test(runtimeFunctionOf(refTo(guard, body)) ?? "") ? guard : call;
  needNothingDone(body, write);

  const observed = [...new Map(inputs.map((input) => [input.site, input])).values()].map((input) =>
    observe(rewrite, decision, input, write),
  );

  const needsLock = inputs.some(({ relation }) => relation === "same");
  const entries = [
    `action: ${rewrite.string(ownerName(act.site.call, handler))}`,
    `inputs: [${observed.join(", ")}]`,
    ...(needsLock ? [lockEntry(rewrite, body, act)] : []),
  ];
  need(
    isAwaited(write) || act.site.operations.every(isSynchronous) || write.parent?.type === "ReturnStatement",
    "notAwaited",
  );
  passAsCallback(rewrite, write, rewrite.imported("guardDecision", write), entries);
  const risk = riskOfRefusal(body, write, "the write is not made and a `StaleDecisionError` is thrown");
  return { title: "Check what was read again before the write", ...unsafeBecause(risk, needsLock && OTHER_WRITERS) };
}

/** Gives the name of the observation. */
function observe(rewrite: Rewrite, decision: StaleDecision, input: Input, write: Node): string {
  const fields = fieldsUsed(input);
  need(canReadAgain(decision.body, input, decision.act), "noSecondRead");
  need(comparesReliably(input, fields && input.uses), "unsteadyRead");
  const existing = observationOf(input);
  if (existing) {
    need(existing.variable && isDeclaredAt(rewrite.file, existing.variable, write), "resultOutOfReach");
    widenFields(rewrite, existing.call, fields);
    return existing.variable.id.name;
  }

  return observeRead(
    rewrite,
    decision.body,
    input,
    write,
    variableNameOf(input) ?? "input",
    fieldsOption(rewrite, fields),
  );
}

/** The members that the decision uses, or undefined if it uses the whole value. */
export function fieldsUsed({ uses, operation, site }: Input): string[] | undefined {
  const isDirect = sameRef(operation.call, site.call);
  const data = isDirect ? operation.known.spec.data : undefined;
  const paths = uses.map(({ path }) => (path.length === 0 && data ? data : path.join(".")));
  if (paths.includes("")) return undefined;
  // A response's status is always compared, and its fields are those of its body.
  const fields = [...new Set(paths)].filter(
    (path) => path !== "id" && !(isDirect && operation.known.request && path === "ok"),
  );
  const outermost = fields.filter((path) => !fields.some((other) => path.startsWith(`${other}.`)));
  // `observe` refuses a path that matches nothing, unless it is marked as one that may be absent.
  const isOptional = (path: string): boolean => uses.some((use, at) => paths[at] === path && mayBeAbsent(use.node));
  return outermost.length > 0 ? outermost.sort().map((path) => (isOptional(path) ? `${path}?` : path)) : undefined;
}

/** Whether the code allows for a missing value: it tests for one, or falls back from it. */
function mayBeAbsent(use: Node | undefined): boolean {
  const value = use && withWrappers(use);
  const parent = value?.parent;
  if (parent?.type === "BinaryExpression") {
    const isNothing = (side: Node): boolean =>
      side.type === "Literal"
        ? typeof side.value === "boolean" || side.value === null
        : accessPath(side)?.names[0] === "undefined";
    return isNothing(parent.left) || isNothing(parent.right);
  }
  if (parent?.type === "MemberExpression") return parent.optional;
  return /^(Logical|Unary|Conditional)Expression$|^IfStatement$/.test(parent?.type ?? "");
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
  need(fields && last, "observed");
  const missing = fields.filter(
    (field) => !list.elements.some((element) => stringOf(element)?.replace("?", "") === field.replace("?", "")),
  );
  if (missing.length > 0) rewrite.insert(endOf(last), missing.map((field) => `, ${rewrite.string(field)}`).join(""));
}
