// The yardstick: ESLint with the TypeScript parser and no rules, on a JSON list of files. Prints how many it linted.
import { readFileSync } from "node:fs";
import { parse } from "node:path";
import parser from "@typescript-eslint/parser";
import { ESLint } from "eslint";

const files = JSON.parse(readFileSync(process.argv[2], "utf8"));
const eslint = new ESLint({
  cwd: parse(files[0] ?? process.cwd()).root,
  overrideConfigFile: true,
  overrideConfig: { files: ["**/*.{js,jsx,mjs,cjs,ts,tsx,mts,cts}"], languageOptions: { parser } },
  allowInlineConfig: false,
  warnIgnored: false,
  passOnNoPatterns: true,
});
console.log((await eslint.lintFiles(files)).length);
