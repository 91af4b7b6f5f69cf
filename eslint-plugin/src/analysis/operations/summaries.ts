import { attached } from "../attached.ts";
import { callsIn, isCallback } from "../handlers/callbacks.ts";
import { isUnresolved } from "../links/linked-callees.ts";
import type { Basis, SourceFile } from "../source.ts";
import { startOf, type CallNode, type FunctionNode } from "../syntax/nodes.ts";
import { fileFrame, refTo, type Ref } from "../values/frame.ts";
import { functionsInSight, isEveryday, isPickedFromTable } from "./callees.ts";
import { configuredOperation, takesItsOperation, type Operation } from "./operation.ts";
import { namedPauseAt, ownOperationsAt } from "./own-operations.ts";

/** What a caller is after: payments and messages, all operations, or also the calls that the project may turn into one. */
export type Interest = "outward" | "operations" | "open calls";

/** Plain data about one function for one interest, so that it outlives the function's tree. */
interface Summary {
  leadsToOne?: boolean;
  /** The places, among `callsIn`, of the calls that do. */
  calls?: readonly number[];
  basis?: Basis;
}

/** A search that has met this many functions says "perhaps", and leaves the rest to the caller's own bound. */
const MAX_FUNCTIONS_SEARCHED = 200;

/** By a file's identity, then by where the function starts. */
const summariesIn = attached<object, Map<string, Map<number, Record<Interest, Summary>>>>(() => new Map());

/** Tells apart two texts at one path, such as an unsaved one and that on disk. */
const identityOf = attached(({ path, text }: SourceFile): string => {
  let hash = 0;
  for (let at = 0; at < text.length; at++) hash = (Math.imul(hash, 31) + text.charCodeAt(at)) | 0;
  return `${path} ${hash}`;
});

function summaryOf({ node, frame: { world, file } }: Ref<FunctionNode>, interest: Interest): Summary {
  const files = summariesIn(world.project.snapshot?.() ?? world);
  let functions = files.get(identityOf(file));
  if (!functions) files.set(identityOf(file), (functions = new Map()));
  let summaries = functions.get(startOf(node));
  if (!summaries) functions.set(startOf(node), (summaries = { outward: {}, operations: {}, "open calls": {} }));
  world.project.basisOf?.(file).restOn(summaries[interest].basis);
  return summaries[interest];
}

function settle(fn: Ref<FunctionNode>, interest: Interest, found: Summary): void {
  Object.assign(summaryOf(fn, interest), found, { basis: fn.frame.world.project.basisOf?.(fn.frame.file) });
}

const alone = ({ node, frame }: Ref<FunctionNode>): Ref<FunctionNode> => ({
  node,
  frame: fileFrame(frame.world, frame.file),
});

const isSkipped = (call: Ref<CallNode>): boolean => isEveryday(call.node) && !configuredOperation(call);

export const isOutward = ({ movesMoney, does }: Operation): boolean => movesMoney || does === "send";

function isOne(call: Ref<CallNode>, interest: Interest): boolean {
  if (interest === "outward") return ownOperationsAt(call).some(isOutward);
  if (ownOperationsAt(call).length > 0) return true;
  if (isSkipped(call)) return false;
  return (
    namedPauseAt(call) !== undefined ||
    takesItsOperation(call) ||
    (interest === "open calls" && (isUnresolved(call) || isPickedFromTable(call)))
  );
}

/** A callback's calls count where it is written. */
const helpersOf = (call: Ref<CallNode>): Ref<FunctionNode>[] =>
  isSkipped(call) ? [] : functionsInSight(call).flatMap((fn) => (isCallback(fn) ? [] : alone(fn)));

/** Breadth first, and only until one is found: in most programs that is a step or two away. */
function leadsToOne(start: Ref<FunctionNode>, interest: Interest): boolean {
  const callers = new Map<Summary, Ref<FunctionNode> | undefined>([[summaryOf(start, interest), undefined]]);
  const queue = [start];
  for (const fn of queue) {
    const summary = summaryOf(fn, interest);
    if (summary.leadsToOne === false) continue;
    const calls = summary.leadsToOne ? [] : callsIn(fn).map((node) => refTo(node, fn));
    if (summary.leadsToOne || queue.length > MAX_FUNCTIONS_SEARCHED || calls.some((call) => isOne(call, interest))) {
      for (let on: typeof fn | undefined = fn; on; on = callers.get(summaryOf(on, interest)))
        if (!summaryOf(on, interest).leadsToOne) settle(on, interest, { leadsToOne: true });
      return true;
    }
    for (const helper of calls.flatMap(helpersOf)) {
      if (callers.has(summaryOf(helper, interest))) continue;
      callers.set(summaryOf(helper, interest), fn);
      queue.push(helper);
    }
  }
  for (const fn of queue) if (summaryOf(fn, interest).leadsToOne !== false) settle(fn, interest, { leadsToOne: false });
  return false;
}

const callsOfInterest = attached<FunctionNode, Map<Summary, readonly CallNode[]>>(() => new Map());

/** The calls in a function that matter to any caller, at whatever depth. Each caller looks only at those. */
export function callsThatMatter(fn: Ref<FunctionNode>, interest: Interest): readonly CallNode[] {
  const [own, summary, known] = [alone(fn), summaryOf(fn, interest), callsOfInterest(fn.node)];
  if (summary.leadsToOne === false) return [];
  const matters = (call: Ref<CallNode>): boolean =>
    isOne(call, interest) || helpersOf(call).some((helper) => leadsToOne(helper, interest));
  if (!summary.calls)
    settle(own, interest, { calls: callsIn(own).flatMap((node, at) => (matters(refTo(node, own)) ? at : [])) });
  let calls = known.get(summary);
  if (!calls) {
    // One for each interest is all that a snapshot needs.
    if (known.size > 2) known.clear();
    known.set(summary, (calls = summary.calls?.flatMap((at) => callsIn(own)[at] ?? []) ?? []));
  }
  return calls;
}
