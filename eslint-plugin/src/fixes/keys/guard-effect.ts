import { runsPerItem } from "../../analysis/handlers/retries.ts";
import { hasChangingBody, mayChangeBody } from "../../analysis/keys/changing-body.ts";
import { isHarmfulTwice } from "../../analysis/keys/effects.ts";
import type { Effect } from "../../analysis/keys/repeatable.ts";
import { keySlotOf, lacksKey } from "../../analysis/keys/slots.ts";
import { isWrite, type KnownOperation } from "../../analysis/operations/operation.ts";
import { operationsAt } from "../../analysis/operations/reach.ts";
import { fateOf, type Use } from "../../analysis/results/fate.ts";
import { catchesFor, isAwaited, isDiscarded, leaves } from "../../analysis/syntax/control.ts";
import { returnedBy } from "../../analysis/syntax/file-index.ts";
import { callOn, closest, isCall, memberName, memberOn } from "../../analysis/syntax/nodes.ts";
import type { CallNode, Node } from "../../analysis/syntax/nodes.ts";
import { referencesTo, variableHolding } from "../../analysis/syntax/scope.ts";
import { refTo, routeTo, sourceOf, type Ref } from "../../analysis/values/frame.ts";
import { FREE_TEXT_FIELD } from "../../catalog/conventions.ts";
import { passAsCallback } from "../edit/callback.ts";
import { attempt, need, type Rewrite } from "../edit/rewrite.ts";
import { returnsIn } from "../edit/statements.ts";
import { objectCode } from "../edit/style.ts";
import type { Description, Fix } from "../fix.ts";
import { attemptIntent, intentAt, paramEntries, unsafeBecause, type Intent, type IntentOptions } from "./intent.ts";
import { putKey } from "./put-key.ts";

const NEEDS_STORE = "To hold across processes, give the runtime a shared store with `configure({ store })`.";

/** The call in the entry's own code that leads to the effect. */
function siteOf({ entry, operation }: Effect): Ref<CallNode> {
  const site = routeTo(operation.call).find(({ frame }) => frame === entry.body.frame);
  need(site && isCall(site.node));
  return site.node === operation.call.node ? operation.end : refTo(site.node, site);
}

interface GuardOptions extends IntentOptions {
  /** The value in the key's slot, which the guard's key replaces. */
  readonly oldKey?: Node;
}

export function guardEffect(effect: Effect, options: GuardOptions = {}): Fix[] {
  return attemptIntent(effect.at.frame, (rewrite, fallback) => {
    const intent = intentAt(rewrite, siteOf(effect), effect, { ...options, ...fallback, isGuarded: true });
    writeGuard(rewrite, effect, intent, options.oldKey);
    return { title: "Run it once, with `guardEffect`", ...unsafeBecause(intent.risks), note: NEEDS_STORE };
  });
}

/** A model may reword its text when it tries again. A guard on the rest knows the retry all the same. */
export function guardOnIds(effect: Effect, options: GuardOptions = {}): Fix[] {
  if (effect.entry.handler?.spec.kind !== "tool") return [];
  return attempt(effect.at.frame, (rewrite): Description => {
    const intent = intentAt(rewrite, siteOf(effect), effect, { ...options, isGuarded: true });
    const ingredients = intent.ingredients.filter(({ names }) => !FREE_TEXT_FIELD.test(names.at(-1) ?? ""));
    need(ingredients.length > 0 && ingredients.length < intent.ingredients.length);
    writeGuard(rewrite, effect, { ...intent, ingredients }, options.oldKey);
    return {
      title: "Run it once for these ids and amounts, however the text is worded",
      unsafe: ["Two requests that differ only in their text count as one.", ...intent.risks].join(" "),
      note: NEEDS_STORE,
    };
  });
}

