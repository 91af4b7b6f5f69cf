import { isCallback } from "../../analysis/handlers/callbacks.ts";
import { entriesIn, type Entry } from "../../analysis/handlers/find.ts";
import { WARNS_OF_REPEAT } from "../../analysis/heuristics/answers.ts";
import { DENIES_EFFECT, NAMES_COLLECTION, STATES_DOUBT } from "../../analysis/heuristics/outcomes.ts";
import { WRITE_VERB } from "../../analysis/heuristics/verbs.ts";
import { failsUnheard, failurePathOf } from "../../analysis/model/failure-path.ts";
import { statedPurpose } from "../../analysis/model/purpose.ts";
import { valuesIn } from "../../analysis/operations/api.ts";
import { isOnFile, isSynchronous, type KnownOperation } from "../../analysis/operations/operation.ts";
import { keysOf } from "../../analysis/operations/parts.ts";
import { isInFile, oncePerPlace } from "../../analysis/ownership.ts";
import { answeringHandlersIn, effectSitesIn, stopsTo } from "../../analysis/results/effects.ts";
import { codeOf } from "../../analysis/syntax/comments.ts";
import { isDiscarded } from "../../analysis/syntax/control.ts";
import {
  ancestorsOf,
  calleeName,
  findAll,
  functionAround,
  isCall,
  isFunction,
  spellingsIn,
  stringOf,
} from "../../analysis/syntax/nodes.ts";
import type { Node } from "../../analysis/syntax/nodes.ts";
import { refTo, routeTo, sourceOf, type Frame, type Ref } from "../../analysis/values/frame.ts";
import { resolve } from "../../analysis/values/resolve.ts";
import { wordsIn } from "../../catalog/words.ts";
import { deadlineOn, isTimedSignal, type Deadline } from "./deadlines.ts";

/** A write that goes on after its caller has stopped waiting and has called it failed. */
export interface AbandonedWrite {
  readonly entry: Entry;
  readonly effect: KnownOperation;
  readonly deadline: Deadline;
  /** Whether a signal does stop the request, which cannot recall one that has arrived. */
  readonly isAborted: boolean;
  /** The calls from the one under the deadline down to the write. */
  readonly work: readonly Ref[];
  readonly at: Ref;
}

