import { callGiven } from "../syntax/given.ts";
import { ancestorsOf, isFunction, type CallNode } from "../syntax/nodes.ts";
import { refTo, routeTo, type Ref } from "../values/frame.ts";

/** The calls in whose callbacks `ref`, or a call that leads to it, lies. The innermost comes first. */
export const outerCallsAround = (ref: Ref): Ref<CallNode>[] =>
  routeTo(ref)
    .reverse()
    .flatMap((stop) =>
      ancestorsOf(stop.node).flatMap((outer) => {
        const outerCall = isFunction(outer) ? callGiven(stop.frame.file, outer) : undefined;
        return outerCall ? refTo(outerCall, stop) : [];
      }),
    );
