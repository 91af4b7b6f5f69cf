import { inputPathOf } from "../../analysis/handlers/handler.ts";
import { FREE_TEXT_FIELD } from "../../analysis/heuristics/fields.ts";
import type { Effect } from "../../analysis/keys/repeatable.ts";
import { keySlotOf, lacksKey, type OperationSlot } from "../../analysis/keys/slots.ts";
import { forwardUsesOf, type Use } from "../../analysis/model/forward-uses.ts";
import { valuesIn } from "../../analysis/operations/api.ts";
import { functionsLinkedTo } from "../../analysis/operations/callees.ts";
import type { KnownOperation } from "../../analysis/operations/operation.ts";
import { failureSignOf } from "../../analysis/results/unread-failures.ts";
import { catchesFor, isAwaited, isDiscarded, isReturned } from "../../analysis/syntax/control.ts";
import {
  argumentsOf,
  callOn,
  closest,
  continuesPromise,
  endOf,
  findAll,
  functionAround,
  isCall,
  isFunction,
  isLoop,
  memberName,
  memberOn,
} from "../../analysis/syntax/nodes.ts";
import type { Node } from "../../analysis/syntax/nodes.ts";
import { bindingOf } from "../../analysis/syntax/scope.ts";
import { trace } from "../../analysis/values/flow.ts";
import { refTo, type Ref } from "../../analysis/values/frame.ts";
import { callsIn, stopsOn, type Origin } from "../../analysis/values/origin.ts";
import { calleesOf } from "../../analysis/values/resolve.ts";
import { holds, passAsCallback } from "../edit/callback.ts";
import { attempt, need, type Rewrite } from "../edit/rewrite.ts";
import { objectCode } from "../edit/style.ts";
import { mentionsOfVariable, usesOfResult } from "../edit/visible.ts";
import { unsafeBecause, type Description, type Repair } from "../fix.ts";
import { needStore } from "../workflow/store.ts";
import { attemptIntent, intentAt, needScope, paramEntries, type Intent, type IntentOptions } from "./intent.ts";
import { putKey } from "./put-key.ts";
import { isReadAgain } from "./steady.ts";

export const BLOCKS =
  "After a timeout or a server error, each retry throws `OutcomeUnknownError` and sends nothing, until someone settles it.";
export const BLOCKS_ALL =
  "This client's errors do not prove that nothing was sent. So after any error, each retry throws `OutcomeUnknownError` and sends nothing, until someone settles it.";
const RESENDS =
  "After an error, a retry goes out with the same key, and the provider may refuse it or give the same error.";

/** A guard goes around the one call that acts, or a helper that does nothing else. It would skip any other work. */
function siteOf({ entry, operation }: Effect): Ref {
  if (operation.call.frame === entry.body.frame) return operation.end;
  const { call } = operation.call.frame;
  need(call?.site.frame === entry.body.frame && !keySlotOf(operation), "deepHelper");
  need(functionsLinkedTo(call.site).length === 0, "injected");
  const { sdk, request } = operation.known;
  const otherWork = /^(Try|If|Throw|Switch|For\w*|(Do)?While)Statement$|^(Assignment|Update|Conditional)Expression$/;
  // A failure that the client returns could be lost on its way out of the helper.
  need(
    findAll(call.fn, isCall).length === 1 && !holds(call.fn.body, otherWork) && !sdk.failure && !request,
    "otherWork",
  );
  need(!sdk.hasLazyResults && (isAwaited(operation.end.node) || isReturned(operation.end.node)), "notAwaited");
  return call.site;
}

interface GuardOptions extends IntentOptions {
  /** The value in the key's slot, which the guard's key replaces. */
  readonly oldKey?: Node;
}

