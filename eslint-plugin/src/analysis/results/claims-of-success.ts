import { wordsIn } from "../../catalog/words.ts";
import { RECORDING_HELPER } from "../heuristics/outcomes.ts";
import { WRITE_VERB } from "../heuristics/verbs.ts";
import { onlyLogs } from "../model/logging.ts";
import type { KnownOperation } from "../operations/operation.ts";
import { subjectOf } from "../operations/parts.ts";
import { canReach, statementAround, statementsOf } from "../syntax/control.ts";
import { answerMeantBy } from "../syntax/named-values.ts";
import {
  argumentsOf,
  awaitsIn,
  calleeName,
  contains,
  declaredName,
  findAll,
  isCall,
  unwrap,
  type FunctionNode,
  type Node,
} from "../syntax/nodes.ts";
import type { Ref } from "../values/frame.ts";
import { refTo } from "../values/frame.ts";
import { saysYes } from "./answer.ts";
import { effectSitesIn } from "./effects.ts";

// How a function that is no handler shows that it counts on a write.

/** The next statement that does more than log, or tidy up. */
export function statementAfter(node: Node): Node | undefined {
  const statement = statementAround(node);
  const siblings = (statement.parent && statementsOf(statement.parent)) ?? [];
  const last = siblings.at(-1);
  const answer = last?.type === "ReturnStatement" && last.argument ? answerMeantBy(last.argument) : undefined;
  const namesAnswer = (one: Node): boolean =>
    one !== last && !!answer && contains(one, answer) && awaitsIn(one).length === 0;
  const isAside = (one: Node): boolean => {
    const call = one.type === "ExpressionStatement" ? unwrap(one.expression) : undefined;
    return onlyLogs(one) || namesAnswer(one) || (isCall(call) && RECORDING_HELPER.test(calleeName(call) ?? ""));
  };
  return siblings.slice(siblings.indexOf(statement) + 1).find((one) => !isAside(one));
}

/** The next statement counts the write, or answers that it worked. */
export function isClaimedAsDone(write: Ref): boolean {
  const next = statementAfter(write.node);
  if (next?.type === "ExpressionStatement") return next.expression.type === "UpdateExpression";
  const answer = next?.type === "ReturnStatement" && next.argument ? answerMeantBy(next.argument) : undefined;
  // `Response.json({ success: true })` says the same.
  const values = answer ? [answer, ...(isCall(answer) ? argumentsOf(answer).slice(0, 1) : [])] : [];
  return values.some((node) => saysYes(refTo(node, write)));
}

export const isErrorStatus = (node: Node): node is Node =>
  node.type === "Literal" && typeof node.value === "number" && node.value >= 400 && node.value < 600;

/** The next statement throws, or answers a request with an error. */
export function precedesFailure(write: Node): boolean {
  const next = statementAfter(write);
  return (
    next?.type === "ThrowStatement" || (next?.type === "ReturnStatement" && findAll(next, isErrorStatus).length > 0)
  );
}

/** The function is named for a change, and this is its first. Its callers take its end for that change. */
export function isNamesake(write: KnownOperation, fn: Ref<FunctionNode>): boolean {
  const [verb = "", ...rest] = wordsIn(declaredName(fn.node) ?? "");
  const stem = (word: string): string => word.replace(/(ie|e)?s$|[ey]$/, "");
  const named = wordsIn(subjectOf(write)).map(stem);
  if (!WRITE_VERB.test(verb) || !rest.some((word) => named.includes(stem(word)))) return false;
  return !effectSitesIn(undefined, fn).some(
    ({ end }) => end.node !== write.end.node && canReach(end.node, write.call.node),
  );
}
