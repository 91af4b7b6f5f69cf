import { inputPathOf, type Handler } from "../../analysis/handlers/handler.ts";
import { changesOnRetry } from "../../analysis/keys/instability.ts";
import { sdksOf } from "../../analysis/operations/api.ts";
import type { Binding } from "../../analysis/syntax/file-index.ts";
import {
  accessPath,
  argumentsOf,
  contains,
  forEachChild,
  functionAround,
  isCall,
  isFunction,
  receiverOf,
  startOf,
  unwrap,
  withWrappers,
} from "../../analysis/syntax/nodes.ts";
import type { CallNode, Node } from "../../analysis/syntax/nodes.ts";
import { writesTo } from "../../analysis/syntax/scope.ts";
import { refTo, type Ref } from "../../analysis/values/frame.ts";
import { callsIn } from "../../analysis/values/origin.ts";
import { calleesOf, resolve } from "../../analysis/values/resolve.ts";
import { annotationOf } from "../../analysis/values/variables.ts";
import { ID_FIELD, SECRET_FIELD } from "../../catalog/conventions.ts";
import { need, type Rewrite } from "../edit/rewrite.ts";
import { isDeclaredAt, rootBinding, safePartAt } from "../edit/visible.ts";

/** A value that goes into a key, as code that is valid where the key is made. */
export interface Ingredient {
  readonly names: readonly string[];
  readonly code: string;
  /** Where it comes from, unless the fix introduces it. */
  readonly node?: Node;
}

