import type { Handler } from "../../analysis/handlers/handler.ts";
import { ID_OF_CALL } from "../../analysis/heuristics/host-loop.ts";
import { inputSourcesOf, loopCallsTo, type LoopCall } from "../../analysis/keys/own-loops.ts";
import { retryOfFailed } from "../../analysis/keys/retrying.ts";
import { isRuntimeCall } from "../../analysis/keys/runtime-calls.ts";
import { startsWithoutTurn } from "../../analysis/keys/starts.ts";
import { isInGuardedCall } from "../../analysis/keys/workflows.ts";
import { isAwaited, isReturned, statementsOf } from "../../analysis/syntax/control.ts";
import { namesBoundBy, variablesDeclaredBy } from "../../analysis/syntax/file-index.ts";
import {
  accessPath,
  argumentsOf,
  calleeOf,
  endOf,
  findAll,
  isCall,
  startOf,
  withoutCasts,
} from "../../analysis/syntax/nodes.ts";
import type { CallNode, Node } from "../../analysis/syntax/nodes.ts";
import { bindingOf, declaredValueOf, placeInPattern } from "../../analysis/syntax/scope.ts";
import { refTo, type Ref } from "../../analysis/values/frame.ts";
import { accessesIn, fragileAccesses, holds, withContinuations, wrapInCallback } from "../edit/callback.ts";
import { need, type Rewrite } from "../edit/rewrite.ts";
import { isDeclaredAt, rootBinding } from "../edit/visible.ts";
import { loadStore } from "./store.ts";
import { idsAt } from "./turn-ids.ts";
import { setTurn } from "./turn.ts";

/** Puts `guardToolCall` around each call by which the program's own loops run the tool. False if there is no such loop. */
export function guardLoopCalls(from: Rewrite, handler: Handler): boolean {
  const calls = loopCallsTo(handler);
  for (const one of calls)
    if (!isInGuardedCall(one.call) && from.isFirst("adapter", one.call.node)) guard(from.at(one.call), one);
  return calls.length > 0;
}

function guard(rewrite: Rewrite, loopCall: LoopCall): void {
  const { call } = loopCall;
  // The guard gives a promise, whatever the tool does.
  const whole = withContinuations(call.node);
  need(isAwaited(whole) || isReturned(whole), "notAwaited");
  need(!holds(call.node, /^(Await|Yield)Expression$/) && !answersWithId(loopCall), "ownLoop");
  const { code, parameter, replaced } = inputOf(rewrite, loopCall);
  const turn = turnOf(rewrite, loopCall);
  const entry = (name: string, value: string): string => (name === value ? name : `${name}: ${value}`);
  const entries = [entry("turn", turn), entry("tool", nameOf(rewrite, loopCall)), entry("input", code)];
  const isInput = (access: Node): boolean => takesFromModel(access, loopCall);
  wrapInCallback(rewrite, call.node, rewrite.imported("guardToolCall", call.node), entries, parameter, isInput);
  if (replaced) rewrite.moveOut(replaced, parameter);
  loadStore(rewrite, call.frame);
}

const takesFromModel = (node: Node, { call, loop }: LoopCall): boolean =>
  inputSourcesOf(refTo(node, call), loop).length > 0;

interface Input {
  readonly code: string;
  /** What the callback calls it. */
  readonly parameter: string;
  /** The expression that the parameter stands for, unless it hides variables of the same names. */
  readonly replaced?: Node;
}

/** It must hold all that the call takes from the model, or two calls that differ would count as one. */
function inputOf(rewrite: Rewrite, loopCall: LoopCall): Input {
  const { call } = loopCall;
  const isFromModel = (node: Node): boolean => takesFromModel(node, loopCall);
  const [first, ...others] = argumentsOf(call.node).filter(isFromModel);
  need(first && !accessesIn(calleeOf(call.node)).some(isFromModel), "ownLoop");
  const accesses = [first, ...others].flatMap(accessesIn).filter(isFromModel);
  const roots = accesses.flatMap((access) => accessPath(access)?.root ?? []);
  if (roots.every((root) => root.type === "Identifier" && isFromModel(root))) {
    const names = [...new Set(roots.map((root) => rewrite.source(root)))];
    need(!roots.some((root) => holdsId(declaredValueOf(rewrite.file, root), loopCall)), "ownLoop");
    const code = names.length === 1 ? names.join() : `{ ${names.join(", ")} }`;
    // A variable's own members may have been narrowed, which a new parameter's are not.
    need(names.length > 0 && fragileAccesses(rewrite, [call.node]).every(isWholeOr(isFromModel)), "narrowed");
    return { code, parameter: code };
  }
  need(others.length === 0 && first.type !== "SpreadElement" && !holdsId(first, loopCall), "ownLoop");
  return { code: rewrite.source(first), parameter: rewrite.localName("input", call.node), replaced: first };
}

