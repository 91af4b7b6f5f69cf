import type { Preset, Rule } from "../rules/rule.ts";

export const PRESETS: readonly Preset[] = ["recommended", "strict"];

export function presetLevel(rule: Rule, preset: Preset): Rule["level"] {
  return preset === "strict" ? "error" : rule.level;
}
