import { handlersAbove } from "../../analysis/handlers/above.ts";
import { isFilled } from "../../analysis/keys/slots.ts";
import { callsIn, ownerOf } from "../../analysis/handlers/callbacks.ts";
import { entriesIn } from "../../analysis/handlers/find.ts";
import { isOneOff } from "../../analysis/handoffs/file-accesses.ts";
import { isHarmfulTwice } from "../../analysis/keys/effects.ts";
import { misplacedKeyOf } from "../../analysis/keys/misplaced.ts";
import type { UnkeyedEffect } from "../../analysis/keys/missing-keys.ts";
import { keySlotOf, lacksKey } from "../../analysis/keys/slots.ts";
import { callSitesOf } from "../../analysis/links/call-sites.ts";
import { isRunByHandler } from "../../analysis/links/linked-callees.ts";
import { isProtectedBy } from "../../analysis/model/protection.ts";
import { isEveryday } from "../../analysis/operations/callees.ts";
import { operationOf } from "../../analysis/operations/operation.ts";
import { indexOf } from "../../analysis/syntax/file-index.ts";
import { calleeOf, isFunction, memberName, withoutCasts, type Node } from "../../analysis/syntax/nodes.ts";
import { type Frame, type Ref } from "../../analysis/values/frame.ts";
import { SDKS } from "../../catalog/all.ts";
import { byName } from "../../catalog/by-name.ts";

// A payment needs a key wherever it is made: a browser, a proxy or a person can ask twice, as well as a model or a queue.

const PAYMENT_CALL = new RegExp(
  SDKS.flatMap(({ calls = [] }) =>
    calls.flatMap(({ consequence, key, match }) => (consequence === "money" && key ? match.source : [])),
  ).join("|"),
);
const mayPay = byName((name) => PAYMENT_CALL.test(name) || PAYMENT_CALL.test(`.${name}`));

/** The payments with an empty key slot in this file that no handler is seen to reach. */
export function barePaymentsIn(frame: Frame): UnkeyedEffect[] {
  return indexOf(frame.file).calls.flatMap((node) => {
    const operation =
      !isEveryday(node) && mayPay(lastNamesOf(calleeOf(node))) ? operationOf({ node, frame }) : undefined;
    const slot = operation?.movesMoney ? keySlotOf(operation) : undefined;
    if (!operation || !slot || slot.wanted || !isHarmfulTwice(operation) || !lacksKey(operation)) return [];
    const needed = slot.repeatsWith ?? slot.paysOnlyWith;
    if ((needed && !isFilled(operation, needed)) || misplacedKeyOf(operation) || isOneOff(frame.file.path)) return [];
    const entry = entriesIn(frame).findLast(
      ({ body }) => body.frame === frame && isFunction(body.node) && callsIn(body).includes(node),
    );
    if (!entry || isProtectedBy(operation, "guard", "claim", "lookup") || isLeftToHandler(operation.call)) return [];
    return { entry, operation, slot, at: operation.call, repeatedBy: undefined, retry: undefined };
  });
}

/** `.refunds.create` for `getStripe().refunds.create`. */
function lastNamesOf(callee: Node): string {
  const node = withoutCasts(callee);
  if (node.type === "MemberExpression") return `${lastNamesOf(node.object)}.${memberName(node) ?? ""}`;
  return node.type === "Identifier" ? node.name : "";
}

/** A timer repeats no run, so its own effects are let be. But its next run takes up a payment that this one did not record. */
function isLeftToHandler(call: Ref): boolean {
  if (!isReachedByHandler(call, new Set())) return false;
  const runners = handlersAbove(call);
  return runners.length === 0 || runners.some(({ handler }) => !handler.spec.neverRepeats);
}

const MAX_CALLERS = 40;

function isReachedByHandler(call: Ref, seen: Set<Node>): boolean {
  if (isRunByHandler(call)) return true;
  const fn = ownerOf(call);
  if (!fn || seen.has(fn.node) || seen.add(fn.node).size > MAX_CALLERS) return false;
  return callSitesOf(fn).some((site) => isReachedByHandler(site, seen));
}
