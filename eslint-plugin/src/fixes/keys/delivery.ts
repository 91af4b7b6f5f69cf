// The scope of a webhook's work is the event, which its sender delivers again as it was.
import { isTimedRoute } from "../../analysis/handlers/entry-points.ts";
import type { Handler } from "../../analysis/handlers/handler.ts";
import { ID_OF_EVENT } from "../../analysis/heuristics/keys.ts";
import { changesOnRetry } from "../../analysis/keys/instability.ts";
import { accessPath, type Node } from "../../analysis/syntax/nodes.ts";
import { isReassigned } from "../../analysis/syntax/scope.ts";
import { derivesFrom } from "../../analysis/values/flow.ts";
import { refTo } from "../../analysis/values/frame.ts";
import { isParameterOf } from "../../analysis/values/origin.ts";
import { accessesIn } from "../edit/callback.ts";
import type { Rewrite } from "../edit/rewrite.ts";
import { isDeclaredAt, rootBinding } from "../edit/visible.ts";

/** Code for the id of the event that a webhook is given, if the route names it. */
export function eventIdAt(rewrite: Rewrite, handler: Handler, place: Node): string | undefined {
  const { fn, spec } = handler;
  if (spec.kind !== "route" || isTimedRoute(handler)) return undefined;
  const id = accessesIn(fn.node.body).find((node) => {
    const binding = rootBinding(rewrite.file, node);
    if (!binding || !ID_OF_EVENT.test(accessPath(node)?.names.slice(-2).join(".") ?? "")) return false;
    const isAtHand = isDeclaredAt(rewrite.file, binding, place) && !isReassigned(rewrite.file, binding);
    const value = refTo(node, fn);
    return isAtHand && derivesFrom(value, (one) => isParameterOf(one, fn.node)) && !changesOnRetry(value, handler);
  });
  return id && rewrite.source(id);
}
