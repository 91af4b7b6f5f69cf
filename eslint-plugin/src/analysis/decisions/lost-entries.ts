import { wordsIn } from "../../catalog/words.ts";
import { callsIn } from "../handlers/callbacks.ts";
import { entriesIn } from "../handlers/find.ts";
import { SAVES } from "../heuristics/accessors.ts";
import { WRITE_VERB } from "../heuristics/verbs.ts";
import { isSynchronous } from "../operations/operation.ts";
import { isAwaited } from "../syntax/control.ts";
import { indexOf } from "../syntax/file-index.ts";
import { calleeName, contains, findAll, isFunction, receiverOf, type Body, type Node } from "../syntax/nodes.ts";
import { refTo, type Frame, type Ref } from "../values/frame.ts";
import type { Decision } from "./input.ts";
import { handlerRunning, runsOnEvents, runsSideBySide, takesTurns } from "./overlap.ts";
import { usesOf } from "./uses.ts";

/**
 * Helpers that read a list or a table, add an entry or take one away, and store the whole. Of two calls at once, as a
 * model's parallel tool calls are, one loses its entry. The fault shows in the helper, whichever handler runs it.
 */
export function lostEntriesIn(frame: Frame, decisionsIn: (body: Ref<Body>) => Decision[]): Decision[] {
  return entriesIn(frame).flatMap(({ body, handler }) => {
    const { node } = body;
    const collections = !handler && isFunction(node) && mayReadAndWrite(body) ? collectionsChangedIn(body) : [];
    const decisions = (collections.length > 0 ? decisionsIn(body) : []).filter(
      ({ inputs: [input], act }) =>
        input.relation === "same" &&
        !isSynchronous(act.operation) &&
        usesOf(body, input, collections, false).length > 0 &&
        !takesTurns(act.site.call, "every"),
    );
    const fn = decisions.length > 0 && isFunction(node) ? refTo(node, body) : undefined;
    return fn && (handlerRunning(fn) ?? (runsOnEvents(fn) || runsSideBySide(fn))) ? decisions : [];
  });
}

function mayReadAndWrite(body: Ref<Body>): boolean {
  const [, ...later] = isFunction(body.node) && body.node.async ? callsIn(body).filter(isAwaited) : [];
  const isWriteVerb = (word: string): boolean => WRITE_VERB.test(word) || SAVES.test(word);
  return later.some((call) =>
    wordsIn(calleeName(call) ?? "")
      .slice(0, 1)
      .some(isWriteVerb),
  );
}

/** The `list` of `list.push(one)` and `[...list, one]`, and the `table` of `table[key] = one`. */
function collectionsChangedIn(body: Ref<Body>): Node[] {
  const added = callsIn(body).flatMap((call) =>
    /^(push|unshift|splice)$/.test(calleeName(call) ?? "") ? (receiverOf(call) ?? []) : [],
  );
  const keyed = indexOf(body.frame.file).assignments.flatMap(({ left }) =>
    left.type === "MemberExpression" && left.computed && contains(body.node, left) ? left.object : [],
  );
  const spread = findAll(body.node, (node) => node.type === "ArrayExpression").flatMap(({ elements }) =>
    elements.length > 1 ? elements.flatMap((one) => (one?.type === "SpreadElement" ? one.argument : [])) : [],
  );
  return [...added, ...keyed, ...spread];
}
