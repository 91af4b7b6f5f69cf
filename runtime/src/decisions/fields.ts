// The `fields` of an observation: what they select, and whether they can ever see a change.
import { isObject } from "../core/arguments.ts";

const MOST_NAMES_SHOWN = 12;

export function select(value: unknown, fields: readonly string[] | undefined): unknown {
  if (!fields || value === null || value === undefined) return value;
  const paths = fields.map((field) => pathOf(field, value));
  return Object.fromEntries(paths.map((path) => [path, follow(value, path.split("."))]));
}

/** A field that matches nothing never changes, so its decision would be fresh for ever. */
export function checkFieldsMatch(name: string, value: unknown, fields: readonly string[]): void {
  const paths = fields.map((field) => pathOf(field, value));
  const gaps = paths.map((path) => gapIn(value, path));
  const nothingMatches = gaps.every(Boolean);
  for (const [index, gap] of gaps.entries()) {
    const field = fields[index] as string;
    if (!gap || field.endsWith("?")) continue;
    const { owner, step, prefix } = gap;
    const names = isObject(owner) ? Object.keys(owner) : [];
    // Beside fields that match, a missing one is often just not set yet. It is a mistake when it looks like one.
    const meant = names.find((other) => isMisspelling(step, other) && !paths.includes(prefix + other));
    if (!nothingMatches && meant === undefined && !Array.isArray(owner)) continue;
    const hint = Array.isArray(owner)
      ? `There is an array there: name an item, as in "${prefix}0.${field.slice(prefix.length)}".`
      : meant !== undefined
        ? `Did you mean "${prefix}${meant}"?`
        : `What is there has ${names.slice(0, MOST_NAMES_SHOWN).join(", ") || "no fields"}.`;
    throw new TypeError(
      `The field "${field}" matches nothing in the input "${name}", so no change would be noticed. ${hint} ` +
        `If the field may be absent, write "${field}?".`,
    );
  }
}

/** The path without the `?` that marks it as optional. A property's own name may also end in one. */
function pathOf(field: string, value: unknown): string {
  if (!field.endsWith("?")) return field;
  const steps = field.split(".");
  const [taken, found] = follow(value, steps);
  return taken === steps.length && found !== undefined ? field : field.slice(0, -1);
}

/** How many steps could be taken, and what lies there. */
function follow(start: unknown, steps: string[]): [number, unknown] {
  let value = start;
  for (const [taken, step] of steps.entries()) {
    if (value === null || value === undefined) return [taken, value];
    const next = (value as Record<string, unknown>)[step];
    // A method's answer could depend on any part of its owner.
    if (typeof next === "function") return [taken, value];
    value = next;
  }
  return [steps.length, value];
}

/** The step at which a path leaves the value's shape. A record that is absent is no such gap. */
function gapIn(start: unknown, path: string): { owner: unknown; step: string; prefix: string } | undefined {
  let [owner, prefix] = [start, ""];
  for (const step of path.split(".")) {
    if (owner === null || owner === undefined || typeof owner === "function") return undefined;
    const object = Object(owner) as Record<string, unknown>;
    if (object[step] === undefined && !(step in object)) {
      // DynamoDB leaves `Item` out when there is none.
      const isAbsentRecord = Array.isArray(owner) ? /^\d+$/.test(step) : step === "Item" && "$metadata" in object;
      return isAbsentRecord ? undefined : { owner, step, prefix };
    }
    [owner, prefix] = [object[step], `${prefix}${step}.`];
  }
  return undefined;
}

/** The same but for case and underscores, or for one letter that is added, dropped, changed or swapped. */
function isMisspelling(written: string, name: string): boolean {
  const [a = "", b = ""] = [written, name].map((text) => text.toLowerCase().replace(/[_-]/g, ""));
  if (a === b) return true;
  // "line1" and "line2", or "x" and "y", are two fields.
  if (Math.max(a.length, b.length) < 4 || /\d/.test(a + b)) return false;
  let same = 0;
  while (a[same] === b[same]) same++;
  const restIsEqual = (fromA: number, fromB: number): boolean => a.slice(same + fromA) === b.slice(same + fromB);
  const swapped = a[same] === b[same + 1] && a[same + 1] === b[same] && restIsEqual(2, 2);
  return swapped || restIsEqual(1, 1) || restIsEqual(1, 0) || restIsEqual(0, 1);
}
