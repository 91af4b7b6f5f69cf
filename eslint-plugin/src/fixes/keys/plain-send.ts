import { handlerRegisteredBy } from "../../analysis/handlers/declared.ts";
import { inputPathOf, type Handler } from "../../analysis/handlers/handler.ts";
import { repeaterKind } from "../../analysis/handlers/retries.ts";
import { TAKES_BACK } from "../../analysis/heuristics/key-values.ts";
import { CONVERTS, PURE_FUNCTION } from "../../analysis/heuristics/pure-calls.ts";
import { isEveryday } from "../../analysis/operations/callees.ts";
import type { KnownOperation } from "../../analysis/operations/operation.ts";
import { forEachChild } from "../../analysis/syntax/children.ts";
import { indexOf, namesBoundBy } from "../../analysis/syntax/file-index.ts";
import {
  accessPath,
  ancestorsOf,
  argumentsOf,
  callOn,
  callTaking,
  calleeName,
  calleeOf,
  contains,
  findAll,
  isCall,
  isFunction,
  isLoop,
  memberOn,
  receiverOf,
  unwrap,
  withWrappers,
} from "../../analysis/syntax/nodes.ts";
import type { CallNode, Node } from "../../analysis/syntax/nodes.ts";
import { referencesTo, writesTo } from "../../analysis/syntax/scope.ts";
import { exportedNamesOf } from "../../analysis/values/exports.ts";
import { refTo, type Ref } from "../../analysis/values/frame.ts";
import { resolve } from "../../analysis/values/resolve.ts";
import { mentionsOfVariable, rootBinding } from "../edit/visible.ts";

// A key is safe only in code that is plain enough to rule out every harm. So these list what is allowed.

/** Whether each run of the handler makes the call once, stands by it, and is run again only by the framework's retry. */
export function sendsOncePerRun(handler: Handler, { call }: KnownOperation): boolean {
  const { fn } = handler;
  if (call.frame.file !== fn.frame.file || !contains(fn.node, call.node) || !isRegisteredInPlace(handler)) return false;
  const repeats = (outer: Node): boolean =>
    isLoop(outer) || (isFunction(outer) && repeaterKind(refTo(outer, call)) !== "step");
  return !ancestorsOf(call.node, fn.node).some(repeats) && !mayUndo(fn.node) && !handsOnItsRun(handler);
}

/** A wrapper, or a caller that knows the function's name, may run it several times for one job. */
function isRegisteredInPlace({ fn }: Handler): boolean {
  const { parent } = withWrappers(fn.node);
  const outerCall = callTaking(parent?.type === "Property" ? parent.parent : fn.node);
  return outerCall !== undefined && handlerRegisteredBy(refTo(outerCall, fn))?.fn.node === fn.node;
}

/** Work on the way out of a failure may take the effect back, and then the retry has to make it again. */
function mayUndo(fn: Node): boolean {
  const cleanUpsOf = (node: Node): Node[] => {
    if (node.type === "TryStatement") return [node.handler ?? [], node.finalizer ?? []].flat();
    return isCall(node) && /^(catch|finally)$/.test(calleeName(node) ?? "") ? [...argumentsOf(node)] : [];
  };
  const works = (part: Node): boolean =>
    accessPath(part) !== undefined ||
    findAll(part, isCall).some((call) => call.type !== "NewExpression" && !isEveryday(call));
  const undoes = (call: CallNode): boolean => TAKES_BACK.test(calleeName(call) ?? "");
  const all = findAll(fn, (node): node is Node => isCall(node) || node.type === "TryStatement");
  return all.flatMap(cleanUpsOf).some(works) || all.filter(isCall).some(undoes);
}

/** Code that is given the job itself can put it back in the queue. */
function handsOnItsRun(handler: Handler): boolean {
  const { fn } = handler;
  const { file } = fn.frame;
  return fn.node.params
    .flatMap(namesBoundBy)
    .some((id) => !isInput(refTo(id, fn), handler) && !mentionsOfVariable(file, id).every(memberOn));
}

const isInput = (value: Ref, handler: Handler): boolean =>
  resolve(value).every((origin) => inputPathOf(handler, origin) !== undefined);

const MADE_OF_PARTS =
  /^(TemplateLiteral|(Binary|Logical|Conditional|Unary|Array|Object)Expression|Property|SpreadElement)$/;

/** Whether all that the call sends is made of the handler's input and of constants, with no code in between. */
export function sendsOnlyInput(handler: Handler, { call }: KnownOperation, leftOut: ReadonlySet<Node>): boolean {
  const { file } = call.frame;
  const seen = new Set<Node>();

  function isFixed(expression: Node): boolean {
    const node = unwrap(expression);
    if (leftOut.has(expression) || leftOut.has(node) || seen.has(node)) return true;
    seen.add(node);
    if (node.type === "Literal" || node.type === "TemplateElement") return true;
    if (node.type === "Property" && !node.computed) return isFixed(node.value);
    if (MADE_OF_PARTS.test(node.type)) {
      const parts: Node[] = [];
      forEachChild(node, (part) => parts.push(part));
      return parts.every(isFixed);
    }
    if (!isCall(node)) return accessPath(node) !== undefined && isFixedAccess(node);
    return (
      isPure(node) && [isPureFunction(node) ? [] : (receiverOf(node) ?? []), argumentsOf(node)].flat().every(isFixed)
    );
  }

  const isPureFunction = (other: CallNode): boolean =>
    PURE_FUNCTION.test(accessPath(calleeOf(other))?.names.join(".") ?? "") && !rootBinding(file, calleeOf(other));
  const isPure = (other: CallNode): boolean =>
    isPureFunction(other) || (!!receiverOf(other) && CONVERTS.test(calleeName(other) ?? ""));

  function isFixedAccess(access: Node): boolean {
    const binding = rootBinding(file, access);
    const text = accessPath(access)?.names.join(".") ?? "";
    if (!binding) return text === "undefined" || (text.startsWith("process.env.") && !writesEnvironment());
    if (writesTo(file, binding).length > 0) return false;
    if (isInput(refTo(access, call), handler)) return true;
    const { declaration, id, kind } = binding;
    if (kind !== "const" || declaration.type !== "VariableDeclarator" || declaration.id !== id) return false;
    const isShared = exportedNamesOf(file, binding).length > 0;
    if (!declaration.init || !isFixed(declaration.init)) return false;
    return !isObject(declaration.init) || !(isShared || referencesTo(file, binding).some(mayChange));
  }

  /** Whether this use hands an object to other code, or calls a method of it. */
  function mayChange(use: Node): boolean {
    const member = memberOn(use);
    const user = member ? callOn(member) : callTaking(use);
    if (user) return user !== call.node && !isPure(user);
    return !member && !contains(call.node, use);
  }

  const writesEnvironment = (): boolean =>
    (indexOf(file).identifiers.get("process") ?? []).some((id) =>
      ancestorsOf(id).some((outer) => outer.type === "AssignmentExpression" && contains(outer.left, id)),
    );

  return argumentsOf(call.node).every(isFixed);
}

const isObject = (node: Node): boolean => /^(Array|Object)Expression$/.test(unwrap(node).type);
