// The yardstick: ESLint with the TypeScript parser on a JSON list of files. It has no rules unless they are asked for.
import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { parseArgs } from "node:util";
import parser from "@typescript-eslint/parser";
import { ESLint } from "eslint";

const { values, positionals } = parseArgs({
  options: { recommended: { type: "boolean" }, plugin: { type: "string" } },
  allowPositionals: true,
});
const { cwd, files } = JSON.parse(readFileSync(positionals[0], "utf8"));
const pattern = "**/*.{js,jsx,mjs,cjs,ts,tsx,mts,cts}";
const eslint = new ESLint({
  cwd,
  overrideConfigFile: true,
  overrideConfig: [
    { files: [pattern], languageOptions: { parser } },
    ...(values.recommended ? (await import("typescript-eslint")).default.configs.recommended : []),
    ...(values.plugin ? [(await import(pathToFileURL(values.plugin).href)).default.configs.recommended] : []),
  ],
  allowInlineConfig: false,
  warnIgnored: false,
  passOnNoPatterns: true,
});
const results = await eslint.lintFiles(files);
const ours = results.flatMap(({ messages }) => messages).filter(({ ruleId }) => ruleId?.startsWith("surefoot/"));
console.log(JSON.stringify({ files: results.length, findings: ours.length }));
