// Written by `npm run rule-lists`.
import { noAbandonedWrite } from "./no-abandoned-write/rule.ts";
import { noCheckThenAct } from "./no-check-then-act/rule.ts";
import { noDroppedAction } from "./no-dropped-action/rule.ts";
import { noEffectBeforeInterrupt } from "./no-effect-before-interrupt/rule.ts";
import { noIgnoredConflict } from "./no-ignored-conflict/rule.ts";
import { noIncompleteIdempotencyKey } from "./no-incomplete-idempotency-key/rule.ts";
import { noRandomIdempotencyKey } from "./no-random-idempotency-key/rule.ts";
import { noSwallowedFailure } from "./no-swallowed-failure/rule.ts";
import { noUnsafeRetry } from "./no-unsafe-retry/rule.ts";
import { noUnversionedDecision } from "./no-unversioned-decision/rule.ts";
import { requireAtomicHandoff } from "./require-atomic-handoff/rule.ts";
import { requireGuardStore } from "./require-guard-store/rule.ts";
import { requireIdempotencyKey } from "./require-idempotency-key/rule.ts";
import { requireIntentScope } from "./require-intent-scope/rule.ts";
import { requireStructuredResult } from "./require-structured-result/rule.ts";
import { requireValidatedHandoff } from "./require-validated-handoff/rule.ts";
import { validIdempotencyKey } from "./valid-idempotency-key/rule.ts";
import type { Rule } from "./rule.ts";

export const rules: readonly Rule[] = [
  noEffectBeforeInterrupt,
  noIncompleteIdempotencyKey,
  noRandomIdempotencyKey,
  noUnsafeRetry,
  requireGuardStore,
  requireIdempotencyKey,
  requireIntentScope,
  validIdempotencyKey,
  noCheckThenAct,
  noIgnoredConflict,
  noUnversionedDecision,
  noSwallowedFailure,
  requireStructuredResult,
  requireAtomicHandoff,
  requireValidatedHandoff,
  noAbandonedWrite,
  noDroppedAction,
];
