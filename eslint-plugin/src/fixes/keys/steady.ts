import { inputPathOf, parameterSlotOf, type Handler } from "../../analysis/handlers/handler.ts";
import { isRetryLoop } from "../../analysis/handlers/retries.ts";
import { ID_FIELD, PARTY_FIELD } from "../../analysis/heuristics/fields.ts";
import { MAKES_NEW } from "../../analysis/heuristics/key-values.ts";
import { PURE_GLOBAL, PURE_METHOD } from "../../analysis/heuristics/pure-calls.ts";
import { WRITE_VERB } from "../../analysis/heuristics/verbs.ts";
import { changesOnRetry, isKeptByStep } from "../../analysis/keys/instability.ts";
import { sdksOf } from "../../analysis/operations/api.ts";
import { isWrite, operationOf } from "../../analysis/operations/operation.ts";
import { conditionsOn, isAwaited, isLetGo } from "../../analysis/syntax/control.ts";
import { accessPath, calleeName, functionAround, isCall } from "../../analysis/syntax/nodes.ts";
import type { CallNode, Node } from "../../analysis/syntax/nodes.ts";
import { writesTo } from "../../analysis/syntax/scope.ts";
import { derivesFrom } from "../../analysis/values/flow.ts";
import { refTo, remembered, type Ref } from "../../analysis/values/frame.ts";
import { callsIn, isUntraced, stopsOn, type Origin } from "../../analysis/values/origin.ts";
import { resolve } from "../../analysis/values/resolve.ts";
import { wordsIn } from "../../catalog/words.ts";
import { rootBinding } from "../edit/visible.ts";

// A key may hold only what a retry keeps. That is proved, never assumed: what unknown code gives may differ next time.

/** The expressions whose value follows from parts that `trace` goes on to. */
const MADE_OF_PARTS =
  /Literal$|^(Binary|Unary|Logical|Conditional|Array|Object|Function|ArrowFunction)Expression$|^FunctionDeclaration$/;

/** Many ways to a value pass the same choice. */
const isChanging = remembered((choice: Ref): boolean => changesOnRetry(choice, undefined));

/**
 * Whether a part of the value is looked up anew on each try: in a store, by unknown code, or in shared state.
 * What `isGiven` accepts is not looked into.
 */
export function isReadAgain(value: Ref, isGiven: (ref: Ref) => boolean = () => false, seen = new Set<Node>()): boolean {
  if (seen.has(value.node)) return false;
  seen.add(value.node);
  const steers = (choice: Ref): boolean => isChanging(choice) || isReadAgain(choice, isGiven, seen);
  const isOpen = (origin: Origin): boolean =>
    !(origin.kind === "expression" && isGiven(origin.ref)) && !isKeptByStep(origin, value);
  const isRead = (origin: Origin): boolean =>
    isUntraced(origin) ||
    (origin.kind === "expression" && !MADE_OF_PARTS.test(origin.ref.node.type) && !countsTurns(origin.ref.node)) ||
    passesSharedState(origin) ||
    callsIn(origin.path).some((call) => looksUp(call, origin)) ||
    stopsOn(origin.trail).some(({ ref }) => choicesAt(ref).some((node) => steers(refTo(node, ref))));
  return derivesFrom(value, (origin) => isOpen(origin) && isRead(origin), { until: isGiven }, isOpen);
}

/** Whether the value holds what a framework keeps about a run beside its input, such as a job or its last error. */
export function isRunState(value: Ref, handler: Handler | undefined): boolean {
  if (!handler || handler.spec.kind === "tool") return false;
  const isState = (origin: Origin): boolean =>
    origin.kind === "parameter" &&
    callsIn(origin.path).length === 0 &&
    parameterSlotOf(handler, origin) !== undefined &&
    !inputPathOf(handler, origin);
  return !isIdentity(value) && derivesFrom(value, isState, {}, ({ kind }) => kind === "expression");
}

/** Whether a member of an object at the top of a file may differ between calls: a getter gives it, or other code fills it in. */
export function mayBeSetElsewhere(member: Ref): boolean {
  const binding = rootBinding(member.frame.file, member.node);
  const isConstant = (origin: Origin): boolean =>
    origin.kind === "expression"
      ? origin.ref.node.type === "Literal" && !!origin.ref.node.value
      : !callsIn(origin.path).some((call) => functionAround(call.node));
  return binding !== undefined && !resolve(member).every(isConstant);
}

/** The `i++` of a loop, which counts the same way on each try. */
const countsTurns = ({ parent }: Node): boolean => parent?.type === "ForStatement" && !isRetryLoop(parent);

/** What decides that the value is this one and no other: the test of a branch, or the index into a table. */
function choicesAt({ node }: Ref): Node[] {
  if (node.type === "ConditionalExpression") return [node.test];
  if (node.type === "LogicalExpression") return [node.left];
  if (node.type === "MemberExpression") return node.computed ? [node.property] : [];
  const { parent } = node;
  const isStored = parent?.type === "AssignmentExpression" || (isCall(parent) && isLetGo(parent));
  if (!isStored && parent?.type !== "ReturnStatement") return [];
  const conditions = conditionsOn(node, functionAround(node) ?? node);
  return conditions.flatMap(({ test, encloses }) => (encloses || !isStored ? test : []));
}

function looksUp({ node }: Ref<CallNode>, origin: Origin): boolean {
  // At the top of a file it runs once, and its result may be a table that other code fills.
  if (!functionAround(node)) return false;
  if (isAwaited(node)) return true;
  if (sdksOf(origin).some((sdk) => sdk.deterministic)) return false;
  const isShared = callsIn(origin.path).some((call) => !functionAround(call.node));
  if (origin.kind === "global") return isShared || !PURE_GLOBAL.test(origin.name);
  const name = calleeName(node) ?? "";
  const isOnData = origin.kind === "expression" || (origin.kind === "parameter" && name !== "get");
  return isShared || !isOnData || !PURE_METHOD.test(name);
}

/** A variable at the top of a file, or a field of an object, that some function writes. */
function passesSharedState({ trail }: Origin): boolean {
  return stopsOn(trail).some(({ ref: { node, frame } }) => {
    if (node.parent?.type === "AssignmentExpression" && accessPath(node.parent.left)?.root.type === "ThisExpression") {
      const method = functionAround(node)?.parent;
      return method?.type !== "MethodDefinition" || method.kind !== "constructor";
    }
    const binding = node.type === "Identifier" ? rootBinding(frame.file, node) : undefined;
    if (binding?.scope !== frame.file.ast) return false;
    return binding.kind === "let" || writesTo(frame.file, binding).some((write) => functionAround(write.node));
  });
}

/** Whether a value that is looked up says who or which, so that it stays the same. The id of a new record does not. */
export function isIdentity(value: Ref): boolean {
  const name = accessPath(value.node)?.names.at(-1) ?? "";
  return (ID_FIELD.test(name) || PARTY_FIELD.test(name)) && !isMadeOnTheWay(value);
}

export function isMadeOnTheWay(value: Ref): boolean {
  const makes = (call: Ref<CallNode>): boolean => {
    const [operation, [verb = ""]] = [operationOf(call), wordsIn(calleeName(call.node) ?? "")];
    return operation ? isWrite(operation) : WRITE_VERB.test(verb) || MAKES_NEW.test(verb);
  };
  return resolve(value).some(({ path }) => callsIn(path).some((call) => functionAround(call.node) && makes(call)));
}
