import type { TSESTree } from "@typescript-eslint/utils";
import type { AbandonedWrite } from "../../analysis/actions/abandoned-writes.ts";
import type { Handler } from "../../analysis/handlers/handler.ts";
import { catchesFor, conditionsOn, isAwaited, isReturned } from "../../analysis/syntax/control.ts";
import { endOf, findAll, functionAround, startOf, type Node } from "../../analysis/syntax/nodes.ts";
import { ELEMENT } from "../../analysis/syntax/scope.ts";
import { refTo, routeTo } from "../../analysis/values/frame.ts";
import { select, soleExpression } from "../../analysis/values/resolve.ts";
import { attempt, need, type Rewrite } from "../edit/rewrite.ts";
import type { Description, Fix } from "../fix.ts";
import { errorNameOf, swallowsInterrupt } from "../results/flag-failure.ts";
import { acceptsObject, mayHaveOutputSchema } from "../results/shape.ts";
import { passSignal } from "./pass-signal.ts";

const DOUBT = "The outcome is unknown: the change may still be made. Check before trying again.";

export function admitDoubt(write: AbandonedWrite): Fix[] {
  const { entry, deadline } = write;
  const { handler } = entry;
  const repair = (rewrite: Rewrite, withSignal: boolean): Description => {
    need(deadline.rejects);
    if (withSignal) passSignal(rewrite, write);
    // A queue needs the throw, and is told nothing else.
    if (handler?.spec.kind === "tool") tellModel(rewrite, handler, write);
    else need(withSignal);
    return {
      title: [
        withSignal && "abort the write when the time is up",
        handler?.spec.kind === "tool" && "report the outcome as unknown",
      ]
        .filter(Boolean)
        .join(", and ")
        .replace(/^./, (first) => first.toUpperCase()),
      unsafe:
        "A slow write that used to land late may now be cut off, or the model is told not to repeat one that failed.",
    };
  };
  const complete = attempt(deadline.call.frame, (rewrite) => repair(rewrite, true));
  return complete.length > 0 ? complete : attempt(deadline.call.frame, (rewrite) => repair(rewrite, false));
}

function tellModel(rewrite: Rewrite, handler: Handler, { deadline: { call } }: AbandonedWrite): void {
  const [site] = routeTo(call).slice(handler.fn.frame.depth);
  const [clause] = site ? catchesFor(site.node, handler.fn.node) : [];
  const isCaughtBelow =
    site?.node !== call.node && catchesFor(call.node, functionAround(call.node) ?? call.node).length > 0;
  need(site && !isCaughtBelow && site.frame.file === rewrite.file);
  if (clause) return answerUnknown(rewrite, handler, clause);

  need(isAwaited(call.node) || isReturned(call.node));
  const error = rewrite.freshName("error", call.node);
  const { newline, indent, semicolon } = rewrite.style;
  const outer = rewrite.indentOf(call.node);
  const body = `${newline}${outer}${indent}throw new Error(\`${DOUBT} (\${String(${error})})\`)${semicolon}${newline}${outer}`;
  rewrite.insert(endOf(call.node), `.catch((${error}) => {${body}})`);
}

/** Replaces the answer that a `catch` gives to a timeout. A lost connection and a server's error prove no more than a timeout does. */
function answerUnknown(rewrite: Rewrite, handler: Handler, clause: TSESTree.CatchClause): void {
  const returns = findAll(clause, (node): node is TSESTree.ReturnStatement => node.type === "ReturnStatement");
  const isForTimeout = (exit: Node): boolean =>
    conditionsOn(exit, clause).some(
      ({ test, outcome }) => outcome === true && /^[^!]*(time|deadline|abort)/i.test(rewrite.source(test)),
    );
  const isUndivided = returns.length === 1 || !/time|deadline|abort/i.test(rewrite.source(clause));
  const last = returns.find(isForTimeout) ?? (isUndivided ? clause.body.body.at(-1) : undefined);

  need(last?.type === "ReturnStatement" && last.argument);
  need(!swallowsInterrupt(rewrite, clause));
  const old = refTo(last.argument, handler.fn);
  const error = errorNameOf(rewrite, clause);
  if (mayHaveOutputSchema(handler) || handler.spec.result === "text" || handler.fn.node.returnType) {
    need(handler.framework !== "Genkit");
    rewrite.replaceRange(
      startOf(last),
      endOf(last),
      `throw new Error(\`${DOUBT} (\${String(${error})})\`)${rewrite.style.semicolon}`,
    );
    return rewrite.drop(last);
  }
  const result = `${rewrite.imported("unknown", last)}({ ${error === "error" ? error : `error: ${error}`}, message: ${rewrite.string(DOUBT)} })`;
  const isMcp = handler.spec.result === "mcp" || select(old, ["content", ELEMENT, "type"]).length > 0;
  const isObject =
    soleExpression(old)?.node.type === "ObjectExpression" || acceptsObject(rewrite, { handler, fn: handler.fn });
  rewrite.replace(
    old.node,
    isMcp ? `${rewrite.imported("toMcp", last)}(${result})` : isObject ? result : `JSON.stringify(${result})`,
  );
}
