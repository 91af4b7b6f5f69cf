// The yardstick: ESLint with the TypeScript parser on a JSON list of files, with no rules or with those of a plugin.
import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import parser from "@typescript-eslint/parser";
import { ESLint } from "eslint";

const [list, plugin] = process.argv.slice(2);
const { cwd, files } = JSON.parse(readFileSync(list, "utf8"));
const rules = plugin ? [(await import(pathToFileURL(plugin).href)).default.configs.recommended] : [];
const eslint = new ESLint({
  cwd,
  overrideConfigFile: true,
  overrideConfig: [{ files: ["**/*.{js,jsx,mjs,cjs,ts,tsx,mts,cts}"], languageOptions: { parser } }, ...rules],
  allowInlineConfig: false,
  warnIgnored: false,
  passOnNoPatterns: true,
});
const results = await eslint.lintFiles(files);
const findings = results.flatMap(({ messages }) => messages).filter(({ ruleId }) => ruleId).length;
console.log(JSON.stringify({ files: results.length, findings }));
