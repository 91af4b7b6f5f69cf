import type { TSESTree } from "@typescript-eslint/utils";
import { LOST_REPLY, STOPS_RETRIES } from "../../catalog/repeats.ts";
import { isAboutAttempts } from "../heuristics/attempts.ts";
import { functionsCalledBy } from "../operations/callees.ts";
import { mentionsCounter } from "../syntax/counters.ts";
import { accessPath, calleeName, isCall, isFunction, unwrap } from "../syntax/nodes.ts";
import type { CallNode, FunctionNode, Node } from "../syntax/nodes.ts";
import { bindingOf } from "../syntax/scope.ts";
import { trace } from "../values/flow.ts";
import { enter, refTo, sourceOf, type Ref } from "../values/frame.ts";
import { resolve, soleExpression } from "../values/resolve.ts";

// What the tests in retry code give for one way in which a request can end.

/** An HTTP status, or a reply that never came. */
export type Ending = number | "lost";

/** The endings after which the request may have had its effect. */
export const UNCLEAR_ENDINGS = ["lost", 500, 504] as const;

/** `either` is a test that is not about the error, such as one of the attempt's number. */
export type Truth = boolean | "either" | "unknown";

const MAX_DEPTH = 12;

const not = (truth: Truth): Truth => (typeof truth === "boolean" ? !truth : truth);

function or(a: Truth, b: Truth): Truth {
  return ([true, "unknown", "either"] as const).find((truth) => a === truth || b === truth) ?? false;
}

export function truthOf(test: Ref, ending: Ending, depth = 0): Truth {
  const node = unwrap(test.node);
  const of = (inner: Node): Truth => truthOf(refTo(inner, test), ending, depth + 1);
  if (depth > MAX_DEPTH) return "unknown";
  if (node.type === "Literal") return Boolean(node.value);
  if (isFunction(node)) return true;
  if (node.type === "UnaryExpression" && node.operator === "!") return not(of(node.argument));
  if (node.type === "LogicalExpression")
    return node.operator === "&&"
      ? not(or(not(of(node.left)), not(of(node.right))))
      : or(of(node.left), of(node.right));
  if (node.type === "BinaryExpression") return truthOfComparison(refTo(node, test), ending);
  if (isCall(node)) return truthOfCall(refTo(node, test), ending, depth);

  const name = accessPath(node)?.names.at(-1) ?? "";
  if (name === "ok" || name === "success") return ending === 200;
  if (/^(status(Code)?|response)$/.test(name)) return ending !== "lost";
  const isCaught = node.type === "Identifier" && bindingOf(test.frame.file, node)?.declaration.type === "CatchClause";
  if (isCaught || /^(e|err|error)$/.test(name)) return ending !== 200;
  const isComputed = ({ node: inner }: Ref, path: readonly unknown[]): boolean =>
    path.length === 0 && /^(Logical|Binary|Unary|Call)Expression$/.test(unwrap(inner).type);
  const [origin, ...others] = resolve(test, [], { until: isComputed });
  if (origin?.kind === "absent" && others.length === 0) return false;
  if (origin?.kind === "expression" && origin.path.length === 0 && others.length === 0 && origin.ref.node !== node)
    return truthOf(origin.ref, ending, depth + 1);
  return mentionsCounter(test.frame.file, node) || isAboutAttempts(name) ? "either" : "unknown";
}

function truthOfComparison(test: Ref<Extract<Node, { type: "BinaryExpression" }>>, ending: Ending): Truth {
  const { left, right, operator } = test.node;
  const subject = sourceOf(refTo(left, test));
  if (operator === "in" || subject.startsWith("typeof")) return "either";
  if (operator === "instanceof") {
    const type = accessPath(right)?.names.at(-1) ?? "";
    if (type === "Error") return true;
    if (LOST_REPLY.test(type)) return ending === "lost";
    return STOPS_RETRIES.test(type) || /RateLimit|Validation|Auth/.test(type) ? false : "unknown";
  }
  const literal = soleExpression(refTo(right, test))?.node;
  const value = literal?.type === "Literal" ? literal.value : undefined;
  const isEquality = /^[=!]==?$/.test(operator);
  const given = (isEqual: boolean): boolean => isEqual === operator.startsWith("=");
  if (typeof value === "string" && isEquality) return given(names(value, ending));
  if (
    typeof value === "number" &&
    (/status|code/i.test(subject) || (value >= 400 && value < 600 && /^\w$/.test(subject)))
  ) {
    if (isEquality) return given(value === ending);
    if (ending === "lost") return false;
    return ending === value ? operator.endsWith("=") : ending > value === operator.startsWith(">");
  }
  return mentionsCounter(test.frame.file, test.node) || isAboutAttempts(sourceOf(test)) ? "either" : "unknown";
}

