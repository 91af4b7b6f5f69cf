import { handlersAbove } from "../../analysis/handlers/above.ts";
import { callsPicking } from "../../analysis/handlers/by-flow.ts";
import type { Handler } from "../../analysis/handlers/handler.ts";
import { callSitesOf } from "../../analysis/links/call-sites.ts";
import { declaredName, startOf } from "../../analysis/syntax/nodes.ts";
import { routeTo, type Ref } from "../../analysis/values/frame.ts";
import { attempt, need, type Rewrite } from "../edit/rewrite.ts";
import { wrapStatements } from "../edit/statements.ts";
import { parameterCodes } from "../keys/context.ts";
import { isRerunOnPurpose } from "../keys/scope.ts";
import { bodyAround, turnsAround } from "../keys/turns.ts";
import { givesPromise, guardInBatch } from "./batch.ts";
import { loadStore } from "./store.ts";

const REUSED = "A later run that is given the same id counts as a retry, and does not act.";

export const canGuardJob = (rewrite: Rewrite, handler: Handler, work: Ref): boolean =>
  !attempt(rewrite.frame, (trial) => (guardJob(trial, handler, work), { title: "" })).refused;

/** Runs the job that leads to `work` in `guardJob`, at the nearest place that has the ids which its queue keeps. */
export function guardJob(from: Rewrite, handler: Handler, work: Ref): void {
  const { spec, fn } = handler;
  if (spec.scope) return guardBody(from, handler);
  if (spec.batch)
    return guardInBatch(from.at(fn), handler, routeTo(work).find(({ frame }) => frame === fn.frame) ?? work);
  const outer = [...callSitesOf(fn), ...callsPicking(fn)].flatMap((site) =>
    handlersAbove(site).map((runner) => ({ site, ...runner })),
  );
  need(
    outer.length > 0 && outer.every((one) => one.handler.spec.kind === "job" && one.handler.fn.node !== fn.node),
    "noAdapter",
  );
  for (const { site, handler: runner } of outer) {
    need(runner.spec.scope ?? runner.spec.batch, "noAdapter");
    guardJob(from, runner, site);
  }
}

function guardBody(from: Rewrite, handler: Handler): void {
  const { spec, fn } = handler;
  if (!from.isFirst("job", fn.node)) return;
  const rewrite = from.at(fn);
  const { body } = fn.node;
  // A durable engine has steps of its own, and runs the function many times on purpose.
  need(spec.scope && !spec.sharesScope && !spec.replaysAround && !spec.suspends && !spec.scopeImport, "noAdapter");
  need(!fn.node.generator && givesPromise(fn.node), "notAsync");
  const sites = callSitesOf(fn);
  need(!isRerunOnPurpose(rewrite, handler), "rerun");
  need(sites.length <= 1 && sites.every((site) => turnsAround(site, bodyAround(site).node).length === 0), "rerun");
  const ids = parameterCodes(rewrite, handler, spec.scope, body);
  need(ids, "noScope");
  // Other handlers may be given the same job or event.
  const name = sites.length > 0 || ids.length === 1 ? (handler.name ?? declaredName(fn.node)) : undefined;
  const head = `${rewrite.imported("guardJob", body)}([${[...(name ? [rewrite.string(name)] : []), ...ids].join(", ")}], `;
  const arrow = `${head}${fn.node.async ? "async " : ""}() => `;
  if (fn.node.type === "ArrowFunctionExpression") {
    need(rewrite.file.text.slice(0, startOf(body)).trimEnd().endsWith("=>"), "noAdapter");
    rewrite.wrapOnNextLine(body, arrow, ")");
  } else {
    need(body.type === "BlockStatement", "noAdapter");
    wrapStatements(rewrite, body.body, `return ${arrow}`);
  }
  if (spec.reusesScope) rewrite.risks.add(REUSED);
  loadStore(rewrite, fn.frame);
}
