import { surroundingsOf } from "./surroundings.ts";
import { dirname, resolve } from "node:path";
import type { TSESTree } from "@typescript-eslint/utils";
import type { Rule as ESLintRule } from "eslint";
import { analyse, type Facts } from "../analysis/facts.ts";
import type { SourceFile } from "../analysis/source.ts";
import { inlineLevels } from "../check/directives.ts";
import type { Demand } from "../check/quiet-files.ts";
import type { Config } from "../project/config.ts";
import type { ProjectView } from "../project/project.ts";
import { isTestFile } from "../project/test-files.ts";
import type { Preset } from "../rules/rule.ts";

/** What all our rules share while ESLint lints one file. */
export interface Session {
  readonly file: SourceFile;
  readonly view: ProjectView;
  readonly config: Config;
  readonly preset: Preset;
  isSilent(ruleName: string): boolean;
  demand(): Demand;
  facts(): Facts;
  /** A failure of the shared analysis reaches every rule, and should be reported once. */
  hasReportedFailure: boolean;
}

let latest: Session | undefined;

/** The rules of one file run together. It is told by its tree, because oxlint reuses one context for all files. */
export function sessionOf(context: ESLintRule.RuleContext): Session {
  const ast: unknown = context.sourceCode.ast;
  if (!latest || latest.file.ast !== ast) latest = startSession(context);
  return latest;
}

function startSession({ cwd, physicalFilename, settings, sourceCode }: ESLintRule.RuleContext): Session {
  const path = resolve(cwd, physicalFilename);
  const file = { path, text: sourceCode.text, ast: sourceCode.ast as unknown as TSESTree.Program };
  const { project, configIn, quietFiles } = surroundingsOf(path);
  const config = configIn(dirname(path));
  const view = project.viewFrom(file, config.vocabulary);
  const isSkipped = isTestFile(path, cwd) || config.ignores(path);
  let facts: Facts | undefined;
  let demand: Demand | undefined = config.vocabulary && "everything";
  return {
    file,
    view,
    config,
    preset: (settings.surefoot as { preset?: unknown } | undefined)?.preset === "strict" ? "strict" : "recommended",
    isSilent: (name) =>
      isSkipped || (config.levels.get(name) === "off" && !inlineLevels(sourceCode.getAllComments()).has(name)),
    demand: () => (demand ??= quietFiles.demandOf(path, file.text, (look) => look(file.ast.body))),
    facts: () => (facts ??= analyse(file, view)),
    hasReportedFailure: false,
  };
}
