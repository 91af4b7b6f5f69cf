import type { Handler } from "../../analysis/handlers/handler.ts";
import { changesOnRetry, isUnstable } from "../../analysis/keys/instability.ts";
import { operationOf } from "../../analysis/operations/operation.ts";
import { forEachChild } from "../../analysis/syntax/children.ts";
import { conditionsOn, isAwaited } from "../../analysis/syntax/control.ts";
import type { Binding, Write } from "../../analysis/syntax/file-index.ts";
import { TAKES_EACH_ELEMENT } from "../../analysis/syntax/given.ts";
import {
  accessPath,
  argumentsOf,
  callTaking,
  calleeName,
  calleeOf,
  contains,
  endOf,
  functionAround,
  isCall,
  isFunction,
  isSameAccess,
  receiverOf,
  startOf,
  unwrap,
} from "../../analysis/syntax/nodes.ts";
import type { CallNode, Node } from "../../analysis/syntax/nodes.ts";
import { writesTo } from "../../analysis/syntax/scope.ts";
import { refTo, type Ref } from "../../analysis/values/frame.ts";
import { resolve, soleExpression } from "../../analysis/values/resolve.ts";
import { accessesIn } from "../edit/callback.ts";
import { need, type Rewrite } from "../edit/rewrite.ts";
import { isDeclaredAt, rootBinding, safePartAt } from "../edit/visible.ts";
import { isIdentity, isReadAgain, isRunState, mayBeSetElsewhere } from "./steady.ts";
import { isClient, isCredential, isLiveObject, isOpaqueObject, isPlainData, isTransparent } from "./value-kinds.ts";

/** A value that goes into a key, as code that is valid where the key is made. */
export interface Ingredient {
  readonly names: readonly string[];
  readonly code: string;
  /** Where it comes from, unless the fix introduces it. */
  readonly node?: Node;
}

/**
 * Works out what a key made at `place` must cover: each value that is sent, or where that cannot be named at `place`
 * or changes on a retry, the values that it is made from. It only names things, so nothing is evaluated twice.
 */
export class Ingredients {
  private readonly found: Ingredient[] = [];
  private readonly visited = new Set<Node>();
  private readonly expanded = new Set<Binding>();
  /** See `Intent`. */
  leavesOutRead = false;

  constructor(
    private readonly rewrite: Rewrite,
    private readonly place: Ref,
    private readonly handler: Handler | undefined,
    /** What is no part of the intent, such as the key itself on its way to the slot. */
    private readonly leftOut: ReadonlySet<Node>,
    /** See `Scope`. Without one, the ingredients alone must tell this action from every other. */
    private readonly hasOwnScope: boolean,
  ) {}

  /** Without those that another one holds. */
  list(): Ingredient[] {
    const holds = (outer: Ingredient, inner: Ingredient): boolean =>
      outer.names.every((name, at) => name === inner.names[at]);
    return this.found.filter(
      (one, at) => !this.found.some((other, otherAt) => holds(other, one) && (!holds(one, other) || otherAt < at)),
    );
  }

  has(access: Node): boolean {
    const binding = rootBinding(this.rewrite.file, access);
    return this.found.some(
      ({ node }) => node && isSameAccess(node, access) && rootBinding(this.rewrite.file, node) === binding,
    );
  }

  addNamed(ingredient: Ingredient): void {
    this.found.push(ingredient);
  }

  add(expression: Node): void {
    const node = unwrap(expression);
    if (this.leftOut.has(expression) || this.leftOut.has(node) || this.visited.has(node)) return;
    this.visited.add(node);
    if (accessPath(node)) this.addAccess(node);
    else if (isCall(node)) this.addCall(node);
    else if (node.type === "Property")
      [node.computed ? node.key : [], node.value].flat().forEach((part) => this.add(part));
    else if (node.type === "MemberExpression" && !node.computed) this.add(node.object);
    else if (isFunction(node)) this.add(node.body);
    else forEachChild(node, (child) => this.add(child));
  }

  /** Adds what a helper is given, which may steer what it sends in ways that no data flow shows. */
  addArguments(call: CallNode): void {
    for (const value of argumentsOf(call)) {
      const ref = refTo(value, this.place);
      const isSeen = (node: Node): boolean => contains(value, node) || contains(node, value);
      const isOtherKey = isCall(value) && calleeName(value) === "intentKey";
      if (isClient(ref, this.handler) || isFunction(value) || isOtherKey) continue;
      if (isPlainData(ref, this.handler)) this.add(value);
      else need([...this.visited, ...this.leftOut].some(isSeen) || isCredential(ref, this.handler), "opaque");
    }
  }

