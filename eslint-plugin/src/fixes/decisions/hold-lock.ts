import type { TSESTree } from "@typescript-eslint/utils";
import type { Check } from "../../analysis/decisions/check.ts";
import { isRetryLoop } from "../../analysis/handlers/retries.ts";
import { ID_FIELD } from "../../analysis/heuristics/fields.ts";
import { protectionAround } from "../../analysis/model/locks.ts";
import { mayRunTools } from "../../analysis/model/tool-calls.ts";
import { comparisonsOf, ownIdPickedBy, textOf } from "../../analysis/operations/filters.ts";
import {
  isKnown,
  isOnFile,
  isPause,
  isSynchronous,
  type KnownOperation,
  type Operation,
} from "../../analysis/operations/operation.ts";
import { addressOf, filterOf, resourceOf, subjectOf } from "../../analysis/operations/parts.ts";
import { sitesIn } from "../../analysis/operations/reach.ts";
import { isAwaited, isReturned, statementsOf } from "../../analysis/syntax/control.ts";
import { variablesDeclaredBy } from "../../analysis/syntax/file-index.ts";
import {
  accessPath,
  ancestorsOf,
  argumentsOf,
  awaitsIn,
  closest,
  contains,
  endOf,
  findAll,
  functionAround,
  startOf,
} from "../../analysis/syntax/nodes.ts";
import type { Node } from "../../analysis/syntax/nodes.ts";
import { refTo, routeTo, type Frame, type Ref } from "../../analysis/values/frame.ts";
import { soleExpression } from "../../analysis/values/resolve.ts";
import { accessesIn, fragileAccesses, holds } from "../edit/callback.ts";
import { attempt, need, type Rewrite } from "../edit/rewrite.ts";
import { isLastInFunction, jumpsOutOf, wrapStatements } from "../edit/statements.ts";
import { mentionsOfVariable, rootBinding } from "../edit/visible.ts";
import type { Repair } from "../fix.ts";
import { isIdentity } from "../keys/steady.ts";
import { codeAt } from "../results/value-code.ts";
import { loadStore } from "../workflow/store.ts";

/** A read, the write that rests on it, and any act that they allow. */
type Span = Pick<Check, "body" | "read" | "mark" | "effect">;

/** Runs the function's own read, test and write under one lock, so the loser gets the function's own refusal. */
export function holdLock(frame: Frame, race: Span): Repair {
  return attempt(frame, (from) => {
    const { body, read } = race;
    const rewrite = from.at(body);
    need(!isSynchronous(read.operation) || race.effect, "noPause");
    // A lock inside a transaction would be released before the commit.
    const transaction = protectionAround(read.site.call, "transaction")?.at;
    const { statements, isTail } = transaction
      ? { statements: [transaction.node], isTail: false }
      : spanOf(rewrite, race);
    const [first = read.site.call.node] = statements;
    const inside = sitesIn(body)
      .filter(({ call }) => statements.some((one) => contains(one, call.node)))
      .flatMap(({ operations }) => operations);
    // A person may take days, and a model's tools may need the lock in turn. With no act to hold back, a guard does better.
    const pauses = inside.filter((one) => isPause(one) && !isBackoff(one));
    need(pauses.length === 0 || (race.effect && !transaction && pauses.every(onlyAnswers)), "lockAroundWait");
    if (pauses.length > 0) rewrite.risks.add(DURING_MODEL);
    need(
      inside.every(({ call }) => !protectionAround(call, "lock")),
      "lockAroundWait",
    );
    const head = `${rewrite.imported("withLock", first)}(${lockName(rewrite, race, first, pauses.length > 0)}, `;
    if (!transaction) wrapStatements(rewrite, statements, `${isTail ? "return await" : "await"} ${head}async () => `);
    else {
      const holdsRead = transaction.frame === body.frame && contains(first, read.site.call.node);
      need(holdsRead && (isAwaited(first) || isReturned(first)) && !holds(first, /^AwaitExpression$/), "inTransaction");
      need(fragileAccesses(rewrite, [first]).length === 0, "complexTest");
      rewrite.wrap(first, `${head}() => `, ")");
    }
    loadStore(rewrite, body.frame);
    return { title: "Hold a lock from the read to the write" };
  });
}

const DURING_MODEL = "The lock is held while the model answers, so other runs for the same record wait that long.";

const onlyAnswers = (pause: Operation): boolean =>
  pause.does === "model" && isKnown(pause) && !mayRunTools(pause) && !/stream/i.test(pause.known.api.dotted);

const isBackoff = ({ does, call }: Operation): boolean =>
  does === "wait" && routeTo(call).some(({ node }) => closest(node, isRetryLoop, functionAround(node)));

