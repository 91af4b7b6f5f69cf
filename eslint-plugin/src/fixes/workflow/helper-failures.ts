import type { TSESTree } from "@typescript-eslint/utils";
import { LOST_REPLY, VERDICT_IN_BODY } from "../../analysis/heuristics/failures.ts";
import type { KnownOperation } from "../../analysis/operations/operation.ts";
import {
  catchAround,
  catchesFor,
  conditionsOn,
  isReturned,
  leaves,
  type Condition,
} from "../../analysis/syntax/control.ts";
import { indexOf } from "../../analysis/syntax/file-index.ts";
import {
  accessPath,
  argumentsOf,
  calleeName,
  calleeOf,
  contains,
  dottedCalleeName,
  endOf,
  findAll,
  functionAround,
  isCall,
  isFunction,
  spells,
  startOf,
  variablesIn,
  withWrappers,
  type Node,
} from "../../analysis/syntax/nodes.ts";
import { variableHolding } from "../../analysis/syntax/scope.ts";
import { refTo, routeTo, type Ref } from "../../analysis/values/frame.ts";
import { resolve } from "../../analysis/values/resolve.ts";
import { need, type Rewrite } from "../edit/rewrite.ts";
import { returnsIn } from "../edit/statements.ts";

// A step around a helper sees only what that throws.

/** Sees to it that a failure comes out of the helper around `stop` as an error, and a refusal with its status. */
export function passFailureOn(from: Rewrite, stop: Ref, operation: KnownOperation): void {
  const { node, frame } = stop;
  const fn = functionAround(node);
  need(fn && catchesFor(node, fn).every(throwsOn), "hidesFailure");
  if (node !== operation.end.node || operation.known.sdk.failure !== "status" || isReturned(node)) return;

  const response = variableHolding(frame.file, node);
  const givesResponse = returnsIn(fn.body).every(
    ({ argument }) => argument?.type === "Identifier" && argument.name === response?.id.name,
  );
  const later = throwsIn(fn.body).filter((exit) => startOf(exit) > endOf(node) && !isInCatch(exit, fn));
  need(response && (later.length > 0 || givesResponse), "hidesFailure");
  const rewrite = from.at(stop);
  for (const { argument } of later.filter((exit) => answersStatus(exit, stop))) {
    const isInReach = contains(response.scope, argument);
    if (isInReach && !hasStatus(refTo(argument, stop)) && rewrite.isFirst("status", argument))
      rewrite.wrap(argument, "Object.assign(", `, { status: ${response.id.name}.status })`);
  }
}

/** Whether the helpers inside a step have errors of their own: from a sign-in first, a client's hook, a body's code, or a `catch`. */
export const mayFailInOwnWords = ({ end }: KnownOperation, site: Ref): boolean =>
  spells(end.frame.file.ast, /^(interceptors|beforeRequest)$/) ||
  routeTo(end)
    .filter(({ frame }) => frame.depth > site.frame.depth)
    .some((stop) => {
      const fn = stop.frame.call?.fn ?? stop.node;
      const isBefore = (one: Node): one is Node =>
        one.type === "AwaitExpression" && (endOf(one) <= startOf(stop.node) || contains(stop.node, one));
      const isOwn = (exit: TSESTree.ThrowStatement): boolean =>
        exit.argument.type !== "Identifier" && !answersStatus(exit, stop);
      return findAll(fn, isBefore).length > 0 || throwsIn(fn).some(isOwn);
    });

/** Whether the helper goes on to throw for a refusal in the reply's body. A step inside it would store that reply as done. */
export function refusesByBody(stop: Ref, { known }: KnownOperation): boolean {
  const fn = known.request && stop.frame.call?.fn;
  const testsBody = ({ test, encloses }: Condition): boolean =>
    encloses && startOf(test) > endOf(stop.node) && spells(test, VERDICT_IN_BODY);
  const isRefusal = (exit: Node): boolean =>
    !!fn && !isInCatch(exit, fn) && !answersStatus(exit, stop) && conditionsOn(exit, fn).some(testsBody);
  return !!fn && throwsIn(fn.body).some(isRefusal);
}

const throwsIn = (code: Node): TSESTree.ThrowStatement[] =>
  findAll(code, (node): node is TSESTree.ThrowStatement => node.type === "ThrowStatement");

const isInCatch = (node: Node, fn: Node): boolean => catchAround(node, fn) !== undefined;

/** It throws its error again, or others that still tell a lost reply from a refusal. */
function throwsOn({ body, param }: TSESTree.CatchClause): boolean {
  return leaves(body) && returnsIn(body).length === 0 && keepsTheCause(body, param ?? undefined);
}

function keepsTheCause(body: Node, param: Node | undefined): boolean {
  const name = param?.type === "Identifier" ? param.name : undefined;
  const tellsOfError = ({ argument }: TSESTree.ThrowStatement): boolean =>
    argument.type === "Identifier" || variablesIn(argument).some((variable) => variable.name === name);
  const hasReply = (exit: Node): boolean =>
    conditionsOn(exit, body).some(
      ({ test, outcome }) => outcome !== false && spells(test, /^(response|status(Code)?)$/),
    );
  const isClear = (exit: TSESTree.ThrowStatement): boolean =>
    tellsOfError(exit) || hasReply(exit) || spells(exit, LOST_REPLY);
  return throwsIn(body).some(tellsOfError) && throwsIn(body).every(isClear);
}

/** A client's hook may put words of its own in the place of a lost reply. */
export function needHooksKeepCause({ end }: KnownOperation): void {
  const hooks = indexOf(end.frame.file).calls.flatMap((call) => {
    const [, onError] = /\binterceptors\.response\.use$/.test(dottedCalleeName(call) ?? "") ? argumentsOf(call) : [];
    return isFunction(onError) && throwsIn(onError).length > 0 ? onError : [];
  });
  need(
    hooks.every(({ body, params }) => keepsTheCause(body, params[0])),
    "hidesFailure",
  );
}

/** Whether a test of the response's status leads to this throw. */
function answersStatus(exit: Node, { node, frame }: Ref): boolean {
  const name = variableHolding(frame.file, node)?.id.name ?? assignedName(node);
  const isStatus = (part: Node): part is Node => {
    const [root, member = "", deeper] = (part.type === "MemberExpression" && accessPath(part)?.names) || [];
    return root !== undefined && root === name && /^(ok|status)$/.test(member) && !deeper;
  };
  // Past the branch that throws for a bad status, the status is good.
  const followsThrow = ({ test, outcome }: Condition): boolean =>
    outcome === false && test.parent?.type === "IfStatement" && returnsIn(test.parent.consequent).length === 0;
  return conditionsOn(exit, functionAround(node) ?? exit).some(
    (condition) => findAll(condition.test, isStatus).length > 0 && !followsThrow(condition),
  );
}

/** The `response` of `response = await send()`. */
function assignedName(call: Node): string | undefined {
  const { parent } = withWrappers(call);
  return parent?.type === "AssignmentExpression" && parent.left.type === "Identifier" ? parent.left.name : undefined;
}

function hasStatus(error: Ref): boolean {
  const { node } = error;
  if (!isCall(node)) return true;
  if (
    calleeName(node) === "assign" ||
    argumentsOf(node).some((one) => one.type === "ObjectExpression" && spells(one, /^cause$/))
  )
    return true;
  return resolve(refTo(calleeOf(node), error)).some(
    (origin) => origin.kind === "expression" && spells(origin.ref.node, /^status(Code)?$/),
  );
}
