import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import ignore from "ignore";
import type { Vocabulary } from "../catalog/vocabulary.ts";
import { BASELINE_NAME, readBaseline, type Baseline } from "./baseline.ts";
import { ConfigError, type ConfigPlace } from "./config-error.ts";
import { isRecord } from "./json.ts";
import { findUp, pathBelow } from "./paths.ts";
import { readSource, withoutBom } from "./read.ts";
import { VOCABULARY_SETTINGS, vocabularyOf } from "./vocabulary.ts";

export const CONFIG_NAME = "surefoot.config.json";
export const RULE_PREFIX = "surefoot/";
export const LEVELS = ["off", "warn", "error"] as const;
export type Level = (typeof LEVELS)[number];

const SETTINGS = ["rules", "ignores", ...VOCABULARY_SETTINGS];

export interface Config {
  /** By rule name, without the prefix. */
  readonly levels: ReadonlyMap<string, Level>;
  readonly vocabulary?: Vocabulary;
  readonly baseline?: Baseline;
  readonly ignores: (path: string, isFolder?: boolean) => boolean;
}

export const NO_CONFIG: Config = { levels: new Map(), ignores: () => false };

export function withoutPrefix(ruleId: string): string {
  return ruleId.startsWith(RULE_PREFIX) ? ruleId.slice(RULE_PREFIX.length) : ruleId;
}

/** The configuration that holds in a folder: the nearest file, alone, and the nearest baseline. Throws a ConfigError. */
export type ConfigFinder = (folder: string) => Config;

interface FinderOptions {
  readonly baseline?: boolean;
  /** With this, a bad file is passed over and the other still holds. A baseline in a merge conflict holds both sides. */
  readonly onBad?: (error: ConfigError) => void;
}

/** A finder remembers what it has read: make a new one to see changes. */
export function createConfigFinder(
  ruleNames: readonly string[],
  { baseline = true, onBad }: FinderOptions = {},
): ConfigFinder {
  const known = new Map<string, Config>();
  function tried<T>(read: () => T, report = onBad): T | undefined {
    try {
      return read();
    } catch (error) {
      if (!report || !(error instanceof ConfigError)) throw error;
      report(error);
      return undefined;
    }
  }
  const baselineAt = (path: string): Baseline | undefined =>
    tried(() => readBaseline(path)) ??
    tried(
      () => readBaseline(path, true),
      () => undefined,
    );
  function baselineAbove(folder: string): Baseline | undefined {
    const path = baseline ? findUp(folder, [BASELINE_NAME]) : undefined;
    return path === undefined ? undefined : baselineAt(path);
  }
  return function configIn(folder: string): Config {
    let config = known.get(folder);
    if (!config) {
      const [path, baselinePath] = [join(folder, CONFIG_NAME), join(folder, BASELINE_NAME)];
      if (existsSync(path))
        config = { ...(tried(() => readConfig(path, ruleNames)) ?? NO_CONFIG), baseline: baselineAbove(folder) };
      else config = dirname(folder) === folder ? NO_CONFIG : configIn(dirname(folder));
      if (baseline && existsSync(baselinePath)) config = { ...config, baseline: baselineAt(baselinePath) };
      known.set(folder, config);
    }
    return config;
  };
}

function readConfig(path: string, ruleNames: readonly string[]): Config {
  const { text, refused } = readSource(path);
  if (text === undefined) throw new ConfigError(path, refused);
  return parseConfig(path, text, ruleNames);
}

/** Throws a ConfigError. */
export function parseConfig(path: string, text: string, ruleNames: readonly string[]): Config {
  function fail(cause: string, place?: ConfigPlace): never {
    throw new ConfigError(path, cause, place);
  }

  let json: unknown;
  try {
    json = JSON.parse(withoutBom(text));
  } catch (error) {
    fail(`This is not valid JSON: ${(error as SyntaxError).message}`);
  }
  if (!isRecord(json)) fail('Expected an object, such as { "rules": {}, "ignores": [] }.', { keys: [] });
  const stranger = Object.keys(json).find((key) => key !== "$schema" && !SETTINGS.includes(key));
  if (stranger !== undefined)
    fail(`Unknown setting "${stranger}". The settings are: ${SETTINGS.join(", ")}.`, {
      keys: [stranger],
      isName: true,
    });

  const { rules = {}, ignores = [] } = json;
  if (!isRecord(rules)) fail('"rules" must be an object that gives rule names a level.', { keys: ["rules"] });
  const levels = new Map<string, Level>();
  for (const [id, value] of Object.entries(rules)) {
    const keys = ["rules", id];
    if (!ruleNames.includes(withoutPrefix(id)))
      fail(`Unknown rule "${id}". The rules are: ${ruleNames.join(", ")}.`, { keys, isName: true });
    const level = LEVELS.find((level) => level === value);
    if (!level) fail(`The level of "${id}" is ${JSON.stringify(value)}. Use "off", "warn" or "error".`, { keys });
    levels.set(withoutPrefix(id), level);
  }

  if (!Array.isArray(ignores) || !ignores.every((pattern) => typeof pattern === "string")) {
    const within = Array.isArray(ignores) ? [ignores.findIndex((pattern) => typeof pattern !== "string")] : [];
    fail('"ignores" must be a list of patterns, written as in .gitignore.', { keys: ["ignores", ...within] });
  }
  // People write "./dist", which matches nothing in a .gitignore.
  const patterns = ignorePatterns(ignores.map((pattern) => pattern.replace(/^(!?)\.\//, "$1/")));
  return {
    levels,
    vocabulary: vocabularyOf(json, fail),
    ignores(file, isFolder) {
      const steps = pathBelow(dirname(path), file);
      return !!steps && patterns.ignores(isFolder ? `${steps}/` : steps);
    },
  };
}

export function ignorePatterns(patterns: string | readonly string[]): ignore.Ignore {
  return ignore({ ignorecase: false, allowRelativePaths: true }).add(patterns);
}
