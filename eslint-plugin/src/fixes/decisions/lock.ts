import { beginsTransaction } from "../../analysis/decisions/locks.ts";
import { callsNear, sitesNear } from "../../analysis/decisions/nearby.ts";
import { sameResource } from "../../analysis/decisions/relation.ts";
import type { Scene } from "../../analysis/decisions/scenes.ts";
import type { StaleDecision } from "../../analysis/decisions/stale-decisions.ts";
import { repeatersAround } from "../../analysis/handlers/retries.ts";
import { routeOf } from "../../analysis/operations/http.ts";
import { isOnFile, isPause, isRead, isWrite } from "../../analysis/operations/operation.ts";
import type { KnownOperation, Operation } from "../../analysis/operations/operation.ts";
import { resourceOf } from "../../analysis/operations/parts.ts";
import type { Site } from "../../analysis/operations/reach.ts";
import { leaves, statementsOf } from "../../analysis/syntax/control.ts";
import {
  ancestorsOf,
  callTaking,
  calleeName,
  closest,
  contains,
  endOf,
  findAll,
  functionAround,
  isFunction,
  isLoop,
  startOf,
} from "../../analysis/syntax/nodes.ts";
import type { Body, Node } from "../../analysis/syntax/nodes.ts";
import type { Ref } from "../../analysis/values/frame.ts";
import { ownerName } from "../action-name.ts";
import { fragileAccesses, holds } from "../edit/callback.ts";
import { need, type Rewrite } from "../edit/rewrite.ts";
import { LONGEST_LINE, endOfQuietLine, objectCode } from "../edit/style.ts";
import type { Description } from "../fix.ts";

export const LOCK_NOTE =
  "The lock holds within one process until the runtime has a shared store: `configure({ store })`.";

/** The same for all code that writes this table, route or file. */
export function lockName(operation: KnownOperation): string {
  const { request, sdk } = operation.known;
  if (request) return routeOf(request).split("/*")[0] || "http";
  const words = (resourceOf(operation) ?? "")
    .replace(/⟦.*?⟧|\b(process|path|default|env|cwd|join|resolve)\b/g, "")
    .match(/[\w-]+(\.[a-z]+\b)?/g);
  return [isOnFile(operation) ? "file" : sdk.name, ...(words ?? []).slice(-2)].join(":");
}

/** Whether a helper reads the resource and then writes it. It may take the lock too, which would then wait for ever. */
export function mayLockInside({ operations }: Site, write: KnownOperation): boolean {
  const read = operations.findIndex((one) => isRead(one) && sameResource(one, write));
  return read >= 0 && operations.slice(read).some((one) => isWrite(one) && sameResource(one, write));
}

/** With no pause between them, the read and the write can share a lock. Then no caller is refused: they take turns. */
export function lockBlock(rewrite: Rewrite, { body, act, inputs, handler, laterActs }: StaleDecision): Description {
  const [read] = inputs.map(({ site }) => site).sort((a, b) => startOf(a.call.node) - startOf(b.call.node));
  need(read && inputs.every(({ pause, relation }) => !pause && relation === "same"));
  const writes = [act.site.call, ...laterActs.map(({ site }) => site.call)] as const;
  need(
    holdLock(rewrite, { body, handler, read: read.call.node, writes, target: act.operation }).every(
      ({ does }) => does === "work",
    ),
  );
  return { title: "Hold a lock from the read to the write", note: LOCK_NOTE };
}

/** A lock that is taken inside a transaction is released before the commit, and one inside a lock may wait for ever. */
export function needOwnLock(place: Node, body: Ref<Body>): void {
  const takers = [...ancestorsOf(place, body.node.parent)].flatMap((outer) =>
    isFunction(outer) ? (callTaking(outer) ?? []) : [],
  );
  need(!takers.some((taker) => /transaction|^begin$|^guardDecision$/i.test(calleeName(taker) ?? "")));
  need(!callsNear(body, place).some((call) => beginsTransaction(call) && endOf(call) <= startOf(place)));
}

interface Span extends Scene {
  readonly read: Node;
  /** The writes that must be inside. The first gives the action its name. */
  readonly writes: readonly [Ref, ...Ref[]];
  /** What is locked: a stored resource, or the name of a variable. */
  readonly target: KnownOperation | string;
}

