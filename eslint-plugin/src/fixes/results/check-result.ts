import type { Handler } from "../../analysis/handlers/handler.ts";
import type { KnownOperation } from "../../analysis/operations/operation.ts";
import { holdsAllWork } from "../../analysis/results/effects.ts";
import { fateOf } from "../../analysis/results/fate.ts";
import type { FailureSign, UnreadFailure } from "../../analysis/results/unread-failures.ts";
import { isAwaited, isDiscarded, isReturned, statementAround, statementsOf } from "../../analysis/syntax/control.ts";
import {
  accessPath,
  endOf,
  findAll,
  functionAround,
  isCall,
  memberOn,
  startOf,
  withWrappers,
} from "../../analysis/syntax/nodes.ts";
import type { Node } from "../../analysis/syntax/nodes.ts";
import { resultOf } from "../edit/result-of.ts";
import { attempt, need, type Rewrite } from "../edit/rewrite.ts";
import { indentAt } from "../edit/style.ts";
import type { Fix } from "../fix.ts";
import { throughGuards } from "./outcome.ts";
import { acceptsObject, mayHaveFixedForm } from "./shape.ts";

export function checkResult(failure: UnreadFailure): Fix[] {
  const { handler, operation, sign, logged } = failure;
  return attempt(operation.call.frame, (rewrite) => {
    if (logged) throwAfterLog(rewrite, operation, logged.node);
    else addCheck(rewrite, handler, operation, sign);
    const isInTool = handler.spec.kind === "tool" && operation.call.frame === handler.fn.frame;
    return {
      title: sign.kind === "status" ? "Check the status" : "Throw when the result tells of a failure",
      ...(!(isInTool && !logged && holdsAllWork(handler, operation.end.node)) && {
        unsafe: "A failure that was passed over now stops the code after it, and a job is then retried.",
      }),
    };
  });
}

function throwAfterLog(rewrite: Rewrite, operation: KnownOperation, test: Node): void {
  need(test.type === "IfStatement");
  const code = `throw new Error(${rewrite.string(`${operation.label} failed`)})`;
  const last = statementsOf(test.consequent)?.at(-1);
  const exit = last ?? test.consequent;
  if (exit.type === "ReturnStatement") rewrite.replaceRange(...exit.range, code + rewrite.style.semicolon);
  else if (last) rewrite.addAfter(last, code);
  else if (test.consequent.type === "BlockStatement") rewrite.insert(endOf(test.consequent) - 1, ` ${code} `);
  else
    rewrite.wrap(
      test.consequent,
      "{ ",
      `${rewrite.source(test.consequent).endsWith(";") ? "" : ";"} ${code}${rewrite.style.semicolon} }`,
    );
}

/** Waits for the call if nobody does, and leaves the function when its result tells of a failure. */
export function addCheck(
  rewrite: Rewrite,
  handler: Handler | undefined,
  operation: KnownOperation,
  sign: FailureSign,
): void {
  // A guard tells these two kinds of failure from success by itself. Any other must be thrown inside it.
  const isKnownToGuards = sign.kind === "status" || sign.members[0] === "error";
  const call = isKnownToGuards ? throughGuards(operation.end.node) : operation.end.node;
  const wanted = sign.kind === "field" ? "result" : "response";
  const check = (name: string, canReturn: boolean): string[] =>
    checkCode(rewrite, { handler: canReturn ? handler : undefined, operation, sign, call }, name);
  const value = withWrappers(call);
  const { parent } = value;
  const statement = statementAround(call);
  const { semicolon, newline } = rewrite.style;
  const isAsync = functionAround(call)?.async === true;

  if (parent?.type === "ExpressionStatement" && parent !== statement && isAsync) {
    const name = rewrite.freshName(wanted, call);
    const end = `${rewrite.source(parent).endsWith(";") ? "" : ";"} ${check(name, true).join("; ")}${semicolon} }`;
    return rewrite.wrap(parent, `{ const ${name} = ${isAwaited(call) ? "" : "await "}`, end);
  }
  const pattern = parent?.type === "VariableDeclarator" && parent.parent === statement ? parent.id : undefined;
  if (isAwaited(call) && pattern?.type === "ObjectPattern") {
    need(sign.members[0] === "error");
    return rewrite.addAfter(statement, errorCheck(operation, resultOf(rewrite, call, wanted, statement, "error")));
  }
  const isAssigned = parent?.type === "AssignmentExpression" && parent.parent === statement && accessPath(parent.left);
  if ((isDiscarded(call) && parent === statement) || (isAwaited(call) && (pattern ?? isAssigned))) {
    const name = isAssigned ? rewrite.source(parent.left) : resultOf(rewrite, call, wanted, statement);
    return check(name, true).forEach((line) => rewrite.addAfter(statement, line));
  }

  const name = rewrite.freshName(wanted, call);
  if (
    isAsync &&
    (isAwaited(call) || isReturned(call)) &&
    functionAround(statement) === functionAround(call) &&
    findAll(statement, isCall).every((other) => endOf(other) > startOf(call))
  ) {
    rewrite.statementRunning(call);
    const awaited = call.parent?.type === "AwaitExpression" ? call.parent : call;
    for (const line of [`const ${name} = await ${rewrite.source(call)}`, ...check(name, true)])
      rewrite.addBefore(statement, line);
    const { text } = rewrite.file;
    const isInBrackets =
      text[startOf(awaited) - 1] === "(" && text[endOf(awaited)] === ")" && memberOn(awaited) !== undefined;
    return rewrite.moveOut(
      isInBrackets ? { ...awaited, range: [startOf(awaited) - 1, endOf(awaited) + 1] } : awaited,
      name,
    );
  }
  const indent = indentAt(rewrite.file.text, endOf(call));
  const lines = [...check(name, false), `return ${name}`];
  const body = lines.map((line) => `${newline}${indent}${rewrite.style.indent}${line}${semicolon}`).join("");
  rewrite.insert(
    endOf(call),
    `.then(${body.includes("await ") ? "async " : ""}(${name}) => {${body}${newline}${indent}})`,
  );
}

