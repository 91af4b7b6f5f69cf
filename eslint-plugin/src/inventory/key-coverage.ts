import { isRuntimeCall } from "../analysis/keys/runtime-calls.ts";
import type { Place } from "../analysis/source.ts";
import { indexOf } from "../analysis/syntax/file-index.ts";
import { argumentsOf, calleeOf, endOf, keyName, startOf } from "../analysis/syntax/nodes.ts";
import { placeOf, refTo, sourceOf, type Frame, type Ref } from "../analysis/values/frame.ts";
import { constantString, resolve, select, soleExpression } from "../analysis/values/resolve.ts";

/** What one `intentKey` call makes its key from. The texts are the user's own code. */
export interface KeyCoverage {
  readonly place: Place;
  readonly action: string;
  /** A value that is spread or passed whole has no name. */
  readonly parameters: readonly { readonly name?: string; readonly code: string }[];
  readonly scope:
    { readonly kind: "given"; readonly code: string } | { readonly kind: "forever" | "ambient" | "unknown" };
}

/** Of the `intentKey` call whose name is at an offset. */
export function keyCoverageAt(frame: Frame, offset: number): KeyCoverage | undefined {
  const call = indexOf(frame.file)
    .calls.filter((node) => startOf(calleeOf(node)) <= offset && offset <= endOf(calleeOf(node)))
    .map((node) => ({ node, frame }))
    .find((one) => isRuntimeCall(one, "intentKey"));
  const [action, params, options] = call ? argumentsOf(call.node).map((node) => ({ node, frame })) : [];
  if (!call || !action) return undefined;
  return {
    place: placeOf(refTo(calleeOf(call.node), call)),
    action: constantString(action) ?? sourceOf(action),
    parameters: params ? parametersIn(params) : [],
    scope: options ? scopeIn(options) : { kind: "ambient" },
  };
}

function parametersIn(params: Ref): KeyCoverage["parameters"] {
  const object = soleExpression(params);
  if (object?.node.type !== "ObjectExpression") return [{ code: sourceOf(params) }];
  return object.node.properties.map((entry) =>
    entry.type === "SpreadElement"
      ? { code: sourceOf(refTo(entry.argument, object)) }
      : { name: keyName(entry) ?? sourceOf(refTo(entry.key, object)), code: sourceOf(refTo(entry.value, object)) },
  );
}

function scopeIn(options: Ref): KeyCoverage["scope"] {
  const origins = resolve(options, ["scope"]);
  if (origins.length > 0 && origins.every(({ kind }) => kind === "absent")) return { kind: "ambient" };
  const [scope, ...others] = select(options, ["scope"]);
  if (!scope || others.length > 0) return { kind: "unknown" };
  const value = soleExpression(scope)?.node;
  return value?.type === "Literal" && value.raw === "null"
    ? { kind: "forever" }
    : { kind: "given", code: sourceOf(scope) };
}
