import { withoutPrefix } from "../../project/config.ts";
import { coverageLines, type Outcome } from "../outcome.ts";
import { worstFirst, type FileReport, type Message } from "../report.ts";
import { printable, shownPath } from "../terminal.ts";
import { describeNews, describeTotals } from "./totals.ts";

const MAX_SHOWN = 10;

/** For a coding agent, which pays for each word: the worst findings, each with what to do. */
export function formatShort(outcome: Outcome): string {
  const all = worstFirst(outcome.reports);
  return [
    ...all.slice(0, MAX_SHOWN).flatMap(({ report, message }) => linesOf(report, message)),
    ...(all.length > MAX_SHOWN ? [`And ${all.length - MAX_SHOWN} more, which are shown once these are mended.`] : []),
    ...coverageLines(outcome.coverage),
    describeTotals(outcome),
    ...(all.some(({ message }) => message.ruleId)
      ? ["Mend the code, and do not disable the rule. `npx --no surefoot explain RULE` shows a repair."]
      : []),
  ].join("\n");
}

function linesOf({ path }: FileReport, said: Message): string[] {
  const { line, column, level, ruleId, message, related, fixes, refusal } = said;
  const rule = ruleId === null ? "" : ` ${withoutPrefix(ruleId)}`;
  // The edit to be made may lie in a helper.
  const elsewhere = related.findLast(({ filePath }) => filePath !== path);
  const notes = [
    ...describeNews(said),
    ...(elsewhere ? [`See ${shownPath(elsewhere.filePath)}:${elsewhere.line}: ${elsewhere.message}`] : []),
    ...(fixes[0] ? [`Fix: ${fixes[0].title}.`] : refusal ? [`By hand: ${refusal}`] : []),
  ];
  return [
    `${shownPath(path)}:${line}:${column} ${level === "error" ? "error" : "warning"}${rule}: ${printable(message)}`,
    ...notes.map((note) => `  ${printable(note)}`),
  ];
}
