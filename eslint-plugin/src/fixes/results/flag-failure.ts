import type { TSESTree } from "@typescript-eslint/utils";
import { callsIn } from "../../analysis/handlers/callbacks.ts";
import type { Handler } from "../../analysis/handlers/handler.ts";
import { functionsCalledBy } from "../../analysis/operations/callees.ts";
import { mayAct, onlyComputes } from "../../analysis/operations/may-act.ts";
import { isRead, operationOf } from "../../analysis/operations/operation.ts";
import type { SilencedFailure } from "../../analysis/results/silenced-failures.ts";
import type { UnflaggedFailure } from "../../analysis/results/unflagged-failures.ts";
import { canReach, catchesFor, conditionsOn, isAwaited } from "../../analysis/syntax/control.ts";
import { indexOf } from "../../analysis/syntax/file-index.ts";
import {
  accessPath,
  calleeName,
  calleeOf,
  closest,
  endOf,
  findAll,
  isCall,
  isLoop,
  offsetsOf,
  propertyNamed,
  startOf,
  unwrap,
  withWrappers,
} from "../../analysis/syntax/nodes.ts";
import type { CallNode, FunctionNode, Node } from "../../analysis/syntax/nodes.ts";
import { refTo, sourceOf, type Ref } from "../../analysis/values/frame.ts";
import { waysOut } from "../../analysis/results/ways-out.ts";
import { STATES_FAILURE } from "../../analysis/heuristics/outcomes.ts";
import { passAsArgument } from "../edit/arguments.ts";
import { attempt, need, type Rewrite } from "../edit/rewrite.ts";
import { addToBlock, errorNameOf } from "../edit/statements.ts";
import { unsafeBecause, type Description, type Repair } from "../fix.ts";
import type { Form } from "./forms.ts";
import { isAnswerRead } from "./readers.ts";
import { mayHaveFixedForm } from "./shape.ts";
import { needNoCleanUpAfter, throwEndsRun } from "./throw-place.ts";

export const FLAG_RISK = "A client that took this answer for an ordinary one now gets an error, and may stop or retry.";
export const THROW_RISK = "Code that calls the tool now gets a throw where it got a sentence.";
const PASSED_OVER = "An error that was meant to be passed over now fails the tool.";

/** Whether the failure is best told as data, and not by a flag or a throw. */
export const takesData = (failure: UnflaggedFailure): boolean =>
  !failure.claimsSuccess && !failure.answer.isMcp && !takesOnlyThrow(failure);

export function flagFailure(failure: UnflaggedFailure): Repair {
  const { handler, exit, answer, clause, claimsSuccess } = failure;
  return attempt(exit.frame, (rewrite): Description => {
    need((answer.isMcp && !claimsSuccess) || !isAnswerRead(handler, exit, answer.words, false), "answerIsRead");
    if (!claimsSuccess) {
      stateFailure(rewrite, failure, "mcp");
      for (const other of answer.isMcp ? (failure.others ?? []) : []) {
        const isFlagged = other.answer.isMcp && !other.claimsSuccess && other.exit.node !== exit.node;
        if (isFlagged && rewrite.isFirst("flag", other.exit.node))
          rewrite.tryTo(() => stateFailure(rewrite.at(other.exit), other, "mcp"));
      }
      return answer.isMcp
        ? { title: "Mark the result as an error", ...unsafeBecause(FLAG_RISK) }
        : { title: "Throw the sentence as an error", ...unsafeBecause(THROW_RISK) };
    }
    need(clause && exit.node.parent?.type === "ReturnStatement", "answerForm");
    throwInPlaceOf(rewrite, refTo(exit.node.parent, exit), throwOfCaught(rewrite, handler, clause));
    return { title: "Throw the error again", ...unsafeBecause(PASSED_OVER) };
  });
}

/** Anthropic's runner and FastMCP mark only a throw as an error, and a schema has no room for new fields. */
const takesOnlyThrow = ({ handler }: UnflaggedFailure): boolean =>
  handler.spec.result === "text" || mayHaveFixedForm(handler);

