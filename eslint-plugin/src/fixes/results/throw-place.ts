import type { Handler } from "../../analysis/handlers/handler.ts";
import { CLEANS_UP } from "../../analysis/heuristics/verbs.ts";
import { loopCallsTo, type LoopCall } from "../../analysis/keys/own-loops.ts";
import { onlyLogs } from "../../analysis/model/logging.ts";
import { functionsInSight } from "../../analysis/operations/callees.ts";
import type { SourceFile } from "../../analysis/source.ts";
import { canReach, catchesFor, statementsOf } from "../../analysis/syntax/control.ts";
import { variablesDeclaredBy } from "../../analysis/syntax/file-index.ts";
import {
  accessPath,
  ancestorsOf,
  argumentsOf,
  calleeName,
  calleeOf,
  contains,
  endOf,
  findAll,
  functionAround,
  isCall,
  isSameAccess,
  offsetsOf,
  startOf,
  unwrap,
  variablesIn,
} from "../../analysis/syntax/nodes.ts";
import type { CallNode, Node } from "../../analysis/syntax/nodes.ts";
import { isOlder } from "../../analysis/versions.ts";
import { withContinuations } from "../edit/callback.ts";
import { need } from "../edit/rewrite.ts";
import { rootBinding } from "../edit/visible.ts";

// Where a new throw may stand.

/** Whether the model never hears of what the tool throws. */
export function throwEndsRun(handler: Handler): boolean {
  const { spec, fn, framework } = handler;
  if (!framework && spec.kind === "tool") return loopCallsTo(handler).some((one) => hasNoCatch(one, handler));
  if (!spec.throwEndsRunBefore) return spec.throwEndsRun === true;
  const [name, since] = spec.throwEndsRunBefore;
  return isOlder(fn.frame.world.project.versionOf(fn.frame.file.path, name), since);
}

/** The program's own loop calls the tool itself, and nothing in that loop catches. */
const hasNoCatch = ({ call, loop }: LoopCall, { fn }: Handler): boolean =>
  functionsInSight(call).some(({ node }) => node === fn.node) &&
  withContinuations(call.node) === call.node &&
  !ancestorsOf(call.node, loop).some((outer) => outer.type === "TryStatement");

/** The statement after which a failed call is thrown for: past the logs of its result, and the clean-up. */
export function placeOfThrow(statement: Node, readsBody: boolean): Node {
  const all = (statement.parent && statementsOf(statement.parent)) ?? [];
  const results = new Set(variablesDeclaredBy(statement).map(({ name }) => name));
  const logsResult = (log: Node): boolean => onlyLogs(log) && variablesIn(log).some(({ name }) => results.has(name));
  let place = statement;
  for (const next of all.slice(all.indexOf(statement) + 1)) {
    const call = soleCallOf(next);
    if (next.type === "ExpressionStatement" && (logsResult(next) || (call && cleansUp(call)))) place = next;
    else if (readsBody || next.type !== "VariableDeclaration" || !call || calleeName(call) !== "text") break;
    for (const { name } of variablesDeclaredBy(next)) results.add(name);
  }
  needNoCleanUpAfter(place);
  return place;
}

/** A throw there must not leave open what the function goes on to close. */
export function needNoCleanUpAfter(place: Node, file?: SourceFile): void {
  const fn = functionAround(place);
  const cleanUps = fn ? findAll(fn, isCall).filter((call) => cleansUp(call) && functionAround(call) === fn) : [];
  const finalizers = ancestorsOf(place, fn).flatMap(
    (outer) => (outer.type === "TryStatement" && outer.finalizer) || [],
  );
  const afterThrow = [...finalizers, ...(fn ? catchesFor(place, fn) : [])];
  const runsAnyway = (call: CallNode): boolean =>
    cleanUps.some(
      (other) => isSameAccess(calleeOf(other), calleeOf(call)) && afterThrow.some((block) => contains(block, other)),
    );
  const isSkipped = (call: CallNode): boolean =>
    startOf(call) > startOf(place) && !contains(place, call) && canReach(place, call) && !runsAnyway(call);
  need(!cleanUps.some(isSkipped), "skipsCleanUp");
  need(!fn || !file || !forgetsStateAfter(place, fn, file), "skipsCleanUp");
}

/** `session = null` after a `try`: the code lets go of what it held, however the attempt ended. */
function forgetsStateAfter(place: Node, fn: Node, file: SourceFile): boolean {
  const outlivesCall = (target: Node): boolean => {
    const binding = rootBinding(file, target);
    return !!accessPath(target) && (!binding || !contains(fn, binding.id));
  };
  const forgets = (node: Node): node is Node =>
    node.type === "AssignmentExpression" &&
    /^(null|undefined|false)$/.test(file.text.slice(...offsetsOf(node.right))) &&
    outlivesCall(node.left);
  return findAll(fn, forgets).some((node) => startOf(node) > endOf(place) && canReach(place, node));
}

const cleansUp = (call: CallNode): boolean =>
  CLEANS_UP.test(calleeName(call) ?? "") && (calleeOf(call).type === "Identifier" || argumentsOf(call).length === 0);

function soleCallOf(statement: Node): CallNode | undefined {
  const value =
    statement.type === "ExpressionStatement"
      ? statement.expression
      : statement.type === "VariableDeclaration" && statement.declarations.length === 1
        ? statement.declarations[0]?.init
        : undefined;
  const inner = value ? unwrap(value) : undefined;
  return isCall(inner) ? inner : undefined;
}
