import type { TSESTree } from "@typescript-eslint/utils";
import { isAboutAttempts } from "../heuristics/attempts.ts";
import {
  GIVEN_ERROR,
  KIND_OF_FAILURE,
  LOST_REPLY,
  PROVES_REFUSAL,
  STOPS_RETRIES,
  SUCCESS_FLAG,
} from "../heuristics/failures.ts";
import { functionsCalledBy } from "../operations/callees.ts";
import { mentionsCounter } from "../syntax/counters.ts";
import { followEdge, graphOf, type Event } from "../syntax/graph.ts";
import { accessPath, calleeName, isCall, isFunction, spellingsIn, unwrap } from "../syntax/nodes.ts";
import type { Body, CallNode, FunctionNode, Node } from "../syntax/nodes.ts";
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
  if (node.type === "BinaryExpression") return truthOfComparison(refTo(node, test), ending, depth);
  if (isCall(node)) return truthOfCall(refTo(node, test), ending, depth);

  const name = accessPath(node)?.names.at(-1) ?? "";
  if (SUCCESS_FLAG.test(name)) return ending === 200;
  if (/^(status(Code)?|response)$/.test(name)) return ending !== "lost";
  const isCaught = node.type === "Identifier" && bindingOf(test.frame.file, node)?.declaration.type === "CatchClause";
  if (isCaught || GIVEN_ERROR.test(name)) return ending !== 200;
  const isComputed = ({ node: inner }: Ref, path: readonly unknown[]): boolean =>
    path.length === 0 && /^(Logical|Binary|Unary|Call)Expression$/.test(unwrap(inner).type);
  const [origin, ...others] = resolve(test, [], { until: isComputed });
  if (origin?.kind === "absent" && others.length === 0) return false;
  if (origin?.kind === "expression" && origin.path.length === 0 && others.length === 0 && origin.ref.node !== node)
    return truthOf(origin.ref, ending, depth + 1);
  return mentionsCounter(test.frame.file, node) || isAboutAttempts(name) ? "either" : "unknown";
}

function truthOfComparison(
  test: Ref<Extract<Node, { type: "BinaryExpression" }>>,
  ending: Ending,
  depth: number,
): Truth {
  const { left, right, operator } = test.node;
  // `delay !== null` asks what `delay` does.
  if (/^[=!]==?$/.test(operator) && /^(null|undefined)$/.test(sourceOf(refTo(right, test)))) {
    const isSet = truthOf(refTo(left, test), ending, depth + 1);
    return operator.startsWith("!") ? isSet : not(isSet);
  }
  if (operator === "in" || (left.type === "UnaryExpression" && left.operator === "typeof")) return "either";
  if (operator === "instanceof") {
    const type = accessPath(right)?.names.at(-1) ?? "";
    if (type === "Error") return true;
    if (LOST_REPLY.test(type)) return ending === "lost";
    return STOPS_RETRIES.test(type) || PROVES_REFUSAL.test(type) ? false : "unknown";
  }
  const literal = soleExpression(refTo(right, test))?.node;
  const value = literal?.type === "Literal" ? literal.value : undefined;
  const isEquality = /^[=!]==?$/.test(operator);
  const given = (isEqual: boolean): boolean => isEqual === operator.startsWith("=");
  if (typeof value === "string" && isEquality) return given(names(value, ending));
  if (
    typeof value === "number" &&
    (namesKindOfFailure(left) ||
      (value >= 400 && value < 600 && left.type === "Identifier" && !mentionsCounter(test.frame.file, left)))
  ) {
    if (isEquality) return given(value === ending);
    if (ending === "lost") return false;
    return ending === value ? operator.endsWith("=") : ending > value === operator.startsWith(">");
  }
  return mentionsCounter(test.frame.file, test.node) || spellingsIn(test.node).some(isAboutAttempts)
    ? "either"
    : "unknown";
}

const namesKindOfFailure = (code: Node): boolean => spellingsIn(code).some((name) => KIND_OF_FAILURE.test(name));

const names = (text: string, ending: Ending): boolean =>
  ending === "lost" ? LOST_REPLY.test(text) : text.includes(String(ending));

/** The case that a `switch` on a status or a code takes. For none, the `switch` itself. */
function caseTaken(choice: Ref<TSESTree.SwitchStatement>, ending: Ending): Node | undefined {
  const { discriminant, cases } = choice.node;
  if (ending === 200) return choice.node;
  const labels = cases.map(({ test }) => test && soleExpression(refTo(test, choice))?.node);
  const isKnown = labels.every((label) => label === null || label?.type === "Literal");
  if (!isKnown || !namesKindOfFailure(discriminant)) return undefined;
  const matching = labels.findIndex((label) => label?.type === "Literal" && names(label.raw, ending));
  return cases[matching < 0 ? labels.indexOf(null) : matching] ?? choice.node;
}

interface Run<T> {
  /** Ends the run at an event, or sends it on. */
  visit(event: Event): T | undefined;
  /** Where a test can go either way. */
  join(ifTrue: T, ifFalse: T, truth: Truth): T;
  readonly unknown: T;
  /** A `try` holds the request itself, so a failure leads to its `catch`. */
  readonly makesRequest?: boolean;
  /** How many tests and calls led here. A flag may be worked out from itself. */
  readonly depth?: number;
}

/** Runs a function from an event on, with each test settled by how a request ended. Inner loops are stepped over. */
export function runWith<T>(ending: Ending, start: Event, body: Ref<Body>, run: Run<T>): T {
  const [{ spans }, known] = [graphOf(body.node), new Map<Event, T>()];
  function from(event: Event | undefined): T {
    if (!event) return run.unknown;
    if (!known.has(event)) known.set(event, run.visit(event) ?? past(event));
    return known.get(event) ?? run.unknown;
  }
  function past(event: Event): T {
    const { kind, node } = event;
    if (node.type === "IfStatement") {
      const truth = truthOf(refTo(node.test, body), ending, run.depth);
      if (typeof truth === "boolean") return from(followEdge(event, truth ? "true" : "false"));
      return run.join(from(followEdge(event, "true")), from(followEdge(event, "false")), truth);
    }
    if (node.type === "SwitchStatement") {
      const taken = caseTaken(refTo(node, body), ending);
      return from(taken === node ? spans.get(node)?.next : taken && spans.get(taken)?.first);
    }
    if (kind === "loop") return from(spans.get(node)?.next);
    return from((run.makesRequest && ending !== 200 && followEdge(event, "throw")) || followEdge(event, "next"));
  }
  return from(start);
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
  const { entry, events } = graphOf(fn.node);
  if (isListener && !events.some(({ kind }) => kind === "throw")) return true;
  function visit({ kind, node }: Event): Truth | undefined {
    if (kind === "throw" || kind === "loop") return kind === "loop" && "unknown";
    if (kind !== "return" && kind !== "end") return undefined;
    const value = node.type === "ReturnStatement" ? node.argument : kind === "return" ? node : null;
    return isListener || (value ? truthOf(refTo(value, fn), ending, depth) : false);
  }
  const join = (a: Truth, b: Truth, truth: Truth): Truth =>
    a === b ? a : truth === "either" && a !== "unknown" && b !== "unknown" ? "either" : "unknown";
  return runWith<Truth>(ending, entry, fn, { visit, join, unknown: "unknown", makesRequest: fn.node.async, depth });
}
