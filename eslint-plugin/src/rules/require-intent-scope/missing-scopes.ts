import { mayPass, runtimeCallsIn, runtimeCallsNear } from "../../analysis/keys/runtime-calls.ts";
import { setsScope, startsOf, type Start } from "../../analysis/keys/starts.ts";
import { callSitesOf } from "../../analysis/links/call-sites.ts";
import { isEveryday } from "../../analysis/operations/callees.ts";
import { operationOf } from "../../analysis/operations/operation.ts";
import { argumentsOf, findAll, isCall, isFunction, type CallNode } from "../../analysis/syntax/nodes.ts";
import { refTo, type Frame, type Ref } from "../../analysis/values/frame.ts";
import type { Origin } from "../../analysis/values/origin.ts";
import { calleesOf, resolve } from "../../analysis/values/resolve.ts";
import { RUNTIME_PACKAGE } from "../../catalog/index.ts";

/** A key or guard that relies on the ambient scope, and a way to it on which that is missing or someone else's. */
export interface MissingScope {
  readonly call: Ref<CallNode>;
  readonly name: keyof typeof OPTIONS_AT;
  readonly start: Start;
}

/** Which argument holds the `scope` option. */
export const OPTIONS_AT = { intentKey: 2, guardEffect: 0 } as const;

export const missingScopesIn = (frame: Frame): MissingScope[] =>
  (["intentKey", "guardEffect"] as const).flatMap((name) =>
    runtimeCallsIn(frame, name).flatMap((call) => {
      const starts = mayPass(call, OPTIONS_AT[name], "scope") ? [] : startsOf(call, setsScope);
      const start = starts.find(({ kind }) => kind === "queue") ?? starts.find(surelyHasNoScope);
      return start ? { call, name, start } : [];
    }),
  );

/** A framework runs a handler inside whatever its middleware has set, which no flow shows. */
function surelyHasNoScope({ kind, way, passesUnknownCode }: Start): boolean {
  const frames = way.map(({ frame }) => frame);
  const scopes = ["withIntentScope", "withTurn", "guardJob"].flatMap((name) => runtimeCallsNear(frames, name));
  if (passesUnknownCode) return scopes.length === 0 && !isInLibrary(frames);
  if (kind === "script" || kind === "turn") return true;
  return !isInLibrary(frames) && !scopes.some(mayBeMiddleware);
}

const isInLibrary = ([frame]: readonly Frame[]): boolean => !!frame?.world.project.isLibrary(frame.file.path);

/** Whether a scope is set around code that is out of sight, such as `next()` or `transport.handleRequest(…)`. */
export function mayBeMiddleware(scope: Ref<CallNode>): boolean {
  const [, callback] = argumentsOf(scope.node);
  if (!callback) return true;
  const isFromFramework = (origin: Origin): boolean =>
    origin.kind === "parameter" && callSitesOf(origin.fn).length === 0;
  if (!isFunction(callback)) return resolve(refTo(callback, scope)).some(isFromFramework);
  return findAll(callback, isCall).some((node) => {
    const call = refTo(node, scope);
    const isUnknown = (origin: Origin): boolean =>
      isFromFramework(origin) || (origin.kind === "package" && origin.name !== RUNTIME_PACKAGE && !operationOf(call));
    return !isEveryday(node) && calleesOf(call).some(isUnknown);
  });
}
