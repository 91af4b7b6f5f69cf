import { isCallback } from "../../analysis/handlers/callbacks.ts";
import type { Entry } from "../../analysis/handlers/find.ts";
import { inputSlotOf, type Handler } from "../../analysis/handlers/handler.ts";
import type { Effect } from "../../analysis/keys/repeatable.ts";
import type { KnownOperation } from "../../analysis/operations/operation.ts";
import { sitesIn } from "../../analysis/operations/reach.ts";
import { ancestorsOf, contains, isFunction, startOf, unwrap } from "../../analysis/syntax/nodes.ts";
import type { Body, Node } from "../../analysis/syntax/nodes.ts";
import { refTo, remembered, routeTo, type Frame, type Ref } from "../../analysis/values/frame.ts";
import type { ScopeImport } from "../../catalog/key-facts.ts";
import { ownerName } from "../action-name.ts";
import { attempt, need, type Rewrite } from "../edit/rewrite.ts";
import { columnAt, objectCode, propertyCode } from "../edit/style.ts";
import type { Description, Fix } from "../fix.ts";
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

export interface IntentOptions {
  /** The expressions that will hold the new key, and so are no part of it. */
  readonly keyForms?: readonly Node[];
  /** Gives a scope where the handler has none. */
  readonly scopeImport?: ScopeImport;
  /** For when what is sent cannot be named: in a scope of its own, the action alone tells the effect apart. */
  readonly byScopeAlone?: boolean;
  /** A guard answers a repeat itself, so the provider sees no second body. */
  readonly isGuarded?: boolean;
}

export function intentAt(
  rewrite: Rewrite,
  place: Ref,
  { entry, operation }: Pick<Effect, "entry" | "operation">,
  { keyForms = [], scopeImport, byScopeAlone = false, isGuarded = false }: IntentOptions = {},
): Intent {
  const body = bodyAround(place);
  const handler = entry.handler?.fn.node === body.node ? entry.handler : undefined;
  const leftOut = new Set([...keyForms, ...serverNames(body, operation)]);
  const ingredients = new Ingredients(rewrite, place, entry.handler, leftOut);

  if (!byScopeAlone) addSent(ingredients, body, operation);
  need(!ingredients.list().some(({ node }) => node && contains(node, place.node)));
  const leavesOutChange = ingredients.leavesOutChange && !isGuarded;
  // The stable parts of the old key, like the order in `${order.id}-${Date.now()}`, were chosen for a reason.
  const old = unwrap(place.node);
  if (old.type === "TemplateLiteral" || old.type === "BinaryExpression") {
    leftOut.delete(place.node);
    leftOut.delete(old);
    ingredients.add(old);
  }
  addIdInputs(rewrite, ingredients, place, body.node, handler);
  const turnsLookAlike = addLoopTurns(rewrite, ingredients, place.node, body.node);
  const scope =
    (handler && (handler.spec.scope ?? !scopeImport)
      ? scopeOf(rewrite, handler, ingredients, place.node)
      : undefined) ??
    (scopeImport && importedScope(rewrite, scopeImport, ingredients, place.node));
  need(!byScopeAlone || (scope !== undefined && handler && !handler.spec.sharesScope && !turnsLookAlike));

  const limit = operation.known.spec.key?.maxLength;
  return {
    action: actionOf(place, body, entry, operation),
    ingredients: ingredients.list(),
    scope,
    maxLength: limit !== undefined && limit < 36 ? limit : undefined,
    risks: [scope === undefined && NO_SCOPE, turnsLookAlike && ALIKE_TURNS, leavesOutChange && CHANGING_BODY].filter(
      (risk) => risk !== false,
    ),
  };
}

function scopeOf(rewrite: Rewrite, handler: Handler, ingredients: Ingredients, place: Node): string | undefined {
  const { scope, scopeType, thread, input, scopeImport } = handler.spec;
  // A conversation is too wide to be a scope: it only keeps two conversations apart.
  const isNewestShape = inputSlotOf(handler) === (input?.at(-1) ?? "0");
  const threadId = thread && isNewestShape ? parameterCode(rewrite, handler, thread, place) : undefined;
  if (threadId) ingredients.addNamed({ names: ["threadId"], code: threadId });
  const code =
    (scope && parameterCode(rewrite, handler, scope, place)) ??
    (scopeImport && importedScope(rewrite, scopeImport, ingredients, place, handler.spec.directive));
  return code && scopeType && rewrite.style.isTypeScript ? `${code} as ${scopeType}` : code;
}

function importedScope(
  rewrite: Rewrite,
  { from, name, scope, part }: ScopeImport,
  ingredients: Ingredients,
  place: Node,
  /** What shows that the package is installed. */
  sign = from,
): string | undefined {
  if (!rewrite.file.text.includes(sign)) return undefined;
  const info = `${rewrite.imported(name, place, from)}()`;
  if (part) ingredients.addNamed({ names: [part], code: `${info}.${part}` });
  return `${info}${scope}`;
}

/** For each label, the calls that lead to such an operation, counted from one. */
const numbersIn = remembered((body: Ref<Body>) => {
  const byLabel = new Map<string, Map<Node, number>>();
  for (const { call, operations } of sitesIn(body)) {
    for (const label of new Set(operations.map((operation) => operation.label))) {
      const numbers = byLabel.get(label) ?? new Map<Node, number>();
      byLabel.set(label, numbers.set(call.node, numbers.size + 1));
    }
  }
  return byLabel;
});

/** Names the effect, and numbers it where its function has several of that name. */
function actionOf(place: Ref, body: Ref<Body>, entry: Entry, operation: KnownOperation): string {
  const call = routeTo(operation.call).find(({ frame }) => frame === body.frame);
  const number = (call && numbersIn(body).get(operation.label)?.get(call.node)) ?? 1;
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

export function keyCode(rewrite: Rewrite, { action, ingredients, scope, maxLength }: Intent, place: Node): string {
  const options = [scope && `scope: ${scope}`, maxLength && `maxLength: ${maxLength}`].filter(Boolean);
  const head = `${rewrite.imported("intentKey", place)}(${rewrite.string(action)}, `;
  const tail = options.length > 0 ? `, { ${options.join(", ")} })` : ")";
  const used = columnAt(rewrite.file.text, startOf(place)) + head.length + tail.length;
  return head + objectCode(paramEntries(rewrite, ingredients), rewrite.style, rewrite.indentOf(place), used) + tail;
}

/** The first of the ways to work out the intent that gives a fix. */
export function attemptIntent(frame: Frame, write: (rewrite: Rewrite, options: IntentOptions) => Description): Fix[] {
  const [fix] = attempt(frame, (rewrite) => write(rewrite, {}));
  return fix ? [fix] : attempt(frame, (rewrite) => write(rewrite, { byScopeAlone: true }));
}

export const unsafeBecause = (risks: readonly string[]): Pick<Description, "unsafe"> =>
  risks.length > 0 ? { unsafe: risks.join(" ") } : {};
