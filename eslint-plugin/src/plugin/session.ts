import { suggester, type Suggester } from "../check/suggestions.ts";
import { surroundingsOf } from "./surroundings.ts";
import { dirname, resolve } from "node:path";
import type { TSESTree } from "@typescript-eslint/utils";
import type { Rule as ESLintRule } from "eslint";
import { analyse, type Facts } from "../analysis/facts.ts";
import type { SourceFile } from "../analysis/source.ts";
import { inlineLevels } from "../check/directives.ts";
import type { Config } from "../project/config.ts";
import { isComponentFile } from "../project/file-kinds.ts";
import { parseSource } from "../project/parse.ts";
import type { ProjectView } from "../project/project.ts";
import { isTestFile } from "../project/test-files.ts";
import type { Preset, Rule } from "../rules/rule.ts";

/** What all our rules share while ESLint lints one file. */
export interface Session {
  readonly file: SourceFile;
  readonly view: ProjectView;
  readonly config: Config;
  readonly preset: Preset;
  /** Whether the rule is on for this file. */
  needs(rule: Rule): boolean;
  facts(): Facts;
  readonly suggest: Suggester;
  /** A failure of the shared analysis reaches every rule, and should be reported once. */
  hasReportedFailure: boolean;
}

let latest: { readonly ast: unknown; readonly session: Session } | undefined;

/** The rules of one file run together. It is told by its tree, because oxlint reuses one context for all files. */
export function sessionOf(context: ESLintRule.RuleContext): Session {
  const ast: unknown = context.sourceCode.ast;
  if (!latest || latest.ast !== ast) {
    // Kept while the next file is parsed, this one's tree would be copied by each collection.
    if (!latest) queueMicrotask(() => (latest = undefined));
    latest = { ast, session: startSession(context) };
  }
  return latest.session;
}

function fileOf(path: string, sourceCode: ESLintRule.RuleContext["sourceCode"]): SourceFile {
  // Each parser of components has a tree of its own kind. A host may also hand over one script without its markup.
  const component = isComponentFile(path) ? parseSource(path, sourceCode.text).file : undefined;
  if (component?.scripts?.length) return component;
  const comments = sourceCode.getAllComments().map(({ range: [start, end] = [0, 0] }) => ({ start, end }));
  return { path, text: sourceCode.text, ast: sourceCode.ast as unknown as TSESTree.Program, comments };
}

function startSession({ cwd, physicalFilename, settings, sourceCode }: ESLintRule.RuleContext): Session {
  const path = resolve(cwd, physicalFilename);
  const file = fileOf(path, sourceCode);
  const { project, configIn } = surroundingsOf(path);
  const config = configIn(dirname(path));
  const view = project.viewFrom(file, config.vocabulary);
  const isSkipped = isTestFile(path, cwd) || config.ignores(path);
  let facts: Facts | undefined;
  return {
    file,
    view,
    config,
    preset: (settings.surefoot as { preset?: unknown } | undefined)?.preset === "strict" ? "strict" : "recommended",
    needs: (rule) =>
      !isSkipped &&
      (config.levels.get(rule.name) !== "off" || inlineLevels(sourceCode.getAllComments()).has(rule.name)),
    facts: () => (facts ??= analyse(file, view)),
    suggest: suggester(file),
    hasReportedFailure: false,
  };
}