  private addAccess(access: Node): void {
    const { file } = this.rewrite;
    const ref = refTo(access, this.place);
    const binding = rootBinding(file, access);
    const { root, names = [] } = accessPath(access) ?? {};
    // What is the same for every call tells none apart.
    const varies = binding
      ? /^(let|parameter)$/.test(binding.kind) ||
        (binding.kind === "const" && binding.scope !== file.ast) ||
        (names.length > 1 && isIdentity(ref) && mayBeSetElsewhere(ref))
      : root?.type === "ThisExpression" && names.length > 1;
    if (!varies || isCredential(ref, this.handler)) return;

    // Something in it is sent, which may tell two actions apart, but the whole cannot be hashed.
    need(!isLiveObject(ref, this.handler), "opaque");

    const isRead = !isIdentity(ref) && isReadAgain(ref);
    const changes =
      isRead ||
      changesOnRetry(ref, this.handler) ||
      (this.hasOwnScope && (isRunState(ref, this.handler) || (!!binding && this.isFilledElsewhere(binding))));
    this.leavesOutRead ||= isRead;
    // Nothing here stands in for what a caller or another function has looked up.
    const isFromElsewhere =
      !binding || binding.scope === file.ast || (binding.kind === "parameter" && !listOf(binding));
    need(!isRead || this.hasOwnScope || !isFromElsewhere, "lookedUp");
    if (!changes && (!binding || this.isSettled(binding)) && !isOpaqueObject(ref)) {
      const part = safePartAt(file, access, this.place.node);
      const whole = refTo(part, this.place);
      if (this.hasOwnScope && isRunState(whole, this.handler)) return;
      need(!changesOnRetry(whole, this.handler) && (part === access || !isReadAgain(whole)), "changingBody");
      this.found.push({ names: accessPath(part)?.names ?? names, code: this.rewrite.source(part), node: part });
    } else if (binding) {
      this.expand(binding, changes);
    }
  }

  /** An empty list or object that other code is given, or a variable that a callback sets. */
  private isFilledElsewhere(binding: Binding): boolean {
    const { declaration } = binding;
    const writes = writesTo(this.rewrite.file, binding);
    const init = declaration.type === "VariableDeclarator" && declaration.init ? unwrap(declaration.init) : undefined;
    const isEmpty = init !== undefined && /^(\[\s*\]|\{\s*\})$/.test(this.rewrite.source(init));
    return (
      (isEmpty && writes.length === 0) ||
      writes.some(({ node }) => functionAround(node) !== functionAround(declaration))
    );
  }

  /** Whether the variable already has, at the place, the value that will be sent. */
  private isSettled(binding: Binding): boolean {
    const { file } = this.rewrite;
    const { node: place } = this.place;
    const isLater = ({ node }: Write): boolean =>
      endOf(node) > startOf(place) && contains(functionAround(place) ?? file.ast, node);
    return isDeclaredAt(file, binding, place) && !writesTo(file, binding).some(isLater);
  }

  private expand(binding: Binding, changes: boolean): void {
    if (this.expanded.has(binding)) return;
    this.expanded.add(binding);
    const { file } = this.rewrite;
    const [{ declaration, id }, list] = [binding, listOf(binding)];
    if (declaration.type === "VariableDeclarator") {
      const loop = declaration.parent.parent;
      if (declaration.init) this.add(declaration.init);
      else if (loop.type === "ForOfStatement" || loop.type === "ForInStatement") this.add(loop.right);
    } else if (changes && list) {
      this.add(list);
    } else if (isDeclaredAt(file, binding, this.place.node)) {
      // A parameter cannot be taken apart here, so it must be usable whole, or be nothing but the part that changes.
      const ref = refTo(id, this.place);
      need(!isOpaqueObject(ref) && (!changes || soleExpression(ref)?.node.type !== "ObjectExpression"), "opaque");
      if (!changes) this.found.push({ names: [id.name], code: id.name, node: id });
    }
    for (const { value, node } of writesTo(file, binding)) {
      this.add(value);
      // In `if (tier === "gold") amount = 100`, the test is what tells two amounts apart.
      for (const { test, encloses } of conditionsOn(node, binding.scope))
        if (encloses && !contains(test.parent ?? test, id)) this.add(test);
    }
  }

  private addCall(call: CallNode): void {
    const [ref, { file }] = [refTo(call, this.place), this.rewrite];
    const changes = changesOnRetry(ref, this.handler);
    const parts = [receiverOf(call) ?? [], argumentsOf(call)].flat().map((node) => refTo(node, ref));
    const isRead = isReadAgain(ref);
    const inputs = parts.filter((part) => !isClient(part, this.handler) && accessesIn(part.node).length > 0);
    if (isTransparent(ref) && !isAwaited(call)) {
      // A table that other code fills.
      need(!isRead || this.hasOwnScope || inputs.length > 0, "lookedUp");
      return parts.forEach(({ node }) => this.add(node));
    }

    // Unknown code is not run a second time. What it is given stands in for it.
    this.leavesOutRead ||= isRead;
    const isTraceable = (part: Ref): boolean =>
      isPlainData(part, this.handler) || isFunction(part.node) || isReadAgain(part);
    const known = isRead || changes ? inputs.filter(isTraceable) : inputs;
    // With no argument to go by, it may give each user something else. So may a function that sees our variables.
    const isInner = !receiverOf(call) && rootBinding(file, calleeOf(call))?.scope !== file.ast;
    const isSteered = known.length > 0 || (!isInner && (changes || !isRead));
    const isCovered = known.length === inputs.length && isSteered;
    need(this.hasOwnScope || isCovered || operationOf(ref) !== undefined || isUnstableSource(ref), "lookedUp");
    known.forEach(({ node }) => this.add(node));
  }
}

const isUnstableSource = (call: Ref): boolean => resolve(call).every(isUnstable);

/** The list whose items a callback's parameter stands for. */
function listOf({ declaration }: Binding): Node | undefined {
  const outerCall = isFunction(declaration) ? callTaking(declaration) : undefined;
  return outerCall && TAKES_EACH_ELEMENT.test(calleeName(outerCall) ?? "") ? receiverOf(outerCall) : undefined;
}
