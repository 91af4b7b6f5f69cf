import { isReturned } from "../syntax/control.ts";
import {
  accessPath,
  argumentsOf,
  callOn,
  callTaking,
  calleeOf,
  findAll,
  functionAround,
  isCall,
  isClass,
  isFunction,
  keyName,
  memberName,
  memberOn,
  withWrappers,
} from "../syntax/nodes.ts";
import type { CallNode, ClassNode, FunctionNode, Node } from "../syntax/nodes.ts";
import { bindingOf, lookup, referencesTo } from "../syntax/scope.ts";
import { constructorOf } from "../values/classes.ts";
import { exportedNamesOf } from "../values/exports.ts";
import { callersOf, enter, fileFrame, refTo, remembered, type Ref } from "../values/frame.ts";
import { isByCall, type CallSite } from "../values/origin.ts";
import { calleesOf } from "../values/resolve.ts";
import { importsOf, membersNamed } from "./mentions.ts";

const MAX_STEPS = 200;

type Callable = Ref<FunctionNode | ClassNode>;

/** The calls in the package that may run a function. It follows the function's value forward, as `resolve` goes back. */
export const callSitesOf = (fn: Ref<FunctionNode>): CallSite[] => flowOf(fn).sites;

/** Whether each helper on the way to a call serves this way alone. */
export const hasOneCaller = ({ frame }: Ref): boolean =>
  callersOf(frame).every(
    ({ call, ...own }) => !call || callSitesOf({ node: call.fn, frame: fileFrame(own.world, own.file) }).length <= 1,
  );

/** The calls that are given a function as their first argument, such as `tools.forEach(register)`. */
export const callsGiven = (fn: Ref<FunctionNode>): Ref<CallNode>[] => flowOf(fn).given;

const flowOf = remembered((fn: Ref<FunctionNode>) => {
  const [sites, given]: [CallSite[], Ref<CallNode>[]] = [[], []];
  new Flow(fn, (site) => sites.push(site), new Set(), given).start();
  return { sites, given };
});

class Flow {
  constructor(
    private readonly callable: Callable,
    private readonly onCall: (site: CallSite) => void,
    private readonly seen: Set<Node>,
    private readonly given: Ref<CallNode>[] = [],
  ) {}

  start(): void {
    const { node, frame } = this.callable;
    if (node.parent.type === "MethodDefinition" && node.parent.kind === "constructor")
      return this.from(refTo(node.parent.parent.parent, this.callable), this.onCall);
    const binding = node.id && lookup(frame.file, node.id.name, node.parent);
    if (binding?.declaration === node) this.followVariable(refTo(binding.id, this.callable));
    this.follow(this.callable);
  }

  private from(callable: Callable, onCall: Flow["onCall"]): void {
    new Flow(callable, onCall, this.seen).start();
  }

  /** `value` is an expression that gives the function. */
  private follow(value: Ref): void {
    if (this.seen.has(value.node) || this.seen.add(value.node).size > MAX_STEPS) return;
    const outer = withWrappers(value.node);
    const [call, member, passedTo] = [callOn(outer), memberOn(outer), callTaking(outer)];
    const binding = member && memberName(member) === "bind" ? callOn(member) : undefined;
    if (call) this.onCall(refTo(call, value));
    else if (binding) this.follow(refTo(binding, value));
    else if (passedTo) this.followArgument(refTo(passedTo, value), argumentsOf(passedTo).indexOf(outer));
    else if (isReturned(outer)) this.followResult(value);
    else if (outer.parent) this.followInto(refTo(outer.parent, value), outer);
  }

  private followInto(holder: Ref, value: Node): void {
    const { node } = holder;
    switch (node.type) {
      case "VariableDeclarator":
        return this.followVariable(refTo(node.id, holder));
      case "AssignmentExpression": {
        const names = node.right === value ? (accessPath(node.left)?.names ?? []) : [];
        if (names.length === 1) return this.followVariable(refTo(node.left, holder));
        return names.join(".") === "module.exports"
          ? this.followExport(holder)
          : this.followMember(holder, names.at(-1));
      }
      case "Property":
      case "MethodDefinition":
      case "PropertyDefinition":
        return this.followMember(holder, keyName(node));
      case "Decorator":
        return this.onCall(refTo(node, holder));
      case "ConditionalExpression":
      case "LogicalExpression":
        return this.follow(holder);
      case "ExportDefaultDeclaration":
        return this.followExport(holder);
      case "ClassDeclaration":
      case "ClassExpression":
        return node.superClass === value ? this.followSubclass(refTo(node, holder)) : undefined;
    }
  }

  private followVariable({ node, frame }: Ref): void {
    const binding = node.type === "Identifier" ? bindingOf(frame.file, node) : undefined;
    if (!binding) return;
    for (const mention of referencesTo(frame.file, binding)) this.follow({ node: mention, frame });
    for (const name of exportedNamesOf(frame.file, binding))
      this.followExport({ node, frame }, name === "default" ? undefined : name);
  }

  /** With no name, the default export. */
  private followExport({ frame }: Ref, name?: string): void {
    for (const mention of importsOf(frame, name, this.callable.node)) this.follow(mention);
  }

  private followMember({ frame }: Ref, name: string | undefined): void {
    for (const mention of name ? membersNamed(frame, name, this.callable.node) : []) this.follow(mention);
  }

  private followArgument(call: Ref<CallNode>, index: number): void {
    if (index === 0) this.given.push(call);
    for (const origin of calleesOf(call)) {
      const callee = origin.kind === "expression" && origin.path.length === 0 ? origin.ref : undefined;
      const fn = callee && (isClass(callee.node) ? constructorOf(callee.node) : callee.node);
      if (!callee || !isFunction(fn)) continue;
      const [frame, parameter] = [enter(refTo(fn, callee), call), fn.params[index]];
      if (!frame || !parameter) continue;
      const name = parameter.type === "TSParameterProperty" ? parameter.parameter : parameter;
      const id = name.type === "AssignmentPattern" ? name.left : name;
      if (name !== parameter && id.type === "Identifier") this.followMember({ node: id, frame }, id.name);
      this.followVariable({ node: id, frame });
    }
  }

  /** What a factory gives back is the value of each call of it. */
  private followResult(value: Ref): void {
    const [factory, { call }] = [functionAround(value.node), value.frame];
    if (call && call.fn === factory) this.follow(call.site);
    else if (factory) this.from(refTo(factory, value), (site) => isByCall(site) && this.follow(site));
  }

  private followSubclass(cls: Ref<ClassNode>): void {
    const construct = constructorOf(cls.node);
    if (!construct) return this.from(cls, this.onCall);
    for (const call of findAll(construct, isCall)) if (calleeOf(call).type === "Super") this.onCall(refTo(call, cls));
  }
}