export function guardEffect(effect: Effect, options: GuardOptions = {}): Repair {
  return attemptIntent(effect.at.frame, (rewrite, fallback) => {
    const intent = intentAt(rewrite, siteOf(effect), effect, { ...options, ...fallback, isGuarded: true });
    const risk = writeGuard(rewrite, effect, intent, options.oldKey);
    return { title: "Run it once, with `guardEffect`", ...unsafeBecause(risk, ...intent.risks) };
  });
}

/** A model may reword its text when it tries again. A guard on the rest knows the retry all the same. */
export function guardOnIds(effect: Effect, options: GuardOptions = {}): Repair {
  return attempt(effect.at.frame, (rewrite): Description => {
    need(effect.entry.handler?.spec.kind === "tool", "noFreeText");
    const intent = intentAt(rewrite, siteOf(effect), effect, { ...options, isGuarded: true });
    const ingredients = intent.ingredients.filter(({ names }) => !FREE_TEXT_FIELD.test(names.at(-1) ?? ""));
    need(ingredients.length > 0 && ingredients.length < intent.ingredients.length, "noFreeText");
    const risk = writeGuard(rewrite, effect, { ...intent, ingredients }, options.oldKey);
    return {
      title: "Run it once for these ids and amounts, however the text is worded",
      ...unsafeBecause("Two requests that differ only in their text count as one.", risk, ...intent.risks),
    };
  });
}

/**
 * Wraps the effect, and says what it then does after an error. Where the call has a slot, the guard's key goes there,
 * in place of `oldKey` if one is given.
 */
function writeGuard(rewrite: Rewrite, effect: Effect, intent: Intent, oldKey?: Node): string {
  const { operation } = effect;
  const site = siteOf(effect);
  const { node } = site;
  need(site.frame.file === rewrite.file, "otherFile");
  need(intent.ingredients.length > 0 || intent.scope !== undefined, "noIntent");
  // Whatever the arguments wait for would run inside the guard, and its failure would count as the effect's.
  need(!holds(node, /^AwaitExpression$/), "awaitsInside");
  need(hasOneSender(effect, intent, oldKey), "sender");
  need(!isRetriedForEver(node), "endless");
  const slot = intent.maxLength ? undefined : keySlotOf(operation);
  const takesKey =
    oldKey !== undefined || (slot !== undefined && slot.put !== null && lacksKey(operation) && canPutKey(effect, slot));
  need(!oldKey || slot !== undefined || operation.known.request, "noSlot");
  const keptMs = takesKey ? slot?.keptMs : undefined;
  const provesRefusal = showsRefusal(operation);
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
  keepStorable(rewrite, operation);
  need(node === operation.end.node || usesOnlyData(rewrite, node), "liveResult");
  passAsCallback(rewrite, node, rewrite.imported("guardEffect", node), entries, name);
  needScope(rewrite, intent, site);
  needStore(rewrite);
  return keptMs ? RESENDS : provesRefusal ? BLOCKS : BLOCKS_ALL;
}

/** A loop that only a success ends would go round for good once the guard holds the call back. */
export function isRetriedForEver(call: Node): boolean {
  const fn = functionAround(call);
  const loop = closest(call, isLoop, fn);
  const [clause] = loop ? catchesFor(call, loop) : [];
  const isEndless = loop && "test" in loop && (!loop.test || loop.test.type === "Literal");
  return !!isEndless && !!clause && !holds(clause, /^(Throw|Return|Break)Statement$/);
}

/** Whether `isRefusal` can tell from the call's last error that nothing was applied. */
export const showsRefusal = ({ known: { sdk, spec } }: KnownOperation): boolean =>
  (!sdk.retriesItself || sdk.countsTries === true) && !sdk.mimicsRefusal && !spec.isSeveral;

/**
 * Whether the call always acts as the same account. A guard answers a repeat with the stored result, so it must never
 * stand around a client or a credential that varies: that could hand one user another's.
 */
