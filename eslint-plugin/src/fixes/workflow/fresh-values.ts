import type { Handler } from "../../analysis/handlers/handler.ts";
import { MAKES_NEW } from "../../analysis/heuristics/key-values.ts";
import { unstableIn } from "../../analysis/keys/instability.ts";
import type { KnownOperation } from "../../analysis/operations/operation.ts";
import { isAwaited } from "../../analysis/syntax/control.ts";
import { calleeName, contains, isCall, unwrap, type Node } from "../../analysis/syntax/nodes.ts";
import { writesTo } from "../../analysis/syntax/scope.ts";
import { refTo, type Ref } from "../../analysis/values/frame.ts";
import { callsIn, stopsOn, type Trail } from "../../analysis/values/origin.ts";
import { resolve } from "../../analysis/values/resolve.ts";
import { wordsIn } from "../../catalog/words.ts";
import { accessesIn } from "../edit/callback.ts";
import { mentionsOfVariable, rootBinding } from "../edit/visible.ts";

/**
 * Whether a call sends a new id or token that other code uses too. A retry makes another, and if the step is then
 * answered from its record, that code goes on with a value which was never sent.
 */
export function sendsFreshValue(site: Ref, handler: Handler, leftOut: readonly Node[]): boolean {
  const sent = accessesIn(site.node).filter((node) => !leftOut.some((old) => contains(old, node)));
  const pushed = sent.flatMap((node) => {
    const binding = rootBinding(site.frame.file, node);
    return binding ? writesTo(site.frame.file, binding).flatMap(({ value }) => value ?? []) : [];
  });
  return [...sent, ...pushed]
    .flatMap((node) => waysFromFresh(refTo(node, site), handler))
    .some((stops) => isShared(stops, site));
}

function waysFromFresh(value: Ref, handler: Handler): (readonly Trail[])[] {
  const makesId = ({ node }: Ref): boolean => {
    const call = unwrap(node);
    const words = isCall(call) ? wordsIn(calleeName(call) ?? "") : [];
    return MAKES_NEW.test(words[0] ?? "") && /^(uu)?id$|^token$/.test(words.at(-1) ?? "");
  };
  const made = resolve(value, [], { until: makesId }).filter(
    (origin) => origin.kind === "expression" && makesId(origin.ref),
  );
  const random = unstableIn(value, handler).filter(({ is }) => is === "random");
  return [...made.map(({ trail }) => stopsOn(trail)), ...random.map(({ stops }) => stops)];
}

/** Whether a variable on the value's way is also used off that way. */
function isShared(stops: readonly Trail[], site: Ref): boolean {
  const isOnWay = (use: Node): boolean => contains(site.node, use) || stops.some(({ ref }) => ref.node === use);
  return stops.some(({ ref: { node, frame } }) => {
    const binding =
      node.type === "Identifier" && frame.depth <= site.frame.depth ? rootBinding(frame.file, node) : undefined;
    const isOwn = binding && binding.scope !== frame.file.ast;
    return isOwn && mentionsOfVariable(frame.file, node).some((use) => use !== binding.id && !isOnWay(use));
  });
}

/** An address that an earlier request made for this try, as for an upload. The retry gets another, with nothing sent to it. */
export const goesToFreshAddress = ({ known: { request } }: KnownOperation): boolean =>
  !!request?.url &&
  !/\w/.test(request.address) &&
  resolve(request.url).some(({ path }) => callsIn(path).some(({ node }) => isAwaited(node)));