/** Rewrites one answer that tells of a failure in words. `form` is that of the tool's other answers. */
export function stateFailure(rewrite: Rewrite, failure: UnflaggedFailure, form: Form): void {
  const { handler, fn, exit, answer, clause } = failure;
  need(!failure.isShared, "sharedAnswer");
  need(!isPromise(exit), "answerForm");
  need(!clause || !swallowsInterrupt(rewrite, clause), "interrupt");
  // A warning comes with an action that was carried out.
  need(clause || !/\bwarning\b/i.test(answer.words) || STATES_FAILURE.test(answer.words), "warning");
  if (answer.isMcp) return setErrorFlag(rewrite, fn.node, exit.node);
  need(answer.kind === "prose", "answerForm");
  if (takesOnlyThrow(failure)) {
    // A `catch` of the tool's own would get the throw.
    need(catchesFor(exit.node, fn.node).length === 0, "ownCatch");
    need(!throwEndsRun(handler), "throwEndsRun");
    return throwSentence(rewrite, exit.node);
  }
  const [open, close] = form === "json" ? ["JSON.stringify(", ")"] : ["", ""];
  const outcome = precedesAllWork(failure) ? "failed" : catchesAnyError(failure) ? "unknown" : undefined;
  if (outcome)
    return passAsArgument(rewrite, exit.node, `${open}${rewrite.imported(outcome, exit.node)}(`, `)${close}`);
  // The author may know that nothing happened, but the code does not prove it, so this says neither.
  const needsBrackets = !open && exit.node.parent?.type === "ArrowFunctionExpression";
  rewrite.wrap(exit.node, `${needsBrackets ? "(" : open}{ ok: false, error: `, ` }${needsBrackets ? ")" : close}`);
}

/** Whether no call that could change something can have run by then. */
function precedesAllWork({ handler, fn, exit, clause, mayHaveActed }: UnflaggedFailure): boolean {
  if (mayHaveActed || fn.node !== handler.fn.node || closest(exit.node, isLoop, fn.node)) return false;
  const isHarmless = (call: Ref<CallNode>): boolean => {
    const operation = operationOf(call);
    if (operation) return isRead(operation);
    return functionsCalledBy(call).length > 0 ? onlyComputes(call) : !mayAct(call, isAwaited(call.node), false);
  };
  const mayHaveRun = (call: Node): boolean => (clause ? startOf(call) < startOf(exit.node) : canReach(call, exit.node));
  return callsIn(fn).every((call) => !mayHaveRun(call) || isHarmless(refTo(call, fn)));
}

/** Whether this answers every error alike, and none of them is a refusal by the tool itself. */
function catchesAnyError({ exit, clause }: UnflaggedFailure): boolean {
  const isThrow = (node: Node): node is Node =>
    node.type === "ThrowStatement" ||
    (isCall(node) && /^((parse|validate|assert)\w*|URL)$/.test(calleeName(node) ?? ""));
  return (
    !!clause &&
    findAll(clause.parent.block, isThrow).length === 0 &&
    conditionsOn(exit.node, clause).every(
      ({ test, encloses }) => !encloses && /Interrupt/.test(sourceOf(refTo(test, exit))),
    )
  );
}

const isPromise = (value: Ref): boolean => {
  const call = unwrap(value.node);
  return isCall(call) && !isAwaited(call) && functionsCalledBy(refTo(call, value)).some(({ node }) => node.async);
};

/** An interrupt is thrown too. It has to be let through, and to call it a failure would hide that. */
export const swallowsInterrupt = (rewrite: Rewrite, clause: TSESTree.CatchClause): boolean =>
  findAll(clause.parent.block, isCall).some((call) => calleeName(call) === "interrupt") &&
  !/\bthrow\b/.test(rewrite.source(clause));

/** Adds `isError: true` to an MCP result. It is legal beside an output schema, unlike `structuredContent`. */
function setErrorFlag(rewrite: Rewrite, fn: FunctionNode, result: Node): void {
  need(allowsErrorFlag(rewrite, fn), "returnType");
  const value = unwrap(result);
  if (value.type !== "ObjectExpression") {
    need(withWrappers(value) === value || value.parent?.type === "AwaitExpression", "answerForm");
    const isArrowBody = result.parent?.type === "ArrowFunctionExpression";
    return rewrite.wrap(result, `${isArrowBody ? "(" : ""}{ ...`, `, isError: true }${isArrowBody ? ")" : ""}`);
  }
  const flag = propertyNamed(value, "isError");
  if (flag) rewrite.replace(flag.value, "true");
  else rewrite.addEntry(value, "isError: true");
}