/** Wraps the effect's site. Where the call has a slot, the guard's key goes there, in place of `oldKey` if one is given. */
function writeGuard(rewrite: Rewrite, effect: Effect, intent: Intent, oldKey?: Node): void {
  const { operation } = effect;
  const site = siteOf(effect);
  const { node } = site;
  need(site.frame.file === rewrite.file && (intent.ingredients.length > 0 || intent.scope !== undefined));
  need(showsFailure(operation, site));
  const isDirect = site.node === operation.end.node;
  const slot = isDirect && !intent.maxLength ? keySlotOf(operation) : undefined;
  const takesKey =
    oldKey !== undefined ||
    (slot !== undefined && slot.put !== null && lacksKey(operation) && canPutKey(rewrite, effect));
  need(!oldKey || slot !== undefined || operation.known.request);
  const keptMs = takesKey && !hasChangingBody(effect) && (oldKey || !mayChangeBody(effect)) ? slot?.keptMs : undefined;
  // The refusal of a helper's second write says nothing of its first.
  const isAlone = isDirect || operationsAt(site).filter((one) => isWrite(one) && isHarmfulTwice(one)).length === 1;
  const provesRefusal =
    isAlone &&
    !operation.known.sdk.retriesItself &&
    !operation.known.sdk.mimicsRefusal &&
    (isDirect || operationsAt(site).at(-1)?.call.node === operation.call.node);
  const entries = [
    `action: ${rewrite.string(intent.action)}`,
    `params: ${objectCode(paramEntries(rewrite, intent.ingredients), rewrite.style, rewrite.indentOf(node) + rewrite.style.indent, rewrite.indentOf(node).length + 12)}`,
    intent.scope && `scope: ${intent.scope}`,
    keptMs && `keyed: { forMs: ${keptMs} }`,
    provesRefusal && `notApplied: ${rewrite.imported("isRefusal", node)}`,
  ].filter((entry) => typeof entry === "string");

  const name = takesKey ? rewrite.freshName("key", node) : "";
  if (oldKey) rewrite.replace(oldKey, name);
  else if (takesKey && slot) putKey(rewrite, operation, slot, name);
  if (isDirect) keepStorable(rewrite, operation);
  else need(usesOnlyData(rewrite, node, DATA_METHOD));
  passAsCallback(rewrite, node, rewrite.imported("guardEffect", node), entries, name);
}

function canPutKey({ file }: Rewrite, { operation, at }: Effect): boolean {
  const slot = keySlotOf(operation);
  const write = (rewrite: Rewrite): Description => {
    need(slot && rewrite.file === file);
    putKey(rewrite, operation, slot, "key");
    return { title: "" };
  };
  return attempt(at.frame, write).length > 0;
}

/** A guard takes a call that returns for done, so a helper must not turn a failure into a value. */
function showsFailure(operation: KnownOperation, site: Ref): boolean {
  const inHelpers = routeTo(operation.end).slice(site.frame.depth + 1);
  return inHelpers.every(({ node, frame }) => {
    const fn = frame.call?.fn;
    if (!fn) return true;
    const rethrows = catchesFor(node, fn).every(({ body }) => leaves(body) && returnsIn(body).length === 0);
    const returned = returnedBy(frame.file, fn);
    const passesOn = returned.every((value) => value === node) || /\bthrow\b/.test(sourceOf({ node: fn, frame }));
    // After one turn of a loop has failed, the guard would hold back the others for good.
    const isInLoop = closest(node, runsPerItem, fn) !== undefined;
    // A helper that makes the effect only to report its own failure has other work, which a guard would skip.
    const isReport = closest(node, ({ type }) => type === "CatchClause", fn) !== undefined;
    return (
      rethrows && !isInLoop && !isReport && (node !== operation.end.node || !operation.known.sdk.failure || passesOn)
    );
  });
}

/** A repeat gets a stored copy of the result, which has no methods, and which must not hold the request's credentials. */
function keepStorable(rewrite: Rewrite, { end, known: { sdk, spec, request } }: KnownOperation): void {
  const { node } = end;
  if (sdk.globals?.includes("fetch")) return;
  if (request) {
    need(isDiscarded(node) && spec.http?.body.length !== 0);
    return rewrite.insert(node.range[1], ".then(() => {})");
  }
  const isPlain = ({ members }: Use): boolean => members[0] === "success";
  need(!sdk.hasLazyResults || fateOf(end).every(isPlain));
  need(usesOnlyData(rewrite, node));
}

/** The methods of promises, lists, strings and responses, which their stored copies have too. */
const DATA_METHOD =
  /^(then|catch|finally|json|text|map|flatMap|filter|forEach|find|some|every|join|slice|includes|trim|to[A-Z]\w*)$/;

/** Whether the code calls no method of the result but the `allowed`. An awaited member is a getter that asks the server. */
function usesOnlyData({ file }: Rewrite, call: Node, allowed?: RegExp): boolean {
  const binding = variableHolding(file, call);
  const members = (binding ? referencesTo(file, binding) : [call]).flatMap((use) => memberOn(use) ?? []);
  return members.every((member) => (callOn(member) ? allowed?.test(memberName(member) ?? "") : !isAwaited(member)));
}
