import type { TSESTree } from "@typescript-eslint/utils";
import { callsIn } from "../../analysis/handlers/callbacks.ts";
import { handlersIn } from "../../analysis/handlers/find.ts";
import { SUCCESS_FLAG } from "../../analysis/heuristics/failures.ts";
import { failurePathOf } from "../../analysis/model/failure-path.ts";
import { forwardUsesOf } from "../../analysis/model/forward-uses.ts";
import { onlyLogs } from "../../analysis/model/logging.ts";
import { isPickedAtRunTime, mayHoldToolCalls, runsUnseenTool } from "../../analysis/model/tool-calls.ts";
import { isBookkeeping } from "../../analysis/operations/bookkeeping.ts";
import { functionsCalledBy } from "../../analysis/operations/callees.ts";
import { isWrite, operationOf } from "../../analysis/operations/operation.ts";
import { operationsIn } from "../../analysis/operations/reach.ts";
import { meansFailure, waysOut } from "../../analysis/results/ways-out.ts";
import { catchAround, conditionsOn, statementsOf } from "../../analysis/syntax/control.ts";
import { indexOf, returnedBy } from "../../analysis/syntax/file-index.ts";
import {
  accessPath,
  argumentsOf,
  callTaking,
  calleeName,
  closest,
  contains,
  dottedCalleeName,
  findAll,
  functionAround,
  isCall,
  isFunction,
  keyName,
  propertyNamed,
  receiverOf,
  stringOf,
  unwrap,
} from "../../analysis/syntax/nodes.ts";
import type { CallNode, Node } from "../../analysis/syntax/nodes.ts";
import { bindingOf } from "../../analysis/syntax/scope.ts";
import { enter, perFile, refTo, type Frame, type Ref } from "../../analysis/values/frame.ts";
import { calleesOf, resolve } from "../../analysis/values/resolve.ts";
import { valuesPassedFor } from "../../analysis/links/as-called.ts";
import { memberNames } from "../../analysis/values/types.ts";
import { ERROR_FLAGS, RESULT_MESSAGES } from "../../catalog/outcome-words.ts";

// What a dispatcher makes of the outcome of the tool that it has run.

export interface MisreportedResult {
  /** `caught`: it is made from an error. `relayed`: from another result, less its flag. `missing`: a failure gets none. */
  readonly kind: "caught" | "relayed" | "missing";
  readonly at: Ref;
  /** The call that can fail, or what passes its failure over. */
  readonly cause: Ref;
  readonly flag: string;
}

const formOf = (object: Node): (typeof RESULT_MESSAGES)[number] | undefined =>
  RESULT_MESSAGES.find(
    ({ id, type }) => propertyNamed(object, id) && (!type || stringOf(propertyNamed(object, "type")?.value) === type),
  );

const messagesIn = perFile(({ file }): Node[] => indexOf(file).objects.filter(formOf));

export function misreportedResultsIn(frame: Frame): MisreportedResult[] {
  const answers = handlersIn(frame)
    .filter(({ spec, fn }) => spec.result === "mcp" && fn.frame.file === frame.file)
    .flatMap(({ fn }) => waysOut(fn).map(unwrap));
  const fixed = indexOf(frame.file).objects.filter((node) => isFalse(propertyNamed(node, "isError")?.value));
  const flagged = [...new Set([...answers, ...fixed, ...messagesIn(frame).filter((node) => formOf(node)?.flag)])];
  return [
    ...flagged.flatMap((node) => unflagged({ node, frame }, formOf(node)?.flag ?? "isError") ?? []),
    ...(mayHoldToolCalls(frame) ? indexOf(frame.file).objects : []).flatMap((node) => stamped({ node, frame }) ?? []),
    ...messagesIn(frame).flatMap((node) => missing({ node, frame }) ?? []),
  ];
}

const isFalse = (node: Node | undefined): boolean => node?.type === "Literal" && node.value === false;

function unflagged(at: Ref, flag: string): MisreportedResult | undefined {
  const { node } = at;
  const [fn, value] = [functionAround(node), propertyNamed(node, flag)?.value];
  if (!fn || node.type !== "ObjectExpression") return undefined;
  const spreads = node.properties.flatMap((entry) => (entry.type === "SpreadElement" ? entry.argument : []));
  if (value ? !isFalse(value) : spreads.length > 0) return undefined;
  const clause = catchAround(node, fn);
  if (clause) {
    const body = refTo(fn, at);
    const isCaught = (call: Ref): boolean => failurePathOf(call, fn).caught?.by.node === clause;
    const calls = callsIn(body)
      .map((call) => refTo(call, at))
      .filter(isCaught);
    // A tool's own writes are judged with its other answers.
    const cause = formOf(node)
      ? (operationsIn(body).find((one) => isWrite(one) && !isBookkeeping(one) && isCaught(one.end))?.call ??
        calls.find(runsUnseenTool))
      : calls.find(isPickedAtRunTime);
    return cause && { kind: "caught", at, cause, flag };
  }
  const cause = [propertyNamed(node, "content")?.value, ...spreads]
    .flatMap((part) => (part && resultHolding(refTo(part, at), part.parent?.type === "SpreadElement")) ?? [])
    // A call of another program's tool is reported where its flag goes unread.
    .find((call) => !operationOf(call) && givesToolResult(call, !!value) && !isFlagRead(call));
  return cause && { kind: "relayed", at, cause, flag };
}

