import { registeredElsewhere } from "../../analysis/handlers/by-flow.ts";
import { callsIn } from "../../analysis/handlers/callbacks.ts";
import type { Entry } from "../../analysis/handlers/find.ts";
import { linksOf } from "../../analysis/operations/api.ts";
import { isSynchronous, type KnownOperation } from "../../analysis/operations/operation.ts";
import { isInFile, oncePerPlace } from "../../analysis/ownership.ts";
import { isAfterthought } from "../../analysis/results/afterthoughts.ts";
import {
  answeringHandlersIn,
  effectSitesIn,
  holdsAllWork,
  isPurposeOf,
  onlyLogs,
  stopsTo,
} from "../../analysis/results/effects.ts";
import { catchesFor, isAwaited, isDiscarded, isReturned } from "../../analysis/syntax/control.ts";
import {
  argumentsOf,
  callOn,
  callTaking,
  calleeName,
  closest,
  contains,
  functionAround,
  isCall,
  isFunction,
  memberName,
  memberOn,
  receiverOf,
  withWrappers,
} from "../../analysis/syntax/nodes.ts";
import type { CallNode, Node } from "../../analysis/syntax/nodes.ts";
import { bindingOf, referencesTo, variableHolding } from "../../analysis/syntax/scope.ts";
import { refTo, sourceOf, type Frame, type Ref } from "../../analysis/values/frame.ts";
import { soleExpression } from "../../analysis/values/resolve.ts";
import { isUnawaitedLoop, owesAnswer, waitingFunctionsIn } from "./waiting-functions.ts";

export interface DroppedAction {
  /** `floating`: nobody waits. `each`: nobody waits for the callbacks of a loop. `muted`: its rejection is thrown away.
   * `settled`: the same, by `allSettled`. `shelved`: it is put in a list that nobody waits for. */
  readonly kind: "floating" | "each" | "muted" | "settled" | "shelved";
  readonly entry: Entry;
  readonly effect: KnownOperation;
  /** The expression whose promise is dropped. */
  readonly at: Ref<CallNode>;
  /** Whether the code says, by `void` or `catch`, that it means not to wait. */
  readonly isDeliberate: boolean;
}

export function droppedActionsIn(frame: Frame): DroppedAction[] {
  // A promise is dropped at one place, whichever file registers its function.
  const handlers = [...answeringHandlersIn(frame), ...registeredElsewhere(frame)].map((handler): Entry => ({
    body: handler.fn,
    handler,
  }));
  const found = [...handlers, ...waitingFunctionsIn(frame)].flatMap((entry) => {
    const drops = effectSitesIn(entry.handler, entry.body)
      .flatMap(({ effects }) => effects)
      .flatMap((effect) => dropOf(entry, effect) ?? []);
    return [...drops, ...loopsByName(entry)].filter(
      ({ at, kind, effect }) =>
        isInFile(frame, at) && givesPromise(effect) && (entry.handler ?? (kind === "each" || owesAnswer(entry.body))),
    );
  });
  return oncePerPlace(found);
}

/** `ids.forEach(archive)`, where `archive` is an async function. */
function loopsByName(entry: Entry): DroppedAction[] {
  return callsIn(entry.body).flatMap((node): DroppedAction[] => {
    const [callback] = calleeName(node) === "forEach" ? argumentsOf(node) : [];
    const fn = callback && !isFunction(callback) ? soleExpression(refTo(callback, entry.body)) : undefined;
    const [site] = isFunction(fn?.node) && fn.node.async ? effectSitesIn(undefined, refTo(fn.node, fn)) : [];
    return site
      ? [{ kind: "each", entry, effect: site.effects[0], at: refTo(node, entry.body), isDeliberate: false }]
      : [];
  });
}

/** Links after which a client collects commands or runs them at once, and gives no promise. */
const NO_PROMISE = /^(multi|pipeline|batch|bulkWriter|run|all|prepare)$/;

function givesPromise(effect: KnownOperation): boolean {
  const { api, spec, statement } = effect.known;
  const last = argumentsOf(effect.call.node).at(-1);
  const takesCallback =
    last !== undefined &&
    (isFunction(soleExpression(refTo(last, effect.call))?.node) ||
      (last.type === "Identifier" && /^(cb|callback|done|next|resolve)$/.test(last.name)));
  // The same SQL goes to drivers that wait and to drivers that do not.
  const mayBeSynchronous = statement !== undefined && !/(^|\.)(query|\$\w+)$/.test(api.dotted);
  return (
    !isSynchronous(effect) &&
    !takesCallback &&
    spec.http?.body.length !== 0 &&
    (isAwaited(effect.end.node) ||
      (!mayBeSynchronous &&
        ![...linksOf(api).map(({ name }) => name), ...api.dotted.split(".")].some((name) => NO_PROMISE.test(name))))
  );
}

