import { describeFix } from "../../check/edits.ts";
import { coverageLines, type Outcome } from "../outcome.ts";
import type { Message } from "../report.ts";
import { printable } from "../terminal.ts";
import { pathInRepository } from "./repository.ts";
import { describeNews, describeTotals } from "./totals.ts";

/** One workflow command for each message, which GitHub shows beside the code. */
export function formatGithub(outcome: Outcome): string {
  const { reports, coverage } = outcome;
  const commands = reports.flatMap(({ path, messages }) => messages.map((message) => commandFor(path, message)));
  const [covered, ...missing] = coverageLines(coverage);
  // Nobody reads the log of a green job.
  const notices = missing.map((line) => `::notice title=surefoot::${escapeData(line)}`);
  return [...commands, ...notices, covered, describeTotals(outcome)].join("\n");
}

function commandFor(path: string, said: Message): string {
  const { level, ruleId, message, line, column, end, related, fixes } = said;
  const nameOf = (file: string): string => pathInRepository(file) ?? file;
  // GitHub drops the columns of a range that spans lines.
  const range = !end || end.line === line ? { col: column, endColumn: end?.column } : { endLine: end.line };
  const properties = Object.entries({ file: nameOf(path), line, ...range, title: ruleId ?? "surefoot" })
    .flatMap(([name, value]) => (value === undefined ? [] : `${name}=${escapeProperty(String(value))}`))
    .join(",");
  const lines = [
    `${nameOf(path)}:${line}:${column}: ${message}`,
    ...describeNews(said),
    ...related.map((step, at) => `${at + 1}. ${nameOf(step.filePath)}:${step.line}  ${step.message}`),
    ...fixes.slice(0, 1).map((fix) => `Fix: ${describeFix(fix)}`),
  ];
  return `::${level === "error" ? "error" : "warning"} ${properties}::${escapeData(lines.map(printable).join("\n"))}`;
}

const percentEncoded = (char: string): string => `%${char.charCodeAt(0).toString(16).toUpperCase().padStart(2, "0")}`;

const escapeData = (text: string): string => printable(text.replace(/[%\r\n]/g, percentEncoded));

const escapeProperty = (text: string): string => escapeData(text).replace(/[:,]/g, percentEncoded);
