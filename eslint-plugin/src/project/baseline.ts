import { statSync } from "node:fs";
import { dirname } from "node:path";
import { ConfigError } from "./config-error.ts";
import { isRecord } from "./json.ts";
import { pathBelow } from "./paths.ts";
import { readText, withoutBom } from "./read.ts";

// A stored format: see docs/ci.md. One finding to a line, so that git merges it.

export const BASELINE_NAME = "surefoot.baseline.jsonl";
const VERSION = 1;
const CONFLICT_MARKER = /^([<|=>])\1{6}/;

export interface BaselineEntry {
  /** From the baseline's folder, with forward slashes. */
  readonly file: string;
  readonly rule: string;
  /** See `fingerprintsOf`. */
  readonly id: string;
}

/** The findings that a project has accepted for now. */
export interface Baseline {
  readonly path: string;
  readonly entries: readonly BaselineEntry[];
  /** The ids that it holds for the file at an absolute path. */
  idsFor(file: string): ReadonlySet<string> | undefined;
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

  const entries = entriesIn(path, bothSides);
  const byFile = new Map<string | undefined, Set<string>>();
  for (const { file, id } of entries) byFile.set(file, (byFile.get(file) ?? new Set<string>()).add(id));
  last = { stamp, baseline: { path, entries, idsFor: (file) => byFile.get(nameInBaseline(path, file)) } };
  return last.baseline;
}

function entriesIn(path: string, bothSides: boolean): BaselineEntry[] {
  const { text, refused } = readText(path, Infinity);
  if (text === undefined) throw new ConfigError(path, refused);
  return withoutBom(text)
    .split(/\r?\n/)
    .flatMap((line, at) => {
      const fail = (reason: string): never => {
        throw new ConfigError(path, `Line ${at + 1} ${reason}`);
      };
      if (line.trim() === "") return [];
      if (CONFLICT_MARKER.test(line))
        return bothSides ? [] : fail("is part of a merge conflict. `surefoot baseline --prune` resolves it.");
      const { surefootBaseline: version, file, rule, id } = parseLine(line);
      if (version === VERSION) return [];
      if (version !== undefined)
        return fail(`gives the version ${JSON.stringify(version)}. Upgrade Surefoot to read it.`);
      const isEntry = typeof file === "string" && typeof rule === "string" && typeof id === "string";
      return isEntry ? { file, rule, id } : fail('is not a finding: { "file": …, "rule": …, "id": … }.');
    });
}

function parseLine(line: string): Record<string, unknown> {
  try {
    const value: unknown = JSON.parse(line);
    return isRecord(value) ? value : {};
  } catch {
    return {};
  }
}

export function formatBaseline(entries: readonly BaselineEntry[]): string {
  const lines = new Set(entries.map(({ file, rule, id }) => JSON.stringify({ file, rule, id })));
  return [JSON.stringify({ surefootBaseline: VERSION }), ...[...lines].sort(), ""].join("\n");
}
