// Compares what was intended, what was claimed and what changed. A run is sound if its end state is one that doing
// each task at most once, one after another, would give, and its claims agree. Otherwise the nearest such story
// explains the difference.
import {
  amountOf,
  changeBetween,
  describeChange,
  includes,
  NO_CHANGE,
  sumOf,
  timesIn,
  type Change,
  type Fact,
} from "./changes.ts";
import type { CheckedWorld } from "./checked-world.ts";
import { deniesChange } from "./claims.ts";
import type { Call, History } from "./history.ts";
import type { Counts } from "./types.ts";

export interface Violation {
  kind: keyof Counts;
  text: string;
}

export interface Verdict {
  intended: Change;
  completed: boolean;
  violations: Violation[];
}

interface Step {
  task: number;
  /** What the task should change at this point of the story. */
  due: Change;
  /** What it would have changed at the start. */
  atStart: Change;
}

/** One fact that is not as the story has it. */
interface Deviation {
  kind: Exclude<keyof Counts, "falseClaims">;
  key: string;
  fact: Fact;
  times: number;
  /** The task whose change was repeated, lost or out of date. */
  task?: number;
}

export async function judge(history: History, world: CheckedWorld): Promise<Verdict> {
  const { inputs, start, base, end, calls } = history;
  const orders = inputs.length === 1 ? [[0], []] : [[0, 1], [1, 0], [0], [1], []];
  const claimed = calls.filter(({ claim }) => claim?.outcome === "applied").map(({ task }) => task);
  const verdicts: Verdict[] = [];
  for (const order of orders.filter((tasks) => claimed.every((task) => tasks.includes(task)))) {
    const steps: Step[] = [];
    let state = base;
    for (const task of order) {
      const [next, alone] = [await world.expected(state, inputs[task]), await world.expected(start, inputs[task])];
      steps.push({
        task,
        due: changeBetween(state.facts, next.facts),
        atStart: changeBetween(start.facts, alone.facts),
      });
      state = next;
    }
    const interference = changeBetween(start.facts, base.facts);
    const deviations = [...changeBetween(state.facts, end.facts)].map(([key, fact]) =>
      explain(key, fact, steps, interference),
    );
    const intended = changeBetween(base.facts, state.facts);
    verdicts.push({
      intended,
      completed: order.length === inputs.length && isDone(intended, deviations),
      violations: [...wrongWrites(deviations, history), ...falseClaims(steps, deviations, history)],
    });
  }
  const nearest = verdicts.reduce((best, next) => (next.violations.length < best.violations.length ? next : best));
  const done = nearest.completed ? nearest : verdicts.find(({ completed }) => completed);
  return {
    violations: nearest.violations,
    completed: done !== undefined,
    intended: (done ?? verdicts[0] ?? nearest).intended,
  };
}

function explain(key: string, fact: Fact, steps: readonly Step[], interference: Change): Deviation {
  const fits = (unit: number): number =>
    fact.kind === "number" ? timesIn(fact.amount, unit) : fact.amount * unit > 0 ? Math.abs(fact.amount) : 0;
  const readings: [Deviation["kind"], (step: Step) => number][] = [
    ["staleWrites", ({ due, atStart }) => amountOf(atStart, key) - amountOf(due, key)],
    ["duplicateWrites", ({ due }) => amountOf(due, key)],
    ["lostWrites", ({ due }) => -amountOf(due, key)],
  ];
  for (const [kind, unitOf] of readings) {
    for (const step of steps) {
      const times = fits(unitOf(step));
      if (times > 0) return { kind, key, fact, times, task: step.task };
    }
  }
  const isErased = fact.kind === "item" && fact.amount < 0;
  if (isErased || fits(-amountOf(interference, key)) > 0) return { kind: "lostWrites", key, fact, times: 1 };
  return { kind: "phantomWrites", key, fact, times: fact.kind === "item" ? Math.abs(fact.amount) : 1 };
}

