// Writes each list of the rules from the rules themselves. With `--check`, fails if one is out of date.
import { readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { format, resolveConfig } from "prettier";
import { rules } from "../eslint-plugin/src/rules/index.ts";
import type { Rule } from "../eslint-plugin/src/rules/rule.ts";

/** `old` matches the lines that are there now. */
const LISTS: readonly { file: string; old: RegExp; line: (rule: Rule) => string; between: string }[] = [
  {
    file: "README.md",
    old: /(^\| \[[a-z-]+\]\(docs\/rules\/.*\n)+/m,
    line: ({ name, level, summary }) =>
      `| [${name}](docs/rules/${name}.md) | ${level} | ${summary.reports} | ${summary.repair} |`,
    between: "\n",
  },
  {
    file: "surefoot.schema.json",
    old: /(^ +"[a-z-]+": \{ "\$ref": "#\/definitions\/level" \},?\n)+/m,
    line: ({ name }) => `"${name}": { "$ref": "#/definitions/level" }`,
    between: ",\n",
  },
  {
    file: "docs/eslint.md",
    old: /(?<="jsPlugins".*\n.*\n)(^ +"surefoot\/.*\n)+/m,
    line: ({ name, level }) => `    "surefoot/${name}": "${level}"`,
    between: ",\n",
  },
];

for (const { file, old, line, between } of LISTS) {
  const filepath = fileURLToPath(new URL(`../${file}`, import.meta.url));
  const text = readFileSync(filepath, "utf8");
  if (!old.test(text)) throw new Error(`${file} has no list of the rules.`);
  const listed = text.replace(old, () => `${rules.map(line).join(between)}\n`);
  const wanted = await format(listed, { ...(await resolveConfig(filepath)), filepath });
  if (!process.argv.includes("--check")) writeFileSync(filepath, wanted);
  else if (wanted !== text) throw new Error(`The rules in ${file} are out of date. Run \`npm run rule-lists\`.`);
}