/** A type that is written out, here or beside the function, may have no such member. */
export function allowsErrorFlag(rewrite: Rewrite, { returnType }: FunctionNode): boolean {
  if (!returnType) return true;
  const written = rewrite.source(returnType.typeAnnotation);
  const declared = indexOf(rewrite.file).types.get(/(\w+)>?$/.exec(written)?.[1] ?? "");
  return /isError|\bCallToolResult\b|\bany\b/.test(declared ? rewrite.source(declared) : written);
}

function throwSentence(rewrite: Rewrite, value: Node): void {
  const statement = value.parent;
  need(statement?.type === "ReturnStatement", "answerForm");
  need(!rewrite.file.text.slice(startOf(statement), startOf(value)).includes("("), "answerForm");
  rewrite.replaceRange(startOf(statement), startOf(value), "throw new Error(");
  rewrite.insert(endOf(value), ")");
}

/** A model is shown the message of what a tool throws. This `catch` kept it back, and it may hold a secret. */
function throwOfCaught(rewrite: Rewrite, handler: Handler | undefined, clause: TSESTree.CatchClause): string {
  need(handler?.spec.kind !== "tool" || !swallowsInterrupt(rewrite, clause), "interrupt");
  return throwOf(rewrite, handler, errorNameOf(rewrite, clause));
}

export function throwOf(rewrite: Rewrite, handler: Handler | undefined, error: string): string {
  if (handler?.spec.kind !== "tool") return `throw ${error}`;
  need(!throwEndsRun(handler), "throwEndsRun");
  return `throw new Error(${rewrite.string("The change could not be confirmed.")}, { cause: ${error} })`;
}

/** Replaces a `return` that does nothing but build its value. */
export function throwInPlaceOf(rewrite: Rewrite, exit: Ref, code: string): void {
  need(onlyBuildsValue(exit), "answerWorks");
  rewrite.replaceRange(...offsetsOf(exit.node), code + rewrite.style.semicolon);
  rewrite.drop(exit.node);
}

export const onlyBuildsValue = (code: Ref): boolean =>
  findAll(code.node, isCall).every(
    (call) => /^(String|toString|stringify)$/.test(calleeName(call) ?? "") || onlyComputes(refTo(call, code)),
  );

/** Where a route writes to a response that it is given, a throw may end the process. */
function answerWithError(rewrite: Rewrite, { fn }: Handler, clause: TSESTree.CatchClause): Description {
  const [, response] = fn.node.params;
  const isWrittenTo = (call: CallNode): boolean => {
    const [root, method = ""] = accessPath(calleeOf(call))?.names ?? [];
    return response?.type === "Identifier" && root === response.name && /^(status|sendStatus|json|send)$/.test(method);
  };
  const lines =
    response && callsIn(fn).some(isWrittenTo)
      ? [`${rewrite.source(response)}.status(500).send(${rewrite.string("Try again")})`, "return"]
      : [`throw ${errorNameOf(rewrite, clause)}`];
  need(lines.length > 1 || waysOut(fn).some((exit) => isCall(unwrap(exit))), "answerForm");
  need(clause.body.body.length > 0 || lines.length === 1, "answerForm");
  for (const line of lines) addToBlock(rewrite, clause.body, line, "last");
  return { title: "Answer with a server error", ...unsafeBecause("The sender now delivers the event again.") };
}

export function rethrow({ clause, exit, handler }: SilencedFailure): Repair {
  return attempt(clause.frame, (rewrite) => {
    if (handler.spec.kind === "route") return answerWithError(rewrite, handler, clause.node);
    const code = throwOfCaught(rewrite, handler, clause.node);
    if (!exit) needNoCleanUpAfter(clause.node.parent, rewrite.file);
    if (exit) throwInPlaceOf(rewrite, refTo(exit, clause), code);
    else addToBlock(rewrite, clause.node.body, code, "last");
    const risk =
      handler.spec.kind === "tool" ? PASSED_OVER : "The job is now retried, and repeats each effect that has no key.";
    return { title: "Throw the error again", ...unsafeBecause(risk) };
  });
}
