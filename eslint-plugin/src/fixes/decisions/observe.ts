import { sitesNear } from "../../analysis/model/nearby.ts";
import { sameResource } from "../../analysis/decisions/relation.ts";
import type { Act, Read, Use } from "../../analysis/decisions/uses.ts";
import { repeatersAround } from "../../analysis/handlers/retries.ts";
import { changesOnRetry } from "../../analysis/keys/instability.ts";
import { isRead, isSynchronous, isWrite } from "../../analysis/operations/operation.ts";
import { canReach, statementAround } from "../../analysis/syntax/control.ts";
import {
  accessPath,
  ancestorsOf,
  callTaking,
  calleeName,
  contains,
  endOf,
  functionAround,
  isFunction,
  isLoop,
  startOf,
} from "../../analysis/syntax/nodes.ts";
import type { Body, Node } from "../../analysis/syntax/nodes.ts";
import { refTo, sameRef, type Ref } from "../../analysis/values/frame.ts";
import { isCallStep } from "../../analysis/values/origin.ts";
import { resolve } from "../../analysis/values/resolve.ts";
import { GUARDS_EFFECT } from "../../catalog/index.ts";
import { STORES } from "../../catalog/stores.ts";
import { accessesIn, holds, pinAccesses, withContinuations } from "../edit/callback.ts";
import { need, type Rewrite } from "../edit/rewrite.ts";
import { LONGEST_LINE } from "../edit/style.ts";
import { isDeclaredAt, rootBinding } from "../edit/visible.ts";

/** The statement that makes an observation. If it is long, its arguments get a line each. */
export function observationCode(
  rewrite: Rewrite,
  near: Node,
  { name, label, read, options }: { name: string; label: string; read: string; options: readonly string[] },
): string {
  const head = `const ${name} = await ${rewrite.imported("observe", near)}(`;
  const values = [rewrite.string(label), `() => ${read}`, ...(options.length > 0 ? [`{ ${options.join(", ")} }`] : [])];
  const [flat, outer] = [`${head}${values.join(", ")})`, rewrite.indentOf(statementAround(near))];
  if (read.includes("\n") || outer.length + flat.length < LONGEST_LINE) return flat;
  const { newline, indent } = rewrite.style;
  return `${head}${values.map((value) => `${newline}${outer}${indent}${value},`).join("")}${newline}${outer})`;
}

/** Turns a read into an observation that is in reach at `place`, and gives its name. */
export function observeRead(
  rewrite: Rewrite,
  body: Ref<Body>,
  { site }: Read,
  place: Node,
  label: string,
  options: readonly string[],
): string {
  const read = withContinuations(site.end.node);
  const value = read.parent?.type === "AwaitExpression" ? read.parent : read;
  need(value !== read || site.operations.every(isSynchronous), "readInPlace");
  const statement = rewrite.statementRunning(value);
  need(
    functionAround(read)?.async &&
      statement.parent &&
      contains(statement.parent, place) &&
      !holds(read, /^(Await|Yield)Expression$/),
    "readInPlace",
  );
  // The read moves to the front of its statement, so nothing else there may come first.
  need(
    !sitesNear(body, read).some(({ call }) => contains(statement, call.node) && endOf(call.node) <= startOf(read)),
    "readInPlace",
  );

  const code = withReplacements(rewrite, read, pinAccesses(rewrite, read));
  const name = rewrite.freshName(`${label}Seen`, read);
  rewrite.addBefore(statement, observationCode(rewrite, read, { name, label, read: code, options }));
  rewrite.moveOut(value, `${name}.value`);
  return name;
}

export function withReplacements(
  rewrite: Rewrite,
  node: Node,
  parts: readonly { access: Node; code: string }[],
): string {
  return parts
    .toSorted((a, b) => startOf(b.access) - startOf(a.access))
    .reduce(
      (text, { access, code }) =>
        text.slice(0, startOf(access) - startOf(node)) + code + text.slice(endOf(access) - startOf(node)),
      rewrite.source(node),
    );
}

