import { handlersIn } from "../../analysis/handlers/find.ts";
import type { Handler } from "../../analysis/handlers/handler.ts";
import { isRetryLoop } from "../../analysis/handlers/retries.ts";
import { ADDRESS_FIELD } from "../../analysis/heuristics/turns.ts";
import { changesOnRetry } from "../../analysis/keys/instability.ts";
import { operationsBehind } from "../../analysis/model/claims.ts";
import type { KnownOperation } from "../../analysis/operations/operation.ts";
import { variablesDeclaredBy } from "../../analysis/syntax/file-index.ts";
import { TAKES_EACH_ELEMENT } from "../../analysis/syntax/given.ts";
import {
  accessPath,
  argumentsOf,
  callTaking,
  calleeName,
  findAll,
  isCall,
  isFunction,
  receiverOf,
  spells,
  variablesIn,
  type Identifier,
  type Node,
} from "../../analysis/syntax/nodes.ts";
import { ELEMENT, lookup, placeInPattern } from "../../analysis/syntax/scope.ts";
import { derivesFrom } from "../../analysis/values/flow.ts";
import { callersOf, fileFrame, refTo, routeTo, type Frame, type Ref } from "../../analysis/values/frame.ts";
import { stopsOn } from "../../analysis/values/origin.ts";
import { accessesIn } from "../edit/callback.ts";
import { rootBinding } from "../edit/visible.ts";
import type { Ingredient } from "../keys/ingredients.ts";
import { isIdentity, isReadAgain } from "../keys/steady.ts";
import { bodyAround, itemsOf, turnsAround } from "../keys/turns.ts";

// A list that is read again may have lost its first items, so the order of a loop's steps does not tell them apart.

/** The loops on the way from the handler to `place`, the innermost first. Each job of a batch, and each call of a tool, has its own guard. */
export function loopsAbove(place: Ref, operation: KnownOperation, { fn, spec }: Handler): Ref[] {
  const tool = callersOf(place.frame).find(isOfTool);
  const loops = routeTo(place)
    .filter(({ frame }) => frame.depth >= Math.max(fn.frame.depth, tool?.depth ?? 0))
    .reverse()
    .flatMap((stop) =>
      turnsAround(stop, stop.frame.call?.fn ?? bodyAround(stop).node, operation).map((node) => refTo(node, stop)),
    );
  return spec.batch && fn.node.params[0]?.type !== "ArrayPattern" ? loops.slice(0, -1) : loops;
}

const isOfTool = ({ world, file, call }: Frame): boolean =>
  handlersIn(fileFrame(world, file)).some(({ fn, spec }) => spec.kind === "tool" && fn.node === call?.fn);

/** A loop up to a number that each try agrees on, whose turns are all alike. Their order tells its steps apart. */
export function onlyCounts(loop: Ref, handler: Handler): boolean {
  const { node } = loop;
  if (node.type !== "ForStatement" || !node.test || !node.init || isRetryLoop(node)) return false;
  const counters = variablesDeclaredBy(node.init).map(({ name }) => name);
  const bound = refTo(node.test, loop);
  return (
    counters.length > 0 &&
    !variablesIn(node.body).some(({ name }) => counters.includes(name)) &&
    !isReadAgain(bound) &&
    !changesOnRetry(bound, handler)
  );
}

const lastName = ({ node }: Ref): string => accessPath(node)?.names.at(-1) ?? "";

export const isId = (value: Ref): boolean => isIdentity(value) || ADDRESS_FIELD.test(lastName(value));

/** The value that best says which item of a list this turn is for. */
export function itemAmong(values: readonly Ref[]): Ref | undefined {
  const items = values.filter(isOfItem);
  return items.find((one) => lastName(one) === "id") ?? items.find(isId) ?? items.find((one) => !isReadAgain(one));
}

/** `row.id`, where the loop does not use it, but the query or other code shows that it is there. */
export function idOfItem(loop: Ref, place: Ref): Ingredient | undefined {
  const list = loop.node.type === "ForOfStatement" ? loop.node.right : undefined;
  const isEntry = (id: Identifier): boolean =>
    isCall(list) &&
    calleeName(list) === "entries" &&
    argumentsOf(list).length === 0 &&
    placeInPattern(id).path.join() === "1";
  const [item] = itemsOf(loop.node).filter((id) => placeInPattern(id).path.length === 0 || isEntry(id));
  if (!item || lookup(loop.frame.file, item.name, place.node)?.id !== item) return undefined;
  const code = `${item.name}.id`;
  const isSelected = ({ known: { statement }, end }: KnownOperation): boolean =>
    statement
      ? /^\s*select\s+((\S+,\s*)*|\*.*\border by\s+)(\w+\.)?id\b/is.test(statement.text)
      : spells(end.node, /^id$/);
  const isShown =
    accessesIn(bodyAround(place).node).some((node) => accessPath(node)?.names.join(".") === code) ||
    operationsBehind(refTo(item, loop)).some(isSelected) ||
    (!!list && mapsToIds(list, bodyAround(place).node));
  return isShown ? { names: [`${item.name}Id`], code } : undefined;
}

/** Other code takes `id` from each entry of the same list. */
function mapsToIds(list: Node, body: Node): boolean {
  const [name] = variablesIn(list);
  return findAll(body, isCall).some((call) => {
    const [receiver, [callback]] = [receiverOf(call), argumentsOf(call)];
    const isOfList = receiver?.type === "Identifier" && receiver.name === name?.name;
    return isOfList && isFunction(callback) && accessPath(callback.body)?.names.at(-1) === "id";
  });
}

const isOfItem = (value: Ref): boolean =>
  derivesFrom(value, ({ path, trail }) => path.includes(ELEMENT) || stopsOn(trail).some(({ ref }) => namesItem(ref)));

/** The variable of a `for`, or a parameter of a callback. */
function namesItem({ node, frame: { file } }: Ref): boolean {
  const binding = node.type === "Identifier" ? rootBinding(file, node) : undefined;
  const { declaration } = binding ?? {};
  const outerCall = binding?.kind === "parameter" && declaration ? callTaking(declaration) : undefined;
  if (outerCall) return TAKES_EACH_ELEMENT.test(calleeName(outerCall) ?? "");
  return /^For/.test(declaration?.parent?.parent?.type ?? "");
}