const CLIENT_NAME =
  /^(db|tx|ctx|context|env|logger|log|signal|client|deps|config|options)$|(Client|Service|Db|Store|Repo\w*)$/;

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

  private addAccess(access: Node): void {
    const { file } = this.rewrite;
    const binding = rootBinding(file, access);
    const { root, names = [] } = accessPath(access) ?? {};
    // What is the same for every call tells none apart.
    const isConstant = binding ? binding.scope === file.ast && binding.kind !== "let" : root?.type !== "ThisExpression";
    if (isConstant || binding?.kind === "function" || binding?.kind === "other" || (!binding && names.length === 1))
      return;

    const ref = refTo(access, this.place);
    // A credential may be renewed between two tries.
    if (
      SECRET_FIELD.test(names.at(-1) ?? "") &&
      !this.isInput(ref) &&
      !ID_FIELD.test(names.at(-1) ?? "") &&
      binding?.kind !== "parameter"
    )
      return;
    const changes = changesOnRetry(ref, this.handler);
    if (!changes && (!binding || this.isSettled(binding)) && !this.isOpaqueObject(ref)) {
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
    const isLater = (node: Node): boolean =>
      startOf(node) > startOf(this.place.node) || contains(node, this.place.node);
    return (
      isDeclaredAt(file, binding, this.place.node) &&
      !writesTo(file, binding).some(
        ({ node }) => isLater(node) && contains(functionAround(this.place.node) ?? file.ast, node),
      )
    );
  }

  private expand(binding: Binding, changes: boolean): void {
    if (this.expanded.has(binding)) return;
    this.expanded.add(binding);
    const { declaration } = binding;
    if (declaration.type === "VariableDeclarator") {
      const loop = declaration.parent.parent;
      if (declaration.init) this.add(declaration.init);
      else if (loop.type === "ForOfStatement" || loop.type === "ForInStatement") this.add(loop.right);
    } else if (isDeclaredAt(this.rewrite.file, binding, this.place.node)) {
      // A parameter that changes only in part cannot be taken apart here.
      if (changes)
        need(
          !this.isOpaqueObject(refTo(binding.id, this.place)) &&
            resolve(refTo(binding.id, this.place)).every(
              (origin) => origin.kind !== "expression" || origin.ref.node.type !== "ObjectExpression",
            ),
        );
      else this.found.push({ names: [binding.id.name], code: binding.id.name, node: binding.id });
    }
    for (const { value } of writesTo(this.rewrite.file, binding)) this.add(value);
  }

  private addCall(call: CallNode): void {
    const ref = refTo(call, this.place);
    const receiver = receiverOf(call);
    const callees = calleesOf(ref);
    const isBuiltIn =
      callees.length > 0 &&
      callees.every((origin) => origin.kind === "global" || sdksOf(origin).some((sdk) => sdk.deterministic));
    const changes = changesOnRetry(ref, this.handler);
    const parts = [...(receiver ? [receiver] : []), ...argumentsOf(call)];
    if (
      isBuiltIn ||
      (receiver && PURE_METHOD.test(this.rewrite.source(call).slice(receiver.range[1] - startOf(call))))
    ) {
      this.leavesOutChange ||= changes && argumentsOf(call).length === 0;
      return parts.forEach((part) => this.add(part));
    }

    // Unknown code is not run a second time. Its plain arguments stand in for it, or else it moves into a constant.
    const inputs = parts.filter((part) => !this.isClient(part));
    const isCovered = inputs.every((part) => this.isPlainData(part));
    if (changes || (isCovered && inputs.length > 0))
      return inputs.filter((part) => this.isPlainData(part)).forEach((part) => this.add(part));
    const whole = withWrappers(call);
    const statement = this.rewrite.statementRunning(whole);
    need(contains(statement, this.place.node) && !contains(whole, this.place.node));
    const name = this.rewrite.freshName(
      whole.parent?.type === "Property" ? this.rewrite.source(whole.parent.key) : "value",
      call,
    );
    this.rewrite.addBefore(statement, `const ${name} = ${this.rewrite.source(whole)}`);
    this.rewrite.moveOut(whole, name);
    this.found.push({ names: [name], code: name });
  }

  private isInput(ref: Ref): boolean {
    const { handler } = this;
    return handler !== undefined && resolve(ref).some((origin) => inputPathOf(handler, origin) !== undefined);
  }

  private isClient(node: Node): boolean {
    const names = accessPath(node)?.names;
    const binding = rootBinding(this.rewrite.file, node);
    return (
      names !== undefined &&
      (CLIENT_NAME.test(names.at(-1) ?? "") || names.join() === "this" || binding?.scope === this.rewrite.file.ast)
    );
  }

  /** Whether the value is surely data, which can be hashed, and not an object with functions or cycles. */
  private isPlainData(node: Node): boolean {
    const ref = refTo(node, this.place);
    const type = annotationOf(rootBinding(this.rewrite.file, node)?.id ?? node)?.type ?? "";
    if (
      /^TS(String|Number|Boolean|BigInt)Keyword$/.test(type) ||
      ID_FIELD.test(accessPath(node)?.names.at(-1) ?? "") ||
      this.isInput(ref)
    )
      return true;
    const inner = unwrap(node);
    if (inner.type === "ObjectExpression") {
      return inner.properties.every(
        (entry) => entry.type === "Property" && (this.isClient(entry.value) || this.isPlainData(entry.value)),
      );
    }
    return resolve(ref).every(
      (origin) => origin.kind === "expression" && /Literal$|^Binary/.test(origin.ref.node.type),
    );
  }

  /** A form, a stream or the like, whose content a hash cannot see. */
  private isOpaqueObject(ref: Ref): boolean {
    return resolve(ref).some(
      (origin) =>
        callsIn(origin.path).at(-1) === origin.path.at(-1) &&
        callsIn(origin.path).at(-1)?.node.type === "NewExpression" &&
        !("name" in origin && /^(Date|URL|URLSearchParams|Map|Set)$/.test(origin.name)),
    );
  }
}

const PURE_METHOD =
  /^[\s)!?]*\.(to[A-Z]\w*|trim\w*|slice|map|flatMap|filter|reduce|join|concat|replace\w*|split|substring|pad\w+|normalize|at|find|get|sort|includes)\b/;
