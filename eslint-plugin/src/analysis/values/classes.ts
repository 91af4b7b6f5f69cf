import type { TSESTree } from "@typescript-eslint/utils";
import { attached } from "../attached.ts";
import { returnedBy } from "../syntax/file-index.ts";
import {
  accessPath,
  argumentsOf,
  calleeName,
  closest,
  isCall,
  isClass,
  isFunction,
  keyName,
  memberName,
  receiverOf,
  walk,
  withoutCasts,
} from "../syntax/nodes.ts";
import type { CallNode, ClassNode, FunctionNode, Node } from "../syntax/nodes.ts";
import { enter, frameOwning, refTo, type Frame, type Ref } from "./frame.ts";
import { INSTANCE, followEach, isCallStep, type Origin, type Path, type Search, type Trail } from "./origin.ts";
import { withType } from "./types.ts";
import { followEntry } from "./variables.ts";

interface Members {
  readonly construct: FunctionNode | undefined;
  /** Methods, fields, parameter properties, and the values assigned to `this.name`. Static names start with a dot. */
  readonly byName: Map<string, Node[]>;
  /** What the methods put into a field that is a list, a map or a table. */
  readonly elementsByName: Map<string, { readonly write: Node; readonly value: Node }[]>;
}

const membersOf = attached((cls: ClassNode): Members => {
  const byName = new Map<string, Node[]>();
  const add = (name: string | undefined, isStatic: boolean, node: Node): void => {
    const key = `${isStatic ? "." : ""}${name}`;
    if (name !== undefined) byName.set(key, [...(byName.get(key) ?? []), node]);
  };
  const elementsByName: Members["elementsByName"] = new Map();
  const addElement = (write: Node, holder: Node | undefined, value: Node | undefined): void => {
    const [self, name, ...deeper] = (holder && accessPath(holder)?.names) ?? [];
    if (self === "this" && name && deeper.length === 0 && value)
      elementsByName.set(name, [...(elementsByName.get(name) ?? []), { write, value }]);
  };
  let construct: FunctionNode | undefined;
  for (const member of cls.body.body) {
    if (member.type !== "MethodDefinition" && member.type !== "PropertyDefinition") continue;
    if (member.type === "MethodDefinition" && member.kind === "constructor" && isFunction(member.value)) {
      construct = member.value;
      for (const parameter of construct.params) {
        if (parameter.type !== "TSParameterProperty") continue;
        const id = parameter.parameter.type === "AssignmentPattern" ? parameter.parameter.left : parameter.parameter;
        if (id.type === "Identifier") add(id.name, false, id);
      }
    } else if (member.type === "PropertyDefinition" || member.kind !== "set")
      add(keyName(member), member.static, member);

    walk(member, (node) => {
      if (node.type === "AssignmentExpression" && node.left.type === "MemberExpression") {
        const object = withoutCasts(node.left.object);
        const onClass = object.type === "Identifier" && object.name === cls.id?.name;
        if (onClass || object.type === "ThisExpression")
          add(memberName(node.left), onClass || member.static, node.right);
        else if (node.left.computed) addElement(node, object, node.right);
      } else if (isCall(node) && /^(set|push|add)$/.test(calleeName(node) ?? "")) {
        addElement(node, receiverOf(node), argumentsOf(node).at(-1));
      } else if (isCall(node) && calleeName(node) === "__classPrivateFieldSet") {
        const [, field, value] = argumentsOf(node);
        if (field?.type === "Identifier" && value) add(field.name, false, value);
      }
      return !isClass(node);
    });
  }
  return { construct, byName, elementsByName };
});

export const constructorOf = (cls: ClassNode): FunctionNode | undefined => membersOf(cls).construct;

/** The type that is written on a field, or on the constructor's parameter that declares it. */
export function typeOfField(cls: ClassNode, name: string): Node | undefined {
  const [member] = membersOf(cls).byName.get(name) ?? [];
  return member?.type === "Identifier" || member?.type === "PropertyDefinition"
    ? member.typeAnnotation?.typeAnnotation
    : undefined;
}

