import type { DroppedAction } from "./dropped-actions.ts";
import { failureSignOf } from "../../analysis/results/unread-failures.ts";
import { statementAround, statementsOf } from "../../analysis/syntax/control.ts";
import {
  ancestorsOf,
  callTaking,
  calleeName,
  contains,
  functionAround,
  isFunction,
  memberName,
  memberOn,
  receiverOf,
} from "../../analysis/syntax/nodes.ts";
import type { Node } from "../../analysis/syntax/nodes.ts";
import { referencesTo } from "../../analysis/syntax/scope.ts";
import { need, type Rewrite } from "../../fixes/edit/rewrite.ts";
import { returnsIn } from "../../fixes/edit/statements.ts";
import { rootBinding } from "../../fixes/edit/visible.ts";
import { unsafeBecause, type Description } from "../../fixes/fix.ts";

export const WAITS_FOR_ALL: Description = {
  title: "Wait for all of them",
  ...unsafeBecause("The function now takes as long as the slowest, and a failure that went unseen now ends it."),
};

/** Waits for a list of promises, after the last statement that adds to it. */
export function waitForList(rewrite: Rewrite, { at, effect }: DroppedAction): Description {
  const push = callTaking(at.node);
  const list = push && receiverOf(push);
  const binding = list && rootBinding(rewrite.file, list);
  // Waiting alone would not show a failure that the client returns.
  need(binding, "listOfWork");
  need(!failureSignOf(effect), "eachResult");
  const [block, fn] = [statementAround(binding.declaration).parent, functionAround(binding.id)];
  const pushes = referencesTo(rewrite.file, binding).filter((use) => {
    const member = memberOn(use);
    return member !== undefined && memberName(member) === "push";
  });
  need(
    block && fn?.async && pushes.every((use) => ancestorsOf(use, fn).filter(isFunction).every(runsAtOnce)),
    "listOfWork",
  );

  const statements = statementsOf(block) ?? [];
  const adds = (statement: Node): boolean => pushes.some((use) => contains(statement, use));
  const filling = statements.slice(statements.findIndex(adds), statements.findLastIndex(adds) + 1);
  const last = filling.at(-1);
  need(last && filling.flatMap(returnsIn).every((exit) => functionAround(exit) !== fn), "listOfWork");
  rewrite.addAfter(last, `await Promise.all(${binding.id.name})`);
  return WAITS_FOR_ALL;
}

function runsAtOnce(callback: Node): boolean {
  const outerCall = callTaking(callback);
  return isFunction(callback) && !callback.async && outerCall !== undefined && calleeName(outerCall) === "forEach";
}
