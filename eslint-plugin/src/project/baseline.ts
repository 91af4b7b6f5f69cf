import { statSync } from "node:fs";
import { dirname } from "node:path";
import { ConfigError } from "./config-error.ts";
import { isRecord } from "./json.ts";
import { pathBelow } from "./paths.ts";
import { readText, withoutBom } from "./read.ts";

// A stored format: see docs/formats.md. One entry to a line, so that git merges it.

export const BASELINE_NAME = "surefoot.baseline.jsonl";
export const BASELINE_VERSION = 2;
const CONFLICT_MARKER = /^([<|=>])\1{6}/;

export interface BaselineEntry {
  /** From the baseline's folder, with forward slashes. */
  readonly file: string;
  readonly rule: string;
  /** Absent in an entry of version 1, which accepts whatever is found at its place. Null for a fault of no effect. */
  readonly effect?: string | null;
  /** Null where no handler leads to the fault. */
  readonly handler?: string | null;
  readonly id: string;
}

/** What a baseline accepts in one file. */
export interface Held {
  /** The ids of version 1. */
  readonly places: Set<string>;
  /** By an effect's id, the handlers that may reach it. */
  readonly effects: Map<string, Set<string | null>>;
  readonly rulesWithEffects: Set<string>;
}

export const isByPlace = ({ effect }: BaselineEntry): boolean => effect === undefined;

/** The findings that a project has accepted for now. */
export interface Baseline {
  readonly path: string;
  readonly entries: readonly BaselineEntry[];
  readonly version: number;
  /** By absolute path. */
  heldFor(file: string): Held | undefined;
}

/** The same name on every system, though macOS may spell an accent as a character of its own. */
export const nameInBaseline = (baselinePath: string, file: string): string | undefined =>
  pathBelow(dirname(baselinePath), file)?.normalize();

// ESLint asks once for each file that it lints.
let last: { readonly stamp: string; readonly baseline: Baseline } | undefined;

/** Throws a ConfigError. With `bothSides`, an unresolved merge is read as the findings of both. */
export function readBaseline(path: string, bothSides = false): Baseline {
  const stats = statSync(path, { bigint: true, throwIfNoEntry: false });
  const stamp = [path, bothSides, stats?.ino, stats?.size, stats?.ctimeNs].join();
  if (last?.stamp === stamp) return last.baseline;

  const { text, refused } = readText(path, Infinity);
  if (text === undefined) throw new ConfigError(path, refused);
  const { version, entries } = parseBaseline(path, text, bothSides);
  const byFile = new Map<string | undefined, Held>();
  for (const entry of entries) {
    const { file, rule, handler = null, id } = entry;
    const held = byFile.get(file) ?? { places: new Set(), effects: new Map(), rulesWithEffects: new Set() };
    byFile.set(file, held);
    if (isByPlace(entry)) held.places.add(id);
    else {
      held.effects.set(id, (held.effects.get(id) ?? new Set()).add(handler));
      held.rulesWithEffects.add(rule);
    }
  }
  last = { stamp, baseline: { path, version, entries, heldFor: (file) => byFile.get(nameInBaseline(path, file)) } };
  return last.baseline;
}

const isTextOrNull = (value: unknown): value is string | null => value === null || typeof value === "string";

/** Throws a ConfigError. */
export function parseBaseline(path: string, text: string, bothSides = false): Pick<Baseline, "version" | "entries"> {
  let latest = 1;
  const entries = withoutBom(text)
    .split(/\r?\n/)
    .flatMap((line, at): BaselineEntry | [] => {
      const fail = (reason: string): never => {
        throw new ConfigError(path, `Line ${at + 1} ${reason}`, { line: at + 1 });
      };
      if (line.trim() === "") return [];
      if (CONFLICT_MARKER.test(line))
        return bothSides ? [] : fail("is part of a merge conflict. `surefoot baseline --prune` resolves it.");
      const { surefootBaseline: version, file, rule, effect, handler, id } = parseLine(line);
      if (version === BASELINE_VERSION) latest = version;
      if (version === 1 || version === BASELINE_VERSION) return [];
      if (version !== undefined)
        return fail(`gives the version ${JSON.stringify(version)}. Upgrade Surefoot to read it.`);
      const isEntry = typeof file === "string" && typeof rule === "string" && typeof id === "string";
      if (isEntry && effect === undefined && handler === undefined) return { file, rule, id };
      if (isEntry && isTextOrNull(effect) && isTextOrNull(handler)) return { file, rule, effect, handler, id };
      return fail('is not a finding: { "file": …, "rule": …, "effect": …, "handler": …, "id": … }.');
    });
  return { version: latest, entries };
}

function parseLine(line: string): Record<string, unknown> {
  try {
    const value: unknown = JSON.parse(line);
    return isRecord(value) ? value : {};
  } catch {
    return {};
  }
}

export const lineOf = ({ file, rule, effect, handler, id }: BaselineEntry): string =>
  JSON.stringify({ file, rule, effect, handler, id });

export const formatBaseline = (version: number, entries: readonly BaselineEntry[]): string =>
  [JSON.stringify({ surefootBaseline: version }), ...[...new Set(entries.map(lineOf))].sort(), ""].join("\n");
