import type { AST, Rule as ESLintRule } from "eslint";
import type { Place } from "../analysis/source.ts";
import { editable } from "../check/edits.ts";
import { describeFailure } from "../check/failure.ts";
import { identified } from "../check/identity.ts";
import { rulePageUrl } from "../package-info.ts";
import { positionAt } from "../project/lines.ts";
import type { ProjectView } from "../project/project.ts";
import type { Finding, Rule } from "../rules/rule.ts";
import { sessionOf, type Session } from "./session.ts";
import { noteWork } from "./surroundings.ts";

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
    const [facts, held] = [session.facts(), session.config.baseline?.heldFor(session.file.path)];
    for (const { finding, isInBaseline } of identified(rule.name, rule.check(facts, session.preset), facts, { held }))
      if (!isInBaseline) context.report(toReport(finding, session));
  } catch (error) {
    if (!session.hasReportedFailure)
      context.report({ message: describeFailure(error), loc: locationOf({ file: session.file, start: 0, end: 0 }) });
    session.hasReportedFailure = true;
  }
  warnOfRefusedImports(session.view);
  noteWork();
}

function toReport(finding: Finding, session: Session): ESLintRule.ReportDescriptor {
  const { messageId, data, place } = finding;
  const repair = finding.repair();
  const { refused } = editable(repair, place.file.path, () => "ESLint cannot: run `surefoot fix`, or use the editor.");
  // Not in the message, which is the same in all three front ends.
  if (refused && !repair.refused) warn(`${place.file.path}:${positionAt(place.file, place.start).line}: ${refused}`);
  const suggest = session.suggest(repair.fixes).map(({ desc, fix }) => ({ desc, fix: () => fix }));
  return { messageId, data, loc: locationOf(place), suggest };
}

function locationOf({ file, start, end }: Place): AST.SourceLocation {
  const from = positionAt(file, start);
  const to = positionAt(file, end);
  return { start: { line: from.line, column: from.column - 1 }, end: { line: to.line, column: to.column - 1 } };
}

const warnings = new Set<string>();

function warn(text: string): void {
  if (warnings.size < warnings.add(text).size) process.emitWarning(text, "Surefoot");
}

/** ESLint reports syntax errors itself, but knows nothing of our limits. */
function warnOfRefusedImports({ imports }: ProjectView): void {
  for (const [path, { error }] of imports) {
    if (error && error.text === undefined) warn(`Imports from ${path} are not followed. ${error.message}`);
  }
}
