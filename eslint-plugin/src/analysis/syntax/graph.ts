import type { TSESTree } from "@typescript-eslint/utils";
import { attached } from "../attached.ts";
import type { Body, Node } from "./nodes.ts";

// A function, lowered once to its control flow. The functions inside it have graphs of their own.

export interface Event {
  /** `turn` is the end of a loop's body, and `loop` its head. `end` is reached by running off the function's end. */
  readonly kind: "run" | "test" | "switch" | "loop" | "turn" | "try" | "return" | "throw" | "end";
  /** The statement. An arrow function's expression is a `return`. */
  readonly node: Node;
  readonly edges: readonly Edge[];
  /** Edges lead to lower numbers only: going round a loop is left to those who meet a `turn`. */
  readonly number: number;
}

export interface Edge {
  /** `later`: by a way that the graph leaves out, a further turn or a jump through `finally`. */
  readonly kind: "next" | "true" | "false" | "case" | "throw" | "later";
  readonly to: Event;
}

export interface Graph {
  readonly events: readonly Event[];
  readonly entry: Event;
  /** For each statement, its first event, and the one that follows when it ends normally. */
  readonly spans: ReadonlyMap<Node, Span>;
}

export interface Span {
  readonly first: Event;
  readonly next: Event;
}

/** Where `break` and `continue` go. */
interface Target {
  readonly label: string | undefined;
  readonly takesPlainBreak: boolean;
  readonly after: Event;
  readonly turn?: Event;
}

type Loop = Extract<Node, { type: `${"For" | "ForIn" | "ForOf" | "While" | "DoWhile"}Statement` }>;

export const graphOf = attached((body: Body): Graph => {
  const [events, spans, targets] = [[] as Event[], new Map<Node, Span>(), [] as Target[]];

  function add(kind: Event["kind"], node: Node, ...edges: (readonly [Edge["kind"], Event | undefined])[]): Event {
    const present = edges.flatMap(([edge, to]) => (to ? { kind: edge, to } : []));
    const event = { kind, node, edges: present, number: events.length };
    events.push(event);
    return event;
  }

  function lower(node: Node | null, next: Event): Event {
    if (!node) return next;
    const first = firstEventOf(node, next);
    spans.set(node, { first, next });
    return first;
  }

  const lowerAll = (nodes: readonly Node[], next: Event): Event =>
    nodes.reduceRight((after, node) => lower(node, after), next);

  function within<T>(target: Target, lowerBody: () => T): T {
    targets.push(target);
    const result = lowerBody();
    targets.pop();
    return result;
  }

  function firstEventOf(node: Node, next: Event): Event {
    switch (node.type) {
      case "Program":
      case "BlockStatement":
        return lowerAll(node.body, next);
      case "SwitchCase":
        return lowerAll(node.consequent, next);
      case "CatchClause":
        return add("run", node, ["next", lower(node.body, next)]);
      case "IfStatement":
        return add("test", node, ["true", lower(node.consequent, next)], ["false", lower(node.alternate, next)]);
      case "SwitchStatement":
        return lowerSwitch(node, next);
      case "TryStatement": {
        const after = lower(node.finalizer, next);
        const caught = node.handler ? lower(node.handler, after) : undefined;
        const skipped = node.finalizer ? after : undefined;
        return add("try", node, ["next", lower(node.block, after)], ["throw", caught], ["later", skipped]);
      }
      case "ForStatement":
      case "ForInStatement":
      case "ForOfStatement":
      case "WhileStatement":
      case "DoWhileStatement":
        return lowerLoop(node, next);
      case "LabeledStatement":
        return within({ label: node.label.name, takesPlainBreak: false, after: next }, () => lower(node.body, next));
      case "BreakStatement":
      case "ContinueStatement":
        return add("run", node, ["next", targetOf(node)]);
      case "ReturnStatement":
        return add("return", node);
      case "ThrowStatement":
        return add("throw", node);
      default:
        return node === body.body ? add("return", node) : add("run", node, ["next", next]);
    }
  }

  function targetOf({ type, label }: TSESTree.BreakStatement | TSESTree.ContinueStatement): Event | undefined {
    const named = targets.filter((target) => !label || target.label === label.name);
    if (type === "ContinueStatement") return named.findLast(({ turn }) => turn)?.turn;
    return named.findLast(({ takesPlainBreak }) => label ?? takesPlainBreak)?.after;
  }

  function lowerSwitch(node: TSESTree.SwitchStatement, next: Event): Event {
    within({ label: undefined, takesPlainBreak: true, after: next }, () => lowerAll(node.cases, next));
    const cases = node.cases.map((branch) => ["case", spans.get(branch)?.first] as const);
    return add("switch", node, ...cases, ["next", node.cases.every(({ test }) => test) ? next : undefined]);
  }

  function lowerLoop(node: Loop, next: Event): Event {
    const isEndless = "test" in node && (!node.test || (node.test.type === "Literal" && Boolean(node.test.value)));
    const testsLast = node.type === "DoWhileStatement";
    const turn = add("turn", node, [testsLast && !isEndless ? "false" : "later", next]);
    const atTurn = testsLast ? node.test : node.type === "ForStatement" ? node.update : null;
    if (atTurn) spans.set(atTurn, { first: turn, next });
    const label = node.parent.type === "LabeledStatement" ? node.parent.label.name : undefined;
    const first = within({ label, takesPlainBreak: true, after: next, turn }, () => lower(node.body, turn));
    return add("loop", node, ["true", first], ["false", isEndless || testsLast ? undefined : next]);
  }

  const entry = lower(body.type === "Program" ? body : body.body, add("end", body));
  return { events, entry, spans };
});

