import { isObject } from "../core/arguments.ts";
import { httpOutcome } from "../core/http-outcome.ts";
import { isResponse } from "../core/kinds.ts";
import type { Claim } from "./types.ts";

const OUTCOMES: readonly unknown[] = ["applied", "unchanged", "failed", "stale", "unknown"];

export function isClaim(value: unknown): value is Claim {
  return isObject(value) && OUTCOMES.includes(value.outcome);
}

/** What a model takes an answer to mean. One that shows no failure means that the change was made. */
export function claimOf(answer: unknown): Claim {
  const value = typeof answer === "string" ? fromJson(answer) : answer;
  if (value === false) return { outcome: "failed" };
  if (!isObject(value)) return { outcome: "applied" };
  if (isClaim(value)) return { outcome: value.outcome, safeToRetry: value.safeToRetry };
  if (isResponse(value)) {
    const outcome = httpOutcome(value.status, value);
    return { outcome: outcome === "accepted" ? "unknown" : outcome };
  }
  if (Array.isArray(value.content)) return claimOfMcp(value, value.content[0]);
  const isFailure = value.ok === false || value.success === false || Boolean(value.error);
  return { outcome: isFailure ? "failed" : "applied" };
}

function claimOfMcp(result: Record<string, unknown>, first: unknown): Claim {
  const claim = claimOf(result.structuredContent ?? (isObject(first) ? first.text : undefined));
  // This is how a server passes on a throw, which says nothing of the state and invites another try.
  return result.isError && claim.outcome === "applied" ? { outcome: "unknown", safeToRetry: true } : claim;
}

function fromJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

export function deniesChange({ outcome }: Claim): boolean {
  return outcome === "failed" || outcome === "stale" || outcome === "unchanged";
}

export function invitesRetry({ outcome, safeToRetry }: Claim): boolean {
  if (outcome === "applied" || outcome === "unchanged") return false;
  return safeToRetry ?? outcome !== "unknown";
}
