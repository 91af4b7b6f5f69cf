import { entriesIn, type Entry } from "../../analysis/handlers/find.ts";
import { isOneOff } from "../../analysis/handoffs/file-accesses.ts";
import { MAY_SEND_OR_PAY } from "../../analysis/heuristics/host-loop.ts";
import { TRAIL_OF_WORK } from "../../analysis/heuristics/records.ts";
import { PAGE_FILE } from "../../analysis/heuristics/routes.ts";
import { WRITE_VERB } from "../../analysis/heuristics/verbs.ts";
import { callSitesOf } from "../../analysis/links/call-sites.ts";
import { failurePathOf } from "../../analysis/model/failure-path.ts";
import { onlyLogs } from "../../analysis/model/logging.ts";
import { functionsCalledBy, functionsInSight, isEveryday } from "../../analysis/operations/callees.ts";
import { isSynchronous, isWrite, operationOf, type KnownOperation } from "../../analysis/operations/operation.ts";
import { operationsAt } from "../../analysis/operations/reach.ts";
import { isEffect } from "../../analysis/results/effects.ts";
import { mayMoveMoneyOrMessage, namedLike, reachesPersonOrMoney } from "../../analysis/results/outward.ts";
import { isSideWrite } from "../../analysis/results/side-writes.ts";
import { catchAround, catchesFor, isAwaited } from "../../analysis/syntax/control.ts";
import { indexOf } from "../../analysis/syntax/file-index.ts";
import {
  argumentsOf,
  calleeName,
  contains,
  findAll,
  functionAround,
  isCall,
  isFunction,
  withWrappers,
} from "../../analysis/syntax/nodes.ts";
import type { CallNode, FunctionNode, Node } from "../../analysis/syntax/nodes.ts";
import { enter, refTo, type Frame, type Ref } from "../../analysis/values/frame.ts";
import { wordsIn } from "../../catalog/words.ts";

// What any async function lets go: its caller takes its end for the end of its work.

export interface LooseEffect {
  readonly kind: "floating" | "callback" | "unsent";
  readonly entry: Entry;
  readonly effect: KnownOperation;
  readonly at: Ref<CallNode>;
  readonly isDoubtful: boolean;
}

export function looseEffectsIn(frame: Frame): LooseEffect[] {
  return indexOf(frame.file).calls.flatMap((node) => {
    const isLoose = withWrappers(node).parent?.type === "ExpressionStatement" && !isAwaited(node) && !isEveryday(node);
    const fn = isLoose ? functionAround(node) : undefined;
    if (!fn || catchAround(node, fn)) return [];
    const [at, last] = [{ node, frame }, argumentsOf(node).at(-1)];
    // A `try` around a promise that nobody waits for shows that its author counts on the outcome.
    const isCountedOn = fn.async || catchesFor(node, fn).length > 0;
    const found = isFunction(last)
      ? withCallback(at, last)
      : isCountedOn
        ? (sentOrPaid(at, fn) ?? forgottenWrite(at, fn))
        : undefined;
    const isOfAsync = (): boolean =>
      isCountedOn || callSitesOf({ node: fn, frame }).some((site) => functionAround(site.node)?.async);
    if (found && !isOfAsync()) return [];
    const entry = found && entryAround(at);
    return entry ? { ...found, entry, at, isDoubtful: found.isDoubtful || isOneOff(frame.file.path) } : [];
  });
}

export const entryAround = ({ node, frame }: Ref): Entry | undefined =>
  entriesIn(frame).findLast(({ body }) => isFunction(body.node) && body.frame === frame && contains(body.node, node));

type Found = Pick<LooseEffect, "kind" | "effect" | "isDoubtful">;

const mayWrite = namedLike(({ does }) => /^(create|update|replace|delete|send|sql)$/.test(does));

/** A callback that only logs or throws carries none of the work on, so nothing waits for it. */
function withCallback(call: Ref<CallNode>, callback: FunctionNode): Found | undefined {
  if (callback.async || callback.params.length === 0 || !mayWrite(call.node)) return undefined;
  const effect = operationOf(call);
  if (!effect || effect.known.request || !isEffect(undefined, effect) || isSynchronous(effect)) return undefined;
  if (!goesNowhere(refTo(callback.body, call))) return undefined;
  const helpers = findAll(callback, isCall).flatMap((node) =>
    functionsCalledBy(refTo(node, call)).map((fn) => fn.node),
  );
  const throws = [callback, ...helpers].some((fn) => findAll(fn, (node) => node.type === "ThrowStatement").length > 0);
  const isInHandler = entriesIn(call.frame).some(({ body, handler }) => handler && contains(body.node, call.node));
  return { kind: "callback", effect, isDoubtful: !throws && !isInHandler && !reachesPersonOrMoney(effect) };
}

function goesNowhere(code: Ref): boolean {
  const { node, frame } = code;
  const all = (parts: readonly (Node | null)[]): boolean =>
    parts.every((part) => !part || goesNowhere(refTo(part, code)));
  if (node.type === "ThrowStatement" || onlyLogs(node)) return true;
  if (node.type === "IfStatement") return all([node.consequent, node.alternate]);
  if (node.type === "ReturnStatement") return all([node.argument]);
  if (node.type === "ExpressionStatement") return all([node.expression]);
  if (node.type === "BlockStatement") return all(node.body);
  const [helper] = isCall(node) ? functionsCalledBy({ node, frame }) : [];
  const inner = helper && isCall(node) ? enter(helper, { node, frame }) : undefined;
  return !!helper && !!inner && goesNowhere({ node: helper.node.body, frame: inner });
}

function sentOrPaid(call: Ref<CallNode>, fn: FunctionNode): Found | undefined {
  if (!MAY_SEND_OR_PAY.test(calleeName(call.node) ?? "") && !mayMoveMoneyOrMessage(call.node)) return undefined;
  const effect = operationsAt(call)
    .filter(isWrite)
    .find((one) => reachesPersonOrMoney(one) && !isSynchronous(one));
  if (!effect) return undefined;
  const { ends, hops } = failurePathOf(effect.end, fn);
  const isItsPromise = hops.some((hop) => hop.is === "dropped" && hop.at.node === call.node);
  if (!isItsPromise && !functionsCalledBy(call).some(({ node }) => node.async)) return undefined;
  // A helper that catches its own failures is written to be left alone.
  return { kind: "floating", effect, isDoubtful: ends !== "dropped" && !effect.movesMoney };
}

/** An async helper that stores something and lets its failure through, in a function that awaits its other work. */
function forgottenWrite(call: Ref<CallNode>, fn: FunctionNode): Found | undefined {
  const [verb = "", ...object] = wordsIn(calleeName(call.node) ?? "");
  if (TRAIL_OF_WORK.test(object.join(" "))) return undefined;
  // A page lives on after its event handler, and `setOpen` only sets its state.
  if (!fn.async || verb === "set" || !WRITE_VERB.test(verb) || PAGE_FILE.test(call.frame.file.path)) return undefined;
  if (!functionsInSight(call).some(({ node }) => node.async)) return undefined;
  const effect = operationsAt(call).find((one) => isEffect(undefined, one) && !isSynchronous(one));
  if (!effect || !isWrite(effect) || isSideWrite(effect, [])) return undefined;
  const { ends, hops } = failurePathOf(effect.end, fn);
  const isItsPromise = ends === "dropped" && hops.at(-1)?.at.node === call.node;
  return isItsPromise ? { kind: "floating", effect, isDoubtful: false } : undefined;
}
