import { noCheckThenAct } from "./no-check-then-act.ts";
import { noIgnoredConflict } from "./no-ignored-conflict.ts";
import { noUnversionedDecision } from "./no-unversioned-decision.ts";
import type { Rule } from "./rule.ts";

export const decisionRules: readonly Rule[] = [noUnversionedDecision, noIgnoredConflict, noCheckThenAct];
