import type { SourceFile } from "../source.ts";
import { indexOf, type Binding, type PatternPlace, type Write } from "./file-index.ts";
import {
  accessPath,
  argumentsOf,
  callOn,
  callTaking,
  calleeName,
  endOf,
  firstFrom,
  keyName,
  memberName,
  memberOn,
  startOf,
  stringOf,
  unwrap,
  withWrappers,
} from "./nodes.ts";
import type { Identifier, Node } from "./nodes.ts";

/** The member name that stands for "any element" and for a name that is computed. */
export const ELEMENT = "[]";

export function lookup(file: SourceFile, name: string, from: Node): Binding | undefined {
  const { scopes } = indexOf(file);
  for (let at: Node | undefined = from; at; at = at.parent) {
    const binding = scopes.get(at)?.get(name);
    if (binding) return binding;
  }
  return undefined;
}

export function bindingOf(file: SourceFile, id: Identifier): Binding | undefined {
  const { bindings } = indexOf(file);
  let binding = bindings.get(id);
  if (binding === undefined) bindings.set(id, (binding = lookup(file, id.name, id) ?? null));
  return binding ?? undefined;
}

/** Every mention of the variable but its declaration, in source order. */
export function referencesTo(file: SourceFile, binding: Binding): Identifier[] {
  return (binding.references ??= mentionsIn(file, binding.id.name, binding.scope).filter(
    (id) => startOf(id) !== startOf(binding.id) && bindingOf(file, id) === binding,
  ));
}

/** The variables with this name inside `region`, in source order. A bundle reuses one short name thousands of times. */
export function mentionsIn(file: SourceFile, name: string, region: Node): Identifier[] {
  const { identifiers, sortedNames } = indexOf(file);
  const sameName = identifiers.get(name) ?? [];
  if (sortedNames.size < sortedNames.add(name).size) sameName.sort((a, b) => startOf(a) - startOf(b));
  return sameName.slice(firstFrom(sameName, startOf(region)), firstFrom(sameName, endOf(region)));
}

export function placeInPattern(id: Node): PatternPlace {
  const defaults: PatternPlace["defaults"] = [];
  let [pattern, path] = [id, [] as string[]];
  for (let parent = id.parent; parent; pattern = parent, parent = parent.parent) {
    if (parent.type === "AssignmentPattern" && parent.left === pattern) defaults.push({ value: parent.right, path });
    else if (parent.type === "Property" && parent.parent.type === "ObjectPattern" && parent.value === pattern) {
      path = [keyName(parent) ?? ELEMENT, ...path];
    } else if (parent.type === "ArrayPattern") {
      if (pattern.type !== "RestElement") path = [String(parent.elements.findIndex((at) => at === pattern)), ...path];
    } else if (!/^(ObjectPattern|RestElement|TSParameterProperty)$/.test(parent.type)) break;
  }
  return { pattern, path, defaults };
}

/** The names of a member access, with a renamed import or a destructured member under its own name. */
export function originalNames(file: SourceFile, node: Node): readonly string[] {
  const { root, names = [] } = accessPath(node) ?? {};
  const binding = root?.type === "Identifier" ? bindingOf(file, root) : undefined;
  if (!binding) return names;
  const { declaration, id } = binding;
  // `const run = step` is one more name for what has a name of its own.
  const aliased = binding.kind === "const" && id.parent.type === "VariableDeclarator" ? id.parent.init : undefined;
  const isAlias = aliased?.type === "Identifier" && endOf(aliased) <= startOf(node);
  if (isAlias && bindingOf(file, aliased)?.id.parent.type === "Property")
    return [...originalNames(file, aliased), ...names.slice(1)];
  const original =
    declaration.type === "ImportSpecifier"
      ? keyName({ key: declaration.imported, computed: false })
      : id.parent.type === "Property"
        ? keyName(id.parent)
        : undefined;
  return original === undefined ? names : [original, ...names.slice(1)];
}

const ADDS_ELEMENTS = /^(push|unshift|add|splice)$/;
const SETS_ENTRY = /^(set|append|setHeader)$/;

export function writesTo(file: SourceFile, binding: Binding): Write[] {
  return (binding.writes ??= referencesTo(file, binding).flatMap((reference) => writesAt(file, reference)));
}

function writesAt(file: SourceFile, reference: Identifier): Write[] {
  const target: string[] = [];
  let at: Node = reference;
  for (let member = memberOn(at); member; member = memberOn((at = member)))
    target.push(memberName(member) ?? spelledName(file, member.property) ?? ELEMENT);

  const { pattern, path: taken } = placeInPattern(withWrappers(at));
  const node = pattern.parent;
  if (node?.type === "AssignmentExpression" && node.left === pattern)
    return [{ target, value: node.right, taken, node }];
  if (node?.type === "UpdateExpression") return [{ target, value: node, taken, node }];

  const call = callOn(at);
  if (call) {
    const [method = "", values] = [target.pop(), argumentsOf(call)];
    const entry = (name: string, value: Node): Write => ({ target: [...target, name], value, taken: [], node: call });
    if (ADDS_ELEMENTS.test(method)) return values.map((value) => entry(ELEMENT, value));
    return SETS_ENTRY.test(method) && values[1] ? [entry(spelledName(file, values[0]) ?? ELEMENT, values[1])] : [];
  }
  const assign = callTaking(at);
  if (!assign || calleeName(assign) !== "assign" || argumentsOf(assign)[0] !== at) return [];
  return argumentsOf(assign)
    .slice(1)
    .map((value) => ({ target, value, taken: [], node: assign }));
}

/** A string, or a constant that is declared as one. */
export function spelledName(file: SourceFile, node: Node | undefined): string | undefined {
  const binding = node?.type === "Identifier" ? bindingOf(file, node) : undefined;
  return stringOf(binding?.kind === "const" ? initialiserOf(binding) : node);
}

export const isReassigned = (file: SourceFile, binding: Binding): boolean =>
  binding.kind !== "const" && writesTo(file, binding).some((write) => write.target.length === 0);

/** The expression that a variable was declared with, unless it is only one part of that value. */
function initialiserOf({ declaration, id }: Binding): Node | undefined {
  return declaration.type === "VariableDeclarator" && declaration.id === id
    ? (declaration.init ?? undefined)
    : undefined;
}

/** The variable that takes the whole value of `node`, as in `const x = await node`. */
export function variableHolding(file: SourceFile, node: Node): Binding | undefined {
  const outer = withWrappers(node);
  const { parent } = outer;
  if (parent?.type === "VariableDeclarator" && parent.id.type === "Identifier") return bindingOf(file, parent.id);
  const isAssigned = parent?.type === "AssignmentExpression" && parent.right === outer;
  return isAssigned && parent.left.type === "Identifier" ? bindingOf(file, parent.left) : undefined;
}

/** What a variable is declared with. Any other expression stands for itself. */
export function declaredValueOf(file: SourceFile, node: Node): Node {
  const value = unwrap(node);
  const declaration = value.type === "Identifier" ? bindingOf(file, value)?.declaration : undefined;
  return declaration?.type === "VariableDeclarator" && declaration.init ? unwrap(declaration.init) : value;
}
