import type { TSESTree } from "@typescript-eslint/utils";
import type { Handler } from "../../analysis/handlers/handler.ts";
import { outerCallsAround } from "../../analysis/handlers/outer-calls.ts";
import { SECRET_PATH } from "../../analysis/heuristics/fields.ts";
import { RUNS_ANY_REQUEST } from "../../analysis/heuristics/verbs.ts";
import { isRuntimeCall } from "../../analysis/keys/runtime-calls.ts";
import { isFallback } from "../../analysis/keys/instability.ts";
import { retryOfFailed } from "../../analysis/keys/retrying.ts";
import type { KeyUse } from "../../analysis/keys/repetition.ts";
import { keySlotOf, lacksKey, stepKeyOf } from "../../analysis/keys/slots.ts";
import { harmOfCall, isOnOwnStore } from "../../analysis/model/consequence.ts";
import { failurePathOf } from "../../analysis/model/failure-path.ts";
import { isInferred } from "../../analysis/model/inferred.ts";
import { isProtectedBy } from "../../analysis/model/protection.ts";
import { functionsInSight } from "../../analysis/operations/callees.ts";
import { isOnFile, isSynchronous, type KnownOperation } from "../../analysis/operations/operation.ts";
import { keysOf, resourceOf } from "../../analysis/operations/parts.ts";
import { isAwaited, isReturned, isWaitedFor } from "../../analysis/syntax/control.ts";
import {
  accessPath,
  argumentsOf,
  calleeName,
  contains,
  declaredName,
  isCall,
  isFunction,
  mayBeLeftOut,
  spells,
  type CallNode,
  type FunctionNode,
  type Node,
} from "../../analysis/syntax/nodes.ts";
import { bindingOf } from "../../analysis/syntax/scope.ts";
import { refTo, routeTo, type Ref } from "../../analysis/values/frame.ts";
import { callsIn } from "../../analysis/values/origin.ts";
import { accessesIn, holds, wrapInCallback } from "../edit/callback.ts";
import { need, type Rewrite } from "../edit/rewrite.ts";
import { mentionsOfVariable, rootBinding } from "../edit/visible.ts";
import { isRetriedForEver, usesOnlyData } from "../keys/guard-effect.ts";
import { callForKey, putKey } from "../keys/put-key.ts";
import { goesToFreshAddress, keepFreshValues } from "./fresh-values.ts";
import { bodyAround } from "../keys/turns.ts";
import { mayFailInOwnWords, needHooksKeepCause } from "./helper-failures.ts";
import { stepParams } from "./step-params.ts";
import { servesReads, stepSiteOf } from "./step-site.ts";
import { itemAmong, loopsAbove } from "./step-turns.ts";

const HOLDS_BACK =
  "`{{effect}}` is sent with no key. So after a timeout or a server error it is not sent again, even if it never arrived, until someone settles it with `surefoot unknown`.";
const CLIENT_RETRIES =
  "Its client may still send it again by itself, inside the step: turn its retries off where it is made.";
const BY_ITS_WORDS = "Such an error is told from a refusal by its words, where it has no HTTP status.";
const IN_TRANSACTION =
  "The step keeps its record while a transaction is open. If the store uses the same pool, that needs a second connection.";
/** What `keyed: true` stands for. */
const USUAL_KEPT_MS = 20 * 60 * 60_000;
const KEY_LENGTH = 36;

export interface Step {
  readonly operation: KnownOperation;
  readonly handler: Handler;
  readonly oldKeys: readonly KeyUse[];
  /** It is what the finding is about. */
  readonly isReported: boolean;
}

