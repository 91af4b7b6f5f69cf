import { SDKS } from "../../catalog/all.ts";
import type { CallSpec, Sdk } from "../../catalog/types.ts";
import { consequenceOf } from "../model/consequence.ts";
import type { KnownOperation } from "../operations/operation.ts";
import { calleeName, type CallNode } from "../syntax/nodes.ts";
import { postsToChat } from "./afterthoughts.ts";

// The effects whose failure matters in any function, handler or not.

/** A quick test of a call's own name against some of the catalog, which spares following each call to its origin. */
export function namedLike(isWanted: (spec: CallSpec, sdk: Sdk) => boolean): (call: CallNode) => boolean {
  const patterns = SDKS.flatMap((sdk) => (sdk.calls ?? []).filter((spec) => isWanted(spec, sdk)));
  const words = new Set(patterns.flatMap(({ match }) => match.source.replace(/\\\w/g, " ").match(/[a-z]{3,}/gi) ?? []));
  const starts = new RegExp(`^(${[...words].join("|")})`);
  return (call) => starts.test(calleeName(call) ?? "");
}

export const mayMoveMoneyOrMessage = namedLike(
  ({ consequence }) => consequence === "money" || consequence === "message",
);

/** A word to the team's own chat is left out, and so is a request to the program's own server. */
export function reachesPersonOrMoney(write: KnownOperation): boolean {
  const { spec, request } = write.known;
  if (spec.isNotice || postsToChat(write) || (request && !request.address.startsWith("http"))) return false;
  return /^(money|message)$/.test(consequenceOf(write));
}
