import { withoutPrefix } from "../project/config.ts";
import { rules } from "../rules/index.ts";
import type { Rule } from "../rules/rule.ts";
import { UsageError } from "./exit.ts";

/** The rule that the user typed, with or without its prefix. */
export function ruleNamed(id: string): Rule {
  const rule = rules.find(({ name }) => name === withoutPrefix(id));
  if (!rule) throw new UsageError(`Unknown rule "${id}". The rules are: ${rules.map(({ name }) => name).join(", ")}.`);
  return rule;
}
