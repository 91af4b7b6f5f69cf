// The places in a program's code from which its client can be reached.
import type { TSESTree } from "@typescript-eslint/utils";
import { statementAround } from "../../analysis/syntax/control.ts";
import { returnedBy } from "../../analysis/syntax/file-index.ts";
import { accessPath, callOn, contains, declaredName, functionAround, isCall } from "../../analysis/syntax/nodes.ts";
import { memberName, memberOn, unwrap, withWrappers, type Node } from "../../analysis/syntax/nodes.ts";
import { bindingOf, lookup, variableHolding } from "../../analysis/syntax/scope.ts";
import { refTo, type Ref } from "../../analysis/values/frame.ts";
import { stopsOn } from "../../analysis/values/origin.ts";
import { resolve, select } from "../../analysis/values/resolve.ts";
import { clientMadeBy, type Client } from "./clients.ts";
import { codeAt, optionValuesOf } from "./settings.ts";

/** A statement after which `code` is sure to be the client. */
export interface Holder {
  readonly statement: Ref;
  readonly code: string;
  /** The code calls a function that makes the client on first use, so it must not run before a guard does. */
  readonly isCall?: boolean;
}

/** These give the client back. */
const CHAINED = /^(on|once|connect)$/;

export function holderOf({ call, member, gives }: Client): Holder | undefined {
  let value = withWrappers(call.node);
  for (;;) {
    const method = memberOn(value);
    const name = (method && memberName(method)) ?? "";
    const chained = method && CHAINED.test(name) ? callOn(method) : undefined;
    const { parent } = value;
    if (chained) {
      value = withWrappers(chained);
      if (name === "connect" && (gives !== "node-redis" || value.type !== "AwaitExpression")) return undefined;
    } else if (parent && isSureChoice(refTo(parent, call), value)) value = withWrappers(parent);
    else break;
  }
  const statement = statementAround(value);
  const { parent } = value;
  const inner = statement.type === "ExportNamedDeclaration" ? statement.declaration : statement;
  const isDeclared =
    parent?.type === "VariableDeclarator" && parent.parent === inner && parent.id.type === "Identifier";
  const target = isDeclared
    ? parent.id
    : value.type === "AssignmentExpression" && parent === inner
      ? value.left
      : undefined;
  if (!target || !accessPath(target)) return undefined;
  return { statement: refTo(statement, call), code: codeAt(refTo(target, call)) + (member ? `.${member}` : "") };
}

/** `cached ?? client`, `cached = client`, or a choice between two clients. */
function isSureChoice({ node: parent, frame }: Ref, value: Node): boolean {
  if (parent.type === "LogicalExpression") return parent.operator !== "&&" && parent.right === value;
  if (parent.type === "AssignmentExpression") return parent.right === value;
  return (
    parent.type === "ConditionalExpression" &&
    [parent.consequent, parent.alternate].map(unwrap).every((node) => isCall(node) && clientMadeBy({ node, frame }))
  );
}

/** The function that keeps the client in a variable of its module, and gives it to all who ask. */
export function getterOf({ call, member }: Client): Holder | undefined {
  const { file } = call.frame;
  const fn = functionAround(call.node);
  const name = fn && declaredName(fn);
  const statement = fn && statementAround(fn);
  if (!fn || !name || statement?.parent !== file.ast || fn.params.length > 0) return undefined;
  const kept = variableHolding(file, call.node);
  const isKept = (node: Node): boolean => {
    const value = unwrap(node);
    const variable = value.type === "AssignmentExpression" ? value.left : value;
    return variable.type === "Identifier" && bindingOf(file, variable) === kept;
  };
  const declaration = lookup(file, name, file.ast)?.declaration;
  const returned = returnedBy(file, fn);
  const isNamed = declaration === fn || declaration === fn.parent;
  if (kept?.scope !== file.ast || !isNamed || returned.length === 0 || !returned.every(isKept)) return undefined;
  const code = (fn.async ? `(await ${name}())` : `${name}()`) + (member ? `.${member}` : "");
  return { statement: refTo(statement, call), code, isCall: true };
}

/** The statement that writes out a queue's connection options, if a client can be made of them just there. */
export function placeOfOptions({ address: { options } }: Client): Ref<TSESTree.ObjectExpression> | undefined {
  const [origin, ...others] = options ? resolve(options) : [];
  if (origin?.kind !== "expression" || others.length > 0 || origin.ref.node.type !== "ObjectExpression")
    return undefined;
  const { node, frame } = origin.ref;
  const fn = functionAround(node);
  // In a helper such as `redisOptions()`, the client would be made at each call.
  const isInHelper =
    frame.call !== undefined || (fn !== undefined && !contains(fn, stopsOn(origin.trail)[0]?.ref.node ?? node));
  const hasSpreadUrl = select(origin.ref, ["url"]).some((url) => !contains(node, url.node));
  const isChangedLater =
    options &&
    optionValuesOf(options, "redis")
      .flat()
      .some((value) => value.node.parent?.type === "AssignmentExpression");
  return isInHelper || hasSpreadUrl || isChangedLater || (fn && !contains(fn, statementAround(node)))
    ? undefined
    : { node, frame };
}
