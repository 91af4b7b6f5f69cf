import type { Binding, Write } from "../../analysis/syntax/file-index.ts";
import {
  callOn,
  calleeName,
  closest,
  contains,
  findAll,
  functionAround,
  isClass,
  memberName,
  memberOn,
  startOf,
  variablesIn,
} from "../../analysis/syntax/nodes.ts";
import type { FunctionNode, Identifier, Node } from "../../analysis/syntax/nodes.ts";
import { bindingOf, referencesTo, writesTo } from "../../analysis/syntax/scope.ts";
import type { Ref } from "../../analysis/values/frame.ts";

/** A variable or a field that all the calls of a function share. */
export interface KeptValue {
  readonly variable: Binding;
  readonly mentions: readonly Node[];
  /** The function's own changes to it. */
  readonly writes: readonly Write[];
}

export function keptValuesChangedBy({ node: fn, frame: { file } }: Ref<FunctionNode>): KeptValue[] {
  const isChanged = (id: Identifier): boolean => {
    let outer: Node = id;
    for (let member = memberOn(id); member; member = memberOn(member)) outer = member;
    const call = callOn(outer);
    return call
      ? /^(add|set)$/.test(calleeName(call) ?? "")
      : /^(Assignment|Update)Expression$/.test(outer.parent?.type ?? "");
  };
  const changed = new Set(
    variablesIn(fn)
      .filter(isChanged)
      .flatMap((id) => bindingOf(file, id) ?? []),
  );
  const variables = [...changed].flatMap((variable) => {
    if (!/^(let|const)$/.test(variable.kind) || contains(fn, variable.id)) return [];
    const writes = writesTo(file, variable).filter(({ node }) => contains(fn, node) && functionAround(node) === fn);
    return writes.length > 0 ? { variable, mentions: referencesTo(file, variable), writes } : [];
  });
  return [...variables, ...fieldsChangedBy(fn)];
}

function fieldsChangedBy(fn: FunctionNode): KeptValue[] {
  const owner = closest(fn, isClass);
  if (!owner || !isClass(owner)) return [];
  const fields = findAll(fn, (node) => node.type === "MemberExpression").filter(
    ({ object }) => object.type === "ThisExpression",
  );
  return [...new Set(fields.map(memberName))].flatMap((name) => {
    const mentions = fields.filter((field) => memberName(field) === name);
    const id = mentions[0]?.property;
    const writes = mentions.flatMap((mention): Write[] => {
      const node = mention.parent;
      const isTarget = node.type === "AssignmentExpression" && startOf(node.left) === startOf(mention);
      return isTarget || node.type === "UpdateExpression" ? [{ target: [], value: node, taken: [], node }] : [];
    });
    if (id?.type !== "Identifier" || writes.length === 0) return [];
    return { variable: { id, kind: "other", declaration: id, scope: owner }, mentions, writes };
  });
}