const isWholeOr =
  (isFromModel: (node: Node) => boolean) =>
  (access: Node): boolean =>
    withoutCasts(access).type === "Identifier" || !isFromModel(access);

/** The `name` beside the input in the model's answer. */
function nameOf(rewrite: Rewrite, { call, source }: LoopCall): string {
  const { file } = rewrite;
  const binding = rootBinding(file, source);
  need(binding && isDeclaredAt(file, binding, call.node), "ownLoop");
  if (source.type === "MemberExpression") return `${rewrite.source(source.object)}${source.optional ? "?" : ""}.name`;
  const { pattern, path } = placeInPattern(binding.id);
  const wanted = [...path.slice(0, -1), "name"].join();
  const sibling = namesBoundBy(pattern).find((id) => placeInPattern(id).path.join() === wanted);
  need(sibling, "ownLoop");
  return sibling.name;
}

const isIdOfCall = (access: Node, { call: { frame }, source }: LoopCall): boolean =>
  ID_OF_CALL.test(accessPath(access)?.names.at(-1) ?? "") &&
  rootBinding(frame.file, access)?.declaration === rootBinding(frame.file, source)?.declaration;

/** Whether some code takes the tool call's id, or the whole call. Each try has another. */
function holdsId(code: Node, loopCall: LoopCall): boolean {
  const { call, source } = loopCall;
  const item = source.type === "MemberExpression" ? rootBinding(call.frame.file, source) : undefined;
  const isItem = (access: Node): boolean =>
    access.type === "Identifier" && !!item && bindingOf(call.frame.file, access) === item;
  return accessesIn(code).some((access) => isItem(access) || isIdOfCall(access, loopCall));
}

/** A callee that gets the id may put it into its answer, and an answer from the record has the first call's. */
const answersWithId = (loopCall: LoopCall): boolean =>
  argumentsOf(loopCall.call.node).some((value) =>
    holdsId(declaredValueOf(loopCall.call.frame.file, value), loopCall),
  ) && !accessesIn(loopCall.loop).some((one) => isIdOfCall(one, loopCall) && startOf(one) >= endOf(loopCall.call.node));

/** The variable for this run of the loop, which is declared before it if it is not there yet. */
function turnOf(rewrite: Rewrite, { call, loop }: LoopCall): string {
  const statement = loop.parent?.type === "LabeledStatement" ? loop.parent : loop;
  const siblings = statement.parent && statementsOf(statement.parent);
  need(siblings, "conditional");
  const isNewTurn = (node: Node): node is CallNode => isCall(node) && isRuntimeCall(refTo(node, call), "newTurn");
  const [present] = variablesDeclaredBy(
    siblings.findLast((one) => endOf(one) <= startOf(statement) && findAll(one, isNewTurn).length > 0),
  );
  if (present) return present.name;
  return rewrite.once("new turn", loop, () => declareTurn(rewrite, refTo(statement, call)));
}

function declareTurn(rewrite: Rewrite, loop: Ref): string {
  const lacking = startsWithoutTurn(loop);
  const ids = lacking.length > 0 ? idsAt(loop) : [];
  // With no ids, each attempt of a retried turn would be a turn of its own, and act again.
  const isRetried = lacking.some(({ way }) => way.slice(0, -1).some(retryOfFailed));
  need(ids.length > 1 || setTurn(rewrite, loop) || !isRetried, "retriedTurn");
  const name = rewrite.freshName("turn", loop.node);
  const code = `${rewrite.imported("newTurn", loop.node)}(${ids.length > 0 ? `{ ${ids.join(", ")} }` : ""})`;
  rewrite.addBefore(loop.node, `const ${name} = ${code}`);
  return name;
}
