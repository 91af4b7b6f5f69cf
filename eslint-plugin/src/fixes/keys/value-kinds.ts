import { inputPathOf, type Handler } from "../../analysis/handlers/handler.ts";
import { ID_FIELD } from "../../analysis/heuristics/fields.ts";
import {
  CLIENT_NAME,
  CONTEXT_NAME,
  CREDENTIAL_NAME,
  LIVE_KIND,
  LIVE_NAME,
  OPAQUE_TYPE,
} from "../../analysis/heuristics/key-values.ts";
import { PURE_METHOD } from "../../analysis/heuristics/pure-calls.ts";
import { sdksOf } from "../../analysis/operations/api.ts";
import { operationOf } from "../../analysis/operations/operation.ts";
import { isAwaited } from "../../analysis/syntax/control.ts";
import { accessPath, calleeName, declaredName, isFunction, receiverOf, unwrap } from "../../analysis/syntax/nodes.ts";
import type { CallNode, Node } from "../../analysis/syntax/nodes.ts";
import { spreadOf } from "../../analysis/values/flow.ts";
import { refTo, type Ref } from "../../analysis/values/frame.ts";
import { callsIn, type Origin } from "../../analysis/values/origin.ts";
import { calleesOf, resolve } from "../../analysis/values/resolve.ts";
import { annotationOf } from "../../analysis/values/variables.ts";
import { rootBinding, writtenTypeOf } from "../edit/visible.ts";

// What a value is, as far as a key cares: data that can be hashed, a client, or something that a hash cannot see into.

const lastName = ({ node }: Ref): string => accessPath(node)?.names.at(-1) ?? "";

const isInput = (ref: Ref, handler: Handler | undefined): boolean =>
  handler !== undefined && resolve(ref).some((origin) => inputPathOf(handler, origin) !== undefined);

/** What a call is given so that it can work at all. It is the same for every call. */
export function isClient(ref: Ref, handler: Handler | undefined): boolean {
  const { file } = ref.frame;
  if (!accessPath(ref.node) || isInput(ref, handler)) return false;
  return CLIENT_NAME.test(lastName(ref)) || lastName(ref) === "this" || rootBinding(file, ref.node)?.scope === file.ast;
}

/** A client, or the surroundings that a framework hands to a handler. Either holds functions, and often credentials. */
export function isLiveObject(ref: Ref, handler: Handler | undefined): boolean {
  // What is taken for the input of a home-made handler may be its client, but a field of that input is data.
  const isField = (origin: Origin): boolean => !!handler && !!inputPathOf(handler, origin)?.length;
  if (resolve(ref).some(isField) || isPlainData(ref, undefined)) return false;

  const isHandlersOwn = (origin: Origin): boolean =>
    origin.kind === "parameter" && origin.fn.node === handler?.fn.node && origin.path.length === 0;
  const name = lastName(ref);
  return (
    LIVE_NAME.test(name) ||
    [name, writtenTypeOf(ref) ?? ""].some((word) => LIVE_KIND.test(word)) ||
    (CONTEXT_NAME.test(name) && resolve(ref).some(isHandlersOwn))
  );
}

/** A credential may be renewed between two tries. A token that the caller passes in may stand for a card. */
export function isCredential(ref: Ref, handler: Handler | undefined): boolean {
  const isPassedIn =
    isInput(ref, handler) || (lastName(ref) === "token" && rootBinding(ref.frame.file, ref.node)?.kind === "parameter");
  return CREDENTIAL_NAME.test(lastName(ref)) && !isPassedIn;
}

/** Whether the value is surely data, and not an object with functions or cycles. */
export function isPlainData(ref: Ref, handler: Handler | undefined): boolean {
  const node = unwrap(ref.node);
  const type = annotationOf(rootBinding(ref.frame.file, node)?.id ?? node)?.type ?? "";
  if (/^TS(String|Number|Boolean|BigInt)Keyword$/.test(type) || ID_FIELD.test(lastName(ref)) || isInput(ref, handler))
    return true;
  if (node.type === "ObjectExpression") {
    const values = node.properties.map((entry) => refTo(entry.type === "Property" ? entry.value : entry.argument, ref));
    return values.every((value) => isClient(value, handler) || isPlainData(value, handler));
  }
  const isData = (origin: Origin): boolean =>
    origin.kind === "expression"
      ? /Literal$|^Binary/.test(origin.ref.node.type)
      : callsIn(origin.path).some((call) => operationOf(call));
  return resolve(ref).every(isData);
}

const MAX_NESTING = 3;

/** A form, a stream, a React element or the like, or an object that holds one. */
export function isOpaqueObject(ref: Ref, depth = 0, seen = new Set<Node>()): boolean {
  if (seen.size === seen.add(ref.node).size) return false;
  if (declaredName(ref.node) === "react") return true;

  if (OPAQUE_TYPE.test(writtenTypeOf(ref) ?? "")) return true;
  return resolve(ref).some((origin) => {
    const node = origin.kind === "expression" && origin.path.length === 0 ? origin.ref.node : undefined;
    if (node && (isFunction(node) || node.type.startsWith("JSX"))) return true;
    if (
      origin.kind === "expression" &&
      depth < MAX_NESTING &&
      (node?.type === "ObjectExpression" || node?.type === "ArrayExpression")
    ) {
      const members =
        node.type === "ArrayExpression"
          ? node.elements
          : node.properties.map((entry) => (entry.type === "Property" ? entry.value : entry));
      return members.some((member) => member && isOpaqueObject(refTo(spreadOf(member), origin.ref), depth + 1, seen));
    }
    const last = callsIn(origin.path).at(-1);
    const isHashable = "name" in origin && /^(Date|URL|URLSearchParams|Map|Set)$/.test(origin.name);
    return last?.node.type === "NewExpression" && last === origin.path.at(-1) && !isHashable;
  });
}

/** Whether a call's result follows from its receiver and arguments alone, as with the language's own functions. */
export function isTransparent(call: Ref<CallNode>): boolean {
  const callees = calleesOf(call);
  const isBuiltIn = (origin: Origin): boolean =>
    origin.kind === "global" || sdksOf(origin).some((sdk) => sdk.deterministic);
  return (
    (callees.length > 0 && callees.every(isBuiltIn)) ||
    (!!receiverOf(call.node) && !isAwaited(call.node) && PURE_METHOD.test(calleeName(call.node) ?? ""))
  );
}