/** From the read to the last act. If later code needs what they declare, or they leave the function, then to its end. */
function spanOf(rewrite: Rewrite, { read, mark, effect }: Span): { statements: readonly Node[]; isTail: boolean } {
  const nodes = [read, mark, ...(effect ? [effect] : [])].map(({ site }) => site.call.node);
  const fn = functionAround(read.site.call.node);
  const block = ancestorsOf(read.site.call.node, fn).find(
    (outer) => outer.type === "BlockStatement" && nodes.every((node) => contains(outer, node)),
  );
  need(fn?.async && !fn.generator && block, "notAsync");
  const all = statementsOf(block) ?? [];
  const holding = all.flatMap((one, at) => (nodes.some((node) => contains(one, node)) ? at : []));
  const [start, end] = [Math.min(...holding), Math.max(...holding) + 1];
  const tight = all.slice(start, end);
  const isUsedOutside = (span: readonly Node[]): boolean =>
    span
      .flatMap(declaredBy)
      .some((id) => mentionsOfVariable(rewrite.file, id).some((use) => !span.some((one) => contains(one, use))));
  const assignsOutside = (span: readonly Node[]): boolean =>
    span
      .flatMap((one) =>
        findAll(one, (node): node is TSESTree.AssignmentExpression => node.type === "AssignmentExpression"),
      )
      .some(({ left }) => {
        const binding = left.type === "Identifier" ? rootBinding(rewrite.file, left) : undefined;
        return binding !== undefined && !span.some((one) => contains(one, binding.id));
      });
  const isMovable = (span: readonly Node[]): boolean =>
    !isUsedOutside(span) && !assignsOutside(span) && fragileAccesses(rewrite, span).length === 0;
  if (isMovable(tight) && !tight.some((one) => holds(one, /^(Return|Break|Continue)Statement$/)))
    return { statements: tight, isTail: false };
  const endsFunction = all.at(-1)?.type === "ReturnStatement" || isLastInFunction(block);
  // What an outer test has narrowed stays so only if that test moves along.
  const spans = [all.slice(start), all, ...(isLastInFunction(block) ? [statementsOf(fn.body) ?? []] : [])];
  const statements = spans.find(isMovable);
  need(endsFunction && statements && statements.flatMap(jumpsOutOf).length === 0, "complexTest");
  // A lock that stays on through the work that it admits turns a limit of several into a limit of one.
  need(all.slice(end).flatMap(awaitsIn).length <= MAX_WAITS_AFTER, "lockAroundWait");
  return { statements, isTail: true };
}

const MAX_WAITS_AFTER = 4;

const declaredBy = (statement: Node): Node[] =>
  "id" in statement && statement.id ? [statement.id] : variablesDeclaredBy(statement);

/** The kind of record, and its own id, or else the values that pick it. Two runs that read the same get the same name. */
function lockName(
  rewrite: Rewrite,
  { body, read: { site, operation } }: Span,
  place: Node,
  holdsModelCall: boolean,
): string {
  if (isOnFile(operation)) return fileLockName(rewrite, resourceOf(operation) ?? "");
  const isByKey = !operation.known.statement && !operation.known.spec.filter;
  const kind = /^[\w/:-]*\w/.exec(
    isByKey ? subjectOf(operation) : (resourceOf(operation) ?? "").replace(/^.*\.|"/g, ""),
  )?.[0];
  const ownId = isByKey ? undefined : ownIdPickedBy(operation);
  const picks = isByKey
    ? addressOf(operation)
    : [
        ...(ownId ? [ownId] : []),
        ...filterOf(operation),
        ...argumentsOf(site.call.node).map((node) => refTo(node, site.call)),
      ];
  const isOutside = (access: Node): boolean => !contains(place, rootBinding(rewrite.file, access)?.id ?? place);
  const values = picks.flatMap(valuesPutInto);
  // A record whose key has no such name is still picked by the first value that a column must equal.
  const isEqualTo = !isByKey && [...comparisonsOf(operation).values()].every((how) => how === "equal");
  const codesOf = (list: readonly Ref[]): string[] =>
    list
      .flatMap((value) => codeAt(rewrite, value, body, contains(place, site.call.node) ? site.call.node : place) ?? [])
      .flatMap(({ parts, code }) => (parts.every(({ access }) => isOutside(access.node)) ? code : []));
  const [first] = codesOf([...values.filter((value) => isByKey || isIdentity(value)), ...(isEqualTo ? values : [])]);
  // A tenant's id alone would make all its work wait.
  const ids = isEqualTo && !ownId ? new Set(codesOf(idsDemandedBy(operation))) : undefined;
  const id = ids && ids.size > 1 ? [...ids].join("}:${") : first;
  need(id ?? kind, "lockName");
  // A lock for all callers must not be held while one of them signs in, or sends its request's body.
  const waitsFirst = awaitsIn(body.node).some(
    (one) => startOf(one) >= startOf(place) && endOf(one) <= startOf(site.call.node),
  );
  need(id ?? !(waitsFirst || holdsModelCall), "lockAroundWait");
  if (!id) rewrite.risks.add("The read names no record, so all callers now wait for each other.");
  return id ? `\`${kind ?? "record"}:\${${id}}\`` : rewrite.string(kind ?? "");
}

/** The ids in a filter that asks for all of them at once, in one order however it is written. */
function idsDemandedBy(read: KnownOperation): Ref[] {
  const nameOf = ({ node }: Ref): string => accessPath(node)?.names.at(-1) ?? "";
  const values = /\bor(Where\w*)?\b/i.test(textOf(read)) ? [] : filterOf(read).flatMap(valuesPutInto);
  return values
    .filter((value) => ID_FIELD.test(nameOf(value)) && isIdentity(value))
    .sort((a, b) => nameOf(a).localeCompare(nameOf(b), "en"));
}

/** The variables in a filter or a key, also where a helper builds that from its arguments. */
function valuesPutInto(part: Ref): Ref[] {
  const whole = soleExpression(part) ?? part;
  return [part, whole].flatMap((one) => accessesIn(one.node).map((node) => refTo(node, one)));
}

/** A file has many paths, and all end in its name. */
function fileLockName(rewrite: Rewrite, identity: string): string {
  const name = /[\w-]+\.\w+(?=\W*$)/.exec(identity.replace(/⟦.*?⟧/g, "*"))?.[0];
  need(name, "lockOnFile");
  return rewrite.string(name);
}
