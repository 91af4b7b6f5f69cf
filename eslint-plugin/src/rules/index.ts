import { noAbandonedWrite } from "./no-abandoned-write.ts";
import { noCheckThenAct } from "./no-check-then-act.ts";
import { noDroppedAction } from "./no-dropped-action.ts";
import { noEffectBeforeInterrupt } from "./no-effect-before-interrupt.ts";
import { noIgnoredConflict } from "./no-ignored-conflict.ts";
import { noIncompleteIdempotencyKey } from "./no-incomplete-idempotency-key.ts";
import { noRandomIdempotencyKey } from "./no-random-idempotency-key.ts";
import { noSwallowedFailure } from "./no-swallowed-failure.ts";
import { noUnsafeRetry } from "./no-unsafe-retry.ts";
import { noUnversionedDecision } from "./no-unversioned-decision.ts";
import { requireAtomicHandoff } from "./require-atomic-handoff.ts";
import { requireIdempotencyKey } from "./require-idempotency-key.ts";
import { requireStructuredResult } from "./require-structured-result.ts";
import { requireValidatedHandoff } from "./require-validated-handoff.ts";
import type { Rule } from "./rule.ts";
import { validIdempotencyKey } from "./valid-idempotency-key.ts";

export const rules: readonly Rule[] = [
  noRandomIdempotencyKey,
  requireIdempotencyKey,
  noIncompleteIdempotencyKey,
  validIdempotencyKey,
  noUnsafeRetry,
  noEffectBeforeInterrupt,
  noUnversionedDecision,
  noIgnoredConflict,
  noCheckThenAct,
  requireStructuredResult,
  noSwallowedFailure,
  requireAtomicHandoff,
  requireValidatedHandoff,
  noDroppedAction,
  noAbandonedWrite,
];
