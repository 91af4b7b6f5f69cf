import { isCallback } from "../../analysis/handlers/callbacks.ts";
import { inputSlotOf, type Handler } from "../../analysis/handlers/handler.ts";
import type { KeyUse } from "../../analysis/keys/random-keys.ts";
import type { KnownOperation } from "../../analysis/operations/operation.ts";
import { sitesIn } from "../../analysis/operations/reach.ts";
import { ancestorsOf, contains, isFunction, unwrap, type Body, type Node } from "../../analysis/syntax/nodes.ts";
import { refTo, routeTo, type Ref } from "../../analysis/values/frame.ts";
import type { HandlerKeyFacts } from "../../catalog/key-facts.ts";
import { ownerName } from "../action-name.ts";
import { need, type Rewrite } from "../edit/rewrite.ts";
import { propertyCode } from "../edit/style.ts";
import { addIdInputs, addLoopTurns, parameterCode } from "./context.ts";
import { Ingredients, type Ingredient } from "./ingredients.ts";
import { addSent, serverNames } from "./sent.ts";

/** All that goes into `intentKey` or `guardEffect` at one place. */
export interface Intent {
  readonly action: string;
  readonly ingredients: readonly Ingredient[];
  readonly scope: string | undefined;
  readonly maxLength: number | undefined;
  /** What could go wrong with this key, in sentences. */
  readonly risks: readonly string[];
}

const NO_SCOPE =
  "Two identical requests count as one, even if both are wanted, until the caller gives each its own scope with `withIntentScope`.";
const ALIKE_TURNS = "Two turns of the loop that send the same values count as one.";
const CHANGING_BODY =
  "The request also sends a value that changes on each try, so the provider may refuse a retry as a mismatch.";

/** The function that `place` is part of, callbacks aside. */
export function bodyAround(place: Ref): Ref<Body> {
  const fn = [...ancestorsOf(place.node)].filter(isFunction).find((outer) => !isCallback(refTo(outer, place)));
  return refTo(fn ?? place.frame.file.ast, place);
}

export function intentAt(rewrite: Rewrite, place: Ref, use: KeyUse, operation: KnownOperation): Intent {
  const body = bodyAround(place);
  const handler = use.entry.handler?.fn.node === body.node ? use.entry.handler : undefined;
  const leftOut = new Set([...keyForms(use, place), ...serverNames(body, operation)]);
  const ingredients = new Ingredients(rewrite, place, use.entry.handler, leftOut);

  addSent(ingredients, body, operation);
  need(!ingredients.list().some(({ node }) => node && contains(node, place.node)));
  const leavesOutChange = ingredients.leavesOutChange;
  // The stable parts of the old key, like the order in `${order.id}-${Date.now()}`, were chosen for a reason.
  const old = unwrap(place.node);
  if (old.type === "TemplateLiteral" || old.type === "BinaryExpression") {
    leftOut.delete(place.node);
    leftOut.delete(old);
    ingredients.add(old);
  }
  addIdInputs(rewrite, ingredients, place, body.node, handler);
  const turnsLookAlike = addLoopTurns(rewrite, ingredients, place.node, body.node);
  const scope = handler && scopeOf(rewrite, handler, ingredients, place.node);

  const limit = operation.known.spec.key?.maxLength;
  return {
    action: actionOf(place, body, use, operation),
    ingredients: ingredients.list(),
    scope,
    maxLength: limit !== undefined && limit < 36 ? limit : undefined,
    risks: [scope === undefined && NO_SCOPE, turnsLookAlike && ALIKE_TURNS, leavesOutChange && CHANGING_BODY].filter(
      (risk) => risk !== false,
    ),
  };
}

/** The expressions on the way from the slot to the place, all of which will hold the new key. */
function keyForms({ stops }: KeyUse, place: Ref): Set<Node> {
  const end = stops.findIndex(({ ref }) => ref.node === place.node);
  return new Set(stops.flatMap(({ ref, whole }, at) => (whole && (end < 0 || at <= end) ? ref.node : [])));
}

function scopeOf(rewrite: Rewrite, handler: Handler, ingredients: Ingredients, place: Node): string | undefined {
  const { scope, scopeType, thread, input, scopeImport } = handler.spec;
  // A conversation is too wide to be a scope: it only keeps two conversations apart.
  const isNewestShape = inputSlotOf(handler) === (input?.at(-1) ?? "0");
  const threadId = thread && isNewestShape ? parameterCode(rewrite, handler, thread, place) : undefined;
  if (threadId) ingredients.addNamed({ names: ["threadId"], code: threadId });
  const code =
    (scope && parameterCode(rewrite, handler, scope, place)) ??
    (scopeImport && importedScope(rewrite, scopeImport, ingredients, place));
  return code && scopeType && rewrite.style.isTypeScript ? `${code} as ${scopeType}` : code;
}

function importedScope(
  rewrite: Rewrite,
  { from, name, scope, part }: NonNullable<HandlerKeyFacts["scopeImport"]>,
  ingredients: Ingredients,
  place: Node,
): string | undefined {
  if (!rewrite.file.text.includes(from)) return undefined;
  const info = `${rewrite.imported(name, place, from)}()`;
  if (part) ingredients.addNamed({ names: [part], code: `${info}.${part}` });
  return `${info}.${scope}`;
}

/** Names the effect, and numbers it where its function has several of that name. */
function actionOf(place: Ref, body: Ref<Body>, { entry }: KeyUse, operation: KnownOperation): string {
  const call = routeTo(operation.call).find(({ frame }) => frame === body.frame);
  const alike = sitesIn(body).filter(({ operations }) => operations.some(({ label }) => label === operation.label));
  const number = alike.findIndex((site) => site.call.node === call?.node) + 1;
  // A shared request function is named for itself, and not for one caller's route.
  const label = body.frame.call && operation.known.request ? "request" : operation.label;
  return `${ownerName(place, entry.handler)}: ${label}${number > 1 ? ` #${number}` : ""}`;
}

/** The entries of the params object, each under a name of its own. */
export function paramEntries(rewrite: Rewrite, ingredients: readonly Ingredient[]): string[] {
  const taken = new Set<string>();
  return ingredients.map(({ names, code }) => {
    const last = names.at(-1)?.replace("#", "") ?? "";
    const isOwn =
      code === last || (!/^\d/.test(last) && !taken.has(last) && !ingredients.some((other) => other.code === last));
    const name = isOwn ? last : names.join(".");
    taken.add(name);
    return propertyCode(name, code, rewrite.style);
  });
}
