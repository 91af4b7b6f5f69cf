import { attached } from "../attached.ts";
import { conditionsOn, equalitiesAround } from "../syntax/control.ts";
import {
  closest,
  endOf,
  isSameAccess,
  stringOf,
  unwrap,
  type CallNode,
  type FunctionNode,
  type Node,
} from "../syntax/nodes.ts";
import { refTo, remembered, type Frame, type Ref } from "../values/frame.ts";
import { constantString } from "../values/resolve.ts";

/** Whether this caller's arguments choose another branch, as `request("GET", …)` does for `if (method === "POST")`. */
export function isRuledOut(call: Ref<CallNode>, fn: FunctionNode): boolean {
  return conditionsOn(call.node, fn).some(({ test, outcome }) => {
    if (outcome === undefined) return skipsCase(call, test);
    const comparison = unwrap(test);
    if (comparison.type !== "BinaryExpression" || !/^[=!]==?$/.test(comparison.operator)) return false;
    const wanted = stringOf(comparison.right);
    const actual = wanted === undefined ? undefined : valueTested(refTo(comparison.left, call));
    return actual !== undefined && ((actual === wanted) === comparison.operator.startsWith("=")) !== outcome;
  });
}

const valueTested = remembered((ref: Ref) => constantString(ref));

function skipsCase(call: Ref<CallNode>, subject: Node): boolean {
  const choice = subject.parent;
  const actual = valueTested(refTo(subject, call));
  if (actual === undefined || choice?.type !== "SwitchStatement") return false;
  const start = choice.cases.findIndex(({ test }) => stringOf(test) === actual);
  const taken = start < 0 ? undefined : choice.cases.slice(start).find(({ consequent }) => consequent.length > 0);
  return taken !== undefined && closest(call.node, (outer) => outer.parent === choice) !== taken;
}

/** With fewer calls than this, testing each is quicker than sorting them. */
const MANY_CALLS = 16;

/** Those of a function's calls that its caller's arguments leave possible. A thousand branches cost each caller one. */
export function callsLeftIn(frame: Frame, fn: FunctionNode, calls: readonly CallNode[]): CallNode[] {
  const choice = calls.length < MANY_CALLS ? undefined : (choiceAmong(calls).choice ??= sortByValue(calls, fn));
  const actual = choice?.subject && valueTested({ node: choice.subject, frame });
  const left =
    choice && actual !== undefined
      ? [...choice.common, ...(choice.byValue.get(actual) ?? [])].sort((a, b) => endOf(a) - endOf(b))
      : calls;
  return left.filter((node) => !isRuledOut({ node, frame }, fn));
}

/** Calls, by the constant that one variable must equal for each to run. */
interface Choice {
  readonly subject: Node | undefined;
  readonly byValue: Map<string, CallNode[]>;
  readonly common: CallNode[];
}

const choiceAmong = attached<readonly CallNode[], { choice?: Choice }>(() => ({}));

function sortByValue(calls: readonly CallNode[], fn: FunctionNode): Choice {
  const [byValue, common] = [new Map<string, CallNode[]>(), [] as CallNode[]];
  let subject: Node | undefined;
  for (const call of calls) {
    const found = equalitiesAround(call, fn).at(-1);
    subject ??= found?.subject;
    if (!found || !subject || !isSameAccess(found.subject, subject)) common.push(call);
    else byValue.set(found.value, [...(byValue.get(found.value) ?? []), call]);
  }
  return { subject, byValue, common };
}
