import type { Linter } from "eslint";
import type Declared from "../types/index.d.cts";
import { presetLevel } from "./check/presets.ts";
import { packageName, version } from "./package-info.ts";
import { cacheKey } from "./plugin/cache-key.ts";
import { toEslintRule } from "./plugin/eslint-rule.ts";
import { RULE_PREFIX } from "./project/config.ts";
import { rules } from "./rules/index.ts";
import type { Preset } from "./rules/rule.ts";

function configOf(preset: Preset): Linter.Config {
  return {
    name: RULE_PREFIX + preset,
    settings: { surefoot: { preset } },
    rules: Object.fromEntries(rules.map((rule) => [RULE_PREFIX + rule.name, presetLevel(rule, preset)])),
  };
}

const plugin: typeof Declared = {
  meta: { name: packageName, namespace: "surefoot", version },
  rules: Object.fromEntries(rules.map((rule) => [rule.name, toEslintRule(rule)])),
  configs: { recommended: configOf("recommended"), strict: configOf("strict") },
};
for (const config of Object.values(plugin.configs)) config.plugins = { surefoot: plugin };
// ESLint reads this only to serialise its configuration, as for `--cache`, and prefers it to `meta.version`.
Object.defineProperty(plugin, "version", { get: () => [version, cacheKey()].filter(Boolean).join("+") });

// With the second name, `require` gives the plugin itself, and the same object as `import`.
export { plugin as default, plugin as "module.exports" };
