import { BAILS_OUT, STOPS_RETRIES, SUCCESS_FLAG } from "../heuristics/failures.ts";
import { functionsInSight } from "../operations/callees.ts";
import { catchAround, leaves } from "../syntax/control.ts";
import { graphOf, statementIn, type Event } from "../syntax/graph.ts";
import {
  accessPath,
  ancestorsOf,
  argumentsOf,
  bodyAround,
  calleeName,
  calleeOf,
  closest,
  contains,
  declaredName,
  dottedCalleeName,
  findAll,
  isCall,
  isFunction,
  isLoop,
  propertyNamed,
  spellingsIn,
  unwrap,
  variablesIn,
} from "../syntax/nodes.ts";
import type { Body, CallNode, FunctionNode, Node } from "../syntax/nodes.ts";
import { declaredValueOf } from "../syntax/scope.ts";
import { spreadOf } from "../values/flow.ts";
import { refTo, type Ref } from "../values/frame.ts";
import { runWith, truthOf, type Ending, type Truth } from "./failure-tests.ts";

/**
 * Where control goes within one function once a call has ended in a given way: round a loop or into a call of itself,
 * out by a throw, out with a value that stands for failure, or elsewhere.
 */
export type Course = Node | "throws" | "fails" | "ends";

/** From the start of `code`, the block or the callback that catches the failure of `call`. */
export function courseThrough(code: Node, call: Ref, ending: Ending): Course {
  const start = isFunction(code) ? code.body : code;
  const first = graphOf(bodyAround(start)).spans.get(start)?.first;
  return first && /Block|Function/.test(code.type) ? courseFrom(first, call, bodyAround(start), ending) : "ends";
}

/** From just after a call that gave its outcome as a value, or after a loop around that call. */
export function courseAfter(call: Ref, ending: Ending, node = call.node): Course {
  const body = bodyAround(node);
  const statement = statementIn(graphOf(body), node);
  const span = statement && graphOf(body).spans.get(statement);
  if (!span || span.first.kind === "return" || stopsRetries(statement, body)) return "ends";
  if (statement !== node && isLoop(statement)) return statement;
  return courseFrom(span.first.kind === "test" ? span.first : span.next, call, body, ending);
}

function courseFrom(start: Event, call: Ref, body: Body, ending: Ending): Course {
  const join = (ifTrue: Course, ifFalse: Course, truth: Truth): Course => {
    if (ifTrue === ifFalse) return ifTrue;
    // After a success, the question is whether the code can go round. After a failure, whether it surely does.
    if (truth === "unknown" && ending !== 200) return "ends";
    const courses = [ifTrue, ifFalse];
    return courses.find((course) => typeof course === "object") ?? (courses.includes("throws") ? "throws" : "fails");
  };
  const repeatIn = (code: Node): Node | undefined => selfCallIn(code, body) ?? copyIn(code, call);

  function give(value: Node): Course {
    const node = unwrap(value);
    if (node.type === "ConditionalExpression") {
      const truth = truthOf(refTo(node.test, call), ending);
      if (typeof truth === "boolean") return give(truth ? node.consequent : node.alternate);
      return join(give(node.consequent), give(node.alternate), truth);
    }
    if (isCall(node) && dottedCalleeName(node) === "Promise.reject") return "throws";
    return repeatIn(node) ?? (standsForFailure(node) ? "fails" : "ends");
  }

  function visit({ kind, node }: Event): Course | undefined {
    if (kind === "turn") return node;
    if (node.type === "ThrowStatement") return stopsByError(node.argument) ? "ends" : "throws";
    if (node.type === "ReturnStatement") return node.argument ? give(node.argument) : "ends";
    if (kind === "return") return give(node);
    if (kind === "end" || stopsRetries(node, body)) return "ends";
    if (node.type === "ExpressionStatement" && neverReturns(refTo(unwrap(node.expression), call))) return "throws";
    return (kind === "run" && node.type !== "CatchClause") || kind === "loop" ? repeatIn(node) : undefined;
  }

  return runWith(ending, start, refTo(body, call), { visit, join, unknown: "ends" });
}

function neverReturns(value: Ref): boolean {
  const functions = isCall(value.node) ? functionsInSight(refTo(value.node, value)) : [];
  const throws = ({ node }: Ref<FunctionNode>): boolean =>
    leaves(node.body) && graphOf(node).events.every(({ kind }) => kind !== "return");
  return functions.length > 0 && functions.every(throws);
}

const stopsByError = (error: Node): boolean =>
  spellingsIn(isCall(error) ? calleeOf(error) : error).some((name) => STOPS_RETRIES.test(name));

function standsForFailure(value: Node): boolean {
  const flag = propertyNamed(value, SUCCESS_FLAG)?.value ?? value;
  return flag.type === "Identifier"
    ? flag.name === "undefined"
    : flag.type === "Literal" && (flag.value === false || flag.raw === "null");
}

/** `bail(error)`, or setting the flag that the loop tests. */
function stopsRetries(statement: Node, body: Body): boolean {
  const node = statement.type === "ExpressionStatement" ? unwrap(statement.expression) : undefined;
  if (isCall(node)) return BAILS_OUT.test(calleeName(node) ?? "");
  if (node?.type !== "AssignmentExpression" || node.left.type !== "Identifier" || node.operator !== "=") return false;
  const [{ name }, loop] = [node.left, closest(statement, isLoop, body)];
  return !!loop && "test" in loop && !!loop.test && variablesIn(loop.test).some((id) => id.name === name);
}

/** The same call, written once more in a `catch`, perhaps without its options. */
function copyIn(code: Node, call: Ref): Node | undefined {
  const first = call.node;
  if (!isCall(first) || !catchAround(code, bodyAround(code)) || contains(code, first)) return undefined;
  const spelled = (node: Node): string => spellingsWrittenFor(refTo(node, call)).sort().join();
  const isAlike = (a: Node, b: Node | undefined): boolean => !!b && spelled(a) === spelled(b);
  const isCopy = (other: CallNode): boolean =>
    isAlike(calleeOf(other), calleeOf(first)) &&
    argumentsOf(other).length >= Math.min(argumentsOf(first).length, 2) &&
    argumentsOf(other).every((value, at) => isAlike(value, argumentsOf(first)[at]));
  return findAll(code, isCall).find(isCopy);
}

/** With each object that has a name spelled out, also where it is spread. */
function spellingsWrittenFor({ node, frame }: Ref, depth = 0): string[] {
  const value = depth < MAX_SPREADS ? declaredValueOf(frame.file, spreadOf(node)) : node;
  return value.type === "ObjectExpression"
    ? value.properties.flatMap((entry) =>
        entry.type === "Property" ? spellingsIn(entry) : spellingsWrittenFor({ node: entry, frame }, depth + 1),
      )
    : spellingsIn(node);
}

const MAX_SPREADS = 3;

/** A call of the function that the code lies in, or of the nearest one around it that has a name. */
function selfCallIn(code: Node, body: Body): Node | undefined {
  const name = [body, ...ancestorsOf(body)].filter(isFunction).slice(0, 3).map(declaredName).find(Boolean);
  const isOwn = (node: Node): node is CallNode =>
    isCall(node) && [name, `this.${name}`].includes(accessPath(calleeOf(node))?.names.join(".") ?? "");
  return name ? findAll(code, isOwn)[0] : undefined;
}