/** `{ ok: true, output: result.text }`, where the file's type for such a result has a flag of its own. */
function stamped(at: Ref<TSESTree.ObjectExpression>): MisreportedResult | undefined {
  const flag = propertyNamed(at.node, SUCCESS_FLAG);
  if (flag?.value.type !== "Literal" || flag.value.value !== true) return undefined;
  for (const entry of at.node.properties) {
    const path = entry.type === "Property" ? accessPath(entry.value) : undefined;
    const [, member, further] = path?.names ?? [];
    const cause = path && member && !further ? resultHolding(refTo(path.root, at), true) : undefined;
    const isItsType = (names: readonly string[]): boolean =>
      names.includes(member ?? "") && names.some((name) => ERROR_FLAGS.includes(name));
    if (!cause || operationOf(cause) || !runsUnseenTool(cause) || isFlagRead(cause)) continue;
    if ([...indexOf(at.frame.file).types.values()].map(memberNames).some(isItsType))
      return { kind: "relayed", at, cause, flag: keyName(flag) ?? "" };
  }
  return undefined;
}

/** Beside a flag that is fixed, a function that is passed in counts as a tool too. */
function givesToolResult(call: Ref<CallNode>, isFlagFixed: boolean): boolean {
  if (
    runsUnseenTool(call) ||
    (isFlagFixed && calleesOf(call).some(({ kind, path }) => kind === "parameter" && path.length === 0))
  )
    return true;
  return functionsCalledBy(call).some((helper) => {
    const frame = enter(helper, call);
    return returnedBy(helper.frame.file, helper.node).some((value) => {
      const node = unwrap(value);
      const inner = frame && (isCall(node) ? { node, frame } : resultHolding({ node, frame }, true));
      return !!inner && !operationOf(inner) && givesToolResult(inner, isFlagFixed);
    });
  });
}

/** The call whose result this is, or whose result's `content`. */
function resultHolding(value: Ref, isWhole: boolean): Ref<CallNode> | undefined {
  const node = unwrap(value.node);
  const path = accessPath(node.type === "LogicalExpression" ? node.left : node);
  if (path?.root.type !== "Identifier" || (!isWhole && path.names.at(-1) !== "content")) return undefined;
  const binding = bindingOf(value.frame.file, path.root);
  if (binding?.kind === "parameter") {
    const passed = isWhole ? [] : valuesPassedFor(refTo(binding.id, value));
    return passed.flatMap((given) => resultHolding(given, true) ?? [])[0];
  }
  const until = ({ node }: Ref): boolean => {
    const call = unwrap(node);
    return isCall(call) && dottedCalleeName(call) !== "Promise.all";
  };
  const [origin, ...others] = resolve(refTo(path.root, value), [], { until });
  if (origin?.kind !== "expression" || others.length > 0) return undefined;
  const call = unwrap(origin.ref.node);
  return isCall(call) ? refTo(call, origin.ref) : undefined;
}

const isFlagRead = (call: Ref): boolean =>
  forwardUsesOf(call).some(
    ({ kind, members: [first], ref, isFollowed }) =>
      ERROR_FLAGS.includes(first ?? "") ||
      (!first && kind === "argument" && !isFollowed && !onlyLogs(callTaking(ref.node) ?? ref.node)),
  );

/** The only result that a loop over calls makes, where a failed call goes round it. */
function missing(at: Ref): MisreportedResult | undefined {
  const { node, frame } = at;
  const each = closest(node, (outer) => /^For(Of)?Statement$/.test(outer.type) || isFunction(outer));
  const outerCall = isFunction(each) ? callTaking(each) : undefined;
  if (!each || (isFunction(each) && !outerCall)) return undefined;
  const owner = functionAround(each) ?? frame.file.ast;
  if (messagesIn(frame).some((other) => other !== node && contains(owner, other))) return undefined;
  const cause = skippingTest(node, each) ?? skippingCatch(node, each) ?? (outerCall && skippingFilter(outerCall));
  return cause && { kind: "missing", at, cause: refTo(cause, at), flag: "" };
}

/** Whether code does no more than log and go on to the next call. */
const passesOver = (code: Node | null): boolean =>
  !code ||
  (statementsOf(code) ?? [code]).every(
    (one) =>
      one.type === "ContinueStatement" ||
      (one.type === "ReturnStatement" ? onlyLogs(one.argument ?? code) || !one.argument : onlyLogs(one)),
  );

function holdsOnFailure(test: Node): boolean | undefined {
  const node = unwrap(test);
  const state = node.type === "BinaryExpression" ? stringOf(node.right) : undefined;
  if (node.type !== "BinaryExpression" || (state !== "fulfilled" && state !== "rejected")) return meansFailure(test);
  return (state === "rejected") === node.operator.startsWith("=");
}

const skippingTest = (result: Node, each: Node): Node | undefined =>
  conditionsOn(result, each).find(({ test, outcome }) => {
    const { parent } = test;
    if (parent?.type !== "IfStatement" || outcome === undefined || holdsOnFailure(test) !== !outcome) return false;
    return passesOver(outcome ? parent.alternate : parent.consequent);
  })?.test;

function skippingCatch(result: Node, each: Node): Node | undefined {
  const isSkipping = (statement: Node): statement is Node => {
    if (statement.type !== "TryStatement" || !statement.handler || !passesOver(statement.handler.body)) return false;
    const jumps = statement.handler.body.body.some(({ type }) => /^(Continue|Return)/.test(type));
    const waits = findAll(statement.block, (node) => node.type === "AwaitExpression").length > 0;
    return waits && (contains(statement.block, result) || jumps);
  };
  const [statement] = findAll(each, isSkipping);
  return statement?.type === "TryStatement" ? (statement.handler ?? undefined) : undefined;
}

/** `settled.filter(({ status }) => status === "fulfilled").map(…)` */
function skippingFilter(map: CallNode): Node | undefined {
  const filter = receiverOf(map);
  const [test] = isCall(filter) && calleeName(filter) === "filter" ? argumentsOf(filter) : [];
  return isFunction(test) && holdsOnFailure(test.body) === false ? test : undefined;
}