/** The first place, from the effect outwards, where its promise is let go. */
function dropOf(entry: Entry, effect: KnownOperation): DroppedAction | undefined {
  for (const stop of stopsTo(effect, entry.body).reverse()) {
    const limit = stop.frame.call?.fn ?? entry.body.node;
    for (let node: Node | undefined = stop.node; isCall(node);) {
      const chain = continuationsOf(node);
      const last = chain.at(-1) ?? node;
      const mutes = chain.some((link) => calleeName(link) === "catch" && argumentsOf(link).every(onlyLogs));
      const drop = { entry, effect, at: refTo(last, stop) };
      if (settlesPromise(drop.at)) return undefined;
      if (isLetGo(drop.at)) {
        const isDeliberate = chain.length > 0 || withWrappers(last).parent?.type === "UnaryExpression";
        if (isCaughtNotice(entry, effect)) return undefined;
        if (isDeliberate && !isWhatItIsFor(entry, effect, stop)) return undefined;
        const isLoop = node !== stop.node && /^(forEach|map)$/.test(calleeName(node) ?? "");
        return { ...drop, kind: isLoop ? "each" : "floating", isDeliberate };
      }
      if (mutes && isDiscarded(last))
        return isWhatItIsFor(entry, effect, stop) ? { ...drop, kind: "muted", isDeliberate: true } : undefined;
      const gatherer = gathererOf(last);
      if (gatherer && calleeName(gatherer) === "allSettled" && isDiscarded(gatherer)) {
        const at = refTo(gatherer, stop);
        return isWhatItIsFor(entry, effect, at)
          ? { entry, effect, at, kind: "settled", isDeliberate: true }
          : undefined;
      }
      if (isShelved(drop.at)) return { ...drop, kind: "shelved", isDeliberate: false };
      const isKept = isAwaited(gatherer ?? last) || isReturned(gatherer ?? last);
      if (!isKept) return undefined;

      const callback = functionAround(node);
      if (!callback || callback === limit || !contains(limit, callback)) break;
      node = callOn(callback) ?? callTaking(callback);
      // What an unknown function does with its callback's promise, and what it gives back, is not known.
      if (isCall(node) && !callOn(callback) && !isAwaited(node) && !KEEPS_PROMISE.test(calleeName(node) ?? ""))
        return undefined;
      // To await an array, or nothing, waits for no callback.
      if (isCall(node) && isUnawaitedLoop(node) && isAwaited(node))
        return { ...drop, at: refTo(node, stop), kind: "each", isDeliberate: false };
    }
  }
  return undefined;
}

const KEEPS_PROMISE = /^(forEach|map|run|do|\$?transaction|guard(Effect|Decision))$/;

function continuationsOf(call: CallNode): CallNode[] {
  const member = isAwaited(call) ? undefined : memberOn(call);
  const next = member && callOn(member);
  return next && /^(then|catch|finally)$/.test(calleeName(next) ?? "") ? [next, ...continuationsOf(next)] : [];
}

function isLetGo({ node, frame }: Ref): boolean {
  if (isAwaited(node)) return false;
  const { parent } = node;
  const isBranch =
    (parent?.type === "LogicalExpression" && parent.right === node) ||
    (parent?.type === "ConditionalExpression" && parent.test !== node);
  if (isBranch) return isLetGo({ node: parent, frame });
  const holder = variableHolding(frame.file, node);
  return isDiscarded(node) || (holder?.kind === "const" && referencesTo(frame.file, holder).length === 0);
}

/** `pending.push(write())`, where nothing ever takes the promises out of that local list. */
function isShelved({ node, frame: { file } }: Ref): boolean {
  const outerCall = isAwaited(node) ? undefined : callTaking(node);
  const list = outerCall && calleeName(outerCall) === "push" ? receiverOf(outerCall) : undefined;
  const binding = list?.type === "Identifier" ? bindingOf(file, list) : undefined;
  const declaration = binding?.declaration;
  const isOwnList = declaration?.type === "VariableDeclarator" && declaration.init?.type === "ArrayExpression";
  if (!binding || !isOwnList || !functionAround(declaration)) return false;
  return referencesTo(file, binding).every((reference) => {
    const member = memberOn(reference);
    return member !== undefined && /^(push|length)$/.test(memberName(member) ?? "");
  });
}

/** Whether the code calls the `resolve` of a `new Promise` around it, which then stands for its work. */
function settlesPromise({ node, frame }: Ref): boolean {
  const executor = closest(
    node,
    (outer) => isFunction(outer) && isCall(outer.parent) && calleeName(outer.parent) === "Promise",
  );
  const [resolve] = isFunction(executor) ? executor.params : [];
  const binding = resolve?.type === "Identifier" ? bindingOf(frame.file, resolve) : undefined;
  return !!binding && referencesTo(frame.file, binding).some((reference) => contains(node, reference));
}

/** The `Promise.all` or `allSettled` that the promise goes straight into. */
function gathererOf(node: Node): CallNode | undefined {
  const { parent } = withWrappers(node);
  const outerCall = isAwaited(node) ? undefined : callTaking(parent?.type === "ArrayExpression" ? parent : node);
  return outerCall && /^all(Settled)?$/.test(calleeName(outerCall) ?? "") ? outerCall : undefined;
}

/** A helper that catches its own failures is written to be left alone. */
function isCaughtNotice({ handler }: Entry, effect: KnownOperation): boolean {
  const helper = effect.call.frame.call?.fn;
  if (!handler || !helper || helper === handler.fn.node) return false;
  const [clause] = catchesFor(effect.call.node, helper);
  return !!clause && clause.body.body.every(onlyLogs) && isAfterthought(handler, effect);
}

/** Not to wait for a notice is a fair choice. Not to wait for the one change that a handler is for is none. */
function isWhatItIsFor({ handler }: Entry, effect: KnownOperation, stop: Ref): boolean {
  if (!handler || stop.frame !== handler.fn.frame || !isPurposeOf(handler, effect)) return false;
  // A tool may start long work, and say so.
  return holdsAllWork(handler, stop.node) && !/background|\bstarted\b|queued|in progress/i.test(sourceOf(handler.fn));
}
