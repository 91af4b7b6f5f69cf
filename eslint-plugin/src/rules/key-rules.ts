import { noRandomIdempotencyKey } from "./no-random-idempotency-key.ts";
import type { Rule } from "./rule.ts";

export const keyRules: readonly Rule[] = [noRandomIdempotencyKey];
