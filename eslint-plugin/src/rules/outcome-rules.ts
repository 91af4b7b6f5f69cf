import { requireStructuredResult } from "./require-structured-result.ts";
import type { Rule } from "./rule.ts";

export const outcomeRules: readonly Rule[] = [requireStructuredResult];
