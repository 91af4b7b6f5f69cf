import { wordsIn } from "../../catalog/words.ts";
import { sameResource } from "../decisions/relation.ts";
import { toolNameAt } from "../handlers/branches.ts";
import type { Handler } from "../handlers/handler.ts";
import { NAMES_NEW_THING, SAYS_NO_MORE_THAN_YES } from "../heuristics/answers.ts";
import { ID_FIELD } from "../heuristics/fields.ts";
import { ATTACHES, MAKES_RECORD } from "../heuristics/verbs.ts";
import { isSaidOfCall, proofsOn } from "../model/claims.ts";
import { consequenceOf, isOnOwnStore } from "../model/consequence.ts";
import { isInferred } from "../model/inferred.ts";
import { statedHarm } from "../model/purpose.ts";
import { isBookkeeping } from "../operations/bookkeeping.ts";
import { routeOf } from "../operations/http.ts";
import { isOnFile, isRead, isWrite, type KnownOperation } from "../operations/operation.ts";
import { operationsIn } from "../operations/reach.ts";
import { returnedBy } from "../syntax/file-index.ts";
import { findAll, functionAround, spells } from "../syntax/nodes.ts";
import { derivesFrom, derivesFromCall } from "../values/flow.ts";
import { refTo, routeTo, type Ref } from "../values/frame.ts";
import { callsIn, namesIn } from "../values/origin.ts";
import { resolve, soleExpression } from "../values/resolve.ts";
import type { VagueAnswer } from "./answer.ts";

/** One way out of a tool, after some changes. */
interface Exit {
  readonly handler: Handler;
  readonly exit: Ref;
  readonly changes: readonly KnownOperation[];
}

/** That the write matched nothing, the id of a new record, or even what was done. */
export type Hidden = "miss" | "id" | "all";

/** What an answer keeps from the model that it needs. After a write that throws when it fails, "it is so" is all there is to say. */
export function hiddenBy(exit: Exit, answer: VagueAnswer): Hidden | undefined {
  if (quotesResult(exit, answer)) return undefined;
  const known = exit.changes.filter((change) => !isInferred(change) && !isOnFile(change) && !isBookkeeping(change));
  // A POST also stands for updates and actions, and a store may be rewritten to add one entry. The tool's name tells.
  const isMaker = wordsIn(toolNameAt(exit.handler, exit.exit) ?? "").some((word) => MAKES_RECORD.test(word));
  if (!isMaker && !testsResult(exit) && known.some((change) => mayMatchNothing(exit, change))) return "miss";
  if (known.some((change) => hasNewId(exit, change, isMaker)))
    return quotesServicesId(answer) || quotesOwnId(exit, answer) ? undefined : "id";
  const saysNothing = wordsIn(answer.words).every((word) => SAYS_NO_MORE_THAN_YES.test(word));
  // Words in another script are not split, and may say anything.
  return answer.kind !== "bare" && saysNothing && !/[^\p{Script=Latin}\P{L}]|\*/u.test(answer.words)
    ? "all"
    : undefined;
}

const quotesResult = (exit: Exit, { sentences }: VagueAnswer): boolean => comesFromChange(exit, sentences);

/** The call that gave the id may be one that the catalog lacks. */
const quotesServicesId = ({ sentences }: VagueAnswer): boolean =>
  sentences.some((sentence) =>
    derivesFrom(
      sentence,
      ({ kind, path }) => kind === "package" && callsIn(path).length > 0 && ID_FIELD.test(namesIn(path).at(-1) ?? ""),
    ),
  );

/** The sentence holds an id that the model did not give, such as that of a record which the write has filled in. */
function quotesOwnId({ handler }: Exit, { sentences }: VagueAnswer): boolean {
  const isGiven = (value: Ref): boolean =>
    resolve(value).every((origin) => origin.kind === "parameter" && origin.fn.node === handler.fn.node);
  return sentences.some((sentence) => {
    const written = soleExpression(sentence) ?? sentence;
    return findAll(written.node, (node) => node.type === "TemplateLiteral")
      .flatMap(({ expressions }) => expressions)
      .some((node) => spells(node, NAMES_NEW_THING) && !isGiven(refTo(node, written)));
  });
}

/** A helper that says whether it found its record has been asked. An `error` says nothing of that. */
function testsResult(exit: Exit): boolean {
  const proofs = proofsOn(exit.exit).filter((proof) => !isSaidOfCall(proof));
  const asksMore = ({ call: { node, frame } }: KnownOperation): boolean => {
    const helper = functionAround(node);
    const tests = helper ? findAll(helper, (one) => one.type === "IfStatement").map(({ test }) => test) : [];
    const verdicts = helper ? returnedBy(frame.file, helper).filter(({ type }) => type !== "Literal") : [];
    return [...tests, ...verdicts].some((test) => !isSaidOfCall({ test: { node: test, frame }, holds: true }));
  };
  return (
    exit.changes.some(asksMore) &&
    comesFromChange(
      exit,
      proofs.map(({ test }) => test),
    )
  );
}

function comesFromChange({ changes }: Exit, values: readonly Ref[]): boolean {
  const calls = changes.flatMap((change) => [change.end, ...routeTo(change.call)].map(({ node }) => node));
  return values.some((value) => derivesFromCall(value, calls));
}

/** A store takes such a write without a word. A tool that has read the record knows that it is there. */
function mayMatchNothing({ handler }: Exit, change: KnownOperation): boolean {
  const { does, known } = change;
  const takesFilter = known.spec.count !== undefined || !!known.statement;
  if (does === "create" || !isOnOwnStore(change) || !takesFilter) return false;
  const all = operationsIn(handler.fn);
  const before = all.slice(0, Math.max(all.indexOf(change), 0));
  // Rows that are cleared to be written anew need not have been there.
  const isRefilled =
    does === "delete" &&
    all.slice(before.length).some((one) => isWrite(one) && one.does === "create" && sameResource(one, change));
  return !isRefilled && !before.some((one) => isRead(one) && sameResource(one, change));
}

function hasNewId({ handler, exit }: Exit, change: KnownOperation, isMaker: boolean): boolean {
  const { does, known } = change;
  if (does !== "create" || known.spec.adds || consequenceOf(change, handler) === "message") return false;
  const isCollection = known.request ? /\/[\w-]+s$/.test(routeOf(known.request)) : !isOnOwnStore(change);
  // A label, a reaction or a paragraph that is put on a record is found again by that record.
  const words = wordsIn(toolNameAt(handler, exit) ?? "");
  const attaches = words.some((word) => ATTACHES.test(word)) && (!isMaker || statedHarm(handler, exit) === "none");
  return change.movesMoney || (!attaches && (isMaker || isCollection));
}
