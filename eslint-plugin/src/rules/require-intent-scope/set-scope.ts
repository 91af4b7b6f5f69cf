import { isAwaited, isReturned } from "../../analysis/syntax/control.ts";
import { callTaking, calleeName, contains, functionAround, isCall } from "../../analysis/syntax/nodes.ts";
import type { Ref } from "../../analysis/values/frame.ts";
import { addToArgument } from "../../fixes/edit/arguments.ts";
import { holds, passAsCallback } from "../../fixes/edit/callback.ts";
import { Rewrite, attempt, need } from "../../fixes/edit/rewrite.ts";
import { unsafeBecause, type Description, type Repair } from "../../fixes/fix.ts";
import { scopeAt } from "../../fixes/keys/scope.ts";
import { OPTIONS_AT, type MissingScope } from "./missing-scopes.ts";

export function setScope(missing: MissingScope): Repair {
  const { start, call } = missing;
  return attempt(call.frame, (rewrite) =>
    start.kind === "queue" ? keepScope(rewrite.at(start.at), start.at) : scopeOfJob(rewrite, missing),
  );
}

function keepScope(rewrite: Rewrite, { node: task }: Ref): Description {
  const outerCall = callTaking(task);
  // `limiter.wrap(work)` is called once, and not by each caller.
  need(outerCall && functionAround(outerCall) && calleeName(outerCall) !== "wrap", "wrappedTask");
  rewrite.wrap(task, `${rewrite.imported("AsyncResource", task, "node:async_hooks")}.bind(`, ")");
  return {
    title: "Run the task in its caller's scope",
    unsafe:
      "The task now throws if its caller has no scope, and a request that is retried across this change acts again.",
  };
}

/** Until now the job has thrown here, so no run that worked can change. */
function scopeOfJob(from: Rewrite, { start: { kind, handler, way }, call, name }: MissingScope): Description {
  need(handler?.spec.scope ?? handler?.spec.scopeImport, kind === "tool" ? "noTurnId" : "noScope");
  const [place] = way;
  need(handler && place && place.frame.file === handler.fn.frame.file, "noScope");
  const rewrite = from.at(place);
  const { code, parts, risks } = scopeAt(rewrite, handler, place.node, undefined);
  need(code !== undefined && parts.length === 0, "noScope");
  if (contains(handler.fn.node, call.node) && call.frame.file === rewrite.file) {
    addToArgument(rewrite, call, `${OPTIONS_AT[name]}.scope`, code);
  } else {
    need(isCall(place.node) && !holds(place.node, /^AwaitExpression$/), "noScope");
    need(isAwaited(place.node) || isReturned(place.node), "notAwaited");
    passAsCallback(rewrite, place.node, rewrite.imported("withIntentScope", place.node), code);
  }
  return { title: "Use the job's own id as the scope", ...unsafeBecause(...risks) };
}
