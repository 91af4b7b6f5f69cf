import js from "@eslint/js";
import { defineConfig, globalIgnores } from "eslint/config";
import globals from "globals";
import tseslint from "typescript-eslint";

// Each layer may import those after it. `docs/architecture.md` says what each is for.
const LAYERS = [
  ["cli", "server", "plugin"],
  ["check"],
  ["inventory"],
  ["rules"],
  ["fixes"],
  ["analysis/keys", "analysis/decisions", "analysis/results", "analysis/handoffs"],
  ["analysis/model"],
  ["analysis/handlers", "analysis/operations"],
  ["analysis/links"],
  ["analysis/values"],
  ["analysis/syntax", "analysis/heuristics"],
  ["catalog"],
];

/** The analysis knows files only through the `Project` interface. */
const layering = LAYERS.slice(1).map((folders, at) => {
  const above = [...LAYERS.slice(0, at + 1).flat(), ...(at > 0 ? ["project"] : [])];
  const regex = `^(\\.\\./)+(analysis/)?(${above.map((folder) => folder.replace("analysis/", "")).join("|")})/`;
  return {
    files: folders.map((folder) => `eslint-plugin/src/${folder}/**`),
    rules: {
      "no-restricted-imports": ["error", { patterns: [{ regex, message: "That layer lies above this one." }] }],
    },
  };
});

export default defineConfig(
  globalIgnores(["**/dist/", "release/"]),
  js.configs.recommended,
  tseslint.configs.strict,
  layering,
  {
    files: ["eslint-plugin/src/{analysis,fixes,rules,inventory,check,cli}/**"],
    ignores: ["eslint-plugin/src/analysis/syntax/nodes.ts"],
    rules: {
      "no-restricted-properties": ["error", { property: "range", message: "Use startOf, endOf or offsetsOf." }],
    },
  },
  { languageOptions: { globals: globals.node } },
  { files: ["test/**"], languageOptions: { globals: globals.mocha } },
  // These are written as users write.
  {
    files: ["test/cases/programs/**", "test/agents/apps/**"],
    rules: { "@typescript-eslint/no-non-null-assertion": "off" },
  },
  {
    files: ["{eslint-plugin,runtime,extension}/src/**/*.ts"],
    rules: { "@typescript-eslint/explicit-function-return-type": ["error", { allowExpressions: true }] },
  },
);
