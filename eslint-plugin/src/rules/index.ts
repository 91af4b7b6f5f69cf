import { noRandomIdempotencyKey } from "./no-random-idempotency-key.ts";
import { noUnversionedDecision } from "./no-unversioned-decision.ts";
import { requireStructuredResult } from "./require-structured-result.ts";
import type { Rule } from "./rule.ts";

export const rules: readonly Rule[] = [noRandomIdempotencyKey, noUnversionedDecision, requireStructuredResult];
