import type { Handler } from "../../analysis/handlers/handler.ts";
import { SECRET_FIELD } from "../../analysis/heuristics/fields.ts";
import { MAKES_NEW } from "../../analysis/heuristics/key-values.ts";
import { unstableIn } from "../../analysis/keys/instability.ts";
import { isRuntimeCall } from "../../analysis/keys/runtime-calls.ts";
import type { KnownOperation } from "../../analysis/operations/operation.ts";
import { isAwaited } from "../../analysis/syntax/control.ts";
import { calleeName, contains, functionAround, isCall, unwrap, type Node } from "../../analysis/syntax/nodes.ts";
import { writesTo } from "../../analysis/syntax/scope.ts";
import { refTo, routeTo, type Ref } from "../../analysis/values/frame.ts";
import { callsIn, stopsOn, type Trail } from "../../analysis/values/origin.ts";
import { resolve } from "../../analysis/values/resolve.ts";
import { wordsIn } from "../../catalog/words.ts";
import { accessesIn, holds, wrapInCallback } from "../edit/callback.ts";
import { Rewrite, need } from "../edit/rewrite.ts";
import { mentionsOfVariable, rootBinding } from "../edit/visible.ts";
import { usesOnlyData } from "../keys/guard-effect.ts";
import { bodyAround, turnsAround } from "../keys/turns.ts";

const KEPT = "A value that is made for the call, such as an id or a code, is now kept in the store for its retries.";

/**
 * A call may send a new id or code that other code uses too. A retry would make another, and go on with a value that
 * was never sent. So a step keeps the first.
 */
export function keepFreshValues(from: Rewrite, site: Ref, handler: Handler, leftOut: readonly Node[]): void {
  const sent = accessesIn(site.node).filter((node) => !leftOut.some((old) => contains(old, node)));
  const pushed = sent.flatMap((node) => {
    const binding = rootBinding(site.frame.file, node);
    return binding ? writesTo(site.frame.file, binding).flatMap(({ value }) => value ?? []) : [];
  });
  const ways = [...sent, ...pushed].flatMap((node) => waysFromFresh(refTo(node, site), handler));
  for (const stops of ways) {
    const shared = sharedOn(stops, site);
    if (shared) keep(from, shared, handler);
  }
}

function keep(from: Rewrite, { node: use, frame }: Ref, { fn: top }: Handler): void {
  const { kind, declaration, id } = rootBinding(frame.file, use) ?? {};
  const value =
    kind === "const" && declaration?.type === "VariableDeclarator" && declaration.id === id && declaration.init;
  need(id && value && frame.depth >= top.frame.depth, "freshValue");
  const made = value.type === "AwaitExpression" ? value.argument : value;
  if ((isCall(made) && isRuntimeCall({ node: made, frame }, "guardStep")) || !from.isFirst("step", made)) return;
  const [rewrite, fn] = [from.at({ frame }), functionAround(value)];
  const isOncePerRun = routeTo({ node: value, frame }).every(
    (stop) => turnsAround(stop, bodyAround(stop).node).length === 0,
  );
  need(fn?.async && isOncePerRun && !holds(made, /^(Await|Object|Array|New)Expression$/), "freshValue");
  // A credential must not come to rest in the store.
  need(!SECRET_FIELD.test(id.name) && usesOnlyData(rewrite, value), "freshValue");
  const head = `${made === value ? "await " : ""}${rewrite.imported("guardStep", made)}`;
  wrapInCallback(rewrite, made, head, [
    `action: ${rewrite.string(`make ${id.name}`)}`,
    `ifUnknown: ${rewrite.string("retry")}`,
  ]);
  rewrite.risks.add(KEPT);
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

/** The variable nearest to the value's source that is also used off its way. */
function sharedOn(stops: readonly Trail[], site: Ref): Ref | undefined {
  const isOnWay = (use: Node): boolean => contains(site.node, use) || stops.some(({ ref }) => ref.node === use);
  return stops.findLast(({ ref: { node, frame } }) => {
    const binding =
      node.type === "Identifier" && frame.depth <= site.frame.depth ? rootBinding(frame.file, node) : undefined;
    const isOwn = binding && binding.scope !== frame.file.ast;
    return isOwn && mentionsOfVariable(frame.file, node).some((use) => use !== binding.id && !isOnWay(use));
  })?.ref;
}

/** An address that an earlier request made for this try, as for an upload. The retry gets another, with nothing sent to it. */
export const goesToFreshAddress = ({ known: { request } }: KnownOperation): boolean =>
  !!request?.url &&
  !/\w/.test(request.address) &&
  resolve(request.url).some(({ path }) => callsIn(path).some(({ node }) => isAwaited(node)));
