import type { TSESTree } from "@typescript-eslint/utils";
import type { AbandonedWrite } from "../../analysis/actions/abandoned-writes.ts";
import type { Handler } from "../../analysis/handlers/handler.ts";
import { catchesFor, conditionsOn, isAwaited, isReturned } from "../../analysis/syntax/control.ts";
import { endOf, functionAround, startOf, type Node } from "../../analysis/syntax/nodes.ts";
import { ELEMENT, variableHolding } from "../../analysis/syntax/scope.ts";
import { refTo, routeTo, type Ref } from "../../analysis/values/frame.ts";
import { select, soleExpression } from "../../analysis/values/resolve.ts";
import { attempt, need, type Rewrite } from "../edit/rewrite.ts";
import { errorNameOf, returnsIn, statementsAfter } from "../edit/statements.ts";
import { columnAt, objectCode, propertyCode } from "../edit/style.ts";
import { titleOf, type Description, type Fix } from "../fix.ts";
import { swallowsInterrupt } from "../results/flag-failure.ts";
import { acceptsObject, mayHaveFixedForm } from "../results/shape.ts";
import { passSignal } from "./pass-signal.ts";

const DOUBT = "The outcome is unknown: the change may still be made. Check before trying again.";

export function admitDoubt(write: AbandonedWrite): Fix[] {
  const { entry, deadline } = write;
  const { handler } = entry;
  const repair = (rewrite: Rewrite, withSignal: boolean): Description => {
    // An abort would turn the stand-in value of a timer that resolves into a throw.
    need(deadline.rejects || (!withSignal && handler?.spec.kind === "tool"));
    if (withSignal) passSignal(rewrite, write);
    // A queue needs the throw, and is told nothing else.
    if (handler?.spec.kind === "tool") tellModel(rewrite, handler, write);
    else need(withSignal);
    return {
      title: titleOf(
        withSignal && "abort the write when the time is up",
        handler?.spec.kind === "tool" && "report the outcome as unknown",
      ),
      unsafe:
        "A slow write that used to land late may now be cut off, or the model is told not to repeat one that failed.",
    };
  };
  const complete = attempt(deadline.call.frame, (rewrite) => repair(rewrite, true));
  return complete.length > 0 ? complete : attempt(deadline.call.frame, (rewrite) => repair(rewrite, false));
}

function tellModel(rewrite: Rewrite, handler: Handler, { deadline: { call, rejects } }: AbandonedWrite): void {
  if (!rejects) return answerUnknown(rewrite, handler, answerToStandIn(rewrite, handler, call), undefined);
  const [site] = routeTo(call).slice(handler.fn.frame.depth);
  const [clause] = site ? catchesFor(site.node, handler.fn.node) : [];
  const isCaughtBelow =
    site?.node !== call.node && catchesFor(call.node, functionAround(call.node) ?? call.node).length > 0;
  need(site && !isCaughtBelow && site.frame.file === rewrite.file);
  if (clause) return answerUnknown(rewrite, handler, answerToTimeout(rewrite, clause), errorNameOf(rewrite, clause));

  need(isAwaited(call.node) || isReturned(call.node));
  const error = rewrite.freshName("error", call.node);
  const { newline, indent, semicolon } = rewrite.style;
  const outer = rewrite.indentOf(call.node);
  const body = `${newline}${outer}${indent}throw new Error(\`${DOUBT} (\${String(${error})})\`)${semicolon}${newline}${outer}`;
  rewrite.insert(endOf(call.node), `.catch((${error}) => {${body}})`);
}

const SPEAKS_OF_TIME = /time|deadline|abort/i;

/** Where a `catch` tells no errors apart, its last answer: a lost connection proves no more than a timeout does. */
function answerToTimeout(rewrite: Rewrite, clause: TSESTree.CatchClause): Node | undefined {
  need(!swallowsInterrupt(rewrite, clause));
  const returns = returnsIn(clause);
  const isForTimeout = (exit: Node): boolean =>
    conditionsOn(exit, clause).some(
      ({ test, outcome }) =>
        outcome === true && !rewrite.source(test).includes("!") && SPEAKS_OF_TIME.test(rewrite.source(test)),
    );
  const isUndivided = returns.length === 1 || !SPEAKS_OF_TIME.test(rewrite.source(clause));
  return returns.find(isForTimeout) ?? (isUndivided ? clause.body.body.at(-1) : undefined);
}

/** The `return` under `if (result === "timeout")` or `if (!result)`, just after the race. */
function answerToStandIn(rewrite: Rewrite, handler: Handler, race: Ref): Node | undefined {
  const name = variableHolding(rewrite.file, race.node)?.id.name;
  const [next] = statementsAfter(race.node);
  need(name !== undefined && next?.type === "IfStatement" && functionAround(next) === handler.fn.node);
  const { test } = next;
  const isEquality =
    test.type === "BinaryExpression" &&
    /^===?$/.test(test.operator) &&
    /time|deadline|^(null|undefined)$/i.test(rewrite.source(test.right));
  const subject = isEquality
    ? test.left
    : test.type === "UnaryExpression" && test.operator === "!"
      ? test.argument
      : undefined;
  const [exit, ...others] = returnsIn(next.consequent);
  return subject && rewrite.source(subject) === name && others.length === 0 ? exit : undefined;
}

function answerUnknown(rewrite: Rewrite, handler: Handler, exit: Node | undefined, error: string | undefined): void {
  need(exit?.type === "ReturnStatement" && exit.argument);
  const old = refTo(exit.argument, handler.fn);
  if (mayHaveFixedForm(handler) || handler.spec.result === "text" || handler.fn.node.returnType) {
    need(handler.framework !== "Genkit");
    const text = error ? `\`${DOUBT} (\${String(${error})})\`` : rewrite.string(DOUBT);
    rewrite.replaceRange(startOf(exit), endOf(exit), `throw new Error(${text})${rewrite.style.semicolon}`);
    return rewrite.drop(exit);
  }
  const entries = [
    ...(error ? [propertyCode("error", error, rewrite.style)] : []),
    `message: ${rewrite.string(DOUBT)}`,
  ];
  const details = objectCode(
    entries,
    rewrite.style,
    rewrite.indentOf(exit),
    columnAt(rewrite.file.text, startOf(old.node)),
  );
  const result = `${rewrite.imported("unknown", exit)}(${details})`;
  const isMcp = handler.spec.result === "mcp" || select(old, ["content", ELEMENT, "type"]).length > 0;
  const isObject =
    soleExpression(old)?.node.type === "ObjectExpression" || acceptsObject(rewrite, { handler, fn: handler.fn });
  rewrite.replace(
    old.node,
    isMcp ? `${rewrite.imported("toMcp", exit)}(${result})` : isObject ? result : `JSON.stringify(${result})`,
  );
}
