import type { TSESTree } from "@typescript-eslint/utils";
import type { Race } from "../../analysis/decisions/check-then-act.ts";
import { protectionAround } from "../../analysis/model/locks.ts";
import { isOnFile, isPause, isSynchronous } from "../../analysis/operations/operation.ts";
import { filterOf, resourceOf } from "../../analysis/operations/parts.ts";
import { sitesIn } from "../../analysis/operations/reach.ts";
import { statementsOf } from "../../analysis/syntax/control.ts";
import { namesBoundBy } from "../../analysis/syntax/file-index.ts";
import {
  ancestorsOf,
  argumentsOf,
  contains,
  findAll,
  functionAround,
  isFunction,
  isLoop,
  startOf,
} from "../../analysis/syntax/nodes.ts";
import type { Node } from "../../analysis/syntax/nodes.ts";
import { refTo } from "../../analysis/values/frame.ts";
import { accessesIn, fragileAccesses, holds } from "../../fixes/edit/callback.ts";
import { attempt, need, type Rewrite } from "../../fixes/edit/rewrite.ts";
import { wrapStatements } from "../../fixes/edit/statements.ts";
import { isDeclaredAt, mentionsOfVariable, rootBinding } from "../../fixes/edit/visible.ts";
import type { Repair } from "../../fixes/fix.ts";
import { isIdentity } from "../../fixes/keys/steady.ts";
import { loadStore } from "../../fixes/workflow/store.ts";

/** Runs the function's own read, test and write under one lock, so the loser gets the function's own refusal. */
export function holdLock(race: Race): Repair {
  return attempt(race.at.frame, (from) => {
    const { body, read, mark } = race;
    const rewrite = from.at(body);
    loadStore(rewrite, body.frame);
    need(!isOnFile(mark.operation), "lockOnFile");
    need(!isSynchronous(read.operation) || race.effect, "noPause");
    const { statements, isTail } = spanOf(rewrite, race);
    const [first = read.site.call.node] = statements;
    const inside = sitesIn(body)
      .filter(({ call }) => statements.some((one) => contains(one, call.node)))
      .flatMap(({ operations }) => operations);
    // A model or a person may take long, or may need the lock in turn.
    need(!inside.some(isPause), "lockAroundWait");
    need(!protectionAround(read.site.call, "transaction"), "inTransaction");
    need(
      inside.every(({ call }) => !protectionAround(call, "lock")),
      "lockAroundWait",
    );
    const head = `${isTail ? "return await" : "await"} ${rewrite.imported("withLock", first)}(${lockName(rewrite, race, first)}, async () => `;
    wrapStatements(rewrite, statements, head);
    return { title: "Hold a lock from the read to the write" };
  });
}

/** From the read to the last act. If later code needs what they declare, or they leave the function, then to its end. */
function spanOf(rewrite: Rewrite, { read, mark, effect }: Race): { statements: Node[]; isTail: boolean } {
  const nodes = [read, mark, ...(effect ? [effect] : [])].map(({ site }) => site.call.node);
  const fn = functionAround(read.site.call.node);
  const block = [...ancestorsOf(read.site.call.node, fn)].find(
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
  const last = all.at(-1);
  const endsFunction = block === fn.body || last?.type === "ReturnStatement";
  const statements = [all.slice(start), [...all]].find(isMovable);
  need(endsFunction && statements && !statements.some((one) => leavesLoop(one)), "complexTest");
  return { statements, isTail: true };
}

const declaredBy = (statement: Node): Node[] =>
  statement.type === "VariableDeclaration"
    ? statement.declarations.flatMap(({ id }) => namesBoundBy(id))
    : "id" in statement && statement.id
      ? [statement.id]
      : [];

const leavesLoop = (statement: Node): boolean =>
  findAll(statement, (node): node is Node => /^(Break|Continue)Statement$/.test(node.type)).some(
    (jump) =>
      ![...ancestorsOf(jump, statement.parent)].some(
        (outer) =>
          isLoop(outer) || isFunction(outer) || (outer.type === "SwitchStatement" && jump.type === "BreakStatement"),
      ),
  );

/** The table, and the first id by which the read picks its records. Two runs that read the same have the same id. */
function lockName(rewrite: Rewrite, { read: { site, operation } }: Race, place: Node): string {
  const table = (resourceOf(operation) ?? "").replace(/^.*\.|"/g, "");
  const filters =
    operation.call.frame === site.call.frame
      ? filterOf(operation)
          .filter(({ frame }) => frame === site.call.frame)
          .map(({ node }) => node)
      : [];
  const id = (filters.length > 0 ? filters : argumentsOf(site.call.node))
    .flatMap(accessesIn)
    .sort((a, b) => startOf(a) - startOf(b))
    .find((access) => {
      const binding = rootBinding(rewrite.file, access);
      return (
        binding &&
        binding.scope !== rewrite.file.ast &&
        isDeclaredAt(rewrite.file, binding, place) &&
        isIdentity(refTo(access, site.call))
      );
    });
  const name = /^[\w/:-]+$/.test(table) ? table : "record";
  need(id ?? name === table, "lockName");
  if (!id) rewrite.risks.add("The read names no record, so all callers now wait for each other.");
  return id ? `\`${name}:\${${rewrite.source(id)}}\`` : rewrite.string(name);
}
