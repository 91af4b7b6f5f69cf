import type { Consequence } from "../../catalog/types.ts";
import type { Description } from "../../fixes/fix.ts";
import { withoutPrefix } from "../../project/config.ts";
import type { Position } from "../../project/lines.ts";
import { countLevel, type FileReport, type Message } from "../report.ts";
import { colors, count, paragraph, printable, shownPath } from "../terminal.ts";
import { codeFrame } from "./code-frame.ts";

const WORST_FIRST: readonly Consequence[] = ["money", "message", "record", "file"];

/** A file that could not be checked comes before all, and a finding with no effect of its own counts as a record's. */
const rankOf = ({ isFatal, consequence = "record" }: Message): number =>
  isFatal ? -1 : WORST_FIRST.indexOf(consequence);

/** Each finding with its code, its chain and its fix, the worst first, then the totals. */
export function formatPretty(reports: readonly FileReport[]): string {
  const blocks = reports
    .flatMap(({ path, messages, text }) => {
      const file = text === undefined ? undefined : { text };
      return messages.map((message) => ({ rank: rankOf(message), block: formatMessage(path, message, file) }));
    })
    .sort((a, b) => a.rank - b.rank)
    .map(({ block }) => block);
  return [...blocks, ...formatByRule(reports), [formatTotals(reports), ...fixAdvice(reports)].join("\n")].join("\n\n");
}

export function formatHeading(path: string, message: Message): string {
  const level = message.level === "error" ? colors.red("error") : colors.yellow("warning");
  const rule = message.ruleId === null ? "" : `  ${colors.dim(message.ruleId)}`;
  const consequence = message.consequence ? `  ${colors.cyan(`[${message.consequence}]`)}` : "";
  return `${colors.bold(formatPlace(path, message))}  ${level}${rule}${consequence}`;
}

export function formatFix({ title, unsafe }: Description): string {
  const lines = [paragraph(`${colors.green("Fix:")} ${printable(title)}`, "  ")];
  if (unsafe) lines.push(paragraph(`${colors.yellow("Unsafe:")} ${printable(unsafe)}`, "  "));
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

export function formatTotals(reports: readonly FileReport[]): string {
  if (reports.length === 0) return "No files to check. Ignored files, tests and node_modules are left out.";
  const accepted = reports.flatMap(({ suppressed }) => suppressed).filter(({ isInBaseline }) => isInBaseline).length;
  const found = formatCounts(reports) || (accepted > 0 ? "no new problems" : "no problems");
  return (
    colors.bold(`Checked ${count(reports.length, "file")}: ${found}.`) +
    (accepted > 0 ? ` The baseline hides ${accepted}.` : "")
  );
}

/** A table of the findings by rule, where there are enough to need one. */
function formatByRule(reports: readonly FileReport[]): string[] {
  const findings = reports.flatMap(({ messages }) => messages).filter(({ ruleId }) => ruleId !== null);
  if (findings.length < 2) return [];
  const ruleIds = [...new Set(findings.map(({ ruleId }) => ruleId ?? ""))].sort();
  const rows = ruleIds.map((ruleId) => {
    const own = findings.filter((finding) => finding.ruleId === ruleId);
    const fixes = own.flatMap((finding) => finding.fixes.slice(0, 1));
    const unsafe = fixes.filter((fix) => fix.unsafe).length;
    return { name: withoutPrefix(ruleId), counts: [own.length, fixes.length - unsafe, unsafe] };
  });
  rows.sort((a, b) => (b.counts[0] ?? 0) - (a.counts[0] ?? 0));
  const headings = ["Found", "Safe fix", "Unsafe fix"];
  const width = Math.max(...rows.map(({ name }) => name.length));
  const line = (name: string, cells: readonly (string | number)[]): string =>
    [name.padEnd(width), ...cells.map((cell, at) => String(cell).padStart(headings[at]?.length ?? 0))].join("  ");
  const advice = colors.dim("`surefoot explain RULE` says why, and how to repair it.");
  return [
    [colors.bold(line("Rule", headings)), ...rows.map(({ name, counts }) => line(name, counts)), advice].join("\n"),
  ];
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