interface Subject {
  /** Set where a `return` beside the call would answer the model. */
  readonly handler: Handler | undefined;
  readonly operation: KnownOperation;
  readonly sign: FailureSign;
  readonly call: Node;
}

/** An error whose text is the operation's name and then `detail`, which is the inside of a template. */
const throwing = ({ label }: KnownOperation, detail: string): string =>
  `throw new Error(\`${label.replace(/[`\\]|\$(?=\{)/g, "\\$&").replace(/\s+/g, " ")} ${detail}\`)`;

function errorCheck(operation: KnownOperation, error: string): string {
  const text = operation.known.sdk.failure === "errorField" ? `${error}.message` : `JSON.stringify(${error})`;
  return `if (${error}) ${throwing(operation, `failed: \${${text}}`)}`;
}

function checkCode(rewrite: Rewrite, subject: Subject, name: string): string[] {
  const { operation, sign, call } = subject;
  const [member = ""] = sign.members;
  const shown = (code: string): string => throwing(operation, `failed: \${JSON.stringify(${code})}`);
  if (sign.kind === "status") return [statusCheck(rewrite, subject, name)];
  if (sign.kind === "body") {
    const body = rewrite.freshName("answer", call);
    const read = `await ${name}.clone().json()`;
    return [
      `const ${body} = ${rewrite.style.isTypeScript ? `(${read}) as { ok: boolean; error?: string }` : read}`,
      `if (!${body}.ok) ${throwing(operation, `failed: \${${body}.error}`)}`,
    ];
  }
  const field = `${name}.${member}`;
  const checks: Record<string, string> = {
    error: errorCheck(operation, field),
    ok: `if (!${field}) throw ${name}.error`,
    isError: `if (${field}) ${shown(`${name}.content`)}`,
    Failed: `if (${field}?.length) ${shown(field)}`,
    Errors: `if (${field}?.length) ${shown(field)}`,
    rejected: `if (${field}.length > 0) ${shown(field)}`,
    UnprocessedItems: `if (Object.keys(${field} ?? {}).length > 0) ${throwing(operation, "left items unprocessed")}`,
    resultCode: `if (/^(Refused|Error|Cancelled)$/.test(String(${field}))) ${shown(`${name}.refusalReason`)}`,
    0: `for (const [error] of ${name} ?? []) if (error) throw error`,
  };
  const code = checks[member];
  need(code);
  return [code];
}

/** A tool answers with what the status proves, which keeps "failed" apart from "unknown". Other code throws. */
function statusCheck(rewrite: Rewrite, { handler, operation, sign, call }: Subject, response: string): string {
  if (sign.members[0] === "status")
    return `if (${response}.status >= 300) ${throwing(operation, `answered \${${response}.status}`)}`;
  need(operation.known.sdk.failure === "status");
  // The model may have been shown the body of a refusal, and should still see it.
  const usesBody = fateOf(operation.end).some(({ members }) => /^(json|text)$/.test(members[0] ?? ""));
  const isInTool = handler?.spec.kind === "tool" && functionAround(call) === handler.fn.node;
  if (
    isInTool &&
    !usesBody &&
    !handler.fn.node.returnType &&
    !handler.fn.node.generator &&
    !mayHaveFixedForm(handler)
  ) {
    const result = (): string => `${rewrite.imported("httpResult", call)}(${response})`;
    if (handler.spec.result === "mcp")
      return `if (!${response}.ok) return ${rewrite.imported("toMcp", call)}(${result()})`;
    if (acceptsObject(rewrite, { handler, fn: handler.fn })) return `if (!${response}.ok) return ${result()}`;
  }
  // In Genkit a throw fails the whole `generate` call.
  need(handler?.framework !== "Genkit");
  const detail = `answered \${${response}.status}${usesBody ? `: \${await ${response}.text()}` : ""}`;
  return `if (!${response}.ok) ${throwing(operation, detail)}`;
}
