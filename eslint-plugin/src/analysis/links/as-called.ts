import { ancestorsOf, argumentsOf, isFunction, type Node } from "../syntax/nodes.ts";
import { enter, refTo, type Ref } from "../values/frame.ts";
import { isByCall } from "../values/origin.ts";
import { callSitesOf } from "./call-sites.ts";

const MAX_CALLERS = 8;

/** Code in a function, once for each caller, so that its parameters have their values. */
export function asCalled<T extends Node>(code: Ref<T>): Ref<T>[] {
  const fn = [code.node, ...ancestorsOf(code.node)].find(isFunction);
  if (!fn || code.frame.call) return [];
  const callee = refTo(fn, code);
  return callSitesOf(callee)
    .filter(isByCall)
    .slice(0, MAX_CALLERS)
    .flatMap((site) => {
      const frame = enter(callee, site);
      return frame ? { node: code.node, frame } : [];
    });
}

/** What the callers of a function pass for one of its plain parameters. */
export function valuesPassedFor(parameter: Ref): Ref[] {
  return asCalled(parameter).flatMap(({ frame: { call } }) => {
    const given = call && argumentsOf(call.site.node)[call.fn.params.findIndex((one) => one === parameter.node)];
    return given ? refTo(given, call.site) : [];
  });
}
