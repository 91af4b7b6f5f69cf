import { nameOfFunction, usesOfFunction } from "../../analysis/links/function-uses.ts";
import { functionsLinkedTo } from "../../analysis/operations/callees.ts";
import type { SourceFile } from "../../analysis/source.ts";
import { isReturned } from "../../analysis/syntax/control.ts";
import {
  argumentsOf,
  callOn,
  callTaking,
  declaredName,
  findAll,
  functionAround,
  isClass,
  keyName,
  type CallNode,
  type FunctionNode,
  type Node,
} from "../../analysis/syntax/nodes.ts";
import { bindingOf, lookup, mentionsIn } from "../../analysis/syntax/scope.ts";
import { sourceOf, type Frame, type Ref } from "../../analysis/values/frame.ts";
import { stopsOn } from "../../analysis/values/origin.ts";
import { calleesOf } from "../../analysis/values/resolve.ts";
import { annotationOf } from "../../analysis/values/variables.ts";
import { appendParameter } from "./arguments.ts";
import { Rewrite, need } from "./rewrite.ts";

const SHARED_HELPER = "The helper gains a parameter, so other code must not hand it to `map` or the like as it is.";

/**
 * Gives the function that `frame` has entered one more parameter, and gives its name. It is optional, so that other
 * callers stay as they are.
 */
export function addOptionalParameter(from: Rewrite, frame: Frame, wanted: string, type: string, place: Node): string {
  need(frame.call, "deepHelper");
  const [{ fn, site }, rewrite] = [frame.call, from.at({ frame })];
  // The call may go through an interface, or to other implementations.
  need(functionsLinkedTo(site).length === 0, "injected");
  need(!isTypedElsewhere(site, fn, frame.file), "typedElsewhere");
  // TypeScript reads the types of a JavaScript file from its comments or declarations.
  need(rewrite.style.isTypeScript || !from.at(site).style.isTypeScript, "typedElsewhere");
  need(mentionsIn(frame.file, "arguments", fn).length === 0, "noParameter");

  const { isExported } = nameOfFunction(frame.file, fn);
  const uses = usesOfFunction({ node: fn, frame });
  const leavesRoom = ({ node }: Ref): boolean => {
    const call = callOn(node);
    const values = call && argumentsOf(call);
    return !!values && values.length <= fn.params.length && values.every(({ type }) => type !== "SpreadElement");
  };
  need(!callTaking(fn) && uses.every(leavesRoom), "handedOn");
  // In TypeScript, a use as a callback that is out of sight does not compile.
  need(!isExported || rewrite.style.isTypeScript || uses.some((use) => use.frame.file !== frame.file), "handedOn");
  if (isExported) rewrite.risks.add(SHARED_HELPER);

  // Several functions of one fix may each have a parameter of this name.
  const isFree = !lookup(frame.file, wanted, place) && mentionsIn(frame.file, wanted, fn).length === 0;
  const name = isFree ? wanted : rewrite.freshName(wanted, place);
  appendParameter(rewrite, fn, rewrite.style.isTypeScript ? `${name}?: ${type}` : name);
  return name;
}

/** An overload, or a type on the way from the call to the function, would not have a new parameter. */
function isTypedElsewhere(site: Ref<CallNode>, fn: FunctionNode, file: SourceFile): boolean {
  const owner = fn.parent.parent?.parent;
  const ownType = owner && isClass(owner) ? declaredName(owner) : undefined;
  const isOtherType = ({ node, frame }: Ref): boolean => {
    const { parent } = node;
    const holder = parent?.type === "VariableDeclarator" ? parent.id : parent?.type === "PropertyDefinition" && parent;
    const id = node.type === "Identifier" && bindingOf(frame.file, node)?.id;
    const result = isReturned(node) && functionAround(node)?.returnType?.typeAnnotation;
    return [
      holder && annotationOf(holder),
      id && annotationOf(id),
      result,
      node.type === "TSAsExpression" && node,
    ].some((type) => type && sourceOf({ node: type, frame }) !== ownType);
  };
  const siblings = fn.parent.type === "MethodDefinition" ? fn.parent.parent : file.ast;
  const isOverload = (node: Node): node is Node =>
    (node.type === "TSDeclareFunction" && node.id?.name === fn.id?.name) ||
    (node.type === "MethodDefinition" && !node.value.body && keyName(node) === declaredName(fn));
  return (
    findAll(siblings, isOverload).length > 0 ||
    calleesOf(site).some(({ trail }) => stopsOn(trail).some(({ ref }) => isOtherType(ref)))
  );
}
