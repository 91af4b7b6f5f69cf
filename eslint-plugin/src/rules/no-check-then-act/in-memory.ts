import { SEQUENCE, TROUBLE_COUNT } from "../../catalog/decision-names.ts";
import { handlersIn } from "../../analysis/handlers/find.ts";
import { standsAlone, type Handler } from "../../analysis/handlers/handler.ts";
import { isWrite } from "../../analysis/operations/operation.ts";
import { sitesIn, type Site } from "../../analysis/operations/reach.ts";
import { isInFile } from "../../analysis/ownership.ts";
import { canReach, conditionsOn, isAwaited, provenBy } from "../../analysis/syntax/control.ts";
import type { Binding, Write } from "../../analysis/syntax/file-index.ts";
import {
  argumentsOf,
  calleeName,
  contains,
  functionAround,
  isCall,
  variablesIn,
  type Node,
} from "../../analysis/syntax/nodes.ts";
import { bindingOf } from "../../analysis/syntax/scope.ts";
import { refTo, sourceOf, type Frame, type Ref } from "../../analysis/values/frame.ts";
import { isDeduplicated, runsAlone } from "../../analysis/decisions/atomic.ts";
import { keptValuesChangedBy, type KeptValue } from "./kept-values.ts";
import { isUnderLock } from "../../analysis/model/locks.ts";
import { isOutward } from "../../analysis/decisions/marks.ts";
import { testsIn } from "../../analysis/decisions/uses.ts";

/** A handler that tests a variable that outlives it, awaits an act, and only then changes the variable. */
export interface MemoryRace {
  readonly handler: Handler;
  readonly variable: Binding;
  readonly isLimit: boolean;
  readonly test: Ref;
  /** Where the variable is read for the test. */
  readonly read: Ref;
  readonly effect: Site;
  readonly at: Ref;
}

export function memoryRacesIn(frame: Frame): MemoryRace[] {
  const handlers = handlersIn(frame).filter((one) => standsAlone(one) && isInFile(frame, one.fn) && one.fn.node.async);
  if (handlers.length === 0) return [];
  return handlers.flatMap((handler) =>
    runsAlone(handler)
      ? []
      : keptValuesChangedBy(handler.fn).flatMap(
          (kept) => kept.writes.flatMap((write) => raceAt(handler, kept, write) ?? [])[0] ?? [],
        ),
  );
}

function raceAt(handler: Handler, { variable, mentions, writes }: KeptValue, write: Write): MemoryRace | undefined {
  const { fn } = handler;
  const at = refTo(write.node, fn);
  const isLimit = addsUp(at);
  if (
    (!isLimit && !(isCall(write.node) && /^(add|set)$/.test(calleeName(write.node) ?? ""))) ||
    TROUBLE_COUNT.test(sourceOf(at)) ||
    SEQUENCE.test(sourceOf(at))
  )
    return undefined;
  for (const { test: whole, outcome } of conditionsOn(write.node, fn.node)) {
    const tests = isLimit
      ? testsIn(whole).filter((test) => test.type === "BinaryExpression" && /^[<>]/.test(test.operator))
      : provenBy(whole, outcome).flatMap(({ node, holds }) =>
          !holds && isCall(node) && calleeName(node) === "has" ? node : [],
        );
    for (const test of tests) {
      const read = readOf(mentions, refTo(test, fn));
      if (
        !read ||
        (isLimit &&
          write.target.some((name) => !/^\W/.test(name) && !sourceOf(refTo(read.parent ?? read, fn)).includes(name)))
      )
        continue;
      const effect = sitesIn(fn).find((site) => isBetween(site, test, write.node) && spends(site, fn, isLimit));
      // A variable that is also changed before the act has been reserved.
      const isReserved = effect && writes.some(({ node }) => canReach(test, node) && canReach(node, effect.call.node));
      if (effect && !isReserved && !isUnderLock(refTo(read, fn), write.node))
        return { handler, variable, isLimit, test: refTo(test, fn), read: refTo(read, fn), effect, at };
    }
  }
  return undefined;
}

/** `spent += cost`, `calls++` and `spent.set(id, old + cost)`. */
function addsUp({ node }: Ref): boolean {
  if (node.type === "AssignmentExpression" && /^[-+]=$/.test(node.operator)) return true;
  const value = node.type === "AssignmentExpression" ? node.right : isCall(node) ? argumentsOf(node)[1] : undefined;
  return node.type === "UpdateExpression" || (value?.type === "BinaryExpression" && /^[-+]$/.test(value.operator));
}

/** The mention of the variable in a test, or in a constant that the test uses. */
function readOf(mentions: readonly Node[], { node, frame: { file } }: Ref): Node | undefined {
  const constants = variablesIn(node).flatMap((id) => {
    const binding = bindingOf(file, id);
    return binding?.kind === "const" && functionAround(binding.id) === functionAround(node) ? binding.declaration : [];
  });
  return mentions.find((id) => [node, ...constants].some((part) => contains(part, id)));
}

const isBetween = ({ call, end }: Site, test: Node, write: Node): boolean =>
  isAwaited(end.node) && canReach(test, call.node) && canReach(end.node, write);

const spends = (site: Site, fn: Handler["fn"], isLimit: boolean): boolean =>
  site.operations.some((operation) =>
    isWrite(operation)
      ? isOutward(operation, fn) && (isLimit || !isDeduplicated({ site, operation }))
      : isLimit && operation.does === "model",
  );
