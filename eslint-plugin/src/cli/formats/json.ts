import { describeFix, editsOf } from "../../check/edits.ts";
import { staysIn, suggester, type Suggester } from "../../check/suggestions.ts";
import type { Outcome } from "../outcome.ts";
import { countLevel, type FileReport, type Message } from "../report.ts";
import { printableJson } from "../terminal.ts";

/** ESLint's array of results, with `related` on each message, and `refusal` or `fixesAcrossFiles` where it has no suggestion. */
export function formatJson({ reports }: Outcome): string {
  return printableJson(reports.map(toLintResult));
}

function toLintResult(report: FileReport): object {
  const suggest = suggester({ path: report.path, text: report.text ?? "" });
  return {
    filePath: report.path,
    messages: report.messages.map((message) => toLintMessage(report.path, message, suggest)),
    suppressedMessages: report.suppressed.map((message) => ({
      ...toLintMessage(report.path, message, suggest),
      suppressions: [
        ...message.justifications.map((justification) => ({ kind: "directive", justification })),
        ...(message.isInBaseline ? [{ kind: "file", justification: "" }] : []),
      ],
    })),
    errorCount: countLevel([report], "error"),
    fatalErrorCount: report.messages.filter(({ isFatal }) => isFatal).length,
    warningCount: countLevel([report], "warn"),
    // These count what `eslint --fix` would change, and our fixes are suggestions.
    fixableErrorCount: 0,
    fixableWarningCount: 0,
    source: report.text,
    usedDeprecatedRules: [],
  };
}

function toLintMessage(path: string, said: Message, suggest: Suggester): object {
  const { ruleId, isFatal, level, message, line, column, messageId, end, fixes, refusal, related } = said;
  const suggestions = suggest(fixes);
  const acrossFiles = fixes
    .filter((fix) => !staysIn(path, fix))
    .map((fix) => ({
      desc: describeFix(fix),
      edits: fix.files.flatMap((part) =>
        editsOf(part).map(({ start, end, text }) => ({ filePath: part.file.path, range: [start, end], text })),
      ),
    }));
  return {
    ruleId,
    fatal: isFatal,
    severity: level === "error" ? 2 : 1,
    message,
    line,
    column,
    messageId,
    endLine: end?.line,
    endColumn: end?.column,
    suggestions: suggestions.length > 0 ? suggestions : undefined,
    consequence: said.consequence,
    related,
    refusal,
    fixesAcrossFiles: acrossFiles.length > 0 ? acrossFiles : undefined,
  };
}
