import { describeFix } from "../../check/edits.ts";
import type { FileReport, Message } from "../report.ts";
import { printable } from "../terminal.ts";
import { formatTotals } from "./pretty.ts";
import { pathInRepository } from "./repository.ts";

/** One workflow command for each message, which GitHub shows beside the code. */
export function formatGithub(reports: readonly FileReport[]): string {
  const commands = reports.flatMap(({ path, messages }) => messages.map((message) => commandFor(path, message)));
  return [...commands, formatTotals(reports)].join("\n");
}

function commandFor(path: string, { level, ruleId, message, line, column, end, related, fixes }: Message): string {
  const nameOf = (file: string): string => pathInRepository(file) ?? file;
  // GitHub drops the columns of a range that spans lines.
  const range = !end || end.line === line ? { col: column, endColumn: end?.column } : { endLine: end.line };
  const properties = Object.entries({ file: nameOf(path), line, ...range, title: ruleId ?? "surefoot" })
    .flatMap(([name, value]) => (value === undefined ? [] : `${name}=${escapeProperty(String(value))}`))
    .join(",");
  const lines = [
    `${nameOf(path)}:${line}:${column}: ${message}`,
    ...related.map((step, at) => `${at + 1}. ${nameOf(step.filePath)}:${step.line}  ${step.message}`),
    ...fixes.slice(0, 1).map((fix) => `Fix: ${describeFix(fix)}`),
  ];
  return `::${level === "error" ? "error" : "warning"} ${properties}::${escapeData(lines.map(printable).join("\n"))}`;
}

const percentEncoded = (char: string): string => `%${char.charCodeAt(0).toString(16).toUpperCase().padStart(2, "0")}`;

const escapeData = (text: string): string => printable(text.replace(/[%\r\n]/g, percentEncoded));

const escapeProperty = (text: string): string => escapeData(text).replace(/[:,]/g, percentEncoded);
