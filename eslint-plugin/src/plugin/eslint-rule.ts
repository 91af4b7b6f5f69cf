import type { AST, Rule as ESLintRule } from "eslint";
import type { Place } from "../analysis/source.ts";
import { identified } from "../check/check-file.ts";
import { describeFix, editsOf } from "../check/edits.ts";
import { describeFailure } from "../check/failure.ts";
import { rulePageUrl } from "../package-info.ts";
import { positionAt } from "../project/lines.ts";
import type { ProjectView } from "../project/project.ts";
import type { Finding, Rule } from "../rules/rule.ts";
import { sessionOf, type Session } from "./session.ts";

export function toEslintRule(rule: Rule): ESLintRule.RuleModule {
  return {
    meta: {
      type: "problem",
      docs: { description: rule.description, recommended: true, url: rulePageUrl(rule.name) },
      // Never `fixable`: these fixes change behaviour, so `eslint --fix` and fix-on-save must not apply them.
      hasSuggestions: true,
      messages: rule.messages,
      schema: [],
    },
    create(context) {
      const session = sessionOf(context);
      return session.needs(rule) ? { Program: () => report(rule, context, session) } : {};
    },
  };
}

function report(rule: Rule, context: ESLintRule.RuleContext, session: Session): void {
  try {
    for (const { finding, isInBaseline } of identified(
      rule,
      rule.check(session.facts(), session.preset),
      session.config,
    ))
      if (!isInBaseline) context.report(toReport(finding, session));
  } catch (error) {
    if (!session.hasReportedFailure)
      context.report({ message: describeFailure(error), loc: locationOf({ file: session.file, start: 0, end: 0 }) });
    session.hasReportedFailure = true;
  }
  warnOfRefusedImports(session.view);
}

function toReport(finding: Finding, session: Session): ESLintRule.ReportDescriptor {
  const { messageId, data, place } = finding;
  const suggest = finding.fixes().flatMap((fix) => {
    const edit = session.join(editsOf(fix));
    if (!edit) return [];
    const { start, end, text } = edit;
    return { desc: describeFix(fix), fix: (fixer: ESLintRule.RuleFixer) => fixer.replaceTextRange([start, end], text) };
  });
  return { messageId, data, loc: locationOf(place), suggest };
}

function locationOf({ file, start, end }: Place): AST.SourceLocation {
  const from = positionAt(file, start);
  const to = positionAt(file, end);
  return { start: { line: from.line, column: from.column - 1 }, end: { line: to.line, column: to.column - 1 } };
}

const warnedOf = new Set<string>();

/** ESLint reports syntax errors itself, but knows nothing of our limits. */
function warnOfRefusedImports({ imports }: ProjectView): void {
  for (const [path, { error }] of imports) {
    if (!error || error.text !== undefined || warnedOf.has(path)) continue;
    warnedOf.add(path);
    process.emitWarning(`Imports from ${path} are not followed. ${error.message}`, "Surefoot");
  }
}
