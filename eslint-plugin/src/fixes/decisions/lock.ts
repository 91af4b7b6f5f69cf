import type { Act } from "../../analysis/decisions/uses.ts";
import { beginsTransaction } from "../../analysis/model/locks.ts";
import { callsNear } from "../../analysis/model/nearby.ts";
import { isOnFile, type KnownOperation } from "../../analysis/operations/operation.ts";
import { addressOf, resourceOf } from "../../analysis/operations/parts.ts";
import {
  accessPath,
  ancestorsOf,
  callTaking,
  calleeName,
  endOf,
  isFunction,
  startOf,
  stringOf,
} from "../../analysis/syntax/nodes.ts";
import type { Body, Node } from "../../analysis/syntax/nodes.ts";
import { sameRef, type Ref } from "../../analysis/values/frame.ts";
import { STORES } from "../../catalog/stores.ts";
import { holds } from "../edit/callback.ts";
import { need, type Rewrite } from "../edit/rewrite.ts";
import { needStore } from "../workflow/store.ts";

export const OTHER_WRITERS = "The lock binds only code that takes it too, so give it to every other writer.";

/** The `lock` entry of a guard around this write, which holds the lock for a second read and the write alone. */
export function lockEntry(rewrite: Rewrite, body: Ref<Body>, { site, operation }: Act): string {
  const write = site.end.node;
  // A helper, or an argument that is waited for, may wait in turn for someone who needs the lock.
  need(sameRef(site.call, operation.call) && !holds(write, /^AwaitExpression$/), "lockAroundWait");
  // A lock that is taken inside a transaction is released before the commit, and one inside a lock may wait for ever.
  const outerCalls = ancestorsOf(write, body.node.parent).flatMap((outer) =>
    isFunction(outer) ? (callTaking(outer) ?? []) : [],
  );
  need(
    !outerCalls.some((outerCall) => /transaction|^begin$|^guardDecision$/i.test(calleeName(outerCall) ?? "")),
    "inTransaction",
  );
  need(
    !callsNear(body, write).some((call) => beginsTransaction(call) && endOf(call) <= startOf(write)),
    "inTransaction",
  );
  // A file has many paths, and its writers are often other programs.
  need(!isOnFile(operation), "lockOnFile");
  needStore(rewrite);
  return `lock: ${lockName(rewrite, operation)}`;
}

/** Code for a name that is the same wherever the record is written, whatever that code calls its variables. */
function lockName(rewrite: Rewrite, operation: KnownOperation): string {
  const { request, sdk, spec, statement } = operation.known;
  // Two writers may pick one row by different columns, and a limit spans rows.
  if (statement ?? (STORES.includes(sdk) && spec.filter)) {
    const table = resourceOf(operation) ?? "";
    need(/^[\w."/-]+$/.test(table), "lockName");
    // An ORM's `CreditLine` is SQL's `credit_lines`.
    const plain = table.replace(/^.*\.|["_]/g, "").toLowerCase();
    return rewrite.string(`table:${plain.replace(/ies$/, "y").replace(/(?<=ss|x|ch)es$|(?<!s)s$/, "")}`);
  }
  const parts = addressOf(operation).map(({ node, frame }) => {
    need(frame === operation.call.frame, "lockName");
    return templatePart(rewrite, node);
  });
  need(parts.length > 0, "lockName");
  return `\`${[request ? "http" : sdk.name.toLowerCase(), ...parts].join(":")}\``;
}

/** The inside of a template that gives the value again, and runs nothing. */
function templatePart(rewrite: Rewrite, node: Node): string {
  if (node.type === "TemplateLiteral") {
    need(
      node.expressions.every((part) => accessPath(part)),
      "lockName",
    );
    return rewrite.source(node).slice(1, -1);
  }
  const text = stringOf(node);
  need(text === undefined ? accessPath(node) : !/[`\\$\r\n]/.test(text), "lockName");
  return text ?? `\${${rewrite.source(node)}}`;
}
