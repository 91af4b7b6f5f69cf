import { analyse } from "../analysis/facts.ts";
import { coverageIn, type FileCoverage } from "../inventory/coverage.ts";
import type { Asked } from "../project/asked.ts";
import { RULE_PREFIX, type Config } from "../project/config.ts";
import type { ParseResult, ParsedFile } from "../project/parse.ts";
import type { ProjectFiles } from "../project/project.ts";
import { isTestFile } from "../project/test-files.ts";
import type { Finding, Preset, Rule } from "../rules/rule.ts";
import { inlineLevels, justificationsAt } from "./directives.ts";
import { describeFailure } from "./failure.ts";
import { identified, type Identified } from "./identity.ts";
import { presetLevel } from "./presets.ts";

export interface CheckOptions {
  readonly rules: readonly Rule[];
  readonly preset: Preset;
  readonly config: Config;
  /** See `isTestFile`. */
  readonly looseRoot: string;
  /** Gives each problem its `reach`. */
  readonly withReach?: boolean;
  /** Gives the result its `coverage`. */
  readonly withCoverage?: boolean;
}

export interface Problem extends Identified {
  /** With the `surefoot/` prefix. */
  readonly ruleId: string;
  readonly level: "error" | "warn";
  readonly message: string;
  /** Its `repair()` runs rule code, and so may throw: see `describeFailure`. */
  readonly finding: Finding;
  /** One for each `eslint-disable` comment that silences it. */
  readonly justifications: readonly string[];
}

export interface CheckResult {
  /** In the order of the text. */
  readonly problems: readonly Problem[];
  /** The problems that comments or the baseline silence. */
  readonly suppressed: readonly Problem[];
  /** Set when a rule threw: the problems are then those of the other rules. */
  readonly failure?: string;
  /** By real path, the files that the result depends on. */
  readonly imports: ReadonlyMap<string, ParseResult>;
  readonly asked: Asked;
  /** `coverageOf` sums these up. */
  readonly coverage?: FileCoverage;
}

/** Checks one file as ESLint would with our plugin. Never throws. */
export function checkFile(file: ParsedFile, project: ProjectFiles, options: CheckOptions): CheckResult {
  const view = project.viewFrom(file, options.config.vocabulary);
  const all: Problem[] = [];
  let failure: string | undefined;
  let coverage: FileCoverage | undefined;
  if (!isTestFile(file.path, options.looseRoot)) {
    const inline = inlineLevels(file.comments);
    const known = { held: options.config.baseline?.heldFor(file.path), withReach: options.withReach };
    let facts: ReturnType<typeof analyse> | undefined;

    for (const rule of options.rules) {
      const level = inline.get(rule.name) ?? options.config.levels.get(rule.name) ?? presetLevel(rule, options.preset);
      if (level === "off") continue;
      const ruleId = RULE_PREFIX + rule.name;
      try {
        facts ??= analyse(file, view);
        for (const { finding, ...identity } of identified(rule.name, rule.check(facts, options.preset), facts, known)) {
          const justifications = justificationsAt(file, ruleId, finding.place.start);
          all.push({ ruleId, level, message: messageOf(rule, finding), finding, justifications, ...identity });
        }
      } catch (error) {
        failure ??= describeFailure(error);
      }
    }
    try {
      if (options.withCoverage) coverage = (facts ?? analyse(file, view)).answer(coverageIn);
    } catch (error) {
      failure ??= describeFailure(error);
    }
  }
  all.sort((a, b) => a.finding.place.start - b.finding.place.start);
  return {
    problems: all.filter((problem) => !isSilenced(problem)),
    suppressed: all.filter(isSilenced),
    failure,
    imports: view.imports,
    asked: view.asked,
    coverage,
  };
}

const isSilenced = ({ justifications, isInBaseline }: Problem): boolean => isInBaseline || justifications.length > 0;

function messageOf(rule: Rule, { messageId, data }: Finding): string {
  const template = rule.messages[messageId];
  if (template === undefined) throw new Error(`${rule.name} has no message "${messageId}"`);
  return template.replace(/\{\{([^{}]+)\}\}/g, (placeholder, name: string) => data[name.trim()] ?? placeholder);
}
