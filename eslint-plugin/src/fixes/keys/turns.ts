import { ownerOf } from "../../analysis/handlers/callbacks.ts";
import { handlerRegisteredBy } from "../../analysis/handlers/declared.ts";
import { inputPathOf, type Handler } from "../../analysis/handlers/handler.ts";
import { isRetryLoop, repeaterKind } from "../../analysis/handlers/retries.ts";
import { ID_FIELD } from "../../analysis/heuristics/fields.ts";
import { ITEM_ID } from "../../analysis/heuristics/key-values.ts";
import { changesOnRetry } from "../../analysis/keys/instability.ts";
import { retryOf } from "../../analysis/keys/retrying.ts";
import type { KnownOperation } from "../../analysis/operations/operation.ts";
import { operationsIn } from "../../analysis/operations/reach.ts";
import { canReach, isReturned, leaves, provenBy } from "../../analysis/syntax/control.ts";
import { namesBoundBy, variablesDeclaredBy } from "../../analysis/syntax/file-index.ts";
import { TAKES_EACH_ELEMENT } from "../../analysis/syntax/given.ts";
import {
  accessPath,
  ancestorsOf,
  argumentsOf,
  callOn,
  callTaking,
  calleeName,
  closest,
  endOf,
  findAll,
  functionAround,
  isCall,
  isFunction,
  isLoop,
  receiverOf,
  startOf,
  unwrap,
  variablesIn,
  withWrappers,
} from "../../analysis/syntax/nodes.ts";
import type { Body, FunctionNode, Identifier, Node } from "../../analysis/syntax/nodes.ts";
import { bindingOf, isReassigned, lookup, writesTo } from "../../analysis/syntax/scope.ts";
import { refTo, routeTo, type Frame, type Ref } from "../../analysis/values/frame.ts";
import { resolve } from "../../analysis/values/resolve.ts";
import { annotationOf } from "../../analysis/values/variables.ts";
import { appendParameter } from "../edit/arguments.ts";
import { accessesIn, holds } from "../edit/callback.ts";
import { need, type Rewrite } from "../edit/rewrite.ts";
import { statementsAfter } from "../edit/statements.ts";
import { rootBinding } from "../edit/visible.ts";
import { isCalledAtMostOnce } from "./called-once.ts";
import type { Ingredients } from "./ingredients.ts";
import { isMadeOnTheWay, isReadAgain } from "./steady.ts";

// Two turns of a loop are two actions, so they get two keys. Where they cannot be told apart, there is no fix.

/** The function that `place` is part of, callbacks aside. */
export function bodyAround(place: Ref): Ref<Body> {
  return ownerOf(place) ?? refTo(place.frame.file.ast, place);
}

/** The loops around `place`, and the functions that are not known to run once or only as a retry. Innermost first. */
export function turnsAround(place: Ref, limit: Node | undefined, operation?: KnownOperation): Node[] {
  const retry = operation && retryOf(operation)?.by.node;
  return ancestorsOf(place.node, limit).filter((outer) =>
    isFunction(outer) ? !runsOnce(refTo(outer, place), retry) : isLoop(outer) && !endsOnSuccess(outer, place.node),
  );
}

/** Whether one call from `frame` may reach the operation several times, through the helpers between them. */
export const repeatsBelow = (frame: Frame, operation: KnownOperation): boolean =>
  routeTo(operation.call).some(
    (stop) => stop.frame.depth > frame.depth && turnsAround(stop, stop.frame.call?.fn, operation).length > 0,
  );

/** Whether the entry comes to the operation's function once: by one route, and in no turn of anything. */
export function isCalledOnce(entry: Ref<Body>, operation: KnownOperation): boolean {
  const above = routeTo(operation.call).slice(entry.frame.depth, -1);
  if (above.some((stop) => turnsAround(stop, stop.frame.call?.fn ?? entry.node, operation).length > 0)) return false;
  const sites = operationsIn(entry)
    .filter(({ call }) => call.node === operation.call.node)
    .map(({ call }) => (routeTo(call)[entry.frame.depth] ?? call).node);
  return sites.every((site, at) => sites.slice(at + 1).every((later) => later !== site && !canReach(site, later)));
}

function runsOnce(fn: Ref<FunctionNode>, retry: Node | undefined): boolean {
  const outerCall = callTaking(fn.node);
  if (!outerCall) return callOn(fn.node) !== undefined;
  if (handlerRegisteredBy(refTo(outerCall, fn))?.fn.node === fn.node) return true;
  // A helper that is only named like a retry may go on after a success, or hand its callback one item after another.
  if (outerCall === retry || (repeaterKind(fn) && handlerRegisteredBy(refTo(outerCall, fn))))
    return fn.node.params.length === 0;
  return isCalledAtMostOnce(fn);
}

