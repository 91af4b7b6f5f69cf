// A state is a set of facts, each with an amount, so that changes can be added, subtracted and compared.
import { isObject } from "../core/arguments.ts";
import { hasToJson, kindOf } from "../core/kinds.ts";
import { canonicalText } from "../keys/canonical.ts";
import { toJsonValue } from "../results/json-value.ts";

export interface Fact {
  path: string;
  /** The amount of a number is its value, and that of an item is how often its list holds it. Others have 1. */
  kind: "number" | "item" | "value" | "exists";
  value?: unknown;
  amount: number;
}

export type Facts = ReadonlyMap<string, Fact>;
/** What was added, and with negative amounts what was taken away. */
export type Change = Facts;

export const NO_CHANGE: Change = new Map();

/** Sums of decimal fractions differ in their last bits with the order of adding. */
const ROUNDING = 4 * Number.EPSILON;
const LONGEST_TEXT = 160;

export function factsOf(state: unknown): Facts {
  const facts = new Map<string, Fact>();
  const add = (steps: string[], kind: Fact["kind"], value: unknown, amount = 1): void => {
    const key = canonicalText([steps, kind, value], "snapshot");
    facts.set(key, { path: steps.join(".") || "state", kind, value, amount: amountOf(facts, key) + amount });
  };
  const visit = (value: unknown, steps: string[]): void => {
    if (value === undefined) return;
    add(steps, "exists", null);
    if (Number.isFinite(value) || (typeof value === "bigint" && Number.isSafeInteger(Number(value)))) {
      add(steps, "number", null, Number(value));
    } else if (Array.isArray(value) || kindOf(value) === "Set") {
      for (const item of value as Iterable<unknown>) add(steps, "item", item);
    } else if (kindOf(value) === "Map") {
      for (const [name, field] of value as Map<unknown, unknown>) {
        visit(field, [...steps, typeof name === "string" ? name : show(name)]);
      }
    } else if (isObject(value) && kindOf(value) === "Object" && !hasToJson(value)) {
      for (const [name, field] of Object.entries(value)) visit(field, [...steps, name]);
    } else {
      add(steps, "value", value);
    }
  };
  visit(state, []);
  return facts;
}

export function amountOf(facts: Facts, key: string): number {
  return facts.get(key)?.amount ?? 0;
}

export function changeBetween(before: Facts, after: Facts): Change {
  const change = new Map<string, Fact>();
  for (const [key, fact] of new Map([...before, ...after])) {
    const [from, to] = [amountOf(before, key), amountOf(after, key)];
    const isRounding = !Number.isInteger(to - from) && Math.abs(to - from) <= ROUNDING * Math.max(Math.abs(from), 1);
    if (to !== from && !isRounding) change.set(key, { ...fact, amount: to - from });
  }
  return change;
}

export function sumOf(changes: readonly Change[]): Change {
  const sum = new Map<string, Fact>();
  for (const change of changes) {
    for (const [key, fact] of change) sum.set(key, { ...fact, amount: amountOf(sum, key) + fact.amount });
  }
  return changeBetween(NO_CHANGE, sum);
}

/** How many whole `unit`s make `amount`, or 0 if no number of them does. */
export function timesIn(amount: number, unit: number): number {
  const times = Math.round(amount / unit);
  return unit !== 0 && times > 0 && Math.abs(amount / unit - times) < 1e-6 ? times : 0;
}

export function includes(whole: Change, part: Change): boolean {
  return [...part].every(([key, { kind, amount }]) =>
    kind === "number" ? timesIn(amountOf(whole, key), amount) > 0 : amountOf(whole, key) / amount >= 1,
  );
}

export function describeChange(facts: Iterable<Fact>): string {
  const all = [...facts];
  const telling = all.some(({ kind }) => kind !== "exists") ? all.filter(({ kind }) => kind !== "exists") : all;
  const assigned = new Set(telling.filter(({ amount }) => amount > 0).map(({ path }) => path));
  const shown = telling.filter(({ kind, amount, path }) => kind !== "value" || amount > 0 || !assigned.has(path));
  return shown.map(describeFact).join("; ") || "nothing";
}

function describeFact({ path, kind, value, amount }: Fact): string {
  const sign = amount > 0 ? "+" : "-";
  const size = Number(Math.abs(amount).toPrecision(15));
  if (kind === "number") return `${path} ${sign} ${size}`;
  if (kind === "item") return `${path} ${sign} ${size > 1 ? `${size} × ` : ""}${show(value)}`;
  if (kind === "value") return `${path} ${amount > 0 ? "=" : "≠"} ${show(value)}`;
  return `${path} ${amount > 0 ? "added" : "removed"}`;
}

export function show(value: unknown): string {
  const text = JSON.stringify(toJsonValue(value)) ?? "nothing";
  return text.length > LONGEST_TEXT ? `${text.slice(0, LONGEST_TEXT).replace(/[\ud800-\udbff]$/, "")}…` : text;
}
