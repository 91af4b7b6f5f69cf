import type { DroppedAction } from "../../analysis/actions/dropped-actions.ts";
import { linksAfter } from "../../analysis/operations/api.ts";
import { holdsAllWork, onlyLogs } from "../../analysis/results/effects.ts";
import { failureSignOf } from "../../analysis/results/unread-failures.ts";
import { isAwaited, statementAround } from "../../analysis/syntax/control.ts";
import {
  argumentsOf,
  calleeName,
  calleeOf,
  endOf,
  functionAround,
  isFunction,
  receiverOf,
  startOf,
  withWrappers,
} from "../../analysis/syntax/nodes.ts";
import type { CallNode, FunctionNode } from "../../analysis/syntax/nodes.ts";
import { attempt, need, type Rewrite } from "../edit/rewrite.ts";
import { addToBlock } from "../edit/statements.ts";
import type { Description, Fix } from "../fix.ts";
import { addCheck } from "../results/check-result.ts";
import { waitForEach } from "./wait-for-each.ts";
import { waitForList } from "./wait-for-list.ts";

export function awaitAction(drop: DroppedAction): Fix[] {
  const { kind, entry, effect, at } = drop;
  return attempt(at.frame, (rewrite): Description => {
    // Waiting for a Kysely query does not run it.
    need(
      effect.known.sdk.dialect !== "kysely" || linksAfter(effect.call).some(({ name }) => name.startsWith("execute")),
    );
    if (kind === "shelved") return waitForList(rewrite, drop);
    const fn = functionAround(at.node);
    const { parent } = withWrappers(at.node);
    need(fn && parent && /^(ExpressionStatement|UnaryExpression)$/.test(parent.type));
    if (kind === "settled") {
      const callee = calleeOf(at.node);
      need(isAwaited(at.node) && rewrite.source(callee).endsWith(".allSettled"));
      rewrite.replaceRange(endOf(callee) - "Settled".length, endOf(callee), "");
      return {
        title: "Fail when one of them fails",
        unsafe: "A retry then repeats the ones that worked, unless they have keys.",
      };
    }
    const wasAsync = fn.async;
    if (!wasAsync) makeAsync(rewrite, drop, fn);
    if (kind === "each") return waitForEach(rewrite, at, entry.handler);

    const sign = failureSignOf(effect);
    if (sign && at.node === effect.end.node && entry.handler) {
      need(wasAsync && parent === statementAround(at.node));
      addCheck(rewrite, entry.handler, effect, sign);
    } else if (parent.type === "UnaryExpression")
      rewrite.replaceRange(startOf(parent), startOf(parent) + "void".length, "await");
    else if (!isAwaited(at.node)) rewrite.insert(startOf(parent), "await ");

    const isMuted = letErrorThrough(rewrite, at.node);
    return {
      title: kind === "muted" ? "Let the error through" : "Wait for it",
      ...((isMuted || drop.isDeliberate || !isAllItsWork(drop)) && {
        unsafe: "A failure that went unseen now stops the code after it, which also has to wait.",
      }),
    };
  });
}

const isAllItsWork = ({ entry: { handler }, at }: DroppedAction): boolean =>
  handler !== undefined && at.frame === handler.fn.frame && holdsAllWork(handler, at.node);

/** Only a handler that is written in place: its framework waits for what it returns, and nobody else calls it. */
function makeAsync(rewrite: Rewrite, { entry: { handler } }: DroppedAction, fn: FunctionNode): void {
  const holder = fn.parent;
  const isInPlace = holder.type === "Property" || holder.type === "CallExpression" || holder.type === "NewExpression";
  need(handler?.framework && fn === handler.fn.node && isInPlace && !fn.returnType && !fn.generator);
  rewrite.insert(startOf(holder.type === "Property" && holder.method ? holder : fn), "async ");
}

/** Takes away a `.catch(…)` that hides the error, or has it throw after it has logged. */
function letErrorThrough(rewrite: Rewrite, call: CallNode): boolean {
  const [receiver, [callback]] = [receiverOf(call), argumentsOf(call)];
  if (calleeName(call) !== "catch" || !receiver || !callback || !onlyLogs(callback)) return false;
  const body = isFunction(callback) ? callback.body : undefined;
  const [error] = isFunction(callback) ? callback.params : [];
  if (body?.type === "BlockStatement" && body.body.length > 0 && error?.type === "Identifier") {
    addToBlock(rewrite, body, `throw ${error.name}`, "last");
  } else {
    need(!rewrite.file.text.slice(endOf(receiver), startOf(callback)).includes(")"));
    rewrite.replaceRange(endOf(receiver), endOf(call), "");
    rewrite.drop(callback);
  }
  return true;
}
