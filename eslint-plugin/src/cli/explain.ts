import { rules } from "../rules/index.ts";
import { EXIT_CLEAN } from "./exit.ts";
import { ruleNamed } from "./rule-names.ts";
import { rulePage } from "./rule-page.ts";
import { colors, paragraph } from "./terminal.ts";

/** Prints a rule's page, or with no name the list of rules. */
export function explain(id: string | undefined): number {
  if (id === undefined) {
    for (const { name, level, description } of rules)
      console.log(`${colors.bold(name)} ${colors.dim(`(${level})`)}\n${paragraph(description, "  ")}`);
  } else {
    const page = rulePage(ruleNamed(id).name).trimEnd();
    console.log(
      process.stdout.isTTY
        ? page
            .split(/^```.*\n/m)
            .map(forTerminal)
            .join("")
        : page,
    );
  }
  return EXIT_CLEAN;
}

/** The parts of a page between its fences are prose and code in turn. */
function forTerminal(part: string, at: number): string {
  if (at % 2 === 1) return part.replace(/^.+/gm, (line) => `    ${colors.cyan(line)}`);
  return part
    .replace(/(?<=[^\n|])\n(?![\n|#-]|\d\.|$) */g, " ")
    .replace(/(?:^\|.*\n?)+/gm, fitted)
    .replace(/^#+ (.*)/gm, (_, title: string) => colors.bold(title))
    .replace(/\*\*(.+?)\*\*/g, (_, text: string) => colors.bold(text))
    .replace(/^(- | {4}|(?!\|))(.+)/gm, (_, lead: string, text: string) =>
      paragraph(text, " ".repeat(lead.length)).replace(/^ */, lead),
    );
}

/** A table that is wider than the terminal becomes a list of its rows. */
function fitted(table: string): string {
  const lines = table.trimEnd().split("\n");
  if (lines.every((line) => line.length <= process.stdout.columns)) return table;
  const [headings = [], , ...rows] = lines.map((line) =>
    line
      .slice(1, -1)
      .split(" | ")
      .map((cell) => cell.trim()),
  );
  return rows
    .flatMap((cells) => cells.map((cell, at) => (at === 0 ? `- **${cell}**\n` : `    ${headings[at]}: ${cell}\n`)))
    .join("");
}
