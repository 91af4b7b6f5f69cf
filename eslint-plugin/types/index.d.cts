import type { Linter, Rule } from "eslint";

declare const plugin: {
  meta: { name: string; namespace: string; version: string };
  rules: Record<string, Rule.RuleModule>;
  configs: {
    /** Each rule at its own level. */
    recommended: Linter.Config;
    /** Every rule as an error. */
    strict: Linter.Config;
  };
};

export = plugin;
