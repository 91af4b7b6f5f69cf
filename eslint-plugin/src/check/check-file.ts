import { analyse } from "../analysis/facts.ts";
import type { Asked } from "../project/asked.ts";
import { RULE_PREFIX, type Config } from "../project/config.ts";
import type { ParseResult, ParsedFile } from "../project/parse.ts";
import type { ProjectFiles } from "../project/project.ts";
import { isTestFile } from "../project/test-files.ts";
import type { Finding, Preset, Rule } from "../rules/rule.ts";
import { inlineLevels, justificationsAt } from "./directives.ts";
import { describeFailure } from "./failure.ts";
import { fingerprintsOf } from "./fingerprint.ts";
import { presetLevel } from "./presets.ts";

export interface CheckOptions {
  readonly rules: readonly Rule[];
  readonly preset: Preset;
  readonly config: Config;
  /** See `isTestFile`. */
  readonly looseRoot: string;
}

export interface Problem {
  /** With the `surefoot/` prefix. */
  readonly ruleId: string;
  readonly level: "error" | "warn";
  readonly message: string;
  /** Its `repair()` runs rule code, and so may throw: see `describeFailure`. */
  readonly finding: Finding;
  /** One for each `eslint-disable` comment that silences it. */
  readonly justifications: readonly string[];
  /** See `fingerprintsOf`. */
  readonly id: string;
  readonly isInBaseline: boolean;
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
}

/** Checks one file as ESLint would with our plugin. Never throws. */
export function checkFile(file: ParsedFile, project: ProjectFiles, options: CheckOptions): CheckResult {
  const view = project.viewFrom(file, options.config.vocabulary);
  const all: Problem[] = [];
  let failure: string | undefined;
  if (!isTestFile(file.path, options.looseRoot)) {
    const inline = inlineLevels(file.comments);
    let facts: ReturnType<typeof analyse> | undefined;

    for (const rule of options.rules) {
      const level = inline.get(rule.name) ?? options.config.levels.get(rule.name) ?? presetLevel(rule, options.preset);
      if (level === "off") continue;
      const ruleId = RULE_PREFIX + rule.name;
      try {
        facts ??= analyse(file, view);
        for (const { finding, ...identity } of identified(rule, rule.check(facts, options.preset), options.config)) {
          const justifications = justificationsAt(file, ruleId, finding.place.start);
          all.push({ ruleId, level, message: messageOf(rule, finding), finding, justifications, ...identity });
        }
      } catch (error) {
        failure ??= describeFailure(error);
      }
    }
  }
  all.sort((a, b) => a.finding.place.start - b.finding.place.start);
  return {
    problems: all.filter((problem) => !isSilenced(problem)),
    suppressed: all.filter(isSilenced),
    failure,
    imports: view.imports,
    asked: view.asked,
  };
}

const isSilenced = ({ justifications, isInBaseline }: Problem): boolean => isInBaseline || justifications.length > 0;

/** One rule's findings in one file, each with its id, and with whether the baseline holds that. */
export function identified(
  rule: Rule,
  findings: readonly Finding[],
  { baseline }: Config,
): Pick<Problem, "finding" | "id" | "isInBaseline">[] {
  if (findings.length === 0) return [];
  const ids = fingerprintsOf(
    rule.name,
    findings.map(({ place }) => place),
  );
  return findings.map((finding, at) => {
    const id = ids[at] ?? "";
    return { finding, id, isInBaseline: baseline?.idsFor(finding.place.file.path)?.has(id) ?? false };
  });
}

function messageOf(rule: Rule, { messageId, data }: Finding): string {
  const template = rule.messages[messageId];
  if (template === undefined) throw new Error(`${rule.name} has no message "${messageId}"`);
  return template.replace(/\{\{([^{}]+)\}\}/g, (placeholder, name: string) => data[name.trim()] ?? placeholder);
}