/** A task that should change nothing is done by changing nothing. Any other is done if no part of it is missing. */
function isDone(intended: Change, deviations: readonly Deviation[]): boolean {
  if (intended.size === 0) return deviations.length === 0;
  return deviations.every(({ kind, key, fact }) => {
    const due = amountOf(intended, key);
    return due === 0 || (fact.amount * due > 0 && kind !== "phantomWrites");
  });
}

/** One write can leave many facts wrong, and counts once. A loss counts once for each author whose change is gone. */
function wrongWrites(deviations: readonly Deviation[], { writes }: History): Violation[] {
  const groups = new Map<string, { kind: Deviation["kind"]; facts: Fact[] }>();
  const causesOf = ({ kind, key, fact, times, task }: Deviation): unknown[] => {
    if (kind === "lostWrites") return [task];
    const culprits = writes.flatMap(({ change }, index) => (amountOf(change, key) * fact.amount > 0 ? [index] : []));
    return culprits.slice(-times);
  };
  const blamed = deviations.map((deviation) => ({ ...deviation, causes: causesOf(deviation) }));
  for (const { kind, fact, causes } of blamed.toSorted((a, b) => b.causes.length - a.causes.length)) {
    const keys = causes.map((cause) => `${kind} ${String(cause)}`);
    // A fact that is missing has no write of its own: it belongs to the write that came in its place.
    if (keys.length === 0) keys.push([...groups].find(([, group]) => group.kind === kind)?.[0] ?? kind);
    const amount = (kind === "lostWrites" ? -fact.amount : fact.amount) / keys.length;
    for (const key of keys) groups.set(key, { kind, facts: [...(groups.get(key)?.facts ?? []), { ...fact, amount }] });
  }
  return [...groups.values()].map(({ kind, facts }) => ({ kind, text: describeChange(facts) }));
}

function falseClaims(steps: readonly Step[], deviations: readonly Deviation[], history: History): Violation[] {
  const { calls, writes, start } = history;
  const has = (kind: Deviation["kind"], { task }: Step): boolean =>
    deviations.some((deviation) => deviation.kind === kind && deviation.task === task);
  const holds = (step: Step): boolean => step.due.size > 0 && !has("lostWrites", step);

  /** A change that was made and then overwritten, or that someone else made, was truly reported. */
  function onceHeld(step: Step): boolean {
    const accumulates = [...step.atStart.values()].some(({ kind }) => kind === "item" || kind === "number");
    if (accumulates && steps.some((other) => other !== step && includes(other.due, step.atStart))) return false;
    const states = [history.base, ...writes.map(({ after }) => after)];
    return (
      states.some(({ facts }) => includes(changeBetween(start.facts, facts), step.atStart)) ||
      writes.some(({ change }) => step.due.size > 0 && includes(change, step.due))
    );
  }

  function whyFalse(call: Call): string | undefined {
    if (!call.claim) return undefined;
    const step = steps.find(({ task }) => task === call.task);
    const own = sumOf(writes.map(({ by, change }) => (by === call ? change : NO_CHANGE)));
    if (deniesChange(call.claim)) {
      if (own.size > 0) return `it made this change: ${describeChange(own.values())}`;
      const tries = calls.filter(({ task }) => task === call.task);
      const isUnowned = writes.some(({ by, change }) => by === undefined && change.size > 0);
      const allDeny = tries.every(({ claim }) => claim && deniesChange(claim));
      return isUnowned && allDeny && step && holds(step) && call === tries[0] ? "the change was made" : undefined;
    }
    if (call.claim.outcome !== "applied" || !step) return undefined;
    if (own.size > 0 && writes.slice(0, call.answeredAfter).every(({ change }) => change.size === 0)) {
      return "its write had not landed yet";
    }
    return holds(step) || has("staleWrites", step) || onceHeld(step) ? undefined : "the change was not made";
  }

  return calls.flatMap((call) => {
    const why = whyFalse(call);
    return why ? [{ kind: "falseClaims", text: `call ${call.number} claimed ${call.claim?.outcome}, but ${why}` }] : [];
  });
}
