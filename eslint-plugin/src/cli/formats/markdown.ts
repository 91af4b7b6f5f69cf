import { describeFix } from "../../check/edits.ts";
import { withoutPrefix } from "../../project/config.ts";
import { coverageLines, type Outcome } from "../outcome.ts";
import { worstFirst, type FileReport, type Message } from "../report.ts";
import { code, prose, section } from "./markdown-text.ts";
import { pathInRepository } from "./repository.ts";
import { describeNews, describeTotals } from "./totals.ts";

export const placeInMarkdown = (path: string, line: number): string =>
  code(`${pathInRepository(path) ?? path}:${line}`);

/** For a comment on a pull request, or a job's summary. */
export function formatMarkdown(outcome: Outcome): string {
  const { reports, coverage, change } = outcome;
  const gone = worstFirst(change?.gone ?? []).map(({ report, message }) => headOf(report, message));
  return [
    "### Surefoot: findings",
    prose(describeTotals(outcome)),
    ...section(
      change ? "New" : "Found",
      worstFirst(reports).map(({ report, message }) => itemOf(report, message)),
    ),
    ...section("Gone", gone),
    ...coverageLines(coverage).map(prose),
  ].join("\n\n");
}

function headOf({ path }: FileReport, { level, line, ruleId, consequence, message }: Message): string {
  const labels = [ruleId && code(withoutPrefix(ruleId)), consequence].filter(Boolean);
  const head = [`**${level === "error" ? "Error" : "Warning"}**`, placeInMarkdown(path, line), ...labels].join(" · ");
  // A parser's message quotes the code in ways of its own.
  return `${head}\\\n${ruleId ? prose(message) : code(message)}`;
}

function itemOf(report: FileReport, message: Message): string {
  const notes = [...describeNews(message), ...message.fixes.slice(0, 1).map((fix) => `Fix: ${describeFix(fix)}`)];
  const steps = message.related.map(
    (step, at) => `${at + 1}. ${placeInMarkdown(step.filePath, step.line)} ${prose(step.message)}`,
  );
  return [[headOf(report, message), ...notes.map(prose)].join("\\\n"), ...steps].join("\n");
}
