import { CLEANS_UP } from "../../analysis/heuristics/verbs.ts";
import { functionsInSight, isEveryday } from "../../analysis/operations/callees.ts";
import { isWrite, type KnownOperation } from "../../analysis/operations/operation.ts";
import { operationsAt } from "../../analysis/operations/reach.ts";
import { canReach, isAwaited, isLetGo, isReturned } from "../../analysis/syntax/control.ts";
import { indexOf } from "../../analysis/syntax/file-index.ts";
import {
  ancestorsOf,
  argumentsOf,
  awaitsIn,
  calleeName,
  contains,
  findAll,
  functionAround,
  isCall,
  isSameAccess,
  receiverOf,
  startOf,
  withWrappers,
  type CallNode,
  type Node,
} from "../../analysis/syntax/nodes.ts";
import { routeTo, type Frame, type Ref } from "../../analysis/values/frame.ts";
import { attempt, need } from "../../fixes/edit/rewrite.ts";
import { unsafeBecause, type Repair } from "../../fixes/fix.ts";

/** Work that nothing waits for before a `finally` closes, or gives back, the connection that it uses. */
export interface ClosedEarly {
  readonly at: Ref<CallNode>;
  readonly effect: KnownOperation;
  readonly closing: Ref<CallNode>;
}

export const closedEarlyIn = (frame: Frame): ClosedEarly[] =>
  indexOf(frame.file).calls.flatMap((node) => {
    const statement = CLEANS_UP.test(calleeName(node) ?? "") ? tryEndingIn(node) : undefined;
    const connection = statement && receiverOf(node);
    if (!statement || !connection) return [];
    return findAll(statement, isCall).flatMap((work) => {
      const isLeft = !isAwaited(work) && (isLetGo(work) || isReturned(work)) && !isEveryday(work);
      const effect =
        isLeft && functionAround(work) === functionAround(node) && writeOn(connection, { node: work, frame });
      return effect ? { at: { node: work, frame }, effect, closing: { node, frame } } : [];
    });
  });

/** The block of the `try` in whose `finally` the call lies. */
function tryEndingIn(call: Node): Node | undefined {
  const statement = ancestorsOf(call, functionAround(call)).find(
    (outer) => outer.type === "TryStatement" && !!outer.finalizer && contains(outer.finalizer, call),
  );
  return statement?.type === "TryStatement" ? statement.block : undefined;
}

/** Only what the helper does after its first wait meets the closed connection. */
function writeOn(connection: Node, work: Ref<CallNode>): KnownOperation | undefined {
  if (!argumentsOf(work.node).some((value) => isSameAccess(value, connection))) return undefined;
  const waits = functionsInSight(work).flatMap((fn) => awaitsIn(fn.node));
  return operationsAt(work)
    .filter(isWrite)
    .find((write) => {
      const step = routeTo(write.call)[work.frame.depth + 1];
      return !!step && waits.some((wait) => !contains(wait, step.node) && canReach(wait, step.node));
    });
}

export const waitBeforeClosing = ({ at: { node, frame } }: ClosedEarly): Repair =>
  attempt(frame, (rewrite) => {
    const value = withWrappers(node);
    need(functionAround(node)?.async, "notAsync");
    need(/^(Expression|Return)Statement$/.test(value.parent?.type ?? ""), "promiseInUse");
    rewrite.insert(startOf(value), "await ");
    return {
      title: "Wait for it",
      ...unsafeBecause(
        "The connection is now held as long as this work takes, and a `catch` around it now gets its failure.",
      ),
    };
  });