/** Puts the rest of the function, from the read on, under a lock. Gives the pauses that the lock is held through. */
export function holdLock(rewrite: Rewrite, { body, handler, read, writes, target }: Span): Operation[] {
  const [{ node: write }] = writes;
  const fn = functionAround(read);
  need(fn?.async && !fn.generator && fn.body.type === "BlockStatement" && contains(fn, write));
  needOwnLock(write, body);

  const statements = statementsToLock(rewrite, read, write, fn.body);
  const [first, last] = [statements[0], statements.at(-1)];
  need(first && last);
  const isInside = (node: Node): boolean => startOf(first) <= startOf(node) && endOf(node) <= endOf(last);
  const sites = sitesNear(body, first).filter(({ call }) => isInside(call.node));
  const stored = typeof target === "string" ? undefined : target;
  need(writes.every(({ node }) => isInside(node)) && !sites.some((site) => stored && mayLockInside(site, stored)));
  // A workflow leaves its function at a step, and would never release the lock.
  need(!sites.some(({ call }) => repeatersAround(call).some((outer) => isInside(outer) && isFunction(outer))));

  // Where the lock has to start early, every caller would queue behind slow work that has nothing to do with the read.
  const isSlow = (one: Operation): boolean => isPause(one) && one.does !== "work";
  const loop = [...ancestorsOf(read, fn)].findLast((outer) => isLoop(outer) && isInside(outer));
  const precedes = ({ call }: Site): boolean => endOf(call.node) <= (loop ? endOf(loop) : startOf(read));
  need(!sites.some((site) => precedes(site) && site.operations.some(isSlow)));

  // One lock would hide a second resource's fault without curing it.
  const operations = sites.flatMap((site) => site.operations);
  const isRewritten = (one: KnownOperation): boolean =>
    operations.some((other) => isRead(other) && sameResource(other, one));
  need(operations.filter(isWrite).every((one) => (stored && sameResource(one, stored)) || !isRewritten(one)));

  const { newline, indent, semicolon } = rewrite.style;
  const outer = rewrite.indentOf(first);
  const entries = [
    `action: ${rewrite.string(ownerName(writes[0], handler))}`,
    "inputs: []",
    `lock: ${rewrite.string(typeof target === "string" ? target : lockName(target))}`,
  ];
  const flat = `{ ${entries.join(", ")} }`;
  const fits = `${outer}return await guardDecision(${flat}, async () => {`.length <= LONGEST_LINE;
  const options = fits ? flat : objectCode(entries, rewrite.style, outer, Infinity);
  const isInTry = closest(first, ({ type }) => type === "TryStatement", fn);
  rewrite.insert(
    startOf(first),
    `return ${isInTry ? "await " : ""}${rewrite.imported("guardDecision", first)}(${options}, async () => {${newline}${outer}${indent}`,
  );

  // A line that starts inside a string is part of that string.
  const texts = statements.flatMap((statement) =>
    findAll(statement, (node): node is Node => /^(Template)?Literal$|^JSXText$/.test(node.type)),
  );
  for (const { index } of rewrite.file.text.slice(startOf(first), endOf(last)).matchAll(/\n(?![ \t]*\r?\n)/g)) {
    const at = startOf(first) + index + 1;
    if (!texts.some((text) => startOf(text) < at && at < endOf(text))) rewrite.insert(at, indent);
  }
  rewrite.insert(endOfQuietLine(rewrite.file.text, endOf(last)) ?? endOf(last), `${newline}${outer}})${semicolon}`);
  return operations.filter((one) => isPause(one));
}

/** From the read to the end of the smallest block whose end is the function's end. Failing that, the whole body. */
function statementsToLock(rewrite: Rewrite, read: Node, write: Node, body: Node): readonly Node[] {
  for (const block of ancestorsOf(read, body.parent)) {
    const all = contains(block, write) ? statementsOf(block) : undefined;
    const rest = all?.filter((statement) => endOf(statement) > startOf(read)) ?? [];
    const endsFunction = block === body || (leaves(block) && !closest(block, isLoop, body));
    const escapes = (statement: Node): boolean =>
      statement.type === "FunctionDeclaration" ||
      (statement.type === "VariableDeclaration" && statement.kind === "var") ||
      (block !== body && holds(statement, /^BreakStatement$/));
    if (all && endsFunction && !rest.some(escapes) && fragileAccesses(rewrite, rest).length === 0) return rest;
  }
  return statementsOf(body) ?? [];
}