const names = (text: string, ending: Ending): boolean =>
  ending === "lost" ? LOST_REPLY.test(text) : text.includes(String(ending));

/** The statements that a `switch` on a status or a code runs first. */
export function branchTaken(choice: Ref<TSESTree.SwitchStatement>, ending: Ending): readonly Node[] | "unknown" {
  const { discriminant, cases } = choice.node;
  const labels = cases.map(({ test }) => test && soleExpression(refTo(test, choice))?.node);
  const isKnown = labels.every((label) => label === null || label?.type === "Literal");
  if (!isKnown || !/status|code|name/i.test(sourceOf(refTo(discriminant, choice)))) return "unknown";
  const matching = labels.findIndex((label) => label?.type === "Literal" && names(label.raw, ending));
  const start = matching < 0 ? labels.indexOf(null) : matching;
  return start < 0 ? [] : (cases.slice(start).find(({ consequent }) => consequent.length > 0)?.consequent ?? []);
}

function truthOfCall(call: Ref<CallNode>, ending: Ending, depth: number): Truth {
  const [fn, ...others] = functionsCalledBy(call);
  const frame = fn && others.length === 0 ? enter(fn, call) : undefined;
  if (fn) return frame ? truthOfFunction({ node: fn.node, frame }, ending, depth + 1) : "unknown";
  // The request itself, whose failure is turned into nothing.
  if (calleeName(call.node) === "catch") return ending === 200;
  if (!/^(includes|has|test|some|match|startsWith)$/.test(calleeName(call.node) ?? "")) return "unknown";
  const listed: string[] = [];
  trace(call, (origin) => {
    const node = origin.kind === "expression" ? origin.ref.node : undefined;
    if (node?.type === "Literal") listed.push(node.raw);
    return true;
  });
  return listed.length > 0 ? listed.some((text) => names(text, ending)) : "unknown";
}

/** What a predicate gives back. For a listener, whether it ends without a throw. */
export function truthOfFunction(fn: Ref<FunctionNode>, ending: Ending, depth = 0, isListener = false): Truth {
  const run = ([first, ...rest]: readonly Node[], forks: number): Truth => {
    if (!first || (isListener && first.type === "ReturnStatement")) return isListener;
    if (first.type === "ThrowStatement") return false;
    if (first.type === "ReturnStatement")
      return first.argument ? truthOf(refTo(first.argument, fn), ending, depth) : false;
    if (first.type === "BlockStatement") return run([...first.body, ...rest], forks);
    if (first.type === "SwitchStatement") {
      const branch = branchTaken(refTo(first, fn), ending);
      return branch === "unknown" ? branch : run([...branch, ...rest], forks);
    }
    // A helper that makes the request, and says whether it went through.
    if (first.type === "TryStatement" && fn.node.async && first.handler)
      return run([ending === 200 ? first.block : first.handler.body, ...rest], forks);
    if (first.type !== "IfStatement") return /^(Variable|Expression)/.test(first.type) ? run(rest, forks) : "unknown";
    const truth = truthOf(refTo(first.test, fn), ending, depth);
    const branch = (node: Node | null, more: number): Truth => run(node ? [node, ...rest] : rest, forks + more);
    if (typeof truth === "boolean") return branch(truth ? first.consequent : first.alternate, 0);
    if (forks > 4) return "unknown";
    const [a, b] = [branch(first.consequent, 1), branch(first.alternate, 1)];
    return a === b ? a : truth === "either" && a !== "unknown" && b !== "unknown" ? "either" : "unknown";
  };
  const { body } = fn.node;
  if (isListener && !/\bthrow\b/.test(sourceOf(fn))) return true;
  return body.type === "BlockStatement" ? run(body.body, 0) : truthOf(refTo(body, fn), ending, depth);
}