/** The code of one function's read, for use at a place in another. `translate` gives that function's own values. */
export function readCodeAt(
  rewrite: Rewrite,
  owner: Ref<Body>,
  read: Node,
  place: Node,
  translate: (value: Ref) => string,
): string {
  need(!holds(read, /^(Await|Yield|This)Expression$/), "readElsewhere");
  const parts = accessesIn(read).flatMap((access) => {
    const binding = rootBinding(rewrite.file, access);
    if (!binding || contains(read, binding.id)) return [];
    if (!contains(owner.node, binding.id)) {
      need(isDeclaredAt(rewrite.file, binding, place), "readElsewhere");
      return [];
    }
    const value = refTo(access, owner);
    need(isGivenAsItIs(value), "readElsewhere");
    const [code, isShorthand] = [translate(value), access.parent?.type === "Property" && access.parent.shorthand];
    const [name] = accessPath(access)?.names ?? [];
    return { access, code: isShorthand && code !== name ? `${name}: ${code}` : code };
  });
  return withReplacements(rewrite, read, parts);
}

const isGivenAsItIs = (value: Ref): boolean =>
  resolve(value).every(({ kind, path }) => kind === "parameter" && !path.some(isCallStep));

/** The option that leaves out what a driver wraps around the data. */
export function wholeDataOf(rewrite: Rewrite, { site, operation }: Read): string[] {
  const data = sameRef(operation.call, site.call) ? operation.known.spec.data : undefined;
  return fieldsOption(rewrite, data ? [data] : undefined);
}

export const fieldsOption = (rewrite: Rewrite, fields: readonly string[] | undefined): string[] =>
  fields ? [`fields: [${fields.map((field) => rewrite.string(field)).join(", ")}]`] : [];

/** A read that has effects is never repeated, and one that gives a stream cannot be compared. */
export const isRepeatable = ({ site, operation }: Read): boolean =>
  site.operations.every((one) => isRead(one) || one.does === "wait") &&
  (operation.known.spec.data !== null || !sameRef(operation.call, site.call));

const VOLATILE_SQL =
  /\b(now|random|rand|age|clock_timestamp|sysdate|uuid|gen_random_uuid)\s*\(|\bcurrent_(time|date)|'now'/i;

/** Whether a second read gives the same while nothing has changed. With no `uses`, the whole value is compared. */
export function comparesReliably({ site, operation }: Read, uses: readonly Use[] | undefined): boolean {
  const { sdk, statement, request } = operation.known;
  if (VOLATILE_SQL.test(statement?.text ?? "")) return false;
  if (uses) return !uses.some(({ node }) => node && changesOnRetry(refTo(node, site.call), undefined));
  // A service's whole answer often holds a time, a request id or a signed link.
  const isStore = statement !== undefined || (!request && STORES.includes(sdk));
  return isStore && !changesOnRetry(site.end, undefined);
}

export function canReadAgain(body: Ref<Body>, input: Read, act: Act): boolean {
  const { site, operation } = input;
  const [read, write] = [site.call.node, act.site.call.node];
  const between = sitesNear(body, read).filter(
    (other) =>
      other !== site &&
      other !== act.site &&
      canReach(site.end.node, other.call.node) &&
      canReach(other.end.node, write),
  );
  const runsAgain = (outer: Node): boolean => (isLoop(outer) || isFunction(outer)) && !contains(outer, read);
  return (
    isRepeatable(input) &&
    // After a durable pause, the process that holds the observation may be gone.
    between.every(({ operations }) => operations.every((one) => !one.known?.spec.durable)) &&
    repeatersAround(site.call).every((outer) => contains(outer, write)) &&
    // The function's own writes would make each later check fail.
    !between.some(({ operations }) => operations.some((one) => isWrite(one) && sameResource(one, operation))) &&
    !ancestorsOf(write, body.node).some((outer) => runsAgain(outer) && !isGuardCallback(outer))
  );
}

const isGuardCallback = (node: Node): boolean => {
  const outerCall = isFunction(node) ? callTaking(node) : undefined;
  return outerCall !== undefined && GUARDS_EFFECT.test(calleeName(outerCall) ?? "");
};