export function writeStep(from: Rewrite, { operation, handler, oldKeys, isReported }: Step): void {
  // Only the tool's name points at such a call, which may be one of its lesser parts.
  need(!isInferred(operation) || harmOfCall(operation) || operation.call.frame === handler.fn.frame, "guessedEffect");
  // No effect was seen in the helper, so nothing says that it has one, or how it tells of a failure.
  need(!isInferred(operation) || functionsInSight(operation.call).length === 0, "guessedEffect");
  // What `execute` or `request` runs may hide its own failure, or serve other work too.
  need(!isInferred(operation) || !RUNS_ANY_REQUEST.test(calleeName(operation.call.node) ?? ""), "injected");
  need(!servesReads(operation, handler), "alsoReads");
  const ownKeys = oldKeys.filter((use) => use.operation === operation);
  const site = stepSiteOf(
    from,
    operation,
    handler.fn.frame,
    ownKeys.map(({ slot }) => slot),
  );
  const [rewrite, { node }] = [from.at(site), site];
  const replaced = ownKeys.map((use) => oldKeyAt(use, site));
  const leftOut = replaced.map((old) => old.node);
  const loops = loopsAbove(site, operation, handler);
  let params: string[] = [];
  if (!from.tryTo(() => (params = stepParams(rewrite, site, loops, handler, leftOut)))) {
    need(loops[0] && loops[0].frame !== site.frame, "turns");
    nameTurn(from, loops[0], operation, handler);
    params = stepParams(rewrite, site, [], handler, leftOut);
  }
  if (!from.isFirst("step", node)) return;
  const needsAwait = isSynchronous(operation) && !isAwaited(node) && !isReturned(node);
  need(needsAwait || isWaitedFor(node), "notAwaited");
  need(!needsAwait || node.parent.type !== "MemberExpression", "resultInUse");

  const name = rewrite.localName(
    replaced.length === 0 && keySlotOf(operation)?.at[0]?.endsWith(".idempotencyKey") ? "idempotencyKey" : "key",
    node,
  );
  need(!goesToFreshAddress(operation), "freshValue");
  keepFreshValues(from, site, handler, leftOut);
  const keyAt = (place: Ref): string =>
    place.frame === site.frame ? name : `${from.at(place).imported("stepKey", place.node)}()`;
  for (const old of replaced) if (from.isFirst("key", old.node)) replaceKey(from.at(old), old, keyAt(old));
  if (!isOnOwnStore(operation) && isProtectedBy(operation, "transaction")) rewrite.risks.add(IN_TRANSACTION);
  const present = stepKeyOf(operation);
  const keyed = replaced[0] ?? present ?? addKey(from, operation, keyAt);
  const keptMs = keySlotOf(operation)?.keptMs ?? USUAL_KEPT_MS;

  const doesHarm = isReported || (harmOfCall(operation) ?? "none") !== "none";
  const holdsBack = !keyed && doesHarm && !isOnOwnStore(operation);
  // Such a step is run again after a doubt, so it cures nothing under a retry.
  need(!isReported || keyed || holdsBack || !retryOfFailed(operation.end), "unclearErrors");
  const isGuessed = holdsBack && (isInferred(operation) || mayFailInOwnWords(operation, site));
  if (holdsBack) {
    need(keySlotOf(operation)?.put !== null, "ownSlot");
    needHooksKeepCause(operation);
    // Whatever the arguments wait for would run inside the step, and its failure would count as the effect's.
    need(!holds(node, /^AwaitExpression$/), "awaitsInside");
    need(!isRetriedForEver(node), "endless");
    // A notice whose failure is only logged was never sent again for its own sake.
    const isLeftToChance =
      !isReported &&
      harmOfCall(operation) === "message" &&
      failurePathOf(operation.end, handler.fn.node).ends === "swallowed";
    if (!isLeftToChance) {
      const setsRetries = callsIn(operation.known.api.path).some((call) => spells(call.node, /retr(y|ies)/i));
      rewrite.risks.add(HOLDS_BACK.replace("{{effect}}", () => operation.label));
      if (operation.known.sdk.retriesItself && !setsRetries) rewrite.risks.add(CLIENT_RETRIES);
      if (isGuessed) rewrite.risks.add(BY_ITS_WORDS);
    }
  }
  const entries = [
    `action: ${rewrite.string(rewrite.numbered(actionOf(operation, site, handler), node))}`,
    params.length > 0 && `params: { ${params.join(", ")} }`,
    keyed && `keyed: ${keptMs >= USUAL_KEPT_MS ? "true" : `{ forMs: ${keptMs} }`}`,
    isGuessed && `notApplied: ${rewrite.imported("unlessInDoubt", node)}`,
    !keyed && !holdsBack && `ifUnknown: ${rewrite.string("retry")}`,
  ].filter((entry) => typeof entry === "string");
  const head = `${needsAwait ? "await " : ""}${rewrite.imported("guardStep", node)}`;
  wrapInCallback(rewrite, node, head, entries, keyed?.frame === site.frame && !present ? name : "");
}

/** A helper's step may have been written for a caller with no loop. True if it now has one around it. */
export function tellTurnsApart(from: Rewrite, operation: KnownOperation, handler: Handler): boolean {
  const steps = outerCallsAround(operation.call).filter((call) => isRuntimeCall(call, "guardStep"));
  const [loop] = steps.slice(-1).flatMap((step) => loopsAbove(step, operation, handler));
  const named = steps.flatMap((step) =>
    argumentsOf(step.node)
      .slice(0, 1)
      .flatMap(accessesIn)
      .map((node) => refTo(node, step)),
  );
  if (!loop || steps.some(({ frame }) => frame === loop.frame) || itemAmong(named)) return false;
  nameTurn(from, loop, operation, handler);
  return true;
}

