import { decisionRules } from "./decision-rules.ts";
import { keyRules } from "./key-rules.ts";
import { outcomeRules } from "./outcome-rules.ts";
import type { Rule } from "./rule.ts";

export const rules: readonly Rule[] = [...keyRules, ...decisionRules, ...outcomeRules];
