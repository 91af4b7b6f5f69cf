import { noEffectBeforeInterrupt } from "./no-effect-before-interrupt.ts";
import { noIncompleteIdempotencyKey } from "./no-incomplete-idempotency-key.ts";
import { noRandomIdempotencyKey } from "./no-random-idempotency-key.ts";
import { noUnsafeRetry } from "./no-unsafe-retry.ts";
import { requireIdempotencyKey } from "./require-idempotency-key.ts";
import type { Rule } from "./rule.ts";
import { validIdempotencyKey } from "./valid-idempotency-key.ts";

export const keyRules: readonly Rule[] = [
  noRandomIdempotencyKey,
  requireIdempotencyKey,
  noIncompleteIdempotencyKey,
  validIdempotencyKey,
  noUnsafeRetry,
  noEffectBeforeInterrupt,
];
