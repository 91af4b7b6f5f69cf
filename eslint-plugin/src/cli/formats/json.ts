import { describeFix, suggestionJoiner } from "../../check/edits.ts";
import { countLevel, type FileReport, type Message } from "../report.ts";
import { printableJson } from "../terminal.ts";

/** ESLint's array of results, with `related` on each message. */
export function formatJson(reports: readonly FileReport[]): string {
  return printableJson(reports.map(toLintResult));
}

function toLintResult(report: FileReport): object {
  const join = suggestionJoiner(report.text ?? "");
  return {
    filePath: report.path,
    messages: report.messages.map((message) => toLintMessage(message, join)),
    suppressedMessages: report.suppressed.map((message) => ({
      ...toLintMessage(message, join),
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

function toLintMessage(said: Message, join: ReturnType<typeof suggestionJoiner>): object {
  const { ruleId, isFatal, level, message, line, column, messageId, end, fixes, related } = said;
  const suggestions = fixes.flatMap((fix) => {
    const edit = join(fix.edits);
    return edit ? { desc: describeFix(fix), fix: { range: [edit.start, edit.end], text: edit.text } } : [];
  });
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
    related,
  };
}