/** The innermost statement of the graph that holds `node`. Undefined among the parameters. */
export function statementIn({ spans }: Graph, node: Node): Node | undefined {
  let at: Node | null | undefined = node;
  while (at && !spans.has(at)) at = at.parent;
  return at ?? undefined;
}

export const followEdge = ({ edges }: Event, kind: Edge["kind"]): Event | undefined =>
  edges.find((edge) => edge.kind === kind)?.to;

const reachableFrom = attached((start: Event): Uint8Array => {
  const [reached, queue] = [new Uint8Array(start.number + 1), [start]];
  reached[start.number] = 1;
  for (const { edges } of queue) {
    for (const { to } of edges) {
      if (!reached[to.number]) queue.push(to);
      reached[to.number] = 1;
    }
  }
  return reached;
});

/** Whether a run can come from one event to the other without going round a loop. */
export const reaches = (graph: Graph, from: Event, to: Event): boolean =>
  dominates(graph, from, to) || Boolean(reachableFrom(from)[to.number]);

/** Whether every run that comes to `later` has passed `earlier`. */
export function dominates(graph: Graph, earlier: Event, later: Event): boolean {
  const { starts, sizes } = dominatorTreeOf(graph);
  const offset = (starts[later.number] ?? 0) - (starts[earlier.number] ?? 0);
  return offset >= 0 && offset < (sizes[earlier.number] ?? 0);
}

/** Numbered in preorder, so that what an event dominates is one range. */
const dominatorTreeOf = attached(({ events, entry }: Graph) => {
  const root = events.length;
  const [parents, fallbacks] = [new Map<number, number>(), new Map<number, number>()];
  const parentOf = (number: number): number => parents.get(number) ?? fallbacks.get(number) ?? root;
  const meet = (a: number, b: number): number => {
    while (a !== b) [a, b] = a < b ? [parentOf(a), b] : [a, parentOf(b)];
    return a;
  };
  for (const { number, edges } of events.toReversed()) {
    if (number !== entry.number && parentOf(number) === root) continue;
    for (const { kind, to } of edges) {
      if (kind === "later") fallbacks.set(to.number, number);
      else parents.set(to.number, meet(parents.get(to.number) ?? number, number));
    }
  }
  const sizes = Array<number>(root + 1).fill(1);
  for (const { number } of events) sizes[parentOf(number)] = (sizes[parentOf(number)] ?? 0) + (sizes[number] ?? 0);
  const [starts, free] = [Array<number>(root + 1).fill(0), Array<number>(root + 1).fill(1)];
  for (const { number } of events.toReversed()) {
    const start = (starts[number] = free[parentOf(number)] ?? 0);
    free[parentOf(number)] = start + (sizes[number] ?? 0);
    free[number] = start + 1;
  }
  return { starts, sizes };
});
