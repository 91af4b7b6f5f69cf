// Who is served, by what the code does with a value and whatever it is called.
import { SECRET_FIELD } from "../../analysis/heuristics/fields.ts";
import { REFUSES_STRANGER, REACHES_TOOLS } from "../../analysis/heuristics/turns.ts";
import { isRead, type KnownOperation } from "../../analysis/operations/operation.ts";
import { filterOf } from "../../analysis/operations/parts.ts";
import { operationsAt } from "../../analysis/operations/reach.ts";
import { conditionsOn, provenBy } from "../../analysis/syntax/control.ts";
import {
  accessPath,
  ancestorsOf,
  argumentsOf,
  calleeName,
  findAll,
  isCall,
  isFunction,
  keyName,
  spells,
  unwrap,
  variablesIn,
  type Node,
} from "../../analysis/syntax/nodes.ts";
import { refTo, sourceOf, type Ref } from "../../analysis/values/frame.ts";
import { isDeclaredAt, rootBinding } from "../edit/visible.ts";

/** What a variable is looked up by, where it is declared with an `await`. */
function lookUpOf({ node, frame: { file } }: Ref): Node | undefined {
  const declaration = rootBinding(file, node)?.declaration;
  const init = declaration?.type === "VariableDeclarator" && declaration.id.type === "Identifier" && declaration.init;
  return init && init.type === "AwaitExpression" && ancestorsOf(init).some(isFunction) ? init : undefined;
}

/** The records that were looked up, and without which a request is turned away, or that the turn hands to its tools. */
export function signedInAt(place: Ref): Node[] {
  const outermost = ancestorsOf(place.node).findLast(isFunction) ?? place.node;
  const tested = conditionsOn(place.node, outermost)
    .filter(({ test, encloses }) => !encloses && !!test.parent && spells(test.parent, REFUSES_STRANGER))
    .flatMap(({ test, outcome }) => provenBy(test, outcome))
    .flatMap(({ node, holds }) => (holds && accessPath(node)?.root) || []);
  const handed = findAll(place.node, (node) => node.type === "Property")
    .filter((entry) => REACHES_TOOLS.test(keyName(entry) ?? ""))
    .flatMap(({ value }) => (value.type === "Identifier" ? [] : variablesIn(value)));
  return [...tested, ...handed].filter((node) => lookUpOf(refTo(node, place)));
}

/** Code for the values that pick such a record, if they can all be named at `place`, and none is a secret. */
export function keyOfRecord(holder: Node, place: Ref): string[] | undefined {
  const lookUp = lookUpOf(refTo(holder, place));
  const calls = lookUp ? findAll(lookUp, isCall) : [];
  const [read, other] = calls.flatMap((node) => operationsAt(refTo(node, place)));
  if (!read || other || !isRead(read)) return undefined;
  const given = read.call.frame === place.frame ? valuesPicking(read) : calls.slice(0, 1).flatMap(argumentsOf);
  const accesses = given.map(withoutConversion).filter(({ type }) => type !== "Literal");
  const canName = (access: Node): boolean => {
    const binding = accessPath(access) && rootBinding(place.frame.file, access);
    const isOwn = !!binding && binding.scope !== place.frame.file.ast && binding.kind !== "let";
    // A whole request says nothing as a text.
    const isWhole = access.type === "Identifier" && binding?.kind === "parameter";
    return isOwn && !isWhole && isDeclaredAt(place.frame.file, binding, place.node) && !spells(access, SECRET_FIELD);
  };
  return accesses.length > 0 && accesses.every(canName)
    ? accesses.map((access) => `String(${sourceOf(refTo(access, place))})`)
    : undefined;
}

const valuesPicking = (read: KnownOperation): Node[] =>
  filterOf(read).flatMap(({ node }): Node[] =>
    node.type === "ObjectExpression"
      ? node.properties.map((one) => (one.type === "Property" ? one.value : one))
      : [node],
  );

function withoutConversion(value: Node): Node {
  const node = unwrap(value);
  const [first] =
    isCall(node) && /^(Number|String|BigInt|parseInt)$/.test(calleeName(node) ?? "") ? argumentsOf(node) : [];
  return first ? withoutConversion(first) : node;
}
