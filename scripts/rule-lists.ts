// Writes each list of the rules from the rules themselves. With `--check`, fails if one is out of date.
import { existsSync, readFileSync, readdirSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { format, resolveConfig } from "prettier";

import { FAMILIES, type Rule } from "../eslint-plugin/src/rules/rule.ts";

const pathOf = (file: string): string => fileURLToPath(new URL(`../${file}`, import.meta.url));

async function write(file: string, text: string): Promise<void> {
  const filepath = pathOf(file);
  const wanted = await format(text, { ...(await resolveConfig(filepath)), filepath });
  if (!process.argv.includes("--check")) writeFileSync(filepath, wanted);
  else if (wanted !== readFileSync(filepath, "utf8"))
    throw new Error(`The rules in ${file} are out of date. Run \`npm run rule-lists\`.`);
}

const FOLDER = "eslint-plugin/src/rules";
const names = readdirSync(pathOf(FOLDER), { withFileTypes: true })
  .flatMap((entry) => (entry.isDirectory() ? entry.name : []))
  .sort();
const exportOf = (name: string): string => name.replace(/-(.)/g, (_, letter: string) => letter.toUpperCase());

const rules: Rule[] = [];
for (const name of names) {
  const rule: Rule | undefined = (await import(`../${FOLDER}/${name}/rule.ts`))[exportOf(name)];
  if (rule?.name !== name)
    throw new Error(`${FOLDER}/${name}/rule.ts must export the rule "${name}" as ${exportOf(name)}.`);
  if (!existsSync(pathOf(`docs/rules/${name}.md`)))
    throw new Error(`The rule has no page: write docs/rules/${name}.md.`);
  rules.push(rule);
}
rules.sort((a, b) => FAMILIES.indexOf(a.family) - FAMILIES.indexOf(b.family));

await write(
  `${FOLDER}/index.ts`,
  `// Written by \`npm run rule-lists\`.
${names.map((name) => `import { ${exportOf(name)} } from "./${name}/rule.ts";`).join("\n")}
import type { Rule } from "./rule.ts";

export const rules: readonly Rule[] = [${rules.map(({ name }) => exportOf(name)).join()}];
`,
);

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
  const text = readFileSync(pathOf(file), "utf8");
  if (!old.test(text)) throw new Error(`${file} has no list of the rules.`);
  await write(
    file,
    text.replace(old, () => `${rules.map(line).join(between)}\n`),
  );
}