/** Where a helper is not told which item it is called for, a step around its call says so, for the steps inside. */
function nameTurn(from: Rewrite, loop: Ref, operation: KnownOperation, handler: Handler): void {
  const [rewrite, node] = [from.at(loop), routeTo(operation.call).find(({ frame }) => frame === loop.frame)?.node];
  need(isCall(node) && isWaitedFor(node) && usesOnlyData(rewrite, node), "turns");
  if (!from.isFirst("step", node)) return;
  const entries = [
    `action: ${rewrite.string(calleeName(node) ?? operation.label)}`,
    `params: { ${stepParams(rewrite, refTo(node, loop), [loop], handler, []).join(", ")} }`,
    `ifUnknown: ${rewrite.string("retry")}`,
  ];
  wrapInCallback(rewrite, node, rewrite.imported("guardStep", node), entries);
}

function actionOf(operation: KnownOperation, site: Ref, handler: Handler): string {
  const {
    label,
    does,
    known: { request, statement },
  } = operation;
  if (request && (SECRET_PATH.test(label) || label.endsWith(" request"))) {
    const { node } = bodyAround(site);
    return (node === handler.fn.node ? handler.name : declaredName(node)) ?? `${request.method ?? "HTTP"} request`;
  }
  if (isOnFile(operation)) return "save";
  const table = isOnOwnStore(operation) && !statement ? resourceOf(operation) : undefined;
  return table && /^[\w.]+$/.test(table) && !label.includes(table) ? `${does} ${table}` : label;
}

/** Gives the call whose slot now has the key, if it has one that can take ours. */
function addKey(from: Rewrite, operation: KnownOperation, keyAt: (place: Ref) => string): Ref | undefined {
  const slot = keySlotOf(operation);
  if (
    !slot ||
    slot.put === null ||
    slot.namesWork ||
    slot.startsWork ||
    slot.needs ||
    (slot.maxLength ?? KEY_LENGTH) < KEY_LENGTH
  )
    return undefined;
  // A helper that takes a key from some callers keeps theirs.
  const [own] = keysOf(operation);
  const isPut = from.tryTo(() => {
    const call = callForKey(operation);
    need(lacksKey(operation), "slotTaken");
    if (!from.isFirst("key", call.node)) return;
    if (!own) putKey(from.at(call), operation, slot, keyAt(call));
    else if (
      contains(call.node, own.value.node) &&
      /^(undefined|null|void 0)$/.test(from.at(call).source(own.value.node))
    )
      from.at(call).replace(own.value.node, keyAt(call));
    else {
      need(contains(call.node, own.value.node) && accessPath(own.value.node), "ownKey");
      from.at(call).replace(own.value.node, `${from.at(call).source(own.value.node)} ?? ${keyAt(call)}`);
    }
    if (operation.known.spec.key?.since) from.at(call).needVersion(...operation.known.spec.key.since);
  });
  return isPut ? callForKey(operation) : undefined;
}

/** The expression that the step's key replaces: the last one that is all of the old key, inside the step. */
function oldKeyAt(use: KeyUse, site: Ref<CallNode>): Ref {
  const isInside = ({ node, frame }: Ref): boolean =>
    frame === site.frame ? contains(site.node, node) && node !== site.node : frame.depth > site.frame.depth;
  need((keySlotOf(use.operation as KnownOperation)?.maxLength ?? KEY_LENGTH) >= KEY_LENGTH, "noSlot");
  // A key that code supplies still wins over one that was only made up in its place.
  const old = isFallback(use) && !defaultOf(use.slot) ? use.site : use.slot;
  need(isInside(old) && use.is !== "model" && use.is !== "default", "sharedKey");
  const isAlsoId = (node: Node): boolean => mentionsOfVariable(old.frame.file, node).length > 1;
  const isGiven =
    rootBinding(old.frame.file, old.node)?.kind === "parameter" && defaultOf(old)?.right !== use.site.node;
  need(!isAlsoId(old.node) && !isGiven, "keyIsId");
  return old;
}

/** The `key = randomUUID()` among the parameters, for a use of `key`. */
function defaultOf({ node, frame }: Ref): TSESTree.AssignmentPattern | undefined {
  const { parent } = (node.type === "Identifier" ? bindingOf(frame.file, node)?.id : undefined) ?? {};
  return parent?.type === "AssignmentPattern" && isFunction(parent.parent) ? parent : undefined;
}

/** A default is made before the step starts. So it goes, and the step's key stands in where the caller gives none. */
function replaceKey(rewrite: Rewrite, old: Ref, key: string): void {
  const pattern = defaultOf(old);
  if (!pattern) return rewrite.replace(old.node, key);
  const { params } = pattern.parent as FunctionNode;
  const name = rewrite.source(old.node);
  const { isTypeScript } = rewrite.style;
  const type = params.slice(params.indexOf(pattern)).every(mayBeLeftOut) ? "?: string" : ": string | undefined";
  rewrite.replace(pattern, isTypeScript ? name + type : name);
  rewrite.replace(old.node, `${name} ?? ${key}`);
}
