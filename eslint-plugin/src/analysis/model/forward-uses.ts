import type { TSESTree } from "@typescript-eslint/utils";
import { isCallback } from "../handlers/callbacks.ts";
import { functionsCalledBy } from "../operations/callees.ts";
import { TAKES_EACH_ELEMENT, callGiven } from "../syntax/given.ts";
import {
  accessPath,
  argumentsOf,
  callOn,
  calleeName,
  calleeOf,
  closest,
  continuesPromise,
  findAll,
  functionAround,
  isCall,
  isClass,
  isFunction,
  keyName,
  memberName,
  receiverOf,
  withWrappers,
} from "../syntax/nodes.ts";
import type { CallNode, FunctionNode, Node } from "../syntax/nodes.ts";
import { ELEMENT, bindingOf, referencesTo } from "../syntax/scope.ts";
import { enter, frameOwning, refTo, type Frame, type Ref } from "../values/frame.ts";

// `resolve` asks where a value comes from. This asks where it goes.

export interface Use {
  /**
   * `argument`: it is passed to a function. `return`: it leaves a function whose caller is not known.
   * `stored`: it is put into an object that was made elsewhere. `lost`: it cannot be followed further.
   */
  readonly kind: "member" | "test" | "argument" | "return" | "stored" | "lost";
  readonly ref: Ref;
  /** The members and methods that lead from the value to what is used. `TEXT` stands for putting it into a string. */
  readonly members: readonly string[];
  /** For an argument: whether the function is the user's own, so that its uses are listed too. */
  readonly isFollowed?: boolean;
}

export const TEXT = "#text";

/** A value on its way. `keys` are those of the object literals that it now lies in, outermost first. */
interface Held {
  readonly members: readonly string[];
  readonly keys: readonly string[];
}

const MAX_STEPS = 600;
const PASSES_ON =
  /^(Promise\.(all|allSettled|race|any|resolve)|structuredClone|Object\.(freeze|assign|entries|values))$/;
const MAKES_TEXT = /^(JSON\.stringify|String)$/;