/** A loop of attempts, which the code leaves once the call has worked. */
function endsOnSuccess(loop: Node, place: Node): boolean {
  if (!isRetryLoop(loop)) return false;
  const isOwn = (node: Node): boolean =>
    closest(node, isLoop) === loop && functionAround(node) === functionAround(loop);
  return [place, ...ancestorsOf(place, loop)].filter(isOwn).some((node) => {
    if (isReturned(node)) return true;
    const isStatement = node.type.endsWith("Statement") && node.type !== "BlockStatement";
    return (isCall(node) || isStatement) && leadsOut(statementsAfter(node), namesHolding(node));
  });
}

function namesHolding(call: Node): Set<string> {
  const { parent } = withWrappers(call);
  const target =
    parent?.type === "VariableDeclarator" ? parent.id : parent?.type === "AssignmentExpression" && parent.left;
  const inside = isCall(call) ? [] : findAll(call, (node): node is Node => node.type === "AssignmentExpression");
  const targets = [target || [], inside.flatMap((node) => ("left" in node ? node.left : []))].flat();
  return new Set(targets.flatMap(variablesIn).map(({ name }) => name));
}

/** Whether the statements leave the loop, unless the call's own result says that it failed. */
function leadsOut(statements: readonly Node[], results: Set<string>): boolean {
  const isAboutResult = (node: Node): boolean => variablesIn(node).some(({ name }) => results.has(name));
  const saysOk = (test: Node, outcome: boolean): boolean => {
    const [only, other] = provenBy(test, outcome);
    return !!only?.holds && !other && /^(ok|success)$/.test(accessPath(only.node)?.names.at(-1) ?? "");
  };
  for (const statement of statements) {
    if (leavesLoop(statement)) return true;
    if (statement.type === "VariableDeclaration" && isAboutResult(statement))
      for (const { name } of variablesDeclaredBy(statement)) results.add(name);
    const isOnResult = statement.type === "IfStatement" && isAboutResult(statement.test);
    const ifOk =
      isOnResult &&
      (saysOk(statement.test, true) ? statement.consequent : saysOk(statement.test, false) && statement.alternate);
    if (ifOk && leavesLoop(ifOk)) return true;
    if (!isOnResult && holds(statement, GOES_ROUND)) return false;
  }
  return false;
}

const GOES_ROUND = /^(Continue|Throw)Statement$/;

const leavesLoop = (node: Node): boolean => leaves(node, true) && !holds(node, GOES_ROUND);

const SAME_ORDER = "Turns are told apart by their place, so each try must go through the same items in the same order.";
const SAME_ITEM = "Two items of the list that have the same id count as one.";

/** Adds what tells the turns around `place` apart, and gives the risk that is left. */
export function addTurns(
  rewrite: Rewrite,
  ingredients: Ingredients,
  place: Ref,
  operation: KnownOperation,
  handler: Handler | undefined,
): string | undefined {
  let risk: string | undefined;
  for (const turn of turnsAround(place, bodyAround(place).node, operation)) {
    const range = rangeOf(turn).map((node) => refTo(node, place));
    // In what may be a loop of attempts, a key for each turn would cure nothing.
    need(range.length > 0 && !isRetryLoop(turn), "turns");
    // A list that is read again may have lost its first items, so a place in it says nothing.
    const isFixed = !range.some((one) => isReadAgain(one) || changesOnRetry(one, handler));
    const counter = isFixed ? counterOf(rewrite, turn, place, handler) : undefined;
    if (counter) {
      ingredients.addNamed({ names: [counter], code: counter });
      risk ??= SAME_ORDER;
      continue;
    }
    const items = itemsOf(turn).map((id) => bindingOf(rewrite.file, id));
    const ids = accessesIn(turn).filter(
      (access) =>
        items.includes(rootBinding(rewrite.file, access)) &&
        isOwnId(access) &&
        !isMadeOnTheWay(refTo(access, place)) &&
        !changesOnRetry(refTo(access, place), handler),
    );
    const [id] = ids;
    need(
      id && lookup(rewrite.file, accessPath(id)?.names[0] ?? "", place.node) === rootBinding(rewrite.file, id),
      "turns",
    );
    ingredients.addNamed({ names: accessPath(id)?.names ?? [], code: rewrite.source(id), node: id });
    risk = SAME_ITEM;
  }
  return risk;
}

/** `invoice.id`, or an item that is itself an id. Not `invoice.customerId`, which several items may share. */
function isOwnId(access: Node): boolean {
  const [root = "", member, ...deeper] = accessPath(access)?.names ?? [];
  if (member !== undefined) return deeper.length === 0 && ITEM_ID.test(member);
  const isWholeItem = access.type === "Identifier" && root !== "";
  return isWholeItem && ID_FIELD.test(root);
}

/** What decides the turns: the list, or a counted loop's head. Nothing where that is not known. */
function rangeOf(turn: Node): Node[] {
  if (turn.type === "ForOfStatement" || turn.type === "ForInStatement") return [turn.right];
  if (turn.type === "ForStatement") return turn.test ? [turn.test] : [];
  const outerCall = isFunction(turn) ? callTaking(turn) : undefined;
  const isEach =
    outerCall && TAKES_EACH_ELEMENT.test(calleeName(outerCall) ?? "") && argumentsOf(outerCall)[0] === turn;
  const list = isEach ? receiverOf(outerCall) : undefined;
  return list ? [list] : [];
}

