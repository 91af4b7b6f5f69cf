import { noUnversionedDecision } from "./no-unversioned-decision.ts";
import type { Rule } from "./rule.ts";

export const decisionRules: readonly Rule[] = [noUnversionedDecision];
