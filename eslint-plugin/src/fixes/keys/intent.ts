import type { Entry } from "../../analysis/handlers/find.ts";
import { outerCallsAround } from "../../analysis/handlers/outer-calls.ts";
import type { Effect } from "../../analysis/keys/repeatable.ts";
import { keySlotOf } from "../../analysis/keys/slots.ts";
import { setsScope, startsOf } from "../../analysis/keys/starts.ts";
import type { KnownOperation, Operation } from "../../analysis/operations/operation.ts";
import { operationsIn } from "../../analysis/operations/reach.ts";
import { isDiscarded } from "../../analysis/syntax/control.ts";
import { calleeName, contains, memberName, memberOn, offsetsOf, startOf, unwrap } from "../../analysis/syntax/nodes.ts";
import type { Body, Node } from "../../analysis/syntax/nodes.ts";
import { isBehindPassing, remembered, routeTo, type Frame, type Ref } from "../../analysis/values/frame.ts";
import type { ScopeImport } from "../../catalog/key-facts.ts";
import { ownerName } from "../action-name.ts";
import { attempt, need, type Rewrite } from "../edit/rewrite.ts";
import { NEEDS_SCOPE } from "../edit/set-up.ts";
import { columnAt, objectCode, propertyCode } from "../edit/style.ts";
import { usesOfResult } from "../edit/visible.ts";
import { orInstead, type Description, type Repair } from "../fix.ts";
import { addIdInputs } from "./context.ts";
import { Ingredients, type Ingredient } from "./ingredients.ts";
import { sendsOncePerRun, sendsOnlyInput } from "./plain-send.ts";
import { scopeAt } from "./scope.ts";
import { addSent, mayDifferOnRetry, serverNames } from "./sent.ts";
import { addTurns, bodyAround, repeatsBelow } from "./turns.ts";

/** All that goes into `intentKey` or `guardEffect` at one place. */
export interface Intent {
  readonly action: string;
  readonly ingredients: readonly Ingredient[];
  readonly scope: string | undefined;
  readonly maxLength: number | undefined;
  /** Whether something is sent that is looked up on each try, and so is not among the ingredients. */
  readonly leavesOutRead: boolean;
  /** What could go wrong with this key, in sentences. */
  readonly risks: readonly string[];
}

const ONE_SCOPE = "Two identical requests in one scope count as one, even if both are wanted.";
const CHANGING_BODY =
  "The request sends a value that may differ on a retry. The provider then refuses the retry, or answers it with the first result.";
const CHANGING_REQUEST = "A retry that would send other values gets the first result, and sends nothing.";
const STORED_ERROR =
  "A provider may answer each retry with the first try's error, such as a declined card, where a retry used to get through.";
const RERUN = "Work that is run again on purpose, or that undoes this before its retry, does not act again.";
const FAILED_WORK = "The work gets another id, and a retry no longer starts it again if it has failed.";

export interface IntentOptions {
  /** The expressions that will hold the new key, and so are no part of it. */
  readonly keyForms?: readonly Node[];
  /** Gives a scope where the handler has none. */
  readonly scopeImport?: ScopeImport;
  /** For when what is sent cannot be named: in a scope of its own, the action alone tells the effect apart. */
  readonly byScopeAlone?: boolean;
  /** A guard answers a repeat itself, so the provider sees no second body. */
  readonly isGuarded?: boolean;
  /** The key is to hold in every scope, as the one that it replaces did. */
  readonly isForGood?: boolean;
}

export function intentAt(
  rewrite: Rewrite,
  place: Ref,
  { entry, operation }: Pick<Effect, "entry" | "operation">,
  { keyForms = [], scopeImport, byScopeAlone = false, isGuarded = false, isForGood = false }: IntentOptions = {},
): Intent {
  const body = bodyAround(place);
  const handler = entry.handler?.fn.node === body.node ? entry.handler : undefined;
  need(!isBehindPassing(operation.call.frame), "passedByName");
  need(!repeatsBelow(place.frame, operation), "turns");
  const scope = isForGood
    ? { code: "null", isOwn: false, parts: [], risks: [] }
    : scopeAt(rewrite, handler, place.node, scopeImport);
  need(!byScopeAlone || scope.isOwn, "opaque");
  // Two servers keep their keys apart. A guard has one store for them all.
  const leftOut = new Set([...keyForms, ...(isGuarded ? [] : serverNames(body, operation))]);
  const ingredients = new Ingredients(rewrite, place, entry.handler, leftOut, scope.isOwn);

  if (!byScopeAlone) addSent(ingredients, body, operation, leftOut, scope.isOwn);
  need(!ingredients.list().some(({ node }) => node && contains(node, place.node)), "keyInPayload");
  const mayDiffer = mayDifferOnRetry(operation, entry.handler, leftOut, isGuarded);
  const { leavesOutRead } = ingredients;
  // The stable parts of the old key, like the order in `${order.id}-${Date.now()}`, were chosen for a reason.
  const old = unwrap(place.node);
  if (old.type === "TemplateLiteral" || old.type === "BinaryExpression") {
    leftOut.delete(place.node);
    leftOut.delete(old);
    ingredients.add(old);
  }
  addIdInputs(rewrite, ingredients, place, body.node, handler);
  const riskOfTurns = addTurns(rewrite, ingredients, place, operation, handler);
  for (const part of scope.parts) ingredients.addNamed(part);

  const since = operation.known.spec.key?.since;
  if (since) rewrite.needVersion(...since);
  const limit = operation.known.spec.key?.maxLength;
  const risks = [
    scope.code === undefined && ONE_SCOPE,
    ...scope.risks,
    riskOfTurns,
    mayDiffer && (isGuarded ? CHANGING_REQUEST : CHANGING_BODY),
    !isGuarded && !isForGood && riskOfSlot(operation),
  ].filter((risk) => typeof risk === "string");
  if (handler && scope.isOwn) {
    if (risks.length === 0 && !isGuarded && !sendsOnlyInput(handler, operation, new Set(keyForms)))
      risks.push(CHANGING_BODY);
    if (!sendsOncePerRun(handler, operation)) risks.push(RERUN);
  }
  return {
    action: actionOf(place, body, entry, operation),
    ingredients: ingredients.list(),
    scope: scope.code,
    maxLength: limit !== undefined && limit < 36 ? limit : undefined,
    leavesOutRead,
    risks,
  };
}

