import type { TSESTree } from "@typescript-eslint/utils";
import { SUCCESS_FLAG } from "../../analysis/heuristics/failures.ts";
import { isErrorStatus } from "../../analysis/results/claims-of-success.ts";
import { catchesFor, isAwaited } from "../../analysis/syntax/control.ts";
import { returnedBy } from "../../analysis/syntax/file-index.ts";
import {
  accessPath,
  argumentsOf,
  calleeName,
  closest,
  contains,
  endOf,
  findAll,
  functionAround,
  isLoop,
  namesVariable,
  propertyNamed,
  startOf,
  stringOf,
  unwrap,
  type FunctionNode,
  type Node,
} from "../../analysis/syntax/nodes.ts";
import { isReassigned } from "../../analysis/syntax/scope.ts";
import type { Ref } from "../../analysis/values/frame.ts";
import { rootBinding } from "../edit/visible.ts";
import { throughGuards } from "./outcome.ts";

// How a function that does not throw tells its callers of a failure.

/** `{ ok: false, error: text }`, or `Response.json({ error: text }, { status: 400 })` */
export interface FailureAnswer {
  /** The same answer for another reason, which is the server's fault. */
  codeWith(reason: string): string;
  /** Whether the function already hands a client's own message to its callers. */
  readonly showsCause: boolean;
}

/** The form in which the function around a call returns its failures, if no `catch` of its own would take a throw. */
export function failureAnswerAround({ node, frame }: Ref): FailureAnswer | undefined {
  const call = throughGuards(node);
  const fn = functionAround(call);
  if (!fn || !isAwaited(call) || catchesFor(call, fn).length > 0 || closest(call, isLoop, fn)) return undefined;
  const answers = returnedBy(frame.file, fn).flatMap((exit) => answerIn({ node: unwrap(exit), frame }, fn) ?? []);
  return answers.find(({ showsCause }) => showsCause) ?? answers[0];
}

function answerIn({ node: exit, frame: { file } }: Ref, fn: FunctionNode): FailureAnswer | undefined {
  const isReply = exit.type === "CallExpression" && calleeName(exit) === "json";
  const body = isReply ? argumentsOf(exit)[0] : exit;
  if (body?.type !== "ObjectExpression") return undefined;
  const [status] = isReply ? findAll(exit, isErrorStatus).filter((one) => !contains(body, one)) : [];
  const [flag, reason] = [propertyNamed(body, SUCCESS_FLAG), propertyNamed(body, /^(error|message|reason)$/)];
  const isLoneError = body.properties.length === 1 && !!propertyNamed(body, "error");
  const isFailure = isReply ? !!status : isLoneError || (flag?.value.type === "Literal" && flag.value.value === false);
  if (!reason || !isFailure) return undefined;

  // The rest is copied, so it must mean the same anywhere in the function, and say nothing of that other failure.
  const isSameEverywhere = (name: Node): boolean => {
    const binding = rootBinding(file, name);
    return !binding || (!contains(fn.body, binding.id) && !isReassigned(file, binding));
  };
  const isPlain = (entry: TSESTree.ObjectLiteralElement): boolean =>
    entry === flag || entry === reason || (entry.type === "Property" && !entry.computed && !!accessPath(entry.value));
  const isCopied = (one: Node): one is Node =>
    one.type === "Identifier" && namesVariable(one) && !contains(reason, one);
  if (!body.properties.every(isPlain) || !findAll(exit, isCopied).every(isSameEverywhere)) return undefined;

  // `error?.message ?? "Not found"`
  const cause = reason.value.type === "LogicalExpression" ? reason.value.left : reason.value;
  const { names = [] } = accessPath(cause) ?? {};
  const isMessage = names.at(-1) === "message";
  // A request that is told why its input was refused, by `parsed.error.message`, need not see the database's words.
  const showsCause = isMessage && (!isReply || names.length === 2);
  // A single word is a code, and its type may allow no other.
  if (reason.shorthand || !(isMessage || stringOf(reason.value)?.includes(" "))) return undefined;
  const codeWith = (text: string): string =>
    [{ part: reason.value as Node, code: text }, ...(status ? [{ part: status, code: "500" }] : [])]
      .toSorted((one, other) => startOf(other.part) - startOf(one.part))
      .reduce(
        (all, { part, code }) =>
          all.slice(0, startOf(part) - startOf(exit)) + code + all.slice(endOf(part) - startOf(exit)),
        file.text.slice(startOf(exit), endOf(exit)),
      );
  const onOneLine = (code: string): string =>
    code
      .replace(/,?\s*\n\s*(?=\))|(?<=\()\s*\n\s*/g, "")
      .replace(/,?\s*\n\s*(?=\})/g, " ")
      .replace(/\s*\n\s*/g, " ");
  return /\/[/*]|`/.test(codeWith("")) ? undefined : { codeWith: (text) => onOneLine(codeWith(text)), showsCause };
}