function hasOneSender({ entry: { handler }, operation }: Effect, { scope }: Intent, oldKey: Node | undefined): boolean {
  const { api, spec } = operation.known;
  const origins = calleesOf(operation.call);
  const setUp = origins.flatMap(({ path }) => callsIn(path)).filter(({ node }) => functionAround(node));
  const settings = [
    ...setUp.flatMap((call) => argumentsOf(call.node).map((node) => refTo(node, call))),
    ...valuesIn(api, spec.http?.headers),
  ];
  const isOldKey = ({ node }: Ref): boolean => node === oldKey;
  let varies = !origins.every(isFixedClient) || settings.some((value) => isReadAgain(value, isOldKey));
  for (const value of settings) {
    trace(
      value,
      (origin) => {
        // A job's own scope stands for its input.
        const isInput = scope !== undefined && handler !== undefined && inputPathOf(handler, origin) !== undefined;
        varies ||= origin.kind === "parameter" && !isInput;
        return !varies && !(origin.kind === "expression" && isOldKey(origin.ref));
      },
      { until: isOldKey },
    );
  }
  return !varies;
}

/** Made by a package or at the top of a file, and not handed in, kept in a field or picked from a table. */
const isFixedClient = ({ kind, trail }: Origin): boolean =>
  kind !== "parameter" &&
  stopsOn(trail).every(({ ref: { node, frame } }) => {
    if (node.type === "ThisExpression" || (node.type === "MemberExpression" && node.computed)) return false;
    const binding = node.type === "Identifier" ? bindingOf(frame.file, node) : undefined;
    return binding?.kind !== "parameter" && !(isCall(node) && isAwaited(node) && functionAround(node));
  });

function canPutKey({ operation, at }: Effect, slot: OperationSlot): boolean {
  return !attempt(at.frame, (rewrite) => (putKey(rewrite, operation, slot, "key"), { title: "" })).refused;
}

/** A repeat gets a stored copy of the result, which has no methods, and which must not hold the request's credentials. */
function keepStorable(rewrite: Rewrite, operation: KnownOperation): void {
  const { end } = operation;
  const { sdk, spec, request } = operation.known;
  const { node } = end;
  // The guard reads the whole body before it returns, which a stream cannot wait for.
  if (sdk.globals?.includes("fetch")) {
    // A refusal that only the body shows would be stored as done.
    const showsFailure = ({ kind, members: [method, field = ""] }: Use): boolean =>
      kind === "test" && method === "json" && /^(ok|success|errors?)$/.test(field);
    need(failureSignOf(operation)?.kind !== "body", "failsInBody");
    const uses = forwardUsesOf(end);
    need(!uses.some(showsFailure), "failsInBody");
    return need(
      uses.every(({ members }) => members[0] !== "body"),
      "liveResult",
    );
  }
  if (request) {
    need(isDiscarded(node) && spec.http?.body.length !== 0, "liveResponse");
    return rewrite.insert(endOf(node), ".then(() => {})");
  }
  need(!spec.hidesRefusal, "failsInBody");
  const isPlain = ({ members }: Use): boolean => members[0] === "success";
  need(!sdk.hasLazyResults || forwardUsesOf(end).every(isPlain), "liveResult");
  need(usesOnlyData(rewrite, node), "liveResult");
}

/** Whether the code calls no method of the result. An awaited member is a getter that asks the server. */
export function usesOnlyData(rewrite: Rewrite, call: Node): boolean {
  const { file } = rewrite;
  const link = isAwaited(call) ? undefined : memberOn(call);
  const next = link && continuesPromise(memberName(link)) ? callOn(link) : undefined;
  if (link && next && memberName(link) !== "then") return usesOnlyData(rewrite, next);
  const [callback] = next ? argumentsOf(next) : [];
  if (callback && !isFunction(callback)) return false;
  const uses = callback
    ? callback.params.slice(0, 1).flatMap((name) => mentionsOfVariable(file, name))
    : usesOfResult(file, call);
  const members = uses.flatMap((use) => memberOn(use) ?? []);
  return members.every((member) => !callOn(member) && !isAwaited(member));
}