export function itemsOf(turn: Node): Identifier[] {
  if (isFunction(turn)) return turn.params.slice(0, 1).flatMap(namesBoundBy);
  const head = turn.type === "ForOfStatement" ? turn.left : undefined;
  return variablesDeclaredBy(head);
}

/** The name of a variable that differs in each turn. A loop over a list gains one if it has none. */
function counterOf(rewrite: Rewrite, turn: Node, place: Ref, handler: Handler | undefined): string | undefined {
  const { file } = rewrite;
  const own = ownCounter(turn);
  if (own) {
    const binding = lookup(file, own.name, place.node);
    // Under `var`, a callback that runs later sees the last value.
    const isCaptured = functionAround(place.node) !== functionAround(own);
    const isVar = own.parent.parent?.type === "VariableDeclaration" && own.parent.parent.kind === "var";
    const isSteered = binding && writesTo(file, binding).length > (turn.type === "ForStatement" ? 1 : 0);
    return binding?.id === own && !isSteered && !(isVar && isCaptured) ? own.name : undefined;
  }
  const [item, ...others] = isFunction(turn) ? turn.params : [];
  if (isFunction(turn) && others.length === 0 && item?.type !== "RestElement") {
    const index = rewrite.freshName("index", place.node, turn);
    // Over untyped data, the compiler infers nothing.
    const declared = rewrite.style.isTypeScript && (!item || annotationOf(item)) ? `${index}: number` : index;
    const unused = (): string =>
      rewrite.freshName("_item", place.node, turn) + (rewrite.style.isTypeScript ? ": unknown" : "");
    const isBare = item && !/^\s*[,)]/.test(file.text.slice(endOf(item), endOf(turn)));
    if (isBare) rewrite.wrap(item, "(", `, ${index})`);
    else appendParameter(rewrite, turn, item ? declared : `${unused()}, ${declared}`);
    return index;
  }
  if (turn.type !== "ForOfStatement" || turn.await || turn.left.type !== "VariableDeclaration") return undefined;
  const [{ id }] = turn.left.declarations;
  const list = refTo(turn.right, place);
  const isSurelyArray = isArray(list, handler?.inputSchema && handler);
  if (turn.left.kind === "var" || !(isSurelyArray || isArray(list, handler))) return undefined;
  const index = rewrite.freshName("index", place.node, turn);
  rewrite.wrap(id, `[${index}, `, "]");
  if (!isSurelyArray) {
    rewrite.wrap(turn.right, "[...", "].entries()");
    return index;
  }
  const isTight = /^(Identifier|MemberExpression|CallExpression|ArrayExpression)$/.test(turn.right.type);
  if (!isTight) rewrite.insert(startOf(turn.right), "(");
  rewrite.insert(endOf(turn.right), `${isTight ? "" : ")"}.entries()`);
  return index;
}

function ownCounter(turn: Node): Identifier | undefined {
  if (isFunction(turn)) return turn.params[1]?.type === "Identifier" ? turn.params[1] : undefined;
  const head = turn.type === "ForStatement" ? turn.init : "left" in turn ? turn.left : undefined;
  const declared = head?.type === "VariableDeclaration" ? head.declarations.map(({ id }) => id) : [];
  const [first] = declared;
  if (turn.type === "ForInStatement") return first?.type === "Identifier" ? first : undefined;
  if (turn.type === "ForOfStatement") {
    const list = unwrap(turn.right);
    const [key] =
      first?.type === "ArrayPattern" && isCall(list) && calleeName(list) === "entries" ? first.elements : [];
    return key?.type === "Identifier" ? key : undefined;
  }
  const step = turn.type === "ForStatement" ? turn.update : undefined;
  const isSum = step?.type === "AssignmentExpression" && /^[-+]=$/.test(step.operator);
  const stepped = step?.type === "UpdateExpression" ? step.argument : isSum ? step.left : undefined;
  return declared.find(
    (id): id is Identifier => id.type === "Identifier" && stepped?.type === "Identifier" && id.name === stepped.name,
  );
}

/** A Map or a generator would not give the same items through `entries()`. An input is JSON: an array, or a string. */
function isArray(list: Ref, handler: Handler | undefined): boolean {
  const { file } = list.frame;
  const binding = list.node.type === "Identifier" ? bindingOf(file, list.node) : undefined;
  if (binding && !isReassigned(file, binding) && annotationOf(binding.id)?.type === "TSArrayType") return true;
  return resolve(list).every((origin) =>
    origin.kind === "expression"
      ? origin.path.length === 0 && origin.ref.node.type === "ArrayExpression"
      : handler !== undefined && inputPathOf(handler, origin) !== undefined,
  );
}
