import { noAbandonedWrite } from "./no-abandoned-write.ts";
import { noDroppedAction } from "./no-dropped-action.ts";
import { noSwallowedFailure } from "./no-swallowed-failure.ts";
import { requireAtomicHandoff } from "./require-atomic-handoff.ts";
import { requireStructuredResult } from "./require-structured-result.ts";
import { requireValidatedHandoff } from "./require-validated-handoff.ts";
import type { Rule } from "./rule.ts";

export const outcomeRules: readonly Rule[] = [
  requireStructuredResult,
  noSwallowedFailure,
  requireAtomicHandoff,
  requireValidatedHandoff,
  noDroppedAction,
  noAbandonedWrite,
];
