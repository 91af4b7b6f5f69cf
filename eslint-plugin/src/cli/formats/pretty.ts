import { isIncomplete } from "../../fixes/edit/set-up.ts";
import type { Description } from "../../fixes/fix.ts";
import { withoutPrefix } from "../../project/config.ts";
import type { Position } from "../../project/lines.ts";
import { coverageLines, type Outcome } from "../outcome.ts";
import { worstFirst, type FileReport, type Message } from "../report.ts";
import { colors, paragraph, printable, shownPath } from "../terminal.ts";
import { codeFrame } from "./code-frame.ts";
import { describeNews, describeTotals } from "./totals.ts";

export { formatCounts } from "./totals.ts";

/** Each finding with its code, its chain and its fix, the worst first, then the totals. */
export function formatPretty(outcome: Outcome): string {
  const { reports, coverage, change } = outcome;
  const blocks = worstFirst(reports).map(({ report, message }) => formatMessage(report, message));
  const gone = worstFirst(change?.gone ?? []).map(
    ({ report, message }) =>
      `${colors.green("Gone:")} ${formatHeading(report.path, message)}\n${paragraph(printable(message.message), "  ")}`,
  );
  const totals = [
    ...(reports.length > 0 || coverage.ignoredPaths > 0 ? coverageLines(coverage) : []).map((line) =>
      paragraph(line, ""),
    ),
    describeTotals(outcome, colors.bold),
    ...fixAdvice(reports),
  ];
  return [...blocks, ...gone, ...formatByRule(reports), totals.join("\n")].join("\n\n");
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

const hasText = (report: FileReport): report is FileReport & { text: string } => report.text !== undefined;

function formatMessage(report: FileReport, message: Message): string {
  const said = [message.message, ...describeNews(message)].map((line) => paragraph(printable(line), "  "));
  const parts = [[formatHeading(report.path, message), ...said].join("\n")];
  if (hasText(report)) parts.push(codeFrame(report, message, message.end).replace(/^/gm, "  "));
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
  const incomplete = preferred.filter(isIncomplete).length;
  const unsafe = preferred.length - safe - incomplete;
  return [
    ...(safe > 0 ? [`\`surefoot fix\` repairs ${safe}.`] : []),
    ...(unsafe > 0 ? [`\`surefoot fix --unsafe\` repairs ${unsafe}${safe > 0 ? " more" : ""}.`] : []),
    ...(incomplete > 0 ? [`A store, a scope or the runtime is missing for ${incomplete}: run \`surefoot init\`.`] : []),
  ];
}
