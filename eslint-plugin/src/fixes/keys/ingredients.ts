import type { Handler } from "../../analysis/handlers/handler.ts";
import { changesOnRetry } from "../../analysis/keys/instability.ts";
import { operationOf } from "../../analysis/operations/operation.ts";
import { forEachChild } from "../../analysis/syntax/children.ts";
import { conditionsOn } from "../../analysis/syntax/control.ts";
import type { Binding } from "../../analysis/syntax/file-index.ts";
import {
  accessPath,
  argumentsOf,
  contains,
  declaredName,
  endOf,
  functionAround,
  isCall,
  isFunction,
  receiverOf,
  startOf,
  unwrap,
  withWrappers,
} from "../../analysis/syntax/nodes.ts";
import type { CallNode, Node } from "../../analysis/syntax/nodes.ts";
import { writesTo, type Write } from "../../analysis/syntax/scope.ts";
import { refTo, type Ref } from "../../analysis/values/frame.ts";
import { soleExpression } from "../../analysis/values/resolve.ts";
import { need, type Rewrite } from "../edit/rewrite.ts";
import { isDeclaredAt, rootBinding, safePartAt } from "../edit/visible.ts";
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
  /** Whether something that is sent differs on each try, and was left out. */
  leavesOutChange = false;

  constructor(
    private readonly rewrite: Rewrite,
    private readonly place: Ref,
    private readonly handler: Handler | undefined,
    /** What is no part of the intent, such as the key itself on its way to the slot. */
    private readonly leftOut: ReadonlySet<Node>,
  ) {}

  /** Without those that another one holds. */
  list(): Ingredient[] {
    const holds = (outer: Ingredient, inner: Ingredient): boolean =>
      outer.names.every((name, at) => name === inner.names[at]);
    return this.found.filter(
      (one, at) => !this.found.some((other, otherAt) => holds(other, one) && (!holds(one, other) || otherAt < at)),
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
      if (isClient(ref, this.handler) || isFunction(value)) continue;
      if (isPlainData(ref, this.handler)) this.add(value);
      else need([...this.visited, ...this.leftOut].some(isSeen) || isCredential(ref, this.handler));
    }
  }

  private addAccess(access: Node): void {
    const { file } = this.rewrite;
    const ref = refTo(access, this.place);
    const binding = rootBinding(file, access);
    const { root, names = [] } = accessPath(access) ?? {};
    // What is the same for every call tells none apart.
    const varies = binding
      ? /^(let|parameter)$/.test(binding.kind) || (binding.kind === "const" && binding.scope !== file.ast)
      : root?.type === "ThisExpression" && names.length > 1;
    if (!varies || isCredential(ref, this.handler)) return;

    // Something in it is sent, which may tell two actions apart, but the whole cannot be hashed.
    need(!isLiveObject(ref, this.handler));

    const changes = changesOnRetry(ref, this.handler);
    if (!changes && (!binding || this.isSettled(binding)) && !isOpaqueObject(ref)) {
      const part = safePartAt(file, access, this.place.node);
      need(!changesOnRetry(refTo(part, this.place), this.handler));
      this.found.push({ names: accessPath(part)?.names ?? names, code: this.rewrite.source(part), node: part });
    } else if (binding) {
      this.leavesOutChange ||= changes && binding.kind === "parameter";
      this.expand(binding, changes);
    }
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
    const { declaration, id } = binding;
    if (declaration.type === "VariableDeclarator") {
      const loop = declaration.parent.parent;
      if (declaration.init) this.add(declaration.init);
      else if (loop.type === "ForOfStatement" || loop.type === "ForInStatement") this.add(loop.right);
    } else if (isDeclaredAt(file, binding, this.place.node)) {
      // A parameter cannot be taken apart here, so it must be usable whole, or be nothing but the part that changes.
      const ref = refTo(id, this.place);
      need(!isOpaqueObject(ref) && (!changes || soleExpression(ref)?.node.type !== "ObjectExpression"));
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
    const ref = refTo(call, this.place);
    const changes = changesOnRetry(ref, this.handler);
    const parts = [receiverOf(call) ?? [], argumentsOf(call)].flat().map((node) => refTo(node, ref));
    if (isTransparent(ref)) {
      this.leavesOutChange ||= changes && argumentsOf(call).length === 0;
      return parts.forEach(({ node }) => this.add(node));
    }

    // Unknown code is not run a second time. Its plain arguments stand in for it, or else it moves into a constant.
    const inputs = parts.filter((part) => !isClient(part, this.handler));
    const plain = inputs.filter((part) => isPlainData(part, this.handler));
    const isCovered = plain.length === inputs.length || operationOf(ref)?.does === "model";
    if (isCovered && (changes || plain.length > 0)) return plain.forEach(({ node }) => this.add(node));
    need(!changes && !isOpaqueObject(ref));
    const whole = withWrappers(call);
    const statement = this.rewrite.statementRunning(whole);
    need(contains(statement, this.place.node) && !contains(whole, this.place.node));
    const name = this.rewrite.freshName(declaredName(call) ?? "value", call);
    this.rewrite.addBefore(statement, `const ${name} = ${this.rewrite.source(whole)}`);
    const { parent } = whole;
    const isShorthand =
      parent?.type === "Property" &&
      !parent.computed &&
      this.rewrite.source(parent) === `${name}: ${this.rewrite.source(whole)}`;
    this.rewrite.moveOut(isShorthand ? parent : whole, name);
    this.found.push({ names: [name], code: name });
  }
}
