import { calleeOf } from "../../analysis/syntax/nodes.ts";
import { placeOf, refTo, type Ref } from "../../analysis/values/frame.ts";
import { refuse } from "../../fixes/refusals.ts";
import { link, quoteCode } from "../chain.ts";
import type { Finding, Rule } from "../rule.ts";
import { guardsWithoutStoreIn } from "./missing-store.ts";

export const requireGuardStore: Rule = {
  name: "require-guard-store",
  family: "keys",
  level: "error",
  description: "Require a store in a program that runs a guard or a lock",
  summary: { reports: "A guard or lock in a program that chooses no store", repair: "`surefoot init` chooses one" },
  messages: {
    missing:
      "{{name}} needs a store, and the program chooses none, so it throws `MissingStoreError`. Call `configure` with a `store` at start-up, as `surefoot init` does.",
  },
  check(facts) {
    const [first, ...others] = facts.answer(guardsWithoutStoreIn).map((call) => refTo(calleeOf(call.node), call));
    return first ? [findingFor(first, others)] : [];
  },
};

function findingFor(guard: Ref, others: readonly Ref[]): Finding {
  const place = placeOf(guard);
  return {
    messageId: "missing",
    data: { name: quoteCode(guard) },
    place,
    related: others.map((other) => link(other, "This needs the store too.")),
    repair: () => refuse("noStore"),
  };
}
