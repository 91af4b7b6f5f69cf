import type { Handler } from "../../analysis/handlers/handler.ts";
import { isFallback } from "../../analysis/keys/instability.ts";
import type { KeyUse } from "../../analysis/keys/repetition.ts";
import { keySlotOf, lacksKey } from "../../analysis/keys/slots.ts";
import { harmOfCall, isOnOwnStore } from "../../analysis/model/consequence.ts";
import { isInferred } from "../../analysis/model/inferred.ts";
import { isSynchronous, type KnownOperation } from "../../analysis/operations/operation.ts";
import { keysOf, resourceOf } from "../../analysis/operations/parts.ts";
import { isAwaited, isReturned } from "../../analysis/syntax/control.ts";
import { accessPath, contains, type CallNode, type Node } from "../../analysis/syntax/nodes.ts";
import type { Ref } from "../../analysis/values/frame.ts";
import { holds, wrapInCallback } from "../edit/callback.ts";
import { need, type Rewrite } from "../edit/rewrite.ts";
import { mentionsOfVariable, rootBinding } from "../edit/visible.ts";
import { isRetriedForEver } from "../keys/guard-effect.ts";
import { callForKey, putKey } from "../keys/put-key.ts";
import { stepParams } from "./step-params.ts";
import { isWaitedFor, stepSiteOf } from "./step-site.ts";

const HOLDS_BACK =
  "`{{effect}}` takes no key. So after a timeout or a server error it is not sent again, even if it never arrived, until someone settles it with `surefoot unknown`.";
const UNKNOWN_CLIENT =
  "Nothing is known of how this client fails, so any error without an HTTP status counts as such a doubt.";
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

export function writeStep(from: Rewrite, step: Step): void {
  const { operation, handler, oldKeys, isReported } = step;
  const site = stepSiteOf(from, operation, handler.fn.frame);
  if (!from.isFirst("step", site.node)) return;
  const [rewrite, { node }] = [from.at(site), site];
  const needsAwait = isSynchronous(operation) && !isAwaited(node) && !isReturned(node);
  need(needsAwait || isWaitedFor(node), "notAwaited");
  need(!needsAwait || node.parent.type !== "MemberExpression", "resultInUse");

  const replaced = oldKeys.filter((use) => use.operation === operation).map((use) => oldKeyAt(use, site));
  const leftOut = replaced.map((old) => old.node);
  const name = rewrite.localName(
    replaced.length === 0 && keySlotOf(operation)?.at[0]?.endsWith(".idempotencyKey") ? "idempotencyKey" : "key",
    node,
  );
  const params = stepParams(rewrite, site, operation, handler, leftOut);
  const keyAt = (place: Ref): string =>
    place.frame === site.frame ? name : `${from.at(place).imported("stepKey", place.node)}()`;
  for (const old of replaced) if (from.isFirst("key", old.node)) from.at(old).replace(old.node, keyAt(old));
  const keyed = replaced[0] ?? addKey(from, operation, keyAt);
  const keptMs = keySlotOf(operation)?.keptMs ?? USUAL_KEPT_MS;

  const doesHarm = isReported || (harmOfCall(operation) ?? "none") !== "none";
  const holdsBack = !keyed && doesHarm && !isOnOwnStore(operation);
  if (holdsBack) {
    // Whatever the arguments wait for would run inside the step, and its failure would count as the effect's.
    need(!holds(node, /^AwaitExpression$/), "awaitsInside");
    need(!isRetriedForEver(node), "endless");
    rewrite.risks.add(HOLDS_BACK.replace("{{effect}}", () => operation.label));
    if (isInferred(operation)) rewrite.risks.add(UNKNOWN_CLIENT);
  }
  const entries = [
    `action: ${rewrite.string(rewrite.numbered(actionOf(operation), node))}`,
    params.length > 0 && `params: { ${params.join(", ")} }`,
    keyed && `keyed: ${keptMs >= USUAL_KEPT_MS ? "true" : `{ forMs: ${keptMs} }`}`,
    !keyed && !holdsBack && `ifUnknown: ${rewrite.string("retry")}`,
  ].filter((entry) => typeof entry === "string");
  const head = `${needsAwait ? "await " : ""}${rewrite.imported("guardStep", node)}`;
  wrapInCallback(rewrite, node, head, entries, keyed?.frame === site.frame ? name : "");
}

function actionOf(operation: KnownOperation): string {
  const {
    label,
    does,
    known: { request, statement },
  } = operation;
  // A path may hold the secret of a webhook.
  if (request && /[^/ ]{17}|[^/ ]{3}\d|\d[^/ ]{3}/.test(label)) return `${request.method ?? "HTTP"} request`;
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
  const old = isFallback(use) ? use.site : use.slot;
  need(isInside(old) && use.is !== "model" && use.is !== "default", "sharedKey");
  const isAlsoId = (node: Node): boolean => mentionsOfVariable(old.frame.file, node).length > 1;
  need(!isAlsoId(old.node) && rootBinding(old.frame.file, old.node)?.kind !== "parameter", "keyIsId");
  return old;
}