/** What becomes of the value of an expression, or of a declared name: through variables, helpers and callers. */
export function forwardUsesOf(start: Ref, isDeclaration = false): Use[] {
  const uses: Use[] = [];
  const seen = new Map<Node, { frame: Frame; part: string }[]>();
  let remaining = MAX_STEPS;
  const note = (kind: Use["kind"], ref: Ref, { members }: Held): void => void uses.push({ kind, ref, members });

  function take(name: string, at: Ref, { members, keys }: Held): Held | undefined {
    if (keys.length > 0) return keys[0] === name || name === ELEMENT ? { members, keys: keys.slice(1) } : undefined;
    const held = { members: [...members, name], keys };
    note("member", at, held);
    return held;
  }

  function bind(pattern: Ref<Node> | undefined, held: Held): void {
    if (!pattern) return;
    const { node, frame } = pattern;
    if (node.type === "AssignmentPattern") return bind(refTo(node.left, pattern), held);
    if (node.type === "RestElement") return bind(refTo(node.argument, pattern), held);
    if (node.type === "ArrayPattern") return node.elements.forEach((one) => one && bind(refTo(one, pattern), held));
    if (node.type === "ObjectPattern") {
      for (const entry of node.properties) {
        if (entry.type === "RestElement") bind(refTo(entry, pattern), held);
        else if (!isUnused(refTo(entry.value, pattern))) {
          const inner = take(keyName(entry) ?? ELEMENT, refTo(entry, pattern), held);
          if (inner) bind(refTo(entry.value, pattern), inner);
        }
      }
      return;
    }
    if (held.members.includes(TEXT)) for (const use of usesOfField(node)) follow(refTo(use, pattern), held);
    const binding = node.type === "Identifier" ? bindingOf(frame.file, node) : undefined;
    if (!binding) return note("stored", pattern, held);
    const owner = frameOwning(binding.id, frame);
    for (const reference of referencesTo(frame.file, binding)) follow({ node: reference, frame: owner }, held);
  }

  function leave(fn: Ref<FunctionNode>, value: Ref, held: Held): void {
    if (fn.frame.call?.fn === fn.node) return follow(fn.frame.call.site, held);
    const outerCall = isCallback(fn) ? (callOn(fn.node) ?? callGiven(fn.frame.file, fn.node)) : undefined;
    if (!outerCall) note("return", value, held);
    else if (/^(filter|find\w*|some|every)$/.test(calleeName(outerCall) ?? "")) note("test", value, held);
    else if (calleeName(outerCall) !== "forEach") follow(refTo(outerCall, fn), held);
  }

  function pass(value: Ref, call: Ref<CallNode>, held: Held): void {
    const callee = accessPath(calleeOf(call.node))?.names.join(".") ?? "";
    if (PASSES_ON.test(callee)) return follow(call, held);
    if (MAKES_TEXT.test(callee)) return follow(call, { members: [...held.members, TEXT], keys: [] });
    const list = calleeName(call.node) === "push" ? receiverOf(call.node) : undefined;
    if (list?.type === "Identifier" && isDecoding(value.node)) bind(refTo(list, call), held);
    const helpers = functionsCalledBy(call).flatMap((fn) => enter(fn, call) ?? []);
    uses.push({ kind: "argument", ref: value, members: held.members, isFollowed: helpers.length > 0 });
    for (const frame of helpers) {
      const node = frame.call?.fn.params[argumentsOf(call.node).indexOf(value.node)];
      bind(node && { node, frame }, held);
    }
  }

  function access(member: Ref, name: string, held: Held): void {
    const call = callOn(member.node);
    const callback = call && argumentsOf(call)[0];
    const isPromise = continuesPromise(name);
    if (call && (isPromise || TAKES_EACH_ELEMENT.test(name) || name === "reduce")) {
      const takesValue = name !== "catch" && name !== "finally";
      const parameter = takesValue && isFunction(callback) ? callback.params[name === "reduce" ? 1 : 0] : undefined;
      if (takesValue && !isFunction(callback) && !/^(filter)$/.test(name)) note("lost", member, held);
      bind(parameter && refTo(parameter, member), held);
      if (!takesValue || /^(filter|find)/.test(name)) follow(refTo(call, member), held);
      return;
    }
    const inner = take(name, member, held);
    if (inner) follow(call ? refTo(call, member) : member, inner);
  }

  function follow(from: Ref, held: Held): void {
    const value = refTo(withWrappers(from.node), from);
    // Two members of the value may meet in one object, and each goes on from there.
    const [visits, part] = [seen.get(value.node) ?? [], [held.members[0], held.keys[0]].join()];
    if (visits.some((visit) => visit.frame === value.frame && visit.part === part)) return;
    seen.set(value.node, [...visits, { frame: value.frame, part }]);
    const { node } = value;
    const { parent } = node;
    if (!parent || remaining-- <= 0) return note("lost", value, held);
    const outer = refTo(parent, value);
    const asText = { members: [...held.members, TEXT], keys: [] };
    const test = (): void => (held.keys.length === 0 ? note("test", value, held) : undefined);
    if (isCall(parent)) return calleeOf(parent) === node ? undefined : pass(value, refTo(parent, value), held);
    switch (parent.type) {
      case "ExpressionStatement":
        return;
      case "MemberExpression":
        return parent.object === node ? access(outer, memberName(parent) ?? ELEMENT, held) : undefined;
      case "VariableDeclarator":
        return bind(refTo(parent.id, value), held);
      case "AssignmentExpression":
        if (parent.left === node) return;
        bind(refTo(parent.left, value), parent.operator === "+=" ? asText : held);
        return follow(outer, held);
      case "ForOfStatement": {
        const { left } = parent;
        return bind(refTo(left.type === "VariableDeclaration" ? left.declarations[0].id : left, value), held);
      }
      case "ReturnStatement":
      case "ArrowFunctionExpression": {
        const fn = functionAround(node);
        return fn && leave(refTo(fn, value), value, held);
      }
      case "Property":
        return follow(refTo(parent.parent, value), { ...held, keys: [keyName(parent) ?? ELEMENT, ...held.keys] });
      case "SpreadElement":
        return isCall(parent.parent) ? note("lost", value, held) : follow(refTo(parent.parent, value), held);
      case "ArrayExpression":
        return follow(outer, held);
      case "TemplateLiteral":
        return follow(outer, asText);
      case "BinaryExpression":
        return parent.operator === "+" ? follow(outer, asText) : test();
      case "LogicalExpression":
        return parent.operator === "&&" && parent.left === node ? test() : follow(outer, held);
      case "ConditionalExpression":
        return parent.test === node ? test() : follow(outer, held);
      case "UnaryExpression":
        return parent.operator === "void" ? undefined : test();
      case "IfStatement":
      case "WhileStatement":
      case "SwitchStatement":
        return test();
      case "UpdateExpression":
      case "ForInStatement":
        return;
      default:
        return note("lost", value, held);
    }
  }

  (isDeclaration ? bind : follow)(start, { members: [], keys: [] });
  return uses;
}

const isDecoding = (node: Node): boolean => isCall(node) && /^(toString|String|decode)$/.test(calleeName(node) ?? "");

/** The other mentions of `this.name` in its class. */
function usesOfField(node: Node): Node[] {
  const isField = (one: Node): one is TSESTree.MemberExpression =>
    one.type === "MemberExpression" && one.object.type === "ThisExpression";
  const owner = isField(node) ? closest(node, isClass) : undefined;
  if (!owner || !isField(node)) return [];
  return findAll(owner, isField).filter((other) => other !== node && memberName(other) === memberName(node));
}

function isUnused({ node, frame }: Ref): boolean {
  const binding = node.type === "Identifier" ? bindingOf(frame.file, node) : undefined;
  return binding !== undefined && referencesTo(frame.file, binding).length === 0;
}