export function followClass(search: Search, cls: Ref<ClassNode>, path: Path, trail: Trail): Origin[] {
  const [first] = path;
  const isInstance = first === INSTANCE || isCallStep(first);
  const [name, ...rest] = isInstance ? path.slice(1) : path;
  if (typeof name !== "string") return [{ kind: "expression", ref: cls, path, trail }];

  const { construct, byName, elementsByName } = membersOf(cls.node);
  const constructed = construct && isCallStep(first) ? enter(refTo(construct, cls), first) : undefined;
  const origins = followEach(search, byName.get(isInstance ? name : `.${name}`) ?? [], (node) => {
    if (node.type === "MethodDefinition" || node.type === "PropertyDefinition") {
      return followMember(search, refTo(node, cls), rest, trail);
    }
    // `this.run = this.run.bind(this)` adds nothing to the method.
    if (isCall(node) && calleeName(node) === "bind") return [];
    return search.follow({ node, frame: constructed ? frameOwning(node, constructed) : cls.frame }, rest, trail);
  });
  if (search.inProject && isInstance && typeof rest[0] === "string") {
    const put = elementsByName.get(name) ?? [];
    origins.push(
      ...followEach(search, put, ({ write, value }) =>
        followEntry(search, refTo(write, cls), value, rest[0], rest.slice(1), trail),
      ),
    );
  }
  if (origins.length > 0) return origins;
  if (!cls.node.superClass) return [{ kind: "opaque", name, path: rest, trail }];
  const inherited = isInstance ? [superCall(construct, constructed) ?? (construct ? INSTANCE : first), name] : [name];
  return search.follow(refTo(cls.node.superClass, cls), [...inherited, ...rest], trail);
}

function superCall(construct: FunctionNode | undefined, frame: Frame | undefined): Ref<CallNode> | undefined {
  if (!frame || construct?.body.type !== "BlockStatement") return undefined;
  for (const statement of construct.body.body) {
    const node = statement.type === "ExpressionStatement" ? statement.expression : undefined;
    if (node?.type === "CallExpression" && node.callee.type === "Super") return { node, frame };
  }
  return undefined;
}

type Member = TSESTree.Property | TSESTree.MethodDefinition | TSESTree.PropertyDefinition;

export function followMember(search: Search, member: Ref<Member>, path: Path, trail: Trail): Origin[] {
  const { node } = member;
  if (node.type !== "PropertyDefinition" && node.kind === "get" && isFunction(node.value)) {
    const values = returnedBy(member.frame.file, node.value);
    return values.flatMap((value) => search.follow(refTo(value, member), path, trail));
  }
  const hasValue = node.value && node.value.type !== "TSEmptyBodyFunctionExpression";
  const origins = node.value && hasValue ? search.follow(refTo(node.value, member), path, trail) : [];
  const type = node.type === "PropertyDefinition" ? node.typeAnnotation?.typeAnnotation : undefined;
  return withType(search, origins, member, type, path, trail);
}

export function followThis(search: Search, ref: Ref, path: Path, trail: Trail): Origin[] {
  const owner = closest(
    ref.node,
    (node) => node.type === "PropertyDefinition" || (isFunction(node) && node.type !== "ArrowFunctionExpression"),
  );
  const member = owner?.type === "PropertyDefinition" ? owner : owner?.parent;
  if (!owner || !member) return [{ kind: "opaque", name: "this", path, trail }];
  const frame = frameOwning(owner, ref.frame);
  const outside = frame.call?.fn === owner ? frame.call.closure : frame;

  if (member.type === "Property") return search.follow({ node: member.parent, frame: outside }, path, trail);
  const cls = closest(owner, isClass);
  if (!cls || (member.type !== "MethodDefinition" && member.type !== "PropertyDefinition")) {
    return [{ kind: "opaque", name: "this", path, trail }];
  }
  const onClass = member.static ? path : [INSTANCE, ...path];
  if (ref.node.type === "Super")
    return cls.superClass ? search.follow({ node: cls.superClass, frame: outside }, onClass, trail) : [];

  // The caller knows more than the class: which subclass this is, and what its constructor was given.
  const site = frame.call?.fn === owner ? frame.call.site : undefined;
  const receiver = site?.node.type === "NewExpression" ? site.node : site && receiverOf(site.node);
  if (site && receiver && receiver.type !== "Super") {
    const origins = search.follow(refTo(receiver, site), path, trail);
    const isTold = (origin: Origin): boolean =>
      origin.kind !== "absent" && (origin.kind !== "opaque" || origin.name === "");
    const isKnown = ({ kind }: Origin): boolean => kind === "expression" || kind === "package";
    // Where the caller's object is itself unknown, the class still tells what kind of thing a field is.
    if (search.byType && origins.some(isTold) && !origins.some(isKnown))
      return [...origins, ...search.follow({ node: cls, frame: outside }, onClass, trail)];
    // It also tells what its own methods give back.
    const [name, next] = path;
    const isOwnMethod =
      typeof name === "string" && isCallStep(next) && membersOf(cls).byName.get(name)?.[0]?.type === "MethodDefinition";
    if (origins.some(isTold) && (origins.some(isKnown) || !isOwnMethod)) return origins;
  }
  if (path.length === 1 && cls.id) search.inProject?.noteType(cls.id.name, ref);
  return search.follow({ node: cls, frame: outside }, onClass, trail);
}
