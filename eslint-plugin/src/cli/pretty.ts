import type { Position } from "../project/lines.ts";
import { codeFrame } from "./code-frame.ts";
import { countLevel, type FileReport, type Message, type OfferedFix } from "./report.ts";
import { colors, count, paragraph, printable, shownPath } from "./terminal.ts";

/** Each finding with its code, its chain and its fix, then the totals. */
export function formatPretty(reports: readonly FileReport[]): string {
  const blocks = reports.flatMap(({ path, messages, text }) => {
    const file = text === undefined ? undefined : { text };
    return messages.map((message) => formatMessage(path, message, file));
  });
  return [...blocks, [formatTotals(reports), ...fixAdvice(reports)].join("\n")].join("\n\n");
}

export function formatHeading(path: string, message: Message): string {
  const level = message.level === "error" ? colors.red("error") : colors.yellow("warning");
  const rule = message.ruleId === null ? "" : `  ${colors.dim(message.ruleId)}`;
  return `${colors.bold(formatPlace(path, message))}  ${level}${rule}`;
}

export function formatFix({ title, unsafe, note }: Omit<OfferedFix, "edit">): string {
  const lines = [paragraph(`${colors.green("Fix:")} ${printable(title)}`, "  ")];
  if (unsafe) lines.push(paragraph(`${colors.yellow("Unsafe:")} ${printable(unsafe)}`, "  "));
  if (note) lines.push(paragraph(`${colors.cyan("Note:")} ${printable(note)}`, "  "));
  return lines.join("\n");
}

/** "2 errors and 1 warning", or nothing when there are neither. */
export function formatCounts(reports: readonly FileReport[]): string {
  const [errors, warnings] = [countLevel(reports, "error"), countLevel(reports, "warn")];
  return [...(errors ? [count(errors, "error")] : []), ...(warnings ? [count(warnings, "warning")] : [])].join(" and ");
}

function formatMessage(path: string, message: Message, file: { text: string } | undefined): string {
  const parts = [`${formatHeading(path, message)}\n${paragraph(printable(message.message), "  ")}`];
  if (file) parts.push(codeFrame(file, message, message.end).replace(/^/gm, "  "));
  const chain = message.related.map(
    (step, index) => `  ${index + 1}. ${colors.dim(formatPlace(step.filePath, step))}  ${printable(step.message)}`,
  );
  if (chain.length > 0) parts.push(chain.join("\n"));
  if (message.fixes[0]) parts.push(formatFix(message.fixes[0]));
  return parts.join("\n\n");
}

function formatPlace(path: string, { line, column }: Position): string {
  return `${shownPath(path)}:${line}:${column}`;
}

function formatTotals(reports: readonly FileReport[]): string {
  if (reports.length === 0) return "No files to check. Ignored files, tests and node_modules are left out.";
  return colors.bold(`Checked ${count(reports.length, "file")}: ${formatCounts(reports) || "no problems"}.`);
}

function fixAdvice(reports: readonly FileReport[]): string[] {
  const preferred = reports.flatMap(({ messages }) => messages.flatMap(({ fixes }) => fixes.slice(0, 1)));
  const safe = preferred.filter((fix) => !fix.unsafe).length;
  const unsafe = preferred.length - safe;
  return [
    ...(safe > 0 ? [`\`surefoot fix\` repairs ${safe}.`] : []),
    ...(unsafe > 0 ? [`\`surefoot fix --unsafe\` repairs ${unsafe}${safe > 0 ? " more" : ""}.`] : []),
  ];
}
