import { SEQUENCE, TROUBLE_COUNT } from "../../catalog/decision-names.ts";
import { handlersIn } from "../handlers/find.ts";
import { standsAlone, type Handler } from "../handlers/handler.ts";
import { isWrite } from "../operations/operation.ts";
import { sitesIn, type Site } from "../operations/reach.ts";
import { isInFile } from "../ownership.ts";
import { canReach, conditionsOn, isAwaited, provenBy } from "../syntax/control.ts";
import { indexOf, type Binding } from "../syntax/file-index.ts";
import { argumentsOf, calleeName, contains, functionAround, isCall, variablesIn, type Node } from "../syntax/nodes.ts";
import { bindingOf, referencesTo, writesTo, type Write } from "../syntax/scope.ts";
import { refTo, sourceOf, type Frame, type Ref } from "../values/frame.ts";
import { isDeduplicated, runsAlone } from "./atomic.ts";
import { isUnderLock } from "./locks.ts";
import { isOutward } from "./marks.ts";
import { testsIn } from "./uses.ts";

/** A handler that tests a variable of its module, awaits an act, and only then changes the variable. */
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
  const { file } = frame;
  const byFunction = new Map<Node | undefined, Handler>(handlers.map((handler) => [handler.fn.node, handler]));
  const variables = [...(indexOf(file).scopes.get(file.ast)?.values() ?? [])].filter(
    ({ kind }) => kind === "let" || kind === "const",
  );
  return variables.flatMap((variable) => {
    const writes = writesTo(file, variable);
    const races = writes.flatMap((write) => {
      const handler = byFunction.get(functionAround(write.node));
      return (handler && !runsAlone(handler) && raceAt(handler, variable, write, writes)) || [];
    });
    return races.filter((race, at) => races.findIndex(({ handler }) => handler === race.handler) === at);
  });
}

function raceAt(handler: Handler, variable: Binding, write: Write, all: readonly Write[]): MemoryRace | undefined {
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
      const read = readOf(variable, refTo(test, fn));
      if (
        !read ||
        (isLimit &&
          write.target.some((name) => !/^\W/.test(name) && !sourceOf(refTo(read.parent ?? read, fn)).includes(name)))
      )
        continue;
      const effect = sitesIn(fn).find((site) => isBetween(site, test, write.node) && spends(site, fn, isLimit));
      // A variable that is also changed before the act has been reserved.
      const isReserved =
        effect &&
        all.some(({ node }) => contains(fn.node, node) && canReach(test, node) && canReach(node, effect.call.node));
      if (effect && !isReserved && !isUnderLock(fn, refTo(read, fn), write.node))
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
function readOf(variable: Binding, { node, frame: { file } }: Ref): Node | undefined {
  const constants = variablesIn(node).flatMap((id) => {
    const binding = bindingOf(file, id);
    return binding?.kind === "const" && binding.scope !== file.ast ? binding.declaration : [];
  });
  return referencesTo(file, variable).find((id) => [node, ...constants].some((part) => contains(part, id)));
}

const isBetween = ({ call, end }: Site, test: Node, write: Node): boolean =>
  isAwaited(end.node) && canReach(test, call.node) && canReach(end.node, write);

const spends = (site: Site, fn: Handler["fn"], isLimit: boolean): boolean =>
  site.operations.some((operation) =>
    isWrite(operation)
      ? isOutward(operation, fn) && (isLimit || !isDeduplicated({ site, operation }))
      : isLimit && operation.does === "model",
  );
