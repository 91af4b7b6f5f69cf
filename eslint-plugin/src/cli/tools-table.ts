import stringWidth from "string-width";
import type { Verdict } from "../inventory/verdict.ts";
import type { ListedTool } from "../check/list-tools.ts";
import { describeEffects, shortened, UNNAMED_TOOL } from "../check/tool-words.ts";
import type { Position } from "../project/lines.ts";
import { colors, count, paragraph, printable, shownPath } from "./terminal.ts";

export interface FilePosition extends Position {
  readonly filePath: string;
}

export type Row = ListedTool<FilePosition>;

const HEADINGS = ["Tool", "Place", "Keyed", "Versioned", "Structured", "Effects"];
const MAX_CALLS_SHOWN = 3;
const SHOWN: Record<Verdict, string> = {
  yes: colors.green("yes"),
  no: colors.red("no"),
  unknown: colors.yellow("unknown"),
  "n/a": colors.dim("n/a"),
};

export function formatTools(tools: readonly Row[], files: number): string {
  if (tools.length === 0) return `No tools found in ${count(files, "file")}.`;
  const rows = [HEADINGS.map(colors.bold), ...tools.map(cellsOf)];
  const widths = HEADINGS.map((_, at) => rows.reduce((most, row) => Math.max(most, stringWidth(row[at] ?? "")), 0));
  const padded = (cell: string, at: number): string => cell + " ".repeat((widths[at] ?? 0) - stringWidth(cell));
  const lines = rows.map((row) => row.map(padded).join("  ").trimEnd());
  const fits = lines.every((line) => stringWidth(line) <= (process.stdout.columns || Infinity));
  return [...(fits ? lines : rows.slice(1).map(stacked)), "", formatTotals(tools)].join("\n");
}

/** A row on lines of its own, for a terminal that is narrower than the table. */
function stacked([name, place, keyed, versioned, structured, effects = ""]: readonly string[]): string {
  const verdicts = `  keyed: ${keyed}, versioned: ${versioned}, structured: ${structured}`;
  const judged = [keyed, versioned, structured].some((verdict) => verdict !== SHOWN["n/a"]);
  return [`${colors.bold(name)}  ${place}`, paragraph(effects, "  "), ...(judged ? [verdicts] : [])].join("\n");
}

function cellsOf(tool: Row): string[] {
  return [
    printable(shortened(tool.name ?? UNNAMED_TOOL)),
    colors.dim(`${shownPath(tool.at.filePath)}:${tool.at.line}`),
    ...[tool.keyed, tool.versioned, tool.structured].map((verdict) => SHOWN[verdict]),
    printable(describeEffects(tool, MAX_CALLS_SHOWN)),
  ];
}

export function formatTotals(rows: readonly Row[]): string {
  const tools = rows.filter(({ isToolSet }) => !isToolSet);
  const sets = rows.length > tools.length ? ` ${count(rows.length - tools.length, "tool set")} not looked into.` : "";
  const acting = tools.filter(({ effects }) => effects.length > 0).length;
  const untraced = tools.filter(({ untraced }) => untraced.length > 0).length;
  const readOnly = tools.filter(({ effects, untraced }) => effects.length + untraced.length === 0).length;
  return `${count(tools.length, "tool")}: ${acting} with effects, ${readOnly} read-only, ${untraced} not fully traced.${sets}`;
}
