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
    .replace(/^#+ (.*)/gm, (_, title: string) => colors.bold(title))
    .replace(/\*\*(.+?)\*\*/g, (_, text: string) => colors.bold(text))
    .replace(/^[^|\n].*/gm, (line) => paragraph(line, ""));
}
