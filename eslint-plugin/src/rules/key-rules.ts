import { noEffectBeforeInterrupt } from "./no-effect-before-interrupt.ts";
import { noRandomIdempotencyKey } from "./no-random-idempotency-key.ts";
import { noUnsafeRetry } from "./no-unsafe-retry.ts";
import { requireIdempotencyKey } from "./require-idempotency-key.ts";
import type { Rule } from "./rule.ts";

export const keyRules: readonly Rule[] = [
  noRandomIdempotencyKey,
  requireIdempotencyKey,
  noUnsafeRetry,
  noEffectBeforeInterrupt,
];
