import { describeFix } from "../check/edits.ts";
import { countLevel, type FileReport, type Message } from "./report.ts";
import { printableJson } from "./terminal.ts";

/** ESLint's array of results, with `related` on each message. */
export function formatJson(reports: readonly FileReport[]): string {
  const results = reports.map((report) => ({
    filePath: report.path,
    messages: report.messages.map(toLintMessage),
    suppressedMessages: report.suppressed.map((message) => ({
      ...toLintMessage(message),
      suppressions: message.justifications.map((justification) => ({ kind: "directive", justification })),
    })),
    errorCount: countLevel([report], "error"),
    fatalErrorCount: report.messages.filter(({ ruleId }) => ruleId === null).length,
    warningCount: countLevel([report], "warn"),
    // These count what `eslint --fix` would change, and our fixes are suggestions.
    fixableErrorCount: 0,
    fixableWarningCount: 0,
    source: report.text,
    usedDeprecatedRules: [],
  }));
  return printableJson(results);
}

function toLintMessage({ ruleId, level, message, line, column, messageId, end, fixes, related }: Message): object {
  const suggestions = fixes.map((fix) => ({
    desc: describeFix(fix),
    fix: { range: [fix.edit.start, fix.edit.end], text: fix.edit.text },
  }));
  return {
    ruleId,
    fatal: ruleId === null || undefined,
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
