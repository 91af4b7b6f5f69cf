import { callsIn } from "../handlers/callbacks.ts";
import type { Entry } from "../handlers/find.ts";
import type { Handler } from "../handlers/handler.ts";
import { isRetryLoop } from "../handlers/retries.ts";
import { RETRIES } from "../heuristics/attempts.ts";
import { MAY_TAKE_TRIES } from "../heuristics/calls.ts";
import { inferredEffectAt } from "../model/inferred.ts";
import { mayBeWaitedFor } from "../operations/callees.ts";
import type { Operation } from "../operations/operation.ts";
import { operationsAt } from "../operations/reach.ts";
import { isAwaitedOrJoined } from "../syntax/control.ts";
import { indexOf } from "../syntax/file-index.ts";
import {
  ancestorsOf,
  bodyAround,
  callTaking,
  calleeName,
  closest,
  declaredName,
  dottedCalleeName,
  findAll,
  isCall,
  isFunction,
  isLoop,
  memberName,
  memberOn,
  receiverOf,
} from "../syntax/nodes.ts";
import type { CallNode, Node } from "../syntax/nodes.ts";
import { perFile, refTo } from "../values/frame.ts";
import { mayRetryInClient } from "./client-retries.ts";
import { mentionsOf, retryOfFailed } from "./retrying.ts";

/** In a function that is no handler, only the calls that are seen to be made again are followed. */
export function operationsInRetries({ body }: Entry, callbacks: ReadonlyMap<Node, Handler>): readonly Operation[] {
  const { node: fn } = body;
  if (!isFunction(fn)) return [];
  const kindOf = (node: Node): string | undefined => callbacks.get(node)?.spec.kind;
  const [name, calls] = [declaredName(fn), callsIn(body).filter(mayBeWaitedFor)];
  if (calls.length === 0) return [];
  if (mayRetryInClient(body.frame)) return calls.flatMap((call) => operationsAt(refTo(call, body)));
  const isWhole =
    kindOf(fn) !== undefined ||
    (callsIn(body).some((call) => name !== undefined && calleeName(call) === name) && catches(fn)) ||
    [fn, ...mentionsOf(refTo(fn, body))].some(isHandedToRetry);

  const isRepeated = (call: CallNode): boolean => {
    if (RETRIES.test(calleeName(call) ?? "") && calleeName(call) !== name) return true;
    if (retryingHelpersIn(body.frame).has(calleeName(call)) && calleeName(call) !== name) return true;
    const next = memberOn(call);
    let [isTried, isCandidate] = [next !== undefined && memberName(next) === "catch", isWhole];
    for (const outer of ancestorsOf(call, fn)) {
      const kind = isFunction(outer) ? kindOf(outer) : undefined;
      // A counted loop may go round on a status, with no throw.
      if (kind === "step" || ("test" in outer && isRetryLoop(outer))) return true;
      isTried ||= outer.type === "TryStatement";
      isCandidate ||=
        outer.type === "TryStatement" &&
        !!outer.handler &&
        findAll(outer.handler, isCall).some((other) => dottedCalleeName(other) === dottedCalleeName(call));
      isCandidate ||= kind !== undefined || (isTried && isLoop(outer)) || (isFunction(outer) && isHandedToRetry(outer));
    }
    return isCandidate && retryOfFailed(refTo(call, body)) !== undefined;
  };
  return calls.flatMap((call) =>
    isRepeated(call) ? (inferredEffectAt(refTo(call, body)) ?? operationsAt(refTo(call, body))) : [],
  );
}

/** The names of the file's functions that wait in a retry loop. */
const retryingHelpersIn = perFile(({ file }): ReadonlySet<string | undefined> => {
  const loops = indexOf(file)
    .calls.filter(isAwaitedOrJoined)
    .flatMap((call) => closest(call, isLoop, bodyAround(call)) ?? []);
  const retrying = [...new Set(loops)].filter((loop) => "test" in loop && isRetryLoop(loop));
  return new Set(retrying.flatMap((loop) => declaredName(bodyAround(loop)) ?? []));
});

function isHandedToRetry(callback: Node): boolean {
  const outerCall = callTaking(callback);
  const name = (outerCall && calleeName(outerCall)) ?? "";
  if (!outerCall) return false;
  const [receiver, next] = [receiverOf(outerCall), memberOn(outerCall)];
  const isOwn = outerCall.type === "CallExpression" && (!receiver || receiver.type === "ThisExpression");
  return RETRIES.test(name) || (isOwn && MAY_TAKE_TRIES.test(name)) || (!!next && memberName(next) === "withRetry");
}

const catches = (fn: Node): boolean =>
  findAll(fn, (node): node is Node => node.type === "CatchClause" || (isCall(node) && calleeName(node) === "catch"))
    .length > 0;