/** What a key that stays the same changes for a try that fails. */
function riskOfSlot(operation: KnownOperation): string | undefined {
  const slot = keySlotOf(operation);
  if (!slot?.namesWork && !slot?.startsWork) return slot?.keepsOnlySuccess ? undefined : STORED_ERROR;
  // Code that waits for the work would meet the same failed run on each of its own retries.
  need(!operation.known.spec.failsIn && usesOnlyId(operation.end), "waitsForWork");
  return FAILED_WORK;
}

function usesOnlyId({ node, frame: { file } }: Ref): boolean {
  const takesId = (use: Node): boolean => {
    const member = memberOn(use);
    return member !== undefined && /^ids?$/.test(memberName(member) ?? "");
  };
  return isDiscarded(node) || usesOfResult(file, node).every(takesId);
}

/** Notes that the program has to give the key a scope, unless it is seen to. */
export function needScope(rewrite: Rewrite, { scope }: Intent, place: Ref): void {
  const isInScope =
    outerCallsAround(place).some(({ node }) => calleeName(node) === "withIntentScope") ||
    (startsOf(place).length > 0 && startsOf(place, setsScope).length === 0);
  if (scope === undefined && !isInScope) rewrite.needs.add(NEEDS_SCOPE);
}

/** The calls from `frame` down to an operation. One call of a helper may lead to several. */
const routeFrom = ({ depth }: Frame, { call }: Operation): string =>
  routeTo(call)
    .slice(depth)
    .map(({ node }) => offsetsOf(node).join())
    .join(" ");

/** For each label, the routes to such an operation, counted from one. */
const numbersIn = remembered((body: Ref<Body>) => {
  const byLabel = new Map<string, Map<string, number>>();
  for (const operation of operationsIn(body)) {
    const [label, route] = [labelIn(body, operation), routeFrom(body.frame, operation)];
    const numbers = byLabel.get(label) ?? new Map<string, number>();
    if (!numbers.has(route)) byLabel.set(label, numbers.set(route, numbers.size + 1));
  }
  return byLabel;
});

/** A shared request function is named for itself, and not for one caller's route. */
const labelIn = (body: Ref<Body>, { label, known }: Operation): string =>
  body.frame.call && known?.request ? "request" : label;

/** Names the effect, and numbers it where its function has several of that name. */
function actionOf(place: Ref, body: Ref<Body>, entry: Entry, operation: KnownOperation): string {
  const label = labelIn(body, operation);
  const number = numbersIn(body).get(label)?.get(routeFrom(body.frame, operation)) ?? 1;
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

export function keyCode(rewrite: Rewrite, intent: Intent, at: Ref): string {
  const [{ action, ingredients, scope, maxLength }, place] = [intent, at.node];
  needScope(rewrite, intent, at);
  const options = [scope && `scope: ${scope}`, maxLength && `maxLength: ${maxLength}`].filter(Boolean);
  const head = `${rewrite.imported("intentKey", place)}(${rewrite.string(action)}, `;
  const tail = options.length > 0 ? `, { ${options.join(", ")} })` : ")";
  const used = columnAt(rewrite.file.text, startOf(place)) + head.length + tail.length;
  return head + objectCode(paramEntries(rewrite, ingredients), rewrite.style, rewrite.indentOf(place), used) + tail;
}

/** The first of the ways to work out the intent that gives a fix. */
export function attemptIntent(frame: Frame, write: (rewrite: Rewrite, options: IntentOptions) => Description): Repair {
  const byIngredients = attempt(frame, (rewrite) => write(rewrite, {}));
  return orInstead(byIngredients, () => attempt(frame, (rewrite) => write(rewrite, { byScopeAlone: true })));
}
