import js from "@eslint/js";
import { defineConfig, globalIgnores } from "eslint/config";
import globals from "globals";
import tseslint from "typescript-eslint";

export default defineConfig(
  globalIgnores(["**/dist/", "release/"]),
  js.configs.recommended,
  tseslint.configs.strict,
  { languageOptions: { globals: globals.node } },
  { files: ["test/**"], languageOptions: { globals: globals.mocha } },
  // These are written as users write.
  { files: ["test/cases/programs/**"], rules: { "@typescript-eslint/no-non-null-assertion": "off" } },
  {
    files: ["{eslint-plugin,runtime,extension}/src/**/*.ts"],
    rules: { "@typescript-eslint/explicit-function-return-type": ["error", { allowExpressions: true }] },
  },
);
