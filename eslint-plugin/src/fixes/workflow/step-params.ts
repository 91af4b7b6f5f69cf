import { inputPathOf, type Handler } from "../../analysis/handlers/handler.ts";
import { FREE_TEXT_FIELD, ID_FIELD, LARGE_FIELD, SECRET_FIELD, STATE_FIELD } from "../../analysis/heuristics/fields.ts";
import { AMOUNT } from "../../analysis/heuristics/ids.ts";
import { MEANS_FIELD } from "../../analysis/heuristics/turns.ts";
import { changesOnRetry } from "../../analysis/keys/instability.ts";
import { operationsBehind } from "../../analysis/model/claims.ts";
import { isOnOwnStore } from "../../analysis/model/consequence.ts";
import { isOnFile } from "../../analysis/operations/operation.ts";
import {
  accessPath,
  argumentsOf,
  contains,
  findAll,
  functionAround,
  isCall,
  isFunction,
  unwrap,
} from "../../analysis/syntax/nodes.ts";
import type { CallNode, Node } from "../../analysis/syntax/nodes.ts";
import { isReassigned } from "../../analysis/syntax/scope.ts";
import { refTo, type Ref } from "../../analysis/values/frame.ts";
import { constantString, resolve } from "../../analysis/values/resolve.ts";
import { capitalised, wordsIn } from "../../catalog/words.ts";
import { accessesIn } from "../edit/callback.ts";
import { need, type Rewrite } from "../edit/rewrite.ts";
import { isIdentifierName } from "../edit/style.ts";
import { isDeclaredAt, rootBinding, safePartAt } from "../edit/visible.ts";
import { paramEntries } from "../keys/intent.ts";
import { isMadeOnTheWay, isReadAgain } from "../keys/steady.ts";
import { bodyAround } from "../keys/turns.ts";
import { idOfItem, isId, itemAmong, onlyCounts } from "./step-turns.ts";

// A step belongs to one call, whose owner and input are known. Its params only tell it from that call's other steps.

const MOST_PARAMS = 3;

/** The entries of a step's `params`: what it sends, less free text and all that a retry may change. */
export function stepParams(
  rewrite: Rewrite,
  site: Ref<CallNode>,
  loops: readonly Ref[],
  handler: Handler,
  leftOut: readonly Node[],
): string[] {
  const at = (node: Node): Ref => refTo(node, site);
  const isUsable = (node: Node): boolean =>
    canName(site, node) && !changesOnRetry(at(node), handler) && !isMadeOnTheWay(at(node));
  const sent = findAll(site.node, isCall)
    .flatMap(argumentsOf)
    .flatMap((value) => leavesOf(site, value, leftOut, new Set()))
    .filter(isUsable);
  // The record shows them to an operator, and any other value could be a client or a credential.
  const isInput = (node: Node): boolean =>
    resolve(at(node)).every((origin) => (inputPathOf(handler, origin)?.length ?? 0) > 0);
  const named = sent.filter((node) => isId(at(node)));
  const given = named.filter((node) => !isAskedFor(at(node)));
  // A quote or a session has a new id on each try. What the function was called with stands in for it.
  const ids =
    given.length < named.length
      ? [
          ...given,
          ...parametersAt(site)
            .filter(isUsable)
            .filter((node) => isId(at(node))),
        ]
      : given;
  const amounts = sent.filter(
    (node) =>
      AMOUNT.test(wordsIn(nameOf(node)).join(" ")) &&
      !isAskedFor(at(node)) &&
      (ids.length === 0 || !isReadAgain(at(node))),
  );

  // `note(id, "failed")` and a retry's `note(id, "sent")` are two steps.
  const isChosenByCaller = (node: Node): boolean =>
    STATE_FIELD.test(nameOf(node)) &&
    rootBinding(site.frame.file, node)?.kind === "parameter" &&
    constantString(at(node)) !== undefined;

  const own = loops.filter(({ frame }) => frame === site.frame);
  const inLoops = own.flatMap(({ node }) => accessesIn(node)).filter(isUsable);
  const item = itemAmong([...sent, ...inLoops].map(at))?.node;
  const unspelled = loops.length > 0 && !item && own[0] ? idOfItem(own[0], site) : undefined;
  need(item || unspelled || loops.every((loop) => onlyCounts(loop, handler)), "turns");

  const chosen = [
    ...(item && loops.length > 0 ? [item] : []),
    ...sent.filter(isChosenByCaller),
    ...ids,
    ...amounts,
    ...(ids.length === 0 ? sent.filter(isInput) : []),
  ];
  const ranked = [...new Map(chosen.map((node) => [rewrite.source(node), node])).values()].slice(0, MOST_PARAMS);
  const ingredients = ranked.map((node) => ({ names: namesFor(node, ranked), code: rewrite.source(node) }));
  return paramEntries(rewrite, unspelled ? [unspelled, ...ingredients].slice(0, MOST_PARAMS) : ingredients);
}

/** Whether the function gets the value from another service, which need not give the same one twice. */
function isAskedFor(value: Ref): boolean {
  const { file } = value.frame;
  const isPassed = ({ node, frame }: Ref): boolean =>
    frame === value.frame && rootBinding(file, node)?.kind === "parameter";
  const behind = operationsBehind(value);
  return (
    isReadAgain(value, isPassed) && !(behind.length > 0 && behind.every((one) => isOnOwnStore(one) || isOnFile(one)))
  );
}

const parametersAt = (site: Ref): Node[] =>
  accessesIn(bodyAround(site).node).filter((node) => rootBinding(site.frame.file, node)?.kind === "parameter");

const nameOf = (node: Node): string => accessPath(node)?.names.at(-1) ?? "";

/** `user.id` is `userId`. */
function namesFor(node: Node, all: readonly Node[]): string[] {
  const [last = "", before] = (accessPath(node)?.names ?? []).toReversed();
  const isTelling = last !== "id" && all.every((other) => other === node || nameOf(other) !== last);
  return before === undefined || isTelling ? [last] : [before + capitalised(last)];
}

/** The plain values in an expression. A constant that only puts others together stands for those. */
function leavesOf(site: Ref, value: Node, leftOut: readonly Node[], seen: Set<Node>): Node[] {
  return accessesIn(value).flatMap((access) => {
    if (seen.has(access) || leftOut.some((node) => contains(node, access))) return [];
    seen.add(access);
    const { declaration, kind } = (access.type === "Identifier" && rootBinding(site.frame.file, access)) || {};
    const init =
      kind === "const" && declaration?.type === "VariableDeclarator" && declaration.id.type === "Identifier"
        ? declaration.init
        : null;
    const isAssembled =
      init && functionAround(init) && /^(Object|Array|New)Expression$|^TemplateLiteral$/.test(unwrap(init).type);
    return isAssembled ? leavesOf(site, init, leftOut, seen) : access;
  });
}

function canName({ node: place, frame: { file } }: Ref, access: Node): boolean {
  const [binding, names] = [rootBinding(file, access), accessPath(access)?.names ?? []];
  const name = nameOf(access);
  if (!binding || binding.scope === file.ast || isFunction(binding.declaration) !== (binding.kind === "parameter"))
    return false;
  const isShown = ID_FIELD.test(name)
    ? !SECRET_FIELD.test(name) && !/^key$/.test(name)
    : ![FREE_TEXT_FIELD, LARGE_FIELD, SECRET_FIELD, MEANS_FIELD].some((kind) => kind.test(name));
  return (
    isShown &&
    names.every(isIdentifierName) &&
    isDeclaredAt(file, binding, place) &&
    !isReassigned(file, binding) &&
    safePartAt(file, access, place) === access
  );
}