const MAY_HOLD_DEADLINE = /Promise\.race|\w(Timeout|Deadline)\(|setTimeout\([^]{0,80}reject/;

export function abandonedWritesIn(frame: Frame): AbandonedWrite[] {
  const handlers = answeringHandlersIn(frame).map((handler): Entry => ({ body: handler.fn, handler }));
  const others = /Promise\.race|(?<!set|clear)(Timeout|Deadline)\(/.test(codeOf(frame.file))
    ? entriesIn(frame).filter(
        ({ body, handler }) => !handler && body.node.type !== "Program" && MAY_HOLD_DEADLINE.test(sourceOf(body)),
      )
    : [];
  return oncePerPlace(
    [...handlers, ...others].flatMap((entry) =>
      effectSitesIn(entry.handler, entry.body)
        .flatMap(({ effects }) => effects)
        .flatMap((effect) => abandonment(frame, entry, effect) ?? abortion(frame, entry, effect) ?? [])
        .filter(({ effect }) => isHarmedByDoubt(entry, effect)),
    ),
  );
}

/** A model tells the user that it failed. A queue only tries again, which does no harm to a keyed write. */
function isHarmedByDoubt({ handler }: Entry, effect: KnownOperation): boolean {
  if (isSynchronous(effect) || isOnFile(effect)) return false;
  const isMerePost =
    effect.known.request !== undefined &&
    effect.does === "create" &&
    !effect.movesMoney &&
    !NAMES_COLLECTION.test(effect.label);
  if (handler?.spec.kind === "tool")
    return (
      !isMerePost ||
      statedPurpose(handler, effect.call) === "writes" ||
      keysOf(effect).length > 0 ||
      isNamedForChange(effect)
    );
  // Nothing runs a job or a route again for a failure that it never hears of.
  if (handler && failsUnheard(effect.end, handler.fn.node)) return false;
  const repeats = /^(create|send)$/.test(effect.does ?? "") && keysOf(effect).length === 0;
  return repeats && (handler !== undefined || effect.movesMoney || effect.does === "send");
}

/** Whether a helper on the way is called `sendInvoice`, `bookRoom` or the like. */
const isNamedForChange = ({ call }: KnownOperation): boolean =>
  routeTo(call)
    .slice(0, -1)
    .some(({ node }) => isCall(node) && WRITE_VERB.test(wordsIn(calleeName(node) ?? "")[0] ?? ""));

function abandonment(checked: Frame, entry: Entry, effect: KnownOperation): AbandonedWrite | undefined {
  const stops = stopsTo(effect, entry.body);
  for (const [index, stop] of stops.entries()) {
    const deadline = deadlineOn(stop);
    if (!deadline) continue;
    // A wait that ends quietly, and whose result nobody uses, calls nothing failed.
    if (!deadline.rejects && (isDiscarded(deadline.call.node) || !entry.handler)) return undefined;
    const witnesses = [...stops.slice(0, index + 1), ...routeTo(deadline.timer).slice(stop.frame.depth)];
    if (isCancelled(entry, effect) || witnesses.some(admitsDoubt)) return undefined;
    const at = [deadline.call, ...stops.slice(0, index).reverse()].find((one) => isInFile(checked, one));
    return at && { entry, effect, deadline, isAborted: false, work: stops.slice(index), at };
  }
  return undefined;
}

/** A tool that times its request out by a signal, and then tells the model that nothing has happened. */
function abortion(checked: Frame, entry: Entry, effect: KnownOperation): AbandonedWrite | undefined {
  if (entry.handler?.spec.kind !== "tool" || effect.does !== "create" || !effect.known.request) return undefined;
  const timer = valuesIn(effect.known.api, ["*.signal"]).find(isTimedSignal);
  const stops = stopsTo(effect, entry.body);
  const [site] = stops;
  const clause = timer && failurePathOf(effect.end, entry.body.node).caught?.by;
  if (!timer || !site || !clause || !isInFile(checked, site) || !isCall(site.node)) return undefined;
  if (!DENIES_EFFECT.test(spellingsIn(clause.node).join(": ")) || keysOf(effect).length > 0 || stops.some(admitsDoubt))
    return undefined;
  const call = refTo(site.node, site);
  return {
    entry,
    effect,
    deadline: { call, timer, milliseconds: undefined, rejects: true },
    isAborted: true,
    work: stops,
    at: call,
  };
}

/** The signal that a framework gives to a handler knows nothing of the handler's own timer. */
function isCancelled({ body }: Entry, { known: { api } }: KnownOperation): boolean {
  return valuesIn(api, ["*.signal", "*.abortSignal"])
    .flatMap((signal) => resolve(signal))
    .some((origin) => origin.kind !== "absent" && !(origin.kind === "parameter" && origin.fn.node === body.node));
}

/** Whether the function around a node speaks of an unknown outcome, in its strings or by the names that it calls. */
function admitsDoubt({ node, frame }: Ref): boolean {
  const outer =
    frame.call?.fn ??
    ancestorsOf(node).find((one) => isFunction(one) && !isCallback({ node: one, frame })) ??
    functionAround(node);
  // `error.message ?? "unknown"` speaks of the error, not of the outcome.
  const isFallback = ({ parent }: Node): boolean =>
    parent?.type === "LogicalExpression" ||
    (parent?.type === "ConditionalExpression" &&
      spellingsIn(parent).some((name) => name === "Error" || name === "message"));
  const isWording = (inner: Node): inner is Node =>
    inner.type === "Identifier" ||
    ((inner.type === "TemplateLiteral" || stringOf(inner) !== undefined) && !isFallback(inner));
  return (
    !!outer &&
    findAll(outer, isWording)
      .flatMap((word): Node[] => (word.type === "TemplateLiteral" ? word.quasis : [word]))
      .map((word) => (word.type === "Identifier" ? word.name : sourceOf({ node: word, frame })))
      .some((text) => STATES_DOUBT.test(text) || WARNS_OF_REPEAT.test(wordsIn(text).join(" ")))
  );
}
