import type { Rule } from "../rules/rule.ts";

export const PRESETS = ["recommended", "strict"] as const;
export type Preset = (typeof PRESETS)[number];

export function presetLevel(rule: Rule, preset: Preset): Rule["level"] {
  return preset === "strict" ? "error" : rule.level;
}
